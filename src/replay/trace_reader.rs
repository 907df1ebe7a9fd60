//! Sorts a trace's events into runs, and finds the lines that are missing or doubled.

use super::episodes::Lineage;
use super::lanes::Run;
use super::moment::{Moment, Note, Unread};
use super::playback::{Playback, Start};
use super::what_if::WhatIf;
use crate::data::{Data, Loose};
use crate::detect::{CustomRule, Rules};
use crate::formats::snapshot::Snapshot;
use crate::formats::trace::TRACE_VERSION;
use crate::formats::trace_input;
use crate::gate::{Config, Input};
use crate::model::{Handlers, Ms, Session, Settings, whole};
use crate::read::Overrides;
use crate::storing::Storable;
use crate::text::{Label, hash};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet, VecDeque};

/// Past this many gates, the one that has been silent longest is finished.
const MAX_OPEN_GATES: usize = 1_000;
/// A closed gate's last lines follow its `close`, and other processes may write between them.
const MAX_CLOSED_GATES: usize = 16;
const LINES_PER_PART: u32 = 1_024;
/// How many starts are remembered, to tell a run that was copied twice.
const MAX_STARTS: usize = 1_000_000;
/// So many draw one warning each. Past that, every such line draws one.
const MAX_UNKNOWN_TYPES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// One for each gate, in the order of their starts.
    pub runs: Vec<Run>,
}

/// The lanes of a run that have been finished since its last part. Its other fields are right in the last part.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct RunPart {
    /// The run's place in the order of starts.
    pub index: usize,
    pub run: Run,
}

/// What every event of a trace has, beside its `data`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    gate_id: Loose,
    run_id: Loose,
    v: Loose,
    seq: Loose,
    t: Loose,
    ts: Loose,
    r#type: Loose,
}

/// One gate's lines.
struct OpenGate {
    /// The run's index and its replay. `None` if its lines are passed over.
    run: Option<(usize, Playback)>,
    /// The latest input. Entries are added to it until the next one.
    moment: Option<Moment>,
    seq: i64,
    t: Ms,
    is_in_doubled_lines: bool,
    lines_since_part: u32,
    /// Which event of the whole trace was its latest.
    last_event: u64,
}

impl OpenGate {
    fn new(run: Option<(usize, Playback)>, seq: i64, t: Ms) -> Self {
        Self { run, moment: None, seq, t, is_in_doubled_lines: false, lines_since_part: 0, last_event: 0 }
    }

    fn end_moment(&mut self) {
        if let (Some(moment), Some((_, playback))) = (self.moment.take(), &mut self.run) {
            playback.add(moment);
        }
    }

    fn note_gap(&mut self) {
        self.end_moment();
        if let Some((_, playback)) = &mut self.run {
            playback.note_gap(self.t);
        }
    }

    /// True if the gate was closed.
    fn add(&mut self, kind: &str, data: &impl Data, t: Ms) -> Result<bool, Unread> {
        if kind != "input" {
            if let Some(note) = Note::read(kind, data)? {
                self.moment.get_or_insert_with(|| Moment { at: t, ..Moment::default() }).notes.push(note);
            }
            return Ok(false);
        }
        let input: Input = data.decode::<trace_input::Input>()?.into();
        let is_close = input == Input::Close;
        self.end_moment();
        self.moment = Some(Moment { at: t, input: Some(input), ..Moment::default() });
        Ok(is_close)
    }
}

pub struct TraceReader {
    overrides: Overrides,
    prefers_recording: bool,
    gates: HashMap<String, OpenGate>,
    closed: VecDeque<(String, usize)>,
    starts: HashSet<u64>,
    unknown_types: HashSet<String>,
    parts: VecDeque<RunPart>,
    is_streaming: bool,
    runs: usize,
    events: u64,
}

impl TraceReader {
    /// With `overrides`, the runs are played to a gate with those options.
    pub fn new(overrides: impl Data) -> Result<Self, String> {
        Ok(Self {
            overrides: Overrides::read(&overrides)?,
            prefers_recording: false,
            gates: HashMap::new(),
            closed: VecDeque::new(),
            starts: HashSet::new(),
            unknown_types: HashSet::new(),
            parts: VecDeque::new(),
            is_streaming: false,
            runs: 0,
            events: 0,
        })
    }

    /// Cuts long runs into parts, to be taken with `take_part`. With `prefers_recording`, a run that has the entries
    /// for its lanes is not replayed.
    pub fn streaming(self, prefers_recording: bool) -> Self {
        Self { is_streaming: true, prefers_recording, ..self }
    }

    /// An error is a warning about this line: reading may go on. Other tools' events are passed over.
    pub fn read(&mut self, event: &impl Data) -> Result<(), String> {
        let head: Head = event.fields().unwrap_or_default();
        let Some(id) = head.gate_id.text().map(String::from) else { return Ok(()) };
        let number = |key, field: &Loose| {
            let number = field.number().and_then(whole);
            number.ok_or_else(|| format!("\"{key}\" must be a number, so the line was left out"))
        };
        let (version, seq, t) = (number("v", &head.v)?, number("seq", &head.seq)?, number("t", &head.t)?);
        let kind = head.r#type.text().ok_or("\"type\" must be a string, so the line was left out")?;
        self.events += 1;

        let mut warning = Ok(());
        if kind == "start" || !self.gates.contains_key(&id) {
            warning = self.open(&head, &event.get("data"), &id, version, seq, t);
        }
        let Some(gate) = self.gates.get_mut(&id) else { return warning };
        gate.last_event = self.events;
        let Some(index) = gate.run.as_ref().map(|(index, _)| *index) else { return warning };

        let expected = gate.seq + 1;
        let was_in_doubled_lines = std::mem::replace(&mut gate.is_in_doubled_lines, seq < expected);
        if seq < expected && was_in_doubled_lines {
            return Ok(());
        }
        if seq < expected {
            return Err(format!("expected this gate's event {expected}, found {seq}: doubled lines were left out"));
        }
        if seq > expected {
            gate.note_gap();
            warning =
                Err(format!("expected this gate's event {expected}, found {seq}: lines are missing, {AFTER_GAP}"));
        }
        gate.seq = seq;
        gate.t = gate.t.max(t);
        let data = event.get("data");
        let is_closed = gate.add(kind, &data, gate.t).unwrap_or_else(|cause| {
            let kind = Label::from(kind.to_string());
            // A later release may add types, but none of them is an input.
            if matches!(cause, Unread::UnknownType) && data.decode::<trace_input::Input>().is_err() {
                if self.unknown_types.len() >= MAX_UNKNOWN_TYPES || self.unknown_types.insert(kind.as_str().into()) {
                    warning = Err(format!("the type \"{}\" is unknown, so such events were left out", kind.as_str()));
                }
            } else {
                gate.note_gap();
                warning = Err(format!("this \"{}\" event can't be read ({cause}), {AFTER_GAP}", kind.as_str()));
            }
            false
        });

        gate.lines_since_part += 1;
        if self.is_streaming && gate.lines_since_part >= LINES_PER_PART {
            gate.lines_since_part = 0;
            self.parts.extend(gate.run.as_mut().map(|(_, playback)| RunPart { index, run: playback.take_part() }));
        }
        if is_closed {
            self.note_closed(id, index);
        }
        warning
    }

    /// Begins a run at its start, or at the first of its lines that is left.
    fn open(&mut self, head: &Head, data: &impl Data, id: &str, version: i64, seq: i64, t: Ms) -> Result<(), String> {
        let is_start = head.r#type.text() == Some("start");
        let (run_id, started_at) = (head.run_id.text().map(String::from), head.ts.text().map(String::from));
        if is_start && self.is_known_start(id, started_at.as_deref()) {
            if self.gates.contains_key(id) {
                return Ok(());
            }
            self.insert(id, OpenGate::new(None, seq, t));
            return Err("this run has been read before, so its copy was left out".into());
        }
        self.finish_gate(id);
        if version > TRACE_VERSION.into() {
            self.insert(id, OpenGate::new(None, seq, t));
            return Err(format!(
                "this run has format version {version}, which is newer than this release; upgrade captcha-gate"
            ));
        }
        let format_version = Some(version as u32);
        let header = Run { run_id, started_at, from: t, format_version, ..Run::default() };
        let started = if is_start {
            let started = self.start(data, id, header.clone());
            started.map_err(|cause| format!("this gate's \"start\" event can't be read ({cause})"))
        } else {
            Err("this gate's \"start\" event is missing".into())
        };
        let warning = started.as_ref().err().map(|cause| format!("{cause}, so the run is shown as it was recorded"));
        let playback = started.unwrap_or_else(|_| {
            Playback::as_recorded(Run { replayed_until: Some(t), ..header }, Lineage::of(id, None))
        });
        let mut gate = OpenGate::new(Some((self.runs, playback)), seq - 1, t);
        gate.moment = Some(Moment { at: t, ..Moment::default() });
        self.runs += 1;
        self.insert(id, gate);
        warning.map_or(Ok(()), Err)
    }

    fn is_known_start(&mut self, id: &str, started_at: Option<&str>) -> bool {
        if self.starts.len() >= MAX_STARTS {
            self.starts.clear();
        }
        started_at.is_some_and(|time| !self.starts.insert(hash(&[id.as_bytes(), time.as_bytes()])))
    }

    fn start(&self, data: &impl Data, id: &str, header: Run) -> Result<Playback, String> {
        let settings = Overrides::read(&data.get("settings"))?.over(Settings::default());
        let mut header = Run { settings: settings.clone(), recorded_settings: Some(settings.clone()), ..header };
        let restored = (!data.get("restored").is_missing()).then(|| Snapshot::read(&data.get("restored"))).transpose();
        if self.prefers_recording && header.format_version != Some(1) {
            return Ok(Playback::as_recorded(header, Lineage::of(id, restored.ok().flatten().as_ref())));
        }
        let rules: Vec<CustomRule> = data.get("rules").decode().map_err(|cause| format!("in \"rules\", {cause}"))?;
        let config = Config {
            settings,
            handlers: data
                .get("handlers")
                .decode()
                .map(Handlers::restore)
                .map_err(|cause| format!("in \"handlers\", {cause}"))?,
            session: data
                .get("session")
                .decode()
                .map(Session::restore)
                .map_err(|cause| format!("in \"session\", {cause}"))?,
            rules: Rules::new(&rules)?,
            ..Config::default()
        };
        let restored = restored.map_err(|cause| cause.to_string())?;
        let of_sources = config.session.task_timeouts_ms.iter().flatten().max().copied();
        if let (Some(recorded), Some(timeout_ms)) = (&mut header.recorded_settings, of_sources) {
            recorded.task_timeout_ms = timeout_ms;
        }
        let what_if = WhatIf::new(&config, &self.overrides);
        Ok(Playback::replayed(header, &Start { gate_id: id.into(), config, restored }, what_if))
    }

    fn insert(&mut self, id: &str, gate: OpenGate) {
        if self.gates.len() >= MAX_OPEN_GATES {
            self.finish_one();
        }
        self.gates.insert(id.into(), gate);
    }

    fn note_closed(&mut self, id: String, index: usize) {
        self.closed.push_back((id, index));
        if self.closed.len() > MAX_CLOSED_GATES
            && let Some((id, index)) = self.closed.pop_front()
            && self.gates.get(&id).and_then(|gate| gate.run.as_ref()).is_some_and(|(open, _)| *open == index)
        {
            self.finish_gate(&id);
        }
    }

    fn finish_gate(&mut self, id: &str) {
        let Some(OpenGate { run: Some((index, mut playback)), moment, .. }) = self.gates.remove(id) else { return };
        if let Some(moment) = moment {
            playback.add_last(moment);
        }
        self.parts.push_back(RunPart { index, run: playback.finish() });
    }

    /// Finishes the gate that has been silent longest. False if none is open.
    pub fn finish_one(&mut self) -> bool {
        let silent = self.gates.iter().min_by_key(|(_, gate)| gate.last_event).map(|(id, _)| id.clone());
        silent.inspect(|id| self.finish_gate(id)).is_some()
    }

    pub fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    pub fn take_part(&mut self) -> Option<RunPart> {
        self.parts.pop_front()
    }

    /// All runs, for a reader that is not streaming.
    pub fn finish(mut self) -> Result<Replay, String> {
        while self.finish_one() {}
        if self.parts.is_empty() {
            return Err("it holds no captcha-gate events; record them with the option onTrace".into());
        }
        self.parts.make_contiguous().sort_unstable_by_key(|part| part.index);
        Ok(Replay { runs: self.parts.into_iter().map(|part| part.run).collect() })
    }
}

const AFTER_GAP: &str = "so the run is replayed only up to here";
