//! The solvers' tasks and results in a snapshot. Version 1 has an object for each. Later ones have a row of numbers,
//! so that a full ledger fits in 2 MB. Version 3 adds the tab to the row's first number.

use super::{MAX_SAFE_INTEGER, Ms};
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU32, NonZeroU64};

/// Sources choose the labels, so further ones are stored as `other`.
const MAX_LABELS: usize = 512;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    #[serde(default, skip_serializing)]
    pub records: Vec<Record>,
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub rows: Vec<Row>,
    pub newest_order: i64,
    pub forgotten: u64,
    pub hint_debt: Ms,
    pub hint_debt_at: Ms,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub kind: RecordKind,
    pub key: Option<NonZeroU64>,
    pub join: Option<NonZeroU64>,
    pub scope: Option<NonZeroU64>,
    #[serde(skip)]
    pub tab: Option<NonZeroU32>,
    #[serde(skip)]
    pub timeout_ms: Option<NonZeroU32>,
    pub anonymous: bool,
    pub untrusted: bool,
    pub provider: String,
    pub task_kind: Option<String>,
    pub started: Option<Stamp>,
    pub ended: Option<Stamp>,
    pub status: Option<String>,
    pub duration_ms: Option<f64>,
    pub released: bool,
    pub current: bool,
    pub told_before: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    Task,
    Observed,
    Inferred,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Stamp {
    pub at: Ms,
    pub order: i64,
}

/// The numbers are named in `unpack_row`. An absent key or label is 0, and labels count from 1.
type Row = Vec<f64>;

impl Ledger {
    pub fn len(&self) -> usize {
        self.records.len() + self.rows.len()
    }

    /// Turns the records into rows.
    pub fn pack(&mut self) {
        self.labels = vec!["other".into()];
        for record in std::mem::take(&mut self.records) {
            let row = self.pack_row(&record);
            self.rows.push(row);
        }
    }

    pub fn has_valid_rows(&self) -> bool {
        self.rows.iter().all(|row| self.unpack_row(row).is_some())
    }

    /// Turns the rows into records.
    pub fn unpack(&mut self) {
        for row in std::mem::take(&mut self.rows) {
            self.records.extend(self.unpack_row(&row));
        }
    }

    fn number_label(&mut self, label: Option<&str>) -> i64 {
        let Some(label) = label else { return 0 };
        let index = match self.labels.iter().position(|known| known == label) {
            Some(index) => index,
            None if self.labels.len() == MAX_LABELS => 0,
            None => {
                self.labels.push(label.into());
                self.labels.len() - 1
            }
        };
        index as i64 + 1
    }

    fn pack_row(&mut self, record: &Record) -> Row {
        let flags = [
            record.kind == RecordKind::Observed,
            record.kind == RecordKind::Inferred,
            record.anonymous,
            record.untrusted,
            record.released,
            record.current,
            record.started.is_some(),
            record.ended.is_some(),
        ];
        let key = |key: Option<NonZeroU64>| key.map_or(0, |key| key.get() as i64);
        let (started, ended) = (record.started.unwrap_or_default(), record.ended.unwrap_or_default());
        let numbers = [
            flags.iter().rev().fold(key(record.tab.map(Into::into)), |bits, flag| bits << 1 | i64::from(*flag)),
            key(record.key),
            key(record.join),
            key(record.scope),
            key(record.timeout_ms.map(Into::into)),
            self.number_label(Some(&record.provider)),
            self.number_label(record.task_kind.as_deref()),
            self.number_label(record.status.as_deref()),
            started.at,
            started.order,
            ended.at,
            ended.order,
            record.told_before as i64,
        ];
        numbers.iter().map(|number| *number as f64).chain(record.duration_ms).collect()
    }

    fn unpack_row(&self, row: &Row) -> Option<Record> {
        if !row.iter().all(|number| number.abs() <= MAX_SAFE_INTEGER as f64) {
            return None;
        }
        let (numbers, duration_ms) = row.split_first_chunk()?;
        let [flags, key, join, scope, timeout_ms, provider, task_kind, status, times @ .., told_before]: [i64; 13] =
            numbers.map(|number| number as i64);
        let [started_at, started_order, ended_at, ended_order] = times;
        let [observed, inferred, anonymous, untrusted, released, current, has_started, has_ended] =
            std::array::from_fn(|bit| flags >> bit & 1 == 1);
        let label = |number: i64| self.labels.get(usize::try_from(number - 1).ok()?).cloned();
        let key_of = |number: i64| NonZeroU64::new(number.unsigned_abs());
        Some(Record {
            kind: match (observed, inferred) {
                (true, _) => RecordKind::Observed,
                (_, true) => RecordKind::Inferred,
                _ => RecordKind::Task,
            },
            key: key_of(key),
            join: key_of(join),
            scope: key_of(scope),
            tab: NonZeroU32::new((flags >> 8) as u32),
            timeout_ms: NonZeroU32::new(timeout_ms as u32),
            anonymous,
            untrusted,
            provider: label(provider)?,
            task_kind: label(task_kind),
            started: has_started.then_some(Stamp { at: started_at, order: started_order }),
            ended: has_ended.then_some(Stamp { at: ended_at, order: ended_order }),
            status: label(status),
            duration_ms: duration_ms.first().copied(),
            released,
            current,
            told_before: told_before.unsigned_abs(),
        })
    }
}
