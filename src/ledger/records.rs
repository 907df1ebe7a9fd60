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
}

impl Records {
    pub fn restore(list: VecDeque<Record>, evicted_untold: u64) -> Self {
        let mut records = Self { list, evicted_untold, ..Self::default() };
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

    /// Those that concern the tab and are not archived.
    pub fn recent(&self, tab: Option<TabKey>) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.list.range(self.archived..).filter(move |record| record.is_for(tab))
    }

    pub fn recent_mut(&mut self, tab: Option<TabKey>) -> impl Iterator<Item = &mut Record> {
        self.list.range_mut(self.archived..).filter(move |record| record.is_for(tab))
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
