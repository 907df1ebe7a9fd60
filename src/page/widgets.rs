//! Follows the widgets of one document that hold no token, and says which of them is in a call's way.

use super::reading::Widget;
use super::spent::Spent;
use super::status::Evidence;
use crate::detect::{Proof, Starts, WidgetState};
use crate::formats::page as stored;
use crate::model::{Ms, Provider, Settings};
use crate::storing::{Storable, stored_as};

/// A typed answer that has not changed for this long has been left as it is.
const TYPING_PAUSE_MS: Ms = 15_000;
/// A widget that is being reset is drawn again within this time.
const REDRAW_MS: Ms = 1_000;

/// What, short of sending it, makes a typed answer ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Typing {
    /// Done, or a long pause.
    #[default]
    MayPause,
    /// Only Done, since the person can say it or has given up.
    NeedsDone,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WidgetId {
    pub provider: Provider,
    /// Its number in its document, if the probe gives one.
    pub element: Option<u32>,
}

impl WidgetId {
    /// A page may draw a widget afresh. So if its element has gone, any widget of its provider stands for it.
    pub(super) fn names(&self, widget: &WidgetId, present: &[Widget]) -> bool {
        let is_present = || present.iter().any(|other| other.element == self.element);
        self.provider.is(&widget.provider) && (self.element == widget.element || !is_present())
    }
}

impl Storable for WidgetId {
    type Stored = stored::WidgetId;

    fn save(&self) -> stored::WidgetId {
        (self.provider.save(), self.element)
    }

    fn restore((provider, element): stored::WidgetId) -> Self {
        Self { provider: provider.into(), element }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It needs somebody.
    Unsolved,
    Expired,
    /// Its token or its typed answer has already gone to the site.
    Spent,
    /// It solves itself once its form is used.
    Idle,
    /// It is solving itself.
    Busy {
        until: Ms,
    },
    /// An answer is being typed, which counts if it stays as it is.
    Typing {
        until: Ms,
    },
    /// It has no token, but there is other evidence that it is done.
    Answered(Evidence),
}

impl Progress {
    /// Until when it may be done with nobody being asked.
    pub fn busy_until(self) -> Option<Ms> {
        if let Self::Busy { until } | Self::Typing { until } = self { Some(until) } else { None }
    }

    pub fn is_typing(self) -> bool {
        matches!(self, Self::Typing { .. })
    }

    pub fn needs_somebody(self) -> bool {
        matches!(self, Self::Unsolved | Self::Expired | Self::Spent)
    }
}

/// Why a widget is in the way, strongest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It isn't.
    Aside,
    /// It is in view, and the action has no known target.
    InView,
    /// The action sends its form, or is aimed at it.
    Targeted,
}

/// The widgets that matter to a call or an episode.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Concern {
    /// Every widget in view matters.
    pub in_view: bool,
    pub widgets: Vec<WidgetId>,
}

impl Concern {
    pub fn add(&mut self, in_view: bool, widgets: &[WidgetId]) {
        self.in_view |= in_view;
        for id in widgets {
            if !self.widgets.contains(id) {
                self.widgets.push(id.clone());
            }
        }
    }
}

/// A widget that is not done.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenWidget {
    pub id: WidgetId,
    pub in_view: bool,
    pub progress: Progress,
    pub role: Role,
    pub first_seen: Ms,
}

#[derive(Clone, Debug, PartialEq)]
struct Followed {
    id: WidgetId,
    state: WidgetState,
    mark: Option<u32>,
    /// When `state` or `mark` last changed.
    since: Ms,
    first_seen: Ms,
    /// It was last displayed as part of a wall.
    in_wall: bool,
    /// The person has said that they are done with it.
    done: bool,
    /// When the agent first used its form, or last used it with a typed answer.
    used_at: Option<Ms>,
    /// It has never been displayed, so nobody could help with it.
    invisible: bool,
    spent: bool,
    was_drawn: bool,
    in_view: bool,
    progress: Progress,
}

impl Followed {
    fn judge(&self, widget: &Widget, facts: &Circumstances) -> Progress {
        let Circumstances { now, settings, .. } = *facts;
        let busy = |until: Ms, then| if now < until { Progress::Busy { until } } else { then };
        let busy_for = |ms: Ms, then| busy(self.since + ms, then);
        let typed = Progress::Answered(Evidence::Typed);
        match (widget.state, widget.starts) {
            (_, Starts::OnSubmit) if self.spent => Progress::Idle,
            // Some sites take a token twice, and leave the person nothing to do.
            _ if self.spent && self.done && widget.solved && !facts.spent.was_refused(widget) => {
                Progress::Answered(Evidence::Word)
            }
            _ if self.spent => Progress::Spent,
            // Any other solved widget is followed only once its token is too old.
            _ if widget.solved => Progress::Expired,
            _ if self.done && widget.proof == Proof::None => Progress::Answered(Evidence::Word),
            (WidgetState::Typed, _) if self.done => typed,
            (WidgetState::Typed, _) if facts.typing == Typing::NeedsDone => Progress::Unsolved,
            (WidgetState::Typed, _) if now < self.since + TYPING_PAUSE_MS => {
                Progress::Typing { until: self.since + TYPING_PAUSE_MS }
            }
            (WidgetState::Typed, _) => typed,
            // A page may take the token and then empty the container.
            (WidgetState::Loading, Starts::Manual) if self.was_drawn => {
                busy_for(REDRAW_MS, Progress::Answered(Evidence::NoWidget))
            }
            (WidgetState::Expired, _) => Progress::Expired,
            (WidgetState::Working, _) => busy_for(settings.task_timeout_ms, Progress::Unsolved),
            (WidgetState::Failed | WidgetState::Solved, _) | (_, Starts::Manual) => Progress::Unsolved,
            (WidgetState::Loading, _) | (_, Starts::OnLoad) => busy_for(settings.grace_ms, Progress::Unsolved),
            (WidgetState::Unsolved, Starts::OnFocus) => {
                self.used_at.map_or(Progress::Idle, |at| busy(at + settings.grace_ms, Progress::Unsolved))
            }
            (WidgetState::Unsolved, Starts::OnSubmit) => Progress::Idle,
            (WidgetState::Unsolved, Starts::OnLoadOrSubmit) => busy_for(settings.grace_ms, Progress::Idle),
        }
    }

    fn is_open(&self) -> bool {
        !self.invisible && !matches!(self.progress, Progress::Answered(_))
    }

    /// An invisible widget matters only to an action that sends its form while it works.
    fn matters(&self, concern: &Concern, present: &[Widget]) -> bool {
        let is_busy = matches!(self.progress, Progress::Busy { .. });
        self.is_open() || (is_busy && self.role(concern, present) == Role::Targeted)
    }

    fn role(&self, concern: &Concern, present: &[Widget]) -> Role {
        if self.progress == Progress::Idle {
            Role::Aside
        } else if concern.widgets.iter().any(|id| id.names(&self.id, present)) {
            Role::Targeted
        } else if concern.in_view && self.in_view {
            Role::InView
        } else {
            Role::Aside
        }
    }
}

/// Hiding a widget is not solving it. A wall's widget that can't show its state is an exception, since hiding it is
/// how such a wall ends.
fn was_only_hidden(widget: &Widget, before: &Followed) -> bool {
    !before.invisible && widget.starts != Starts::OnSubmit && (!before.in_wall || widget.proof == Proof::Token)
}

/// What a widget's progress depends on, apart from the widget.
pub struct Circumstances<'a> {
    pub now: Ms,
    pub settings: &'a Settings,
    pub is_wall: bool,
    pub typing: Typing,
    pub spent: &'a Spent,
    /// The widgets that have been seen drawn.
    pub drawn: &'a [WidgetId],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widgets(Vec<Followed>);

impl Widgets {
    /// Takes those widgets of a reading that have no live token.
    pub fn update(&mut self, widgets: &[&Widget], facts: &Circumstances) {
        let Circumstances { now, is_wall, .. } = *facts;
        let mut followed = Vec::new();
        for widget in widgets {
            let id = widget.id();
            let before = self.0.iter().find(|before| before.id == id);
            let spent = facts.spent.has(widget);
            let unchanged = before.filter(|before| {
                before.state == widget.state && before.mark == widget.token_mark && before.spent == spent
            });
            let mut next = Followed {
                spent,
                was_drawn: facts.drawn.contains(&id),
                id,
                state: widget.state,
                mark: widget.token_mark,
                since: unchanged.map_or(now, |before| before.since),
                first_seen: before.map_or(now, |before| before.first_seen),
                in_wall: if widget.hidden { before.is_some_and(|before| before.in_wall) } else { is_wall },
                done: unchanged.is_some_and(|before| before.done),
                used_at: before.and_then(|before| before.used_at),
                invisible: widget.hidden && !before.is_some_and(|before| was_only_hidden(widget, before)),
                in_view: widget.in_view,
                progress: Progress::Unsolved,
            };
            next.progress = next.judge(widget, facts);
            followed.push(next);
        }
        self.0 = followed;
    }

    /// The person says that they are done with these widgets. It counts only for those that can't say otherwise.
    pub fn take_word(&mut self, concern: &Concern, present: &[Widget]) {
        for widget in &mut self.0 {
            widget.done |= widget.role(concern, present) != Role::Aside;
        }
    }

    /// A solver or a resolver has finished, so what it has typed is its answer.
    pub fn finish_typing(&mut self) {
        for widget in &mut self.0 {
            widget.done |= widget.state == WidgetState::Typed;
        }
    }

    pub fn note_form_used(&mut self, widgets: &[WidgetId], now: Ms) {
        for widget in self.0.iter_mut().filter(|widget| widgets.contains(&widget.id)) {
            if widget.state == WidgetState::Typed {
                widget.used_at = Some(now.max(widget.since));
            }
            widget.used_at.get_or_insert(now);
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &WidgetId> {
        self.0.iter().filter(|widget| widget.is_open()).map(|widget| &widget.id)
    }

    /// The weakest evidence on which a widget with no token counts as done.
    pub fn evidence(&self) -> Option<Evidence> {
        let evidence = |widget: &Followed| if let Progress::Answered(by) = widget.progress { Some(by) } else { None };
        self.0.iter().filter(|widget| !widget.invisible).filter_map(evidence).max()
    }

    pub fn is_answered(&self, provider: &Provider) -> bool {
        self.0.iter().any(|widget| matches!(widget.progress, Progress::Answered(_)) && widget.id.provider.is(provider))
    }

    pub fn has_typed_answer(&self, id: &WidgetId) -> bool {
        self.0.iter().any(|widget| widget.id == *id && widget.progress == Progress::Answered(Evidence::Typed))
    }

    /// A person has typed an answer and left it at that.
    pub fn has_unsent_answer(&self) -> bool {
        let is_ready = |widget: &&Followed| widget.progress == Progress::Answered(Evidence::Typed);
        self.0.iter().filter(is_ready).any(|widget| widget.used_at < Some(widget.since))
    }

    /// The open widget that matters most: one in the way, then one that needs somebody, then one in view.
    pub fn foremost(&self, concern: &Concern, present: &[Widget]) -> Option<OpenWidget> {
        let open = self.0.iter().rev().filter(|widget| widget.matters(concern, present)).map(|widget| OpenWidget {
            id: widget.id.clone(),
            in_view: widget.in_view,
            progress: widget.progress,
            role: widget.role(concern, present),
            first_seen: widget.first_seen,
        });
        open.max_by_key(|widget| {
            (widget.role != Role::Aside, widget.progress.needs_somebody(), widget.role, widget.in_view)
        })
    }

    pub fn save(&self) -> Vec<stored::Widget> {
        self.0.save()
    }

    pub fn restore(stored: Vec<stored::Widget>) -> Self {
        Self(Vec::restore(stored))
    }
}

stored_as!(struct Followed => stored::Widget {
    id, state, mark, since, first_seen, in_wall, done, used_at, invisible, spent, was_drawn, in_view, progress
});
stored_as!(enum Progress => stored::Progress {
    Unsolved, Expired, Spent, Idle, Busy { until }, Typing { until }, Answered(evidence)
});
stored_as!(enum Evidence => stored::Evidence { NoWidget, Token, Typed, Word });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;

    fn follow(widgets: &mut Widgets, present: &[Widget], now: Ms) -> Progress {
        let (settings, spent) = (&Settings::default(), &Spent::default());
        let facts = Circumstances { now, settings, is_wall: false, typing: Typing::MayPause, spent, drawn: &[] };
        widgets.update(&present.iter().collect::<Vec<_>>(), &facts);
        widgets.0[0].progress
    }

    fn aimed_at(element: u32) -> Concern {
        Concern { in_view: false, widgets: vec![widget(element).id()] }
    }

    #[test]
    fn a_typed_answer_counts_after_a_long_pause_and_not_when_the_field_is_left() {
        let typing =
            |mark, focused| [Widget { state: WidgetState::Typed, token_mark: Some(mark), focused, ..widget(1) }];
        let mut widgets = Widgets::default();
        assert_eq!(follow(&mut widgets, &typing(1, true), 0), Progress::Typing { until: 15_000 });
        assert_eq!(follow(&mut widgets, &typing(2, false), 2_000), Progress::Typing { until: 17_000 });
        assert_eq!(follow(&mut widgets, &typing(2, true), 17_000), Progress::Answered(Evidence::Typed));
    }

    #[test]
    fn a_widget_that_starts_on_focus_needs_somebody_only_if_it_never_does() {
        let present = [Widget { starts: Starts::OnFocus, ..widget(1) }];
        let mut widgets = Widgets::default();
        assert_eq!(follow(&mut widgets, &present, 0), Progress::Idle);
        widgets.note_form_used(&[present[0].id()], 50_000);
        assert_eq!(follow(&mut widgets, &present, 57_999), Progress::Busy { until: 58_000 });
        assert_eq!(follow(&mut widgets, &present, 58_000), Progress::Unsolved);
    }

    #[test]
    fn a_persons_word_counts_only_where_the_page_cannot_tell() {
        for (proof, progress) in [(Proof::None, Progress::Answered(Evidence::Word)), (Proof::Token, Progress::Unsolved)]
        {
            let (mut widgets, present) = (Widgets::default(), [Widget { proof, ..widget(1) }]);
            follow(&mut widgets, &present, 0);
            widgets.take_word(&aimed_at(1), &present);
            assert_eq!(follow(&mut Widgets::restore(widgets.save()), &present, 1), progress);
        }
    }

    #[test]
    fn a_hidden_widget_stays_open_only_if_it_was_displayed() {
        let hidden = [Widget { hidden: true, in_view: false, ..widget(1) }];
        let mut widgets = Widgets::default();
        let open = [&hidden, &[widget(1)], &hidden].map(|present| {
            follow(&mut widgets, present, 0);
            widgets.open().count()
        });
        assert_eq!(open, [0, 1, 1]);
    }

    #[test]
    fn the_targeted_widget_leads_and_one_that_is_drawn_afresh_stands_for_it() {
        let present = [widget(1), Widget { in_view: false, ..widget(2) }];
        let mut widgets = Widgets::default();
        follow(&mut widgets, &present, 0);
        let foremost = |concern| widgets.foremost(&concern, &present).map(|widget| (widget.id.element, widget.role));
        assert_eq!(foremost(Concern::default()), Some((Some(1), Role::Aside)));
        assert_eq!(foremost(Concern { in_view: true, ..aimed_at(2) }), Some((Some(2), Role::Targeted)));
        assert_eq!(foremost(aimed_at(9)), Some((Some(1), Role::Targeted)));
    }
}
