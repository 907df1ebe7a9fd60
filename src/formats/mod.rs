//! The shapes that users store: snapshots and traces. They are apart from the gate's private state, which converts to
//! and from them, so that the state can change while every released file still opens.
//!
//! A field may be added if it has a default. Any other change needs a new version, a migration and a new fixture. The
//! types of the public API that appear here (events, detections, verdicts, counters) only ever gain fields too.

pub mod ledger;
pub mod reading;
pub mod snapshot;
pub mod state;
pub mod trace;
pub mod trace_input;
pub mod verification;

use serde::{Deserialize, Deserializer};

/// A stored address may have secrets in its path, and must compare equal to the page's masked one.
fn masked<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.as_deref().and_then(crate::address::without_secrets))
}
