//! Refusals, which leave nothing to clear.

use super::shape::*;
use crate::detect::evidence::weight::{CONTAINER, DECISIVE, KEYWORD, SUPPORT};
use crate::detect::evidence::{Case, Hit, Hits};
use crate::detect::limits::{BARE_TEXT, CONTENT_TEXT, FEW_LINKS};
use crate::detect::table::sign::Cue::*;
use crate::detect::table::sign::Meaning;

/// An article may use a refusal's words. A refusal of that length names the incident, or says what to do about it.
fn is_article(hits: &Hits) -> bool {
    let is_blamed = hits.has(&[BlamesAutomation]) || hits.has(&[Suspects]) && hits.has(&[Refuses, RefusalWord]);
    if is_plain(hits) && (hits.has(&[Bans]) || is_blamed && hits.has(&[Pleads, Addresses])) {
        return false;
    }
    let speaks_to_visitor = hits.has(&[Bans]);
    let advises = speaks_to_visitor && hits.has(&[Advises]) && main_links(hits.facts) <= FEW_LINKS;
    let is_refusal = hits.has(&[Reference, NoIndex]) || advises || hits.has(&[RefusalTitle, BlamingTitle]);
    let is_own_page = hits.has(&[Article]) || hits.has(&[OwnContent]) && !advises;
    // An app may have all of its text in a `<noscript>`, which is searched but not counted.
    let searched = (hits.facts.text.chars().count() as u32).saturating_sub(hits.facts.landmarks.text_length);
    is_own_page && searched >= BRIEF_TEXT || !is_refusal && main_text(hits.facts) >= BRIEF_TEXT
}

/// A site's unmarked header may have many links and a sign-in form. Then the ban must be the title, or for a while.
fn is_ban_in_site(hits: &Hits) -> bool {
    hits.facts.text_length < BARE_TEXT
        && hits.has(&[Bans])
        && hits.has(&[BlamingTitle, LimitsRate])
        && !hits.has(&[Article])
        && (hits.fields == 0 || hits.facts.links > FEW_LINKS)
}

pub fn refusal<'a>(hits: &Hits<'a>) -> Case<'a> {
    let facts = hits.facts;
    let is_denied = is_denied(hits);
    let is_reported = hits.has(&[BlamesAutomation]) && (is_denied || hits.has(&[Reference, RefusalTitle]));
    let is_bare =
        is_bare(hits) || has_bare_middle(hits) && (hits.has(&[Bans]) || is_reported) || is_incident_report(hits);
    // Anyone may quote a vendor's words, but not its markup.
    let may_mean_it = !hits.is_json && !is_talk(hits);
    let trusts_words =
        is_bare && (is_denied || may_mean_it && !is_article(hits)) || may_mean_it && is_ban_in_site(hits);
    let fits = |page: &&Hit| trusts_words || page.mark.is_some() && facts.text_length < CONTENT_TEXT;
    let mut case = match hits.all.iter().filter(|hit| hit.means(Meaning::ErrorPage)).find(fits) {
        Some(page) => {
            let mut case = Case::about(page.sign.provider);
            case.add(CONTAINER, Some(page));
            case
        }
        None if trusts_words => return by_wording(hits).or_stronger(by_haste(hits)),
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
    let is_incident = refuses_in_other_words(hits) && hits.has(&[Reference]) && !hits.has(&[OtherCheck]);
    if blame.is_none() && (has_other_cause || !hits.has(&[Refuses, Forbids]) && !is_incident) {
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
        let is_terse = facts.text_length < TERSE_TEXT && facts.links <= STRAY_LINKS && is_plain(hits);
        let title = hits.cue(&[RefusalTitle]).filter(|_| is_terse || is_plain(hits) && !hits.has(&[Forbids]));
        // A page whose only sentence blames a program needs no word for refusing it.
        let robots = hits.cue(&[Robots]).filter(|_| is_terse && hits.has(&[Addresses, RefusalWord]));
        case.add(SUPPORT, title.or(hits.cue(&[Advises])).or(robots));
        if is_denied(hits) {
            case.add_status(KEYWORD);
        }
    }
    case
}

/// A rate limit in a sentence that no list has: the visitor was too quick, and is to come back.
fn by_haste<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    // A wrong password or code locks out people and programs alike.
    if is_notice(hits) && hits.has(&[Hurries]) && !hits.has(&[OtherCause, OneTimeCode]) {
        case.add_structure(SUPPORT, "bare-page");
        case.add(KEYWORD, hits.cue(&[Hurries]));
        case.add(SUPPORT, hits.cue(&[Defers]));
    }
    case
}

fn refuses_in_other_words(hits: &Hits) -> bool {
    is_plain(hits) && hits.has(&[RefusalWord]) && hits.has(&[RefusedThing, Client])
}

/// A single word such as "suspicious", if the page also says that it turns the visitor away.
fn suspicion<'a, 'b>(hits: &'b Hits<'a>) -> Option<&'b Hit<'a>> {
    let offers_appeal = is_plain(hits) && hits.has(&[Reference]) && hits.has(&[Advises]);
    // A server that explains a status at length speaks to nobody.
    let is_addressed = hits.facts.text_length < TERSE_TEXT || hits.has(&[Addresses, Pleads, Reference, Robots]);
    let refuses = hits.has(&[Refuses, Forbids]) || refuses_in_other_words(hits) && is_addressed;
    if is_denied(hits) || refuses || offers_appeal {
        return hits.cue(&[Suspects]).or(hits.cue(&[Client]).filter(|_| is_notice(hits) && hits.has(&[RefusalWord])));
    }
    // Firewalls name the visitor's address, even when they use no word for refusing it.
    hits.cue(&[Robots]).filter(|_| is_notice(hits) && hits.has(&[Client]))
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
