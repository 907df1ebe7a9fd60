//! Starts and stops a tab's probe and watch jobs, and paces them.

use super::io::Work;
use super::outbox::Outbox;
use super::timer::earlier;
use crate::model::{Job, Ms, TabId};

/// A page that never stops changing is read no more often than this.
const MIN_GAP_MS: Ms = 25;
/// Polls of a page that announces its changes slow down by this factor at most, and to this gap. A hosted browser
/// may close after 10 s with no command.
const MAX_SLOWDOWN: Ms = 8;
const MAX_SLOW_GAP_MS: Ms = 8_000;

#[derive(Clone, Debug)]
pub struct Probe {
    job: Job,
    pub started_at: Ms,
    /// It asked for a tab by its id, so a report of another tab is of no use.
    pub is_for_tab: bool,
    /// Something happened after it began, so it can't be ruled on.
    pub outdated: bool,
    /// The page said that it changed after it began.
    changed: bool,
    /// Its call could not wait, so the next one gets its reading.
    late: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Prober {
    probe: Option<Probe>,
    watch: Option<Job>,
    read_at: Option<Ms>,
    last_started_at: Ms,
    /// The page changed during the last probe.
    changed: bool,
    /// Nothing has happened in the hold since this time.
    quiet_since: Option<Ms>,
    /// A reading up to this time follows on from a hold.
    watched_until: Option<Ms>,
}

impl Prober {
    pub fn restore(watched_until: Option<Ms>) -> Self {
        Self { watched_until, ..Self::default() }
    }

    pub fn watched_until(&self) -> Option<Ms> {
        self.watched_until
    }

    /// When the running probe began.
    pub fn running_since(&self) -> Option<Ms> {
        self.probe.as_ref().map(|probe| probe.started_at)
    }

    pub fn is_late(&self) -> bool {
        self.probe.as_ref().is_some_and(|probe| probe.late)
    }

    pub fn mark_late(&mut self) {
        if let Some(probe) = &mut self.probe {
            probe.late = true;
        }
    }

    /// When to read next. There is one probe at a time.
    pub fn next_read(&self) -> Option<Ms> {
        if self.probe.is_some() { None } else { self.read_at }
    }

    pub fn read_by(&mut self, at: Ms) {
        self.read_at = earlier(self.read_at, Some(at));
    }

    /// Something happened that calls for a new reading and a new ruling.
    pub fn read_again(&mut self, now: Ms) {
        if let Some(probe) = &mut self.probe {
            probe.outdated = true;
        }
        self.quiet_since = None;
        self.read_by(now);
    }

    pub fn page_changed(&mut self) {
        match &mut self.probe {
            Some(probe) => probe.changed = true,
            None => self.changed = false,
        }
        self.quiet_since = None;
        self.read_by(self.last_started_at + MIN_GAP_MS);
    }

    /// The gap to the next poll of a page that announces its changes. It is as long as nothing has happened.
    pub fn slowed(&mut self, poll_ms: Ms, now: Ms) -> Ms {
        let quiet_ms = now - *self.quiet_since.get_or_insert(now);
        quiet_ms.min(poll_ms.saturating_mul(MAX_SLOWDOWN)).min(MAX_SLOW_GAP_MS).max(poll_ms)
    }

    pub fn start(&mut self, tab: Option<TabId>, calls: Vec<u64>, now: Ms, outbox: &mut Outbox) {
        outbox.stats_mut().probes += 1;
        let is_for_tab = tab.is_some();
        let job = outbox.start(Work::Probe { tab, calls }, now);
        self.probe = Some(Probe { job, started_at: now, is_for_tab, outdated: false, changed: false, late: false });
        self.last_started_at = now;
    }

    /// Gives nothing for a job that is no longer wanted.
    pub fn finish(&mut self, job: Job) -> Option<Probe> {
        let probe = self.probe.take_if(|probe| probe.job == job)?;
        self.changed = probe.changed;
        Some(probe)
    }

    pub fn cancel_probe(&mut self, now: Ms, outbox: &mut Outbox) {
        if let Some(probe) = self.probe.take() {
            self.changed = probe.changed;
            outbox.stop(probe.job, None, now);
        }
    }

    /// A ruling has held the calls. It lasts until `until`, if nothing is read before.
    pub fn hold(&mut self, until: Ms, watched_until: Ms) {
        self.read_at = Some(until);
        self.watched_until = Some(watched_until);
    }

    pub fn poll(&mut self, poll_at: Ms) {
        let changed = std::mem::take(&mut self.changed);
        self.read_by(if changed { self.last_started_at + MIN_GAP_MS } else { poll_at });
    }

    pub fn watch(&mut self, work: Work, now: Ms, outbox: &mut Outbox) {
        if self.watch.is_none() {
            self.watch = Some(outbox.start(work, now));
        }
    }

    pub fn end_hold(&mut self) {
        self.read_at = None;
        self.quiet_since = None;
        self.watched_until = None;
    }

    pub fn cancel_jobs(&mut self, now: Ms, outbox: &mut Outbox) {
        self.cancel_probe(now, outbox);
        if let Some(watch) = self.watch.take() {
            outbox.stop(watch, None, now);
        }
    }

    /// Nobody waits, so nothing is due.
    pub fn rest(&mut self, now: Ms, outbox: &mut Outbox) {
        self.cancel_jobs(now, outbox);
        *self = Self::restore(self.watched_until);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;

    fn probing(since: Ms, outbox: &mut Outbox) -> Prober {
        let mut prober = Prober::default();
        prober.start(None, Vec::new(), since, outbox);
        prober
    }

    #[test]
    fn news_during_a_probe_outdates_it_and_waits_for_its_end() {
        let mut prober = probing(0, &mut outbox());
        prober.read_again(10);
        assert_eq!(prober.next_read(), None);
        assert!(prober.finish(2).is_none());
        assert!(prober.finish(1).unwrap().outdated);
        assert_eq!(prober.next_read(), Some(10));
    }

    #[test]
    fn a_page_that_changed_during_a_probe_is_read_again_after_a_gap() {
        let mut prober = probing(100, &mut outbox());
        prober.page_changed();
        prober.finish(1);
        prober.hold(9_000, 9_000);
        prober.poll(1_100);
        assert_eq!(prober.next_read(), Some(100 + MIN_GAP_MS));
    }

    #[test]
    fn polls_slow_down_while_nothing_happens() {
        let mut prober = Prober::default();
        assert_eq!([0, 2_000, 4_000, 60_000].map(|now| prober.slowed(1_000, now)), [1_000, 2_000, 4_000, 8_000]);
        assert_eq!([50, 20_000].map(|poll_ms| prober.slowed(poll_ms, 60_000)), [400, 20_000]);
        prober.page_changed();
        assert_eq!(prober.slowed(1_000, 61_000), 1_000);
    }

    #[test]
    fn resting_stops_the_probe_and_the_one_watch() {
        let mut outbox = outbox();
        let mut prober = probing(0, &mut outbox);
        (0..2).for_each(|_| prober.watch(Work::Watch { tab: None }, 0, &mut outbox));
        prober.read_by(5);
        prober.rest(1, &mut outbox);
        assert_eq!((stopped(&mut outbox), prober.next_read()), (vec![(1, None), (2, None)], None));
    }
}
