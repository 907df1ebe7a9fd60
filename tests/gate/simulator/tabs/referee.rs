//! Reads a browser's log, and holds the gate to the rules in docs/verdicts.md. Where they leave a choice, any passes.

use super::account::{CallAccount, Placement, TabAccount};
use super::browser::{Logged, Look};
use super::known::Standing;
use super::page::{Captcha, Content, TABS, Target};
use super::scenario::{Call, Says};
use captcha_gate::detect::Relation;
use captcha_gate::detect::WidgetState;
use captcha_gate::*;
use std::collections::{BTreeMap, BTreeSet};

/// How long a call may wait for sources that poll.
const REFRESH_MS: Ms = 2_000;
const CONFIRM_MS: Ms = 1_000;
/// A person who has completed a wall's widget gets this long to press its button.
const WALL_BUTTON_MS: Ms = 5_000;
const WORKING_MS: Ms = 60_000;

pub struct Referee<'a> {
    settings: &'a Settings,
    now: Ms,
    tabs: [TabAccount; TABS.len()],
    waiting: BTreeMap<u64, CallAccount>,
    asked: BTreeSet<(String, u32)>,
    /// Another tab than the first has been used.
    uses_tabs: bool,
    has_report: bool,
    /// A person who is at work gets more time, and a next handler keeps its share.
    person_has_until: Ms,
}

impl<'a> Referee<'a> {
    pub fn judge(log: &[(Ms, Logged)], settings: &'a Settings) {
        let (tabs, waiting, asked) = Default::default();
        let mut referee =
            Self { settings, now: 0, tabs, waiting, asked, uses_tabs: false, has_report: false, person_has_until: 0 };
        for (now, entry) in log {
            referee.now = *now;
            referee.read(entry);
        }
    }

    fn read(&mut self, entry: &Logged) {
        let (now, settings) = (self.now, self.settings);
        match *entry {
            Logged::Called { id, call, tab } => self.on_call(id, call, tab),
            Logged::Cancelled(id) => _ = self.waiting.remove(&id),
            Logged::Looked(ref look) => self.on_look(look),
            Logged::FrontChanged => {
                self.uses_tabs = true;
                self.lose_calls(|call| call.call.tab.is_none() && (!call.was_read || call.is_ambiguous()));
            }
            Logged::Held(id, cause) => self.on_hold(id, cause),
            Logged::Answered(id, ref verdict) => self.on_verdict(id, verdict),
            Logged::Asked { tab, ref episode, handler } => self.on_ask(tab, episode, handler),
            Logged::AskEnded { tab, why } => self.on_ask_ended(tab, why),
            Logged::Said(tab, says) => {
                self.tabs[tab].hear(says, now);
                if says == Says::Working {
                    self.person_has_until = self.person_has_until.max(now + settings.timeout_ms) + WORKING_MS;
                }
            }
            Logged::SolverStarted(named) => {
                // Until a report has named a tab, the gate can't tell that a solve is another's.
                for (index, tab) in self.tabs.iter_mut().enumerate() {
                    tab.had_solver |= named.is_none_or(|named| named == index);
                    tab.may_take_any_solve |= !self.has_report;
                    tab.solves.extend((named == Some(index)).then_some(now + settings.task_timeout_ms));
                }
            }
            Logged::SolverEnded(named) => {
                named.into_iter().for_each(|tab| self.tabs[tab].solves.clear());
                self.tabs.iter_mut().filter(|tab| tab.had_solver).for_each(|tab| tab.known.hear_finish(now));
            }
            Logged::Restarted => {
                self.waiting.clear();
                // Another process may have other ids for the tabs, so a restored solve holds a tab that is new to it.
                let had_solver = self.tabs.iter().any(|tab| tab.had_solver);
                for tab in &mut self.tabs {
                    tab.is_asking = false;
                    tab.had_solver |= had_solver && (tab.known.page().is_none() || tab.known.is_closed());
                }
            }
        }
    }

    fn on_call(&mut self, id: u64, call: Call, tab: usize) {
        self.uses_tabs |= tab > 0;
        self.tabs[tab].may_hide_captcha |= call.kind == CallKind::Help;
        let placement = if call.tab.is_none() && self.uses_tabs { Placement::Pending } else { Placement::Known };
        self.waiting.insert(id, CallAccount::new(call, tab, placement, self.now));
    }

    fn on_look(&mut self, look: &Look) {
        self.has_report |= look.page.is_some();
        // Such a failure names no tab, so the gate may put it down to any.
        if look.page.is_none() && !look.is_named && self.uses_tabs {
            self.tabs.iter_mut().for_each(|tab| tab.may_have_failed = true);
            return self.lose_calls(|_| true);
        }
        let tab = &mut self.tabs[look.tab];
        tab.read(look, self.now);
        for (id, call) in self.waiting.iter_mut().filter(|(_, call)| call.tab == look.tab) {
            call.read(*id, look, tab, self.now, self.settings);
        }
    }

    fn lose_calls(&mut self, is_lost: impl Fn(&CallAccount) -> bool) {
        for call in self.waiting.values_mut().filter(|call| is_lost(call)) {
            call.placement = Placement::Lost;
            self.tabs.iter_mut().for_each(|tab| tab.may_hide_captcha |= call.call.kind == CallKind::Help);
        }
    }

    /// Whether the rules let anything hold or stop this call.
    fn has_cause(&self, call: &CallAccount) -> bool {
        let tab = &self.tabs[call.tab];
        // Such a call could spoil the work of somebody who has been asked.
        let may_concern_handoff = match call.call.kind {
            CallKind::Act => tab.asks > 0 && matches!(call.call.target, Target::None | Target::Lost),
            kind => tab.asks > 0 && kind == CallKind::Navigate,
        };
        call.had_cause || tab.had_solver || tab.may_hide_captcha || tab.has_heard(Says::Working) || may_concern_handoff
    }

    fn on_hold(&mut self, id: u64, cause: HoldCause) {
        let call = &self.waiting[&id];
        if call.is_ambiguous() || call.own_looks == 0 || cause == HoldCause::PageLoad {
            return;
        }
        // A captcha that has just gone must stay away for a moment.
        let tab = &self.tabs[call.tab];
        let is_solved = |captcha: &Captcha| captcha.state == WidgetState::Solved && !captcha.hidden;
        let may_press = tab.asks > 0 && tab.known.page().is_some_and(|page| page.captchas.iter().any(is_solved));
        let confirm_ms = if may_press { WALL_BUTTON_MS } else { 2 * CONFIRM_MS };
        let is_confirming = call.probed_at < call.since + REFRESH_MS + confirm_ms;
        assert!(
            self.has_cause(call) || is_confirming,
            "a call is held for nothing: {cause:?} at {}, {call:?}",
            self.now
        );
        if call.had_cause && call.held_on.is_none() {
            let document = self.tabs[call.tab].document();
            self.waiting.get_mut(&id).unwrap().held_on = document;
        }
    }

    fn on_verdict(&mut self, id: u64, verdict: &Verdict) {
        let call = self.waiting.remove(&id).unwrap();
        let complaint = self.bound(&call, verdict).and_then(|()| {
            if call.is_ambiguous() {
                return Ok(());
            }
            self.claims(&call, verdict)?;
            if verdict.decision == Decision::Allow {
                self.allowed(&call, verdict)
            } else {
                self.stopped(&call, verdict)
            }
        });
        if let Err(complaint) = complaint {
            panic!("{complaint}: call {id} at {}, {verdict:?}, {call:?}", self.now);
        }
        if verdict.page == PageState::Clear && !call.is_ambiguous() {
            self.tabs[call.tab].has_shown_captcha = self.tabs[call.tab].known.shows_captcha();
        }
        if let (Decision::Allow, Target::At(index, Relation::Fills | Relation::Sends)) =
            (verdict.decision, call.call.target)
        {
            for (_, tab) in self.tabs.iter_mut().enumerate().filter(|(at, _)| call.is_ambiguous() || *at == call.tab) {
                tab.known.use_form(index);
            }
        }
    }

    fn bound(&self, call: &CallAccount, verdict: &Verdict) -> Ruled {
        let Settings { timeout_ms, probe_timeout_ms, .. } = *self.settings;
        require(verdict.held_ms == self.now - call.since, "heldMs is wrong")?;
        let until = (call.since + timeout_ms).max(self.person_has_until) + 2 * probe_timeout_ms + REFRESH_MS;
        require(self.now <= until, "a call outlasted its bound")?;
        let is_explained = verdict.reason_code.is_some() && verdict.message.is_some();
        require(is_explained == (verdict.decision != Decision::Allow), "a reason is missing or needless")
    }

    fn claims(&self, call: &CallAccount, verdict: &Verdict) -> Ruled {
        let tab = &self.tabs[call.tab];
        require(verdict.page != PageState::Clear || tab.known.may_be_clear(), "a page that isn't clear was called so")?;
        let says_changed = verdict.page_changed == Some(true) || verdict.reason_code == Some(ReasonCode::PageChanged);
        require(!says_changed || tab.known.has_shown_two_documents(), "the page is said to have changed, and has not")
    }

    fn allowed(&self, call: &CallAccount, verdict: &Verdict) -> Ruled {
        let tab = &self.tabs[call.tab];
        let content = tab.known.content();
        match call.call.kind {
            CallKind::Act => {}
            CallKind::After if call.own_looks > 0 => {
                return require(!content.is_some_and(Content::stops_acts), "checkAfter passed over a wall");
            }
            CallKind::After => return require(verdict.page != PageState::Clear, "checkAfter told of the page before"),
            _ => return Ok(()),
        }
        if tab.known.is_closed() {
            return require(call.held_on.is_none(), "a held act ran though its tab had closed");
        }
        require(call.own_looks > 0 || (call.call.target == Target::None && call.was_probed), "an act ran unchecked")?;
        require(!content.is_some_and(Content::stops_acts), "an act ran at a wall")?;
        require(tab.solves.iter().all(|until| self.now >= *until), "an act ran in mid-solve")?;

        let faces = call.faces(tab, self.now, self.settings);
        let policy_applies = call.has_known_target() || self.settings.policy != Policy::Wait;
        require(!policy_applies || !faces.contains(&Standing::NeedsSomebody), "an act ran at an unsolved widget")?;
        require(
            !call.has_known_target() || !faces.contains(&Standing::Busy),
            "a form was sent while its widget worked",
        )?;

        let Some(held_on) = call.held_on else { return Ok(()) };
        if tab.document().is_some_and(|document| document != held_on) {
            require(!call.call.by_model, "a model's held act ran on another document")?;
            require(verdict.page_changed == Some(true), "a script was not told that the page had changed")?;
        }
        Ok(())
    }

    fn stopped(&self, call: &CallAccount, verdict: &Verdict) -> Ruled {
        let tab = &self.tabs[call.tab];
        let content = tab.known.content();
        let is_true = match verdict.reason_code.unwrap() {
            ReasonCode::PageChanged => call.call.by_model && call.call.kind == CallKind::Act,
            ReasonCode::TabClosed => self.tabs.iter().any(|tab| tab.known.is_closed()),
            ReasonCode::AlreadyAnswered => matches!(call.call.target, Target::At(_, Relation::Widget)),
            ReasonCode::NoHandler => call.call.kind == CallKind::Help && self.settings.policy != Policy::Callback,
            ReasonCode::Declined => tab.has_heard(Says::Decline) && self.has_cause(call),
            ReasonCode::HandlerError => tab.has_heard(Says::Error) && self.has_cause(call),
            ReasonCode::Loop => tab.asks > 0 && self.has_cause(call),
            ReasonCode::RateLimited => content == Some(Content::RateLimit),
            ReasonCode::SiteBlocked => content == Some(Content::Refusal),
            ReasonCode::Queue => content == Some(Content::Queue),
            // It may leave before its page is read, and go by what was known.
            ReasonCode::StillWaiting if call.own_looks == 0 => true,
            // A captcha that has gone must stay away for a moment.
            ReasonCode::StillWaiting if tab.has_shown_captcha && verdict.page == PageState::Unknown => true,
            _ => self.has_cause(call),
        };
        require(is_true, "a call was stopped for a reason that doesn't hold")?;

        let is_at_wall = content == Some(Content::Wall)
            && tab.wall_since.is_some_and(|since| since + self.settings.grace_ms + REFRESH_MS < self.now);
        let needed_somebody = is_at_wall && self.settings.policy == Policy::Callback && !tab.had_solver;
        let gave_up = verdict.reason_code == Some(ReasonCode::WaitTimeout) && call.held_on.is_some();
        require(!(needed_somebody && gave_up) || tab.asks > 0, "a call timed out at a wall, and nobody was asked")
    }

    fn on_ask(&mut self, index: usize, episode: &str, handler: u32) {
        assert!(!self.tabs[index].is_asking, "two handlers work on tab {index} at {}", self.now);
        let is_first = self.asked.insert((episode.into(), handler));
        if let Err(complaint) = self.may_ask(index, handler, is_first) {
            panic!("{complaint}: tab {index} at {}, {:?}", self.now, self.tabs[index]);
        }
        let tab = &mut self.tabs[index];
        tab.is_asking = true;
        tab.asks += 1;
    }

    fn may_ask(&self, index: usize, handler: u32, is_first: bool) -> Ruled {
        let tab = &self.tabs[index];
        let content = tab.known.content();
        let calls: Vec<_> = self.waiting.values().filter(|call| call.tab == index || call.is_ambiguous()).collect();
        let asks_for_help = calls.iter().any(|call| call.call.kind == CallKind::Help);
        require(is_first || tab.may_hide_captcha, "a handler was asked twice")?;
        // The next in a chain takes over whether or not a call waits.
        if handler > 0 {
            return require(self.tabs.iter().any(|tab| tab.asks > 0), "a chain began at its second handler");
        }
        let needs_page = |call: &&CallAccount| matches!(call.call.kind, CallKind::Act | CallKind::After);
        require(
            asks_for_help || calls.iter().any(needs_page),
            "somebody was asked for a call that only looks or leaves",
        )?;
        if tab.may_have_failed {
            return Ok(());
        }
        require(!tab.known.is_closed(), "somebody was asked about a closed tab")?;
        let is_hopeless = matches!(content, Some(Content::Queue | Content::RateLimit | Content::Refusal));
        require(!is_hopeless, "somebody was asked about a page with nothing to clear")?;
        if asks_for_help || tab.had_solver || (tab.may_take_any_solve && content.is_none()) || tab.may_hide_captcha {
            return Ok(());
        }
        if content == Some(Content::SilentWall) {
            // Over a form, it may be the puzzle of that form's widget.
            if tab.known.page().is_some_and(|page| !page.captchas.is_empty()) {
                return Ok(());
            }
            let grace_ms = self.settings.grace_ms.min(self.settings.timeout_ms / 2);
            return require(self.now >= tab.wall_since.unwrap() + grace_ms, "a wall got no time to clear by itself");
        }
        let needs_somebody = |call: &&CallAccount| {
            let faces = call.faces(tab, self.now, self.settings);
            faces.contains(&Standing::NeedsSomebody) || faces.contains(&Standing::Either)
        };
        require(content == Some(Content::Wall) || calls.iter().any(needs_somebody), "somebody was asked for nothing")
    }

    fn on_ask_ended(&mut self, index: usize, why: Option<EpisodeEnd>) {
        let tab = &mut self.tabs[index];
        tab.is_asking = false;
        if !matches!(why, Some(EpisodeEnd::Cleared | EpisodeEnd::Answered)) {
            tab.known.expect_done();
        }
        if why == Some(EpisodeEnd::Cleared) {
            let content = tab.known.content();
            let is_read = matches!(content, Some(Content::Plain | Content::PartlyRead | Content::Queue));
            let is_on_word =
                tab.has_heard(Says::Done) && !content.is_some_and(Content::stops_acts) && !tab.known.is_closed();
            assert!(
                is_read || is_on_word || tab.may_have_failed,
                "a person was told that it had cleared: tab {index} at {}, {tab:?}",
                self.now
            );
        }
    }
}

type Ruled = Result<(), &'static str>;

fn require(condition: bool, complaint: &'static str) -> Ruled {
    if condition { Ok(()) } else { Err(complaint) }
}
