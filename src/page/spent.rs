//! The tokens and typed answers that have gone to the site, and are still in their widgets.

use super::reading::{Reading, Widget};
use super::widgets::WidgetId;
use crate::detect::WidgetState;
use crate::formats::page as stored;
use crate::storing::stored_as;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spent {
    /// The latest submission whose answers are counted.
    last_submission: i64,
    answers: Vec<SpentAnswer>,
}

#[derive(Clone, Debug, PartialEq)]
struct SpentAnswer {
    widget: WidgetId,
    mark: Option<u32>,
    was_refused: bool,
}

impl SpentAnswer {
    fn is_in(&self, widget: &Widget) -> bool {
        self.widget == widget.id() && self.mark == widget.token_mark && has_answer(widget)
    }
}

fn has_answer(widget: &Widget) -> bool {
    widget.solved || widget.state == WidgetState::Typed
}

impl Spent {
    pub fn update(&mut self, reading: &Reading) {
        // The page could not be asked.
        if reading.widgets.is_empty() {
            return;
        }
        let sent = reading.submissions().iter().filter(|sent| sent.in_document && !sent.answers.is_empty());
        for submission in sent {
            if submission.id <= self.last_submission {
                continue;
            }
            self.last_submission = submission.id;
            let form = reading.forms.iter().find(|form| form.element == submission.form.element);
            for widget in form.into_iter().flat_map(|form| reading.widgets_of(form)) {
                if widget.token_mark.is_some_and(|mark| submission.answers.contains(&mark)) {
                    self.add(widget, false);
                }
            }
        }
        // A short token's mark may come again.
        self.answers.retain(|answer| reading.widgets.iter().any(|widget| answer.is_in(widget)));
    }

    pub fn add(&mut self, widget: &Widget, was_refused: bool) {
        let was_refused = was_refused || self.was_refused(widget);
        self.answers.retain(|answer| !answer.is_in(widget));
        if has_answer(widget) {
            self.answers.push(SpentAnswer { widget: widget.id(), mark: widget.token_mark, was_refused });
        }
    }

    pub fn has(&self, widget: &Widget) -> bool {
        self.answers.iter().any(|answer| answer.is_in(widget))
    }

    pub fn was_refused(&self, widget: &Widget) -> bool {
        self.answers.iter().any(|answer| answer.was_refused && answer.is_in(widget))
    }
}

stored_as!(struct Spent => stored::Spent { last_submission, answers });
stored_as!(struct SpentAnswer => stored::SpentAnswer { widget, mark, was_refused });
