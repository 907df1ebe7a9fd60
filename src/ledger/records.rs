//! The records in their order of arrival, found by id and bounded in number.

use super::record::{Key, Kind, Record};
use crate::formats::snapshot::MAX_RECORDS;
use crate::model::{Ms, TabKey};
use std::collections::{HashMap, VecDeque};

/// Ids remembered, so that late copies are recognised. More are kept, up to `MAX_RECORDS`, while tasks still run.
const MAX_REMEMBERED: usize = 4_096;

/// A record's place in the order of arrival. It wraps, and far fewer than 2^32 are kept.
type Position = u32;

/// The newest task and the newest challenge result under one key.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    task: Option<Position>,
    result: Option<Position>,
}

#[derive(Clone, Debug, Default)]
pub struct Records {
    list: VecDeque<Record>,
    links: HashMap<Key, Link>,
    first: Position,
    /// How many records at the front are told and over, so that a call needn't read them.
    archived: usize,
    /// Untold outcomes that had to make room. The next message gives their number.
    evicted_untold: u64,
    /// The snapshot's tabs, whose records are their own. Any other tab may be the one that a record lost.
    restored_tabs: Vec<TabKey>,
}

impl Records {
    pub fn restore(list: VecDeque<Record>, evicted_untold: u64, restored_tabs: Vec<TabKey>) -> Self {
        let mut records = Self { list, evicted_untold, restored_tabs, ..Self::default() };
        for index in 0..records.list.len() {
            records.link(index);
        }
        records.archive();
        records
    }

    /// Those that a snapshot needs: the newest, and any older ones that have no result. Also counts the untold
    /// outcomes among the rest.
    pub fn worth_saving(&self) -> (impl Iterator<Item = &Record>, u64) {
        let older = self.list.len().saturating_sub(MAX_REMEMBERED);
        let untold = self.list.range(..older).filter(|record| record.ended.is_some() && record.told_before == 0);
        let running = self.list.range(..older).filter(|record| record.ended.is_none());
        (running.chain(self.list.range(older..)), untold.count() as u64)
    }

    /// Those that concern the tab, or are astray and may, and are not archived.
    pub fn recent(&self, tab: Option<TabKey>) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        let is_new = self.is_new(tab);
        self.list.range(self.archived..).filter(move |record| record.may_be_for(tab, is_new))
    }

    pub fn recent_mut(&mut self, tab: Option<TabKey>) -> impl Iterator<Item = &mut Record> {
        let is_new = self.is_new(tab);
        self.list.range_mut(self.archived..).filter(move |record| record.may_be_for(tab, is_new))
    }

    fn is_new(&self, tab: Option<TabKey>) -> bool {
        tab.is_some_and(|tab| !self.restored_tabs.contains(&tab))
    }

    /// A tab has the id that it had in the snapshot, so the others have too.
    pub fn confirm_tabs(&mut self) {
        self.recent_mut(None).for_each(|record| record.is_astray = false);
    }

    /// Names a record in a trace.
    pub fn number(&self, record: &Record) -> Option<u32> {
        let index = self.list.iter().rposition(|other| std::ptr::eq(other, record))?;
        Some(self.first.wrapping_add(index as Position))
    }

    /// The last `count`, oldest first, with their indexes.
    pub fn newest(&self, count: usize) -> impl Iterator<Item = (usize, &Record)> {
        self.list.iter().enumerate().skip(self.list.len().saturating_sub(count))
    }

    pub fn get(&self, index: usize) -> Option<&Record> {
        self.list.get(index)
    }

    pub fn evicted_untold(&self) -> u64 {
        self.evicted_untold
    }

    pub fn clear_evicted(&mut self) {
        self.evicted_untold = 0;
    }

    pub fn is_quiet(&self) -> bool {
        self.archived == self.list.len() && self.evicted_untold == 0
    }

    pub fn archive(&mut self) {
        let is_over = |record: &&Record| !record.current && record.told_before != 0;
        self.archived += self.recent(None).take_while(is_over).count();
    }

    pub fn task_index(&self, key: Option<Key>) -> Option<usize> {
        Some(self.index(self.links.get(&key?)?.task?))
    }

    pub fn task_under(&self, key: Option<Key>) -> Option<&Record> {
        self.list.get(self.task_index(key)?)
    }

    pub fn result_under(&self, key: Option<Key>) -> Option<&Record> {
        self.list.get(self.index(self.links.get(&key?)?.result?))
    }

    /// Whether a challenge result that shares an id with the task has made the rest of it moot.
    pub fn is_concluded(&self, task: &Record) -> bool {
        let observed = self.result_under(task.join).filter(|result| result.latest().order >= task.began());
        observed.or_else(|| self.result_under(task.key)).is_some_and(|result| task.untrusted || !result.untrusted)
    }

    /// Puts a changed record in the place of the old one. A record that is news again leaves the archive.
    pub fn replace(&mut self, index: usize, record: Record) {
        if record.current || record.told_before == 0 {
            self.archived = self.archived.min(index);
        }
        if let Some(slot) = self.list.get_mut(index) {
            *slot = record;
        }
        self.link(index);
    }

    /// Gives the record's index, and how many running tasks or untold outcomes had to make room.
    pub fn push(&mut self, record: Record, task_timeout_ms: Ms) -> (usize, u64) {
        let now = record.latest().at;
        let mut evicted = 0;
        while self.list.len() >= MAX_REMEMBERED {
            let Some(oldest) = self.list.front() else { break };
            let running = oldest.ended.is_none() && !oldest.released && now < oldest.deadline(task_timeout_ms);
            if running && self.list.len() < MAX_RECORDS {
                break;
            }
            evicted += u64::from(oldest.told_before == 0);
            self.forget_oldest();
        }
        self.evicted_untold += evicted;
        if self.list.len() == MAX_REMEMBERED && self.list.capacity() < MAX_RECORDS {
            // WebAssembly never returns memory, so grow once.
            self.list.reserve_exact(MAX_RECORDS - MAX_REMEMBERED);
        }
        let index = self.list.len();
        self.list.push_back(record);
        self.link(index);
        (index, evicted)
    }

    fn index(&self, position: Position) -> usize {
        position.wrapping_sub(self.first) as usize
    }

    fn link(&mut self, index: usize) {
        let Some(record) = self.list.get(index) else { return };
        let position = Some(self.first.wrapping_add(index as Position));
        for key in [record.key, record.join].into_iter().flatten() {
            let link = self.links.entry(key).or_default();
            let known = |position: Option<Position>| self.list.get(position?.wrapping_sub(self.first) as usize);
            if record.kind == Kind::Task {
                if known(link.task).is_none_or(|known| known.began() <= record.began()) {
                    link.task = position;
                }
            } else if known(link.result).is_none_or(|known| known.latest().order <= record.latest().order) {
                link.result = position;
            }
        }
    }

    fn forget_oldest(&mut self) {
        let Some(record) = self.list.pop_front() else { return };
        for key in [record.key, record.join].into_iter().flatten() {
            let Some(link) = self.links.get_mut(&key) else { continue };
            link.task.take_if(|position| *position == self.first);
            link.result.take_if(|position| *position == self.first);
            if link.task.is_none() && link.result.is_none() {
                self.links.remove(&key);
            }
        }
        self.first = self.first.wrapping_add(1);
        self.archived = self.archived.saturating_sub(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::samples::*;
    use serde_json::json;

    fn running(number: usize) -> Record {
        record(start(0, json!({ "taskId": number.to_string() })))
    }

    fn finished(number: usize) -> Record {
        record(result(0, "success", json!({ "taskId": number.to_string() })))
    }

    fn told(record: Record) -> Record {
        Record { current: false, told_before: 2, ..record }
    }

    #[test]
    fn the_oldest_finished_task_makes_room_and_is_counted_only_if_untold() {
        let mut records = Records::default();
        records.push(told(finished(0)), TASK_TIMEOUT_MS);
        let evicted: u64 = (1..MAX_REMEMBERED + 2).map(|at| records.push(finished(at), TASK_TIMEOUT_MS).1).sum();
        assert_eq!((evicted, records.evicted_untold()), (1, 1));
        assert_eq!(records.task_under(finished(1).key), None);
        assert_eq!(records.task_under(finished(2).key), Some(&finished(2)));
        assert_eq!(records.links.len(), MAX_REMEMBERED);
    }

    #[test]
    fn running_tasks_are_kept_up_to_the_higher_limit() {
        let mut records = Records::default();
        let evicted: u64 = (0..=MAX_RECORDS).map(|at| records.push(running(at), TASK_TIMEOUT_MS).1).sum();
        assert_eq!((evicted, records.list.len()), (1, MAX_RECORDS));
    }

    #[test]
    fn ids_are_found_when_positions_wrap() {
        let mut records = Records { first: Position::MAX, ..Records::default() };
        (0..3).for_each(|number| _ = records.push(running(number), TASK_TIMEOUT_MS));
        records.forget_oldest();
        assert_eq!([0, 1, 2].map(|number| records.task_index(running(number).key)), [None, Some(0), Some(1)]);
    }

    #[test]
    fn a_record_that_is_news_again_leaves_the_archive() {
        let mut records = Records::restore([told(finished(0)), told(finished(1))].into(), 0, Vec::new());
        assert!(records.is_quiet());
        records.replace(1, finished(1));
        assert_eq!(records.recent(None).collect::<Vec<_>>(), [&finished(1)]);
    }

    #[test]
    fn a_tab_sees_its_own_records_and_those_that_name_none() {
        let records = records([json!({ "tab": "a" }), json!({ "tab": "b" }), json!({})].map(|tab| start(0, tab)));
        assert_eq!([tab("a"), tab("c"), None].map(|tab| records.recent(tab).count()), [2, 1, 3]);
    }

    #[test]
    fn a_challenge_result_concludes_only_the_tasks_that_began_before_it() {
        let records = records([challenge(5, "solved", json!({ "challengeId": "c" }))]);
        let task = |at, id| record(start(at, json!({ "taskId": "t", "challengeId": id })));
        assert_eq!(
            [task(5, "c"), task(6, "c"), task(5, "d")].map(|task| records.is_concluded(&task)),
            [true, false, false]
        );
    }
}
