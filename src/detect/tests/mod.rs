mod any_input;
mod custom;
mod general;
mod layers;
mod markup;
mod providers;
mod saved_pages;
mod scoring;

use super::{Detection, DetectionKind, Envelope, Rules};

fn respond(status: u16, headers: &str, html: &str) -> Detection {
    Rules::default().detect(html.as_bytes(), &Envelope { status: Some(status), headers, ..Envelope::default() }, 0.7)
}

fn detect(html: &str) -> Detection {
    respond(200, "", html)
}

/// A long page with `extra` at its end.
fn article(extra: &str) -> String {
    format!(
        "<title>Rivers</title><h1>Rivers</h1>{}{extra}",
        "<p>A river runs from the hills to the sea.</p>".repeat(200)
    )
}

fn in_form(captcha: &str) -> String {
    format!("<title>Join</title><form><input name=email>{captcha}<button>Join</button></form>")
}

#[track_caller]
fn assert_kind(kind: DetectionKind, pages: &[&str]) {
    let wrong: Vec<_> = pages.iter().map(|page| (page, detect(page))).filter(|(_, found)| found.kind != kind).collect();
    assert!(wrong.is_empty(), "expected {kind:?}: {wrong:#?}");
}
