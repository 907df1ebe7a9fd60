//! An episode runs from the first sign of a captcha until it is gone.

use super::handoff::Handoff;
use super::outbox::Outbox;
use crate::address::host;
use crate::formats::state as stored;
use crate::model::{EpisodeEnd, Ms};
use crate::page::{PageMemory, PageStatus};

#[derive(Clone, Debug, Default)]
pub struct Episode {
    since: Ms,
    /// When the page last showed the captcha in the agent's way, and where.
    seen_at: Option<Ms>,
    address: Option<String>,
    unknown_since: Option<Ms>,
    /// The first act that waits for a wall sets the deadline for all later ones.
    wall_until: Option<Ms>,
    /// A call was held or told of it, so the agent must also be told when it is over.
    interrupted: bool,
    blocked: bool,
    navigated: bool,
    /// The captcha was last seen as a wall.
    is_wall: bool,
    handoff: Handoff,
}

impl Episode {
    pub fn new(now: Ms) -> Self {
        Self { since: now, ..Self::default() }
    }

    pub fn since(&self) -> Ms {
        self.since
    }

    pub fn seen_at(&self) -> Option<Ms> {
        self.seen_at
    }

    /// Since when a captcha that was seen has been on an unreadable page.
    pub fn unreadable_since(&self) -> Option<Ms> {
        self.seen_at.and(self.unknown_since)
    }

    pub fn wall_until(&self) -> Option<Ms> {
        self.wall_until
    }

    pub fn has_blocked(&self) -> bool {
        self.blocked
    }

    pub fn handoff(&self) -> &Handoff {
        &self.handoff
    }

    pub fn handoff_mut(&mut self) -> &mut Handoff {
        &mut self.handoff
    }

    pub fn observe(&mut self, status: &PageStatus, page: &PageMemory) {
        if status.stops_acts() {
            self.is_wall = matches!(status, PageStatus::Wall(_));
            self.seen_at = Some(page.read_at());
            self.address = page.address().map(String::from);
        }
        if *status == PageStatus::Unknown {
            self.unknown_since.get_or_insert(page.read_at());
        } else {
            self.unknown_since = None;
        }
    }

    /// A block lasts while its captcha remains. One on the page that the agent went to is another episode.
    pub fn is_left_behind(&self, status: &PageStatus, page: &PageMemory) -> bool {
        let (here, there) = (page.address(), self.address.as_deref());
        // One wall often leads to another at a new path.
        let is_next_wall = matches!(status, PageStatus::Wall(_)) && here.map(host) == there.map(host);
        let has_moved = self.navigated || (self.blocked && !is_next_wall);
        self.seen_at.is_some() && here != there && status.provider().is_some() && has_moved
    }

    /// A form's widget on the page behind a wall is a new matter.
    pub fn has_passed_wall(&self, status: &PageStatus) -> bool {
        self.is_wall && matches!(status, PageStatus::Widget { .. })
    }

    pub fn wait_for_wall(&mut self, until: Ms) {
        self.wall_until.get_or_insert(until);
    }

    pub fn note_interruption(&mut self) {
        self.interrupted = true;
    }

    pub fn note_block(&mut self) {
        self.blocked = true;
    }

    pub fn note_navigation(&mut self) {
        self.navigated = true;
    }

    /// True once for each interruption.
    pub fn take_interruption(&mut self) -> bool {
        std::mem::take(&mut self.interrupted)
    }

    /// True if the agent must be told that it is over.
    pub fn end(mut self, why: EpisodeEnd, outbox: &mut Outbox) -> bool {
        self.handoff.stop_jobs(why, outbox);
        self.interrupted
    }

    pub fn save(&self) -> stored::Episode {
        stored::Episode {
            since: self.since,
            seen_at: self.seen_at,
            address: self.address.clone(),
            unknown_since: self.unknown_since,
            wall_until: self.wall_until,
            interrupted: self.interrupted,
            blocked: self.blocked,
            navigated: self.navigated,
            handoff: self.handoff.save(),
        }
    }

    pub fn restore(stored: stored::Episode) -> Self {
        Self {
            since: stored.since,
            seen_at: stored.seen_at,
            address: stored.address,
            unknown_since: stored.unknown_since,
            wall_until: stored.wall_until,
            interrupted: stored.interrupted,
            blocked: stored.blocked,
            navigated: stored.navigated,
            is_wall: false,
            handoff: Handoff::restore(stored.handoff),
        }
    }
}
