//! A check that is only a script: it does some work, and then loads the page again.

use super::{BRIEF_TEXT, FEW_LINKS};
use crate::detect::hits::{Case, Hits};
use crate::detect::judge::weight::{CONTAINER, KEYWORD, SUPPORT};
use crate::detect::sign::Cue::*;

const FEW_SCRIPTS: u32 = 3;

pub fn script_check<'a>(hits: &Hits<'a>) -> Option<Case<'a>> {
    let facts = hits.facts;
    if hits.has(&[OwnContent]) || facts.text_length >= BRIEF_TEXT || facts.script_files > FEW_SCRIPTS {
        return None;
    }
    // An app that has its code inline also computes and sets cookies, but it describes itself to search engines.
    let is_app = hits.has(&[Described]) && !hits.has(&[NoIndex]);
    let is_all_there_is = facts.script_files == 0 && facts.links == 0 && !is_app;
    let goes_on = hits.has(&[Reloads, Redirects]);

    let mut case = Case::default();
    if hits.has(&[KnownCheck]) && !is_app {
        case.add(CONTAINER, hits.cue(&[KnownCheck]));
    } else if hits.has(&[ProvesWork]) && (goes_on || hits.has(&[SetsCookie])) && !is_app {
        case.add(CONTAINER, hits.cue(&[ProvesWork]));
    } else if hits.has(&[SetsCookie]) && goes_on {
        case.add(KEYWORD, hits.cue(&[SetsCookie]));
        let work = hits.cue(&[Computes]).filter(|_| !is_app);
        case.add(SUPPORT, work.or(hits.cue(&[Reloads]).filter(|_| is_all_there_is)));
    } else if hits.has(&[Refuses, Forbids]) {
        return None;
    } else if matches!(hits.status, Some(403 | 429)) && facts.links <= FEW_LINKS {
        // A rate limit's page may load itself again too.
        let retry = hits.cue(&[Reloads, Refreshes]).filter(|_| hits.status == Some(403));
        case.add(KEYWORD, retry.or(hits.cue(&[Computes])).or(hits.showing(PuzzleControl)));
    } else if is_all_there_is {
        let mut ways = hits.with_cue(Computes);
        case.add(KEYWORD, ways.next());
        case.add(SUPPORT, ways.next().filter(|_| facts.text_length == 0));
    }
    (case.score > 0).then_some(case)
}
