//! Matches an event to what is already recorded. Events may be lost, late, doubled or out of order.

use super::record::Record;
use super::records::Records;
use crate::model::{DropCause, Ms};

/// How far back an event with no id looks for its other half.
const PAIRING_WINDOW: usize = 64;

/// A reused challenge id is news only with a new task or a new outcome.
pub fn repeats_result(records: &Records, result: &Record, has_time: bool) -> bool {
    let repeats = |last: &Record| {
        let new_task = records.task_under(result.join).is_some_and(|task| task.began() > last.latest().order);
        last.status == result.status && !new_task && (last.told_before != 0 || !has_time)
    };
    records.result_under(result.key).is_some() || records.result_under(result.join).is_some_and(repeats)
}

/// Finds the other half of a task that has no id: the oldest that fits.
pub fn other_half(records: &Records, event: &Record, task_timeout_ms: Ms) -> Result<Option<usize>, DropCause> {
    let stamp = event.latest();
    let mut late = None;
    let mut fitting = None;
    for (index, task) in records.newest(PAIRING_WINDOW).filter(|(_, task)| task.anonymous && task.scope == event.scope)
    {
        if task.untrusted != event.untrusted || (event.scope.is_none() && !task.may_concern(event)) {
            continue;
        }
        let same_half = if event.ended.is_some() { task.ended } else { task.started };
        let same_status = event.ended.is_none() || task.status == event.status;
        if event.key.is_some() && same_status && same_half.is_some_and(|half| half.order == stamp.order) {
            return Err(DropCause::Duplicate);
        }
        let open = task.ended.is_none() && !task.released && stamp.at < task.deadline(task_timeout_ms);
        match (event.ended, task.started, task.ended) {
            (None, _, None) if open && event.scope.is_some() => return Err(DropCause::Duplicate),
            (None, None, Some(ended)) if ended.order >= stamp.order => fitting = fitting.or(Some(index)),
            (Some(_), Some(started), None) if started.order <= stamp.order && open => fitting = fitting.or(Some(index)),
            (Some(_), Some(started), None) if started.order <= stamp.order => late = Some(index),
            _ => {}
        }
    }
    if fitting.is_none() && records.task_index(event.key).is_some() {
        return Err(DropCause::Duplicate);
    }
    Ok(fitting.or(late))
}

/// The task that a sign of progress is about, if it has no result.
pub fn unfinished_task(records: &Records, progress: &Record) -> Option<usize> {
    let is_open = |task: &Record| task.ended.is_none() && task.untrusted == progress.untrusted;
    if !progress.anonymous {
        return records.task_index(progress.key).filter(|index| records.get(*index).is_some_and(is_open));
    }
    let fits = |task: &Record| task.anonymous && task.scope == progress.scope && task.may_concern(progress);
    let (index, _) = records.newest(PAIRING_WINDOW).filter(|(_, task)| fits(task) && is_open(task)).last()?;
    Some(index)
}

/// Of two results for one task the later stands, and of two at once the worse.
pub fn replaces_result(task: &Record, result: &Record) -> bool {
    let rank = |result: &Record| (result.latest().order, !result.succeeded(), result.status.clone());
    task.ended.is_none() || (task.status != result.status && rank(result) >= rank(task))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::samples::*;
    use crate::model::Event;
    use serde_json::json;

    fn half_of(records: &Records, event: Event) -> Result<Option<usize>, DropCause> {
        other_half(records, &record(event), TASK_TIMEOUT_MS)
    }

    #[test]
    fn a_result_with_no_id_ends_the_oldest_open_task_of_its_provider() {
        let starts = records([start(1, json!({ "provider": "turnstile" })), start(2, json!({})), start(3, json!({}))]);
        assert_eq!(half_of(&starts, result(9, "success", json!({}))), Ok(Some(1)));
        assert_eq!(half_of(&starts, result(0, "success", json!({}))), Ok(None));
    }

    #[test]
    fn a_task_past_its_deadline_is_taken_only_if_none_is_open() {
        let starts = records([start(0, json!({})), start(15_000, json!({}))]);
        assert_eq!(half_of(&starts, result(20_000, "success", json!({}))), Ok(Some(1)));
        assert_eq!(half_of(&records([start(0, json!({}))]), result(20_000, "success", json!({}))), Ok(Some(0)));
    }

    #[test]
    fn a_late_start_joins_the_result_that_followed_it() {
        let results = records([result(9, "success", json!({}))]);
        assert_eq!(half_of(&results, start(4, json!({}))), Ok(Some(0)));
        assert_eq!(half_of(&results, start(10, json!({}))), Ok(None));
    }

    #[test]
    fn a_copy_is_dropped_and_so_is_a_second_start_in_one_scope() {
        assert_eq!(half_of(&records([start(1, json!({}))]), start(1, json!({}))), Err(DropCause::Duplicate));
        let scoped = records([start(1, json!({ "scope": "a" }))]);
        assert_eq!(half_of(&scoped, start(2, json!({ "scope": "a" }))), Err(DropCause::Duplicate));
        assert_eq!(half_of(&scoped, start(2, json!({ "scope": "b" }))), Ok(None));
    }

    #[test]
    fn a_forged_result_ends_no_real_task() {
        let forged = result(9, "success", json!({ "untrusted": true }));
        assert_eq!(half_of(&records([start(1, json!({}))]), forged), Ok(None));
    }

    #[test]
    fn progress_is_about_a_task_that_has_no_result() {
        let tasks = records([result(1, "failure", json!({ "taskId": "a" })), start(2, json!({ "taskId": "b" }))]);
        let about = |id| unfinished_task(&tasks, &record(progress(3, json!({ "taskId": id }))));
        assert_eq!(["a", "b", "c"].map(about), [None, Some(1), None]);
    }

    #[test]
    fn a_told_challenge_id_is_news_again_only_with_a_new_outcome_or_task() {
        let ending = |at, status| record(challenge(at, status, json!({ "challengeId": "c" })));
        let mut records = Records::restore([Record { told_before: 2, ..ending(1, "solved") }].into(), 0, Vec::new());
        assert!(repeats_result(&records, &ending(9, "solved"), true));
        assert!(!repeats_result(&records, &ending(9, "failure"), true));
        records.push(record(start(5, json!({ "taskId": "t", "challengeId": "c" }))), TASK_TIMEOUT_MS);
        assert!(!repeats_result(&records, &ending(9, "solved"), true));
    }

    #[test]
    fn the_later_result_stands_and_of_two_at_once_the_worse() {
        let replaces = |old: (Ms, &str), new: (Ms, &str)| {
            replaces_result(&record(result(old.0, old.1, json!({}))), &record(result(new.0, new.1, json!({}))))
        };
        assert!(replaces((1, "failure"), (2, "success")) && replaces((1, "success"), (1, "failure")));
        assert!(!replaces((2, "success"), (1, "failure")) && !replaces((1, "failure"), (1, "success")));
        assert!(!replaces((1, "success"), (2, "success")));
    }
}
