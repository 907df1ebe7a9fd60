//! How one call's action stands, apart from whatever is in its way.

use super::call::Call;
use super::situation::Situation;
use crate::model::{CallKind, Ms, ReasonCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Ready,
    /// The page may yet send the form by itself, or has yet to show the form's outcome.
    Awaiting {
        until: Ms,
    },
    /// Somebody else sent its form during the wait.
    Sent,
    /// Its form was loaded again, unsent.
    Reloaded {
        has_lost_values: bool,
    },
    /// Somebody changed a field that the agent had filled.
    Altered,
    /// Its form has left the page unsent.
    Gone,
    /// Somebody left its wall by a link.
    LeftWall {
        can_go_again: bool,
    },
    /// A model chose it for a document that has been replaced.
    Outdated,
    /// It would overwrite a typed answer, or untick a box that was ticked during the wait.
    UndoesAnswer,
    /// Its form was refused, or stayed unsent, and may be tried again.
    Failed(ReasonCode),
    /// The same, and it may not.
    GivenUp(ReasonCode),
    /// It asks for help, and has had none.
    Unhelped,
}

impl Standing {
    pub fn of(call: &Call, situation: &Situation) -> Self {
        let Situation { page, actions, .. } = *situation;
        match actions.standing(call, situation.now) {
            Some(standing) => standing,
            None if call.has_left_wall(page) => {
                let is_first = call.manner.can_repeat && !call.manner.is_repeat;
                Self::LeftWall { can_go_again: is_first && call.asks_for_outcome() && actions.follows_navigation() }
            }
            None if call.is_outdated(page) => Self::Outdated,
            None if would_undo_answer(call, situation) => Self::UndoesAnswer,
            None if call.kind == CallKind::Help && !situation.has_all_clear => Self::Unhelped,
            None => Self::Ready,
        }
    }
}

fn would_undo_answer(call: &Call, situation: &Situation) -> bool {
    let has_waited = call.has_met_captcha() || situation.has_all_clear;
    let is_solved = |id| situation.page.widget(id).is_some_and(|widget| widget.solved);
    call.operates().iter().any(|id| situation.page.has_typed_answer(id) || (has_waited && is_solved(id)))
}
