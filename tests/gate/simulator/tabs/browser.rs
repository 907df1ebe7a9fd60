//! A host with three tabs, on a virtual clock. It logs all that passes between it and the gate, and judges nothing.

use super::page::{Content, Page, TABS, Target};
use super::scenario::{Call, Move, Probes, Says};
use crate::json::{Json, With, result, start};
use crate::world::config;
use captcha_gate::*;
use serde_json::{Value as J, json};
use std::collections::{BTreeMap, VecDeque};

/// A probe's answer.
#[derive(Clone, Debug)]
pub struct Look {
    pub tab: usize,
    /// `None` if the probe failed.
    pub page: Option<Page>,
    /// The gate asked for a tab by its id.
    pub is_named: bool,
    pub began: Ms,
    /// The last call that had been made when it began.
    pub after_call: u64,
    /// The calls whose targets it looked for.
    pub calls: Vec<u64>,
    /// Another probe was still under way at its end, and a call may be waiting for that one to learn its tab.
    pub has_rival: bool,
}

#[derive(Clone, Debug)]
pub enum Logged {
    Called { id: u64, call: Call, tab: usize },
    Cancelled(u64),
    Looked(Look),
    FrontChanged,
    Held(u64, HoldCause),
    Answered(u64, Verdict),
    Asked { tab: usize, episode: String, handler: u32 },
    AskEnded { tab: usize, why: Option<EpisodeEnd> },
    Said(usize, Says),
    SolverStarted(Option<usize>),
    SolverEnded(Option<usize>),
    Restarted,
}

#[derive(Clone)]
struct Running {
    work: Work,
    /// The tab that a handler was asked about.
    asked_about: Option<usize>,
    /// When it answers, and with what.
    answer: Option<(Ms, Input)>,
    look: Option<Look>,
}

#[derive(Clone)]
pub struct Browser {
    pub gate: Gate,
    pub now: Ms,
    pub log: Vec<(Ms, Logged)>,
    pub trace: Vec<J>,
    options: J,
    wake: Option<Ms>,
    pages: Vec<Page>,
    documents: u32,
    front: usize,
    probes: Probes,
    jobs: BTreeMap<Job, Running>,
    waiting: BTreeMap<u64, Target>,
    solves: VecDeque<(String, Option<usize>)>,
}

fn index_of(tab: &TabId) -> usize {
    TABS.iter().position(|id| TabId::new(id) == *tab).unwrap()
}

impl Browser {
    pub fn new(options: J) -> Self {
        let page = |document| Page { document, content: Content::Plain, captchas: Vec::new(), closed: false };
        let mut browser = Self {
            gate: Gate::new(config(options.clone()), "g".into()),
            now: 0,
            log: Vec::new(),
            trace: Vec::new(),
            options,
            wake: None,
            pages: (0..TABS.len() as u32).map(page).collect(),
            documents: TABS.len() as u32,
            front: 0,
            probes: Probes::Take(0),
            jobs: BTreeMap::new(),
            waiting: BTreeMap::new(),
            solves: VecDeque::new(),
        };
        browser.begin();
        browser
    }

    pub fn play(mut self, moves: &[(Ms, Move)]) -> Self {
        for (pause, step) in moves {
            let at = self.now + pause;
            self.run_until(at);
            self.now = at;
            self.make(step);
        }
        self
    }

    pub fn run_out(mut self) -> Self {
        self.run_until(Ms::MAX);
        self
    }

    pub fn close(&mut self) {
        self.feed(Input::Close);
    }

    pub fn tabs(&self, closed: bool) -> Vec<usize> {
        (0..TABS.len()).filter(|tab| self.pages[*tab].closed == closed).collect()
    }

    pub fn waiting_calls(&self) -> Vec<u64> {
        self.waiting.keys().copied().collect()
    }

    pub fn running_work(&self) -> Vec<Work> {
        self.jobs.values().map(|job| job.work.clone()).collect()
    }

    fn note(&mut self, entry: Logged) {
        self.log.push((self.now, entry));
    }

    fn begin(&mut self) {
        let step = self.gate.step();
        self.carry_out(step);
        if !self.gate.config().session.sources.is_empty() {
            self.feed(Input::Health { source: 0, state: SourceState::Live, detail: None });
        }
    }

    fn run_until(&mut self, limit: Ms) {
        for _ in 0..10_000 {
            let answer = self.jobs.iter().filter_map(|(job, running)| Some((running.answer.as_ref()?.0, *job))).min();
            let next = answer.map(|(at, _)| at).into_iter().chain(self.wake).min();
            let Some(due) = next.filter(|due| *due < limit) else { return };
            self.now = self.now.max(due);
            match answer {
                Some((at, job)) if at == due => self.finish(job),
                _ => self.feed(Input::Tick),
            }
        }
        panic!("the gate spins at {}", self.now);
    }

    fn finish(&mut self, job: Job) {
        let Running { answer, look, .. } = self.jobs.remove(&job).unwrap();
        if let Some(look) = look {
            let has_rival = self.jobs.values().any(|job| job.look.is_some());
            self.note(Logged::Looked(Look { has_rival, ..look }));
        }
        self.feed(answer.unwrap().1);
    }

    fn make(&mut self, step: &Move) {
        match step.clone() {
            Move::Call(call) => self.call(call),
            Move::CancelOldest => {
                if let Some((call, _)) = self.waiting.pop_first() {
                    self.note(Logged::Cancelled(call));
                    self.feed(Input::Cancel(call));
                }
            }
            Move::Load(tab, content, captchas) => {
                self.documents += 1;
                let document = self.documents;
                self.change(tab, |page| *page = Page { document, content, captchas, closed: false });
            }
            Move::Show(tab, content) => self.change(tab, |page| page.content = content),
            Move::Touch(tab, index, touch) => {
                self.change(tab, |page| {
                    page.captchas.get_mut(index).into_iter().for_each(|captcha| captcha.touch(touch))
                });
            }
            Move::Close(tab) => {
                self.change(tab, |page| page.closed = true);
                if let Some(open) = self.pages.iter().position(|page| !page.closed).filter(|_| tab == self.front) {
                    self.make(&Move::BringToFront(open));
                }
            }
            Move::BringToFront(tab) => {
                if tab != self.front && !self.pages[tab].closed {
                    self.front = tab;
                    self.note(Logged::FrontChanged);
                }
            }
            Move::Handler(tab, says) => self.reply(tab, says),
            Move::SolverStarts(tab) => {
                let task = format!("t{}", self.log.len());
                self.note(Logged::SolverStarted(tab));
                self.report(start(&task, "other"), tab);
                self.solves.push_back((task, tab));
            }
            Move::SolverEnds(success) => {
                if let Some((task, tab)) = self.solves.pop_front() {
                    self.note(Logged::SolverEnded(tab));
                    self.report(result(&task, "other", if success { "success" } else { "failure" }), tab);
                }
            }
            Move::Probes(probes) => self.probes = probes,
            Move::Restart(away) => self.restart(away),
        }
    }

    fn call(&mut self, call: Call) {
        let id = self.gate.next_call();
        let target = match call.target {
            Target::None => TargetKind::None,
            Target::LostField => TargetKind::Fill,
            Target::Lost | Target::At(..) => TargetKind::Other,
        };
        let Call { kind, max_hold_ms, by_model, .. } = call;
        let tab = call.tab.map(|tab| TabId::new(TABS[tab]));
        self.waiting.insert(id, call.target);
        self.note(Logged::Called { id, call, tab: call.tab.unwrap_or(self.front) });
        self.feed(Input::Call {
            call: id,
            request: Request { kind, max_hold_ms, tab, target, by_model, ..Request::default() },
        });
    }

    fn change(&mut self, tab: usize, change: impl FnOnce(&mut Page)) {
        if self.pages[tab].closed {
            return;
        }
        change(&mut self.pages[tab]);
        let watched = self.jobs.values().find_map(|job| match &job.work {
            Work::Watch { tab: watched } if watched.as_ref().map_or(self.front, index_of) == tab => {
                Some(watched.clone())
            }
            _ => None,
        });
        if let Some(watched) = watched {
            self.feed(Input::Changed(watched));
        }
    }

    fn reply(&mut self, tab: usize, says: Says) {
        let Some((&job, _)) = self.jobs.iter().find(|(_, job)| job.asked_about == Some(tab)) else { return };
        let reply = match says {
            Says::Wait => Reply::Answer(read::answer(&Json(&J::Null)).unwrap()),
            Says::Error => Reply::Error("down".into()),
            Says::Working => Reply::Working,
            Says::Done => Reply::Done,
            Says::Decline => Reply::Decline,
        };
        self.note(Logged::Said(tab, says));
        self.feed(Input::Reply { job, reply });
    }

    fn report(&mut self, event: J, tab: Option<usize>) {
        let event = read::event(&Json(&event.with(json!({ "tab": tab.map(|tab| TABS[tab]) })))).unwrap();
        self.feed(Input::Event { event, age_ms: 0, source: None });
    }

    fn restore_gate(&mut self, away: Ms) {
        let saved = serde_json::to_value(self.gate.snapshot(self.now, 1_000)).unwrap();
        let id = format!("g{}", self.log.len());
        self.gate =
            Gate::restore(config(self.options.clone()), id, Snapshot::read(&Json(&saved)).unwrap(), 1_000 + away);
    }

    /// Puts a restored gate in the gate's place, and lets the handlers talk to it. Gives nothing during a probe.
    pub fn with_restored_gate(mut self) -> Option<Self> {
        if self.jobs.values().any(|job| job.answer.is_some()) {
            return None;
        }
        self.restore_gate(0);
        self.jobs.retain(|_, job| job.asked_about.is_some());
        self.begin();
        Some(self)
    }

    /// The process dies, and with it every call and job.
    fn restart(&mut self, away: Ms) {
        self.restore_gate(away);
        self.now = self.gate.now();
        self.jobs.clear();
        self.waiting.clear();
        self.note(Logged::Restarted);
        self.begin();
    }

    fn feed(&mut self, input: Input) {
        let step = self.gate.handle(input, self.now);
        self.carry_out(step);
        let held: Vec<_> = self.gate.held_calls().collect();
        held.into_iter().for_each(|(call, cause)| self.note(Logged::Held(call, cause)));
    }

    fn carry_out(&mut self, step: Step) {
        self.wake = step.wake;
        for effect in step.effects {
            match effect {
                Effect::Verdict { call, verdict } => {
                    assert!(self.waiting.remove(&call).is_some(), "call {call} ended twice");
                    self.note(Logged::Answered(call, *verdict));
                }
                Effect::Start { job, work } => self.start(job, work),
                Effect::Stop { job, why } => self.stop(job, why),
                Effect::Trace(event) => self.trace.push(serde_json::to_value(event).unwrap()),
                Effect::StillShowing { .. } | Effect::Held { .. } | Effect::AttemptEnded { .. } | Effect::Reconnect => {
                }
            }
        }
    }

    fn start(&mut self, job: Job, work: Work) {
        let mut running = Running { work: work.clone(), asked_about: None, answer: None, look: None };
        match &work {
            Work::Probe { tab, calls } => running = self.probe(job, running, tab.as_ref().map(index_of), calls),
            Work::Refresh => running.answer = Some((self.now + 50, Input::Reply { job, reply: Reply::Refreshed })),
            Work::Ask { handler, facts } => {
                let tab = facts.tab.as_ref().map_or(self.front, index_of);
                running.asked_about = Some(tab);
                self.note(Logged::Asked { tab, episode: facts.episode_id.clone(), handler: *handler });
            }
            _ => {}
        }
        assert!(self.jobs.insert(job, running).is_none(), "job {job} was started twice");
    }

    fn probe(&self, job: Job, running: Running, wanted: Option<usize>, calls: &[u64]) -> Running {
        let delay = if let Probes::Take(ms) = self.probes { ms } else { 0 };
        let fails = self.probes == Probes::Fail || delay >= self.gate.config().settings.probe_timeout_ms;
        let tab = wanted.unwrap_or(self.front);
        let read = if self.probes == Probes::IgnoreTab { self.front } else { tab };
        let targets: Vec<_> = calls.iter().filter_map(|call| Some((*call, *self.waiting.get(call)?))).collect();
        let reading = (!fails).then(|| self.pages[read].report(read, &targets));
        let page = (reading.is_some() && read == tab).then(|| self.pages[tab].clone());
        Running {
            answer: Some((self.now + delay, Input::Page { job: Some(job), reading, error: None })),
            look: Some(Look {
                tab,
                page,
                is_named: wanted.is_some(),
                began: self.now,
                after_call: self.gate.next_call() - 1,
                calls: calls.to_vec(),
                has_rival: false,
            }),
            ..running
        }
    }

    fn stop(&mut self, job: Job, why: Option<EpisodeEnd>) {
        let Some(Running { work, asked_about, look, .. }) = self.jobs.remove(&job) else { return };
        if let Some(tab) = asked_about {
            // A handler that was told no tab was asked about the front one, so its end says nothing of an earlier one.
            let has_moved = matches!(work, Work::Ask { facts, .. } if facts.tab.is_none() && tab != self.front);
            let why = why.filter(|_| !has_moved);
            self.note(Logged::AskEnded { tab, why });
        }
        let timeout_ms = self.gate.config().settings.probe_timeout_ms;
        if let Some(look) = look.filter(|look| self.now >= look.began + timeout_ms) {
            self.note(Logged::Looked(Look { page: None, ..look }));
        }
    }
}
