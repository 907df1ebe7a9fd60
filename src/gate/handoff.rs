//! Hands an episode to the user's handlers, one after another and once each.

use super::context::Context;
use super::io::{Effect, HandoffFacts, Work};
use super::outbox::Outbox;
use crate::formats::state as stored;
use crate::model::{
    Answer, EpisodeEnd, HandledBy, HandlerAction, HoldCause, Job, Ms, ReasonCode, Reply, Settings, Sight, Stop,
};
use crate::page::Typing;
use crate::storing::{Storable, stored_as};

/// Each sign that a person is at work leaves them this long.
const WORKING_MS: Ms = 60_000;
/// All such signs together move a deadline by no more than this.
const MAX_WORKING_MS: Ms = 1_800_000;

#[derive(Clone, Debug, Default)]
enum State {
    #[default]
    NotAsked,
    /// A handler has been asked. `deadline` is that of the whole chain.
    Asked { attempt: Attempt, deadline: Ms },
    /// `resetSession` is running.
    Resetting { job: Job, deadline: Ms },
    /// `stop` answers every act while the captcha remains.
    Ended {
        stop: Stop,
        at: Ms,
        /// The last handler had a `verify`, which never saw the captcha go.
        unverified: bool,
    },
}

/// One handler's share of the wait.
#[derive(Clone, Debug)]
struct Attempt {
    job: Job,
    handler: u32,
    since: Ms,
    until: Ms,
    poll_ms: Option<Ms>,
    /// A restored gate doesn't have the `verify` function, and goes by the page.
    verifier: Option<Verifier>,
    /// A person has operated the tab, and has until this time at least.
    working_until: Option<Ms>,
    /// How far that has moved its end.
    worked_ms: Ms,
    /// The person has said that they are done, and waits to hear whether the page agrees.
    said_done: bool,
    /// The handler waits to hear whether the page still shows its captcha.
    is_looking: bool,
}

impl Attempt {
    fn new(job: Job, handler: u32, since: Ms, until: Ms) -> Self {
        Self {
            job,
            handler,
            since,
            until,
            poll_ms: None,
            verifier: None,
            working_until: None,
            worked_ms: 0,
            said_done: false,
            is_looking: false,
        }
    }
}

#[derive(Clone, Debug)]
struct Verifier {
    job: Option<Job>,
    next_at: Ms,
    says_gone: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Handoff {
    state: State,
    /// How far handlers' own timeouts have moved the deadline, and with it that of each call.
    extension_ms: Ms,
    handled_by: Option<HandledBy>,
    note: Option<String>,
    /// It comes from a snapshot, and no handler has been asked since.
    restored: bool,
}

impl Handoff {
    fn attempt(&self) -> Option<&Attempt> {
        if let State::Asked { attempt, .. } = &self.state { Some(attempt) } else { None }
    }

    fn attempt_mut(&mut self) -> Option<&mut Attempt> {
        if let State::Asked { attempt, .. } = &mut self.state { Some(attempt) } else { None }
    }

    pub fn has_job(&self, job: Job) -> bool {
        match &self.state {
            State::Asked { attempt, .. } => {
                attempt.job == job || attempt.verifier.as_ref().is_some_and(|verifier| verifier.job == Some(job))
            }
            State::Resetting { job: reset, .. } => *reset == job,
            State::NotAsked | State::Ended { .. } => false,
        }
    }

    pub fn may_have_person(&self) -> bool {
        self.is_asked() && self.handled_by != Some(HandledBy::CustomerSystem)
    }

    pub fn typing(&self) -> Typing {
        let is_taken_over = self.attempt().is_some_and(|attempt| attempt.working_until.is_some());
        if is_taken_over || self.ending().is_some() { Typing::NeedsDone } else { Typing::MayPause }
    }

    pub fn has_said_done(&self) -> bool {
        self.attempt().is_some_and(|attempt| attempt.said_done)
    }

    /// The page still shows the captcha. Says so to a person who is done, or to a handler that asked.
    pub fn refuse_done(&mut self, outbox: &mut Outbox) {
        if let Some(attempt) = self.attempt_mut().filter(|attempt| attempt.said_done || attempt.is_looking) {
            (attempt.said_done, attempt.is_looking) = (false, false);
            outbox.push(Effect::StillShowing { job: attempt.job });
        }
    }

    fn verifier_mut(&mut self) -> Option<&mut Verifier> {
        self.attempt_mut()?.verifier.as_mut()
    }

    pub fn is_asked(&self) -> bool {
        self.attempt().is_some()
    }

    pub fn is_restored(&self) -> bool {
        self.restored
    }

    pub fn is_resetting(&self) -> bool {
        matches!(self.state, State::Resetting { .. })
    }

    /// What calls wait for while the handoff runs, and until when.
    pub fn hold(&self) -> Option<(HoldCause, Ms)> {
        match &self.state {
            State::Asked { attempt, .. } if attempt.working_until.is_some() => Some((HoldCause::Person, attempt.until)),
            State::Asked { attempt, .. } => Some((HoldCause::Handler, attempt.until)),
            State::Resetting { deadline, .. } => Some((HoldCause::NewSession, *deadline)),
            State::NotAsked | State::Ended { .. } => None,
        }
    }

    /// How it ended, and when.
    pub fn ending(&self) -> Option<(Stop, Ms)> {
        if let State::Ended { stop, at, .. } = self.state { Some((stop, at)) } else { None }
    }

    /// The deadline of the chain, if a handler or a person has moved it past that of the calls.
    pub fn extended_deadline(&self) -> Option<Ms> {
        match self.state {
            State::Asked { deadline, .. } | State::Resetting { deadline, .. } if self.extension_ms > 0 => {
                Some(deadline)
            }
            _ => None,
        }
    }

    pub fn poll_ms(&self, settings: &Settings) -> Ms {
        self.attempt().and_then(|attempt| attempt.poll_ms).unwrap_or(settings.poll_ms).max(1)
    }

    /// Who the last handler said would resolve it.
    pub fn handled_by(&self) -> Option<HandledBy> {
        self.handled_by
    }

    /// The last handler's message, or its error.
    pub fn note(&self) -> Option<String> {
        self.note.clone()
    }

    /// `None` unless a handler judges by its `verify`.
    pub fn verified_gone(&self, now: Ms, settings: &Settings) -> Option<bool> {
        match &self.state {
            State::Asked { attempt, .. } => attempt.verifier.as_ref().map(|verifier| verifier.says_gone),
            State::Ended { at, unverified: true, .. } if now <= at + settings.grace_ms => Some(false),
            _ => None,
        }
    }

    pub fn next_verify(&self) -> Option<Ms> {
        let verifier = self.attempt()?.verifier.as_ref()?;
        verifier.job.is_none().then_some(verifier.next_at)
    }

    pub fn verify(&mut self, cx: &mut Context) {
        let next_at = cx.now + self.poll_ms(cx.settings());
        if let State::Asked { attempt: Attempt { job, verifier: Some(verifier), .. }, .. } = &mut self.state {
            verifier.job = Some(cx.outbox.start(Work::Verify { attempt: *job }, cx.now));
            verifier.next_at = next_at;
        }
    }

    /// Asks the first handler. Gives the time at which its attempt ends.
    pub fn begin(&mut self, deadline: Ms, facts: HandoffFacts, cx: &mut Context) -> Ms {
        cx.quota.count_handoff(cx.now, cx.settings());
        cx.outbox.stats_mut().handoffs += 1;
        self.ask(0, deadline, facts, cx)
    }

    /// The handlers that are left share the time that is left.
    fn ask(&mut self, handler: u32, deadline: Ms, facts: HandoffFacts, cx: &mut Context) -> Ms {
        let handlers_left = cx.config.handlers.count.saturating_sub(handler).max(1);
        let time_left_ms = ((deadline - cx.now) / Ms::from(handlers_left)).max(1);
        let job =
            cx.outbox.start(Work::Ask { handler, facts: Box::new(HandoffFacts { time_left_ms, ..facts }) }, cx.now);
        let until = cx.now + time_left_ms;
        let attempt = Attempt::new(job, handler, cx.now, until);
        *self = Self { state: State::Asked { attempt, deadline }, extension_ms: self.extension_ms, ..Self::default() };
        until
    }

    /// Stops whatever runs, and tells it why.
    pub fn stop_jobs(&mut self, why: EpisodeEnd, now: Ms, outbox: &mut Outbox) {
        match &self.state {
            State::Asked { attempt, .. } => {
                if let Some(job) = attempt.verifier.as_ref().and_then(|verifier| verifier.job) {
                    outbox.stop(job, None, now);
                }
                outbox.stop(attempt.job, Some(why), now);
            }
            State::Resetting { job, .. } => outbox.stop(*job, Some(why), now),
            State::NotAsked | State::Ended { .. } => return,
        }
        self.state = State::NotAsked;
    }

    /// Does nothing unless the handoff runs.
    pub fn end(&mut self, stop: Stop, why: EpisodeEnd, cx: &mut Context) {
        if self.hold().is_some() {
            let unverified = self.attempt().is_some_and(|attempt| attempt.verifier.is_some());
            self.stop_jobs(why, cx.now, cx.outbox);
            self.state = State::Ended { stop, at: cx.now, unverified };
        }
    }

    pub fn is_out_of_time(&self, now: Ms) -> bool {
        self.attempt().is_some_and(|attempt| now >= attempt.until)
    }

    /// The present handler has failed for `reason`: asks the next, or ends.
    pub fn escalate(&mut self, reason: ReasonCode, facts: HandoffFacts, cx: &mut Context) {
        let State::Asked { ref attempt, deadline } = self.state else { return };
        let why = Stop::block(reason).episode_end();
        let next = attempt.handler.saturating_add(1);
        if next < cx.config.handlers.count && cx.now < deadline {
            self.stop_jobs(EpisodeEnd::Escalated, cx.now, cx.outbox);
            self.ask(next, deadline, facts, cx);
        } else if cx.config.handlers.then_abort {
            self.end(Stop::abort(ReasonCode::PolicyAbort), why, cx);
        } else {
            self.end(Stop::block(reason), why, cx);
        }
    }

    /// Takes the reply to one of its jobs. True if the page is to be ruled on again.
    pub fn on_reply(&mut self, job: Job, reply: Reply, facts: HandoffFacts, cx: &mut Context) -> bool {
        if let Some(verifier) = self.verifier_mut().filter(|verifier| verifier.job == Some(job)) {
            verifier.job = None;
            verifier.says_gone = reply == Reply::Sight(Sight::Gone);
            if let Reply::Error(cause) = reply {
                cx.outbox.stats_mut().last_handler_error = Some(cause);
            }
            return verifier.says_gone;
        }
        match (&self.state, reply) {
            (State::Asked { attempt, .. }, Reply::Answer(answer)) if attempt.job == job => self.on_answer(answer, cx),
            (State::Asked { attempt, .. }, Reply::Error(cause)) if attempt.job == job => {
                self.note_error(cause, cx.outbox);
                self.escalate(ReasonCode::HandlerError, facts, cx);
            }
            (State::Asked { attempt, .. }, Reply::Decline) if attempt.job == job => {
                self.escalate(ReasonCode::Declined, facts, cx)
            }
            (State::Asked { attempt, .. }, Reply::Working) if attempt.job == job => return self.on_working(cx.now),
            (State::Asked { attempt, .. }, Reply::Done) if attempt.job == job => {
                self.attempt_mut().into_iter().for_each(|attempt| attempt.said_done = true);
            }
            (State::Asked { attempt, .. }, Reply::Look) if attempt.job == job => {
                self.attempt_mut().into_iter().for_each(|attempt| attempt.is_looking = true);
            }
            (State::Resetting { job: reset, .. }, Reply::Error(cause)) if *reset == job => {
                self.note_error(cause, cx.outbox);
                self.abort_run(ReasonCode::RetryNewSession, cx);
            }
            _ => return false,
        }
        true
    }

    /// True the first time, since from then on the agent's reads wait too.
    fn on_working(&mut self, now: Ms) -> bool {
        let State::Asked { attempt, deadline } = &mut self.state else { return false };
        let moved = (now + WORKING_MS - attempt.until).min(MAX_WORKING_MS - attempt.worked_ms).max(0);
        attempt.worked_ms += moved;
        attempt.until += moved;
        *deadline += moved;
        self.extension_ms += moved;
        attempt.working_until.replace(now + WORKING_MS).is_none()
    }

    fn on_answer(&mut self, answer: Answer, cx: &mut Context) {
        self.handled_by = answer.handled_by;
        self.note.clone_from(&answer.message);
        match answer.action {
            HandlerAction::WaitUntilCleared => self.wait(&answer, cx),
            HandlerAction::Abort => self.abort_run(ReasonCode::PolicyAbort, cx),
            HandlerAction::RetryNewSession => self.reset_session(cx),
        }
    }

    fn wait(&mut self, answer: &Answer, cx: &Context) {
        let State::Asked { attempt, deadline } = &mut self.state else { return };
        if let Some(timeout_ms) = answer.timeout_ms {
            let until = (attempt.since + timeout_ms).max(attempt.working_until.unwrap_or(0));
            // Later handlers keep at least the time that they had.
            let is_last = attempt.handler.saturating_add(1) >= cx.config.handlers.count;
            let moved = if is_last { until - *deadline } else { (until - attempt.until).max(0) };
            *deadline += moved;
            self.extension_ms += moved;
            attempt.until = until;
        }
        attempt.poll_ms = answer.poll_ms;
        attempt.verifier = answer.verifies.then_some(Verifier { job: None, next_at: cx.now, says_gone: false });
    }

    fn reset_session(&mut self, cx: &mut Context) {
        let State::Asked { deadline, .. } = self.state else { return };
        if !cx.quota.allows_reset(cx.settings()) {
            return self.abort_run(ReasonCode::RetryExhausted, cx);
        }
        if !cx.config.handlers.can_reset {
            self.note_error("the action retry_new_session needs the option resetSession".into(), cx.outbox);
            return self.abort_run(ReasonCode::RetryNewSession, cx);
        }
        cx.quota.count_reset();
        self.stop_jobs(EpisodeEnd::NewSession, cx.now, cx.outbox);
        self.state = State::Resetting { job: cx.outbox.start(Work::Reset, cx.now), deadline };
    }

    fn abort_run(&mut self, reason: ReasonCode, cx: &mut Context) {
        self.end(Stop::abort(reason), EpisodeEnd::Aborted, cx);
        *cx.pending_stop = Some(Stop::abort(reason));
    }

    fn note_error(&mut self, cause: String, outbox: &mut Outbox) {
        outbox.stats_mut().last_handler_error = Some(cause.clone());
        self.note = Some(cause);
    }
}

impl Storable for Handoff {
    type Stored = stored::Handoff;

    fn save(&self) -> stored::Handoff {
        let (handled_by, note) = (self.handled_by, self.note());
        let common = stored::Handoff { extension_ms: self.extension_ms, handled_by, note, ..Default::default() };
        match self.state {
            State::NotAsked => common,
            State::Asked { ref attempt, deadline } => {
                stored::Handoff { turn: Some(attempt.save()), deadline: Some(deadline), ..common }
            }
            State::Resetting { job, deadline } => {
                stored::Handoff { reset: Some(job), deadline: Some(deadline), ..common }
            }
            State::Ended { stop, at, unverified } => {
                stored::Handoff { ending: Some(stop.save()), ended_at: Some(at), doubted: unverified, ..common }
            }
        }
    }

    fn restore(stored: stored::Handoff) -> Self {
        let state = if let (Some(job), Some(deadline)) = (stored.reset, stored.deadline) {
            State::Resetting { job, deadline }
        } else if let Some(attempt) = stored.turn.map(Attempt::restore) {
            State::Asked { deadline: stored.deadline.unwrap_or(attempt.until), attempt }
        } else if let Some(stop) = stored.ending.map(Stop::restore) {
            State::Ended { stop, at: stored.ended_at.unwrap_or(0), unverified: stored.doubted }
        } else {
            State::NotAsked
        };
        Self {
            state,
            extension_ms: stored.extension_ms,
            handled_by: stored.handled_by,
            note: stored.note,
            restored: true,
        }
    }
}

stored_as!(struct Attempt => stored::Turn {
    job, handler, since, until, poll_ms, working_until, worked_ms, said_done
} without { verifier, is_looking });

#[cfg(test)]
mod tests;
