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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::samples::*;
    use crate::model::Event;
    use serde_json::json;

    fn news(records: &Records, now: Ms, call: u64) -> (Vec<Finding>, u64) {
        Outcomes::new(records, None, now, &Settings::default()).news(call, false)
    }

    fn claims(events: impl IntoIterator<Item = Event>, now: Ms) -> Vec<Claim> {
        news(&records(events), now, 1).0.iter().map(|finding| finding.claim).collect()
    }

    #[test]
    fn a_task_with_no_result_is_an_outcome_only_at_its_deadline() {
        assert_eq!(claims([start(0, json!({}))], 19_999), []);
        assert_eq!(claims([start(0, json!({}))], 20_000), [Claim::Silence]);
    }

    #[test]
    fn a_challenge_result_leads_its_task_in_either_order_of_arrival() {
        let task = result(9, "success", json!({ "taskId": "t", "taskKind": "token", "durationMs": 8 }));
        let ending = challenge(5, "failure", json!({}));
        assert_eq!(claims([task.clone(), ending.clone()], 10), [Claim::Observed, Claim::Token]);
        assert_eq!(claims([ending, task], 10), [Claim::Observed, Claim::Token]);
    }

    #[test]
    fn a_joined_result_takes_from_its_task_what_it_lacks() {
        let task = start(0, json!({ "taskId": "t", "challengeId": "c", "taskKind": "token" }));
        let ending = |id| challenge(5, "solved", json!({ "challengeId": id, "provider": null }));
        let lead = |id| news(&records([task.clone(), ending(id)]), 5, 1).0.remove(0).outcome;
        assert_eq!((lead("c").joined, lead("c").provider.as_deref()), (true, Some("hcaptcha")));
        assert_eq!((lead("d").joined, lead("d").provider, lead("d").task_kind), (false, None, None));
    }

    #[test]
    fn a_forged_outcome_never_leads() {
        let (records, settings) = (records([result(9, "success", json!({ "untrusted": true }))]), Settings::default());
        assert!(Outcomes::new(&records, None, 9, &settings).lead(&|_| true).is_none());
        assert!(news(&records, 9, 1).0[0].untrusted);
    }

    #[test]
    fn a_told_outcome_is_still_news_to_calls_that_were_waiting() {
        let records = Records::restore(
            [Record { told_before: 3, ..record(result(0, "failure", json!({}))) }].into(),
            0,
            Vec::new(),
        );
        assert_eq!([2, 3].map(|call| news(&records, 0, call).0.len()), [1, 0]);
    }

    #[test]
    fn past_the_limit_the_newest_are_listed_and_the_rest_counted() {
        let (findings, more) = news(&records((0..70).map(|at| result(at, "failure", json!({})))), 70, 1);
        assert_eq!((findings.len(), findings[0].at, more), (MAX_LISTED, 69, 6));
    }
}
