//! Hands an episode to the user's handlers, one after another and once each.

use super::io::{Effect, HandoffFacts, Work};
use super::outbox::Outbox;
use crate::formats::state as stored;
use crate::model::{
    Answer, EpisodeEnd, HandledBy, HandlerAction, Handlers, HoldCause, Job, Ms, ReasonCode, Reply, Settings, Sight,
    Stop,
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
    Asked { turn: Turn, deadline: Ms },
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
struct Turn {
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

impl Turn {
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

/// Who can be asked, and what they are to be told.
pub struct HelpRequest {
    pub handlers: Handlers,
    pub facts: HandoffFacts,
}

/// What a reply calls for, beyond the handoff itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    Nothing,
    RuleAgain,
    NewSession,
    Abort(ReasonCode),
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
    fn turn(&self) -> Option<&Turn> {
        if let State::Asked { turn, .. } = &self.state { Some(turn) } else { None }
    }

    fn turn_mut(&mut self) -> Option<&mut Turn> {
        if let State::Asked { turn, .. } = &mut self.state { Some(turn) } else { None }
    }

    pub fn has_job(&self, job: Job) -> bool {
        match &self.state {
            State::Asked { turn, .. } => {
                turn.job == job || turn.verifier.as_ref().is_some_and(|verifier| verifier.job == Some(job))
            }
            State::Resetting { job: reset, .. } => *reset == job,
            State::NotAsked | State::Ended { .. } => false,
        }
    }

    pub fn may_have_person(&self) -> bool {
        self.is_asked() && self.handled_by != Some(HandledBy::CustomerSystem)
    }

    pub fn typing(&self) -> Typing {
        let is_taken_over = self.turn().is_some_and(|turn| turn.working_until.is_some());
        if is_taken_over || self.ending().is_some() { Typing::NeedsDone } else { Typing::MayPause }
    }

    pub fn has_said_done(&self) -> bool {
        self.turn().is_some_and(|turn| turn.said_done)
    }

    /// The page still shows the captcha. Says so to a person who is done, or to a handler that asked.
    pub fn refuse_done(&mut self, outbox: &mut Outbox) {
        if let Some(turn) = self.turn_mut().filter(|turn| turn.said_done || turn.is_looking) {
            (turn.said_done, turn.is_looking) = (false, false);
            outbox.push(Effect::StillShowing { job: turn.job });
        }
    }

    fn verifier_mut(&mut self) -> Option<&mut Verifier> {
        self.turn_mut()?.verifier.as_mut()
    }

    pub fn is_asked(&self) -> bool {
        self.turn().is_some()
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
            State::Asked { turn, .. } if turn.working_until.is_some() => Some((HoldCause::Person, turn.until)),
            State::Asked { turn, .. } => Some((HoldCause::Handler, turn.until)),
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
        self.turn().and_then(|turn| turn.poll_ms).unwrap_or(settings.poll_ms).max(1)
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
            State::Asked { turn, .. } => turn.verifier.as_ref().map(|verifier| verifier.says_gone),
            State::Ended { at, unverified: true, .. } if now <= at + settings.grace_ms => Some(false),
            _ => None,
        }
    }

    pub fn next_verify(&self) -> Option<Ms> {
        let verifier = self.turn()?.verifier.as_ref()?;
        verifier.job.is_none().then_some(verifier.next_at)
    }

    pub fn verify(&mut self, settings: &Settings, now: Ms, outbox: &mut Outbox) {
        let next_at = now + self.poll_ms(settings);
        if let State::Asked { turn: Turn { job, verifier: Some(verifier), .. }, .. } = &mut self.state {
            verifier.job = Some(outbox.start(Work::Verify { attempt: *job }, now));
            verifier.next_at = next_at;
        }
    }

    /// Asks the first handler. Gives the time at which its turn ends.
    pub fn begin(&mut self, deadline: Ms, request: HelpRequest, now: Ms, outbox: &mut Outbox) -> Ms {
        outbox.stats_mut().handoffs += 1;
        self.ask(0, deadline, request, now, outbox)
    }

    /// The handlers that are left share the time that is left.
    fn ask(&mut self, handler: u32, deadline: Ms, request: HelpRequest, now: Ms, outbox: &mut Outbox) -> Ms {
        let handlers_left = request.handlers.count.saturating_sub(handler).max(1);
        let time_left_ms = ((deadline - now) / Ms::from(handlers_left)).max(1);
        let facts = Box::new(HandoffFacts { time_left_ms, ..request.facts });
        let until = now + time_left_ms;
        let turn = Turn::new(outbox.start(Work::Ask { handler, facts }, now), handler, now, until);
        *self = Self { state: State::Asked { turn, deadline }, extension_ms: self.extension_ms, ..Self::default() };
        until
    }

    /// Stops whatever runs, and tells it why.
    pub fn stop_jobs(&mut self, why: EpisodeEnd, now: Ms, outbox: &mut Outbox) {
        match &self.state {
            State::Asked { turn, .. } => {
                if let Some(job) = turn.verifier.as_ref().and_then(|verifier| verifier.job) {
                    outbox.stop(job, None, now);
                }
                outbox.stop(turn.job, Some(why), now);
            }
            State::Resetting { job, .. } => outbox.stop(*job, Some(why), now),
            State::NotAsked | State::Ended { .. } => return,
        }
        self.state = State::NotAsked;
    }

    /// Does nothing unless the handoff runs.
    pub fn end(&mut self, stop: Stop, why: EpisodeEnd, now: Ms, outbox: &mut Outbox) {
        if self.hold().is_some() {
            let unverified = self.turn().is_some_and(|turn| turn.verifier.is_some());
            self.stop_jobs(why, now, outbox);
            self.state = State::Ended { stop, at: now, unverified };
        }
    }

    pub fn is_out_of_time(&self, now: Ms) -> bool {
        self.turn().is_some_and(|turn| now >= turn.until)
    }

    /// The present handler has failed for `reason`: asks the next, or ends.
    pub fn escalate(&mut self, reason: ReasonCode, request: HelpRequest, now: Ms, outbox: &mut Outbox) {
        let State::Asked { ref turn, deadline } = self.state else { return };
        let next = turn.handler.saturating_add(1);
        if next < request.handlers.count && now < deadline {
            self.stop_jobs(EpisodeEnd::Escalated, now, outbox);
            self.ask(next, deadline, request, now, outbox);
        } else {
            let failure = Stop::block(reason);
            let stop = if request.handlers.then_abort { Stop::abort(ReasonCode::PolicyAbort) } else { failure };
            self.end(stop, failure.episode_end(), now, outbox);
        }
    }

    /// Takes the reply to one of its jobs.
    pub fn on_reply(&mut self, job: Job, reply: Reply, request: HelpRequest, now: Ms, outbox: &mut Outbox) -> Sequel {
        if let Some(verifier) = self.verifier_mut().filter(|verifier| verifier.job == Some(job)) {
            verifier.job = None;
            verifier.says_gone = reply == Reply::Sight(Sight::Gone);
            if let Reply::Error(cause) = reply {
                outbox.stats_mut().last_handler_error = Some(cause);
            }
            return if verifier.says_gone { Sequel::RuleAgain } else { Sequel::Nothing };
        }
        let is_reset = matches!(self.state, State::Resetting { job: reset, .. } if reset == job);
        match (self.turn_mut().filter(|turn| turn.job == job), reply) {
            (Some(_), Reply::Answer(answer)) => return self.on_answer(answer, &request.handlers, now),
            (Some(_), Reply::Error(cause)) => {
                self.note_error(cause, outbox);
                self.escalate(ReasonCode::HandlerError, request, now, outbox);
            }
            (Some(_), Reply::Decline) => self.escalate(ReasonCode::Declined, request, now, outbox),
            (Some(_), Reply::Working) => return if self.on_working(now) { Sequel::RuleAgain } else { Sequel::Nothing },
            (Some(turn), Reply::Done) => turn.said_done = true,
            (Some(turn), Reply::Look) => turn.is_looking = true,
            (None, Reply::Error(cause)) if is_reset => {
                self.note_error(cause, outbox);
                return Sequel::Abort(ReasonCode::RetryNewSession);
            }
            _ => return Sequel::Nothing,
        }
        Sequel::RuleAgain
    }

    /// True the first time, since from then on the agent's reads wait too.
    fn on_working(&mut self, now: Ms) -> bool {
        let State::Asked { turn, deadline } = &mut self.state else { return false };
        let moved = (now + WORKING_MS - turn.until).min(MAX_WORKING_MS - turn.worked_ms).max(0);
        turn.worked_ms += moved;
        turn.until += moved;
        *deadline += moved;
        self.extension_ms += moved;
        turn.working_until.replace(now + WORKING_MS).is_none()
    }

    fn on_answer(&mut self, answer: Answer, handlers: &Handlers, now: Ms) -> Sequel {
        self.handled_by = answer.handled_by;
        self.note.clone_from(&answer.message);
        match answer.action {
            HandlerAction::WaitUntilCleared => self.wait(&answer, handlers, now),
            HandlerAction::Abort => return Sequel::Abort(ReasonCode::PolicyAbort),
            HandlerAction::RetryNewSession => return Sequel::NewSession,
        }
        Sequel::RuleAgain
    }

    fn wait(&mut self, answer: &Answer, handlers: &Handlers, now: Ms) {
        let State::Asked { turn, deadline } = &mut self.state else { return };
        if let Some(timeout_ms) = answer.timeout_ms {
            let until = (turn.since + timeout_ms).max(turn.working_until.unwrap_or(0));
            // Later handlers keep at least the time that they had.
            let is_last = turn.handler.saturating_add(1) >= handlers.count;
            let moved = if is_last { until - *deadline } else { (until - turn.until).max(0) };
            *deadline += moved;
            self.extension_ms += moved;
            turn.until = until;
        }
        turn.poll_ms = answer.poll_ms;
        turn.verifier = answer.verifies.then_some(Verifier { job: None, next_at: now, says_gone: false });
    }

    pub fn reset_session(&mut self, now: Ms, outbox: &mut Outbox) {
        let State::Asked { deadline, .. } = self.state else { return };
        self.stop_jobs(EpisodeEnd::NewSession, now, outbox);
        self.state = State::Resetting { job: outbox.start(Work::Reset, now), deadline };
    }

    pub fn note_error(&mut self, cause: String, outbox: &mut Outbox) {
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
            State::Asked { ref turn, deadline } => {
                stored::Handoff { turn: Some(turn.save()), deadline: Some(deadline), ..common }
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
        } else if let Some(turn) = stored.turn.map(Turn::restore) {
            State::Asked { deadline: stored.deadline.unwrap_or(turn.until), turn }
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

stored_as!(struct Turn => stored::Turn {
    job, handler, since, until, poll_ms, working_until, worked_ms, said_done
} without { verifier, is_looking });

#[cfg(test)]
mod tests;
