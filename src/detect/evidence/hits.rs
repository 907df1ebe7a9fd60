//! Joins the facts of a page to the signs of the table.

use super::home_made::{self, HomeMade};
use super::json;
use super::retry_after::retry_after_ms;
use crate::detect::facts::{AnswerBy, Mark, ProbeFacts, Shown};
use crate::detect::limits::{CONTENT_TEXT, MAX_MARKS};
use crate::detect::table::scan::{Haystack, contains};
use crate::detect::table::sign::{Cue, Meaning, PICTURE, Place, Sign};
use crate::detect::table::wording;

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

    pub fn is_on(&self, mark: &Mark) -> bool {
        self.mark.is_some_and(|own| std::ptr::eq(own, mark))
    }

    pub fn names_answer_box(&self) -> bool {
        self.means(Meaning::Token) && self.sign.provider == PICTURE
    }

    pub fn is_hidden(&self) -> bool {
        self.mark.is_some_and(|mark| mark.shown == Shown::Hidden)
    }

    pub fn path(&self) -> &'a [u32] {
        self.mark.map_or(&[], Mark::levels)
    }
}

pub struct Hits<'a> {
    /// In the table's order.
    pub all: Vec<Hit<'a>>,
    pub facts: &'a ProbeFacts,
    pub home_made: Vec<HomeMade<'a>>,
    /// Visible controls to fill in, other than a captcha's own.
    pub fields: u32,
    pub status: Option<u16>,
    pub retry_after_ms: Option<u32>,
    /// The page's text is JSON.
    pub is_json: bool,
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
        let [title, text, overlay] = [&title, &text, &overlay].map(|words| Haystack::new(words.as_bytes()));
        let is_json = json::is_json(&facts.text);
        let json = if is_short && is_json { json::compact(&facts.text) } else { String::new() };
        let url = envelope.url.and_then(|url| url.split(['?', '#']).next()).unwrap_or_default().to_ascii_lowercase();
        let headers = envelope.headers.to_ascii_lowercase();

        let mut all = Vec::new();
        for &sign in signs {
            let listed = |patterns: &[String]| patterns.iter().any(|pattern| pattern == sign.pattern);
            let found = match sign.place {
                Place::Element | Place::Frame | Place::InPuzzle => {
                    let marks = facts.marks.iter().take(MAX_MARKS).filter(|mark| listed(mark.matches()));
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
        let is_named = |mark: &Mark| all.iter().any(|hit| hit.names_answer_box() && hit.is_on(mark));
        let home_made = home_made::find(facts.marks.iter().take(MAX_MARKS), is_named);
        // The readers leave out the fields that are named as answer boxes, and cannot know the others.
        let unnamed = home_made.iter().filter(|captcha| captcha.answer == AnswerBy::Typing && !is_named(captcha.mark));
        let fields = facts.fields.saturating_sub(unnamed.count() as u32);
        let retry_after_ms = retry_after_ms(envelope.headers);
        Self { all, facts, home_made, fields, status: envelope.status, retry_after_ms, is_json }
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
