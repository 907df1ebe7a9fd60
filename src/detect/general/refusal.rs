//! Refusals, which leave nothing to clear.

use super::shape::*;
use crate::detect::evidence::weight::{CONTAINER, DECISIVE, KEYWORD, SUPPORT};
use crate::detect::evidence::{Case, Hit, Hits};
use crate::detect::limits::{CONTENT_TEXT, FEW_LINKS};
use crate::detect::table::sign::Cue::*;
use crate::detect::table::sign::Meaning;

/// An article may use a refusal's words. A refusal of that length names the incident, or says what to do about it.
fn is_article(hits: &Hits) -> bool {
    let speaks_to_visitor = hits.has(&[Bans]) || is_plain(hits) && hits.has(&[Pleads]) && hits.has(&[BlamesAutomation]);
    let advises = speaks_to_visitor && hits.has(&[Advises]) && main_links(hits.facts) <= FEW_LINKS;
    let is_refusal = hits.has(&[Reference, NoIndex]) || advises || hits.has(&[RefusalTitle, BlamingTitle]);
    let is_own_page = hits.has(&[Article]) || hits.has(&[OwnContent]) && !advises;
    // An app may have all of its text in a `<noscript>`, which is searched but not counted.
    let searched = (hits.facts.text.chars().count() as u32).saturating_sub(hits.facts.landmarks.text_length);
    is_own_page && searched >= BRIEF_TEXT || !is_refusal && main_text(hits.facts) >= BRIEF_TEXT
}

pub fn refusal<'a>(hits: &Hits<'a>) -> Case<'a> {
    let facts = hits.facts;
    let is_denied = is_denied(hits);
    let is_bare = is_bare(hits) || has_bare_middle(hits) && hits.has(&[Bans]) || is_incident_report(hits);
    // Anyone may quote a vendor's words, but not its markup.
    let trusts_words = is_bare && (is_denied || !hits.is_json && !is_article(hits));
    let fits = |page: &&Hit| trusts_words || page.mark.is_some() && facts.text_length < CONTENT_TEXT;
    let mut case = match hits.all.iter().filter(|hit| hit.means(Meaning::ErrorPage)).find(fits) {
        Some(page) => {
            let mut case = Case::about(page.sign.provider);
            case.add(CONTAINER, Some(page));
            case
        }
        None if trusts_words => return by_wording(hits),
        None => return Case::default(),
    };
    case.add(KEYWORD, hits.cue(&[Refuses, Forbids]));
    case.add(KEYWORD, hits.cue(&[BlamesAutomation]));
    if is_denied {
        case.add_status(KEYWORD);
    }
    case
}

fn by_wording<'a>(hits: &Hits<'a>) -> Case<'a> {
    let facts = hits.facts;
    let mut case = Case::default();
    // A page that wants a sign-in, or is closed to a country, refuses people and programs alike.
    let has_other_cause = hits.is_json || hits.has(&[OtherCause]);
    let blame = hits.cue(&[BlamesAutomation]).or(suspicion(hits).filter(|_| !has_other_cause));
    if blame.is_none() && (has_other_cause || !hits.has(&[Refuses, Forbids])) {
        return case;
    }
    case.add_structure(SUPPORT, "bare-page");
    case.add(KEYWORD, blame);
    if hits.has(&[Refuses, Forbids]) {
        case.add(KEYWORD, hits.cue(&[Refuses, Forbids]));
    } else if !has_other_cause && refuses_in_other_words(hits) {
        case.add(KEYWORD, hits.cue(&[RefusalWord]));
    }
    case.add(SUPPORT, hits.cue(&[Reference]));
    // "403 Forbidden" says only what its status does.
    if blame.is_some() || hits.has(&[Refuses]) {
        let is_terse = facts.text_length < TERSE_TEXT && facts.links == 0 && is_plain(hits);
        let title = hits.cue(&[RefusalTitle]).filter(|_| is_terse);
        case.add(SUPPORT, title.or(hits.cue(&[Advises])));
        if is_denied(hits) {
            case.add_status(KEYWORD);
        }
    }
    case
}

fn refuses_in_other_words(hits: &Hits) -> bool {
    is_plain(hits) && hits.has(&[RefusalWord]) && hits.has(&[RefusedThing])
}

/// A single word such as "suspicious", if the page also says that it turns the visitor away.
fn suspicion<'a, 'b>(hits: &'b Hits<'a>) -> Option<&'b Hit<'a>> {
    let offers_appeal = is_plain(hits) && hits.has(&[Reference]) && hits.has(&[Advises]);
    if is_denied(hits) || hits.has(&[Refuses, Forbids]) || refuses_in_other_words(hits) || offers_appeal {
        return hits.cue(&[Suspects]);
    }
    None
}

/// These statuses are refusals whatever comes with them. LinkedIn's is 999, and Douban's an empty 418.
pub fn by_status<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    let is_silent_teapot = hits.status == Some(418) && hits.facts.text_length == 0;
    if matches!(hits.status, Some(429 | 999)) || is_silent_teapot {
        case.add_status(DECISIVE);
        case.add(KEYWORD, hits.cue(&[LimitsRate]));
    }
    case
}
