//! Walls that can be cleared: a captcha alone on its page, a check, a layer over the page, and a queue.

use super::script_check::script_check;
use super::shape::*;
use super::words::{by_wording, is_other_check, names_a_check};
use crate::detect::evidence::weight::{CONTAINER, DECISIVE, KEYWORD, SUPPORT};
use crate::detect::evidence::{Case, Hit, Hits};
use crate::detect::facts::Shown;
use crate::detect::facts::path::is_within;
use crate::detect::limits::{CONTENT_TEXT, FEW_LINKS};
use crate::detect::table::sign::Cue::*;
use crate::detect::table::sign::{Meaning, PICTURE};
use crate::detect::widgets::Widget;

/// In bytes, which evens out scripts that say more with each character.
const EXPLANATION: usize = 60;

pub fn wall<'a>(hits: &Hits<'a>, widget: Option<&Widget<'a>>) -> Case<'a> {
    if hits.is_json || widget.is_some_and(|widget| widget.solved || widget.shown == Shown::OutOfView) {
        return Case::default();
    }
    if let Some(widget) = widget.filter(|widget| widget.covers) {
        let mut case = widget.case.clone();
        case.add_structure(SUPPORT, "covers-page");
        return case;
    }
    let certain_widget = widget.filter(|widget| widget.case.score >= DECISIVE);
    let has_answer_box = widget.is_none() && has_unnamed_answer_box(hits);
    let has_question = widget.is_none() && !has_answer_box && has_question(hits);
    let has_little_else = is_bare(hits)
        || has_answer_box
        || has_question
        || has_feedback_box(hits)
        || is_incident_report(hits)
        || is_in_site_frame(hits, certain_widget);
    if !has_little_else {
        return Case::default();
    }

    let mut case = match certain_widget {
        Some(widget) => lone_captcha(hits, widget),
        None if has_answer_box => {
            let mut case = Case::about(PICTURE);
            case.add_structure(KEYWORD, "picture-and-answer-box");
            case
        }
        None if has_question => {
            let mut case = Case::default();
            case.add_structure(KEYWORD, "question-and-answer-box");
            case
        }
        None => unknown_captcha(hits).filter(|_| !is_talk(hits)).or_else(|| script_check(hits)).unwrap_or_default(),
    };
    if case.score > 0 {
        case.add(KEYWORD, hits.cue(&[AsksForProof, BlamesAutomation, WallTitle, Refuses]).or(weak_wording(hits)));
        case.add(SUPPORT, hits.cue(&[WallAddress, NoIndex]));
        case.add(SUPPORT, hits.cue(&[Reference]));
        case.add(SUPPORT, hits.cue(&[Refreshes]).filter(|_| !hits.has(&[OwnContent])));
    } else {
        case = by_wording(hits);
    }
    if case.score > 0 {
        case.add_structure(SUPPORT, "bare-page");
        add_status(&mut case, hits);
        case.provider = hits.first(Meaning::ErrorPage).map(|page| page.sign.provider).or(case.provider);
    }
    case
}

/// A single word counts only on a page that says little else.
fn weak_wording<'a, 'b>(hits: &'b Hits<'a>) -> Option<&'b Hit<'a>> {
    if main_text(hits.facts) >= BRIEF_TEXT || hits.has(&[OwnContent]) {
        return None;
    }
    hits.cue(&[Suspects, MentionsCaptcha]).or(names_a_check(hits))
}

/// The page's only field is for a sum or a riddle, which proves that the visitor is a person.
fn has_question(hits: &Hits) -> bool {
    let is_asked = hits.has(&[AsksForProof]) && hits.has(&[BarsTheWay, WallTitle, BlamesAutomation]);
    // A script may set the puzzle later.
    let is_named = hits.has(&[WallTitle]) && hits.showing(CaptchaBox).is_some() && !is_talk(hits);
    hits.fields == 1
        && is_notice(hits)
        && (is_asked || is_named && hits.facts.text_length < TERSE_TEXT)
        && hits.showing(PersonalField).is_none()
        && !is_other_check(hits)
}

/// The page's only field is for what a picture shows.
fn has_unnamed_answer_box(hits: &Hits) -> bool {
    let is_named = hits.all.iter().any(Hit::names_answer_box);
    let has_picture = hits.all.iter().any(|hit| hit.means(Meaning::Picture) && !hit.is_hidden())
        || hits.showing(Image).is_some() && hits.has(&[MentionsCaptcha]);
    hits.fields == 1
        && is_small(hits.facts)
        && has_picture
        && !is_named
        && hits.has(&[AsksForProof, BlamesAutomation, CheckTitle, Suspects])
        && hits.showing(PersonalField).is_none()
        && !hits.has(&[OneTimeCode])
}

/// The page's only field is for writing to the site about the incident.
fn has_feedback_box(hits: &Hits) -> bool {
    hits.fields == 1
        && is_small(hits.facts)
        && hits.has(&[AsksForProof, BlamesAutomation])
        && hits.has(&[Reference])
        && !hits.has(&[OneTimeCode])
}

fn is_in_landmark(hits: &Hits, path: &[u32]) -> bool {
    hits.with_cue(Landmark).any(|landmark| is_within(path, landmark.path()))
}

/// A wall between the header and footer of its site. Where those are not marked up, the wording must make up for it.
fn is_in_site_frame(hits: &Hits, widget: Option<&Widget>) -> bool {
    let facts = hits.facts;
    match widget {
        Some(widget) if is_in_landmark(hits, widget.core) => false,
        Some(_) if has_bare_middle(hits) => true,
        Some(_) => {
            let is_confirmed = hits.has(&[BlamesAutomation, WallTitle, BarsTheWay]) || is_denied(hits);
            facts.text_length < CONTENT_TEXT
                && hits.fields <= facts.landmarks.fields
                && hits.has(&[AsksForProof])
                && is_confirmed
                && !hits.has(&[Article])
        }
        None => has_bare_middle(hits) && hits.has(&[AsksForProof]) && !hits.has(&[Article]),
    }
}

fn lone_captcha<'a>(hits: &Hits<'a>, widget: &Widget<'a>) -> Case<'a> {
    let facts = hits.facts;
    let mut case = Case { score: 0, ..widget.case.clone() };
    case.add_structure(KEYWORD, "lone-captcha");
    case.add(SUPPORT, hits.cue(&[CaptchaForm]));
    // With no button, passing the captcha is all that the page can be for.
    let prose = facts.text.len().saturating_sub(facts.landmarks.text_length as usize);
    let has_prose = prose >= EXPLANATION && main_text(facts) > 0;
    let has_button = hits.with_cue(Button).any(|button| !button.is_hidden() && !is_in_landmark(hits, button.path()));
    let says_little = main_links(facts) <= FEW_LINKS || main_text(facts) < BRIEF_TEXT;
    if has_prose && says_little && !has_button && !hits.has(&[OwnContent]) {
        case.add_structure(SUPPORT, "explains-itself");
    } else if says_little {
        case.add(SUPPORT, hits.cue(&[BarsTheWay]));
    }
    case
}

/// A captcha that is not drawn yet, or that is known only by its name.
fn unknown_captcha<'a>(hits: &Hits<'a>) -> Option<Case<'a>> {
    // A refusal may keep a captcha for its form for appeals.
    if hits.has(&[Bans])
        && !hits.has(&[AsksForProof, MentionsCaptcha, BarsTheWay])
        && hits.showing(CaptchaBox).is_none()
    {
        return None;
    }
    let drawn_by = hits.all.iter().find(|hit| hit.mark.is_none() && hit.means(Meaning::Backing));
    let is_own_page = hits.has(&[OwnContent]);
    // An invisible check has boxes and frames of its own.
    let has_invisible = hits.first(Meaning::Invisible).is_some();
    let is_hinted = hits.has(&[WallTitle]) || weak_wording(hits).is_some() && is_plain(hits);
    let is_worded = hits.has(&[AsksForProof, BlamesAutomation]) || is_hinted && !has_invisible;
    let frame = hits.showing(CaptchaFrame).filter(|_| !has_invisible);

    let mut case = Case { provider: drawn_by.map(|script| script.sign.provider), ..Case::default() };
    // An address may only name its page, such as a wiki's article on captchas.
    let trusts_addresses = hits.facts.links <= FEW_LINKS || hits.has(&[AsksForProof, BlamesAutomation, WallTitle]);
    if !is_own_page {
        let form = hits.cue(&[CaptchaForm]).filter(|_| trusts_addresses);
        case.add(CONTAINER, form.or(frame.filter(|_| drawn_by.is_none())));
    }
    if is_worded || drawn_by.is_some() && !has_invisible && !is_own_page {
        case.add(KEYWORD, hits.showing(CaptchaBox).or(frame).or(drawn_by.filter(|_| is_worded && !is_own_page)));
    }
    if case.score == 0 && is_worded && trusts_addresses && !is_own_page && !has_vendors_script(hits) {
        case.add(KEYWORD, hits.cue(&[CheckScript]));
    }
    (case.score > 0).then_some(case)
}

/// A puzzle in a layer over the page, known by what it says or by what it is called.
pub fn overlay<'a>(hits: &Hits<'a>, widget: Option<&Widget<'a>>) -> Case<'a> {
    let mut case = Case::default();
    if widget.is_some_and(|widget| widget.covers) {
        return case;
    }
    let covers = |hit: &&Hit| hit.means(Meaning::Overlay) && hit.mark.is_none_or(|mark| mark.covers);
    if let Some(hit) = hits.all.iter().find(covers) {
        case.add(CONTAINER, Some(hit));
        case.add_structure(SUPPORT, "covers-page");
    }
    case
}

/// A waiting room tells visitors their place, and loads itself again.
pub fn queue<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    let is_bare = is_bare(hits) || has_bare_middle(hits);
    let title = hits.cue(&[QueueTitle]).filter(|_| hits.has(&[Refreshes, Reloads]));
    case.add(KEYWORD, hits.cue(&[InQueue]).or(title));
    if case.score == 0 || !is_bare || hits.has(&[Article]) {
        return Case::default();
    }
    case.add_structure(SUPPORT, "bare-page");
    case.add(SUPPORT, hits.cue(&[Refreshes, Reloads]));
    case.add(SUPPORT, hits.cue(&[QueueTalk]));
    add_status(&mut case, hits);
    case
}
