//! The calls that wait on one tab.

use super::call::{Call, Due, Fate};
use super::outbox::Outbox;
use super::timer::earlier;
use crate::formats::trace::HoldEntry;
use crate::model::{CallKind, HoldCause, Ms, Ruling, Stop};
use crate::page::{PageMemory, Reading};

/// One probe looks for at most this many targets.
const MAX_TARGETS: usize = 64;

#[derive(Clone, Debug)]
struct Waiting {
    call: Call,
    /// It is not ruled on until a probe has begun for it.
    awaits_probe: bool,
    /// It named no tab, and no report has said yet which one it is for.
    seeks_tab: bool,
}

/// What a call that is held waits in, on and for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wait {
    pub episode: Option<u64>,
    pub document: Option<u32>,
    pub task: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// Oldest first.
    waiting: Vec<Waiting>,
    /// No call reaches its limit before this. It is kept, since thousands may wait.
    next_limit: Option<Ms>,
}

impl Calls {
    pub fn iter(&self) -> impl Iterator<Item = &Call> {
        self.waiting.iter().map(|waiting| &waiting.call)
    }

    /// Those that a ruling applies to.
    pub fn ready(&self) -> impl Iterator<Item = &Call> {
        self.waiting.iter().filter(|waiting| !waiting.awaits_probe).map(|waiting| &waiting.call)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn any_awaits_probe(&self) -> bool {
        self.waiting.iter().any(|waiting| waiting.awaits_probe)
    }

    pub fn any_seeks_tab(&self) -> bool {
        self.waiting.iter().any(|waiting| waiting.seeks_tab)
    }

    pub fn oldest_since(&self) -> Option<Ms> {
        self.iter().next().map(|call| call.since)
    }

    pub fn next_deadline(&self) -> Option<Ms> {
        self.iter().next().map(Call::deadline)
    }

    pub fn next_limit(&self) -> Option<Ms> {
        self.next_limit
    }

    pub fn asks_for_help(&self) -> bool {
        self.ready().any(|call| call.kind == CallKind::Help)
    }

    /// By a call that has not waited for this captcha already.
    pub fn asks_for_help_anew(&self) -> bool {
        self.ready().any(|call| call.kind == CallKind::Help && !call.has_met_captcha())
    }

    /// The tab shows a wall, at which the calls that stay are waiting.
    pub fn note_wall(&mut self, page: &PageMemory) {
        self.waiting.iter_mut().for_each(|waiting| waiting.call.note_wall(page));
    }

    pub fn add(&mut self, call: Call, awaits_probe: bool, seeks_tab: bool) {
        self.next_limit = earlier(self.next_limit, call.limit());
        let index = self.waiting.partition_point(|waiting| waiting.call.since <= call.since);
        self.waiting.insert(index, Waiting { call, awaits_probe, seeks_tab });
    }

    /// A probe begins. Gives the calls whose targets it is to find, those that have had no probe first.
    pub fn begin_probe(&mut self) -> Vec<u64> {
        let is_new = |waiting: &&Waiting| waiting.awaits_probe;
        let targeted = self.waiting.iter().filter(|waiting| waiting.call.has_target());
        let in_order = targeted.clone().filter(is_new).chain(targeted.filter(|waiting| !is_new(waiting)));
        let ids: Vec<u64> = in_order.take(MAX_TARGETS).map(|waiting| waiting.call.id).collect();
        for waiting in &mut self.waiting {
            waiting.awaits_probe &= waiting.call.has_target() && !ids.contains(&waiting.call.id);
        }
        ids
    }

    /// The reading is of this tab, so the calls that it was made for are this tab's.
    pub fn note_reading(&mut self, reading: Option<&Reading>, stopped_on: Option<u32>) {
        for waiting in self.waiting.iter_mut().filter(|waiting| !waiting.awaits_probe) {
            waiting.seeks_tab = false;
            waiting.call.note_document(stopped_on);
            if let Some(reading) = reading {
                waiting.call.note_reading(reading);
            }
        }
    }

    /// The calls that a probe was made for, and that named no tab.
    pub fn take_those_seeking_tab(&mut self) -> Vec<Call> {
        let taken = self.waiting.extract_if(.., |waiting| waiting.seeks_tab && !waiting.awaits_probe);
        taken.map(|waiting| waiting.call).collect()
    }

    pub fn take_all(&mut self) -> Vec<Call> {
        std::mem::take(self).waiting.into_iter().map(|waiting| waiting.call).collect()
    }

    pub fn cancel(&mut self, id: u64, now: Ms, outbox: &mut Outbox) {
        if let Some(index) = self.waiting.iter().position(|waiting| waiting.call.id == id) {
            self.waiting.remove(index).call.count_held_time(now, outbox);
        }
    }

    pub fn extend_to(&mut self, deadline: Ms) {
        self.waiting.iter_mut().for_each(|waiting| waiting.call.extend_to(deadline));
    }

    pub fn postpone_limit(&mut self, to: Ms) {
        self.next_limit = Some(to);
    }

    pub fn take_past_limit(&mut self, now: Ms) -> Vec<Call> {
        let is_past = |waiting: &mut Waiting| waiting.call.limit().is_some_and(|at| at <= now);
        let past = self.waiting.extract_if(.., is_past).map(|waiting| waiting.call).collect();
        self.next_limit = self.iter().filter_map(Call::limit).min();
        past
    }

    /// Takes one ruling for each call that is ready. Holds those that theirs holds, and gives the others.
    pub fn apply(
        &mut self,
        rulings: &[Ruling],
        Wait { episode, document, task }: Wait,
        order: Option<Stop>,
        now: Ms,
        outbox: &mut Outbox,
    ) -> Vec<Due> {
        let mut rulings = rulings.iter().copied();
        let mut due = Vec::new();
        for Waiting { mut call, awaits_probe, seeks_tab } in std::mem::take(self).waiting {
            let Some(ruling) = (if awaits_probe { None } else { rulings.next() }) else {
                self.add(call, awaits_probe, seeks_tab);
                continue;
            };
            match call.fate(ruling, now, order) {
                Fate::Allow => due.push(Due { call, stop: None, ruling }),
                Fate::Stop(stop) => due.push(Due { call, stop: Some(stop), ruling }),
                Fate::Wait(cause) => {
                    let task = task.filter(|_| HoldCause::is_solver(cause));
                    call.hold(HoldEntry { call: call.id, cause, episode, task }, now, outbox);
                    call.note_document(document);
                    if call.limit().is_some_and(|at| at <= now) {
                        due.push(call.leave_early(ruling));
                    } else {
                        self.add(call, false, seeks_tab);
                    }
                }
            }
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::model::{Request, TargetKind};

    #[test]
    fn a_probe_takes_a_bounded_number_of_targets_and_the_next_takes_the_rest_first() {
        let mut calls = Calls::default();
        for id in 1..=65 {
            calls.add(call(id, Request { target: TargetKind::Other, ..Request::default() }), true, false);
        }
        assert_eq!((calls.begin_probe().len(), calls.ready().count()), (MAX_TARGETS, MAX_TARGETS));
        assert_eq!((calls.begin_probe()[0], calls.any_awaits_probe()), (65, false));
    }

    #[test]
    fn a_hold_keeps_those_that_wait_for_it_until_their_limit() {
        let impatient = Request { max_hold_ms: Some(500), ..Request::default() };
        let mut calls = calls([kind(CallKind::Act), kind(CallKind::Navigate), impatient]);
        let hold = Ruling::Hold { cause: HoldCause::Wall, until: 9_000 };
        let due = calls.apply(&[hold; 3], Wait::default(), None, 0, &mut outbox());
        assert_eq!((due.len(), due[0].call.id, calls.next_limit()), (1, 2, Some(500)));
        assert_eq!([499, 500].map(|now| calls.take_past_limit(now).len()), [0, 1]);
        assert_eq!((calls.iter().count(), calls.next_limit()), (1, None));
    }
}
