//! Keeps a tab's episode in step with its actions.

use super::Tracker;
use crate::address::host;
use crate::form::Form;
use crate::formats::trace::{Entry, FormEntry};
use crate::gate::action::{Change, TabView};
use crate::gate::call::Due;
use crate::gate::calls::Calls;
use crate::gate::context::Context;
use crate::gate::io::Effect;
use crate::model::{AttemptEnd, Basis, CallKind, EpisodeEnd, FormNews, FormOutcome, Ms, Provider};
use crate::page::{PageStatus, Unread};

impl Tracker {
    pub fn outcome_awaited_until(&self) -> Option<Ms> {
        self.actions.awaited_until()
    }

    /// The page is a wall, and not just a form's puzzle.
    pub fn is_at_wall(&self) -> bool {
        self.status.is_covered() && self.actions.current(&self.page).is_none()
    }

    pub(super) fn has_closed_puzzle(&self, now: Ms) -> bool {
        self.actions.has_closed_puzzle(&TabView { now, status: &self.status, page: &self.page })
    }

    /// Shows the latest reading to the actions, and gives each call that is aimed at a form its action.
    pub(super) fn follow_actions(&mut self, calls: &Calls, cx: &mut Context) {
        let own_widgets = self.episode.as_ref().map(|episode| episode.own_widgets().widgets).unwrap_or_default();
        let tab = TabView { now: cx.now, status: &self.status, page: &self.page };
        let changes = self.actions.follow(calls, &tab, cx.settings().max_answers);
        for call in calls.ready() {
            let reading = self.page.current_reading();
            let form = call.sends().iter().chain(call.operates()).find_map(|id| reading?.form_of(id));
            // A wall's own form is the wall's affair.
            let is_puzzle = |form: &&Form| self.page.puzzle().is_some() && form.count_entries() > 0;
            self.actions.bind(call, form.filter(|form| !self.status.is_covered() || is_puzzle(form)), &tab);
        }
        for (change, form) in changes {
            let is_passed = !own_widgets.is_empty()
                && own_widgets.iter().all(|id| self.page.widget(id).is_some_and(|widget| widget.solved));
            match change {
                Change::Sent if is_passed => self.end_with_form(EpisodeEnd::Cleared, cx),
                Change::Sent => self.end_with_form(EpisodeEnd::Answered, cx),
                Change::Gone => self.end_with_form(EpisodeEnd::Left, cx),
                Change::Ended(AttemptEnd::Refused | AttemptEnd::Rejected) => {
                    if let Some(form) = &form {
                        self.page.note_refusal(form);
                    }
                }
                _ => {}
            }
        }
        let may_come_back = !self.status.stops_acts() && self.status != PageStatus::Unknown(Unread::ProbeFailed);
        if let Some(until) = self.actions.missing_until().filter(|_| may_come_back) {
            self.status = PageStatus::Settling { until };
        }
        self.report_attempts(cx);
    }

    /// The agent hears of the form instead.
    fn end_with_form(&mut self, why: EpisodeEnd, cx: &mut Context) {
        if self.episode.is_some() {
            let basis = if why == EpisodeEnd::Cleared { Basis::Page } else { Basis::Typed };
            self.end_episode(why, Some(basis), cx);
        }
    }

    /// A request for help, or an action with no known target, is taken to be for the form whose captcha holds it.
    pub(super) fn bind_calls_without_target(&mut self, calls: &Calls, cx: &Context) {
        let in_the_way = self.status.widget().filter(|_| self.situation(calls, cx).triggers_policy());
        let Some(form) = in_the_way.and_then(|widget| self.page.current_reading()?.form_of(&widget.id)) else { return };
        let tab = TabView { now: cx.now, status: &self.status, page: &self.page };
        for call in calls.ready() {
            // With nothing filled in, the action may be meant for the page behind the captcha.
            if call.kind == CallKind::Help || (call.has_unknown_target() && form.count_entries() > 0) {
                self.actions.bind(call, Some(form), &tab);
            }
        }
    }

    pub(super) fn answer_for_actions(&mut self, due: &Due, cx: &mut Context) -> Option<FormNews> {
        let news = self.actions.answer(due, &TabView { now: cx.now, status: &self.status, page: &self.page });
        self.report_attempts(cx);
        news
    }

    pub fn drop_actions(&mut self, cx: &mut Context) {
        self.actions.drop_all();
        self.report_attempts(cx);
    }

    fn report_attempts(&mut self, cx: &mut Context) {
        for ending in self.actions.take_endings() {
            if ending.was_asked {
                cx.outbox.push(Effect::AttemptEnded { action_id: cx.outbox.action_id(ending.action), end: ending.end });
            }
            let outcome = match ending.end {
                Some(AttemptEnd::Sent) => FormOutcome::Sent,
                Some(AttemptEnd::Unsent) => FormOutcome::Unsent,
                Some(AttemptEnd::Refused | AttemptEnd::Rejected) => FormOutcome::Refused,
                None => continue,
            };
            cx.outbox.trace(cx.now, || {
                Entry::Form(FormEntry {
                    action: ending.action,
                    attempt: ending.attempt,
                    outcome,
                    episode: ending.episode,
                    provider: ending.provider.filter(Provider::is_named).map(|provider| provider.id().into()),
                    tab: cx.tab.clone(),
                    host: self.page.address().and_then(host).map(String::from),
                })
            });
        }
    }
}
