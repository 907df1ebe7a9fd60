//! An action that sends a form: checked, held, run or skipped, and its outcome. One record lasts through all of that,
//! across documents and attempts.

mod attempts;
mod hold;
mod list;
mod run;
mod view;

pub use list::Actions;
pub use view::TabView;

use super::standing::Standing;
use crate::form::Form;
use crate::formats::action as stored;
use crate::model::{AttemptEnd, FormNews, Ms, Provider, ReasonCode};
use crate::storing::stored_as;
use attempts::Attempts;
use hold::{Damage, Hold};
use run::{OUTCOME_MS, Outcome, Run};
use view::{FormView, Place};

#[derive(Clone, Debug)]
enum Stage {
    /// It has been checked, and has not run.
    Held(Hold),
    /// It has run, or somebody else has sent its form. With no time to wait until, its puzzle is open or its driver
    /// is still at work.
    Running { run: Run, until: Option<Ms> },
    /// Nothing says that its captcha was refused. A refusal may still show, until the first reading after `until`.
    Settled { outcome: Outcome, had_captcha: bool, until: Option<Ms> },
    /// It was refused or stayed unsent, and may be tried again.
    Failed(Outcome),
    /// The same, and it may not.
    GivenUp(Outcome),
    /// Its form left the page unsent.
    Gone,
}

/// What a reading has done to an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Somebody sent the form while the action was held.
    Sent,
    Gone,
    Ended(AttemptEnd),
}

#[derive(Clone, Debug)]
pub struct Action {
    /// Unique within a gate: the number of the call that began it.
    id: u64,
    stage: Stage,
    /// With the values that the agent left in it.
    form: Form,
    place: Place,
    /// Submissions up to this one were before the present attempt.
    last_submission: i64,
    attempts: Attempts,
    /// The calls that wait to do it.
    calls: Vec<u64>,
    /// The agent still means to do it: a call waits, or has been told to ask again.
    is_wanted: bool,
    /// The check after it has been answered.
    is_checked: bool,
    /// The agent has heard its outcome.
    is_told: bool,
    /// A handler was asked in this attempt, and waits to hear how it ends.
    is_asked: bool,
    /// For the trace: the episode that held this attempt, and the form's captcha.
    episode: Option<u64>,
    provider: Option<Provider>,
}

impl Action {
    fn new(id: u64, form: &Form, place: Place, last_submission: i64, stage: Stage) -> Self {
        Self {
            id,
            stage,
            form: form.clone(),
            place,
            last_submission,
            attempts: Attempts::default(),
            calls: Vec::new(),
            is_wanted: false,
            is_checked: false,
            is_told: false,
            is_asked: false,
            episode: None,
            provider: None,
        }
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn attempt(&self) -> i64 {
        self.attempts.number
    }

    fn view<'a>(&self, tab: &TabView<'a>) -> FormView<'a> {
        FormView::new(&self.form, &self.place, self.last_submission, tab)
    }

    fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held(_))
    }

    fn has_open_puzzle(&self) -> bool {
        matches!(&self.stage, Stage::Running { run, until: None } if run.had_puzzle)
    }

    /// It was allowed, and nothing has come of that. A driver asks again while its button is still disabled.
    fn is_unpressed(&self, tab: &TabView) -> bool {
        let view = self.view(tab);
        let is_untouched = tab.page.trail().is_some() && view.is_same_document && view.submission.is_none();
        matches!(self.stage, Stage::Running { .. }) && !self.is_checked && is_untouched
    }

    /// A call is to do this action. With `is_repeat`, it has just put the form's values back.
    fn hold(&mut self, call: u64, is_repeat: bool, tab: &TabView) {
        let present = self.view(tab).form;
        let is_waiting = self.is_wanted || self.has_open_puzzle();
        // The press that was refused belongs to the last attempt, even if the page refused it without a request.
        let was_refused = matches!(self.stage, Stage::Failed(Outcome::Refused { .. }));
        if !self.is_held() {
            self.stage = Stage::Held(Hold { is_edited: true, ..Hold::default() });
        }
        if !is_waiting {
            self.last_submission = tab.last_submission(|press| was_refused || press.may_have_left());
            self.place = Place { departures: self.place.departures.filter(|_| is_repeat), ..Place::of(tab.page) };
            self.place.departures = self.place.departures.or(tab.page.departures());
        }
        if let (Stage::Held(hold), Some(present)) = (&mut self.stage, present)
            && (std::mem::take(&mut hold.is_edited) || !is_waiting)
        {
            hold.damage = (is_repeat && self.form.has_lost_value_in(present)).then_some(Damage::Incomplete);
            hold.has_changed_field = false;
            self.form = present.clone();
        }
        self.calls.push(call);
        (self.is_wanted, self.is_checked, self.is_told) = (true, false, false);
    }

    fn start_run(&mut self, tab: &TabView) {
        let press_due = self.is_asked.then_some(tab.now + OUTCOME_MS);
        self.stage = Stage::Running { run: Run { press_due, ..Run::new(self.view(tab).widgets()) }, until: None };
        self.last_submission = tab.last_submission(|_| true);
    }

    /// `has_returned` says that the driver's call is over. Until then, only a press starts the wait for an outcome.
    fn follow(&mut self, tab: &TabView, has_returned: bool, max_answers: i64) -> Option<Change> {
        let view = self.view(tab);
        self.provider = view.widgets().next().map(|widget| widget.provider.clone()).or(self.provider.take());
        let outcome = match &mut self.stage {
            Stage::Held(hold) => {
                let (stage, change) = match hold.follow(&self.form, &mut self.place, &view) {
                    hold::Finding::Unsent => return None,
                    hold::Finding::Gone => (Stage::Gone, Change::Gone),
                    hold::Finding::Sent => {
                        let run = Run { had_captcha: true, since: Some(tab.now), ..Run::default() };
                        (Stage::Running { run, until: Some(tab.now + 1) }, Change::Sent)
                    }
                };
                self.stage = stage;
                return Some(change);
            }
            Stage::Running { run, .. } if run.since.is_none() && view.submission.is_none() && !has_returned => {
                run.press_due.take_if(|due| tab.now >= *due);
                None
            }
            Stage::Running { run, until } => match run.follow(&self.form, &view) {
                run::Finding::Puzzle => until.take().and(None),
                run::Finding::Wait(time) => until.replace(time).and(None),
                run::Finding::End(Outcome::Unknown) if self.is_wanted => Some(Outcome::Sent),
                run::Finding::End(outcome) => Some(outcome),
            },
            Stage::Settled { until: watched @ Some(_), had_captcha, .. } => {
                let is_open = view.submission.is_some_and(|sent| sent.is_busy) || !view.status.is_known();
                watched.take_if(|until| tab.now >= *until && !is_open);
                run::refusal(&view, *had_captcha)
            }
            _ => None,
        }?;
        self.end(outcome, &view, max_answers)
    }

    fn end(&mut self, outcome: Outcome, view: &FormView, max_answers: i64) -> Option<Change> {
        let had_captcha = match &self.stage {
            Stage::Running { run, .. } => run.had_captcha || run.had_puzzle,
            stage => matches!(stage, Stage::Settled { had_captcha: true, .. }),
        };
        self.is_told = false;
        let end = match outcome {
            Outcome::Unknown | Outcome::Sent | Outcome::Invalid => {
                self.stage = Stage::Settled { outcome, had_captcha, until: Some(view.now + OUTCOME_MS) };
                let end = if outcome == Outcome::Sent { AttemptEnd::Sent } else { AttemptEnd::Unsent };
                return (had_captcha && outcome != Outcome::Unknown).then_some(Change::Ended(end));
            }
            Outcome::Unsent => AttemptEnd::Unsent,
            Outcome::Refused { .. } | Outcome::RefusedWithoutForm => AttemptEnd::Refused,
        };
        let goes_on = self.attempts.fail(outcome, had_captcha, self.form.has_password(), max_answers);
        self.stage = if goes_on { Stage::Failed(outcome) } else { Stage::GivenUp(outcome) };
        self.place = Place::of(view.page);
        Some(Change::Ended(if goes_on || end == AttemptEnd::Unsent { end } else { AttemptEnd::Rejected }))
    }

    fn reason_for_giving_up(&self) -> ReasonCode {
        if self.attempts.was_sent { ReasonCode::AnswerRejected } else { ReasonCode::NotCleared }
    }

    /// For a call that is to do it.
    fn standing_before(&self, now: Ms) -> Standing {
        match &self.stage {
            Stage::Held(Hold { ready_at: Some(until), .. }) if now < *until => Standing::Awaiting { until: *until },
            Stage::Held(Hold { damage: Some(Damage::Reloaded), has_changed_field, .. }) => {
                Standing::Reloaded { has_lost_values: *has_changed_field }
            }
            Stage::Held(Hold { damage: Some(Damage::Incomplete), .. }) if self.attempts.was_sent => {
                Standing::GivenUp(ReasonCode::AnswerRejected)
            }
            Stage::Held(Hold { damage: Some(Damage::Incomplete), .. }) | Stage::Gone => Standing::Gone,
            Stage::Held(hold) if hold.is_altered() => Standing::Altered,
            Stage::Held(_) => Standing::Ready,
            Stage::GivenUp(_) if !self.is_wanted => Standing::GivenUp(self.reason_for_giving_up()),
            _ => Standing::Sent,
        }
    }

    /// For a call that asks what it led to.
    fn standing_after(&self) -> Standing {
        match self.stage {
            Stage::Running { until: Some(until), .. } => Standing::Awaiting { until },
            Stage::Failed(Outcome::Unsent) if !self.is_told => Standing::Failed(ReasonCode::NotCleared),
            Stage::Failed(_) if !self.is_told => Standing::Failed(ReasonCode::AnswerRejected),
            Stage::GivenUp(_) if !self.is_told => Standing::GivenUp(self.reason_for_giving_up()),
            _ => Standing::Ready,
        }
    }

    fn news(&self) -> Option<FormNews> {
        let is_refused = |outcome| outcome != Outcome::Unsent;
        Some(match self.stage {
            Stage::Settled { outcome: Outcome::Sent, had_captcha: true, .. } => FormNews::Sent,
            Stage::Settled { outcome: Outcome::Sent, .. } => FormNews::SentWithoutCaptcha,
            Stage::Settled { outcome: Outcome::Invalid, had_captcha: true, .. } => FormNews::Invalid,
            Stage::Settled { outcome: Outcome::Invalid, .. } => FormNews::InvalidWithoutCaptcha,
            Stage::Failed(outcome) if is_refused(outcome) => FormNews::Refused,
            Stage::Failed(_) => FormNews::Unsent,
            Stage::GivenUp(Outcome::RefusedWithoutForm) => FormNews::RefusedWithoutForm,
            Stage::GivenUp(outcome) if is_refused(outcome) => FormNews::Rejected,
            Stage::GivenUp(_) => FormNews::NeverSent,
            _ => return None,
        })
    }
}

stored_as!(struct Action => stored::Action {
    id, stage, form, place, last_submission, attempts, is_wanted, is_checked, is_told, is_asked, episode, provider
} without { calls });
stored_as!(enum Stage => stored::Stage {
    Held(hold), Running { run, until }, Settled { outcome, had_captcha, until }, Failed(outcome), GivenUp(outcome), Gone
});
