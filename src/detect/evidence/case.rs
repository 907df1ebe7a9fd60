//! Adds up the evidence for one reading of a page.

use super::hits::Hit;
use crate::detect::detection::Evidence;
use crate::detect::table::sign::{Meaning, Place};

/// In hundredths, so that sums are exact.
pub mod weight {
    pub const DECISIVE: u32 = 70;
    pub const CONTAINER: u32 = 50;
    pub const KEYWORD: u32 = 30;
    pub const SUPPORT: u32 = 20;
}

/// The case for one reading of the page: its score in hundredths, and the rules behind it.
#[derive(Clone, Default)]
pub struct Case<'a> {
    pub provider: Option<&'a str>,
    pub score: u32,
    pub evidence: Evidence,
}

const MAX_EVIDENCE: usize = 8;

fn note(list: &mut Vec<String>, name: String) {
    if list.len() < MAX_EVIDENCE && !list.contains(&name) {
        list.push(name);
    }
}

impl<'a> Case<'a> {
    pub fn about(provider: &'a str) -> Self {
        Self { provider: Some(provider), ..Self::default() }
    }

    /// Adds the weight if there is a hit.
    pub fn add(&mut self, weight: u32, hit: Option<&Hit>) {
        let Some(Hit { sign, .. }) = hit else { return };
        // A phrase is the page's own text, so it is named by what it means.
        let rule = match (sign.meaning, sign.place) {
            (Meaning::Cue(cue), _) => cue.name(),
            (_, Place::Text | Place::Title | Place::TitlePart | Place::OverlayText | Place::Json) => "wording",
            // Nor may anything in a trace look like a query string.
            _ => sign.pattern.split('?').next().unwrap_or_default(),
        };
        let owner = if matches!(sign.meaning, Meaning::Cue(_) | Meaning::Overlay) { "general" } else { sign.provider };
        let list = match sign.place {
            Place::Text | Place::Title | Place::TitlePart | Place::OverlayText | Place::Json => {
                &mut self.evidence.text_hits
            }
            Place::Element | Place::InPuzzle | Place::Script => &mut self.evidence.selector_hits,
            Place::Frame | Place::Resource => &mut self.evidence.iframe_src_hits,
            Place::Header | Place::Url => &mut self.evidence.url_hits,
        };
        note(list, [owner, ":", rule].concat());
        self.score = self.score.saturating_add(weight);
    }

    pub fn add_structure(&mut self, weight: u32, name: &str) {
        note(&mut self.evidence.selector_hits, ["general:", name].concat());
        self.score += weight;
    }

    pub fn add_status(&mut self, weight: u32) {
        note(&mut self.evidence.url_hits, "general:status".into());
        self.score += weight;
    }

    /// Keeps the stronger case, and the earlier of two equals.
    pub fn or_stronger(self, other: Self) -> Self {
        if other.score > self.score { other } else { self }
    }
}
