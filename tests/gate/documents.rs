//! Builders for the pages and calls of the tests about targets, tabs and people.

use crate::json::*;
use crate::world::*;
use captcha_gate::detect::{DetectionKind, Readiness, Starts, WidgetState};
use captcha_gate::{CallKind, Reading, Request, TabId, Widget};
use serde_json::{Value as J, json};

pub fn staffed(options: J) -> World {
    World::new(json!({ "handler": FUNCTION }).with(options))
}

pub fn altcha(element: u32) -> Widget {
    Widget { provider: "altcha".to_string().into(), in_view: true, element: Some(element), ..Widget::default() }
}

pub fn with_token(widget: Widget) -> Widget {
    Widget { solved: true, state: WidgetState::Solved, ..widget }
}

pub fn automatic(starts: Starts, state: WidgetState) -> Widget {
    Widget { starts, state, ..altcha(1) }
}

pub fn document(number: u32, kind: DetectionKind) -> Reading {
    Reading { document: Some(number), ..live(kind, &format!("https://shop.test/{number}")) }
}

pub fn article(number: u32) -> Reading {
    document(number, DetectionKind::None)
}

/// Document 1.
pub fn form<const N: usize>(widgets: [Widget; N]) -> Reading {
    Reading { widgets: widgets.into(), ..document(1, DetectionKind::Widget) }
}

/// Every such wall has the same address.
pub fn wall_in(number: u32) -> Reading {
    Reading { document: Some(number), ..wall() }
}

pub fn unread(readiness: Readiness, page: Reading) -> Reading {
    Reading { readiness, blank: readiness != Readiness::Partial, ..page }
}

pub fn after() -> Request {
    Request { kind: CallKind::After, ..Request::default() }
}

pub fn help() -> Request {
    Request { kind: CallKind::Help, ..Request::default() }
}

pub fn by_model() -> Request {
    Request { by_model: true, ..Request::default() }
}

pub fn in_tab(tab: &str, request: Request) -> Request {
    Request { tab: Some(TabId::new(tab)), ..request }
}
