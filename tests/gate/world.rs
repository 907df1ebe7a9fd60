//! A host for one gate, on a virtual clock.

use crate::json::{FUNCTION, Json, With, empty, unsolved};
use captcha_gate::detect::{DetectionKind, Relation};
use captcha_gate::*;
use serde_json::{Value as J, json};
use std::collections::BTreeMap;

pub fn view(report: &J) -> Reading {
    read::report(&Json(report), &Default::default(), 0.7).unwrap()
}

/// A page as the live probe would judge it.
pub fn live(kind: DetectionKind, url: &str) -> Reading {
    let mut page = view(&unsolved("cloudflare").with(json!({ "url": url })));
    (page.detection.kind, page.detection.detected) = (kind, kind != DetectionKind::None);
    Reading { live: true, widgets: Vec::new(), ..page }
}

pub fn wall() -> Reading {
    live(DetectionKind::Challenge, "https://shop.test/")
}

pub fn out_of_view(provider: &str) -> Reading {
    let mut page = view(&unsolved(provider));
    page.widgets[0].in_view = false;
    page
}

pub fn config(options: J) -> Config {
    read::config(&Json(&json!({ "page": FUNCTION }).with(options))).unwrap()
}

#[derive(Clone, Debug)]
pub struct Started {
    pub at: Ms,
    pub job: Job,
    pub work: Work,
    pub stopped: Option<(Ms, Option<EpisodeEnd>)>,
}

#[derive(Clone)]
pub struct World {
    pub gate: Gate,
    pub now: Ms,
    pub wake: Option<Ms>,
    /// `None` makes probes fail.
    pub page: Option<Reading>,
    /// The pages of tabs that a probe asks for by id. For any other it reads `page`.
    pub tabs: BTreeMap<String, Reading>,
    /// For a call's target, its relation to each widget.
    pub targets: BTreeMap<u64, Vec<Relation>>,
    pub probe_ms: Ms,
    pub verdicts: BTreeMap<u64, (Ms, Verdict)>,
    pub work: Vec<Started>,
    pub trace: Vec<J>,
    pub reconnects: u32,
    /// When a person was told that their captcha is still showing.
    pub still_showing: Vec<Ms>,
    /// What handlers were told of their attempts at a form.
    pub attempts: Vec<Option<AttemptEnd>>,
    /// What the gate was last given as the page.
    pub last_reading: Option<Reading>,
    /// How many readings and failures it was given.
    pub readings: usize,
    /// The answers of running probes, the earliest first.
    answers: Vec<(Ms, Job, Option<Reading>)>,
}

impl World {
    pub fn new(options: J) -> Self {
        Self::around(Gate::new(config(options), "g".into()))
    }

    pub fn plain() -> Self {
        Self::new(json!({}))
    }

    pub fn no_page() -> Self {
        Self::new(json!({ "page": null }))
    }

    pub fn around(mut gate: Gate) -> Self {
        let step = gate.step();
        let mut world = Self {
            now: gate.now(),
            gate,
            wake: None,
            page: Some(view(&empty())),
            tabs: BTreeMap::new(),
            targets: BTreeMap::new(),
            probe_ms: 0,
            verdicts: BTreeMap::new(),
            work: Vec::new(),
            trace: Vec::new(),
            reconnects: 0,
            last_reading: None,
            readings: 0,
            still_showing: Vec::new(),
            attempts: Vec::new(),
            answers: Vec::new(),
        };
        world.carry_out(step);
        world
    }

    /// A gate from this one's snapshot, `away` later, on the same page.
    pub fn restored(&self, options: J, away: Ms) -> Self {
        let saved = serde_json::to_value(self.gate.snapshot(self.now, 1_000)).unwrap();
        let gate = Gate::restore(config(options), "h".into(), Snapshot::read(&Json(&saved)).unwrap(), 1_000 + away);
        Self { page: self.page.clone(), tabs: self.tabs.clone(), probe_ms: self.probe_ms, ..Self::around(gate) }
    }

    /// The process dies, and with it every call and job.
    pub fn restart(&mut self, options: J, away: Ms) {
        let restored = self.restored(options, away);
        self.work.iter_mut().for_each(|work| _ = work.stopped.get_or_insert((self.now, None)));
        self.work.iter_mut().for_each(|work| work.job += 1 << 40);
        self.trace.extend(restored.trace);
        (self.gate, self.now, self.wake, self.answers) = (restored.gate, restored.now, restored.wake, Vec::new());
    }

    pub fn is_probing(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn feed(&mut self, input: Input) -> &mut Self {
        if let Input::Page { reading: view, .. } = &input {
            self.last_reading.clone_from(view);
            self.readings += 1;
        }
        let step = self.gate.handle(input, self.now);
        self.carry_out(step);
        self
    }

    fn carry_out(&mut self, step: Step) {
        self.wake = step.wake;
        for effect in step.effects {
            match effect {
                Effect::Verdict { call, verdict } => {
                    assert!(self.verdicts.insert(call, (self.now, *verdict)).is_none(), "call {call} ended twice");
                }
                Effect::Start { job, work } => {
                    if let Work::Probe { tab, calls } = &work {
                        assert!(self.answers.is_empty() || !self.tabs.is_empty(), "two probes at once");
                        self.answers.push((self.now + self.probe_ms, job, self.read(tab.as_ref(), calls)));
                        self.answers.sort_by_key(|(at, ..)| *at);
                    }
                    self.work.push(Started { at: self.now, job, work, stopped: None });
                }
                Effect::Stop { job, why } => {
                    self.answers.retain(|(_, probe, _)| *probe != job);
                    if let Some(work) = self.work.iter_mut().rfind(|work| work.job == job) {
                        assert!(work.stopped.replace((self.now, why)).is_none(), "job {job} was stopped twice");
                    }
                }
                Effect::StillShowing { .. } => self.still_showing.push(self.now),
                Effect::Held { .. } => {}
                Effect::AttemptEnded { end, .. } => self.attempts.push(end),
                Effect::Reconnect => self.reconnects += 1,
                Effect::Trace(event) => self.trace.push(serde_json::to_value(event).unwrap()),
            }
        }
    }

    fn read(&self, tab: Option<&TabId>, calls: &[u64]) -> Option<Reading> {
        let page = tab.and_then(|tab| self.tabs.get(tab.as_str())).or(self.page.as_ref())?;
        let targets = calls.iter().filter_map(|call| Some((*call, self.targets.get(call)?.clone()))).collect();
        Some(Reading { targets, ..page.clone() })
    }

    /// Does the next thing that is due before `limit`, if there is one.
    pub fn advance(&mut self, limit: Ms) -> bool {
        let answer_at = self.answers.first().map(|(at, ..)| *at);
        let Some(due) = answer_at.into_iter().chain(self.wake).min().filter(|due| *due < limit) else { return false };
        self.now = self.now.max(due);
        if answer_at == Some(due) {
            let (_, job, reading) = self.answers.remove(0);
            self.feed(Input::Page { job: Some(job), reading, error: None });
        } else {
            self.feed(Input::Tick);
        }
        true
    }

    /// Runs up to the moment, so that what is done next comes before anything that is due then.
    pub fn at(&mut self, time: Ms) -> &mut Self {
        assert!(time >= self.now, "it is {} already", self.now);
        let mut steps = 0;
        while self.advance(time) {
            steps += 1;
            assert!(steps < 100_000, "the gate spins at {}", self.now);
        }
        self.now = time;
        self
    }

    pub fn show(&mut self, report: J) -> &mut Self {
        self.show_view(view(&report))
    }

    pub fn show_view(&mut self, page: Reading) -> &mut Self {
        self.page = Some(page);
        self
    }

    pub fn break_probe(&mut self) -> &mut Self {
        self.page = None;
        self
    }

    pub fn push(&mut self, report: J) -> &mut Self {
        self.feed(Input::Page { job: None, reading: Some(view(&report)), error: None })
    }

    pub fn event(&mut self, event: J) -> &mut Self {
        self.aged(0, event)
    }

    pub fn aged(&mut self, age_ms: Ms, event: J) -> &mut Self {
        let event = read::event(&Json(&event));
        self.feed(event.map_or_else(Input::Junk, |event| Input::Event { event, age_ms, source: Some(0) }))
    }

    pub fn health(&mut self, state: SourceState) -> &mut Self {
        self.feed(Input::Health { source: 0, state, detail: None })
    }

    pub fn begin(&mut self, action: Action) -> u64 {
        self.request(action.into())
    }

    pub fn request(&mut self, request: Request) -> u64 {
        let call = self.gate.next_call();
        self.feed(Input::Call { call, request });
        call
    }

    /// Begins an act whose target has these relations to the page's widgets.
    pub fn aim(&mut self, relations: &[Relation], request: Request) -> u64 {
        self.targets.insert(self.gate.next_call(), relations.into());
        self.request(Request { target: TargetKind::Other, ..request })
    }

    pub fn act_on(&mut self, relations: &[Relation]) -> Ended {
        let call = self.aim(relations, Request::default());
        self.end(call)
    }

    pub fn check(&mut self, request: Request) -> Ended {
        let call = self.request(request);
        self.end(call)
    }

    /// Shows the page in the tab, under its id.
    pub fn show_in(&mut self, tab: &str, page: Reading) -> &mut Self {
        self.tabs.insert(tab.into(), Reading { tab: Some(TabId::new(tab)), ..page });
        self
    }

    pub fn call(&mut self) -> u64 {
        self.begin(Action::Act)
    }

    /// Runs until the call ends.
    pub fn end(&mut self, call: u64) -> Ended {
        for _ in 0..100_000 {
            if let Some((at, verdict)) = self.verdicts.get(&call) {
                return Ended { at: *at, verdict: verdict.clone() };
            }
            assert!(self.advance(Ms::MAX), "call {call} waits with no deadline");
        }
        panic!("call {call} never ends");
    }

    pub fn ask(&mut self, action: Action) -> Ended {
        let call = self.begin(action);
        self.end(call)
    }

    pub fn act(&mut self) -> Ended {
        self.ask(Action::Act)
    }

    pub fn started(&self, is_wanted: fn(&Work) -> bool) -> Vec<Started> {
        self.work.iter().filter(|started| is_wanted(&started.work)).cloned().collect()
    }

    pub fn asked(&self) -> Vec<Started> {
        self.started(|work| matches!(work, Work::Ask { .. }))
    }

    pub fn probes(&self) -> Vec<Ms> {
        self.started(|work| work.kind() == captcha_gate::JobKind::Probe).iter().map(|probe| probe.at).collect()
    }

    /// Replies to the latest work that is no probe and no watch.
    pub fn reply(&mut self, reply: Reply) -> &mut Self {
        let job = self.started(|work| !matches!(work, Work::Probe { .. } | Work::Watch { .. })).last().unwrap().job;
        self.feed(Input::Reply { job, reply })
    }

    pub fn answer(&mut self, resolution: J) -> &mut Self {
        self.reply(read::answer(&Json(&resolution)).map_or_else(|cause| Reply::Error(cause.to_string()), Reply::Answer))
    }

    pub fn stats(&self) -> J {
        serde_json::to_value(self.gate.stats()).unwrap()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.trace.iter().filter_map(|event| event["data"]["label"].as_str()).collect()
    }
}

#[derive(Debug)]
pub struct Ended {
    pub at: Ms,
    pub verdict: Verdict,
}

impl Ended {
    #[track_caller]
    fn is(&self, at: Ms, decision: Decision, reason: Option<ReasonCode>) -> &Self {
        assert_eq!((self.at, self.verdict.decision, self.verdict.reason_code), (at, decision, reason), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn allowed(&self, at: Ms) -> &Self {
        self.is(at, Decision::Allow, None)
    }

    #[track_caller]
    pub fn blocked(&self, at: Ms, reason: ReasonCode) -> &Self {
        self.is(at, Decision::Block, Some(reason))
    }

    #[track_caller]
    pub fn aborted(&self, at: Ms, reason: ReasonCode) -> &Self {
        self.is(at, Decision::Abort, Some(reason))
    }

    #[track_caller]
    pub fn has(&self, fields: J) -> &Self {
        let verdict = serde_json::to_value(&self.verdict).unwrap();
        for (field, value) in fields.as_object().unwrap() {
            assert_eq!(&verdict[field], value, "{field} of {self:#?}");
        }
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.verdict.message.as_ref().is_some_and(|message| message.contains(words)), "{words} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn omits(&self, words: &str) -> &Self {
        assert!(!self.verdict.message.as_ref().unwrap().contains(words), "no {words} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn silent(&self) -> &Self {
        self.has(json!({ "message": null, "outcomes": [] }))
    }
}
