//! The actions of one tab: which call is for which, and what the agent has yet to hear of them.

use super::hold::Hold;
use super::run::Run;
use super::view::{Place, TabView};
use super::{Action, Change, Stage};
use crate::form::Form;
use crate::formats::action as stored;
use crate::gate::call::{Call, Due};
use crate::gate::calls::Calls;
use crate::gate::obstacle::Obstacle;
use crate::gate::standing::Standing;
use crate::model::{AttemptEnd, CallKind, FormNews, Ms, Provider, ReasonCode, Ruling};
use crate::page::{Concern, PageMemory, Widget};
use crate::storing::stored_as;

/// An agent seldom has more than one form under way.
const MAX_ACTIONS: usize = 8;
/// A press that comes later than this after a call was allowed is not the agent's.
const ACTS_WITHIN_MS: Ms = 60_000;

/// The agent's latest call that was allowed, if no action is known to be its.
#[derive(Clone, Debug, Default)]
enum LastCall {
    #[default]
    Other,
    Navigation,
    /// It may send a form, such as one that has no captcha yet.
    Press {
        id: u64,
        at: Ms,
        place: Place,
        last_submission: i64,
        run: Run,
        provider: Option<Provider>,
    },
}

/// What the handlers and the trace are to hear of an attempt.
#[derive(Clone, Debug)]
pub struct Ending {
    pub action: u64,
    pub attempt: i64,
    /// With none, the agent has gone on before anything was known.
    pub end: Option<AttemptEnd>,
    pub was_asked: bool,
    pub episode: Option<u64>,
    pub provider: Option<Provider>,
}

#[derive(Clone, Debug, Default)]
pub struct Actions {
    /// The one that the agent was last at comes last.
    list: Vec<Action>,
    last_call: LastCall,
    /// Those that have not been taken.
    endings: Vec<Ending>,
}

impl Actions {
    fn of(&self, call: &Call) -> Option<&Action> {
        self.list.iter().find(|action| action.calls.contains(&call.id))
    }

    /// The action that is under way in this document, which a captcha there is about.
    pub fn current(&self, page: &PageMemory) -> Option<&Action> {
        let is_under_way = |action: &&Action| (action.is_held() && action.is_wanted) || action.has_open_puzzle();
        self.list.iter().rev().find(is_under_way).filter(|action| action.place.document == page.document())
    }

    pub fn is_quiet(&self) -> bool {
        let has_news = |action: &Action| match action.stage {
            Stage::Running { .. } | Stage::Settled { until: Some(_), .. } => true,
            _ => action.is_wanted || (!action.is_told && action.news().is_some()),
        };
        !self.list.iter().any(has_news)
    }

    /// The page that is loading may have the call's form, or one that has come back.
    pub fn waits_for_page(&self, call: &Call, tab: &TabView) -> bool {
        let may_be_back = |action: &Action| {
            let is_watched = matches!(action.stage, Stage::Running { .. } | Stage::Settled { until: Some(_), .. });
            is_watched && action.view(tab).submission.is_some_and(|sent| sent.is_posted_back)
        };
        !call.manner.is_impatient && (self.of(call).is_some() || self.list.iter().any(may_be_back))
    }

    pub fn follows_navigation(&self) -> bool {
        matches!(self.last_call, LastCall::Navigation)
    }

    /// How long an outcome that a handler waits to hear is still awaited.
    pub fn awaited_until(&self) -> Option<Ms> {
        self.list.iter().find_map(|action| match &action.stage {
            Stage::Running { run, until } if action.is_asked => until.or(run.press_due),
            _ => None,
        })
    }

    /// A held action's form is missing, and may be back by this time.
    pub fn missing_until(&self) -> Option<Ms> {
        self.list.iter().find_map(|action| match &action.stage {
            Stage::Held(hold) if action.is_wanted => hold.missing_until,
            _ => None,
        })
    }

    /// The puzzle that an action started has closed with no token.
    pub fn has_closed_puzzle(&self, tab: &TabView) -> bool {
        let is_closed = |action: &Action| match &action.stage {
            Stage::Running { run, .. } => run.has_closed_puzzle(&action.view(tab)),
            _ => false,
        };
        self.list.iter().any(is_closed)
    }

    /// Takes in a reading. Gives what it did to the actions that the agent is at, and their forms as they now are.
    pub fn follow(&mut self, calls: &Calls, tab: &TabView, max_answers: i64) -> Vec<(Change, Option<Form>)> {
        self.adopt_press(tab);
        let has_returned = calls.ready().any(|call| !call.manner.is_passive);
        let mut changes = Vec::new();
        for mut action in std::mem::take(&mut self.list) {
            action.calls.retain(|id| calls.iter().any(|call| call.id == *id));
            let attempt = action.attempt();
            let mut is_kept = true;
            while is_kept && let Some(change) = action.follow(tab, has_returned, max_answers) {
                match change {
                    Change::Ended(end) => self.note_end(&mut action, attempt, Some(end)),
                    // What others do with a form that the agent has given up on is their own affair.
                    _ => is_kept = action.is_wanted,
                }
                changes.extend(is_kept.then(|| (change, action.view(tab).form.cloned())));
            }
            if !is_kept || matches!(action.stage, Stage::Gone | Stage::Settled { .. }) {
                self.note_end(&mut action, attempt, None);
            }
            let is_left = !action.is_wanted && action.is_told && tab.page.has_departed(action.place.departures);
            // A script may be putting its values back, and must then hear that its form has gone.
            if is_left && matches!(action.stage, Stage::Failed(_)) {
                action.stage = Stage::Gone;
            }
            if is_kept && (!is_left || matches!(action.stage, Stage::Gone)) {
                self.list.push(action);
            }
        }
        changes
    }

    fn note_end(&mut self, action: &mut Action, attempt: i64, end: Option<AttemptEnd>) {
        let was_asked = std::mem::take(&mut action.is_asked);
        if was_asked || end.is_some() {
            let (episode, provider) = (action.episode, action.provider.clone());
            self.endings.push(Ending { action: action.id, attempt, end, was_asked, episode, provider });
        }
        action.episode.take_if(|_| end.is_some() && matches!(action.stage, Stage::Failed(_)));
    }

    pub fn take_endings(&mut self) -> Vec<Ending> {
        std::mem::take(&mut self.endings)
    }

    /// Follows a form that the agent's last call turns out to have pressed.
    fn adopt_press(&mut self, tab: &TabView) {
        let LastCall::Press { id, at, place, last_submission, run, provider } = self.last_call.clone() else { return };
        let mut submissions = tab.page.current_reading().into_iter().flat_map(|reading| reading.submissions());
        let press = submissions.find(|press| press.id > last_submission).filter(|_| tab.now - at < ACTS_WITHIN_MS);
        if press.is_some() || (tab.status.is_covered() && tab.page.has_replaced(place.document)) {
            self.last_call = LastCall::Other;
        }
        let Some(press) = press else { return };
        let stage =
            Stage::Running { run: Run { had_captcha: run.had_captcha && press.had_captcha, ..run }, until: None };
        let mut action = Action { provider, ..Action::new(id, &press.form, place, last_submission, stage) };
        if let Some(earlier) = self.take(|earlier| earlier.form.is_same(&press.form, true)) {
            (action.id, action.attempts, action.is_asked) = (earlier.id, earlier.attempts, earlier.is_asked);
            action.episode = earlier.episode;
        }
        self.add(action);
    }

    fn take(&mut self, is_it: impl Fn(&Action) -> bool) -> Option<Action> {
        self.list.iter().rposition(is_it).map(|index| self.list.remove(index))
    }

    fn add(&mut self, action: Action) {
        self.list.push(action);
        if self.list.len() > MAX_ACTIONS {
            let oldest = self.list.first().map(Action::id);
            self.drop_where(|action| Some(action.id) == oldest);
        }
    }

    fn drop_where(&mut self, is_dropped: impl Fn(&Action) -> bool) {
        while let Some(mut action) = self.take(&is_dropped) {
            let attempt = action.attempt();
            self.note_end(&mut action, attempt, None);
        }
    }

    pub fn drop_all(&mut self) {
        self.drop_where(|_| true);
        self.last_call = LastCall::Other;
    }

    /// Finds the action that a call is for, or begins one. `form` is the one whose captcha concerns the call.
    pub fn bind(&mut self, call: &Call, form: Option<&Form>, tab: &TabView) {
        if self.of(call).is_some() || !matches!(call.kind, CallKind::Act | CallKind::Help) {
            return;
        }
        // The agent asks again, and doesn't know what has happened meanwhile.
        let is_overtaken = |action: &&mut Action| match action.stage {
            _ if !action.is_wanted || !action.calls.is_empty() => false,
            Stage::Held(_) => false,
            Stage::Gone => true,
            _ => !call.only_fills(),
        };
        if let Some(action) = self.list.iter_mut().find(is_overtaken) {
            return action.calls.push(call.id);
        }
        let is_its = |action: &Action| match form {
            _ if call.manner.is_repeat => {
                matches!(action.stage, Stage::Held(_) | Stage::Failed(_) | Stage::Gone) || action.is_unpressed(tab)
            }
            Some(form) => action.view(tab).form.is_some_and(|own| own.element == form.element),
            None => action.has_open_puzzle() && call.has_unknown_target(),
        };
        let mut action = match (self.take(is_its), form) {
            (Some(action), _) if action.has_open_puzzle() || action.is_unpressed(tab) => action,
            (Some(action), _) if matches!(action.stage, Stage::Held(_) | Stage::Failed(_)) => action,
            (Some(mut action), _)
                if matches!(action.stage, Stage::GivenUp(_) | Stage::Gone) && call.kind == CallKind::Act =>
            {
                action.calls.push(call.id);
                return self.add(action);
            }
            (Some(mut earlier), Some(form)) => {
                let attempt = earlier.attempt();
                self.note_end(&mut earlier, attempt, None);
                Action::new(call.id, form, Place::of(tab.page), 0, Stage::Held(Hold::default()))
            }
            (None, Some(form)) => Action::new(call.id, form, Place::of(tab.page), 0, Stage::Held(Hold::default())),
            (_, None) => return,
        };
        action.hold(call.id, call.manner.is_repeat, tab);
        action.follow(tab, false, 0);
        self.add(action);
    }

    /// Adds the widgets that are in this call's way on account of its action. False if its target no longer counts.
    pub fn add_concern(&self, call: &Call, concern: &mut Concern, tab: &TabView) -> bool {
        let (action, has_target) = match self.of(call) {
            Some(action) if !action.is_held() => return false,
            Some(action) if call.manner.is_repeat || call.has_unknown_target() => (Some(action), true),
            None if call.asks_for_outcome() => (self.list.last().filter(|action| action.has_open_puzzle()), true),
            _ => (None, true),
        };
        let widgets = action.into_iter().flat_map(|action| action.view(tab).widgets());
        concern.add(false, &widgets.map(Widget::id).collect::<Vec<_>>());
        has_target
    }

    /// The widgets of the form that is under way.
    pub fn current_widgets(&self, tab: &TabView) -> Vec<crate::page::WidgetId> {
        self.current(tab.page).into_iter().flat_map(|action| action.view(tab).widgets()).map(Widget::id).collect()
    }

    pub fn note_handoff(&mut self, page: &PageMemory) {
        let id = self.current(page).map(Action::id);
        self.list.iter_mut().filter(|action| Some(action.id) == id).for_each(|action| action.is_asked = true);
    }

    pub fn note_episode(&mut self, number: u64, page: &PageMemory) {
        let id = self.current(page).map(Action::id);
        self.list.iter_mut().filter(|action| Some(action.id) == id).for_each(|action| action.episode = Some(number));
    }

    pub fn note_obstacle(&mut self, call: &Call, obstacle: Obstacle, now: Ms) {
        let action = self.list.iter_mut().find(|action| action.calls.contains(&call.id));
        if let Some(Action { stage: Stage::Held(hold), .. }) = action {
            match obstacle.pause_ms() {
                Some(pause_ms) => hold.note_obstacle(pause_ms),
                None => hold.note_free_way(now),
            }
        }
    }

    /// Nothing if no action concerns the call.
    pub fn standing(&self, call: &Call, now: Ms) -> Option<Standing> {
        let standing = match (self.of(call), call.kind) {
            (Some(action), CallKind::Act) => action.standing_before(now),
            (Some(Action { stage: Stage::Held(_), .. }), _) => return None,
            (Some(Action { stage: Stage::Gone, .. }), _) => Standing::Gone,
            (Some(action), _) => action.standing_after(),
            (None, _) if call.asks_for_outcome() => self.list.last()?.standing_after(),
            // A refusal that came late is dealt with by whoever can send the form again.
            (None, CallKind::Act | CallKind::After) if call.manner.can_repeat => {
                let action = self.list.last().filter(|action| action.is_checked);
                action.filter(|action| matches!(action.stage, Stage::Failed(_) | Stage::GivenUp(_)))?.standing_after()
            }
            (None, _) => return None,
        };
        Some(standing).filter(|standing| *standing != Standing::Ready || call.kind == CallKind::Help)
    }

    /// Gives what a call is to hear of a form, and follows what it will now do.
    pub fn answer(&mut self, due: &Due, tab: &TabView) -> Option<FormNews> {
        let Due { call, stop, ruling } = due;
        let is_blocked = stop.is_some_and(|stop| stop.is_final()) && !matches!(ruling, Ruling::Divert { .. });
        if let Some(mut action) = self.take(|action| action.calls.contains(&call.id)) {
            action.calls.retain(|id| *id != call.id);
            let news = action.answer_own_call(due, tab);
            if is_blocked {
                let attempt = action.attempt();
                self.note_end(&mut action, attempt, None);
            }
            if stop.is_none() && !action.is_held() {
                self.go_on();
            }
            if !matches!(action.stage, Stage::Gone) || action.is_wanted {
                self.add(action);
            }
            return news;
        }
        let news = self.list.last_mut().and_then(|action| action.answer_other_call(due, tab));
        match call.kind {
            CallKind::After if call.manner.is_passive => {}
            CallKind::After if is_blocked => self.drop_where(Action::has_open_puzzle),
            CallKind::After if matches!(self.last_call, LastCall::Press { .. }) => self.last_call = LastCall::Other,
            _ if stop.is_some() => {}
            CallKind::Act if call.only_fills() => self.note_fill(),
            CallKind::Act => self.note_press(call, tab),
            CallKind::Navigate => {
                self.drop_all();
                self.last_call = LastCall::Navigation;
            }
            _ => {}
        }
        news
    }

    fn note_fill(&mut self) {
        for action in &mut self.list {
            if let Stage::Held(hold) = &mut action.stage {
                hold.is_edited = true;
            }
        }
    }

    fn note_press(&mut self, call: &Call, tab: &TabView) {
        self.go_on();
        // A wall's own form is the wall's affair.
        if !tab.status.is_covered() && tab.page.trail().is_some() {
            let widgets = tab.page.reading().map_or(&[][..], |reading| &reading.widgets);
            let (run, provider) = (Run::new(widgets.iter()), widgets.first().map(|widget| widget.provider.clone()));
            let (place, last_submission) = (Place::of(tab.page), tab.last_submission(|_| true));
            self.last_call = LastCall::Press { id: call.id, at: tab.now, place, last_submission, run, provider };
        }
    }

    /// The agent does something else. Only the count of attempts at its other forms is kept.
    fn go_on(&mut self) {
        self.last_call = LastCall::Other;
        self.drop_where(|action| match action.stage {
            Stage::Held(_) | Stage::Failed(_) | Stage::GivenUp(_) => false,
            _ => action.calls.is_empty(),
        });
        for action in &mut self.list {
            action.is_wanted &= !action.calls.is_empty();
            action.is_told = true;
        }
    }
}

impl Action {
    fn answer_own_call(&mut self, due: &Due, tab: &TabView) -> Option<FormNews> {
        let Due { call, stop, ruling } = due;
        let is_to_ask_again = stop.is_some_and(|stop| !stop.is_final());
        self.is_wanted = is_to_ask_again || !self.calls.is_empty();
        let Stage::Held(hold) = &mut self.stage else {
            // The check after a skipped action tells the outcome.
            let is_skipped = stop.is_some_and(|stop| stop.reason == ReasonCode::AlreadySent);
            let news = self.news().filter(|_| !is_skipped);
            self.is_told |= news.is_some();
            return news;
        };
        let has_changed_field = hold.has_changed_field;
        match (ruling, hold.damage) {
            (Ruling::Divert { reason: ReasonCode::PageChanged, .. }, damage) => {
                (hold.damage, hold.is_edited, self.is_wanted) = (None, true, damage != Some(super::Damage::Incomplete));
                hold.changes_told = hold.changes_told.saturating_add((has_changed_field && damage.is_none()).into());
                match damage {
                    Some(super::Damage::Reloaded) => Some(FormNews::Reloaded),
                    _ => has_changed_field.then_some(FormNews::FieldChanged),
                }
            }
            _ if stop.is_none() && call.kind == CallKind::Act && !call.only_fills() => {
                self.start_run(tab);
                has_changed_field.then_some(FormNews::FieldChanged)
            }
            _ => None,
        }
    }

    fn answer_other_call(&mut self, due: &Due, tab: &TabView) -> Option<FormNews> {
        let Due { call, stop, .. } = due;
        // A look at the page while the agent waits must not take the outcome from the action's own check.
        if call.manner.is_passive && !self.is_checked {
            return None;
        }
        let is_final = stop.is_none_or(|stop| stop.is_final());
        self.is_checked |= call.asks_for_outcome() && is_final;
        // The agent is about to see what has become of its form.
        self.is_wanted &= self.is_held() || call.kind != CallKind::Observe || stop.is_some() || !self.calls.is_empty();
        let is_in_flight = self.view(tab).submission.is_some_and(|sent| sent.may_have_left());
        match self.stage {
            Stage::Running { .. } if call.asks_for_outcome() && is_in_flight => Some(FormNews::Sent),
            _ if self.is_told => None,
            _ => self.news().inspect(|_| self.is_told = true),
        }
    }
}

stored_as!(struct Actions => stored::Actions { list, last_call } without { endings });
stored_as!(enum LastCall => stored::LastCall { Other, Navigation, Press { id, at, place, last_submission, run, provider } });
