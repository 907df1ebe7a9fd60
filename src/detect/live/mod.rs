//! Turns the facts of a live page into what the gate needs: widgets and their states, targets, and readiness.

mod facts;
mod sighting;

pub use facts::{Container, DeniedRequest, ResponseFacts, TargetFacts};
pub use sighting::{Proof, Readiness, RefusedRequest, Relation, SeenWidget, Sighting, Starts, WidgetState};

use super::facts::{FORMAT, MAX_MARKS};
use super::hits::{Envelope, Hit, Hits};
use super::rules::{NO_VENDOR, Sign};
use super::widgets::Widget;
use super::{DetectionKind, ProbeFacts, Shown, judge};

pub fn judge(signs: &[Sign], facts: &ProbeFacts, min_confidence: f64) -> Sighting {
    let envelope = Envelope { url: facts.url.as_deref(), ..Envelope::default() };
    sighting(&Hits::find(signs, facts, &envelope), min_confidence)
}

pub fn sighting(hits: &Hits, min_confidence: f64) -> Sighting {
    let facts = hits.facts;
    let judgement = judge::weigh(hits, min_confidence);
    let mut widgets: Vec<SeenWidget> = judgement.widgets.iter().map(seen).collect();
    reopen(&mut widgets, &judgement.puzzles);
    let readiness = readiness(facts);
    Sighting {
        interactive: judgement.detection.kind == DetectionKind::Challenge && !widgets.is_empty(),
        detection: judgement.detection,
        widgets,
        hidden: judgement.hidden.iter().map(seen).collect(),
        url: facts.url.clone(),
        tab: facts.tab.clone(),
        document: facts.document.clone(),
        closed: facts.closed,
        unsettled: readiness != Readiness::Read,
        readiness,
        blank: is_blank(facts),
        targets: vec![None; facts.targets.len()],
        ..Sighting::default()
    }
}

/// A page of pictures has no text either, but the probe does not call it incomplete.
fn is_blank(facts: &ProbeFacts) -> bool {
    facts.incomplete && facts.text_length == 0 && facts.marks.iter().all(|mark| mark.shown == Shown::Hidden)
}

fn readiness(facts: &ProbeFacts) -> Readiness {
    if facts.loading {
        Readiness::Loading
    } else if facts.error_page {
        Readiness::ErrorPage
    } else if facts.closed || is_blank(facts) {
        Readiness::Blank
    } else if facts.incomplete || facts.marks.len() > MAX_MARKS || facts.probe != FORMAT {
        Readiness::Partial
    } else {
        Readiness::Read
    }
}

fn seen(widget: &Widget) -> SeenWidget {
    SeenWidget {
        provider: widget.case.provider.unwrap_or(NO_VENDOR).into(),
        solved: widget.solved,
        in_view: widget.shown == Shown::InView,
        token_mark: widget.token_mark,
        state: if widget.solved { WidgetState::Solved } else { WidgetState::Unsolved },
        ..SeenWidget::default()
    }
}

/// An open puzzle outranks its provider's tokens, and is something to operate even with no checkbox.
fn reopen(seen: &mut Vec<SeenWidget>, puzzles: &[Hit]) {
    for puzzle in puzzles {
        let provider = puzzle.sign.provider;
        if !seen.iter().any(|widget| widget.provider == provider) {
            seen.push(SeenWidget { provider: provider.into(), ..SeenWidget::default() });
        }
        for widget in seen.iter_mut().filter(|widget| widget.provider == provider) {
            widget.solved = false;
            widget.state = WidgetState::Unsolved;
            widget.in_view |= puzzle.mark.is_some_and(|mark| mark.shown == Shown::InView);
        }
    }
}
