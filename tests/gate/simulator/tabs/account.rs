//! The referee's account of each tab and each waiting call, kept from a browser's log alone.

use super::browser::Look;
use super::known::{Known, Standing};
use super::page::{Content, Target};
use super::scenario::{Call, Says};
use captcha_gate::{CallKind, Ms, Settings};

#[derive(Debug, Default)]
pub struct TabAccount {
    pub known: Known,
    /// When the first of the walls that it has shown since it was last plain was seen.
    pub wall_since: Option<Ms>,
    /// It has shown a captcha since a call was last told that it is clear.
    pub has_shown_captcha: bool,
    /// A solver has worked here, or may have. Its failure is cause to block, and to ask somebody.
    pub had_solver: bool,
    /// A solve began on another tab before the gate knew this one's id.
    pub may_take_any_solve: bool,
    /// A failed probe that named no tab may have been put down to this one.
    pub may_have_failed: bool,
    /// The deadlines of the solves that it has to wait for.
    pub solves: Vec<Ms>,
    /// The agent has asked for help, so there may be a captcha that no reading shows.
    pub may_hide_captcha: bool,
    pub is_asking: bool,
    pub asks: usize,
    /// What its handlers have said, oldest first.
    pub said: Vec<Says>,
}

impl TabAccount {
    pub fn read(&mut self, look: &Look, now: Ms) {
        // A captcha that is seen to go ends its solve, and so does a tab that is seen to be closed.
        if self.has_shown_captcha || look.page.as_ref().is_some_and(|page| page.closed) {
            self.solves.clear();
        }
        self.may_have_failed = false;
        self.known.read(look.page.as_ref(), look.began, now);
        self.has_shown_captcha |= self.known.shows_captcha();
        match self.known.content() {
            Some(content) if content.is_wall() => _ = self.wall_since.get_or_insert(look.began),
            Some(Content::Plain | Content::Queue | Content::RateLimit | Content::Refusal) => self.wall_since = None,
            _ => {}
        }
    }

    pub fn hear(&mut self, says: Says, now: Ms) {
        self.said.push(says);
        match says {
            Says::Done => self.known.hear_done(now),
            Says::Wait => self.known.hear_finish(now),
            Says::Working => self.known.expect_done(),
            Says::Error | Says::Decline => {}
        }
    }

    pub fn has_heard(&self, says: Says) -> bool {
        self.said.contains(&says)
    }

    pub fn document(&self) -> Option<u32> {
        self.known.page().filter(|page| !page.closed).map(|page| page.document)
    }
}

/// Whether the gate can know which tab a call is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Known,
    /// It names none, and the next report will tell.
    Pending,
    /// A report failed, or another tab came to the front before it was made.
    Lost,
}

#[derive(Debug)]
pub struct CallAccount {
    pub call: Call,
    pub since: Ms,
    pub tab: usize,
    pub placement: Placement,
    /// A probe of its tab has ended, and one has succeeded.
    pub was_probed: bool,
    pub was_read: bool,
    pub probed_at: Ms,
    /// How many probes that began after it, and looked for its target, have ended.
    pub own_looks: usize,
    /// The document on which it was first held for a captcha.
    pub held_on: Option<u32>,
    /// Since it began, its tab has shown or heard something for which the rules may hold it.
    pub had_cause: bool,
}

impl CallAccount {
    pub fn new(call: Call, tab: usize, placement: Placement, now: Ms) -> Self {
        Self {
            call,
            since: now,
            tab,
            placement,
            was_probed: false,
            was_read: false,
            probed_at: now,
            own_looks: 0,
            held_on: None,
            had_cause: false,
        }
    }

    pub fn read(&mut self, id: u64, look: &Look, tab: &TabAccount, now: Ms, settings: &Settings) {
        if self.placement == Placement::Pending && !look.is_named && id <= look.after_call {
            self.placement = Placement::Known;
        }
        self.was_probed = true;
        self.probed_at = now;
        self.was_read |= look.page.is_some() && !look.has_rival;
        if id <= look.after_call && (self.call.target == Target::None || look.calls.contains(&id)) {
            self.own_looks += 1;
        }
        let is_free = |standing: &Standing| matches!(standing, Standing::Done | Standing::Idle);
        self.had_cause |=
            tab.known.content() != Some(Content::Plain) || !self.faces(tab, now, settings).iter().all(is_free);
    }

    /// The standing of each widget that concerns it.
    pub fn faces(&self, tab: &TabAccount, now: Ms, settings: &Settings) -> Vec<Standing> {
        if self.call.kind == CallKind::Act { tab.known.in_the_way(self.call.target, now, settings) } else { Vec::new() }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.placement != Placement::Known
    }

    pub fn has_known_target(&self) -> bool {
        matches!(self.call.target, Target::At(..))
    }
}
