//! Turns the facts of a live page into what the gate needs: widgets and their states, targets, and readiness.

mod relation;
mod sighting;
mod status;

use relation::Position;
pub use sighting::{Readiness, RefusedRequest, Relation, SeenWidget, Sighting};

use crate::detect::answer::judge_answer;
use crate::detect::detection::{Detection, DetectionKind};
use crate::detect::evidence::{Envelope, Hit, Hits};
use crate::detect::facts::{FORMAT, Mark, ProbeFacts, Shown};
use crate::detect::judge::{self, Judgement};
use crate::detect::limits::{CONTENT_TEXT, FEW_LINKS, MAX_MARKS};
use crate::detect::table::sign::{Cue, Sign};
use crate::detect::widgets::Widget;

/// No adapter reports more tabs, requests or targets than this, and a report may come from anywhere.
const MAX_ITEMS: usize = 64;

pub fn judge(signs: &[Sign], facts: &ProbeFacts, min_confidence: f64) -> Sighting {
    let hits = hits(signs, facts);
    let Judgement { mut detection, widgets, hidden, puzzles } = judge::weigh(&hits, min_confidence);

    let mut seen: Vec<SeenWidget> = widgets.iter().map(status::seen).collect();
    let mut positions: Vec<Position> = widgets.iter().map(position).collect();
    for puzzle in &puzzles {
        let provider = puzzle.sign.provider;
        if !seen.iter().any(|widget| widget.provider == provider) {
            seen.push(SeenWidget { provider: provider.into(), ..SeenWidget::default() });
            positions.push(Position { path: puzzle.path(), ..Position::default() });
        }
        for widget in seen.iter_mut().filter(|widget| widget.provider == provider) {
            status::reopen(widget, puzzle);
        }
    }
    positions.extend(hidden.iter().map(position));

    if has_unread_frame(facts) {
        detection.partial = Some(true);
    }
    let targets = facts.targets.iter().take(MAX_ITEMS);
    Sighting {
        interactive: detection.kind == DetectionKind::Challenge && is_interactive(&hits, &seen, &puzzles),
        detection,
        widgets: seen,
        hidden: hidden.iter().map(status::seen).collect(),
        url: facts.url.clone(),
        tab: facts.tab.clone(),
        document: facts.document.clone(),
        closed: facts.closed,
        readiness: readiness(facts),
        blank: is_blank(facts),
        wall_in_other_tab: facts.others.iter().take(MAX_ITEMS).find_map(|tab| wall(signs, tab, min_confidence)),
        refused_request: refused_request(signs, facts, min_confidence),
        targets: targets.map(|target| relation::relations(target, &positions, &facts.containers)).collect(),
    }
}

fn hits<'a>(signs: &[Sign<'a>], facts: &'a ProbeFacts) -> Hits<'a> {
    let mut envelope = Envelope { url: facts.url.as_deref(), ..Envelope::default() };
    // A wall that clears within its document still has the status and headers of a wall.
    if let Some(response) = &facts.response
        && !facts.rewritten
    {
        envelope.status = Some(response.status);
        envelope.headers = &response.headers;
    }
    Hits::find(signs, facts, &envelope)
}

fn wall(signs: &[Sign], facts: &ProbeFacts, min_confidence: f64) -> Option<Detection> {
    let detection = judge::weigh(&hits(signs, facts), min_confidence).detection;
    matches!(detection.kind, DetectionKind::Challenge | DetectionKind::Blocked).then_some(detection)
}

fn refused_request(signs: &[Sign], facts: &ProbeFacts, min_confidence: f64) -> Option<RefusedRequest> {
    facts.denied_requests.iter().rev().take(MAX_ITEMS).find_map(|request| {
        let envelope = Envelope { status: Some(request.status), headers: &request.headers, ..Envelope::default() };
        let Detection { kind, provider, .. } = judge_answer(signs, &request.body, &envelope, min_confidence);
        (kind == DetectionKind::Challenge).then_some(RefusedRequest { provider, serial: request.serial })
    })
}

fn position<'a>(widget: &Widget<'a>) -> Position<'a> {
    Position {
        path: widget.core,
        form: widget.form,
        is_hidden: widget.shown == Shown::Hidden,
        answer_box: widget.answer_box.map(Mark::levels),
    }
}

fn is_interactive(hits: &Hits, widgets: &[SeenWidget], puzzles: &[Hit]) -> bool {
    if !puzzles.is_empty() {
        // DataDome's device check is drawn like its puzzle, and clears by itself.
        return puzzles.iter().any(|puzzle| !puzzle.sign.pattern.ends_with("/interstitial"));
    }
    if !widgets.is_empty() {
        return widgets.iter().any(status::needs_person);
    }
    let shows = |cue| hits.showing(cue).is_some();
    // In a site's own header and footer, a button is likely to be the site's.
    let has_own_button = shows(Cue::Button) && hits.facts.links <= FEW_LINKS;
    has_own_button || shows(Cue::PuzzleControl) || shows(Cue::CaptchaFrame) || !hits.facts.overlay_text.is_empty()
}

/// A page of pictures has no text either, but the probe does not call it incomplete.
fn is_blank(facts: &ProbeFacts) -> bool {
    let shows_nothing = facts.text_length == 0 && facts.marks.iter().all(|mark| mark.shown == Shown::Hidden);
    facts.incomplete && shows_nothing && !facts.dialog
}

/// On a page with content of its own, a slow frame is taken for an advert unless it covers the page.
fn has_unread_frame(facts: &ProbeFacts) -> bool {
    let mut unread = facts.marks.iter().filter(|mark| mark.unread && mark.shown == Shown::InView);
    unread.any(|frame| frame.covers || facts.text_length < CONTENT_TEXT)
}

fn readiness(facts: &ProbeFacts) -> Readiness {
    if facts.loading {
        Readiness::Loading
    } else if facts.error_page {
        Readiness::ErrorPage
    } else if facts.closed || is_blank(facts) {
        Readiness::Blank
    } else if facts.incomplete || facts.marks.len() > MAX_MARKS || facts.probe != FORMAT || has_unread_frame(facts) {
        Readiness::Partial
    } else {
        Readiness::Read
    }
}
