//! Limits how long signals that a page could forge may hold the agent.

use super::holds::TOKEN_DELAY_MS;
use crate::model::Ms;

/// They may hold for this many task timeouts at a stretch.
const BURST: Ms = 2;
/// After that, for one part in this many of the time.
const SHARE: Ms = 4;

#[derive(Clone, Debug, Default)]
pub struct UntrustedBudget {
    /// How much holding is charged to them, as of `spent_at`.
    spent: Ms,
    spent_at: Ms,
}

impl UntrustedBudget {
    /// Charges a start for its longest hold, unless the budget is used up.
    pub fn charge(&mut self, at: Ms, task_timeout_ms: Ms) -> bool {
        let regained = (at - self.spent_at).max(0) / SHARE;
        self.spent_at += regained * SHARE;
        self.spent = (self.spent - regained).max(0);
        let cost = task_timeout_ms + TOKEN_DELAY_MS;
        if self.spent + cost > BURST * cost {
            return false;
        }
        self.spent += cost;
        true
    }

    /// A result came before its deadline.
    pub fn refund(&mut self, unused_ms: Ms) {
        self.spent -= unused_ms.max(0);
    }

    pub fn reset(&mut self) {
        self.spent = 0;
    }

    pub fn save(&self) -> (Ms, Ms) {
        (self.spent, self.spent_at)
    }

    pub fn restore(spent: Ms, spent_at: Ms) -> Self {
        Self { spent, spent_at }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_allows_a_burst_and_then_a_share_of_the_time() {
        let mut budget = UntrustedBudget::default();
        assert_eq!([0, 0, 0].map(|at| budget.charge(at, 8_000)), [true, true, false]);
        assert!(!budget.charge(39_999, 8_000));
        assert!(budget.charge(40_000, 8_000));
    }

    #[test]
    fn early_results_and_a_real_captcha_give_it_back() {
        let mut budget = UntrustedBudget::restore(20_000, 0);
        budget.refund(10_000);
        assert_eq!([0, 0].map(|at| budget.charge(at, 8_000)), [true, false]);
        budget.reset();
        assert!(budget.charge(0, 8_000));
    }
}
