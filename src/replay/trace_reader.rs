//! Replays a trace line by line, exactly as it was recorded or under other options.

use super::lanes::{RecordedVerdict, Recorder, Run};
use super::rehearsal::{Cue, Script};
use crate::data::{Data, Value};
use crate::detect::{CustomRule, Rules};
use crate::formats::snapshot::Snapshot;
use crate::formats::trace::TRACE_VERSION;
use crate::formats::trace_input;
use crate::gate::{Config, Effect, Gate, Input, Work};
use crate::model::{Job, Ms, Policy, Settings, whole};
use crate::read;
use serde::Serialize;
use std::collections::HashMap;

/// Under other options probes fall at other moments, so a hold may differ by this much and be the same.
const WHAT_IF_SLACK_MS: Ms = 250;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct Replay {
    /// One for each gate in the file, in the order of their starts.
    pub runs: Vec<Run>,
    pub warnings: Vec<String>,
}

pub struct TraceReader<D> {
    overrides: D,
    gates: Vec<Recording>,
    /// The latest start of each gate id.
    by_id: HashMap<String, usize>,
}

struct Recording {
    recorder: Recorder,
    seq: i64,
    what_if: Option<WhatIf>,
}

/// The recorded world, to play to a gate with other options.
struct WhatIf {
    gate: Gate,
    script: Script,
    /// Work that has not been answered: when it began, and where in the script its answer goes.
    open: Vec<(Job, Work, Ms, usize)>,
}

impl<D: Data> TraceReader<D> {
    pub fn new(overrides: D) -> Result<Self, String> {
        read::only_settings(Settings::default(), &overrides).map_err(|cause| cause.to_string())?;
        Ok(Self { overrides, gates: Vec::new(), by_id: HashMap::new() })
    }

    /// Other tools' events are passed over.
    pub fn read(&mut self, event: &D) -> Result<(), String> {
        let Some(id) = event.text("gate_id") else { return Ok(()) };
        let number = |key| event.number(key).and_then(whole).ok_or_else(|| format!("\"{key}\" must be a number"));
        let version = number("v")?;
        if version > TRACE_VERSION.into() {
            return Err(format!(
                "the trace has format version {version}, which is newer than this release; upgrade captcha-gate"
            ));
        }
        let (seq, now, data) = (number("seq")?, number("t")?, event.get("data"));
        let kind = event.text("type").ok_or("\"type\" must be a string")?;
        if kind == "start" {
            let mut recording = self.start(&data, &id)?;
            (recording.recorder.run.run_id, recording.recorder.run.started_at) =
                (event.text("run_id"), event.text("ts"));
            self.by_id.insert(id.clone(), self.gates.len());
            self.gates.push(recording);
        }
        let recording = self.by_id.get(&id).and_then(|index| self.gates.get_mut(*index));
        let recording = recording.ok_or("this gate's \"start\" event is missing, so its options are unknown")?;
        recording.seq += 1;
        if seq != recording.seq {
            return Err(format!(
                "expected this gate's event {}, found {seq}: lines are missing or doubled",
                recording.seq
            ));
        }
        match kind.as_str() {
            "input" => recording.feed(
                data.decode::<trace_input::Input>().map_err(|cause| format!("in \"data\", {cause}"))?.into(),
                now,
            ),
            "verdict" => {
                let recorded: RecordedVerdict =
                    data.get("verdict").decode().map_err(|cause| format!("in the verdict, {cause}"))?;
                let call =
                    data.number("call").and_then(whole).and_then(|call| recording.recorder.run.call_mut(call as u64));
                call.ok_or("the verdict belongs to no call")?.compare(recorded, 0);
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&self, data: &D, id: &str) -> Result<Recording, String> {
        let rules: Vec<CustomRule> = data.get("rules").decode().map_err(|cause| format!("in \"rules\", {cause}"))?;
        let mut config = Config {
            settings: read::settings(Settings::default(), &data.get("settings")).map_err(|cause| cause.to_string())?,
            handlers: data.get("handlers").decode().map_err(|cause| format!("in \"handlers\", {cause}"))?,
            session: data.get("session").decode().map_err(|cause| format!("in \"session\", {cause}"))?,
            rules: Rules::new(&rules)?,
            ..Config::default()
        };
        let restored = data.get("restored");
        let restored = (restored.value() != Value::Missing)
            .then(|| Snapshot::read(&restored))
            .transpose()
            .map_err(|cause| cause.to_string())?;
        let open = |config| match restored.clone() {
            Some(snapshot) => Gate::restore(config, id.into(), snapshot, 0),
            None => Gate::new(config, id.into()),
        };
        let recorder = Recorder::new(open(config.clone()));
        let settings = read::settings(config.settings.clone(), &self.overrides).map_err(|cause| cause.to_string())?;
        let is_what_if = settings != config.settings;
        config.handlers.count = config.handlers.count.max((settings.policy == Policy::Callback).into());
        config.settings = settings;
        let what_if = is_what_if.then(|| WhatIf { gate: open(config), script: Script::default(), open: Vec::new() });
        Ok(Recording { recorder, seq: 0, what_if })
    }

    pub fn finish(self) -> Result<Replay, String> {
        if self.gates.is_empty() {
            return Err("it holds no captcha-gate events; record them with the option onTrace".into());
        }
        Ok(Replay {
            runs: self.gates.into_iter().map(Recording::finish).collect::<Result<_, _>>()?,
            warnings: Vec::new(),
        })
    }
}

impl Recording {
    fn feed(&mut self, input: Input, now: Ms) {
        if let Some(what_if) = &mut self.what_if {
            what_if.note_input(&input, now);
        }
        for effect in self.recorder.feed(input, now).effects {
            if let Some(what_if) = &mut self.what_if {
                what_if.note_effect(effect, now);
            }
        }
    }

    fn finish(self) -> Result<Run, String> {
        let recorded = self.recorder.finish();
        let Some(WhatIf { gate, script, .. }) = self.what_if else { return Ok(recorded) };
        let mut run = Run { run_id: recorded.run_id, started_at: recorded.started_at, ..script.play(gate)? };
        for (call, verdict) in recorded.calls.into_iter().filter_map(|lane| Some((lane.call, lane.recorded?))) {
            run.call_mut(call).into_iter().for_each(|lane| lane.compare(verdict.clone(), WHAT_IF_SLACK_MS));
        }
        Ok(run)
    }
}

impl WhatIf {
    fn take_open(&mut self, job: Job) -> Option<(Job, Work, Ms, usize)> {
        let index = self.open.iter().position(|open| open.0 == job)?;
        Some(self.open.remove(index))
    }

    fn note_input(&mut self, input: &Input, now: Ms) {
        match input {
            Input::Tick => {}
            // The end of the recording must not cut short a hold that is longer now.
            Input::Close => {}
            Input::Page { job: Some(job), reading: view, .. } => {
                let Some((_, _, began, index)) = self.take_open(*job) else { return };
                let cue = Cue::Page { view: view.clone(), delay_ms: now - began };
                self.script.cues.insert(index.min(self.script.cues.len()), (began, cue));
            }
            Input::Reply { job, reply } => {
                let Some((_, work, began, index)) = self.take_open(*job) else { return };
                if let Some(slot) = self.script.replies_to(&work).and_then(|queue| queue.get_mut(index)) {
                    *slot = Some((now - began, reply.clone()));
                }
            }
            _ => self.script.cues.push((now, Cue::Input(input.clone()))),
        }
    }

    fn note_effect(&mut self, effect: Effect, now: Ms) {
        match effect {
            Effect::Start { job, work } => {
                let cues = self.script.cues.len();
                let index = self.script.replies_to(&work).map_or(cues, |queue| {
                    queue.push_back(None);
                    queue.len() - 1
                });
                self.open.push((job, work, now, index));
            }
            Effect::Stop { job, .. } => match self.take_open(job) {
                Some((_, Work::Probe, began, index)) if now - began >= self.gate.config().settings.probe_timeout_ms => {
                    let cue = Cue::Page { view: None, delay_ms: now - began };
                    self.script.cues.insert(index.min(self.script.cues.len()), (began, cue));
                }
                // A new session may come late.
                Some(reset @ (_, Work::Reset, ..)) => self.open.push(reset),
                _ => {}
            },
            _ => {}
        }
    }
}
