//! The rules for walls and refusals of no known vendor. Each needs a page with next to nothing on it, a cue that
//! says what the page is for, and more that agrees.

mod refusal;
mod script_check;
mod wall;

pub use refusal::{by_status, refusal};
pub use wall::{overlay, queue, wall};

use super::ProbeFacts;
use super::facts::{BARE_TEXT, CONTENT_TEXT};
use super::hits::{Case, Hits};
use super::judge::weight::KEYWORD;

/// A wall may keep its site's header and footer.
const BARE_LINKS: u32 = 40;
const FEW_LINKS: u32 = 10;
/// A layer over the page, or the middle of a page, holds little if it has less text than this.
pub const LITTLE_TEXT: u32 = 600;
/// A page that only runs a check says no more than this.
const BRIEF_TEXT: u32 = 400;
/// A heading, and a sentence or two.
const TERSE_TEXT: u32 = 200;

fn is_small(facts: &ProbeFacts) -> bool {
    facts.text_length < BARE_TEXT && facts.links <= BARE_LINKS
}

pub fn is_bare(facts: &ProbeFacts) -> bool {
    is_small(facts) && facts.fields == 0
}

/// Characters of text outside the site's header, navigation and footer.
fn main_text(facts: &ProbeFacts) -> u32 {
    facts.text_length.saturating_sub(facts.landmarks.text_length)
}

fn main_links(facts: &ProbeFacts) -> u32 {
    facts.links.saturating_sub(facts.landmarks.links)
}

/// The page has a site's whole header and footer, and next to nothing between them.
fn has_bare_middle(facts: &ProbeFacts) -> bool {
    facts.text_length < CONTENT_TEXT
        && main_text(facts) < LITTLE_TEXT
        && main_links(facts) <= FEW_LINKS
        && facts.fields <= facts.landmarks.fields
}

pub fn is_denied(hits: &Hits) -> bool {
    matches!(hits.status, Some(403 | 406 | 418 | 429 | 999))
}

/// Adds the status, if walls are served with it.
pub fn add_status(case: &mut Case, hits: &Hits) {
    if matches!(hits.status, Some(202 | 403 | 405 | 412 | 418 | 429 | 498 | 503 | 521 | 999)) {
        case.add_status(KEYWORD);
    }
}
