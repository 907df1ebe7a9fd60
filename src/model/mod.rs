//! Plain types that every other module shares. Those that the API and the stored formats have in common are defined in
//! `formats`, so that none is renamed by accident.

mod call;
mod event;
mod handler;
mod provider;
mod ruling;
mod settings;
mod stats;
mod time;

pub use crate::formats::options::{Look, Policy, Settings};
pub(crate) use crate::formats::verdict::Outcome;
pub use crate::formats::verdict::{
    Action, Decision, FormOutcome, NextStep, OutcomeSource, PageState, ReasonCode, Verdict,
};
pub use crate::formats::words::{Basis, CallKind, DropCause, EpisodeEnd, HandledBy, HoldCause, TabId};
pub use crate::formats::{Job, MAX_SAFE_INTEGER, Ms};
pub(crate) use call::TabKey;
pub use call::{Manner, Request, TargetKind};
pub use event::{Event, EventType};
pub use handler::{Answer, AttemptEnd, HandlerAction, Reply, Sight};
pub(crate) use provider::Provider;
pub(crate) use ruling::{FormNews, Presence, Ruling, Stop};
pub use settings::{Handlers, Session};
pub use stats::SourceState;
pub(crate) use stats::{SourceHealth, Stats};
pub(crate) use time::{MAX_WAIT_MS, whole};
