//! How little a page holds, and what it was served with.

use crate::detect::evidence::weight::KEYWORD;
use crate::detect::evidence::{Case, Hits};
use crate::detect::facts::ProbeFacts;
use crate::detect::limits::{BARE_TEXT, CONTENT_TEXT, FEW_LINKS, LITTLE_TEXT};
use crate::detect::table::sign::{Cue, Meaning};

/// A wall may keep its site's header and footer.
const BARE_LINKS: u32 = 40;
/// Names, an address, a reason, and a trap or two for bots.
const APPEAL_FIELDS: u32 = 6;
/// A terse page may link to its home page, and to whom to write to.
pub const STRAY_LINKS: u32 = 2;
/// A page that only runs a check says no more than this.
pub const BRIEF_TEXT: u32 = 400;
/// A heading, and a sentence or two.
pub const TERSE_TEXT: u32 = 200;

pub fn is_small(facts: &ProbeFacts) -> bool {
    facts.text_length < BARE_TEXT && facts.links <= BARE_LINKS
}

pub fn is_bare(hits: &Hits) -> bool {
    is_small(hits.facts) && hits.fields == 0
}

/// Characters of text outside the site's header, navigation and footer.
pub fn main_text(facts: &ProbeFacts) -> u32 {
    facts.text_length.saturating_sub(facts.landmarks.text_length)
}

pub fn main_links(facts: &ProbeFacts) -> u32 {
    facts.links.saturating_sub(facts.landmarks.links)
}

/// The page has a site's whole header and footer, and next to nothing between them.
pub fn has_bare_middle(hits: &Hits) -> bool {
    let facts = hits.facts;
    facts.text_length < CONTENT_TEXT
        && main_text(facts) < LITTLE_TEXT
        && main_links(facts) <= FEW_LINKS
        && hits.fields <= facts.landmarks.fields
}

/// The page makes no effort to be found, and leads hardly anywhere.
pub fn is_plain(hits: &Hits) -> bool {
    main_links(hits.facts) <= FEW_LINKS && !hits.has(&[Cue::OwnContent, Cue::Described])
}

/// It is plain, and has a few sentences at most.
pub fn is_notice(hits: &Hits) -> bool {
    // A site's wall may keep the site's description.
    let is_unlisted = hits.has(&[Cue::NoIndex, Cue::BarsTheWay]) && !hits.has(&[Cue::OwnContent]);
    main_text(hits.facts) < BRIEF_TEXT && (is_plain(hits) || is_unlisted && main_links(hits.facts) <= FEW_LINKS)
}

/// A page that blames its visitor and names the incident may be long, keep its site's menus, or have a form for appeals.
pub fn is_incident_report(hits: &Hits) -> bool {
    let is_titled = hits.has(&[Cue::RefusalTitle, Cue::WallTitle, Cue::BlamingTitle]);
    let has_appeal_form = hits.fields <= APPEAL_FIELDS && hits.showing(Cue::Password).is_none();
    is_titled
        && has_appeal_form
        && hits.has(&[Cue::BlamesAutomation])
        && hits.has(&[Cue::Reference, Cue::Bans, Cue::Advises])
        && hits.has(&[Cue::RefusedThing, Cue::AsksForProof])
        && !hits.has(&[Cue::OwnContent, Cue::Described, Cue::OneTimeCode])
}

/// Vendors' background scripts are named like checks, and are on ordinary pages and refusals as well.
pub fn has_vendors_script(hits: &Hits) -> bool {
    hits.all.iter().any(|hit| hit.means(Meaning::Present) || hit.means(Meaning::Backing) && hit.mark.is_none())
}

pub fn is_denied(hits: &Hits) -> bool {
    matches!(hits.status, Some(403 | 406 | 418 | 429 | 999))
}

/// Its words may be about a wall, and its status does not say otherwise.
pub fn is_talk(hits: &Hits) -> bool {
    hits.has(&[Cue::Discusses]) && !is_denied(hits)
}

/// Adds the status, if walls are served with it.
pub fn add_status(case: &mut Case, hits: &Hits) {
    if matches!(hits.status, Some(202 | 403 | 405 | 412 | 418 | 429 | 498 | 503 | 521 | 999)) {
        case.add_status(KEYWORD);
    }
}
