//! Weighs the readings of a page against each other.

use crate::detect::detection::{Detection, DetectionKind, Reason};
use crate::detect::evidence::{Case, Hit, Hits, weight};
use crate::detect::facts::Shown;
use crate::detect::general;
use crate::detect::limits::{CONTENT_TEXT, MAX_MARKS};
use crate::detect::table::FALLBACKS;
use crate::detect::table::sign::{Cue, Meaning, NO_VENDOR, Place};
use crate::detect::widgets::{self, Widget};

fn confidence(case: &Case) -> f64 {
    f64::from(case.score.min(100)) / 100.0
}

/// What the page is, and the parts of it that the live gate follows.
pub struct Judgement<'a> {
    pub detection: Detection,
    /// The displayed widgets that reach the threshold.
    pub widgets: Vec<Widget<'a>>,
    /// The widgets that are not displayed, whatever their score, or the one that a script has yet to draw.
    pub hidden: Vec<Widget<'a>>,
    /// The puzzles that are open, if the page is a challenge.
    pub puzzles: Vec<Hit<'a>>,
}

pub fn weigh<'a>(hits: &Hits<'a>, min_confidence: f64) -> Judgement<'a> {
    let passes = |case: &Case| case.score > 0 && confidence(case) >= min_confidence;
    let (mut shown, mut idle) = (Vec::new(), Vec::new());
    for mut widget in widgets::find(hits) {
        // Only layout tells whether a lightbox is open.
        let may_be_closed = widget.is_own_puzzle && widget.shown == Shown::Unknown && widget.form.is_none();
        if widget.shown == Shown::Hidden || may_be_closed {
            idle.push(widget);
        } else {
            widget.case.add(weight::KEYWORD, hits.cue(&[Cue::AsksForProof]));
            widget.case.add(weight::SUPPORT, hits.cue(&[Cue::WallAddress]));
            shown.push(widget);
        }
    }

    // Reversed, so that the first of equals leads.
    let leading =
        shown.iter().rev().max_by_key(|widget| (passes(&widget.case), !widget.solved, widget.shown, widget.case.score));
    let is_open = |hit: &Hit| is_open_puzzle(hits, hit) && !shown.iter().any(|widget| widget.stands_for(hit));
    let mut puzzles: Vec<Hit> = hits.all.iter().filter(|hit| is_open(hit)).copied().collect();
    let readings = [
        (DetectionKind::Blocked, vendor_case(hits, &|hit| hit.means(Meaning::Refusal) && !hit.is_hidden())),
        (DetectionKind::Challenge, vendor_case(hits, &|hit| is_wall(hits, hit))),
        (DetectionKind::Challenge, vendor_case(hits, &is_open)),
        (DetectionKind::Challenge, general::captcha_demand(hits)),
        (DetectionKind::Challenge, general::wall(hits, leading)),
        (DetectionKind::Challenge, general::overlay(hits, leading)),
        (DetectionKind::Challenge, general::queue(hits)),
        (DetectionKind::Blocked, general::refusal(hits)),
        (DetectionKind::Widget, leading.map(|widget| widget.case.clone()).unwrap_or_default()),
        // Last, since a form that answers too many attempts with a captcha can still be sent.
        (DetectionKind::Blocked, general::by_status(hits)),
    ];
    let mut detection = match readings.iter().find(|(_, case)| passes(case)) {
        Some((kind, case)) => report(*kind, case.clone()),
        None => match passive(hits, &idle) {
            Some(case) => report(DetectionKind::Passive, case),
            // What fell short is still reported, for whoever tunes the threshold.
            None => {
                let nearest = readings.into_iter().map(|(_, case)| case).fold(Case::default(), Case::or_stronger);
                report(DetectionKind::None, Case { provider: None, ..nearest })
            }
        },
    };

    let is_partial = hits.facts.incomplete || hits.facts.marks.len() > MAX_MARKS;
    detection.partial = is_partial.then_some(true);
    shown.retain(|widget| passes(&widget.case));
    if shown.is_empty() && idle.is_empty() {
        idle.extend(widgets::undrawn(hits));
    }
    let is_challenge = detection.kind == DetectionKind::Challenge;
    puzzles.retain(|_| is_challenge);
    let has_captcha = !puzzles.is_empty() || shown.iter().any(|widget| !widget.solved);
    detection.reason = reason(hits, detection.kind, has_captcha);
    if is_challenge || detection.kind == DetectionKind::Blocked {
        detection.retry_after_ms = hits.retry_after_ms;
    }
    Judgement { detection, widgets: shown, hidden: idle, puzzles }
}

fn reason(hits: &Hits, kind: DetectionKind, has_captcha: bool) -> Option<Reason> {
    let is_limited =
        hits.status == Some(429) || hits.retry_after_ms.is_some() || hits.has(&[Cue::LimitsRate, Cue::Hurries]);
    // A waiting room may have a captcha at its door.
    let is_queued = hits.has(&[Cue::InQueue, Cue::QueueTitle]) && !has_captcha;
    match kind {
        DetectionKind::Blocked if is_limited => Some(Reason::RateLimit),
        DetectionKind::Challenge if is_queued => Some(Reason::Queue),
        _ => None,
    }
}

fn report(kind: DetectionKind, case: Case) -> Detection {
    Detection {
        kind,
        detected: !matches!(kind, DetectionKind::Passive | DetectionKind::None),
        provider: case.provider.filter(|&provider| provider != NO_VENDOR).map(String::from),
        confidence: confidence(&case),
        evidence: case.evidence,
        ..Detection::default()
    }
}

fn is_wall(hits: &Hits, hit: &Hit) -> bool {
    let showing = !hit.is_hidden();
    match hit.sign.meaning {
        Meaning::CertainWall => showing,
        Meaning::Wall => showing && hits.facts.text_length < CONTENT_TEXT,
        // Hidden or not: some walls show their markup only once a silent check has failed.
        Meaning::BareWall => {
            general::is_bare(hits) && (!hits.has(&[Cue::OwnContent]) || hits.has(&[Cue::AsksForProof]))
        }
        Meaning::WallIfDenied => matches!(hits.status, Some(403 | 429)),
        _ => false,
    }
}

fn is_open_puzzle(hits: &Hits, hit: &Hit) -> bool {
    hit.means(Meaning::Puzzle)
        && hit.mark.is_some_and(|mark| match mark.shown {
            Shown::Hidden => false,
            Shown::Unknown => {
                hits.facts.text_length < CONTENT_TEXT && (general::is_bare(hits) || hits.has(&[Cue::AsksForProof]))
            }
            Shown::OutOfView | Shown::InView => true,
        })
}

/// The first provider with a sign that is `decisive`. Its further signs, the wording and the status back it up.
fn vendor_case<'a>(hits: &Hits<'a>, decisive: &dyn Fn(&Hit) -> bool) -> Case<'a> {
    let Some(first) = hits.all.iter().find(|hit| decisive(hit)) else { return Case::default() };
    let mut case = Case::about(first.sign.provider);
    for hit in hits.all.iter().filter(|hit| hit.sign.provider == first.sign.provider && decisive(hit)) {
        case.add(if case.score == 0 { weight::DECISIVE } else { weight::SUPPORT }, Some(hit));
    }
    case.add(weight::KEYWORD, hits.cue(&[Cue::AsksForProof, Cue::Refuses]));
    case.add(weight::SUPPORT, hits.cue(&[Cue::WallAddress]));
    general::add_status(&mut case, hits);
    case
}

fn passive<'a>(hits: &Hits<'a>, idle: &[Widget<'a>]) -> Option<Case<'a>> {
    let is_background = |hit: &&Hit| {
        hit.sign.provider != NO_VENDOR
            && match hit.sign.meaning {
                Meaning::Present | Meaning::Invisible | Meaning::Backing | Meaning::WallIfDenied => true,
                Meaning::Puzzle => hit.sign.place == Place::Frame,
                _ => false,
            }
    };
    let is_vendors =
        |widget: &&Widget| widget.case.provider.is_some_and(|id| FALLBACKS.iter().all(|fallback| fallback.id != id));
    let mut case = match idle.iter().find(is_vendors) {
        Some(widget) => Case { score: 0, ..widget.case.clone() },
        None => {
            let mut signs = hits.all.iter().filter(is_background);
            let captcha = signs.clone().find(|hit| matches!(hit.sign.meaning, Meaning::Invisible | Meaning::Backing));
            Case::about(captcha.or(signs.next())?.sign.provider)
        }
    };
    for hit in hits.all.iter().filter(is_background) {
        case.add(0, Some(hit));
    }
    Some(Case { score: weight::SUPPORT, ..case })
}
