//! The gate's clock, as numbers.

use super::{MAX_SAFE_INTEGER, Ms};

/// Some 2,000 years. Longer waits are cut to this, so that every deadline is a safe integer too.
pub const MAX_WAIT_MS: Ms = 1 << 46;

/// A time or a duration, if the number can be one.
pub fn whole(number: f64) -> Option<i64> {
    (0.0..=MAX_SAFE_INTEGER as f64).contains(&number).then_some(number.ceil() as i64)
}
