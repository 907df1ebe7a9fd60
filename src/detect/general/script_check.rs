//! A check that is only a script: it does some work, and then loads the page again.

use super::shape::*;
use super::words::{is_other_check, names_a_check};
use crate::detect::evidence::weight::{CONTAINER, KEYWORD, SUPPORT};
use crate::detect::evidence::{Case, Hits};
use crate::detect::limits::FEW_LINKS;
use crate::detect::table::sign::Cue::*;

const FEW_SCRIPTS: u32 = 3;

pub fn script_check<'a>(hits: &Hits<'a>) -> Option<Case<'a>> {
    let facts = hits.facts;
    // A mount point with no file to fill it holds the check's spinner.
    let is_spinner = hits.has(&[MountPoint]) && facts.script_files == 0 && hits.has(&[ProvesWork, KnownCheck]);
    // A proof of work may say at length whom it keeps out.
    let is_explained = is_plain(hits) && hits.has(&[ProvesWork]) && hits.has(&[Robots]) && !is_talk(hits);
    let says_more = facts.text_length >= BRIEF_TEXT && !is_explained;
    if hits.has(&[OwnContent]) && !is_spinner || says_more || facts.script_files > FEW_SCRIPTS {
        return None;
    }
    // An app that has its code inline also computes and sets cookies, but it describes itself to search engines.
    let is_app = hits.has(&[Described]) && !hits.has(&[NoIndex]);
    let is_all_there_is = facts.script_files == 0 && facts.links == 0 && !is_app;
    let goes_on = hits.has(&[Reloads, Redirects, SubmitsForm]);

    let mut case = Case::default();
    if hits.has(&[KnownCheck]) && !is_app {
        case.add(CONTAINER, hits.cue(&[KnownCheck]));
    } else if hits.has(&[ProvesWork]) && (goes_on || hits.has(&[SetsCookie])) && !is_app {
        case.add(CONTAINER, hits.cue(&[ProvesWork]));
    } else if hits.has(&[SetsCookie]) && goes_on {
        let is_named = hits.has(&[AsksForProof, BlamesAutomation]) || names_a_check(hits).is_some();
        // An advert's countdown decodes an address too, but it has links and leads elsewhere.
        let works = hits.has(&[Computes]) && !is_app && (facts.links <= STRAY_LINKS || hits.has(&[Reloads]));
        // Age gates and sign-ins set a cookie and move on too.
        let is_errand = is_other_check(hits) || !works && !hits.has(&[Reloads, WallTitle]) && !is_denied(hits);
        if is_errand && !is_named {
            return None;
        }
        case.add(KEYWORD, hits.cue(&[SetsCookie]));
        if works {
            case.add(SUPPORT, hits.cue(&[Computes]));
        } else if is_all_there_is {
            case.add(SUPPORT, hits.cue(&[Reloads]));
        }
    } else if hits.has(&[Refuses, Forbids]) {
        return None;
    } else if matches!(hits.status, Some(403 | 429)) && facts.links <= FEW_LINKS {
        // A rate limit's page may load itself again too.
        let retry = hits.cue(&[Reloads, Refreshes]).filter(|_| hits.status == Some(403));
        case.add(KEYWORD, retry.or(hits.cue(&[Computes])).or(hits.showing(PuzzleControl)));
    } else if is_all_there_is {
        let mut ways = hits.with_cue(Computes);
        case.add(KEYWORD, ways.next());
        let is_silent = facts.text_length == 0 || facts.text_length < TERSE_TEXT && hits.has(&[NeedsScripts]);
        if case.score > 0 && is_silent {
            case.add(SUPPORT, ways.next().or(hits.cue(&[SubmitsForm])));
        }
        if is_silent && hits.has(&[Reloads]) {
            case.add(CONTAINER, hits.cue(&[CheckCode]));
        }
    } else if facts.text_length == 0 && facts.links == 0 && is_plain(hits) && !has_vendors_script(hits) {
        case.add(KEYWORD, hits.cue(&[CheckScript]));
        if case.score > 0 && facts.script_files == 1 {
            case.add_structure(SUPPORT, "lone-script");
        }
    }
    (case.score > 0).then_some(case)
}
