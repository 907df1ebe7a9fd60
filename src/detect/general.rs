//! The rule for walls and refusals of no known vendor. It needs a page with next to nothing on it, a cue that
//! says what the page is for, and more that agrees.

use super::facts::{BARE_TEXT, CONTENT_TEXT};
use super::hits::{Case, Hit, Hits};
use super::judge::weight::{CONTAINER, DECISIVE, KEYWORD, SUPPORT};
use super::rules::Cue::*;
use super::rules::{Meaning, PICTURE};
use super::widgets::Widget;
use super::{ProbeFacts, Shown};

/// A wall may keep its site's header and footer.
const BARE_LINKS: u32 = 40;
const FEW_LINKS: u32 = 10;
const FEW_SCRIPTS: u32 = 3;
/// A page that only runs a check says no more than this.
const BRIEF_TEXT: u32 = 400;
/// In bytes, which evens out scripts that say more with each character.
const EXPLANATION: usize = 60;

fn is_small(facts: &ProbeFacts) -> bool {
    facts.text_length < BARE_TEXT && facts.links <= BARE_LINKS
}

pub fn is_bare(facts: &ProbeFacts) -> bool {
    is_small(facts) && facts.fields == 0
}

pub fn is_denied(hits: &Hits) -> bool {
    matches!(hits.status, Some(403 | 406 | 418 | 429 | 999))
}

/// Adds the status, if walls are served with it.
pub fn add_status(case: &mut Case, hits: &Hits) {
    if matches!(hits.status, Some(202 | 403 | 405 | 412 | 418 | 429 | 498 | 503 | 999)) {
        case.add_status(KEYWORD);
    }
}

pub fn wall<'a>(hits: &Hits<'a>, widget: Option<&Widget<'a>>) -> Case<'a> {
    if widget.is_some_and(|widget| widget.solved || widget.shown == Shown::OutOfView) {
        return Case::default();
    }
    if let Some(widget) = widget.filter(|widget| widget.covers) {
        let mut case = widget.case.clone();
        case.add_structure(SUPPORT, "covers-page");
        return case;
    }
    // One field may be a picture's answer box under any name, or a box for writing to the site about the incident.
    let is_picture = widget.is_some_and(|widget| widget.case.provider == Some(PICTURE));
    let has_own_field =
        hits.facts.fields == 1 && hits.has(&[AsksForProof, BlamesAutomation]) && (is_picture || hits.has(&[Reference]));
    if !(is_bare(hits.facts) || has_own_field && is_small(hits.facts)) {
        return Case::default();
    }

    let way_through = match widget.filter(|widget| widget.case.score >= DECISIVE) {
        Some(widget) => Some(lone_captcha(hits, widget)),
        None => unknown_captcha(hits).or_else(|| self_clearing(hits)),
    };
    let mut case = match way_through {
        Some(mut case) => {
            case.add(KEYWORD, hits.cue(&[AsksForProof, BlamesAutomation, WallTitle, Refuses]));
            case.add(SUPPORT, hits.cue(&[WallAddress, NoIndex]));
            case.add(SUPPORT, hits.cue(&[Reference]));
            case.add(SUPPORT, hits.cue(&[Refreshes]).filter(|_| !hits.has(&[OwnContent])));
            case
        }
        None => by_wording(hits),
    };
    if case.score > 0 {
        case.add_structure(SUPPORT, "bare-page");
        add_status(&mut case, hits);
        case.provider = hits.first(Meaning::ErrorPage).map(|page| page.sign.provider).or(case.provider);
    }
    case
}

fn lone_captcha<'a>(hits: &Hits<'a>, widget: &Widget<'a>) -> Case<'a> {
    let facts = hits.facts;
    let mut case = Case { score: 0, ..widget.case.clone() };
    case.add_structure(KEYWORD, "lone-captcha");
    case.add(SUPPORT, hits.cue(&[WallMachinery]));
    // With no button, passing the captcha is all that the page can be for.
    let has_prose = facts.text.len() >= EXPLANATION && facts.text_length > 0;
    if has_prose && facts.links <= FEW_LINKS && !hits.has(&[OwnContent]) && hits.showing(Button).is_none() {
        case.add_structure(SUPPORT, "explains-itself");
    }
    case
}

/// A captcha that is not drawn yet, or that is known only by its name.
fn unknown_captcha<'a>(hits: &Hits<'a>) -> Option<Case<'a>> {
    let drawn_by = hits.all.iter().find(|hit| hit.mark.is_none() && hit.means(Meaning::Backing));
    let is_own_page = hits.has(&[OwnContent]);
    // An invisible check has boxes and frames of its own.
    let has_invisible = hits.first(Meaning::Invisible).is_some();
    let is_worded = hits.has(&[AsksForProof, BlamesAutomation]) || hits.has(&[WallTitle]) && !has_invisible;
    let frame = hits.showing(CaptchaFrame).filter(|_| !has_invisible);

    let mut case = Case { provider: drawn_by.map(|script| script.sign.provider), ..Case::default() };
    if !is_own_page {
        case.add(CONTAINER, hits.cue(&[WallMachinery]).or(frame.filter(|_| drawn_by.is_none())));
    }
    if is_worded || drawn_by.is_some() && !has_invisible && !is_own_page {
        case.add(KEYWORD, hits.showing(CaptchaBox).or(frame).or(drawn_by.filter(|_| is_worded && !is_own_page)));
    }
    (case.score > 0).then_some(case)
}

/// A script that does some work and then loads the page again.
fn self_clearing<'a>(hits: &Hits<'a>) -> Option<Case<'a>> {
    let facts = hits.facts;
    if hits.has(&[OwnContent]) || facts.text_length >= BRIEF_TEXT || facts.script_files > FEW_SCRIPTS {
        return None;
    }
    let is_all_there_is = facts.script_files == 0 && facts.links == 0;
    let mut case = Case::default();
    if hits.has(&[SetsCookie]) && hits.has(&[Reloads, Redirects]) {
        case.add(KEYWORD, hits.cue(&[SetsCookie]));
        case.add(SUPPORT, hits.cue(&[Computes]).or(hits.cue(&[Reloads]).filter(|_| is_all_there_is)));
    } else if hits.has(&[Refuses]) {
        return None;
    } else if matches!(hits.status, Some(403 | 429)) && facts.links <= FEW_LINKS {
        case.add(KEYWORD, hits.cue(&[Reloads, Refreshes, Computes]).or(hits.showing(PuzzleControl)));
    } else if is_all_there_is {
        let mut ways = hits.all.iter().filter(|hit| hit.means(Meaning::Cue(Computes)));
        case.add(KEYWORD, ways.next());
        case.add(SUPPORT, ways.next().filter(|_| facts.text_length == 0));
    }
    (case.score > 0).then_some(case)
}

/// Writing about captchas has the same words, but it runs no check, and it wants to be found and read.
fn by_wording<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    if hits.has(&[Refuses]) {
        return case;
    }
    case.add(KEYWORD, hits.cue(&[AsksForProof, WallTitle]));
    let is_writing = !hits.has(&[Scripted, Refreshes]) || hits.has(&[OwnContent]) && !hits.has(&[NoIndex]);
    if case.score > 0 && !is_writing {
        case.add(SUPPORT, hits.cue(&[Refreshes, Reloads]));
        case.add(SUPPORT, hits.cue(&[Reference]));
        if hits.has(&[AsksForProof]) {
            let is_all_it_says = hits.facts.text_length < BRIEF_TEXT || hits.has(&[WallTitle]);
            case.add(SUPPORT, hits.cue(&[NoIndex]).or(hits.cue(&[Scripted]).filter(|_| is_all_it_says)));
        }
    }
    case
}

pub fn refusal<'a>(hits: &Hits<'a>) -> Case<'a> {
    let facts = hits.facts;
    let is_denied = is_denied(hits);
    let is_writing = facts.text_length >= BRIEF_TEXT && (hits.has(&[OwnContent]) || !hits.has(&[Reference, NoIndex]));
    // Anyone may quote a vendor's words, but not its markup.
    let takes_words = is_bare(facts) && (is_denied || !is_writing);
    let fits = |page: &&Hit| takes_words || page.mark.is_some() && facts.text_length < CONTENT_TEXT;
    let mut case = Case::default();
    if let Some(page) = hits.all.iter().filter(|hit| hit.means(Meaning::ErrorPage)).find(fits) {
        case = Case::about(page.sign.provider);
        case.add(CONTAINER, Some(page));
    } else if takes_words && hits.has(&[Refuses, BlamesAutomation]) {
        case.add_structure(SUPPORT, "bare-page");
        case.add(SUPPORT, hits.cue(&[Reference]));
    } else {
        return case;
    }
    case.add(KEYWORD, hits.cue(&[Refuses]));
    case.add(KEYWORD, hits.cue(&[BlamesAutomation]));
    if is_denied {
        case.add_status(KEYWORD);
    }
    case
}
