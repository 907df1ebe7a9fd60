//! An action that has been checked and has not run: what happens to its form meanwhile.

use super::view::{FormView, Place};
use crate::detect::WidgetState;
use crate::form::Form;
use crate::formats::action as stored;
use crate::model::Ms;
use crate::page::{PageStatus, Unread};
use crate::storing::stored_as;

/// A form that has left its page may be drawn again within this time.
const REDRAW_MS: Ms = 2_000;
const MAX_CHANGES: u8 = 3;

/// Why the form is not as the agent left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// It was loaded again.
    Reloaded,
    /// The agent has put its values back, and one is still missing.
    Incomplete,
}

#[derive(Clone, Debug, Default)]
pub struct Hold {
    /// How long the page gets to send the form itself, once nothing is in the way.
    pub pause_ms: Ms,
    /// When that pause ends.
    pub ready_at: Option<Ms>,
    /// The form is missing, and counts as gone at this time.
    pub missing_until: Option<Ms>,
    pub damage: Option<Damage>,
    /// A field no longer has the value that the agent left in it.
    pub has_changed_field: bool,
    /// How often the agent has been told so.
    pub changes_told: u8,
    /// The agent may have filled in the form since its values were noted.
    pub is_edited: bool,
    /// The latest press on the form that sent nothing so far.
    pub last_press: i64,
    /// Somebody has answered the captcha in this attempt.
    pub had_answer: bool,
}

/// What a reading shows of a held action's form.
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    Unsent,
    Sent,
    Gone,
}

impl Hold {
    /// `form` has the agent's values.
    pub fn follow(&mut self, form: &Form, place: &mut Place, view: &FormView) -> Finding {
        self.had_answer |= view.widgets().any(|widget| widget.solved || widget.state == WidgetState::Typed);
        if self.was_sent(view) {
            return Finding::Sent;
        }
        if view.has_departed {
            return Finding::Gone;
        }
        if let Some(press) = view.submission.filter(|press| press.id > self.last_press) {
            self.last_press = press.id;
            self.ready_at = None;
        }
        let is_unread = matches!(view.status, PageStatus::Unknown(Unread::ProbeFailed | Unread::ErrorPage));
        let is_away = matches!(view.status, PageStatus::Loading { .. }) || view.status.is_covered() || is_unread;
        match view.form {
            // A page that is still loading may not have put its own values in yet.
            Some(_) if !view.is_same_document && matches!(view.status, PageStatus::Loading { .. }) => {}
            Some(present) => {
                self.missing_until = None;
                self.has_changed_field = form.differs_from(present);
                if !view.is_same_document {
                    self.damage = Some(Damage::Reloaded);
                    *place = Place::of(view.page);
                }
            }
            None if is_away || view.status.is_refusal() => self.missing_until = None,
            None => {
                let has_moved = view.page.address() != place.address.as_deref();
                if has_moved || view.now >= *self.missing_until.get_or_insert(view.now + REDRAW_MS) {
                    return Finding::Gone;
                }
            }
        }
        Finding::Unsent
    }

    fn was_sent(&self, view: &FormView) -> bool {
        let was_submitted = view.widgets().any(|widget| widget.sent);
        match view.submission {
            // A page may judge the answer itself, with no request.
            Some(press) if self.had_answer && press.signs.captcha_error.is_some() => true,
            // A script may take the form, and send it in a way that can't be seen.
            Some(press) => press.may_have_left() || was_submitted || (view.form.is_none() && view.status.is_known()),
            // Without a trail, nothing says whether it was the agent who submitted it before.
            None => was_submitted && view.page.trail().is_none() && self.pause_ms > 0,
        }
    }

    /// A page that keeps writing to one of its fields has the last word.
    pub fn is_altered(&self) -> bool {
        self.has_changed_field && self.changes_told < MAX_CHANGES
    }

    /// Something is in the way, after which the page is to get this long.
    pub fn note_obstacle(&mut self, pause_ms: Ms) {
        self.pause_ms = self.pause_ms.max(pause_ms);
        self.ready_at = None;
    }

    pub fn note_free_way(&mut self, now: Ms) {
        self.ready_at.get_or_insert(now + self.pause_ms);
    }
}

stored_as!(struct Hold => stored::Hold {
    pause_ms, ready_at, missing_until, damage, has_changed_field, changes_told, is_edited, last_press, had_answer
});
stored_as!(enum Damage => stored::Damage { Reloaded, Incomplete });
