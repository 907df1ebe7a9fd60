//! The operator's limits on asking for help and on new sessions.

use crate::model::{Ms, Settings};

const HOUR_MS: Ms = 3_600_000;

#[derive(Clone, Debug, Default)]
pub struct Quota {
    /// Kept only when there is an hourly limit.
    handoffs_at: Vec<Ms>,
    /// New sessions since a captcha was last seen to clear.
    resets: i64,
}

impl Quota {
    pub fn allows_handoff(&self, now: Ms, settings: &Settings) -> bool {
        let in_last_hour = self.handoffs_at.iter().filter(|at| now - **at < HOUR_MS).count();
        settings.max_handoffs_per_hour.is_none_or(|limit| (in_last_hour as i64) < limit)
    }

    pub fn count_handoff(&mut self, now: Ms, settings: &Settings) {
        self.handoffs_at.retain(|at| now - at < HOUR_MS);
        if settings.max_handoffs_per_hour.is_some() {
            self.handoffs_at.push(now);
        }
    }

    pub fn allows_reset(&self, settings: &Settings) -> bool {
        self.resets < settings.max_retries_new_session
    }

    pub fn count_reset(&mut self) {
        self.resets += 1;
    }

    pub fn clear_resets(&mut self) {
        self.resets = 0;
    }

    pub fn save(&self) -> (Vec<Ms>, i64) {
        (self.handoffs_at.clone(), self.resets)
    }

    pub fn restore(handoffs_at: Vec<Ms>, resets: i64) -> Self {
        Self { handoffs_at, resets }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handoff_counts_for_one_hour() {
        let settings = Settings { max_handoffs_per_hour: Some(2), ..Settings::default() };
        let mut quota = Quota::default();
        quota.count_handoff(0, &settings);
        quota.count_handoff(10, &settings);
        assert_eq!([HOUR_MS - 1, HOUR_MS].map(|now| quota.allows_handoff(now, &settings)), [false, true]);
    }

    #[test]
    fn new_sessions_are_counted_until_a_captcha_clears() {
        let mut quota = Quota::default();
        quota.count_reset();
        assert!(!quota.allows_reset(&Settings::default()));
        quota.clear_resets();
        assert!(quota.allows_reset(&Settings::default()));
    }
}
