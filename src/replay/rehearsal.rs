//! Plays the host's part from a script: it keeps the time, answers probes and replies for handlers.

use super::lanes::{Recorder, Run};
use crate::data::{Data, Value};
use crate::gate::{Config, Effect, Gate, Input, Work};
use crate::model::{Action, Handlers, Ms, Policy, Reply, Session, Settings, whole};
use crate::page::Reading;
use crate::read;
use std::collections::VecDeque;

const MAX_ENTRIES: usize = 100_000;
/// Bounds a run whose options ask for years of polling.
const MAX_TICKS: u32 = 2_000_000;

#[derive(Clone, Debug)]
pub enum Cue {
    Input(Input),
    /// From now on, probes give this after `delay_ms`. No view means that they fail.
    Page {
        view: Option<Reading>,
        delay_ms: Ms,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// In the order of their times.
    pub cues: Vec<(Ms, Cue)>,
    /// The replies to handlers, `verify` and `resetSession`, each after its delay and in the order of asking.
    /// Work that has none never ends.
    pub answers: VecDeque<Option<(Ms, Reply)>>,
    pub sights: VecDeque<Option<(Ms, Reply)>>,
    pub resets: VecDeque<Option<(Ms, Reply)>>,
}

impl Script {
    /// Runs entries of `{ at, page?, event?, call?, action? }`.
    pub fn simulate<D: Data>(timeline: &D, options: &D) -> Result<Run, String> {
        let settings = read::only_settings(Settings::default(), options).map_err(|cause| cause.to_string())?;
        let handlers = Handlers { count: (settings.policy == Policy::Callback).into(), ..Handlers::default() };
        let config = Config {
            settings,
            handlers,
            session: Session { has_page: true, sources: Vec::new() },
            ..Config::default()
        };
        let mut entries = Vec::new();
        for (index, entry) in
            timeline.items(MAX_ENTRIES).ok_or("a timeline is a list of at most 100000 entries")?.into_iter().enumerate()
        {
            let at = entry.number("at").and_then(whole);
            let at = at.ok_or_else(|| format!("timeline entry {index} needs \"at\": milliseconds, 0 or more"))?;
            entries.insert(entries.partition_point(|(earlier, _)| *earlier <= at), (at, entry));
        }
        let (mut script, mut names) = (Self::default(), Vec::new());
        for (at, entry) in entries {
            let mut cue = |cue| script.cues.push((at, cue));
            if entry.field("page") != Value::Missing {
                let view = read::report(&entry.get("page"), &config.rules, config.settings.min_confidence).ok();
                cue(Cue::Page { view, delay_ms: 0 });
            }
            if entry.field("event") != Value::Missing {
                let event = read::event(&entry.get("event"));
                cue(Cue::Input(event.map_or_else(Input::Junk, |event| Input::Event {
                    event,
                    age_ms: 0,
                    source: None,
                })));
            }
            if let Some(name) = entry.text("call") {
                let action = entry.get("action").decode::<Option<Action>>();
                let action = action.map_err(|cause| format!("the action of call {name}: {cause}"))?.unwrap_or_default();
                names.push(name);
                cue(Cue::Input(Input::Call { call: names.len() as u64, action, max_hold_ms: None }));
            }
        }
        let mut run = script.play(Gate::new(config, "simulation".into()))?;
        run.calls.iter_mut().zip(names).for_each(|(lane, name)| lane.name = Some(name));
        Ok(run)
    }

    /// All cues of one moment are applied before the gate is given the time to decide.
    pub fn play(mut self, gate: Gate) -> Result<Run, String> {
        let mut recorder = Recorder::new(gate);
        let mut cues = std::mem::take(&mut self.cues).into_iter().peekable();
        let mut replies: VecDeque<(Ms, Input)> = VecDeque::new();
        let (mut page, mut wake, mut ticks) = ((Some(Reading::default()), 0), None, 0);
        loop {
            let (cue_at, reply_at) = (cues.peek().map(|(at, _)| *at), replies.front().map(|(at, _)| *at));
            let Some(now) = [cue_at, reply_at, wake].into_iter().flatten().min() else { return Ok(recorder.finish()) };
            let input = match cues.next_if(|(at, _)| *at == now) {
                Some((_, Cue::Input(input))) => input,
                Some((_, Cue::Page { view, delay_ms })) => {
                    page = (view, delay_ms);
                    continue;
                }
                None if reply_at == Some(now) => replies.pop_front().map_or(Input::Tick, |(_, input)| input),
                None if ticks < MAX_TICKS => {
                    ticks += 1;
                    Input::Tick
                }
                None => return Err("the run is too long to play; raise pollMs or lower timeoutMs".into()),
            };
            let step = recorder.feed(input, now);
            wake = step.wake;
            for effect in step.effects {
                let Effect::Start { job, work } = effect else { continue };
                let reply = match self.replies_to(&work) {
                    Some(queue) => {
                        queue.pop_front().flatten().map(|(delay, reply)| (delay, Input::Reply { job, reply }))
                    }
                    None if work == Work::Probe => {
                        Some((page.1, Input::Page { job: Some(job), reading: page.0.clone(), error: None }))
                    }
                    None => None,
                };
                if let Some((delay, input)) = reply {
                    let at = recorder.gate.now() + delay;
                    replies.insert(replies.partition_point(|(earlier, _)| *earlier <= at), (at, input));
                }
            }
        }
    }

    pub(super) fn replies_to(&mut self, work: &Work) -> Option<&mut VecDeque<Option<(Ms, Reply)>>> {
        match work {
            Work::Ask { .. } => Some(&mut self.answers),
            Work::Verify { .. } => Some(&mut self.sights),
            Work::Reset => Some(&mut self.resets),
            Work::Probe | Work::Watch => None,
        }
    }
}
