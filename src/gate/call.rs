//! One waiting call: what it is aimed at, and what a ruling means for it.

use super::decide::Caller;
use super::io::Effect;
use super::outbox::Outbox;
use crate::detect::Relation;
use crate::formats::trace::{Entry, HoldEntry, VerdictEntry};
use crate::model::{
    Basis, CallKind, Decision, HoldCause, Manner, Ms, ReasonCode, Request, Ruling, Settings, Stop, TabId, TargetKind,
    Verdict,
};
use crate::page::{Concern, PageMemory, Reading, WidgetId};

/// How long an `observe` call waits for a probe before it passes without one.
const OBSERVE_WAIT_MS: Ms = 100;

/// The widgets that a call's target was found to concern, in one document.
#[derive(Clone, Debug, Default)]
struct Aim {
    document: Option<u32>,
    /// It sends their form.
    sends: Vec<WidgetId>,
    /// It is aimed at them.
    operates: Vec<WidgetId>,
    /// It fills in their form.
    fills: Vec<WidgetId>,
}

/// Where the tab was when a call first waited at a wall.
#[derive(Clone, Copy, Debug)]
struct WallMark {
    document: Option<u32>,
    departures: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub id: u64,
    pub kind: CallKind,
    pub since: Ms,
    pub by_model: bool,
    pub manner: Manner,
    target: TargetKind,
    /// No hold lasts past this.
    deadline: Ms,
    max_hold_ms: Option<Ms>,
    /// The document that it waited on, or that the agent was stopped on before.
    document: Option<u32>,
    wall: Option<WallMark>,
    aim: Option<Aim>,
    hold: Option<HoldEntry>,
    /// It has been held for more than a loading page.
    met_captcha: bool,
}

/// A call that is to be answered now. With no stop, it is allowed.
pub struct Due {
    pub call: Call,
    pub stop: Option<Stop>,
    /// What it faced.
    pub ruling: Ruling,
}

pub enum Fate {
    Allow,
    Stop(Stop),
    Wait(HoldCause),
}

impl Call {
    pub fn new(id: u64, request: &Request, now: Ms, settings: &Settings) -> Self {
        Self {
            id,
            kind: request.kind,
            since: now,
            by_model: request.by_model,
            manner: request.manner,
            target: if request.kind == CallKind::Act { request.target } else { TargetKind::None },
            deadline: now + settings.timeout_ms,
            max_hold_ms: request.max_hold_ms.or(settings.max_hold_ms),
            document: None,
            wall: None,
            aim: None,
            hold: None,
            met_captcha: false,
        }
    }

    pub fn held_for(&self) -> Option<HoldCause> {
        self.hold.as_ref().map(|hold| hold.cause)
    }

    pub fn has_met_captcha(&self) -> bool {
        self.met_captcha
    }

    pub fn has_target(&self) -> bool {
        self.target != TargetKind::None
    }

    /// It sends no form, wherever it lands.
    pub fn only_fills(&self) -> bool {
        self.target == TargetKind::Fill
    }

    /// It is the check after an action.
    pub fn asks_for_outcome(&self) -> bool {
        self.kind == CallKind::After && !self.manner.is_passive
    }

    pub fn caller(&self) -> Caller {
        match (self.manner.can_repeat, self.by_model) {
            (true, _) => Caller::Script,
            (_, true) => Caller::Model,
            _ => Caller::ByHand,
        }
    }

    /// Until when it waits for a loading page with no sign of a captcha, if not for as long as that page may take.
    /// A script's driver does its own waiting.
    pub fn patience(&self, page: &PageMemory) -> Option<Ms> {
        match self.manner {
            Manner { is_impatient: true, .. } => Some(self.since),
            Manner { can_repeat: true, .. } | Manner { is_passive: true, .. } => page.stalled_at(),
            _ => None,
        }
    }

    pub fn note_wall(&mut self, page: &PageMemory) {
        self.wall.get_or_insert(WallMark { document: page.document(), departures: page.departures() });
    }

    pub fn has_left_wall(&self, page: &PageMemory) -> bool {
        self.needs_page() && self.wall.is_some_and(|wall| page.has_departed(wall.departures))
    }

    /// The first page that it found was a wall, which has since given way.
    pub fn has_seen_wall_go(&self, page: &PageMemory) -> bool {
        self.wall.is_some_and(|wall| wall.document == self.document && page.has_replaced(wall.document))
    }

    /// What such a call faces depends on a reading that begins after it.
    pub fn needs_own_reading(&self) -> bool {
        self.has_target() || matches!(self.kind, CallKind::After | CallKind::Help)
    }

    /// Such a call can start a handler, and is stopped by a block.
    pub fn needs_page(&self) -> bool {
        matches!(self.kind, CallKind::Act | CallKind::After | CallKind::Help)
    }

    pub fn deadline(&self) -> Ms {
        self.deadline
    }

    pub fn extend_to(&mut self, deadline: Ms) {
        self.deadline = self.deadline.max(deadline);
    }

    /// `maxHoldMs` cuts a hold short, and never a first probe: a slow page would otherwise block every call.
    pub fn limit(&self) -> Option<Ms> {
        match self.hold {
            Some(_) => self.max_hold_ms.map(|hold| self.since + hold),
            None => (self.kind == CallKind::Observe).then_some(self.since + OBSERVE_WAIT_MS),
        }
    }

    pub fn document(&self) -> Option<u32> {
        self.document
    }

    /// Only the first that is known counts.
    pub fn note_document(&mut self, document: Option<u32>) {
        self.document = self.document.or(document);
    }

    /// A model chose the action for a page that is gone.
    pub fn is_outdated(&self, page: &PageMemory) -> bool {
        self.by_model && self.kind == CallKind::Act && page.has_replaced(self.document)
    }

    /// A target stays related to a widget, since a person at work may move the focus or hide the button.
    pub fn note_reading(&mut self, reading: &Reading) {
        self.aim.take_if(|aim| aim.document != reading.document);
        let Some((_, relations)) = reading.targets.iter().find(|(call, _)| *call == self.id) else { return };
        let before = self.aim.take().unwrap_or_default();
        let mut aim = Aim { document: reading.document, ..Aim::default() };
        for (widget, relation) in reading.widgets.iter().zip(relations) {
            let id = widget.id();
            let is_named = id.element.is_some();
            if *relation == Relation::Sends || (is_named && before.sends.contains(&id)) {
                aim.sends.push(id);
            } else if *relation == Relation::Widget || (is_named && before.operates.contains(&id)) {
                aim.operates.push(id);
            } else if *relation == Relation::Fills {
                aim.fills.push(id);
            }
        }
        self.aim = Some(aim);
    }

    pub fn sends(&self) -> &[WidgetId] {
        self.aim.as_ref().map_or(&[], |aim| &aim.sends)
    }

    /// The widgets whose form it fills in or sends.
    pub fn forms_used(&self) -> Vec<WidgetId> {
        self.aim.iter().flat_map(|aim| aim.fills.iter().chain(&aim.sends)).cloned().collect()
    }

    pub fn operates(&self) -> &[WidgetId] {
        self.aim.as_ref().map_or(&[], |aim| &aim.operates)
    }

    /// The action may send any form, for all that is known.
    pub fn has_unknown_target(&self) -> bool {
        self.kind == CallKind::Act && self.aim.is_none() && self.target != TargetKind::Fill
    }

    /// The action may take the agent to another page.
    pub fn may_navigate(&self) -> bool {
        self.kind == CallKind::Navigate || self.target == TargetKind::Other
    }

    pub fn add_concern(&self, concern: &mut Concern, page: &PageMemory) {
        if !self.is_outdated(page) {
            concern.add(self.has_unknown_target(), self.sends());
            concern.add(false, self.operates());
        }
    }

    /// Leaving a page waits only for somebody who is working on it, and reading it only for a person.
    pub fn waits_for(&self, cause: HoldCause) -> bool {
        match self.kind {
            CallKind::Act | CallKind::After | CallKind::Help => true,
            CallKind::Navigate => cause.is_work(),
            CallKind::Observe => cause == HoldCause::Person,
        }
    }

    pub fn fate(&self, ruling: Ruling, now: Ms, pending_stop: Option<Stop>) -> Fate {
        let must_abort = pending_stop.is_some_and(|stop| stop.decision == Decision::Abort);
        match ruling {
            Ruling::Stop(stop) if self.needs_page() => Fate::Stop(stop),
            Ruling::Divert { reason, .. } if self.needs_page() => Fate::Stop(Stop::block(reason)),
            // It is short, and the captcha was done in time.
            Ruling::Hold { cause: cause @ HoldCause::Form, .. } => Fate::Wait(cause),
            Ruling::Stop(stop) if self.kind == CallKind::Navigate && must_abort => Fate::Stop(stop),
            Ruling::Hold { cause, .. } if self.waits_for(cause) && now < self.deadline => Fate::Wait(cause),
            Ruling::Hold { cause: HoldCause::Queue, .. } if self.needs_page() => {
                Fate::Stop(Stop::block(ReasonCode::Queue))
            }
            // A captcha may first show at the deadline.
            Ruling::Hold { cause, .. }
                if self.needs_page() && (cause < HoldCause::PageLoad || !self.may_pass_unanswered()) =>
            {
                Fate::Stop(Stop::block(ReasonCode::WaitTimeout))
            }
            _ => Fate::Allow,
        }
    }

    /// A page that is only slow is no reason to call an action that has run a failure.
    fn may_pass_unanswered(&self) -> bool {
        match self.kind {
            CallKind::Observe => self.hold.is_none(),
            CallKind::After => !self.met_captcha,
            _ => false,
        }
    }

    /// The call ends before its page is ruled on.
    pub fn leave_early(self, ruling: Ruling) -> Due {
        let stop = (!self.may_pass_unanswered()).then_some(Stop::block(ReasonCode::StillWaiting));
        Due { call: self, stop, ruling }
    }

    /// No call that waited on a closed tab is run. One that has only just come is left to the driver's own error.
    pub fn leave_closed_tab(self, had_episode: bool) -> Due {
        let is_stopped = match self.kind {
            CallKind::Act => had_episode || self.hold.is_some(),
            CallKind::Help => true,
            _ => self.met_captcha,
        };
        let stop = is_stopped.then_some(Stop::block(ReasonCode::TabClosed));
        Due { call: self, stop, ruling: stop.map_or(Ruling::Allow(Basis::Unverified), Ruling::Stop) }
    }

    pub fn hold(&mut self, entry: HoldEntry, now: Ms, outbox: &mut Outbox) {
        if !self.met_captcha && (entry.cause < HoldCause::PageLoad || entry.episode.is_some()) {
            self.met_captcha = true;
            outbox.stats_mut().holds += 1;
            outbox.push(Effect::Held { call: self.id });
        }
        // A hold that began before its episode did is the same hold.
        let is_same = |old: &HoldEntry| *old == HoldEntry { episode: old.episode.and(entry.episode), ..entry };
        if !self.hold.as_ref().is_some_and(is_same) {
            outbox.trace(now, || Entry::Hold(entry.clone()));
        }
        self.hold = Some(entry);
    }

    pub fn count_held_time(&self, now: Ms, outbox: &mut Outbox) {
        if self.met_captcha {
            outbox.stats_mut().held_ms += (now - self.since).unsigned_abs();
        }
    }

    pub fn answer(
        &self,
        mut verdict: Verdict,
        tab: Option<&TabId>,
        episode: Option<u64>,
        now: Ms,
        outbox: &mut Outbox,
    ) {
        verdict.held_ms = now - self.since;
        self.count_held_time(now, outbox);
        outbox.trace(now, || {
            Entry::Verdict(VerdictEntry {
                call: self.id,
                action: self.kind.action(),
                kind: Some(self.kind),
                tab: tab.cloned(),
                episode: episode.or(self.hold.as_ref().and_then(|hold| hold.episode)),
                verdict: verdict.clone(),
            })
        });
        outbox.push(Effect::Verdict { call: self.id, verdict: Box::new(verdict) });
    }
}

impl Due {
    /// It faced nothing that concerns it.
    pub fn has_passed(&self) -> bool {
        matches!(self.ruling, Ruling::Allow(_) | Ruling::Divert { .. })
    }

    /// A notice about the page is of no use to an agent that is leaving it. A model hears it after its action.
    pub fn takes_notices(&self) -> bool {
        let hears_after = self.call.by_model && self.call.kind == CallKind::Act;
        matches!(self.ruling, Ruling::Allow(_)) && self.call.kind != CallKind::Navigate && !hears_after
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::page::samples::*;

    #[test]
    fn leaving_waits_only_for_work_and_reading_only_for_a_person() {
        let waits = |call_kind| {
            [HoldCause::Person, HoldCause::Solver, HoldCause::Wall]
                .map(|cause| call(1, kind(call_kind)).waits_for(cause))
        };
        assert_eq!(waits(CallKind::Act), [true, true, true]);
        assert_eq!(waits(CallKind::Navigate), [true, true, false]);
        assert_eq!(waits(CallKind::Observe), [true, false, false]);
    }

    #[test]
    fn at_its_deadline_an_act_is_stopped_and_a_navigation_goes() {
        let hold = Ruling::Hold { cause: HoldCause::Solver, until: 200_000 };
        let fate = |call_kind, now| call(1, kind(call_kind)).fate(hold, now, None);
        assert!(matches!(fate(CallKind::Act, 119_999), Fate::Wait(HoldCause::Solver)));
        assert!(matches!(fate(CallKind::Act, 120_000), Fate::Stop(Stop { reason: ReasonCode::WaitTimeout, .. })));
        assert!(matches!(fate(CallKind::Navigate, 120_000), Fate::Allow));
    }

    #[test]
    fn a_target_keeps_its_widget_within_one_document() {
        let aimed = |relation| Reading { targets: vec![(1, vec![relation])], ..form(&[widget(1)]) };
        let mut call = call(1, Request { target: TargetKind::Other, ..Request::default() });
        assert!(call.has_unknown_target());
        call.note_reading(&aimed(Relation::Sends));
        call.note_reading(&aimed(Relation::Elsewhere));
        assert_eq!(call.sends(), [widget(1).id()]);
        call.note_reading(&article(2));
        assert!(call.has_unknown_target());
    }

    #[test]
    fn only_a_models_act_is_outdated_by_another_document() {
        let is_outdated = |by_model, document| {
            let mut call = call(1, Request { by_model, ..Request::default() });
            call.note_document(Some(1));
            call.note_document(Some(document));
            call.is_outdated(&seen(article(document)).1)
        };
        assert_eq!([is_outdated(true, 2), is_outdated(true, 1), is_outdated(false, 2)], [true, false, false]);
    }
}
