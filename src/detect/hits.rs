//! Joins the facts of a page to the signs of the table.

use super::facts::{CONTENT_TEXT, MAX_DEPTH, MAX_MARKS};
use super::retry_after::retry_after_ms;
use super::scan::{Haystack, contains};
use super::sign::{Cue, Meaning, Place, Sign};
use super::{Evidence, Mark, ProbeFacts, Shown, data, wording};

/// What came with the page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Envelope<'a> {
    pub url: Option<&'a str>,
    pub status: Option<u16>,
    /// One `name: value` a line.
    pub headers: &'a str,
    /// The page goes on past the markup that is given.
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub sign: Sign<'a>,
    /// The element, for a selector or a frame.
    pub mark: Option<&'a Mark>,
}

impl<'a> Hit<'a> {
    pub fn means(&self, meaning: Meaning) -> bool {
        self.sign.meaning == meaning
    }

    pub fn is_hidden(&self) -> bool {
        self.mark.is_some_and(|mark| mark.shown == Shown::Hidden)
    }

    pub fn path(&self) -> &'a [u32] {
        self.mark.map_or(&[], |mark| mark.path.get(..=MAX_DEPTH).unwrap_or(&mark.path))
    }
}

pub struct Hits<'a> {
    /// In the table's order.
    pub all: Vec<Hit<'a>>,
    pub facts: &'a ProbeFacts,
    pub status: Option<u16>,
    pub retry_after_ms: Option<u32>,
    /// The page's text is JSON.
    pub is_json: bool,
}

/// No real element matches more patterns, and a report may come from anywhere.
fn first_matches(mark: &Mark) -> &[String] {
    mark.matched.get(..24).unwrap_or(&mark.matched)
}

impl<'a> Hits<'a> {
    pub fn find(signs: &[Sign<'a>], facts: &'a ProbeFacts, envelope: &Envelope) -> Self {
        let is_short = facts.text_length < CONTENT_TEXT;
        let (title, text) = if is_short {
            let title = wording::fold(&facts.title);
            let text = title.clone() + &wording::fold(&facts.text);
            (title, text)
        } else {
            Default::default()
        };
        let title_parts = wording::title_parts(&title);
        let overlay = wording::fold(&facts.overlay_text);
        let (title, text, overlay) = (Haystack::new(&title), Haystack::new(&text), Haystack::new(&overlay));
        let is_json = data::is_json(&facts.text);
        let json = if is_short && is_json { data::compact(&facts.text) } else { String::new() };
        let url = envelope.url.and_then(|url| url.split(['?', '#']).next()).unwrap_or_default().to_ascii_lowercase();
        let headers = envelope.headers.to_ascii_lowercase();

        let mut all = Vec::new();
        for &sign in signs {
            let listed = |patterns: &[String]| patterns.iter().any(|pattern| pattern == sign.pattern);
            let found = match sign.place {
                Place::Element | Place::Frame => {
                    let marks = facts.marks.iter().take(MAX_MARKS).filter(|mark| listed(first_matches(mark)));
                    all.extend(marks.map(|mark| Hit { sign, mark: Some(mark) }));
                    false
                }
                Place::Resource => listed(&facts.resources),
                Place::Script => listed(&facts.scripts),
                Place::Title => is_short && title.has_phrase(sign.pattern),
                Place::TitlePart => title_parts.contains(&sign.pattern),
                Place::OverlayText => !facts.overlay_text.is_empty() && overlay.has_phrase(sign.pattern),
                Place::Text => is_short && text.has_phrase(sign.pattern),
                Place::Json => contains(&json, sign.pattern),
                Place::Url => contains(&url, sign.pattern),
                Place::Header => {
                    let start = sign.pattern.split('*').next().unwrap_or_default();
                    headers.split('\n').any(|line| line.starts_with(start) && contains(line, sign.pattern))
                }
            };
            if found {
                all.push(Hit { sign, mark: None });
            }
        }
        Self { all, facts, status: envelope.status, retry_after_ms: retry_after_ms(envelope.headers), is_json }
    }

    pub fn first(&self, meaning: Meaning) -> Option<&Hit<'a>> {
        self.all.iter().find(|hit| hit.means(meaning))
    }

    /// A hit for the first of these cues that has one.
    pub fn cue(&self, cues: &[Cue]) -> Option<&Hit<'a>> {
        cues.iter().find_map(|&cue| self.first(Meaning::Cue(cue)))
    }

    pub fn has(&self, any_of: &[Cue]) -> bool {
        self.cue(any_of).is_some()
    }

    pub fn showing(&self, cue: Cue) -> Option<&Hit<'a>> {
        self.with_cue(cue).find(|hit| !hit.is_hidden())
    }

    pub fn with_cue(&self, cue: Cue) -> impl Iterator<Item = &Hit<'a>> {
        self.all.iter().filter(move |hit| hit.means(Meaning::Cue(cue)))
    }

    /// A sign of the provider's that is not an element: its script, say.
    pub fn on_page(&self, provider: &str, meaning: Meaning) -> Option<&Hit<'a>> {
        self.all.iter().find(|hit| hit.mark.is_none() && hit.means(meaning) && hit.sign.provider == provider)
    }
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
            Place::Element | Place::Script => &mut self.evidence.selector_hits,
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
