//! A snapshot's envelope, and the checks before its state is trusted.

use super::state::{State, Tab};
use super::{MAX_SAFE_INTEGER, Ms};
use crate::data::Data;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "captcha-gate/snapshot";
const VERSION: u32 = 3;
/// A clock that has run this long was not a gate's, and would leave no room for deadlines.
const MAX_CLOCK: Ms = MAX_SAFE_INTEGER / 8;
/// The most tasks and results that a gate keeps.
pub const MAX_RECORDS: usize = 12_000;
/// The most tabs that a gate keeps while no call waits on them.
pub const MAX_TABS: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("option \"restore\" takes the object that gate.snapshot() returned; this is no snapshot")]
    NotASnapshot,
    #[error(
        "option \"restore\": the snapshot has format version {0}, which is newer than the version {VERSION} that \
         this release reads; upgrade captcha-gate"
    )]
    Newer(u64),
    #[error("option \"restore\": the snapshot is damaged: {0}")]
    Damaged(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    format: String,
    version: u32,
    /// Unix milliseconds.
    saved_at: Ms,
    #[cfg_attr(test, ts(type = "unknown"))]
    state: Box<State>,
}

impl Snapshot {
    pub(crate) fn new(mut state: State, unix_ms: Ms) -> Self {
        state.ledger.pack();
        Self { format: FORMAT.into(), version: VERSION, saved_at: unix_ms, state: Box::new(state) }
    }

    pub fn read(data: &impl Data) -> Result<Self, SnapshotError> {
        if data.loose("format").text() != Some(FORMAT) {
            return Err(SnapshotError::NotASnapshot);
        }
        let damaged = |cause: &str| SnapshotError::Damaged(cause.into());
        match data.loose("version").number() {
            Some(version) if (1..=VERSION).any(|known| version == f64::from(known)) => {}
            Some(version) if version > f64::from(VERSION) => return Err(SnapshotError::Newer(version as u64)),
            _ => return Err(damaged("it has no valid format version")),
        }
        let mut snapshot: Self = data.decode().map_err(|cause| damaged(&cause.to_string()))?;
        if snapshot.version == 1 {
            let tab: Tab = data.get("state").decode().map_err(|cause| damaged(&format!("in \"state\", {cause}")))?;
            snapshot.state.tabs = vec![Tab { last_episode: snapshot.state.episodes, ..tab }];
        }
        if !(0..MAX_CLOCK).contains(&snapshot.state.now) {
            return Err(damaged("its clock is out of range"));
        }
        if snapshot.state.ledger.len() > MAX_RECORDS {
            return Err(damaged("it holds more tasks than a gate keeps"));
        }
        if snapshot.state.tabs.len() > MAX_TABS {
            return Err(damaged("it holds more tabs than a gate keeps"));
        }
        if !snapshot.state.ledger.has_valid_rows() {
            return Err(damaged("a row of \"state.ledger.rows\" is not a task"));
        }
        Ok(snapshot)
    }

    /// The wall clock is all that two processes share, so it measures the time away. If it went back, none passed.
    pub(crate) fn into_state(self, unix_ms: Ms) -> State {
        let mut state = *self.state;
        state.ledger.unpack();
        state.now = (state.now + (unix_ms - self.saved_at).max(0)).min(MAX_CLOCK - 1);
        state
    }
}
