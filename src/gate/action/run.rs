//! An action that has run, or whose form somebody else has sent: how long its outcome is awaited, and what that is.

use super::view::FormView;
use crate::detect::Starts;
use crate::form::{CaptchaError, Form, News, Progress, Submission};
use crate::formats::action as stored;
use crate::model::Ms;
use crate::page::{Concern, PageStatus, Widget};
use crate::storing::stored_as;

/// No outcome is awaited for longer than this, apart from a puzzle.
pub const OUTCOME_MS: Ms = 10_000;
/// A press that has started nothing gets this long.
const PRESS_MS: Ms = 1_000;
/// A page gets this long to send its form once its own captcha is done, or its puzzle has closed.
const AFTER_CAPTCHA_MS: Ms = 2_500;
/// A page gets this long to show the answer to its own request.
const DRAW_MS: Ms = 1_500;
/// An error that stands for this long is not one that the page is about to take away.
const ERROR_STANDS_MS: Ms = 300;
/// A form with no captcha has come back, and its page gets this long to show whether it has one now.
const COME_BACK_MS: Ms = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing shows that the action had to do with the form.
    Unknown,
    Sent,
    /// The browser's own validation stopped it.
    Invalid,
    /// It started a captcha that needed somebody, and after that nothing left the page.
    Unsent,
    Refused {
        /// An error names the captcha.
        is_named: bool,
    },
    /// The site's answer says that the captcha was wrong, and has no form to try again in.
    RefusedWithoutForm,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// The captcha that the action started needs somebody.
    Puzzle,
    Wait(Ms),
    End(Outcome),
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// When the action ended, or its puzzle was last seen. It is unknown while the driver is at work.
    pub since: Option<Ms>,
    /// A handler waits for the outcome, so the page is watched for the agent's press until this time.
    pub press_due: Option<Ms>,
    pub had_captcha: bool,
    /// The form had no captcha that shows before it is sent.
    pub may_start_captcha: bool,
    pub had_puzzle: bool,
    pub token_at: Option<Ms>,
    pub answered_at: Option<Ms>,
    /// A refusal that the page has only just shown.
    pub error: Option<ShownError>,
}

#[derive(Clone, Copy, Debug)]
pub struct ShownError {
    since: Ms,
    outcome: Outcome,
    /// The submission that it answers, if that had left.
    submission: Option<i64>,
}

impl Run {
    pub fn new<'a>(widgets: impl Iterator<Item = &'a Widget>) -> Self {
        let mut run = Self { may_start_captcha: true, ..Self::default() };
        for widget in widgets {
            run.had_captcha = true;
            let may_be_idle = widget.starts == Starts::OnLoadOrSubmit && !widget.solved;
            run.may_start_captcha &= widget.hidden || widget.starts == Starts::OnSubmit || may_be_idle;
        }
        run
    }

    /// `form` is the form as it was before the action.
    pub fn follow(&mut self, form: &Form, view: &FormView) -> Finding {
        let FormView { now, status, submission, .. } = *view;
        self.press_due = None;
        let has_left = submission.is_some_and(Submission::has_left) || !view.is_same_document;
        if !has_left && (matches!(status, PageStatus::Wall(_)) || self.needs_somebody(form, view)) {
            (self.since, self.had_puzzle, self.token_at) = (Some(now), true, None);
            return Finding::Puzzle;
        }
        let was_pressed = submission.is_some_and(|press| self.had_captcha || press.may_have_left());
        let may_have_left = has_left || was_pressed || view.widgets().any(|widget| widget.sent);
        let in_doubt = if may_have_left { Outcome::Sent } else { Outcome::Unknown };
        if view.has_departed || status.is_covered() || status.is_refusal() {
            let refused = self.error.filter(|error| view.has_departed && error.submission.is_some());
            let outcome = if has_left { Outcome::Sent } else { Outcome::Unknown };
            return Finding::End(refused.map_or(outcome, |error| error.outcome));
        }
        let since = *self.since.get_or_insert(now);
        let (until, outcome) = match (refusal(view, self.had_captcha).or(self.refusal_before_reload(view)), submission)
        {
            (Some(refused), _) if !view.is_same_document => (now, refused),
            (Some(outcome), _) => {
                let submission = submission.filter(|sent| sent.has_left()).map(|sent| sent.id);
                let error = self.error.get_or_insert(ShownError { since: now, outcome, submission });
                error.submission = submission.or(error.submission);
                (error.since + ERROR_STANDS_MS, outcome)
            }
            (None, Some(press)) if press.progress == Progress::Invalid && !self.had_captcha_at_work(view) => {
                (now, Outcome::Invalid)
            }
            (None, _) => {
                self.error.take_if(|_| view.is_same_document);
                let outcome = if self.is_unsent(view) { Outcome::Unsent } else { in_doubt };
                (self.awaited_until(since, has_left, view), outcome)
            }
        };
        let until = until.min(since + OUTCOME_MS);
        if now < until { Finding::Wait(until) } else { Finding::End(outcome) }
    }

    /// A page may show its error, and at once load the form afresh.
    fn refusal_before_reload(&self, view: &FormView) -> Option<Outcome> {
        let (error, sent) = (self.error?, view.submission?);
        let is_back = !view.is_same_document && view.status.is_known() && view.widgets().next().is_some();
        (is_back && error.submission == Some(sent.id) && !sent.signs.other_outcome).then_some(error.outcome)
    }

    fn awaited_until(&mut self, since: Ms, has_left: bool, view: &FormView) -> Ms {
        let FormView { now, status, submission, .. } = *view;
        let is_changing = status.changing_until().is_some();
        if !self.had_captcha && !self.had_puzzle && view.widgets().next().is_none() {
            let is_coming_back = submission.is_some_and(|sent| sent.is_posted_back && !sent.in_document);
            return if is_changing && is_coming_back { since + COME_BACK_MS } else { now };
        }
        let signs = submission.map(|press| press.signs).unwrap_or_default();
        let has_moved_on = view.form.is_none() || !view.is_same_document || signs.other_outcome;
        let is_in_flight = submission.is_some_and(|sent| sent.progress == Progress::InFlight);
        if is_changing || is_in_flight {
            Ms::MAX
        } else if has_moved_on || (view.page.trail().is_none() && !self.may_start_captcha) {
            now
        } else if has_left {
            if signs.news == News::More { now } else { *self.answered_at.get_or_insert(now) + DRAW_MS }
        } else if submission.is_some_and(|press| press.is_busy) {
            Ms::MAX
        } else if view.widgets().any(|widget| widget.solved) && self.may_start_captcha {
            *self.token_at.get_or_insert(now) + AFTER_CAPTCHA_MS
        } else if self.had_puzzle {
            since + AFTER_CAPTCHA_MS
        } else if self.may_start_captcha && submission.is_some() && signs.news == News::Nothing {
            Ms::MAX
        } else {
            since + PRESS_MS
        }
    }

    /// A captcha may hold its form back by making one of its fields invalid.
    fn had_captcha_at_work(&self, view: &FormView) -> bool {
        self.had_puzzle || view.widgets().any(|widget| widget.state == crate::detect::WidgetState::Working)
    }

    /// A captcha that comes with further fields belongs to a further step.
    fn needs_somebody(&self, form: &Form, view: &FormView) -> bool {
        let is_same_step = view.form.is_some_and(|present| present.fields.len() <= form.fields.len());
        let is_pressed = view.submission.is_some_and(|press| !press.may_have_left() && !press.signs.other_outcome);
        let concern = Concern { in_view: false, widgets: view.widgets().map(Widget::id).collect() };
        let widget = view.page.foremost_widget(&concern).filter(|widget| concern.widgets.contains(&widget.id));
        self.may_start_captcha
            && is_same_step
            && (is_pressed || self.had_puzzle)
            && widget.is_some_and(|widget| {
                widget.progress.needs_somebody() || self.had_puzzle && widget.progress.is_typing()
            })
    }

    fn is_unsent(&self, view: &FormView) -> bool {
        let is_stalled = |press: &Submission| {
            let is_kept = view.form.is_some_and(|present| !press.form.has_lost_value_in(present));
            !press.may_have_left() && !press.is_busy && !press.signs.other_outcome && is_kept
        };
        self.had_puzzle && view.is_same_document && view.submission.is_some_and(is_stalled)
    }

    /// Its puzzle has gone, and left neither a token nor a sent form.
    pub fn has_closed_puzzle(&self, view: &FormView) -> bool {
        self.is_unsent(view) && !view.widgets().any(|widget| widget.solved || widget.token_mark.is_some())
    }
}

/// The page shows that the form failed because of its captcha. Any other outcome wins.
pub fn refusal(view: &FormView, had_captcha: bool) -> Option<Outcome> {
    let sent = view.submission?;
    let is_decided = view.status.is_known() && !view.status.is_covered() && sent.progress != Progress::InFlight;
    let is_pending = sent.is_busy && !sent.has_left();
    if !is_decided || is_pending || sent.signs.other_outcome {
        return None;
    }
    let Some(form) = view.form.filter(|form| !form.widgets.is_empty()) else {
        let is_answer = had_captcha && sent.has_left() && !view.is_same_document && !view.has_departed;
        let is_named = sent.signs.captcha_error == Some(CaptchaError::Named);
        return (is_answer && is_named && view.form.is_none()).then_some(Outcome::RefusedWithoutForm);
    };
    if let Some(error) = sent.signs.captcha_error {
        return Some(Outcome::Refused { is_named: error > CaptchaError::Marked });
    }
    let is_kept = sent.form.has_kept_text_in(form) && !sent.form.has_gained_value_in(form);
    let has_gained_captcha = !had_captcha && sent.has_left() && sent.signs.news != News::More;
    let has_only_new_captcha = sent.is_posted_back && !sent.in_document && sent.signs.news == News::Nothing;
    let is_shown = view.widgets().any(|widget| !widget.hidden);
    (is_kept && is_shown && (has_gained_captcha || has_only_new_captcha))
        .then_some(Outcome::Refused { is_named: false })
}

stored_as!(struct Run => stored::Run { since, press_due, had_captcha, may_start_captcha, had_puzzle, token_at, answered_at, error });
stored_as!(struct ShownError => stored::ShownError { since, outcome, submission });
stored_as!(enum Outcome => stored::Outcome { Unknown, Sent, Invalid, Unsent, Refused { is_named }, RefusedWithoutForm });
