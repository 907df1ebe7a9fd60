//! The options that the core decides by.

use super::{Look, Ms, Policy, Settings};

impl Default for Settings {
    fn default() -> Self {
        Self {
            look: Look::Always,
            policy: Policy::Wait,
            task_timeout_ms: 20_000,
            grace_ms: 8_000,
            timeout_ms: 120_000,
            poll_ms: 1_000,
            max_hold_ms: None,
            probe_timeout_ms: 5_000,
            min_confidence: 0.7,
            max_retries_new_session: 1,
            max_answers: 3,
            allowed_hosts: None,
            max_handoffs_per_hour: None,
        }
    }
}

/// Which of the host's functions exist. The core asks for them by effects and never holds them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Handlers {
    /// How many handlers the chain has.
    pub count: u32,
    /// The chain ends in `"abort"`.
    pub then_abort: bool,
    pub can_reset: bool,
}

/// The page and the sources of one browser session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub has_page: bool,
    pub sources: Vec<String>,
    /// For each source, how long its vendor's tasks may take. Empty if the user has set `taskTimeoutMs`.
    pub task_timeouts_ms: Vec<Option<Ms>>,
    /// A source polls, and can be asked for its news.
    pub can_refresh: bool,
}
