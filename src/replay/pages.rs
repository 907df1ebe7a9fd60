//! The page of each tab as the recording last read it.

use crate::model::{Ms, TabId};
use crate::page::Reading;

const MAX_TABS: usize = 256;

#[derive(Clone)]
pub struct LastRead {
    /// On the recording's clock.
    pub at: Ms,
    pub took_ms: Ms,
    /// `None` if the probe failed.
    pub reading: Option<Reading>,
}

/// The one that was read last comes last. The tab `None` is whichever the agent was on.
#[derive(Default)]
pub struct Pages(Vec<(Option<TabId>, LastRead)>);

impl Pages {
    /// `asked` is the tab that the probe was for. The reading may name it better.
    pub fn store(&mut self, asked: Option<TabId>, read: LastRead) {
        let named = read.reading.as_ref().and_then(|reading| reading.tab.clone());
        if asked.is_none() && named.is_some() {
            self.store(named, read.clone());
        }
        self.forget(&asked);
        if self.0.len() >= MAX_TABS {
            self.0.remove(0);
        }
        self.0.push((asked, read));
    }

    /// For a page that has hung: its last reading no longer says what a probe would find.
    pub fn forget(&mut self, tab: &Option<TabId>) {
        self.0.retain(|(known, _)| known != tab);
    }

    pub fn last(&self, tab: &Option<TabId>) -> Option<&LastRead> {
        self.0.iter().find(|(known, _)| known == tab).map(|(_, read)| read)
    }
}

/// Whether two readings show the same captchas in the same state. The evidence for them may vary.
pub fn look_alike(one: Option<&Reading>, other: Option<&Reading>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one.is_none() && other.is_none() };
    let states =
        |reading: &Reading| reading.widgets.iter().map(|widget| (widget.solved, widget.state)).collect::<Vec<_>>();
    is_same_document(one, other)
        && one.detection.detected == other.detection.detected
        && one.detection.kind == other.detection.kind
        && one.readiness == other.readiness
        && states(one) == states(other)
}

pub fn is_same_document(one: &Reading, other: &Reading) -> bool {
    one.tab == other.tab && one.document == other.document && one.address == other.address
}
