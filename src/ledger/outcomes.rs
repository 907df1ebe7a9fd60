//! Turns records into outcomes, and picks the one that leads.

use super::record::{Kind, Record};
use super::records::Records;
use crate::model::{Ms, Outcome, OutcomeSource, Provider, Settings, TabKey};

/// One verdict lists at most this many outcomes, and counts the rest.
const MAX_LISTED: usize = 64;
/// Challenge results this close, in microseconds, are about the same moment.
const SAME_MOMENT: i64 = 1_000_000;

/// What an outcome is evidence of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Observed,
    Inferred,
    Token,
    Round,
    Task,
    /// A task began and no result came.
    Silence,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    pub claim: Claim,
    pub provider: Provider,
    pub success: bool,
    pub unjoined: bool,
    pub untrusted: bool,
    /// Its challenge has a result, so that no more rounds will come.
    pub concluded: bool,
    /// When its event came.
    pub at: Ms,
    /// When nothing more was expected of it.
    pub final_at: Ms,
}

/// The ledger at one moment and for one tab, as something to tell.
pub struct Outcomes<'a> {
    records: &'a Records,
    tab: Option<TabKey>,
    now: Ms,
    settings: &'a Settings,
}

impl<'a> Outcomes<'a> {
    pub(super) fn new(records: &'a Records, tab: Option<TabKey>, now: Ms, settings: &'a Settings) -> Self {
        Self { records, tab, now, settings }
    }

    /// The outcome that leads the open episode, among trusted ones for the given providers.
    pub fn lead(&self, among: &dyn Fn(&Provider) -> bool) -> Option<Finding> {
        let wanted = |record: &Record| record.current && !record.untrusted && among(&record.provider);
        self.findings(&wanted).0.into_iter().next()
    }

    /// What the call has not heard, the lead first, and how many more there are. `recap` adds the episode's lead.
    pub fn news(&self, call: u64, recap: bool) -> (Vec<Finding>, u64) {
        let is_news = |record: &Record| record.told_before == 0 || call < record.told_before;
        let lead = if recap { self.ranked(&|record| record.current).0.first().copied() } else { None };
        let wanted = |record: &Record| is_news(record) || lead.is_some_and(|lead| std::ptr::eq(lead, record));
        let (findings, more) = self.findings(&wanted);
        (findings, more + self.records.evicted_untold())
    }

    pub fn has_untold(&self) -> bool {
        let is_untold = |record: &Record| record.told_before == 0 && self.has_outcome(record);
        self.records.evicted_untold() > 0 || self.records.recent(self.tab).any(is_untold)
    }

    /// Whether a call that has heard the news has heard all that there will be of this record.
    pub(super) fn is_over(&self, record: &Record) -> bool {
        self.has_outcome(record) || self.records.is_concluded(record)
    }

    fn has_outcome(&self, record: &Record) -> bool {
        let given_up = record.released || self.now >= record.deadline(self.settings.task_timeout_ms);
        record.ended.is_some() || (given_up && !self.records.is_concluded(record))
    }

    fn is_joined(&self, record: &Record) -> bool {
        record.kind != Kind::Task && self.records.task_under(record.join).is_some()
    }

    fn findings(&self, wanted: &dyn Fn(&Record) -> bool) -> (Vec<Finding>, u64) {
        let (records, more) = self.ranked(wanted);
        (records.into_iter().map(|record| self.finding(record)).collect(), more)
    }

    /// Newest first, except that the lead comes before all. Nothing here depends on the order of arrival.
    fn ranked(&self, wanted: &dyn Fn(&Record) -> bool) -> (Vec<&Record>, u64) {
        let rank = |record: &Record| {
            let strength = (record.kind == Kind::Observed, record.kind != Kind::Task, record.ended.is_some());
            (!record.untrusted, record.latest().order, strength, !record.succeeded(), record.key)
        };
        let mut records: Vec<&Record> = Vec::new();
        let mut more = 0;
        for record in self.records.recent(self.tab).rev().filter(|record| wanted(record) && self.has_outcome(record)) {
            records.insert(records.partition_point(|listed| rank(listed) > rank(record)), record);
            if records.len() > MAX_LISTED {
                records.pop();
                more += 1;
            }
        }
        let leads = |record: &&Record| !records.iter().any(|other| self.outranks(other, record));
        if let Some(front) = records.iter().position(leads).and_then(|lead| records.get_mut(..=lead)) {
            front.rotate_right(1);
        }
        (records, more)
    }

    /// Within one episode: a joined challenge result, then an unjoined one, then a task, then the page.
    fn outranks(&self, stronger: &Record, weaker: &Record) -> bool {
        let order = stronger.latest().order;
        stronger.may_concern(weaker)
            && match (stronger.kind, weaker.kind) {
                (Kind::Task, Kind::Task) => {
                    let left_it_open = stronger.is_round() || !stronger.succeeded();
                    weaker.ended.is_none() && stronger.ended.is_some() && stronger.told_before == 0 && left_it_open
                }
                (Kind::Task, _) => false,
                (Kind::Inferred, Kind::Task) => stronger.join == weaker.key || order >= weaker.latest().order,
                (Kind::Observed, Kind::Task) => order >= weaker.began(),
                _ => {
                    let strength = |result: &Record| (self.is_joined(result), result.kind == Kind::Observed);
                    strength(stronger) > strength(weaker) && weaker.latest().order - order <= SAME_MOMENT
                }
            }
    }

    fn finding(&self, record: &Record) -> Finding {
        let is_token = record.task_kind.as_ref().is_some_and(|kind| kind.as_str() == "token");
        let (source, claim, wait) = match record.kind {
            Kind::Observed => (OutcomeSource::Challenge, Claim::Observed, 0),
            Kind::Inferred => (OutcomeSource::Challenge, Claim::Inferred, 0),
            Kind::Task if record.ended.is_none() => (
                OutcomeSource::Page,
                Claim::Silence,
                record.deadline(self.settings.task_timeout_ms) - record.latest().at,
            ),
            Kind::Task if record.is_round() => (OutcomeSource::Task, Claim::Round, self.settings.grace_ms),
            Kind::Task => (OutcomeSource::Task, if is_token { Claim::Token } else { Claim::Task }, 0),
        };
        let joined = self.is_joined(record);
        let task = if joined { self.records.task_under(record.join).unwrap_or(record) } else { record };
        let provider = if record.provider == Provider::UNNAMED { &task.provider } else { &record.provider };
        let paired = record.started.is_some() && (!record.anonymous || record.scope.is_some());
        Finding {
            outcome: Outcome {
                source,
                status: record.status.as_ref().map_or("unknown", |status| status.as_str()).into(),
                joined,
                inferred: claim == Claim::Inferred,
                provider: (*provider != Provider::UNNAMED).then(|| provider.name().into()),
                task_kind: task.task_kind.as_ref().map(|kind| kind.as_str().into()),
                duration_ms: record.duration_ms,
            },
            claim,
            provider: provider.clone(),
            success: record.succeeded(),
            unjoined: claim != Claim::Silence && !joined && !paired,
            untrusted: record.untrusted,
            concluded: self.records.is_concluded(record),
            at: record.latest().at,
            final_at: record.latest().at + wait,
        }
    }
}
