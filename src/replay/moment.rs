//! One input of a gate and what followed from it, whether a trace recorded it or a gate has just done it.

use super::lanes::{Doubt, RecordedVerdict};
use crate::data::Data;
use crate::decode::DecodeError;
use crate::formats::trace::Entry;
use crate::gate::{Effect, Gate, Input, Step, Work};
use crate::model::{Action, DropCause, EpisodeEnd, HoldCause, Job, Ms, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub at: Ms,
    /// A gate's start has none.
    pub input: Option<Input>,
    pub notes: Vec<Note>,
    /// When the gate asked for its next tick. A trace doesn't say.
    pub wake: Option<Ms>,
}

#[derive(Clone, Debug)]
pub enum Note {
    Hold {
        call: u64,
        cause: HoldCause,
    },
    Verdict {
        call: u64,
        action: Action,
        verdict: Box<Verdict>,
    },
    JobStart {
        job: Job,
        role: Role,
    },
    JobEnd {
        job: Job,
        why: Option<EpisodeEnd>,
    },
    Dropped(DropCause),
    /// Added by a replay, when the call ends.
    Doubt {
        call: u64,
        doubt: Doubt,
    },
}

/// What a job is for. Two gates number their jobs differently, so jobs are matched by this.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Probe { tab: Option<String> },
    Ask { handler: u32 },
    Verify,
    Reset,
}

impl Moment {
    /// The gate must have tracing on.
    pub fn feed(gate: &mut Gate, input: Option<Input>, now: Ms) -> Self {
        let Step { effects, wake } = match &input {
            Some(input) => gate.handle(input.clone(), now),
            None => gate.step(),
        };
        Self { at: gate.now(), input, notes: effects.into_iter().filter_map(Note::of_effect).collect(), wake }
    }
}

impl Note {
    fn of_effect(effect: Effect) -> Option<Self> {
        match effect {
            Effect::Start { job, work } => {
                let role = match work {
                    Work::Probe { .. } => Role::Probe { tab: None },
                    Work::Ask { handler, .. } => Role::Ask { handler },
                    Work::Verify { .. } => Role::Verify,
                    Work::Reset => Role::Reset,
                    Work::Watch { .. } | Work::Refresh => return None,
                };
                Some(Self::JobStart { job, role })
            }
            Effect::Stop { job, why } => Some(Self::JobEnd { job, why }),
            Effect::Trace(event) => match event.entry {
                Entry::Hold(hold) => Some(Self::Hold { call: hold.call, cause: hold.cause }),
                Entry::Verdict(crate::formats::trace::VerdictEntry { call, action, verdict, .. }) => {
                    Some(Self::Verdict { call, action, verdict: Box::new(verdict) })
                }
                Entry::Dropped { cause } => Some(Self::Dropped(cause)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Gives nothing for a type of entry that replay has no use for.
    pub fn read(kind: &str, data: &impl Data) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match kind {
            "hold" => Self::Hold { call: data.get("call").decode()?, cause: data.get("cause").decode()? },
            "verdict" => {
                let RecordedVerdict { decision, reason_code, source, status, joined, held_ms, message } =
                    data.get("verdict").decode()?;
                let verdict =
                    Verdict { decision, reason_code, source, status, joined, held_ms, message, ..Verdict::default() };
                let (call, action) = (data.get("call").decode()?, data.get("action").decode()?);
                Self::Verdict { call, action, verdict: Box::new(verdict) }
            }
            "dropped" => Self::Dropped(data.get("cause").decode()?),
            _ => return Ok(None),
        }))
    }
}
