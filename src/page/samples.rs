//! Readings for the unit tests.

use super::{PageMemory, PageStatus, Reading, ReviewTiming, Typing, Widget};
use crate::detect::{Detection, DetectionKind, Rules, WidgetState};
use crate::model::{Ms, Provider, Settings};

pub fn provider(name: &str) -> Provider {
    name.to_string().into()
}

pub fn widget(element: u32) -> Widget {
    Widget { provider: provider("hcaptcha"), in_view: true, element: Some(element), ..Widget::default() }
}

pub fn solved(element: u32) -> Widget {
    Widget { solved: true, state: WidgetState::Solved, ..widget(element) }
}

pub fn article(document: u32) -> Reading {
    let address = Some(format!("https://shop.test/{document}"));
    Reading { document: Some(document), address, live: true, ..Reading::default() }
}

pub fn showing(kind: DetectionKind, document: u32) -> Reading {
    let detection = Detection { kind, detected: true, provider: Some("hcaptcha".into()), ..Detection::default() };
    Reading { detection, ..article(document) }
}

pub fn wall(document: u32) -> Reading {
    showing(DetectionKind::Challenge, document)
}

/// Document 1.
pub fn form(widgets: &[Widget]) -> Reading {
    Reading { widgets: widgets.into(), ..showing(DetectionKind::Widget, 1) }
}

/// Stores the reading and reviews it, with the default settings.
pub fn see(page: &mut PageMemory, reading: Reading, now: Ms) -> PageStatus {
    page.store(reading, now);
    page.review(
        &ReviewTiming { now, watched: true, confirm_ms: 0, typing: Typing::MayPause },
        None,
        &Rules::default(),
        &Settings::default(),
    )
    .0
}

pub fn seen(reading: Reading) -> (PageStatus, PageMemory) {
    let mut page = PageMemory::default();
    (see(&mut page, reading, 0), page)
}
