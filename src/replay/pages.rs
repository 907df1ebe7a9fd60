//! The page of each tab as the recording last read it.

use crate::model::Ms;
use crate::page::Reading;
use std::collections::BTreeMap;

const MAX_TABS: usize = 256;

#[derive(Clone)]
pub struct LastRead {
    /// On the recording's clock.
    pub at: Ms,
    pub took_ms: Ms,
    /// `None` if the probe failed.
    pub reading: Option<Reading>,
}

#[derive(Default)]
pub struct Pages(BTreeMap<Option<String>, LastRead>);

impl Pages {
    pub fn store(&mut self, tab: Option<String>, read: LastRead) {
        self.0.insert(tab, read);
        if self.0.len() > MAX_TABS {
            let oldest = self.0.values().map(|read| read.at).min();
            self.0.retain(|_, read| Some(read.at) != oldest);
        }
    }

    /// The page has hung, so its last reading no longer says what a probe would find.
    pub fn forget(&mut self, tab: &Option<String>) {
        self.0.remove(tab);
    }

    pub fn last(&self, tab: &Option<String>) -> Option<&LastRead> {
        self.0.get(tab)
    }
}

/// Whether two readings show the same captchas in the same state. The evidence for them may vary.
pub fn look_alike(one: Option<&Reading>, other: Option<&Reading>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one.is_none() && other.is_none() };
    let solved = |reading: &Reading| reading.widgets.iter().map(|widget| widget.solved).collect::<Vec<_>>();
    is_same_document(one, other)
        && one.detection.detected == other.detection.detected
        && one.detection.kind == other.detection.kind
        && one.readiness == other.readiness
        && solved(one) == solved(other)
}

pub fn is_same_document(one: &Reading, other: &Reading) -> bool {
    one.address == other.address
}
