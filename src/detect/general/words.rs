//! Walls that are known only by what they say.

use super::shape::*;
use crate::detect::evidence::weight::{KEYWORD, SUPPORT};
use crate::detect::evidence::{Case, Hit, Hits};
use crate::detect::limits::FEW_LINKS;
use crate::detect::table::sign::Cue::*;
use crate::detect::table::sign::Meaning;

pub fn by_wording<'a>(hits: &Hits<'a>) -> Case<'a> {
    // A check may carry the text that it shows on failure. A refusal sets no task.
    if hits.has(&[Refuses]) && !hits.has(&[SetsTask]) || is_talk(hits) {
        return Case::default();
    }
    if hits.has(&[Passed]) && !hits.has(&[SetsTask, Pleads, WallTitle, Reloads]) {
        return Case::default();
    }
    by_phrases(hits).or_stronger(by_plea(hits)).or_stronger(by_single_words(hits))
}

/// The hit for words that ask the visitor to pass a check, or that say why there is a captcha.
fn request_for_proof<'a, 'b>(hits: &'b Hits<'a>) -> Option<&'b Hit<'a>> {
    if hits.has(&[MentionsCaptcha]) {
        return hits.cue(&[AsksForProof, BlamesAutomation]);
    }
    hits.cue(&[AsksForProof])
}

/// An article about captchas has the same words, but it runs no check, and it wants to be found and read.
fn by_phrases<'a>(hits: &Hits<'a>) -> Case<'a> {
    let facts = hits.facts;
    let mut case = Case::default();
    let request = request_for_proof(hits);
    case.add(KEYWORD, request.or(hits.cue(&[WallTitle])));
    let is_brief = main_text(facts) < BRIEF_TEXT;
    let machinery = hits.cue(&[Scripted, Refreshes]).or(hits.showing(Button).filter(|_| is_brief));
    // An app may draw a wall in its mount point. Then the page says nothing else, and its title names the wall or it
    // loads no app.
    let is_drawn_by_app = hits.has(&[MountPoint])
        && !hits.has(&[Article])
        && (hits.has(&[WallTitle]) || facts.script_files == 0)
        && hits.has(&[SetsTask])
        && facts.text_length < TERSE_TEXT;
    let is_article = hits.has(&[OwnContent]) && !hits.has(&[NoIndex]) && !is_drawn_by_app;
    if case.score == 0 || machinery.is_none() || is_article {
        return case;
    }
    case.add(SUPPORT, hits.cue(&[Refreshes, Reloads]));
    case.add(SUPPORT, hits.cue(&[Reference]));
    if request.is_some() {
        let is_all_it_says = is_brief || hits.has(&[WallTitle]);
        let blame = hits.cue(&[BlamesAutomation]).filter(|_| hits.has(&[SetsTask]) && facts.links <= FEW_LINKS);
        case.add(SUPPORT, hits.cue(&[NoIndex]).or(machinery.filter(|_| is_all_it_says)).or(blame));
    } else if facts.text_length < TERSE_TEXT && hits.first(Meaning::Invisible).is_none() && !is_other_check(hits) {
        case.add(SUPPORT, hits.cue(&[CheckTitle, BlamesAutomation]));
    }
    case
}

/// A notice that asks its reader for proof is a wall, even with no script.
fn by_plea<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    if is_notice(hits) && hits.has(&[AsksForProof]) && !is_other_check(hits) {
        case.add(KEYWORD, hits.cue(&[AsksForProof]));
        let cause = hits.cue(&[BlamesAutomation]).filter(|_| hits.has(&[SetsTask]));
        case.add(SUPPORT, hits.cue(&[Pleads, BarsTheWay, CheckTitle, Checking]).or(cause));
    }
    case
}

pub fn is_other_check(hits: &Hits) -> bool {
    hits.has(&[OneTimeCode, OtherCheck])
}

/// A notice that some check is running, in a sentence that no list has.
pub fn names_a_check<'a, 'b>(hits: &'b Hits<'a>) -> Option<&'b Hit<'a>> {
    if !is_notice(hits) || is_other_check(hits) {
        return None;
    }
    if hits.has(&[Checking]) && hits.has(&[CheckedThing]) {
        return hits.cue(&[Checking]);
    }
    hits.cue(&[CheckingTitle])
}

fn by_single_words<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    case.add(KEYWORD, names_a_check(hits));
    if case.score > 0 {
        let is_terse = hits.facts.text_length < TERSE_TEXT && hits.facts.links <= STRAY_LINKS;
        if is_terse && hits.has(&[Pleads, CheckingTitle]) && hits.has(&[CheckedThing]) {
            case.add(SUPPORT, hits.cue(&[Scripted]));
        } else {
            case.add(SUPPORT, hits.cue(&[Reloads, ProvesWork]));
        }
    }
    case
}
