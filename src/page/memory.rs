//! Compares each reading with those before it: pages load, and captchas are seen to go.

use super::counts::EarlierCounts;
use super::load::Load;
use super::reading::{Reading, Widget};
use super::spent::Spent;
use super::status::{Evidence, PageStatus, Unread};
use super::tokens::Tokens;
use super::widgets::{Circumstances, Concern, OpenWidget, Typing, WidgetId, Widgets};
use crate::detect::{DetectionKind, Readiness, Reason, Rules, WidgetState};
use crate::form::{Form, Trail};
use crate::formats::page as stored;
use crate::model::{Ms, Presence, Provider, Settings};
use crate::storing::{Storable, stored_as};

/// A person who has completed a wall's widget gets this long to press the wall's button, before it is left to the agent.
const WALL_BUTTON_MS: Ms = 5_000;

#[derive(Clone, Debug, PartialEq)]
struct Unsolved {
    provider: Provider,
    wall: bool,
    seen_at: Ms,
    /// A solver has since reported a success, which accounts for this captcha's going.
    solved_at: Option<Ms>,
}

/// A captcha that went or gained its token. That ends the solves of it that began by `begun_by`.
#[derive(Debug, PartialEq)]
pub struct GoneCaptcha {
    pub provider: Provider,
    pub begun_by: Ms,
}

pub struct ReviewTiming {
    pub now: Ms,
    /// The page was watched since the last reading, so what changed did so just now.
    pub watched: bool,
    /// How long a captcha must stay away from a page that was read whole.
    pub confirm_ms: Ms,
    pub typing: Typing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageMemory {
    /// The last reading that succeeded.
    reading: Option<Reading>,
    /// The latest one did not.
    failed: bool,
    /// When the latest one began.
    read_at: Ms,
    unsolved: Vec<Unsolved>,
    tokens: Tokens,
    widgets: Widgets,
    spent: Spent,
    /// The widgets that have been seen drawn.
    drawn: Vec<WidgetId>,
    /// A solver or a resolver finished at this time, and no reading has begun since.
    finished_at: Option<Ms>,
    earlier_counts: EarlierCounts,
    gone_since: Option<Ms>,
    load: Load,
}

/// The status of a page that keeps the visitor out as a whole.
fn whole_page(reading: &Reading) -> Option<PageStatus> {
    let status = match (reading.detection.kind, reading.detection.reason) {
        _ if !reading.detection.detected => return None,
        (DetectionKind::Challenge, Some(Reason::Queue)) => PageStatus::Queue,
        (DetectionKind::Challenge, _) => PageStatus::Wall,
        (DetectionKind::Blocked, Some(Reason::RateLimit)) => PageStatus::RateLimited,
        (DetectionKind::Blocked, _) => PageStatus::Refused,
        _ => return None,
    };
    Some(status(reading.provider()))
}

impl PageMemory {
    pub fn reading(&self) -> Option<&Reading> {
        self.reading.as_ref()
    }

    /// The latest reading, unless it failed.
    pub fn current_reading(&self) -> Option<&Reading> {
        if self.failed { None } else { self.reading() }
    }

    pub fn read_at(&self) -> Ms {
        self.read_at
    }

    /// What the latest reading shows was so by this time.
    pub fn changed_by(&self) -> Ms {
        self.gone_since.map_or(self.read_at, |since| since.min(self.read_at))
    }

    pub fn address(&self) -> Option<&str> {
        self.reading.as_ref()?.address.as_deref()
    }

    pub fn document(&self) -> Option<u32> {
        self.current_reading()?.document
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.reading.as_ref()?.trail.as_ref()
    }

    pub fn announces_changes(&self) -> bool {
        !self.failed && self.trail().is_some_and(|trail| trail.announces_changes)
    }

    pub fn departures(&self) -> Option<u32> {
        self.trail().map(|trail| trail.departures)
    }

    /// Whether somebody has followed a link to another page since there were this many departures.
    pub fn has_departed(&self, departures: Option<u32>) -> bool {
        departures.zip(self.departures()).is_some_and(|(then, now)| now > then)
    }

    pub fn stalled_at(&self) -> Option<Ms> {
        self.load.stalled_at(self.reading()?)
    }

    /// The element of an open puzzle.
    pub fn puzzle(&self) -> Option<u32> {
        self.reading.as_ref()?.widgets.iter().find_map(|widget| widget.puzzle)
    }

    /// Whether the tab is known to show another document than this one.
    pub fn has_replaced(&self, document: Option<u32>) -> bool {
        document.is_some() && self.document().is_some() && self.document() != document
    }

    pub fn was_read(&self) -> bool {
        self.reading.is_some() || self.failed
    }

    /// A captcha was there when the page could last be read.
    pub fn is_unreadable_with_captcha(&self) -> bool {
        self.failed && !self.unsolved.is_empty()
    }

    pub fn unsolved_providers(&self) -> impl Iterator<Item = &Provider> {
        self.unsolved.iter().map(|captcha| &captcha.provider)
    }

    pub fn open_widgets(&self) -> Vec<WidgetId> {
        self.widgets.open().cloned().collect()
    }

    pub fn foremost_widget(&self, concern: &Concern) -> Option<OpenWidget> {
        self.widgets.foremost(concern, &self.reading.as_ref()?.widgets)
    }

    pub fn has_typed_answer(&self, id: &WidgetId) -> bool {
        self.widgets.has_typed_answer(id)
    }

    pub fn has_unsent_answer(&self) -> bool {
        self.widgets.has_unsent_answer()
    }

    pub fn widget(&self, id: &WidgetId) -> Option<&Widget> {
        self.reading.as_ref()?.widgets.iter().find(|widget| widget.id() == *id)
    }

    pub fn evidence(&self) -> Evidence {
        self.widgets.evidence().unwrap_or(if self.tokens.is_empty() { Evidence::NoWidget } else { Evidence::Token })
    }

    pub fn store(&mut self, mut reading: Reading, taken_at: Ms) {
        let before = self.reading.as_ref();
        if let Some(trail) = &mut reading.trail {
            self.earlier_counts.add_to(trail, before.and_then(|before| before.trail.as_ref()));
        }
        if reading.may_be_another_page(before) {
            self.tokens = Tokens::default();
            self.widgets = Widgets::default();
            self.spent = Spent::default();
            self.drawn.clear();
        }
        self.load.update(before, &reading, taken_at);
        self.spent.update(&reading);
        if !reading.widgets.is_empty() {
            // A widget is known by its frame, and by its container once that is empty.
            let was_drawn = |widget: &Widget| self.drawn.iter().any(|id| id.names(&widget.id(), &reading.widgets));
            let is_drawn = |widget: &&Widget| widget.state != WidgetState::Loading || was_drawn(widget);
            self.drawn = reading.widgets.iter().filter(is_drawn).map(Widget::id).collect();
        }
        self.reading = Some(reading);
        self.failed = false;
        self.read_at = taken_at;
    }

    pub fn fail(&mut self, taken_at: Ms) {
        self.failed = true;
        self.gone_since = None;
        self.read_at = taken_at;
    }

    pub fn note_form_used(&mut self, widgets: &[WidgetId]) {
        self.widgets.note_form_used(widgets, self.read_at);
    }

    /// The site has refused what the form's widgets hold.
    pub fn note_refusal(&mut self, form: &Form) {
        for widget in self.reading.iter().flat_map(|reading| reading.widgets_of(form)) {
            self.spent.add(widget, true);
        }
    }

    /// Whoever was at work has finished, so an answer in the next reading is whole.
    pub fn note_finished(&mut self, now: Ms) {
        self.finished_at = Some(now);
    }

    pub fn note_success(&mut self, provider: &Provider, now: Ms) {
        self.note_finished(now);
        self.tokens.renew(provider);
        for captcha in self.unsolved.iter_mut().filter(|captcha| captcha.provider.may_be(provider)) {
            captcha.solved_at.get_or_insert(now);
        }
    }

    /// Judges the latest reading. No widget is in the way in its status; `PageMemory::foremost_widget` tells that.
    /// `word` names the widgets that a person says they are done with.
    pub fn review(
        &mut self,
        timing: &ReviewTiming,
        word: Option<&Concern>,
        rules: &Rules,
        settings: &Settings,
    ) -> (PageStatus, Vec<GoneCaptcha>) {
        let now = timing.now;
        let mut status = self.judge(timing, rules, settings);
        let has_finished = self.finished_at.take_if(|at| *at <= self.read_at).is_some();
        if has_finished {
            self.widgets.finish_typing();
        }
        if let (Some(concern), Some(reading)) = (word, &self.reading) {
            self.widgets.take_word(concern, &reading.widgets);
        }
        if has_finished || word.is_some() {
            status = self.judge(timing, rules, settings);
        }
        let Some(reading) = self.current_reading() else { return (status, Vec::new()) };
        let shows_token = reading.widgets.iter().any(|widget| widget.solved && !widget.hidden);
        let stay_away_ms = match reading.readiness {
            Readiness::Read if shows_token && timing.confirm_ms > 0 && self.unsolved.iter().any(|old| old.wall) => {
                WALL_BUTTON_MS.min(settings.grace_ms)
            }
            Readiness::Read => timing.confirm_ms,
            Readiness::ErrorPage => 0,
            _ => timing.confirm_ms.max(settings.grace_ms),
        };
        let unsolved = self.unsolved_now(&status, now);
        let all_are_done = self.unsolved.iter().all(|old| !old.wall && self.is_done(&old.provider));
        if !unsolved.is_empty() || all_are_done {
            self.gone_since = None;
        } else {
            let until = *self.gone_since.get_or_insert(now) + stay_away_ms;
            if now < until && status.changing_until().is_none() {
                return (PageStatus::Settling { until }, Vec::new());
            }
        }
        if !status.is_known() {
            return (status, Vec::new());
        }
        let gone = self.gone_captchas(&unsolved, timing.watched);
        self.unsolved = unsolved;
        self.gone_since = None;
        (status, gone)
    }

    /// What the reading shows, before it is compared with the captchas that were there.
    fn judge(&mut self, timing: &ReviewTiming, rules: &Rules, settings: &Settings) -> PageStatus {
        let ReviewTiming { now, typing, .. } = *timing;
        if self.failed {
            return PageStatus::Unknown(Unread::ProbeFailed);
        }
        let Some(reading) = &self.reading else { return PageStatus::Unchecked };
        let whole_page = whole_page(reading);
        // A reading of nothing says nothing about the widgets, which may be back in the next.
        if !reading.blank || !reading.widgets.is_empty() {
            let (spent, drawn) = (&self.spent, &self.drawn);
            let unspent: Vec<Widget> = reading.widgets.iter().filter(|widget| !spent.has(widget)).cloned().collect();
            self.tokens.update(&unspent, now);
            let lacks_token =
                |widget: &&Widget| !widget.solved || spent.has(widget) || self.tokens.has_expired(widget, now, rules);
            let widgets: Vec<&Widget> = reading.widgets.iter().filter(lacks_token).collect();
            let is_wall = whole_page.is_some();
            self.widgets.update(&widgets, &Circumstances { now, settings, is_wall, typing, spent, drawn });
        }
        let has_widgets = reading.widgets.iter().any(|widget| !widget.hidden);
        let open = if reading.widgets.is_empty() { None } else { self.foremost_widget(&Concern::default()) };
        let loading_until = self.load.awaited_until(reading, settings).filter(|until| now < *until);
        match (whole_page, open, loading_until) {
            (Some(status), ..) if status.is_covered() => status,
            // A token counts at once, even if the page that took it has begun to move on.
            (None, None, _) if has_widgets && !self.unsolved.is_empty() => PageStatus::Clear(self.evidence()),
            (.., Some(until)) => PageStatus::Loading { until },
            (Some(refusal), ..) => refusal,
            (_, Some(widget), _) => PageStatus::Widget(widget),
            _ if reading.readiness == Readiness::ErrorPage => PageStatus::Unknown(Unread::ErrorPage),
            _ if reading.readiness == Readiness::Blank || reading.blank => PageStatus::Unknown(Unread::Blank),
            _ if reading.readiness == Readiness::Read => PageStatus::Clear(self.evidence()),
            _ => PageStatus::PartlyRead,
        }
    }

    fn unsolved_now(&self, status: &PageStatus, now: Ms) -> Vec<Unsolved> {
        let unsolved =
            |provider: &Provider, wall| Unsolved { provider: provider.clone(), wall, seen_at: now, solved_at: None };
        let Some(provider) = status.provider() else { return Vec::new() };
        let mut all: Vec<Unsolved> = self.widgets.open().map(|id| unsolved(&id.provider, false)).collect();
        if status.widget().is_none() {
            all.push(unsolved(provider, true));
        }
        all
    }

    fn is_done(&self, provider: &Provider) -> bool {
        self.tokens.has(provider) || self.widgets.is_answered(provider)
    }

    fn gone_captchas(&self, unsolved_now: &[Unsolved], watched: bool) -> Vec<GoneCaptcha> {
        let remains = |old: &&Unsolved| unsolved_now.iter().any(|new| new.wall || new.provider.may_be(&old.provider));
        let gone = self.unsolved.iter().filter(|old| !remains(old)).map(|old| {
            let noticed = if watched || self.is_done(&old.provider) { self.changed_by() } else { old.seen_at };
            GoneCaptcha {
                // A wall may embed any provider's widget.
                provider: if old.wall { Provider::UNNAMED } else { old.provider.clone() },
                begun_by: noticed.min(old.solved_at.unwrap_or(noticed)),
            }
        });
        gone.collect()
    }

    /// `has_seen` says that this episode's captcha has shown on the page, whatever the solver calls it.
    pub fn presence(&self, status: &PageStatus, provider: &Provider, rules: &Rules, has_seen: bool) -> Presence {
        let reading = match &self.reading {
            _ if *status == PageStatus::Unchecked => return Presence::Blind,
            Some(reading) if status.is_known() && !status.stops_acts() => reading,
            _ => return Presence::Unresolved,
        };
        let outside_table = reading.live && provider.is_named() && !rules.knows(provider.id());
        let may_be_missed = !has_seen && (outside_table || *status == PageStatus::PartlyRead);
        if self.unsolved.iter().any(|captcha| captcha.provider.may_be(provider)) {
            Presence::Unresolved
        } else if may_be_missed || reading.blind_to.iter().any(|blind| blind.is(provider)) {
            Presence::Blind
        } else if self.tokens.has(provider) {
            Presence::Token
        } else {
            Presence::Absent
        }
    }

    pub fn save(&self) -> stored::Page {
        let (loading_since, is_leaving) = self.load.save();
        stored::Page {
            view: self.reading.save().map(|view| crate::formats::reading::Reading { targets: Vec::new(), ..view }),
            failed: self.failed.save(),
            unsolved: self.unsolved.save(),
            tokens: self.tokens.save(),
            widgets: self.widgets.save(),
            spent: self.spent.save(),
            drawn: self.drawn.save(),
            finished_at: self.finished_at.save(),
            earlier_counts: self.earlier_counts.save(),
            is_leaving,
            gone_since: self.gone_since.save(),
            loading_since,
        }
    }

    pub fn restore(page: stored::Page, read_at: Ms) -> Self {
        Self {
            reading: Option::restore(page.view),
            failed: page.failed,
            read_at,
            unsolved: Vec::restore(page.unsolved),
            tokens: Tokens::restore(page.tokens),
            widgets: Widgets::restore(page.widgets),
            spent: Spent::restore(page.spent),
            drawn: Vec::restore(page.drawn),
            finished_at: page.finished_at,
            earlier_counts: EarlierCounts::restore(page.earlier_counts),
            gone_since: page.gone_since,
            load: Load::restore(page.loading_since, page.is_leaving),
        }
    }
}

stored_as!(struct Unsolved => stored::Unsolved { provider, wall, seen_at, solved_at });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;

    fn review(page: &mut PageMemory, now: Ms) -> (PageStatus, Vec<GoneCaptcha>) {
        let timing = ReviewTiming { now, watched: true, confirm_ms: 1_000, typing: Typing::MayPause };
        page.review(&timing, None, &Rules::default(), &Settings::default())
    }

    #[test]
    fn a_wall_must_stay_away_and_a_failed_reading_restarts_the_count() {
        let (_, mut page) = seen(wall(1));
        page.store(article(2), 100);
        assert_eq!(review(&mut page, 100), (PageStatus::Settling { until: 1_100 }, vec![]));
        page.fail(500);
        page.store(article(2), 1_100);
        assert_eq!(review(&mut page, 1_100).0, PageStatus::Settling { until: 2_100 });
        let gone = GoneCaptcha { provider: Provider::UNNAMED, begun_by: 1_100 };
        assert_eq!(review(&mut page, 2_100), (PageStatus::Clear(Evidence::NoWidget), vec![gone]));
    }

    #[test]
    fn a_token_counts_at_once() {
        let (_, mut page) = seen(form(&[widget(1)]));
        page.store(form(&[solved(1)]), 100);
        assert_eq!(review(&mut page, 100).0, PageStatus::Clear(Evidence::Token));
    }

    #[test]
    fn a_page_that_was_not_read_whole_is_never_clear() {
        for (readiness, blank, at_last) in [
            (Readiness::Loading, true, PageStatus::Unknown(Unread::Blank)),
            (Readiness::Blank, true, PageStatus::Unknown(Unread::Blank)),
            (Readiness::Loading, false, PageStatus::PartlyRead),
            (Readiness::Partial, false, PageStatus::PartlyRead),
            (Readiness::ErrorPage, false, PageStatus::Unknown(Unread::ErrorPage)),
        ] {
            let (at_first, mut page) = seen(Reading { readiness, blank, ..article(1) });
            assert!(!matches!(at_first, PageStatus::Clear(_)));
            assert_eq!(review(&mut page, 30_000).0, at_last);
        }
    }

    #[test]
    fn only_two_known_documents_can_differ() {
        let (_, mut page) = seen(article(2));
        assert_eq!([Some(1), Some(2), None].map(|document| page.has_replaced(document)), [true, false, false]);
        page.fail(1);
        assert!(!page.has_replaced(Some(1)));
    }

    #[test]
    fn a_live_probe_is_blind_to_a_provider_outside_the_table() {
        let (status, page) = seen(form(&[solved(1)]));
        let presence = |name| page.presence(&status, &provider(name), &Rules::default(), false);
        assert_eq!(
            ["hcaptcha", "turnstile", "acme"].map(presence),
            [Presence::Token, Presence::Absent, Presence::Blind]
        );
    }
}
