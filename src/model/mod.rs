//! Plain types that every other module shares. Nothing here imports from the rest of the core.

mod call;
mod event;
mod handler;
mod provider;
mod ruling;
mod settings;
mod stats;
mod time;
mod verdict;

pub(crate) use call::TabKey;
pub use call::{CallKind, Manner, Request, TabId, TargetKind};
pub use event::{Event, EventType};
pub use handler::{Answer, AttemptEnd, EpisodeEnd, HandledBy, HandlerAction, Reply, Sight};
pub(crate) use provider::Provider;
pub use ruling::{Basis, HoldCause};
pub(crate) use ruling::{FormNews, Presence, Ruling, Stop};
pub use settings::{Handlers, Look, Policy, Session, Settings};
pub use stats::{DropCause, SourceState};
pub(crate) use stats::{SourceHealth, Stats};
pub use time::{MAX_SAFE_INTEGER, Ms};
pub(crate) use time::{MAX_WAIT_MS, whole};
pub(crate) use verdict::Outcome;
pub use verdict::{Action, Decision, FormOutcome, NextStep, OutcomeSource, PageState, ReasonCode, Verdict};

/// Names one piece of work that the host was asked for, so that a late answer is recognised.
pub type Job = u64;
