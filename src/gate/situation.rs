//! All that a ruling depends on, and the facts that follow from it.

use super::action::{Actions, TabView};
use super::call::Call;
use super::calls::Calls;
use super::dismissal::Dismissal;
use super::episode::{Episode, Subject};
use super::handoff::{Handoff, HelpRequest};
use super::io::{Config, HandoffFacts};
use super::outbox::Outbox;
use crate::detect::Detection;
use crate::ledger::{Finding, Holds, Outcomes, TOKEN_DELAY_MS};
use crate::model::{CallKind, HoldCause, Ms, Policy, Presence, Provider, ReasonCode, Ruling, Settings, Stop, TabId};
use crate::page::{Concern, PageMemory, PageStatus, Role};

pub struct Situation<'a> {
    pub now: Ms,
    pub config: &'a Config,
    pub tab: Option<&'a TabId>,
    /// What solvers are doing on this tab, and what they have reported of it.
    pub holds: Holds<'a>,
    pub outcomes: Outcomes<'a>,
    /// A solver may yet announce a start.
    pub hears_solver: bool,
    /// An abort or a new session, which the agent must hear of whatever the page shows.
    pub order: Option<Stop>,
    /// The hourly limit allows another handoff.
    pub may_hand_off: bool,
    /// A handler is at work on another tab that may be this one.
    pub may_share_handler: bool,
    /// The wall keeps coming back after a person has worked on it.
    pub is_loop: bool,
    pub status: &'a PageStatus,
    pub page: &'a PageMemory,
    pub episode: Option<&'a Episode>,
    pub dismissal: Option<&'a Dismissal>,
    pub calls: &'a Calls,
    pub actions: &'a Actions,
    /// An episode has ended, and the agent has yet to hear it.
    pub has_all_clear: bool,
    /// A handler ran out of time at this very reading, which is therefore judged as strictly as those before it.
    pub handler_timed_out: bool,
}

impl Situation<'_> {
    pub fn settings(&self) -> &Settings {
        &self.config.settings
    }

    pub fn handoff(&self) -> Option<&Handoff> {
        self.episode.map(Episode::handoff)
    }

    pub fn view(&self) -> TabView<'_> {
        TabView { now: self.now, status: self.status, page: self.page }
    }

    /// The widgets that these calls need done.
    pub fn concern<'a>(&self, calls: impl IntoIterator<Item = &'a Call>) -> Concern {
        let mut concern = Concern::default();
        for call in calls {
            if self.actions.add_concern(call, &mut concern, &self.view()) {
                call.add_concern(&mut concern, self.page);
            }
        }
        concern
    }

    /// With no episode, a captcha that has only just gone is waited for only if its form went with it.
    pub fn waits_for_page(&self) -> bool {
        matches!(self.status, PageStatus::Loading { .. }) || self.actions.missing_until().is_some()
    }

    pub fn is_handed_off(&self) -> bool {
        self.handler_timed_out || self.handoff().is_some_and(Handoff::is_asked)
    }

    pub fn seen_at(&self) -> Option<Ms> {
        self.episode.and_then(Episode::seen_at)
    }

    /// The deadline of the oldest call that can't go on while the captcha remains.
    pub fn act_deadline(&self) -> Option<Ms> {
        self.calls.ready().find(|call| call.needs_page() && !self.can_pass(call)).map(Call::deadline)
    }

    /// Whether what is in the way of other calls is no concern of this one.
    pub fn can_pass(&self, call: &Call) -> bool {
        if self.status.widget().is_none_or(|widget| widget.role == Role::Aside) && !self.is_scrolled_away() {
            return self.may_send_typed_answer(call);
        }
        match call.kind {
            CallKind::Act if call.is_outdated(self.page) => true,
            CallKind::Act if call.has_unknown_target() && (self.is_handed_off() || self.is_scrolled_away()) => false,
            CallKind::Act | CallKind::After => {
                self.page.foremost_widget(&self.concern([call])).is_none_or(|widget| widget.role == Role::Aside)
            }
            _ => false,
        }
    }

    /// A wall with an answer in its box ends only when that is sent, which the person may leave to the agent.
    fn may_send_typed_answer(&self, call: &Call) -> bool {
        if !matches!(self.status, PageStatus::Wall(_)) {
            return false;
        }
        let sends_it =
            |call: &Call| !call.is_outdated(self.page) && call.sends().iter().any(|id| self.page.has_typed_answer(id));
        // A script can't be told to send it. Only after its `goto` may its next step happen to.
        let would_not_send = call.manner.is_passive || (call.manner.can_repeat && !self.actions.follows_navigation());
        match call.kind {
            CallKind::After if would_not_send => false,
            CallKind::After | CallKind::Help => self.page.has_unsent_answer() && !self.calls.ready().any(sends_it),
            _ => sends_it(call),
        }
    }

    pub fn lead(&self) -> Option<Finding> {
        self.outcomes.lead(&|_| true)
    }

    pub fn presence(&self, status: &PageStatus, provider: &Provider) -> Presence {
        self.page.presence(status, provider, &self.config.rules, self.seen_at().is_some())
    }

    /// The page's own detection or, where it sees nothing, the provider that the solver names.
    pub fn detection(&self) -> Detection {
        let mut detection = self.page.reading().map(|reading| reading.detection.clone()).unwrap_or_default();
        let named = |provider: &Provider| provider.is_named().then(|| provider.id().into());
        if let Some(widget) = self.status.widget().filter(|widget| widget.role == Role::Targeted) {
            // A page may have the widgets of several providers.
            detection.provider = Some(widget.id.provider.name().into());
        } else if let (false, Some(provider)) = (detection.detected, self.holds.newest_provider()) {
            detection = Detection { provider: named(provider), ..Detection::default() };
        }
        detection
    }

    pub fn help_request(&self, episode: u64, outbox: &Outbox) -> HelpRequest {
        let (step_id, step_index) = outbox.step();
        let action = self.actions.current(self.page);
        let facts = HandoffFacts {
            episode,
            episode_id: outbox.episode_id(episode),
            run_id: outbox.run_id().into(),
            step_index,
            step_id,
            url: self.page.reading().and_then(|reading| reading.url.clone().or(reading.address.clone())),
            tab: self.tab.cloned(),
            widget: self.page.puzzle().or(self.status.widget().and_then(|widget| widget.id.element)),
            captcha: self.detection(),
            action_id: action.map(|action| outbox.action_id(action.id())),
            attempt: action.map_or(1, |action| action.attempt()),
            max_attempts: self.settings().max_answers,
            time_left_ms: 0,
            follows_person: None,
        };
        HelpRequest { handlers: self.config.handlers.clone(), facts }
    }

    /// The wall shows nothing to operate, or did when the page could last be read.
    pub fn is_automatic_wall(&self) -> bool {
        self.page.reading().is_some_and(|reading| reading.automatic)
    }

    /// Under the policy `wait`, a widget holds only a call that is known to need it.
    pub fn triggers_policy(&self) -> bool {
        match self.status.widget() {
            Some(widget) if self.settings().policy == Policy::Wait => widget.role == Role::Targeted,
            _ => self.status.is_in_the_way(),
        }
    }

    pub fn calls_for_episode(&self) -> bool {
        let has_cause = self.status.is_refusal() || self.triggers_policy();
        (has_cause || self.episode.is_some() || self.holds.is_active()) && !self.is_dismissed()
    }

    /// The episode is not about what the page now shows or the calls ask, though its captcha never cleared.
    pub fn is_episode_left(&self) -> bool {
        let Self { status, page, calls, .. } = *self;
        let Some(episode) = self.episode else { return false };
        if episode.is_form_abandoned(status, page) || episode.is_wall_abandoned(status, page) {
            return true;
        }
        if episode.handoff().hold().is_some_and(|(_, until)| self.now < until) || self.holds.is_solving() {
            return false;
        }
        let asks_again = match episode.handoff().ending().map(|(stop, _)| stop) {
            _ if episode.subject() == Subject::Refusal => status.provider().is_some() && !status.is_refusal(),
            // The page has been loaded again after an error.
            Some(stop) if stop.reason == ReasonCode::PageUnknown => status.is_in_the_way(),
            Some(stop)
                if stop == Stop::block(ReasonCode::WaitTimeout) || stop == Stop::block(ReasonCode::HandlerError) =>
            {
                calls.asks_for_help_anew() && self.is_surely_not_cleared()
            }
            _ => false,
        };
        // The gate can't see such a captcha go, so its block doesn't last.
        let is_unseen_and_told = episode.subject() == Subject::Unseen && episode.has_blocked();
        let has_moved_on =
            episode.is_left_behind(status, page) || episode.is_about_another_form(&self.concern(calls.ready()), page);
        asks_again || is_unseen_and_told || (has_moved_on && !self.outcomes.has_untold())
    }

    /// The deadline that this ruling sets for the policy `wait`, which waits for `awaited` on this page.
    pub fn start_of_wait(&self, ruling: Ruling, awaited: Option<HoldCause>) -> Option<Ms> {
        let waits = match ruling {
            Ruling::Hold { cause, .. } => Some(cause) == awaited && self.status.busy_until().is_none(),
            _ => awaited.is_some() && ruling == Ruling::Stop(Stop::block(ReasonCode::WaitTimeout)),
        };
        if waits && self.settings().policy == Policy::Wait { self.act_deadline() } else { None }
    }

    pub fn is_dismissed(&self) -> bool {
        let applies =
            |dismissal: &Dismissal| self.status.is_known() || dismissal.has_subject() || self.holds.is_all_released();
        let is_solver_at_work = || self.solver_hold(&PageStatus::Unchecked).is_some_and(|(cause, _)| cause.is_work());
        self.dismissal.is_some_and(applies) && !is_solver_at_work()
    }

    /// A handler whose time is up has failed, unless the page has cleared or may be about to.
    pub fn has_handler_timed_out(&self) -> bool {
        let is_out_of_time = self.handoff().is_some_and(|handoff| handoff.is_out_of_time(self.now));
        is_out_of_time && !self.status.is_refusal() && self.is_surely_not_cleared()
    }

    pub fn is_scrolled_away(&self) -> bool {
        self.episode.is_some_and(|episode| episode.is_scrolled_away(self.status, self.page))
    }

    /// When the grace for a page that can't be read ends.
    pub fn unknown_grace_until(&self) -> Option<Ms> {
        Some(self.episode?.unknown_since()? + self.settings().grace_ms)
    }

    pub fn solver_hold(&self, status: &PageStatus) -> Option<(HoldCause, Ms)> {
        if let Some(hold) = self.holds.strongest(&|provider| self.presence(status, provider)) {
            return Some((hold.cause, hold.until));
        }
        if self.config.session.has_page || !status.is_in_the_way() {
            return None;
        }
        // A pushed report from before a success doesn't contradict it; the next one is on its way.
        let lead = self.lead().filter(|lead| lead.success && self.page.read_at() < lead.at)?;
        let until = lead.at + TOKEN_DELAY_MS.min(self.settings().grace_ms);
        (self.now < until).then_some((HoldCause::Result, until))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::model::{Request, TargetKind};
    use crate::page::samples::*;

    fn widget_in_the_way() -> Scene {
        let mut scene = Scene::of(form(&[widget(1)]));
        scene.status =
            PageStatus::Widget(scene.page.foremost_widget(&Concern { in_view: true, widgets: Vec::new() }).unwrap());
        scene
    }

    #[test]
    fn a_widget_is_no_concern_of_a_fill_or_of_check_after() {
        let requests =
            [Request { target: TargetKind::Fill, ..Request::default() }, kind(CallKind::After), Request::default()];
        let passes =
            |request| widget_in_the_way().judge(Policy::Callback, 0, |situation| situation.can_pass(&call(1, request)));
        assert_eq!(requests.map(passes), [true, true, false]);
    }

    #[test]
    fn a_widget_that_is_only_in_view_triggers_every_policy_but_wait() {
        let triggers = |policy| widget_in_the_way().judge(policy, 0, |situation| situation.triggers_policy());
        assert_eq!([Policy::Wait, Policy::Callback, Policy::Abort].map(triggers), [false, true, true]);
    }

    #[test]
    fn only_a_call_that_needs_the_page_sets_a_deadline() {
        let deadline = |call_kind| {
            let scene = Scene { calls: calls([kind(call_kind)]), ..Scene::of(wall(1)) };
            scene.judge(Policy::Callback, 0, |situation| situation.act_deadline())
        };
        assert_eq!([CallKind::After, CallKind::Navigate, CallKind::Observe].map(deadline), [Some(120_000), None, None]);
    }
}
