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
