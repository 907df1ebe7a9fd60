//! One input of a gate and what followed from it, whether a trace recorded it or a gate has just done it.

use super::lanes::Doubt;
use crate::data::{Data, DecodeError};
use crate::formats::trace::{
    Entry, EpisodeEntry, FormEntry, HoldEntry, JobEndEntry, JobEntry, JobKind, PageEntry, TaskEntry, VerdictEntry,
};
use crate::gate::{Effect, Gate, Input, Step};
use crate::model::{DropCause, EpisodeEnd, Job, Ms, TabId};

#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub at: Ms,
    /// A gate's start has none.
    pub input: Option<Input>,
    pub notes: Vec<Note>,
    /// When the gate asked for its next tick. A trace doesn't say.
    pub wake: Option<Ms>,
}

/// The trace entries that replay uses.
#[derive(Clone, Debug)]
pub enum Note {
    Hold(HoldEntry),
    Verdict(Box<VerdictEntry>),
    Task(TaskEntry),
    Page(PageEntry),
    Episode(EpisodeEntry),
    Form(FormEntry),
    JobStart {
        job: Job,
        role: Role,
        episode: Option<u64>,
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
    Probe { tab: Option<TabId> },
    Ask { tab: Option<TabId>, handler: u32 },
    Verify { tab: Option<TabId> },
    Reset,
    Refresh,
}

#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("its type is unknown")]
    UnknownType,
    #[error(transparent)]
    Damaged(#[from] DecodeError),
}

impl Moment {
    pub fn has_verdict(&self) -> bool {
        self.notes.iter().any(|note| matches!(note, Note::Verdict(_)))
    }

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
        let Effect::Trace(event) = effect else { return None };
        Self::of_entry(event.entry)
    }

    fn of_entry(entry: Entry) -> Option<Self> {
        Some(match entry {
            Entry::Hold(entry) => Self::Hold(entry),
            Entry::Verdict(entry) => Self::Verdict(Box::new(entry)),
            Entry::Task(entry) => Self::Task(entry),
            Entry::Page(entry) => Self::Page(entry),
            Entry::Episode(entry) => Self::Episode(entry),
            Entry::Form(entry) => Self::Form(entry),
            Entry::Job(JobEntry { job, kind, tab, handler, episode }) => {
                let role = match kind {
                    JobKind::Probe => Role::Probe { tab },
                    JobKind::Ask => Role::Ask { tab, handler: handler.unwrap_or(0) },
                    JobKind::Verify => Role::Verify { tab },
                    JobKind::Reset => Role::Reset,
                    JobKind::Refresh => Role::Refresh,
                    JobKind::Watch => return None,
                };
                Self::JobStart { job, role, episode }
            }
            Entry::JobEnd(JobEndEntry { job, why }) => Self::JobEnd { job, why },
            Entry::Dropped { cause } => Self::Dropped(cause),
            _ => return None,
        })
    }

    /// Gives nothing for a type of entry that replay has no use for.
    pub fn read(kind: &str, data: &impl Data) -> Result<Option<Self>, Unread> {
        Ok(Self::of_entry(match kind {
            "hold" => Entry::Hold(data.decode()?),
            "verdict" => Entry::Verdict(data.decode()?),
            "task" => Entry::Task(data.decode()?),
            "page" => Entry::Page(data.decode()?),
            "episode" => Entry::Episode(data.decode()?),
            "form" => Entry::Form(data.decode()?),
            "job" => Entry::Job(data.decode()?),
            "job_end" => Entry::JobEnd(data.decode()?),
            "dropped" => Entry::Dropped { cause: data.get("cause").decode()? },
            "start" | "page_unknown" | "verification" => return Ok(None),
            _ => return Err(Unread::UnknownType),
        }))
    }
}
