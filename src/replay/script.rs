//! Plays the host's part from a hand-written timeline: it keeps the time and answers probes.

use super::account::Account;
use super::episodes::Lineage;
use super::lanes::Run;
use super::moment::{Moment, Note, Role};
use crate::data::Data;
use crate::gate::{Config, Gate, Input};
use crate::model::{Action, Handlers, Ms, Policy, Session, Settings, whole};
use crate::page::Reading;
use crate::read;
use std::collections::VecDeque;

const GATE_ID: &str = "simulation";
const MAX_ENTRIES: usize = 100_000;
/// Bounds a run whose options ask for years of polling.
const MAX_TICKS: u32 = 2_000_000;

enum Cue {
    Input(Input),
    /// From now on, probes give this. With no reading they fail.
    Page(Option<Reading>),
}

#[derive(Default)]
pub struct Script {
    /// In the order of their times.
    cues: Vec<(Ms, Cue)>,
}

impl Script {
    /// Runs entries of `{ at, page?, event?, call?, action? }`.
    pub fn simulate<D: Data>(timeline: &D, options: &D) -> Result<Run, String> {
        let settings = read::Overrides::read(options)?.over(Settings::default());
        let handlers = Handlers { count: (settings.policy == Policy::Callback).into(), ..Handlers::default() };
        let config = Config {
            settings,
            handlers,
            session: Session { has_page: true, ..Session::default() },
            tracing: true,
            ..Config::default()
        };
        let mut entries = Vec::new();
        for (index, entry) in
            timeline.items(MAX_ENTRIES).ok_or("a timeline is a list of at most 100000 entries")?.into_iter().enumerate()
        {
            let at = entry.loose("at").number().and_then(whole);
            let at = at.ok_or_else(|| format!("timeline entry {index} needs \"at\": milliseconds, 0 or more"))?;
            entries.insert(entries.partition_point(|(earlier, _)| *earlier <= at), (at, entry));
        }
        let (mut script, mut names) = (Self::default(), Vec::new());
        for (at, entry) in entries {
            let mut cue = |cue| script.cues.push((at, cue));
            if !entry.get("page").is_missing() {
                let view = read::report(&entry.get("page"), &config.rules, config.settings.min_confidence).ok();
                cue(Cue::Page(view));
            }
            if !entry.get("event").is_missing() {
                let event = read::event(&entry.get("event"));
                cue(Cue::Input(event.map_or_else(Input::Junk, |event| Input::Event {
                    event,
                    age_ms: 0,
                    source: None,
                })));
            }
            if let Some(name) = entry.loose("call").text().map(String::from) {
                let action = entry.get("action").decode::<Option<Action>>();
                let action = action.map_err(|cause| format!("the action of call {name}: {cause}"))?.unwrap_or_default();
                names.push(name);
                cue(Cue::Input(Input::Call { call: names.len() as u64, request: action.into() }));
            }
        }
        let mut run = script.play(Gate::new(config, GATE_ID.into()))?;
        run.calls.iter_mut().zip(names).for_each(|(lane, name)| lane.name = Some(name));
        Ok(run)
    }

    /// All cues of one moment are applied before the gate is given the time to decide.
    fn play(self, mut gate: Gate) -> Result<Run, String> {
        let mut account = Account::new(Lineage::of(GATE_ID, None));
        let mut cues = self.cues.into_iter().peekable();
        let mut page = Some(Reading::default());
        let mut answers = VecDeque::new();
        let mut wake = None;
        let mut ticks = 0;
        loop {
            let answer_at = answers.front().map(|_| gate.now());
            let Some(now) = [cues.peek().map(|(at, _)| *at), answer_at, wake].into_iter().flatten().min() else {
                let run = Run { settings: gate.config().settings.clone(), stats: gate.stats(), ..account.take_all() };
                return Ok(run);
            };
            let input = match cues.next_if(|(at, _)| *at == now) {
                Some((_, Cue::Input(input))) => input,
                Some((_, Cue::Page(reading))) => {
                    page = reading;
                    continue;
                }
                None => answers.pop_front().unwrap_or(Input::Tick),
            };
            ticks += u32::from(input == Input::Tick);
            if ticks > MAX_TICKS {
                return Err("the run is too long to play; raise pollMs or lower timeoutMs".into());
            }
            let moment = Moment::feed(&mut gate, Some(input), now);
            wake = moment.wake;
            for note in &moment.notes {
                if let Note::JobStart { job, role: Role::Probe { .. }, .. } = note {
                    answers.push_back(Input::Page { job: Some(*job), reading: page.clone(), error: None });
                }
            }
            account.add(moment);
        }
    }
}
