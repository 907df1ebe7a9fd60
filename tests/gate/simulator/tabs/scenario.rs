//! Random options, and a random life for a browser with three tabs.

use super::page::{Captcha, Content, TABS, Target, Touch};
use crate::json::{FUNCTION, With};
use captcha_gate::detect::{Proof, Relation, Starts, WidgetState};
use captcha_gate::{CallKind, Ms};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as J, json};

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub kind: CallKind,
    /// Without it, the call is for the tab in front.
    pub tab: Option<usize>,
    pub target: Target,
    pub by_model: bool,
    pub max_hold_ms: Option<Ms>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Says {
    /// The handler returns, and waits for the page.
    Wait,
    Error,
    Working,
    Done,
    Decline,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probes {
    Take(Ms),
    Fail,
    /// The adapter reads the tab in front, whichever it was asked for.
    IgnoreTab,
}

#[derive(Clone, Debug)]
pub enum Move {
    Call(Call),
    CancelOldest,
    /// A new document.
    Load(usize, Content, Vec<Captcha>),
    /// The same document shows something else.
    Show(usize, Content),
    Touch(usize, usize, Touch),
    Close(usize),
    BringToFront(usize),
    /// The handler that was asked about this tab.
    Handler(usize, Says),
    /// A solver starts on a tab, or on one that it doesn't name.
    SolverStarts(Option<usize>),
    /// The oldest solve ends, with success or not.
    SolverEnds(bool),
    Probes(Probes),
    Restart(Ms),
}

/// Most moves are on one tab, so that they meet.
fn tab() -> impl Strategy<Value = usize> {
    prop_oneof![3 => Just(0), 1 => 1..TABS.len()]
}

fn captcha() -> impl Strategy<Value = Captcha> {
    let kinds = select(vec![
        (Starts::Manual, Proof::Token, WidgetState::Unsolved),
        (Starts::Manual, Proof::Token, WidgetState::Unsolved),
        (Starts::Manual, Proof::Token, WidgetState::Loading),
        (Starts::Manual, Proof::Typed, WidgetState::Unsolved),
        (Starts::Manual, Proof::None, WidgetState::Unsolved),
        (Starts::OnLoad, Proof::Token, WidgetState::Working),
        (Starts::OnFocus, Proof::Token, WidgetState::Unsolved),
        (Starts::OnSubmit, Proof::Token, WidgetState::Unsolved),
    ]);
    (kinds, prop::bool::weighted(0.7)).prop_map(|((starts, proof, state), in_view)| Captcha {
        starts,
        proof,
        state,
        in_view,
        hidden: false,
        focused: false,
        mark: 0,
    })
}

fn content() -> impl Strategy<Value = Content> {
    use Content::*;
    prop_oneof![
        4 => Just(Plain),
        3 => select(&[Wall, Wall, SilentWall][..]),
        2 => select(&[Blank, Loading, PartlyRead, ErrorPage, Queue, RateLimit, Refusal][..]),
    ]
}

fn load(tab: impl Strategy<Value = usize>) -> impl Strategy<Value = Move> {
    (tab, content(), prop::collection::vec(captcha(), 0..3))
        .prop_map(|(tab, content, captchas)| Move::Load(tab, content, captchas))
}

fn call() -> impl Strategy<Value = Call> {
    use CallKind::*;
    let kind = prop_oneof![6 => Just(Act), 3 => select(&[After, After, Help, Navigate, Observe][..])];
    let relation =
        select(&[Relation::Sends, Relation::Sends, Relation::Widget, Relation::Fills, Relation::Elsewhere][..]);
    let target = prop_oneof![
        1 => select(&[Target::None, Target::None, Target::Lost, Target::LostField][..]),
        3 => (select(&[0, 0, 1][..]), relation).prop_map(|(index, relation)| Target::At(index, relation)),
    ];
    let hold = select(&[None, None, None, Some(0), Some(2_500)][..]);
    (kind, prop::option::of(tab()), target, any::<bool>(), hold).prop_map(
        |(kind, tab, target, by_model, max_hold_ms)| {
            let target = if kind == Act { target } else { Target::None };
            Call { kind, tab, target, by_model: by_model && !matches!(kind, After | Help), max_hold_ms }
        },
    )
}

fn any_move() -> impl Strategy<Value = Move> {
    use WidgetState::{Expired, Failed, Unsolved, Working};
    let touch = prop_oneof![
        2 => Just(Touch::Solve),
        1 => select(&[Working, Working, Expired, Failed, Unsolved][..]).prop_map(Touch::Become),
        1 => select(&[Touch::LeaveField, Touch::Scroll, Touch::Hide][..]),
    ];
    let says = select(&[Says::Wait, Says::Error, Says::Working, Says::Done, Says::Done, Says::Decline][..]);
    let probes =
        [Probes::Take(0), Probes::Take(0), Probes::Take(400), Probes::Take(60_000), Probes::Fail, Probes::IgnoreTab];
    prop_oneof![
        14 => call().prop_map(Move::Call),
        6 => load(tab()),
        2 => (tab(), content()).prop_map(|(tab, content)| Move::Show(tab, content)),
        6 => (tab(), select(&[0, 0, 1][..]), touch).prop_map(|(tab, index, touch)| Move::Touch(tab, index, touch)),
        4 => (tab(), says).prop_map(|(tab, says)| Move::Handler(tab, says)),
        2 => (0..TABS.len()).prop_map(Move::BringToFront),
        1 => prop_oneof![prop::option::of(tab()).prop_map(Move::SolverStarts), any::<bool>().prop_map(Move::SolverEnds)],
        1 => select(probes.to_vec()).prop_map(Move::Probes),
        1 => prop_oneof![tab().prop_map(Move::Close), select(vec![Move::CancelOldest, Move::Restart(0), Move::Restart(6_000)])],
    ]
}

fn options() -> impl Strategy<Value = J> {
    let source = json!({ "name": "s", "start": FUNCTION, "refresh": FUNCTION });
    let policy = select(vec![
        json!({ "handler": FUNCTION }),
        json!({ "handler": FUNCTION }),
        json!({ "handler": [FUNCTION, FUNCTION] }),
        json!({ "handler": FUNCTION, "sources": [source] }),
        json!({}),
        json!({ "policy": "abort" }),
    ]);
    (policy, select(&[2_000, 8_000][..]), select(&[7_000, 30_000][..])).prop_map(|(policy, grace, timeout)| {
        policy.with(json!({ "graceMs": grace, "timeoutMs": timeout, "taskTimeoutMs": 5_000 }))
    })
}

/// Each move comes with the pause before it.
pub fn scenario() -> impl Strategy<Value = (J, Vec<(Ms, Move)>)> {
    let pause = select(&[0, 0, 250, 250, 1_000, 1_000, 3_000, 9_000][..]);
    (options(), load(Just(0)), prop::collection::vec((pause, any_move()), 0..30))
        .prop_map(|(options, first, moves)| (options, [(0, first)].into_iter().chain(moves).collect()))
}
