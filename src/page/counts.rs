//! Keeps a trail's counts rising. After a restore, the page adapter counts from 0 again.

use crate::form::Trail;

/// What earlier page adapters counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EarlierCounts {
    departures: u32,
    touches: u32,
}

impl EarlierCounts {
    /// `last` is the trail before this one, with these counts added.
    pub fn add_to(&mut self, trail: &mut Trail, last: Option<&Trail>) {
        let has_fallen = |last: &&Trail| {
            self.departures.saturating_add(trail.departures) < last.departures
                || self.touches.saturating_add(trail.touches) < last.touches
        };
        if let Some(&Trail { departures, touches, .. }) = last.filter(has_fallen) {
            *self = Self { departures, touches };
        }
        trail.departures = trail.departures.saturating_add(self.departures);
        trail.touches = trail.touches.saturating_add(self.touches);
    }

    pub fn save(self) -> (u32, u32) {
        (self.departures, self.touches)
    }

    pub fn restore((departures, touches): (u32, u32)) -> Self {
        Self { departures, touches }
    }
}
