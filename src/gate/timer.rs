//! The deadlines of a tab. The gate's next wake-up is the earliest of them all.

use crate::model::Ms;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// The running probe has had its `probeTimeoutMs`.
    ProbeTimeout,
    /// The page is to be read: a call has come, a poll is due, or a hold ends.
    Read,
    /// A handler's `verify` is to be asked again.
    Verify,
    /// A call may wait no longer for a ruling.
    CallLimit,
}

impl Timer {
    /// In the order in which they fire when due together.
    pub const ALL: [Self; 4] = [Self::ProbeTimeout, Self::Read, Self::Verify, Self::CallLimit];
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timers([Option<Ms>; Timer::ALL.len()]);

impl Timers {
    pub fn new(deadline: impl FnMut(Timer) -> Option<Ms>) -> Self {
        Self(Timer::ALL.map(deadline))
    }

    pub fn next(self) -> Option<Ms> {
        self.0.into_iter().flatten().min()
    }

    pub fn due(self, now: Ms) -> impl Iterator<Item = Timer> {
        Timer::ALL.into_iter().zip(self.0).filter(move |(_, at)| at.is_some_and(|at| at <= now)).map(|(timer, _)| timer)
    }
}

pub fn earlier(one: Option<Ms>, other: Option<Ms>) -> Option<Ms> {
    one.into_iter().chain(other).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earliest_is_next_and_those_that_are_due_fire_in_their_order() {
        let timers = Timers([Some(9), None, Some(20), Some(5)]);
        assert_eq!(timers.next(), Some(5));
        assert_eq!(timers.due(9).collect::<Vec<_>>(), [Timer::ProbeTimeout, Timer::CallLimit]);
        assert_eq!([earlier(None, Some(3)), earlier(Some(2), Some(3)), earlier(None, None)], [Some(3), Some(2), None]);
    }
}
