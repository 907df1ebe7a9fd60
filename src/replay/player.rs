//! Plays a recording to a gate whose options or rules may differ from the recorded gate's.
//!
//! The gate gets every recorded input at its recorded time, late ticks included. While it starts the same jobs and
//! asks for the same ticks as the recorded gate it gets nothing else, so a change that touches no decision changes
//! nothing. Whatever it needs beyond that is made up from the recording, and puts the calls that wait in doubt.

use super::SLACK_MS;
use super::calls::Calls;
use super::jobs::Jobs;
use super::lanes::Doubt;
use super::moment::{Moment, Note, Role};
use super::pages::{LastRead, Pages, is_same_document, look_alike};
use super::upcoming::{Upcoming, is_success};
use crate::gate::{Gate, Input};
use crate::model::{CallKind, Decision, Job, Ms, ReasonCode, Reply, Request, TabId};
use crate::page::Reading;
use std::collections::VecDeque;

/// Bounds the inputs that are made up, for options that ask for years of polling. Each recorded one adds a few.
const OWN_INPUTS: u64 = 200_000;
const OWN_INPUTS_PER_MOMENT: u64 = 100;
/// Keeps times within JavaScript's integers under a deadline that is never meant to come.
const END_OF_TIME: Ms = 1 << 48;

/// Where the recording comes from, and so what it tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Trace format 1 has the answers of jobs, but not their starts.
    Trace1,
    Trace,
    /// Another player, which also tells when its gate wanted a tick.
    Player,
}

pub type Sink<'a> = &'a mut dyn FnMut(Moment);

pub struct Player {
    gate: Gate,
    origin: Origin,
    recorded_probe_timeout_ms: Ms,
    upcoming: Upcoming,
    calls: Calls,
    jobs: Jobs,
    pages: Pages,
    /// Answers that were made up, in the order of their times.
    answers: VecDeque<(Ms, Input)>,
    /// How far longer holds have put off the rest of the recording.
    delay_ms: Ms,
    wake: Option<Ms>,
    recorded_wake: Option<Ms>,
    solver_succeeded_at: Option<Ms>,
    /// The recorded gate's latest verdict let the agent go on.
    was_let_go: bool,
    own_inputs_left: u64,
}

impl Player {
    pub fn new(gate: Gate, origin: Origin, recorded_probe_timeout_ms: Ms) -> Self {
        Self {
            gate,
            origin,
            recorded_probe_timeout_ms,
            upcoming: Upcoming::default(),
            calls: Calls::default(),
            jobs: Jobs::default(),
            pages: Pages::default(),
            answers: VecDeque::new(),
            delay_ms: 0,
            wake: None,
            recorded_wake: None,
            solver_succeeded_at: None,
            was_let_go: false,
            own_inputs_left: OWN_INPUTS,
        }
    }

    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    /// Takes the next recorded moment. The sink gets what the gate does, now or once more has been pushed.
    pub fn push(&mut self, moment: Moment, sink: Sink) {
        self.own_inputs_left += OWN_INPUTS_PER_MOMENT;
        self.upcoming.push(moment);
        while (self.upcoming.is_full() || self.is_in_step()) && self.advance(sink) {}
    }

    pub fn finish(&mut self, sink: Sink) {
        while self.advance(sink) {}
        self.calls.stop_retrying();
        self.hold_longer(sink);
    }

    /// The gate needs nothing but the next recorded input, so there is no need to look ahead.
    fn is_in_step(&self) -> bool {
        let has_own_probe = self.origin != Origin::Trace1 && !self.jobs.unmatched_probes().is_empty();
        !has_own_probe && !self.calls.is_held_past_recording() && self.next_own_input().is_none()
    }

    /// Gives the gate one input, or ends an overdue hold. False if the recording has run out.
    fn advance(&mut self, sink: Sink) -> bool {
        let Some(next) = self.upcoming.first() else { return false };
        let next_at = next.at + self.delay_ms;
        if matches!(
            next.input,
            Some(Input::Close | Input::Call { request: Request { kind: CallKind::Navigate, .. }, .. })
        ) {
            self.calls.stop_retrying();
        }
        if !self.calls.overdue().is_empty() && !self.jobs.has_matched_probe() {
            self.hold_longer(sink);
            return true;
        }
        if self.origin != Origin::Trace1 {
            self.answer_own_probes();
        }
        match self.next_own_input() {
            Some(at) if at < next_at && self.own_inputs_left > 0 => self.feed_own(at, sink),
            Some(at) if at < next_at && self.calls.is_any_waiting() => self.give_up(self.calls.waiting(), sink),
            _ => self.follow(sink),
        }
        true
    }

    /// A tick that the recorded gate also wanted is left to the recording, which knows how late it came.
    fn next_own_input(&self) -> Option<Ms> {
        let not_before_now = |wake: Option<Ms>| wake.map(|at| at.max(self.gate.now()));
        let recorded_wake = self.recorded_wake.map(|at| at + self.delay_ms);
        let is_own = self.origin == Origin::Player && not_before_now(self.wake) != not_before_now(recorded_wake);
        let tick = if is_own { self.wake } else { None };
        tick.into_iter().chain(self.answers.front().map(|(at, _)| *at)).min()
    }

    /// Feeds the made-up answer that is due at this time, or else a tick.
    fn feed_own(&mut self, at: Ms, sink: Sink) {
        self.own_inputs_left = self.own_inputs_left.saturating_sub(1);
        let is_answer = self.answers.front().is_some_and(|(due, _)| *due <= at);
        let answer = if is_answer { self.answers.pop_front() } else { None };
        self.feed(Some(answer.map_or(Input::Tick, |(_, answer)| answer)), at, sink);
        self.match_jobs();
    }

    fn feed(&mut self, input: Option<Input>, now: Ms, sink: Sink) {
        let mut moment = Moment::feed(&mut self.gate, input, now);
        self.wake = moment.wake;
        let has_unrecorded_handler = self.jobs.has_unrecorded_handler(moment.at);
        let mut doubts = Vec::new();
        if let Some(Input::Cancel(call)) = moment.input {
            doubts.push((call, self.calls.cancel(call)));
        }
        for note in &moment.notes {
            match note {
                Note::JobStart { job, role, .. } => self.jobs.start(*job, role.clone(), moment.at),
                Note::JobEnd { job, .. } => self.jobs.end(*job),
                Note::Verdict(entry) => {
                    if has_unrecorded_handler {
                        self.calls.doubt(entry.call, Doubt::ReplyNotRecorded);
                    }
                    doubts.push((entry.call, self.calls.end(entry.call, &entry.verdict, moment.at)));
                }
                _ => {}
            }
        }
        moment.notes.extend(doubts.into_iter().filter_map(|(call, doubt)| Some(Note::Doubt { call, doubt: doubt? })));
        sink(moment);
    }

    /// Cancels calls whose end the recording can't tell.
    fn give_up(&mut self, calls: Vec<u64>, sink: Sink) {
        for call in calls {
            self.calls.doubt(call, Doubt::PageNeeded);
            self.feed(Some(Input::Cancel(call)), self.gate.now(), sink);
        }
    }

    /// Feeds the next recorded input, and notes what the recorded gate did with it.
    fn follow(&mut self, sink: Sink) {
        let Some(Moment { at, input, notes, wake }) = self.upcoming.pop() else { return };
        let now = (at + self.delay_ms).max(self.gate.now());
        let input = match input {
            Some(Input::Page { job: Some(job), reading, .. }) => self.follow_reading(job, reading, at, sink),
            Some(Input::Reply { job, reply }) => self.follow_reply(job, reply, now),
            other => other,
        };
        match &input {
            Some(Input::Call { call, .. }) => self.calls.begin(*call, at),
            Some(Input::Cancel(call)) => self.calls.cancel_in_recording(*call, now),
            Some(Input::Event { event, .. }) if is_success(event) => self.solver_succeeded_at = Some(now),
            _ => {}
        }
        self.feed(input, now, sink);
        self.recorded_wake = wake;
        for note in notes {
            self.follow_note(note, now);
        }
        self.match_jobs();
    }

    fn follow_note(&mut self, note: Note, now: Ms) {
        match note {
            Note::JobStart { job, role, .. } => self.jobs.start_recorded(job, role, now),
            Note::JobEnd { job, .. } => {
                if let Some(ended) = self.jobs.end_recorded(job)
                    && let Role::Probe { tab } = &ended.role
                    && now - ended.since >= self.recorded_probe_timeout_ms
                {
                    self.pages.forget(tab);
                }
            }
            Note::Verdict(entry) => {
                let (kind, verdict) = (entry.kind.unwrap_or(entry.action.into()), entry.verdict);
                self.calls.end_in_recording(entry.call, kind, &verdict, now);
                self.was_let_go = verdict.decision == Decision::Allow;
                let is_last_word = kind != CallKind::Observe && verdict.reason_code != Some(ReasonCode::StillWaiting);
                if self.origin == Origin::Trace1 && is_last_word {
                    self.jobs.end_unmatched_recorded();
                }
            }
            _ => {}
        }
    }

    fn follow_reading(&mut self, recorded: Job, reading: Option<Reading>, at: Ms, sink: Sink) -> Option<Input> {
        let now = at + self.delay_ms;
        if self.origin == Origin::Trace1 {
            let role = self.jobs.unmatched_role(|role| matches!(role, Role::Probe { .. }));
            self.jobs.start_recorded(recorded, role.unwrap_or(Role::Probe { tab: None }), now);
            self.match_jobs();
        }
        let job = self.jobs.partner_of(recorded);
        let probe = self.jobs.end_recorded(recorded)?;
        let Role::Probe { tab } = probe.role else { return None };
        let has_changed =
            self.pages.last(&tab).is_some_and(|last| !look_alike(last.reading.as_ref(), reading.as_ref()));
        if has_changed && let Some(asked_at) = self.jobs.handler_only_in_recording() {
            // The change may be the work of somebody whom this gate has not asked.
            self.calls.doubt_all(Doubt::OtherHandoff);
            if self.origin != Origin::Trace1 && self.solver_succeeded_at <= Some(asked_at) {
                self.give_up(self.calls.waiting(), sink);
            }
        }
        self.pages.store(tab, LastRead { at, took_ms: now - probe.since, reading: reading.clone() });
        self.jobs.end(job?);
        Some(Input::Page { job, reading, error: None })
    }

    fn follow_reply(&mut self, recorded: Job, reply: Reply, now: Ms) -> Option<Input> {
        if self.origin == Origin::Trace1 && self.jobs.recorded_role(recorded).is_none() {
            self.jobs.start_recorded(recorded, self.guess_role(&reply), now);
            self.match_jobs();
        }
        let Some(role) = self.jobs.recorded_role(recorded) else {
            // Its job has been stopped. The gate ignores such a reply, unless it brings a new session.
            return (!self.jobs.is_open(recorded)).then_some(Input::Reply { job: recorded, reply });
        };
        // A handler's job lasts past its answer.
        let is_last_reply = !matches!(role, Role::Ask { .. });
        let is_new_session = self.origin == Origin::Trace1 && matches!(reply, Reply::Session(_));
        let job = self.jobs.partner_of(recorded);
        if is_last_reply {
            self.jobs.end_recorded(recorded);
        }
        match job {
            Some(job) if is_last_reply => self.jobs.end(job),
            Some(_) => {}
            None if is_new_session => return Some(Input::Reply { job: recorded, reply }),
            None => self.jobs.keep_for_later(recorded, reply.clone()),
        }
        Some(Input::Reply { job: job?, reply })
    }

    /// Trace format 1 doesn't say whose reply it is.
    fn guess_role(&self, reply: &Reply) -> Role {
        let open = match reply {
            Reply::Sight(_) => self.jobs.unmatched_role(|role| matches!(role, Role::Verify { .. })),
            Reply::Session(_) => Some(Role::Reset),
            Reply::Error(_) => self.jobs.unmatched_role(|role| !matches!(role, Role::Probe { .. })),
            _ => self.jobs.unmatched_role(|role| matches!(role, Role::Ask { .. })),
        };
        open.unwrap_or(Role::Ask { tab: None, handler: 0 })
    }

    fn match_jobs(&mut self) {
        for found in self.jobs.match_up() {
            if found.is_at_another_time && self.origin != Origin::Trace1 {
                self.calls.doubt_all(Doubt::OtherHandoff);
            }
            for reply in found.early_replies {
                self.answer_in(0, Input::Reply { job: found.job, reply });
            }
        }
        // The sources' news comes when it was recorded, whoever asks for it.
        for job in self.jobs.unmatched_refreshes() {
            self.jobs.end(job);
            self.answer_in(0, Input::Reply { job, reply: Reply::Refreshed });
        }
    }

    fn answer_in(&mut self, delay_ms: Ms, answer: Input) {
        let at = self.gate.now() + delay_ms;
        self.answers.insert(self.answers.partition_point(|(earlier, _)| *earlier <= at), (at, answer));
    }

    fn answer_probe(&mut self, job: Job, read: LastRead) {
        self.jobs.end(job);
        self.answer_in(read.took_ms, Input::Page { job: Some(job), reading: read.reading, error: None });
    }

    /// The last reading, unless the recorded agent may have changed the page since.
    fn usable_reading(&self, tab: &Option<TabId>) -> Option<LastRead> {
        let last = self.pages.last(tab)?;
        (last.at >= self.calls.recorded_wait_since() || !self.calls.is_any_waiting()).then(|| last.clone())
    }

    /// Answers probes that the recorded gate did not make. One with no usable reading waits for the next recorded one.
    fn answer_own_probes(&mut self) {
        for (job, tab) in self.jobs.unmatched_probes() {
            let Some(last) = self.usable_reading(&tab) else { continue };
            if self.upcoming.changes_unannounced(last.reading.as_ref()) {
                self.calls.doubt_all(Doubt::PageNotRead);
            }
            self.answer_probe(job, last);
        }
    }

    /// Runs the gate until it has answered the calls that the recording has finished with. The agent is still waiting
    /// here, so what it did next in the recording is put off. Only the solver's reports come when they came.
    fn hold_longer(&mut self, sink: Sink) {
        let began_at = self.gate.now();
        // What a solver's success did to the page: `Some(None)` if the recording doesn't show it.
        let mut page_after_success: Option<Option<Reading>> = None;
        while !self.calls.overdue().is_empty() {
            let is_answered = self.answer_overdue_probes(page_after_success.as_ref());
            let own_at = self.wake.into_iter().chain(self.answers.front().map(|(at, _)| *at)).min();
            let report_at = self.upcoming.next_solver_report(self.was_let_go).map(|at| at + self.delay_ms);
            let now = own_at.into_iter().chain(report_at).min();
            let Some(now) = now.filter(|now| is_answered && self.own_inputs_left > 0 && *now < END_OF_TIME) else {
                self.give_up(self.calls.overdue().iter().copied().collect(), sink);
                break;
            };
            if now - began_at > SLACK_MS {
                self.calls.doubt_all(Doubt::HeldLonger);
            }
            if report_at != Some(now) {
                self.feed_own(now, sink);
                continue;
            }
            let (report, next_reading) = self.upcoming.take_solver_report();
            if matches!(&report, Some(Input::Event { event, .. }) if is_success(event)) {
                page_after_success = Some(next_reading.filter(|_| !self.was_let_go));
            }
            self.feed(report, now, sink);
        }
        self.delay_ms += self.gate.now() - began_at;
    }

    /// False if a probe needs a page that the recording doesn't have.
    fn answer_overdue_probes(&mut self, page_after_success: Option<&Option<Reading>>) -> bool {
        for (job, tab) in self.jobs.unmatched_probes() {
            let Some(mut read) = self.usable_reading(&tab) else { return false };
            if let Some(later) = page_after_success {
                let is_same_page =
                    |later: &&Reading| read.reading.as_ref().is_some_and(|last| is_same_document(last, later));
                let Some(later) = later.as_ref().filter(is_same_page) else { return false };
                read.reading = Some(later.clone());
                self.calls.doubt_all(Doubt::BetweenCalls);
            }
            self.answer_probe(job, read);
        }
        !self.jobs.has_matched_probe()
    }
}
