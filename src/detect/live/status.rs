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
    SeenWidget {
        provider: widget.case.provider.unwrap_or(NO_VENDOR).into(),
        solved: widget.solved,
        in_view: widget.shown == Shown::InView,
        token_mark: answer.map_or(widget.token_mark, |field| field.edits),
        state: state(widget),
        starts: starts(widget),
        proof: proof(widget),
        focused: answer.is_some_and(|field| field.focused),
        sent: answer.map_or(widget.sent, |field| field.sent),
        element: widget.core.last().copied(),
        puzzle: None,
        answer_box: answer.and_then(|field| field.path.last().copied()),
    }
}

fn state(widget: &Widget) -> WidgetState {
    if widget.solved {
        WidgetState::Solved
    } else if widget.answer_box.is_some_and(|field| field.value_hash.is_some()) {
        WidgetState::Typed
    } else {
        widget.own_state().unwrap_or_default()
    }
}

fn starts(widget: &Widget) -> Starts {
    if widget.signals.contains(&Signal::NeedsPerson) {
        return Starts::Manual;
    }
    let declared = widget.signals.iter().find_map(|signal| match signal {
        Signal::Starts(starts) => Some(*starts),
        _ => None,
    });
    declared.unwrap_or(if widget.is_invisible { Starts::OnSubmit } else { Starts::Manual })
}

fn proof(widget: &Widget) -> Proof {
    let shows_state = widget.signals.contains(&Signal::ShowsState) || widget.own_state().is_some();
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
        WidgetState::Unsolved => widget.starts != Starts::OnLoad,
        WidgetState::Expired | WidgetState::Failed | WidgetState::Typed => true,
        WidgetState::Loading | WidgetState::Working | WidgetState::Solved => false,
    }
}
