//! What the gate has been told of one tab, and what the rules make of it. Nothing here asks the gate.

use super::page::{Captcha, Content, Page, Target};
use captcha_gate::detect::{Proof, Relation, Starts, WidgetState};
use captcha_gate::{Ms, Settings};

const TYPING_PAUSE_MS: Ms = 15_000;

/// How a widget stands, by the table "When a captcha is done".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Done,
    /// It solves itself once its form is used.
    Idle,
    /// It is solving itself, or somebody is typing.
    Busy,
    NeedsSomebody,
    /// The rules leave it open.
    Either,
}

#[derive(Clone, Debug)]
struct Seen {
    captcha: Captcha,
    /// When its state or its mark was first seen as it is.
    since: Ms,
    /// It was out of a reading and is back, so the gate may or may not remember it.
    has_returned: bool,
    said_done: bool,
    /// A solver or a resolver has finished since, so what is typed may be its whole answer.
    may_be_finished: bool,
    /// An action has filled in or sent its form, so a widget that solves itself should have begun.
    was_used: bool,
    /// It was displayed and unsolved at every reading until it was hidden.
    was_only_hidden: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Known {
    /// The last reading that succeeded.
    page: Option<Page>,
    failed: bool,
    seen: Vec<Seen>,
    was_replaced: bool,
    /// This document has shown its widgets before.
    had_widgets: bool,
    /// When the person said Done, perhaps of widgets that only a probe that begins later will see.
    unanswered_done: Option<Ms>,
    /// The same, for the end of a solver's or a resolver's work.
    unanswered_finish: Option<Ms>,
    /// A person has taken over, or a handoff has failed. Only Done may then make a typed answer ready.
    may_need_done: bool,
}

impl Known {
    pub fn read(&mut self, page: Option<&Page>, began: Ms, now: Ms) {
        self.failed = page.is_none();
        let Some(page) = page else { return };
        let is_same = self.page.as_ref().is_some_and(|last| last.document == page.document);
        self.was_replaced |= self.page.is_some() && !is_same;
        let before = std::mem::take(&mut self.seen);
        self.had_widgets = is_same && (self.had_widgets || !before.is_empty());
        for (index, captcha) in page.visible_captchas().iter().enumerate() {
            let before = before.get(index).filter(|_| is_same);
            let is_unchanged =
                |old: &&Seen| old.captcha.state == captcha.state && old.captcha.shown_mark() == captcha.shown_mark();
            let unchanged = before.filter(is_unchanged);
            self.seen.push(Seen {
                captcha: *captcha,
                since: unchanged.map_or(now, |old| old.since),
                has_returned: before.map_or(self.had_widgets, |old| old.has_returned),
                was_used: before.is_some_and(|old| old.was_used),
                said_done: self.unanswered_done.is_some() || before.is_some_and(|old| old.said_done),
                may_be_finished: self.unanswered_finish.is_some() || unchanged.is_some_and(|old| old.may_be_finished),
                was_only_hidden: captcha.hidden
                    && unchanged.is_some_and(|old| !old.captcha.hidden || old.was_only_hidden),
            });
        }
        self.page = Some(page.clone());
        self.unanswered_finish.take_if(|at| *at < began);
        if self.shows_captcha() {
            self.unanswered_done.take_if(|at| *at < began);
        }
    }

    pub fn use_form(&mut self, index: usize) {
        self.seen.get_mut(index).into_iter().for_each(|seen| seen.was_used = true);
    }

    pub fn hear_done(&mut self, now: Ms) {
        self.unanswered_done = Some(now);
        self.seen.iter_mut().for_each(|seen| seen.said_done = true);
    }

    pub fn hear_finish(&mut self, now: Ms) {
        self.unanswered_finish = Some(now);
        self.seen.iter_mut().for_each(|seen| seen.may_be_finished = true);
    }

    pub fn expect_done(&mut self) {
        self.may_need_done = true;
    }

    /// `None` if the latest reading failed.
    pub fn page(&self) -> Option<&Page> {
        self.page.as_ref().filter(|_| !self.failed)
    }

    pub fn content(&self) -> Option<Content> {
        self.page().filter(|page| !page.closed).map(|page| page.content)
    }

    pub fn has_shown_two_documents(&self) -> bool {
        self.was_replaced
    }

    pub fn is_closed(&self) -> bool {
        self.page().is_some_and(|page| page.closed)
    }

    /// The whole page was read, and every captcha on it holds its token.
    pub fn may_be_clear(&self) -> bool {
        let is_clear = |seen: &Seen| {
            let Captcha { state, hidden, starts, .. } = seen.captcha;
            state == WidgetState::Solved || (hidden && (!seen.was_only_hidden || starts == Starts::OnSubmit))
        };
        self.content() == Some(Content::Plain) && self.seen.iter().all(is_clear)
    }

    /// The standing of each widget that an action concerns.
    pub fn in_the_way(&self, target: Target, now: Ms, settings: &Settings) -> Vec<Standing> {
        let concerns = |(index, seen): &(usize, &Seen)| match target {
            Target::At(at, relation) => at == *index && matches!(relation, Relation::Sends | Relation::Widget),
            Target::LostField => false,
            Target::None | Target::Lost => seen.captcha.in_view && !seen.captcha.hidden,
        };
        let seen = self.seen.iter().enumerate().filter(|_| !self.failed);
        seen.filter(concerns).map(|(_, seen)| seen.standing(now, self.may_need_done, settings)).collect()
    }

    pub fn shows_captcha(&self) -> bool {
        self.content().is_some_and(Content::stops_acts) || !self.seen.is_empty()
    }
}

impl Seen {
    fn standing(&self, now: Ms, may_need_done: bool, settings: &Settings) -> Standing {
        let Captcha { state, starts, proof, hidden, .. } = self.captcha;
        // A widget can't be waited for without end, and the rules don't say for how long.
        let busy_for = |ms| if now < self.since + ms { Standing::Busy } else { Standing::Either };
        match (state, starts) {
            (WidgetState::Solved, _) => Standing::Done,
            _ if hidden && (!self.was_only_hidden || starts == Starts::OnSubmit) => Standing::Either,
            _ if self.has_returned
                && (starts != Starts::Manual || proof != Proof::Token || state == WidgetState::Working) =>
            {
                Standing::Either
            }
            _ if self.said_done && proof != Proof::Token => Standing::Either,
            (WidgetState::Typed, _) if self.may_be_finished => Standing::Either,
            (WidgetState::Typed, _) if now < self.since + TYPING_PAUSE_MS => Standing::Busy,
            (WidgetState::Typed, _) if may_need_done => Standing::Either,
            (WidgetState::Typed, _) => Standing::Done,
            (WidgetState::Working, _) => busy_for(settings.task_timeout_ms),
            (WidgetState::Unsolved, Starts::OnFocus | Starts::OnSubmit) if self.was_used => Standing::Either,
            (WidgetState::Unsolved, Starts::OnFocus | Starts::OnSubmit) => Standing::Idle,
            (WidgetState::Unsolved, Starts::OnLoad) => busy_for(settings.grace_ms),
            _ => Standing::NeedsSomebody,
        }
    }
}
