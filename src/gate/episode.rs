//! An episode runs from the first sign of a captcha on a tab until it is gone.

use super::call::Due;
use super::handoff::{Handoff, HelpRequest};
use super::outbox::Outbox;
use crate::address::host;
use crate::detect::WidgetState;
use crate::formats::state as stored;
use crate::model::{CallKind, EpisodeEnd, Ms, Stop};
use crate::page::{Concern, PageMemory, PageStatus, Role, WidgetId};
use crate::storing::stored_as;

/// What an episode waits to see go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    /// Any widget in view. An episode that a solver opens begins so.
    #[default]
    InView,
    /// The widget of the form that an action sends, in view or not.
    Form,
    Wall,
    Queue,
    /// A refusal or a rate limit, which leaves nothing to clear.
    Refusal,
    /// A captcha that only the agent sees.
    Unseen,
}

#[derive(Clone, Debug, Default)]
pub struct Episode {
    since: Ms,
    subject: Subject,
    /// The form's widget, or those of the wall.
    widgets: Vec<WidgetId>,
    /// When the page last showed the captcha in the agent's way, and where.
    seen_at: Option<Ms>,
    address: Option<String>,
    document: Option<u32>,
    /// How often the tab had left a page by a link when the wall came, and had been touched when its document did.
    departures: Option<u32>,
    touches: Option<u32>,
    /// Somebody has worked on this document's wall.
    was_worked_on: bool,
    /// Somebody worked on an earlier one.
    has_come_back: bool,
    unknown_since: Option<Ms>,
    /// Under the policy `wait`, the first act sets the deadline for all later ones.
    wait_until: Option<Ms>,
    /// A call was held or told of it, so the agent must also be told when it is over.
    interrupted: bool,
    blocked: bool,
    /// The agent has done something that may lead to another page.
    navigated: bool,
    handoff: Handoff,
}

impl Episode {
    pub fn new(now: Ms) -> Self {
        Self { since: now, ..Self::default() }
    }

    pub fn unseen(now: Ms, page: &PageMemory) -> Self {
        Self {
            subject: Subject::Unseen,
            address: page.address().map(String::from),
            document: page.document(),
            ..Self::new(now)
        }
    }

    pub fn since(&self) -> Ms {
        self.since
    }

    pub fn subject(&self) -> Subject {
        self.subject
    }

    fn address(&self) -> Option<&str> {
        self.address.as_deref()
    }

    pub fn seen_at(&self) -> Option<Ms> {
        self.seen_at
    }

    pub fn unknown_since(&self) -> Option<Ms> {
        self.unknown_since
    }

    pub fn wait_until(&self) -> Option<Ms> {
        self.wait_until
    }

    pub fn has_interrupted(&self) -> bool {
        self.interrupted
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

    /// The widgets that stay in the way while no call is aimed at them.
    pub fn concern(&self) -> Concern {
        match self.subject {
            Subject::Form => self.own_widgets(),
            _ => Concern { in_view: true, widgets: Vec::new() },
        }
    }

    pub fn own_widgets(&self) -> Concern {
        Concern { in_view: false, widgets: self.widgets.clone() }
    }

    fn has_open_widget(&self, page: &PageMemory) -> bool {
        page.foremost_widget(&self.own_widgets()).is_some_and(|widget| widget.role == Role::Targeted)
    }

    /// The widget that was in view is still unsolved, and only out of sight.
    pub fn is_scrolled_away(&self, status: &PageStatus, page: &PageMemory) -> bool {
        let was_in_view = self.subject == Subject::InView && self.seen_at.is_some();
        was_in_view && status.widget().is_some() && (self.widgets.is_empty() || self.has_open_widget(page))
    }

    /// The tab shows another page than the one that had the captcha.
    pub fn has_moved(&self, page: &PageMemory) -> bool {
        page.has_replaced(self.document) || (self.document.is_none() && page.address() != self.address())
    }

    /// True if a wall that somebody worked on has come back.
    pub fn observe(&mut self, status: &PageStatus, page: &PageMemory) -> bool {
        if status.is_unknown() {
            self.unknown_since.get_or_insert(page.read_at());
        } else {
            self.unknown_since = None;
        }
        if !status.stops_acts() {
            return false;
        }
        let mut has_come_back = false;
        match status {
            PageStatus::Widget(widget) => {
                self.subject = if widget.role == Role::Targeted { Subject::Form } else { Subject::InView };
                self.widgets = vec![widget.id.clone()];
            }
            PageStatus::Queue(_) => self.subject = Subject::Queue,
            PageStatus::Wall(_) => has_come_back = self.observe_wall(page),
            _ => {
                self.subject = Subject::Refusal;
                self.widgets.clear();
            }
        }
        self.seen_at = Some(page.read_at());
        self.address = page.address().map(String::from);
        self.document = page.document();
        has_come_back
    }

    fn observe_wall(&mut self, page: &PageMemory) -> bool {
        // A puzzle that a form's widget opens is still that widget's matter.
        if self.subject != Subject::Wall && !self.widgets.is_empty() && !self.has_moved(page) {
            return false;
        }
        let touches = page.trail().map(|trail| trail.touches);
        if self.subject != Subject::Wall {
            // Whatever opened the episode, the wall's time to clear by itself starts now.
            self.since = page.read_at();
            (self.departures, self.touches, self.was_worked_on) = (page.departures(), touches, false);
        }
        // A quick person may have touched the new document before it is first read.
        let is_new = page.has_replaced(self.document);
        let on_new = page.trail().filter(|_| is_new).map_or(0, |trail| trail.document_touches);
        let on_old = touches.map(|touches| touches.saturating_sub(on_new));
        self.was_worked_on |= std::mem::replace(&mut self.touches, touches).is_some_and(|before| Some(before) < on_old);
        let has_come_back = is_new && std::mem::replace(&mut self.was_worked_on, on_new > 0);
        self.has_come_back |= has_come_back;
        // An adapter that hears no input can only tell that there is something to work on.
        self.was_worked_on |= touches.is_none() && page.reading().is_some_and(|reading| !reading.automatic);
        self.subject = Subject::Wall;
        self.widgets = page.open_widgets();
        has_come_back
    }

    pub fn note_work(&mut self) {
        self.was_worked_on = true;
    }

    /// It is a wall that nobody has worked on, so that it can only have cleared by itself.
    pub fn is_untouched_wall(&self, page: &PageMemory) -> bool {
        let is_touched = self.touches.zip(page.trail()).is_some_and(|(before, trail)| trail.touches > before);
        self.subject == Subject::Wall && !self.was_worked_on && !self.has_come_back && !is_touched
    }

    /// Somebody followed a link from the wall to a page that is none.
    pub fn is_wall_abandoned(&self, status: &PageStatus, page: &PageMemory) -> bool {
        self.subject == Subject::Wall && page.has_departed(self.departures) && !status.is_covered()
    }

    /// A wall or a queue has given way to something else that is a matter of its own.
    pub fn is_passed(&self, status: &PageStatus, page: &PageMemory) -> bool {
        match (self.subject, status) {
            (Subject::Queue, PageStatus::Wall(_) | PageStatus::Widget(_)) => !self.handoff.is_asked(),
            (Subject::Queue, _) => false,
            (_, PageStatus::Queue(_)) => self.seen_at.is_some() || self.handoff.is_asked(),
            (Subject::Wall, PageStatus::Widget(_)) => {
                let own = page.foremost_widget(&self.own_widgets());
                let is_typed = |id| page.widget(id).is_some_and(|widget| widget.state == WidgetState::Typed);
                let own = own.as_ref().filter(|widget| widget.role == Role::Targeted);
                self.has_moved(page) || !own.is_some_and(|widget| widget.in_view || is_typed(&widget.id))
            }
            _ => false,
        }
    }

    /// A block lasts while its captcha remains. One on the page that the agent went to is another episode.
    pub fn is_left_behind(&self, status: &PageStatus, page: &PageMemory) -> bool {
        let (here, there) = (page.address(), self.address());
        // One wall often leads to another at a new path.
        let is_next_wall = matches!(status, PageStatus::Wall(_)) && here.map(host) == there.map(host);
        let has_moved = self.navigated || (self.blocked && !is_next_wall);
        self.seen_at.is_some() && here != there && status.provider().is_some() && has_moved
    }

    /// The agent followed a link while somebody was being asked about the form beside it.
    pub fn is_form_abandoned(&self, status: &PageStatus, page: &PageMemory) -> bool {
        let is_form = matches!(self.subject, Subject::Form | Subject::InView) && self.seen_at.is_some();
        let is_read = status.is_known() || matches!(status, PageStatus::Settling { .. });
        is_form && self.handoff.is_asked() && self.navigated && is_read && page.address() != self.address()
    }

    /// One form's block says nothing about another form, which the calls now send.
    pub fn is_about_another_form(&self, calls: &Concern, page: &PageMemory) -> bool {
        let targeted = |concern| page.foremost_widget(concern).filter(|widget| widget.role == Role::Targeted);
        let own = self.own_widgets();
        let is_form = matches!(self.subject, Subject::Form | Subject::InView) && !self.widgets.is_empty();
        let Some(wanted) = targeted(calls) else { return false };
        is_form && self.blocked && targeted(&own).is_none_or(|own| own.id != wanted.id)
    }

    pub fn wait_at_most_until(&mut self, until: Ms) {
        self.wait_until.get_or_insert(until);
    }

    pub fn note_interruption(&mut self) {
        self.interrupted = true;
    }

    /// Remembers what the agent now knows, and what it may have done.
    pub fn note_answer(&mut self, due: &Due, page: &PageMemory) {
        if due.stop.is_none() && due.call.may_navigate() {
            self.navigated = true;
        } else if due.call.kind == CallKind::After && self.handoff.is_asked() && !self.has_moved(page) {
            self.navigated = false;
        }
        if !due.has_passed() {
            self.interrupted = true;
            self.blocked |= due.stop.is_some_and(Stop::is_final);
        }
    }

    /// Asks the first handler. Gives the time at which its turn ends.
    pub fn hand_off(&mut self, deadline: Ms, request: HelpRequest, now: Ms, outbox: &mut Outbox) -> Ms {
        self.navigated = false;
        self.handoff.begin(deadline, request, now, outbox)
    }

    /// True once for each interruption.
    pub fn take_interruption(&mut self) -> bool {
        std::mem::take(&mut self.interrupted)
    }

    /// True if the agent must be told that it is over.
    pub fn end(mut self, why: EpisodeEnd, now: Ms, outbox: &mut Outbox) -> bool {
        self.handoff.stop_jobs(why, now, outbox);
        self.interrupted
    }
}

stored_as!(struct Episode => stored::Episode {
    since, subject, widgets, seen_at, address, document, departures, touches, was_worked_on, has_come_back,
    unknown_since, wait_until, interrupted, blocked, navigated, handoff
});
stored_as!(enum Subject => stored::Subject { InView, Form, Wall, Queue, Refusal, Unseen });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::DetectionKind;
    use crate::page::Reading;
    use crate::page::samples::*;
    use crate::storing::Storable;

    fn observe(episode: &mut Episode, reading: Reading) -> bool {
        let (status, page) = seen(reading);
        episode.observe(&status, &page)
    }

    #[test]
    fn a_wall_has_come_back_only_if_it_had_something_to_operate() {
        let mut episode = Episode::new(0);
        let walls = [Reading { automatic: true, ..wall(1) }, wall(2), wall(2), wall(3)];
        let news = walls.map(|wall| observe(&mut episode, wall));
        assert_eq!(news, [false, false, false, true]);
    }

    #[test]
    fn where_input_is_heard_a_wall_has_come_back_only_after_some() {
        let mut episode = Episode::new(0);
        let walls = [(1, 4), (2, 4), (3, 5), (4, 5)].map(|(document, touches)| Reading {
            trail: Some(crate::form::Trail { touches, ..Default::default() }),
            automatic: true,
            ..wall(document)
        });
        assert_eq!(walls.map(|wall| observe(&mut episode, wall)), [false, false, true, false]);
    }

    #[test]
    fn a_touch_before_a_documents_first_reading_counts_for_that_document() {
        let mut episode = Episode::new(0);
        let walls = [(1, 0, 0), (2, 1, 1), (3, 2, 1), (4, 2, 0)].map(|(document, touches, document_touches)| Reading {
            trail: Some(crate::form::Trail { touches, document_touches, ..Default::default() }),
            ..wall(document)
        });
        assert_eq!(walls.map(|wall| observe(&mut episode, wall)), [false, false, true, true]);
    }

    #[test]
    fn a_form_behind_a_wall_is_another_matter() {
        let mut episode = Episode::new(0);
        observe(&mut episode, wall(7));
        let episode = Episode::restore(episode.save());
        let passed = [form(&[widget(1)]), wall(8)].map(seen).map(|(status, page)| episode.is_passed(&status, &page));
        assert_eq!(passed, [true, false]);
    }

    #[test]
    fn a_refusal_takes_the_place_of_a_wall() {
        let mut episode = Episode::new(0);
        observe(&mut episode, wall(1));
        observe(&mut episode, showing(DetectionKind::Blocked, 2));
        assert_eq!(Episode::restore(episode.save()).subject(), Subject::Refusal);
    }
}
