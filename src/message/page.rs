//! What the page shows.

use super::{Report, captcha};
use crate::page::{Evidence, OpenWidget, PageStatus, Progress, Unread};

pub fn sentence(report: &Report) -> String {
    let (before, provider, after) = match report.page {
        PageStatus::Wall(provider) | PageStatus::Queue(provider) if report.other_tab => {
            ("A tab is behind ", provider, ", and it may be the tab that you are using.")
        }
        PageStatus::Wall(provider) => ("The page is behind ", provider, "."),
        PageStatus::Widget(widget) => {
            let (before, after) = widget_words(widget);
            (before, &widget.id.provider, after)
        }
        status => return without_captcha(status, report.blind).into(),
    };
    [before, &captcha(provider, report.rules), after].concat()
}

fn widget_words(widget: &OpenWidget) -> (&'static str, &'static str) {
    match widget.progress {
        Progress::Expired => ("The page shows ", ", and its token has expired."),
        Progress::Idle => ("The page has ", ", which solves itself when its form is used."),
        Progress::Spent => ("The page has ", ", and its answer has already been used."),
        Progress::Busy { .. } | Progress::Typing { .. } => ("The page has ", ", which is still getting its answer."),
        _ if widget.in_view => ("The page shows ", ", unsolved."),
        _ => ("The page has ", ", unsolved and out of view."),
    }
}

fn without_captcha(status: &PageStatus, blind: bool) -> &'static str {
    match status {
        PageStatus::Refused(_) => "The page is a refusal by the site, with no captcha to clear.",
        PageStatus::RateLimited(_) => "The page is a rate limit: the site has had too many requests.",
        PageStatus::Queue(_) => "The page is the site's waiting room, where visitors queue.",
        PageStatus::Unchecked => "The page was not checked.",
        PageStatus::Unknown(Unread::Blank) => "The page is blank, so its state is unknown.",
        PageStatus::Unknown(Unread::ErrorPage) => "The page failed to load, so its state is unknown.",
        PageStatus::Unknown(_) => "The page could not be read, so its state is unknown.",
        PageStatus::Loading { .. } => "The page has not loaded yet, so its state is unknown.",
        PageStatus::Settling { .. } => "The page is changing, and is not yet confirmed clear.",
        PageStatus::PartlyRead => "Only part of the page could be read, so its state is unknown.",
        _ if blind => "The page was not checked for this kind of captcha, which the probe cannot see.",
        PageStatus::Clear(Evidence::Token) => "The page was checked: its captcha holds a token.",
        PageStatus::Clear(Evidence::Typed) => super::TYPED,
        PageStatus::Clear(Evidence::Word) => super::WORD,
        _ => "The page was checked and shows no captcha.",
    }
}
