//! The shapes that users store: snapshots and traces. Nothing here imports the gate's own state, which converts to and
//! from these in `storing`. So that state can change while every released file still opens.
//!
//! A field may be added if it has a default. Any other change needs a new version, a migration and a new fixture. That
//! holds for `verdict`, `detection`, `options` and `words` too, whose types are also the API's.

pub mod action;
pub mod detection;
pub mod form;
pub mod ledger;
pub mod options;
pub mod page;
pub mod reading;
pub mod snapshot;
pub mod state;
pub mod trace;
pub mod trace_input;
pub mod verdict;
pub mod verification;
pub mod words;

use serde::{Deserialize, Deserializer};

/// Milliseconds on the gate's own clock, which starts at 0. Every value that enters is a JavaScript safe
/// integer, so sums cannot overflow.
pub type Ms = i64;
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// Names one piece of work that the host was asked for, so that a late answer is recognised.
pub type Job = u64;

/// A stored address may have secrets in its path, and must compare equal to the page's masked one.
fn masked<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.as_deref().and_then(crate::address::without_secrets))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_format_imports_a_live_type() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/formats")).unwrap() {
            let path = file.unwrap().path();
            let source = std::fs::read_to_string(&path).unwrap();
            let code = source.split("\nmod tests {").next().unwrap();
            let is_plumbing = |rest: &str| rest.starts_with("address::without_secrets") || rest.starts_with("data::");
            assert!(code.split("crate::").skip(1).all(is_plumbing) && !code.contains("super::super"), "{path:?}");
        }
    }
}
