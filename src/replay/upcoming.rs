//! The part of a recording that has been read and not yet played.

use super::moment::{Moment, Note};
use super::pages::look_alike;
use crate::gate::Input;
use crate::model::{Action, Decision, Event, EventType, Ms};
use crate::page::Reading;
use std::collections::VecDeque;

/// How many recorded inputs a player looks ahead.
const LOOKAHEAD: usize = 128;

#[derive(Default)]
pub struct Upcoming(VecDeque<Moment>);

pub fn is_success(event: &Event) -> bool {
    event.status.as_ref().is_some_and(|status| matches!(status.as_str(), "success" | "solved"))
}

fn lets_agent_act(moment: &Moment) -> bool {
    moment.notes.iter().any(|note| match note {
        Note::Verdict(entry) => entry.action != Action::Observe && entry.verdict.decision == Decision::Allow,
        _ => false,
    })
}

fn is_solver_report(moment: &Moment) -> bool {
    matches!(moment.input, Some(Input::Event { .. }))
}

impl Upcoming {
    pub fn push(&mut self, moment: Moment) {
        self.0.push_back(moment);
    }

    pub fn pop(&mut self) -> Option<Moment> {
        self.0.pop_front()
    }

    pub fn first(&self) -> Option<&Moment> {
        self.0.front()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= LOOKAHEAD
    }

    /// Whether the next reading is not like `last`, with no sign before it of when the page changed.
    pub fn changes_unannounced(&self, last: Option<&Reading>) -> bool {
        for moment in &self.0 {
            match &moment.input {
                Some(Input::Page { reading: Some(next), .. }) if last.is_some_and(|last| last.tab != next.tab) => {}
                Some(Input::Page { reading, .. }) => return !look_alike(last, reading.as_ref()),
                Some(Input::Changed(_)) => return false,
                _ if lets_agent_act(moment) => return false,
                _ => {}
            }
        }
        false
    }

    /// When a solver next reports. A task that starts after the agent has gone on is the agent's doing, and has none.
    pub fn next_solver_report(&self, mut has_gone_on: bool) -> Option<Ms> {
        for moment in &self.0 {
            match &moment.input {
                Some(Input::Event { event, .. }) if event.kind == EventType::SolveStarted && has_gone_on => break,
                Some(Input::Event { .. }) => return Some(moment.at),
                _ => has_gone_on |= lets_agent_act(moment),
            }
        }
        None
    }

    /// Takes that report out. Also gives the first reading after it, unless the agent was let act before that.
    pub fn take_solver_report(&mut self) -> (Option<Input>, Option<Reading>) {
        let mut report = None;
        let mut has_acted = false;
        for moment in &mut self.0 {
            if report.is_none() && is_solver_report(moment) {
                report = moment.input.take();
            } else if let (Some(_), Some(Input::Page { reading, .. })) = (&report, &moment.input) {
                return (report, if has_acted { None } else { reading.clone() });
            }
            has_acted |= lets_agent_act(moment);
        }
        (report, None)
    }
}
