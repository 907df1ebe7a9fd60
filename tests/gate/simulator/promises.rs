//! Plays a scenario and checks each verdict against its own account of what the gate was given.

use super::scenario::{LONGEST_OVERRIDE_MS, Move, page};
use super::sightings::{Sightings, is_in_the_way, is_read, may_be_same};
use crate::world::World;
use captcha_gate::detect::DetectionKind;
use captcha_gate::*;
use serde_json::Value as J;
use std::collections::BTreeMap;

#[derive(Clone)]
struct Waiting {
    action: Action,
    since: Ms,
    max_hold_ms: Option<Ms>,
}

#[derive(Clone)]
pub struct Referee {
    pub world: World,
    options: J,
    waiting: BTreeMap<u64, Waiting>,
    delivered: Vec<J>,
    /// Results that the gate accepted and has not told, by their durations.
    untold: Vec<f64>,
    /// Real tasks that started, with no word since that could have ended them.
    running: Vec<(J, Ms)>,
    sightings: Sightings,
    readings_seen: usize,
    /// The last act was stopped at this page, and no reading has differed since.
    stopped_at: Option<Reading>,
    was_extended: bool,
    verdicts_seen: usize,
}

impl Referee {
    pub fn new(options: J) -> Self {
        Self {
            world: World::new(options.clone()),
            options,
            waiting: BTreeMap::new(),
            delivered: Vec::new(),
            untold: Vec::new(),
            running: Vec::new(),
            sightings: Sightings::default(),
            readings_seen: 0,
            stopped_at: None,
            was_extended: false,
            verdicts_seen: 0,
        }
    }

    pub fn play(mut self, moves: &[(Ms, Move)]) -> Self {
        for (at, step) in moves {
            self.run_until(*at);
            self.world.now = self.world.now.max(*at);
            self.make(step);
            self.inspect();
        }
        self
    }

    pub fn cancel_all(mut self) -> Self {
        while !self.waiting.is_empty() {
            self.make(&Move::CancelOldest);
        }
        self
    }

    pub fn run_out(mut self) -> Self {
        self.run_until(Ms::MAX);
        self
    }

    pub fn finish(self) {
        let mut end = self.run_out();
        assert!(end.waiting.is_empty(), "a call waits with no deadline");
        let is_live = |work: &&crate::world::Started| {
            work.stopped.is_none() && matches!(work.work, Work::Watch { .. } | Work::Ask { .. })
        };
        assert_eq!(end.world.work.iter().filter(is_live).count(), 0, "work goes on with nobody waiting");
        let mut asked: Vec<_> = end
            .world
            .asked()
            .into_iter()
            .map(|asked| match asked.work {
                Work::Ask { handler, facts } => (facts.episode_id, handler),
                _ => unreachable!(),
            })
            .collect();
        asked.sort();
        assert!(asked.windows(2).all(|pair| pair[0] != pair[1]), "a handler was asked twice");

        end.make(&Move::Call(Action::Observe, None));
        assert_eq!(end.run_out().untold, [0.0; 0], "outcomes went untold");
    }

    fn run_until(&mut self, limit: Ms) {
        self.inspect();
        for _ in 0..5_000 {
            if !self.world.advance(limit) {
                return;
            }
            self.inspect();
        }
        panic!("the gate spins at {}", self.world.now);
    }

    fn make(&mut self, step: &Move) {
        let world = &mut self.world;
        let last_work = world
            .work
            .iter()
            .rfind(|work| !matches!(work.work, Work::Probe { .. } | Work::Watch { .. }))
            .map(|work| &work.work);
        match step {
            Move::Event(event) => self.deliver(event),
            Move::Show(index) => {
                self.stopped_at.take_if(|stopped_at| page(*index).as_ref() != Some(stopped_at));
                world.page = page(*index);
                if !world.gate.config().session.has_page {
                    world.feed(Input::Page { job: None, reading: page(*index), error: None });
                }
            }
            Move::ProbeTakes(ms) => world.probe_ms = *ms,
            &Move::Call(action, max_hold_ms) => {
                let call = world.gate.next_call();
                self.waiting.insert(call, Waiting { action, since: world.now, max_hold_ms });
                world.feed(Input::Call { call, request: captcha_gate::Request { max_hold_ms, ..action.into() } });
            }
            Move::CancelOldest => {
                self.waiting.pop_first().into_iter().for_each(|(call, _)| _ = world.feed(Input::Cancel(call)))
            }
            Move::Answer(answer) if matches!(last_work, Some(Work::Ask { .. })) => {
                self.was_extended |= answer["timeoutMs"] == LONGEST_OVERRIDE_MS;
                world.answer(answer.clone());
            }
            Move::Reply(Reply::Session(_)) if last_work == Some(&Work::Reset) => {
                world.reply(Reply::Session(world.gate.config().session.clone()));
                (self.running, self.stopped_at) = (Vec::new(), None);
                self.sightings = Sightings::default();
            }
            Move::Reply(reply) if last_work.is_some() && !matches!(reply, Reply::Session(_)) => {
                _ = world.reply(reply.clone())
            }
            Move::Answer(_) | Move::Reply(_) => {}
            Move::Health(state) => _ = world.health(*state),
            Move::Changed => _ = world.feed(Input::Changed(None)),
            Move::Tick => _ = world.feed(Input::Tick),
            Move::Dismiss => {
                self.sightings.dismiss();
                (self.running, self.stopped_at) = (Vec::new(), None);
                world.feed(Input::Dismiss);
            }
            Move::Restart(away) => {
                self.waiting.clear();
                world.restart(self.options.clone(), *away);
            }
        }
    }

    fn deliver(&mut self, event: &J) {
        let dropped = |world: &World| world.gate.stats().dropped.get("duplicate").copied();
        let before = dropped(&self.world);
        let accepted = dropped(self.world.event(event.clone())) == before;
        let is_related = |other: &J| {
            ["taskId", "challengeId"].iter().any(|id| other[id] == event[id] && !event[id].is_null() && event[id] != "")
        };
        if event["untrusted"] == true {
        } else if event["type"] == "solve_started" {
            if !self.delivered.iter().any(is_related) {
                self.running.push((event.clone(), self.world.now));
                self.sightings.end_dismissal();
            }
        } else {
            self.running.retain(|(start, _)| !is_related(start));
            let is_repeat = |other: &J| {
                other["type"] == event["type"]
                    && other["status"] == event["status"]
                    && (other == event || is_related(other))
            };
            assert!(accepted || self.delivered.iter().any(is_repeat), "news was dropped: {event}");
            self.untold.extend(event["durationMs"].as_f64().filter(|_| accepted));
        }
        self.delivered.push(event.clone());
    }

    fn inspect(&mut self) {
        if std::mem::replace(&mut self.readings_seen, self.world.readings) != self.world.readings {
            // A solve needs no more waiting for once its captcha is seen to go.
            for going in self.sightings.note(self.world.last_reading.as_ref(), self.world.now, 1_000) {
                self.running.retain(|(start, _)| !may_be_same(&going, start["provider"].as_str().unwrap()));
            }
        }
        if self.world.verdicts.len() == self.verdicts_seen {
            return;
        }
        self.verdicts_seen = self.world.verdicts.len();
        let ended: Vec<u64> =
            self.waiting.keys().copied().filter(|call| self.world.verdicts.contains_key(call)).collect();
        for call in ended {
            let (waiting, verdict) = (self.waiting.remove(&call).unwrap(), self.world.verdicts[&call].1.clone());
            self.check_bound(&waiting, &verdict);
            self.check_claims(&verdict);
            if waiting.action == Action::Act {
                self.check_act(&verdict);
            }
        }
    }

    fn check_bound(&self, call: &Waiting, verdict: &Verdict) {
        let settings = &self.world.gate.config().settings;
        assert_eq!(verdict.held_ms, self.world.now - call.since);
        let extension = if self.was_extended { 2 * LONGEST_OVERRIDE_MS } else { 0 };
        let bound = match (call.action, call.max_hold_ms) {
            (Action::Observe, _) => 101,
            (_, Some(hold)) if verdict.reason_code == Some(ReasonCode::StillWaiting) => {
                hold.max(settings.timeout_ms) + settings.probe_timeout_ms
            }
            _ => settings.timeout_ms + extension + settings.probe_timeout_ms,
        };
        assert!(verdict.held_ms <= bound, "a call outlasted {bound} ms: {verdict:?}");
        let may_stop = call.action == Action::Act
            || (call.action == Action::Navigate && (call.max_hold_ms.is_some() || verdict.decision == Decision::Abort));
        assert!(verdict.decision == Decision::Allow || may_stop, "the agent has no way out: {verdict:?}");
        assert_eq!(verdict.decision != Decision::Allow, verdict.reason_code.is_some() && verdict.message.is_some());
    }

    fn check_claims(&mut self, verdict: &Verdict) {
        for outcome in verdict.outcomes.iter().filter(|outcome| outcome.duration_ms.is_some()) {
            self.untold.retain(|duration| Some(*duration) != outcome.duration_ms);
            let event =
                self.delivered.iter().find(|event| event["durationMs"].as_f64() == outcome.duration_ms).unwrap();
            let source = if event["type"] == "solve_finished" { OutcomeSource::Task } else { OutcomeSource::Challenge };
            assert_eq!(
                (outcome.source, outcome.inferred, outcome.status.as_str()),
                (source, event["inferred"] == true, event["status"].as_str().unwrap())
            );
            let id = if outcome.inferred { "taskId" } else { "challengeId" };
            let has_task = self
                .delivered
                .iter()
                .any(|task| task["type"] != "challenge_finished" && task[id] == event[id] && event[id] != "");
            assert_eq!(outcome.joined, source == OutcomeSource::Challenge && has_task);
        }
        let message = verdict.message.as_deref().unwrap_or("");
        let was_observed = verdict.outcomes.iter().any(|outcome| outcome.status == "solved" && !outcome.inferred);
        assert!(was_observed || !message.contains("captcha clear"), "{message}");
        assert!(verdict.outcomes.is_empty() || !message.is_empty());
        if verdict.page == PageState::Clear || message.contains("The page was checked") {
            assert!(
                self.world.last_reading.as_ref().is_some_and(|page| !is_in_the_way(page) && is_read(page)),
                "a false all-clear: {verdict:?}"
            );
        }
    }

    fn check_act(&mut self, verdict: &Verdict) {
        let reading =
            self.world.last_reading.clone().filter(|page| is_in_the_way(page) && verdict.page != PageState::Unknown);
        if verdict.decision != Decision::Allow {
            let lasts = !matches!(verdict.reason_code, Some(ReasonCode::StillWaiting | ReasonCode::RetryNewSession));
            self.stopped_at = reading
                .filter(|page| lasts && verdict.page == PageState::NotClear && self.world.page.as_ref() == Some(page));
            return;
        }
        let stopped_at = self.stopped_at.take();
        let settings = &self.world.gate.config().settings;
        if verdict.page != PageState::Unknown {
            let is_lifted = stopped_at.is_none_or(|page| self.sightings.is_dismissed(&page));
            assert!(is_lifted, "a block did not last: {verdict:?}");
        }
        if let Some(page) = reading.filter(|_| verdict.page != PageState::Unchecked) {
            let is_form_widget = page.detection.kind == DetectionKind::Widget && settings.policy == Policy::Wait;
            assert!(
                is_form_widget || self.sightings.is_dismissed(&page),
                "an act was allowed at a captcha: {verdict:?}"
            );
        }
        let is_running = |(_, since): &(J, Ms)| self.world.now < since + settings.task_timeout_ms;
        assert!(!self.running.iter().any(is_running), "an act was allowed in mid-solve: {verdict:?}");
    }
}
