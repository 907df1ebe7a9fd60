//! Says how each widget is doing.

use super::sighting::SeenWidget;
use crate::detect::evidence::Hit;
use crate::detect::facts::Shown;
use crate::detect::state::{Proof, Starts, WidgetState};
use crate::detect::table::sign::NO_VENDOR;
use crate::detect::table::signals::Signal;
use crate::detect::widgets::Widget;

pub fn seen(widget: &Widget) -> SeenWidget {
    let answer = widget.answer_box;
    let starts = starts(widget);
    SeenWidget {
        provider: widget.case.provider.unwrap_or(NO_VENDOR).into(),
        solved: widget.solved,
        in_view: widget.shown == Shown::InView,
        token_mark: answer.map_or(widget.token_mark, |field| field.edits),
        state: state(widget, starts),
        starts,
        proof: proof(widget),
        focused: answer.is_some_and(|field| field.focused),
        sent: answer.map_or(widget.sent, |field| field.sent),
        element: widget.core.last().copied(),
        puzzle: None,
        answer_box: answer.and_then(|field| field.path.last().copied()),
    }
}

fn state(widget: &Widget, starts: Starts) -> WidgetState {
    let is_running = widget.has(Signal::Finishing) || widget.has(Signal::Awake) && starts == Starts::OnLoad;
    match widget.own_state() {
        _ if widget.solved => WidgetState::Solved,
        _ if widget.answer_box.is_some_and(|field| field.value_hash.is_some()) => WidgetState::Typed,
        // Nothing is on its way until the form is used.
        Some(WidgetState::Loading) if widget.has(Signal::SetUpByScript) && !widget.has_script => WidgetState::Unsolved,
        Some(state) => state,
        None if is_running => WidgetState::Working,
        None => WidgetState::Unsolved,
    }
}

fn starts(widget: &Widget) -> Starts {
    if widget.has(Signal::NeedsPerson) {
        return Starts::Manual;
    }
    let declared = widget.signals.iter().find_map(|signal| match signal {
        Signal::Start(starts) => Some(*starts),
        _ => None,
    });
    let is_undrawn = widget.has(Signal::SetUpByScript) && widget.own_state() == Some(WidgetState::Loading);
    let is_unopened = widget.is_own_puzzle && widget.shown == Shown::Hidden;
    declared.unwrap_or(match () {
        _ if widget.is_invisible => Starts::OnSubmit,
        // Shops put off loading the vendor's script until a field has the focus.
        _ if is_undrawn && !widget.has_script => Starts::OnFocus,
        // A puzzle that is set in a form opens by itself, and one in a lightbox when the form is sent.
        _ if is_undrawn || is_unopened && widget.form.is_some() => Starts::OnLoad,
        _ if is_unopened => Starts::OnSubmit,
        _ => Starts::Manual,
    })
}

fn proof(widget: &Widget) -> Proof {
    let shows_state = widget.has(Signal::ShowsState) || widget.own_state().is_some();
    if widget.answer_box.is_some() {
        Proof::Typed
    } else if widget.has_token_field || shows_state || widget.solved {
        Proof::Token
    } else {
        Proof::None
    }
}

/// An open puzzle outranks its provider's tokens, and is something to operate even with no checkbox.
pub fn reopen(widget: &mut SeenWidget, puzzle: &Hit) {
    widget.solved = false;
    widget.state = WidgetState::Unsolved;
    widget.starts = Starts::Manual;
    widget.proof = Proof::Token;
    widget.in_view |= puzzle.mark.is_some_and(|mark| mark.shown == Shown::InView);
    widget.puzzle = puzzle.path().last().copied();
    widget.element = widget.element.or(widget.puzzle);
}

/// Whether it will get no further without a person.
pub fn needs_person(widget: &SeenWidget) -> bool {
    match widget.state {
        WidgetState::Unsolved => !matches!(widget.starts, Starts::OnLoad | Starts::OnLoadOrSubmit),
        WidgetState::Expired | WidgetState::Failed | WidgetState::Typed => true,
        WidgetState::Loading | WidgetState::Working | WidgetState::Solved => false,
    }
}
