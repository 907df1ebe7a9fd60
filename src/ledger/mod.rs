//! Everything that solvers have reported, joined by id and bounded in size.

mod budget;
mod holds;
mod matching;
mod outcomes;
mod record;
mod records;
#[cfg(test)]
mod samples;

pub use holds::{Holds, TOKEN_DELAY_MS};
pub use outcomes::{Claim, Finding, Outcomes};

use crate::formats::ledger as stored;
use crate::formats::trace::TaskEntry;
use crate::model::{DropCause, Event, EventType, MAX_SAFE_INTEGER, Ms, Provider, Settings, TabKey};
use crate::storing::Storable;
use budget::UntrustedBudget;
use record::{Kind, Record, Stamp};
use records::Records;

/// As `told_before`: no call needs to hear of it, since call ids start at 1.
const HISTORY: u64 = 1;

/// What an accepted event came to.
pub struct Entered {
    pub provider: Provider,
    /// A token or a cleared challenge, as opposed to a start, a round or a failure.
    pub success: bool,
    /// It began a task whose result has yet to come.
    pub is_running: bool,
    pub deadline: Ms,
    pub tab: Option<TabKey>,
    pub evicted: u64,
    index: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    records: Records,
    /// Orders events that bring no time of their own.
    newest_order: i64,
    budget: UntrustedBudget,
}

impl Ledger {
    pub fn holds<'a>(&'a self, tab: Option<TabKey>, now: Ms, settings: &'a Settings) -> Holds<'a> {
        Holds::new(&self.records, tab, now, settings)
    }

    pub fn outcomes<'a>(&'a self, tab: Option<TabKey>, now: Ms, settings: &'a Settings) -> Outcomes<'a> {
        Outcomes::new(&self.records, tab, now, settings)
    }

    pub fn is_quiet(&self) -> bool {
        self.records.is_quiet()
    }

    /// `at` is when the event happened on the gate's clock: before 0 if that was before the gate existed.
    /// `timeout_ms` is the source's own deadline for a task.
    pub fn enter(
        &mut self,
        event: &Event,
        at: Ms,
        timeout_ms: Option<Ms>,
        settings: &Settings,
    ) -> Result<Entered, DropCause> {
        let order = event.order().unwrap_or((self.newest_order + 1).min(MAX_SAFE_INTEGER));
        self.newest_order = self.newest_order.max(order);
        let mut record = Record::of(event, Stamp { at, order });
        if let Some(timeout_ms) = timeout_ms {
            record.set_timeout(timeout_ms);
        }
        if event.kind == EventType::SolveProgress
            && let Some(index) = matching::unfinished_task(&self.records, &record)
        {
            self.renew(index, &record, settings)?;
            return self.entered(index, 0, settings);
        }
        if record.deadline(settings.task_timeout_ms) + settings.grace_ms < 0 {
            // History from a backlog: good for joining, but no news.
            record.current = false;
            record.released = true;
            record.told_before = HISTORY;
        }
        let other_half = match record.kind {
            Kind::Task if record.anonymous => matching::other_half(&self.records, &record, settings.task_timeout_ms)?,
            Kind::Task => self.records.task_index(record.key),
            _ if matching::repeats_result(&self.records, &record, event.time_ms.is_some()) => {
                return Err(DropCause::Duplicate);
            }
            _ => None,
        };
        let (index, evicted) = match other_half {
            Some(index) => (self.merge(index, record, settings.task_timeout_ms)?, 0),
            None => self.add(record, settings.task_timeout_ms)?,
        };
        self.entered(index, evicted, settings)
    }

    fn entered(&self, index: usize, evicted: u64, settings: &Settings) -> Result<Entered, DropCause> {
        let record = self.records.get(index).ok_or(DropCause::Evicted)?;
        Ok(Entered {
            provider: record.provider.clone(),
            success: record.succeeded() && !record.is_round() && !record.untrusted,
            is_running: record.ended.is_none() && !record.released && !self.records.is_concluded(record),
            deadline: record.deadline(settings.task_timeout_ms),
            tab: record.tab,
            evicted,
            index,
        })
    }

    /// The task or result as it now stands, for the trace.
    pub fn describe(&self, entered: &Entered) -> Option<TaskEntry> {
        let record = self.records.get(entered.index)?;
        Some(TaskEntry {
            task: self.records.number(record)?,
            is_challenge: record.kind != Kind::Task,
            provider: record.provider.is_named().then(|| record.provider.name().into()),
            task_kind: record.task_kind.as_ref().map(|kind| kind.as_str().into()),
            tab: None,
            started_at: record.started.map(|started| started.at),
            ended_at: record.ended.map(|ended| ended.at),
            status: record.status.as_ref().map(|status| status.as_str().into()),
        })
    }

    /// A task that is still being worked on gets its time again, but no more than `timeoutMs` in all.
    fn renew(&mut self, index: usize, progress: &Record, settings: &Settings) -> Result<(), DropCause> {
        if progress.untrusted {
            return Err(DropCause::Untrusted);
        }
        let mut task = self.records.get(index).ok_or(DropCause::Evicted)?.clone();
        let started_at = task.latest().at;
        let deadline = progress.deadline(settings.task_timeout_ms).min(started_at + settings.timeout_ms);
        if deadline > task.deadline(settings.task_timeout_ms) {
            task.set_timeout(deadline - started_at);
            self.records.replace(index, task);
        }
        Ok(())
    }

    fn add(&mut self, mut record: Record, task_timeout_ms: Ms) -> Result<(usize, u64), DropCause> {
        let at = record.latest().at;
        if record.untrusted && record.ended.is_none() && !self.budget.charge(at, record.deadline(task_timeout_ms) - at)
        {
            return Err(DropCause::Untrusted);
        }
        // A forged result with no start must not buy a hold.
        record.released |= record.untrusted && record.started.is_none();
        Ok(self.records.push(record, task_timeout_ms))
    }

    fn merge(&mut self, index: usize, mut event: Record, task_timeout_ms: Ms) -> Result<usize, DropCause> {
        let task = self.records.get(index).ok_or(DropCause::Evicted)?;
        let merged = match event.ended {
            Some(ended) if matching::replaces_result(task, &event) => {
                if task.untrusted && task.ended.is_none() {
                    self.budget.refund(task.deadline(task_timeout_ms) - ended.at);
                }
                // The result's account of the task stands, whichever came first.
                event.complete_from(task);
                event.key = task.key;
                event.started = task.started;
                event.join = task.join.or(event.join);
                event.released |= task.released && task.told_before != HISTORY;
                event.released |= task.untrusted && task.ended.is_some();
                event
            }
            None if task.started.is_none() => {
                let mut task = Record { started: event.started, ..task.clone() };
                task.complete_from(&event);
                task
            }
            _ => return Err(DropCause::Duplicate),
        };
        self.records.replace(index, merged);
        Ok(index)
    }

    /// A captcha that the page saw go needs no more waiting for.
    pub fn release(&mut self, tab: Option<TabKey>, provider: &Provider, begun_by: Ms) {
        for record in self.records.recent_mut(tab).filter(|record| record.is_for(tab)) {
            let began_in_time = record.started.unwrap_or(record.latest()).at <= begun_by;
            record.released |= began_in_time && record.provider.may_be(provider);
        }
    }

    /// Ends every wait of the tab, and leaves untold outcomes to be told. Records that name no tab pass to
    /// `other_tab` instead, if another tab still has a captcha that they may be about.
    pub fn close_episode(&mut self, tab: Option<TabKey>, other_tab: Option<TabKey>) {
        self.close_begun_by(tab, other_tab, Ms::MAX);
    }

    /// The same, but a task that began after `time` and still runs goes on.
    pub fn close_begun_by(&mut self, tab: Option<TabKey>, other_tab: Option<TabKey>, time: Ms) {
        let is_new = |record: &Record| record.ended.is_none() && record.latest().at > time;
        let is_open =
            |record: &&mut Record| record.is_for(tab) && !is_new(record) && (record.current || !record.released);
        for record in self.records.recent_mut(tab).filter(is_open) {
            if record.tab.is_none() && other_tab.is_some() {
                record.tab = other_tab;
            } else {
                record.released = true;
                record.current = false;
            }
        }
    }

    /// Drops the news of tabs that nobody will ask about, if it came before `before`.
    pub fn retire(&mut self, before: Ms, is_unwanted: &dyn Fn(TabKey) -> bool) {
        for record in self.records.recent_mut(None) {
            if record.latest().at < before && record.tab.is_some_and(is_unwanted) {
                record.released = true;
                record.current = false;
                record.told_before = HISTORY;
            }
        }
    }

    /// Calls from `next_call` on will not hear of the outcomes so far.
    pub fn mark_told(&mut self, tab: Option<TabKey>, next_call: u64, now: Ms, settings: &Settings) {
        let outcomes = self.outcomes(tab, now, settings);
        let is_told = |record: &Record| record.told_before == 0 && outcomes.is_over(record);
        let told: Vec<bool> = self.records.recent(tab).map(is_told).collect();
        for (record, _) in self.records.recent_mut(tab).zip(told).filter(|(_, told)| *told) {
            record.told_before = next_call;
        }
        self.records.clear_evicted();
    }

    /// Only while no call is waiting: one that is may not have heard what another was told.
    pub fn archive(&mut self) {
        self.records.archive();
    }

    /// The page has shown that the untrusted signals were about a real captcha.
    pub fn reset_untrusted_budget(&mut self) {
        self.budget.reset();
    }

    /// The snapshot's tab `earlier` has turned up, and has this id now.
    pub fn find_tab(&mut self, earlier: TabKey, now: TabKey) {
        if earlier == now {
            return self.records.confirm_tabs();
        }
        for record in self.records.recent_mut(None).filter(|record| record.tab == Some(earlier)) {
            (record.tab, record.is_astray) = (Some(now), false);
        }
    }

    pub fn save(&self) -> stored::Ledger {
        let (hint_debt, hint_debt_at) = self.budget.save();
        let (records, untold) = self.records.worth_saving();
        stored::Ledger {
            records: records.map(Record::save).collect(),
            newest_order: self.newest_order,
            forgotten: self.records.evicted_untold() + untold,
            hint_debt,
            hint_debt_at,
            ..stored::Ledger::default()
        }
    }

    /// Another process may have other ids for the snapshot's `tabs`. Until that is known, a record holds each new tab
    /// too, and only its own can release it.
    pub fn restore(stored: stored::Ledger, tabs: Vec<TabKey>) -> Self {
        let records = stored.records.into_iter().map(|record| Record { is_astray: true, ..Record::restore(record) });
        Self {
            records: Records::restore(records.collect(), stored.forgotten, tabs),
            newest_order: stored.newest_order,
            budget: UntrustedBudget::restore(stored.hint_debt, stored.hint_debt_at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::samples::*;
    use super::*;
    use serde_json::json;

    fn enter(ledger: &mut Ledger, event: Event) -> Result<Entered, DropCause> {
        ledger.enter(&event, event.time_ms.unwrap() as Ms, None, &Settings::default())
    }

    fn is_running(ledger: &Ledger, id: &str) -> bool {
        ledger.holds(tab(id), 100, &Settings::default()).is_running()
    }

    fn has_untold(ledger: &Ledger) -> bool {
        ledger.outcomes(None, 100, &Settings::default()).has_untold()
    }

    #[test]
    fn a_late_start_never_reopens_its_task_and_a_copy_is_dropped() {
        let mut ledger = Ledger::default();
        assert!(enter(&mut ledger, result(9, "success", json!({ "taskId": "t" }))).unwrap().success);
        assert!(!enter(&mut ledger, start(1, json!({ "taskId": "t" }))).unwrap().is_running);
        assert_eq!(enter(&mut ledger, start(1, json!({ "taskId": "t" }))).err(), Some(DropCause::Duplicate));
    }

    #[test]
    fn a_round_or_a_forged_result_is_no_success() {
        for fields in [json!({ "taskKind": "image_challenge" }), json!({ "untrusted": true })] {
            assert!(!enter(&mut Ledger::default(), result(0, "success", fields)).unwrap().success);
        }
    }

    #[test]
    fn an_event_from_long_before_the_gate_is_no_news() {
        let mut ledger = Ledger::default();
        ledger.enter(&result(0, "failure", json!({})), -28_001, None, &Settings::default()).unwrap();
        assert!(!has_untold(&ledger));
        ledger.enter(&result(1, "failure", json!({})), -28_000, None, &Settings::default()).unwrap();
        assert!(has_untold(&ledger));
    }

    #[test]
    fn progress_renews_a_deadline_up_to_the_gates_timeout() {
        let mut ledger = Ledger::default();
        let events = [start(0, json!({})), progress(15_000, json!({})), progress(110_000, json!({}))];
        assert_eq!(events.map(|event| enter(&mut ledger, event).unwrap().deadline), [20_000, 35_000, 120_000]);
    }

    #[test]
    fn a_captcha_that_goes_releases_only_its_own_earlier_solves() {
        let mut ledger = Ledger::default();
        enter(&mut ledger, start(50, json!({ "tab": "a" }))).unwrap();
        for (id, provider, begun_by) in [("b", "hcaptcha", 50), ("a", "turnstile", 50), ("a", "hcaptcha", 49)] {
            ledger.release(tab(id), &provider.to_string().into(), begun_by);
            assert!(is_running(&ledger, "a"), "{id} {provider} {begun_by}");
        }
        ledger.release(tab("a"), &"hcaptcha".to_string().into(), 50);
        assert!(!is_running(&ledger, "a"));
    }

    #[test]
    fn a_task_with_no_tab_passes_to_the_tab_that_still_has_a_captcha() {
        let mut ledger = Ledger::default();
        enter(&mut ledger, start(0, json!({}))).unwrap();
        ledger.close_episode(tab("a"), tab("b"));
        assert_eq!(["a", "b"].map(|id| is_running(&ledger, id)), [false, true]);
    }

    #[test]
    fn it_is_quiet_once_the_episode_is_closed_and_told_and_also_when_restored() {
        let mut ledger = Ledger::default();
        enter(&mut ledger, result(0, "failure", json!({}))).unwrap();
        ledger.close_episode(None, None);
        assert!(has_untold(&Ledger::restore(ledger.save(), Vec::new())));
        ledger.mark_told(None, 2, 100, &Settings::default());
        ledger.archive();
        assert!(ledger.is_quiet() && Ledger::restore(ledger.save(), Vec::new()).is_quiet());
    }
}
