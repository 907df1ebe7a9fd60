//! Decides what an action does to a widget: nothing, fills in its form, sends its form, or operates it.

use super::sighting::Relation;
use crate::detect::facts::path::{is_same, is_within, shared_levels};
use crate::detect::facts::{Container, Control, KeyKind, Label, TargetElement, TargetFacts, TargetGesture};

/// `<html>` and `<body>`.
const PAGE_LEVELS: usize = 2;

/// Where a widget is.
#[derive(Clone, Copy, Default)]
pub struct Position<'a> {
    pub path: &'a [u32],
    pub form: Option<u32>,
    pub is_hidden: bool,
    pub answer_box: Option<&'a [u32]>,
}

/// What the browser does with the gesture or the key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// A click, or Enter or Space on a button.
    Press,
    /// Enter in a field, or `submit()`, which sends its form.
    Enter,
    Edit,
    Hover,
    /// The focus or the view moves.
    Move,
}

fn effect(target: &TargetFacts, control: Control) -> Effect {
    use Control::{Button, Choice, Field, Link, Search, Submit, TextArea};
    match (target.key, control) {
        (None, _) => match target.gesture {
            Some(TargetGesture::Fill) => Effect::Edit,
            Some(TargetGesture::Hover) => Effect::Hover,
            Some(TargetGesture::Submit) => Effect::Enter,
            Some(TargetGesture::Click) | None => Effect::Press,
        },
        (Some(KeyKind::Enter | KeyKind::ControlEnter), Field | Search | Choice)
        | (Some(KeyKind::ControlEnter), TextArea) => Effect::Enter,
        (Some(KeyKind::Enter | KeyKind::ControlEnter), Link | Submit | Button)
        | (Some(KeyKind::Space), Submit | Button | Choice) => Effect::Press,
        (Some(KeyKind::Move), _) => Effect::Move,
        (Some(_), _) => Effect::Edit,
    }
}

/// One relation for each widget, or `None` if the target is unknown.
pub fn relations(target: &TargetFacts, widgets: &[Position], containers: &[Container]) -> Option<Vec<Relation>> {
    if let Some(element) = &target.element {
        let page = Page { containers };
        return Some(widgets.iter().map(|widget| page.relation(target, element, widget)).collect());
    }
    if target.gesture == Some(TargetGesture::Submit) {
        let relation = |widget: &Position| if widget.form.is_some() { Relation::Sends } else { Relation::Elsewhere };
        return Some(widgets.iter().map(relation).collect());
    }
    // Some actions send nothing, wherever they land.
    let relation = match effect(target, Control::Submit) {
        Effect::Move => Relation::Elsewhere,
        Effect::Edit | Effect::Hover => Relation::Fills,
        Effect::Press | Effect::Enter => return None,
    };
    Some(vec![relation; widgets.len()])
}

struct Page<'a> {
    containers: &'a [Container],
}

impl Page<'_> {
    fn container(&self, number: u32) -> Container {
        self.containers.iter().find(|container| container.element == number).copied().unwrap_or_default()
    }

    /// What the outermost of these elements holds. Counts don't cross a frame's edge, so the greatest is taken.
    fn contents(&self, path: &[u32]) -> Container {
        let mut most = Container::default();
        for container in path.iter().map(|&number| self.container(number)) {
            most.fields = most.fields.max(container.fields);
            most.buttons = most.buttons.max(container.buttons);
            most.senders = most.senders.max(container.senders);
            most.landmark |= container.landmark;
        }
        most
    }

    /// A form around the whole page, with several buttons, says nothing about what belongs together.
    fn own_form(&self, form: Option<u32>) -> Option<u32> {
        form.filter(|&number| {
            let form = self.container(number);
            !form.page_wide || form.buttons < 2
        })
    }

    fn relation(&self, target: &TargetFacts, element: &TargetElement, widget: &Position) -> Relation {
        let effect = effect(target, element.control);
        if effect == Effect::Move {
            return Relation::Elsewhere;
        }
        if effect != Effect::Hover && self.is_aimed_at(element, widget) {
            let sends_answer = effect == Effect::Enter
                && target.gesture != Some(TargetGesture::Fill)
                && widget.answer_box.is_some_and(|field| is_same(field, &element.path));
            return if sends_answer { Relation::Sends } else { Relation::Widget };
        }
        if element.control == Control::Link {
            return Relation::Elsewhere;
        }
        let form = self.own_form(widget.form);
        let scope = match (form, self.own_form(element.form)) {
            (Some(form), Some(other)) if form == other => self.container(form),
            (Some(_), Some(_)) => return Relation::Elsewhere,
            _ => match self.shared_scope(element, widget) {
                Some(scope) => scope,
                None => return Relation::Elsewhere,
            },
        };
        let sends = match (effect, element.control) {
            (Effect::Enter, _) | (Effect::Press, Control::Submit) => true,
            (Effect::Press, Control::Button) => match element.label {
                Some(Label::Sends) => true,
                Some(Label::Auxiliary) => scope.buttons == 0,
                Some(Label::NeverSends) => false,
                None => scope.senders == 0,
            },
            _ => false,
        };
        if sends { Relation::Sends } else { Relation::Fills }
    }

    fn is_aimed_at(&self, element: &TargetElement, widget: &Position) -> bool {
        if widget.answer_box.is_some_and(|field| is_same(field, &element.path)) {
            return true;
        }
        if is_same(&element.path, widget.path) {
            // An invisible widget may be bound to the form's own button.
            return !widget.is_hidden;
        }
        // A click on a wrapper that holds nothing else lands on the widget.
        let wrapper = element.path.last().map(|&number| self.container(number)).unwrap_or_default();
        let is_wrapper = is_within(widget.path, &element.path)
            && element.path.len() > PAGE_LEVELS
            && wrapper.buttons == 0
            && wrapper.fields == 0;
        is_within(&element.path, widget.path) || is_wrapper
    }

    /// With no form to tell, the element belongs to the widget unless either has a part of the page to itself.
    /// Gives what the nearest part with a button around both of them holds.
    fn shared_scope(&self, element: &TargetElement, widget: &Position) -> Option<Container> {
        let levels = shared_levels(&element.path, widget.path);
        let (shared, below) = element.path.split_at_checked(levels)?;
        let around = shared.iter().rev().map(|&number| self.container(number));
        let both = around.clone().next().unwrap_or_default();
        let own = self.contents(below);
        let widgets = self.contents(widget.path.get(levels..)?);

        let is_button = matches!(element.control, Control::Submit | Control::Button);
        let is_lone_sender = element.label == Some(Label::Sends) && own.fields == 0;
        let has_own_part = own.fields > 0 && own.buttons > 0 && (both.buttons > own.buttons || widgets.buttons > 0);
        let widget_has_own_part = if is_button {
            widgets.senders > 0 || widgets.buttons > 0 && !is_lone_sender
        } else {
            widgets.buttons > 0 && widgets.fields > 0 && (element.form.is_none() || element.form != widget.form)
        };
        let is_set_apart = (own.landmark || widgets.landmark) && !is_lone_sender || element.control == Control::Search;
        if has_own_part || widget_has_own_part || is_set_apart {
            return None;
        }
        Some(around.clone().find(|scope| scope.buttons > 0).unwrap_or(both))
    }
}
