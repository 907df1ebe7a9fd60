//! Sorts marks into widgets, and gives each token to the widget that it belongs to.

use crate::detect::evidence::{Case, Hit, Hits, HomeMade, Puzzle, weight};
use crate::detect::facts::path::{is_same, is_within, shared_levels};
use crate::detect::facts::{AnswerBy, Mark, Shown};
use crate::detect::limits::MAX_MARKS;
use crate::detect::state::WidgetState;
use crate::detect::table::sign::{Meaning, NO_VENDOR, Place};
use crate::detect::table::signals::{self, Signal};

/// A field further than this many levels above a widget's outermost part is not its own.
const FIELD_REACH: usize = 3;

#[derive(Default)]
pub struct Widget<'a> {
    pub case: Case<'a>,
    /// `Hidden` also for an idle invisible widget.
    pub shown: Shown,
    pub covers: bool,
    pub solved: bool,
    pub token_mark: Option<u32>,
    pub has_token_field: bool,
    pub sent: bool,
    /// The field that a person types the answer in.
    pub answer_box: Option<&'a Mark>,
    /// The path of its innermost part.
    pub core: &'a [u32],
    pub form: Option<u32>,
    /// It is of the kind that shows nothing until it has to.
    pub is_invisible: bool,
    /// It has no box to tick, and is its puzzle's frame.
    pub is_own_puzzle: bool,
    /// Its vendor's script is on the page.
    pub has_script: bool,
    pub signals: Vec<Signal>,
}

impl Widget<'_> {
    pub fn has(&self, signal: Signal) -> bool {
        self.signals.contains(&signal)
    }

    /// Whether this puzzle is the widget itself, and is a part of its form or is done with. Then it is no wall.
    pub fn stands_for(&self, puzzle: &Hit) -> bool {
        self.is_own_puzzle && is_same(self.core, puzzle.path()) && (self.solved || self.form.is_some() && !self.covers)
    }

    /// The state that the widget itself displays.
    pub fn own_state(&self) -> Option<WidgetState> {
        self.signals.iter().find_map(|signal| match signal {
            Signal::State(state) => Some(*state),
            _ => None,
        })
    }
}

/// A field that marks a widget stands for its parent, whose closed shadow root holds the frame.
fn is_field(hit: &Hit) -> bool {
    hit.sign.pattern.starts_with("input")
}

fn place<'a>(hit: &Hit<'a>) -> &'a [u32] {
    hit.path().split_last().filter(|_| is_field(hit)).map_or(hit.path(), |(_, parent)| parent)
}

pub fn find<'a>(hits: &Hits<'a>) -> Vec<Widget<'a>> {
    let cores = cores(hits);
    let fields: Vec<(&Hit, &[u32])> = (hits.all.iter())
        .filter(|hit| hit.means(Meaning::Token) && !hit.names_answer_box())
        .filter_map(|field| Some((field, owner(field, &cores)?)))
        .collect();
    let mut widgets: Vec<Widget> = cores.iter().map(|core| assemble(hits, place(core), &fields)).collect();
    widgets.retain(|widget| widget.case.score > 0);
    let vendors = widgets.len();
    for captcha in &hits.home_made {
        if !widgets.iter().take(vendors).any(|widget| is_part_of(captcha, widget)) {
            widgets.push(home_made(hits, captcha));
        }
    }
    widgets
}

/// A vendor's script stands for the widget that it may draw when any of the page's forms is sent.
pub fn undrawn<'a>(hits: &Hits<'a>) -> Option<Widget<'a>> {
    let script = hits.first(Meaning::Launcher)?;
    let (case, core) = (Case::about(script.sign.provider), script.path());
    Some(Widget { case, core, shown: Shown::Hidden, is_invisible: true, ..Widget::default() })
}

/// The innermost parts. A wrapper around two widgets is a part of both.
fn cores<'a, 'b>(hits: &'b Hits<'a>) -> Vec<&'b Hit<'a>> {
    let parts = || hits.all.iter().filter(|hit| hit.mark.is_some() && hit.sign.is_widget());
    let mut cores: Vec<&Hit> = Vec::new();
    for part in parts() {
        let path = place(part);
        if !cores.iter().any(|core| is_within(place(core), path)) {
            cores.retain(|core| !is_within(path, place(core)));
            cores.push(part);
        }
    }
    cores
}

/// A vendor's widget has boxes and handles too.
fn is_part_of(captcha: &HomeMade, widget: &Widget) -> bool {
    is_within(captcha.mark.levels(), widget.core)
        || widget.answer_box.is_some_and(|field| std::ptr::eq(field, captcha.mark))
        || captcha.answer == AnswerBy::Gesture && widget.shown != Shown::Hidden && widget.form == captcha.mark.form
}

/// Its element is its picture if that is named as one, and otherwise its control.
fn home_made<'a>(hits: &Hits<'a>, captcha: &HomeMade<'a>) -> Widget<'a> {
    let mark = captcha.mark;
    let answer_box = Some(mark).filter(|_| captcha.answer == AnswerBy::Typing);
    let is_its_picture = |hit: &&Hit| {
        let has_picture = answer_box.is_some() && matches!(captcha.puzzle, Puzzle::Picture | Puzzle::Unseen);
        has_picture
            && hit.means(Meaning::Picture)
            && !hit.is_hidden()
            && hit.mark.is_some_and(|own| own.form == mark.form)
    };
    let pictures = hits.all.iter().rev().filter(is_its_picture);
    let picture = pictures.max_by_key(|picture| shared_levels(picture.path(), mark.levels()));

    let mut case = Case::about(captcha.provider);
    case.add_structure(weight::DECISIVE, captcha.puzzle.name());
    case.add(0, hits.all.iter().find(|hit| hit.names_answer_box() && hit.is_on(mark)));
    case.add(weight::SUPPORT, picture);
    let token_mark = mark.value_hash.filter(|_| captcha.answer == AnswerBy::Gesture);
    Widget {
        case,
        shown: mark.shown.max(picture.and_then(|picture| picture.mark).map_or(mark.shown, |picture| picture.shown)),
        covers: mark.covers,
        solved: token_mark.is_some() || captcha.shows_success,
        token_mark,
        sent: mark.sent,
        answer_box,
        core: picture.map_or(mark.levels(), Hit::path),
        form: mark.form,
        signals: signals::of(&[mark]),
        ..Widget::default()
    }
}

/// The nearest widget. Among siblings, it is the last one before the field.
fn owner<'a>(field: &Hit, cores: &[&Hit<'a>]) -> Option<&'a [u32]> {
    let position = |hit: &Hit| hit.mark.map(std::ptr::from_ref);
    let nearness = |core: &&&Hit| {
        let before = Some(position(core)).filter(|&at| at <= position(field));
        (shared_levels(place(core), field.path()), core.sign.provider == field.sign.provider, before)
    };
    cores.iter().max_by_key(nearness).map(|core| place(core))
}

fn assemble<'a>(hits: &Hits<'a>, core: &'a [u32], fields: &[(&Hit<'a>, &[u32])]) -> Widget<'a> {
    let related = |hit: &&Hit| hit.mark.is_some() && (is_within(core, place(hit)) || is_within(hit.path(), core));
    let members: Vec<&Hit> = hits.all.iter().filter(related).collect();
    let parts = || members.iter().copied().filter(|hit| hit.sign.is_widget());

    let outermost = parts().map(|part| place(part).len()).min().unwrap_or_default();
    let nearness = |field: &Hit| shared_levels(core, field.path());
    let mut own: Vec<&Hit> = (fields.iter())
        .filter(|(field, owner)| is_same(owner, core) && nearness(field) + FIELD_REACH >= outermost)
        .map(|(field, _)| *field)
        .collect();

    let named = parts().filter(|part| part.sign.provider != NO_VENDOR);
    // A bare site key goes to the vendor whose script is on the page, as does a borrowed class name.
    let loaded = hits.all.iter().filter(|hit| {
        hit.means(Meaning::Backing) && hit.mark.is_none() && parts().all(|part| part.means(Meaning::Container))
    });
    let mut providers: Vec<&str> = Vec::new();
    for hit in named.chain(loaded).chain(parts()) {
        if !providers.contains(&hit.sign.provider) {
            providers.push(hit.sign.provider);
        }
    }
    let case = providers.iter().map(|id| weigh(hits, id, &members, &own)).fold(Case::default(), Case::or_stronger);

    own.retain(|field| Some(field.sign.provider) == case.provider);
    let nearest = own.iter().map(|field| nearness(field)).max();
    own.retain(|field| Some(nearness(field)) == nearest);

    // A state may show on any element of the widget, and a token in a field beside the frame.
    let container = parts().filter(|part| part.sign.provider != NO_VENDOR).map(place).min_by_key(|path| path.len());
    let is_own = |mark: &&Mark| {
        is_within(mark.levels(), core)
            || parts().any(|part| is_same(part.path(), mark.levels()))
            || container.is_some_and(|container| is_within(mark.levels(), container))
                && signals::of(&[mark]).contains(&Signal::TokenField)
    };
    let mut marks: Vec<&Mark> = own.iter().filter_map(|field| field.mark).collect();
    let own_fields = marks.len();
    let answer_box = marks.iter().copied().find(|field| field.edits.is_some() && field.shown != Shown::Hidden);
    marks.extend(hits.facts.marks.iter().take(MAX_MARKS).filter(is_own));
    let signals = signals::of(&marks);

    let is_token = |mark: &&&Mark| !mark.dotted && mark.edits.is_none();
    // The page has the last word: a token that a frame has announced counts only if there is no field for it.
    let holders = if own_fields > 0 && signals.contains(&Signal::Finishing) { own_fields } else { marks.len() };
    let provider = case.provider.unwrap_or_default();
    let mut widget = Widget {
        shown: shown(hits, &members, provider),
        covers: parts().any(|part| part.mark.is_some_and(|mark| mark.covers)),
        token_mark: marks.iter().take(holders).filter(is_token).find_map(|mark| mark.value_hash),
        has_token_field: !own.is_empty() || signals.contains(&Signal::TokenField),
        sent: marks.iter().any(|mark| mark.sent),
        form: marks.iter().find_map(|mark| mark.form),
        is_invisible: members.iter().any(|hit| hit.means(Meaning::Invisible)),
        is_own_puzzle: members.iter().any(|hit| hit.means(Meaning::Puzzle) && is_same(hit.path(), core)),
        has_script: hits.on_page(provider, Meaning::Backing).is_some_and(|hit| hit.sign.place == Place::Resource),
        solved: false,
        answer_box,
        core,
        signals,
        case,
    };
    widget.is_invisible &= widget.shown == Shown::Hidden;
    let shows_success = members.iter().any(|hit| hit.means(Meaning::Solved) && !hit.is_hidden());
    // A widget may keep a token that it knows to be stale.
    widget.solved = match widget.own_state() {
        Some(state) => state == WidgetState::Solved,
        None => widget.token_mark.is_some() || shows_success,
    };
    widget
}

fn weigh<'a>(hits: &Hits<'a>, provider: &'a str, members: &[&Hit<'a>], fields: &[&Hit<'a>]) -> Case<'a> {
    let member =
        |meaning, owner: &str| members.iter().copied().find(|hit| hit.means(meaning) && hit.sign.provider == owner);
    let mut case = Case::about(provider);
    case.add(weight::DECISIVE, member(Meaning::Widget, provider));
    let field = fields.iter().copied().find(|field| field.sign.provider == provider);
    let in_form = |hit: &Hit| hit.mark.is_some_and(|mark| mark.in_form);
    let script = hits.on_page(provider, Meaning::Backing);
    let named = member(Meaning::Container, provider).or(script.and(member(Meaning::Borrowed, provider)));
    let container = named.or(member(Meaning::Container, NO_VENDOR));
    case.add(weight::CONTAINER, container);
    case.add(weight::SUPPORT, field);
    case.add(weight::SUPPORT, script);
    let site_key = member(Meaning::Backing, NO_VENDOR).filter(|_| named.is_some() && provider != NO_VENDOR);
    case.add(weight::SUPPORT, site_key);
    if site_key.is_none() && container.is_some_and(in_form) {
        case.add_structure(weight::SUPPORT, "in-form");
    }
    case
}

/// A frame knows best whether the widget shows, then the element around a closed shadow root, then the container.
fn shown(hits: &Hits, members: &[&Hit], provider: &str) -> Shown {
    let invisible: Vec<&[u32]> =
        members.iter().filter(|hit| hit.means(Meaning::Invisible)).map(|hit| hit.path()).collect();
    let parts = || members.iter().filter(|hit| hit.sign.is_widget());
    let shown_of = |hit: &&Hit| {
        hit.mark
            .filter(|_| !invisible.iter().any(|path| is_same(path, hit.path())))
            .map_or(Shown::Hidden, |mark| mark.shown)
    };
    let frame = parts().filter(|hit| hit.sign.place == Place::Frame).map(shown_of).max();
    let host = parts().filter(|hit| is_field(hit)).map(shown_of).max();
    let innermost = parts().max_by_key(|hit| hit.path().len()).map(shown_of);
    let scored_only =
        hits.on_page(provider, Meaning::Invisible).is_some() && parts().all(|hit| hit.sign.provider == NO_VENDOR);
    match frame.or(host) {
        Some(Shown::Unknown) | None if !invisible.is_empty() || scored_only => Shown::Hidden,
        Some(shown) => shown,
        None => innermost.unwrap_or_default(),
    }
}
