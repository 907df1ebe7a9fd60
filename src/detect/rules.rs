//! The rule table as its users see it: the built-in signs, and their own.

use std::rc::Rc;
use std::sync::OnceLock;

use crate::detect::detection::Detection;
use crate::detect::evidence::{Envelope, Hits, json};
use crate::detect::facts::ProbeFacts;
use crate::detect::live::{self, Sighting};
use crate::detect::table::sign::{NO_VENDOR, Sign};
use crate::detect::table::{CustomRule, built_in, plan};
use crate::detect::{answer, html, judge};

/// Bytes of JSON that are read. Any that is longer is content.
const MAX_JSON: usize = 32_768;

/// The built-in table with the user's additions. Cheap to clone and to make without additions.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    custom: Option<Rc<[CustomRule]>>,
}

static BUILT_IN: OnceLock<Vec<Sign>> = OnceLock::new();

fn built_in_signs() -> Vec<Sign<'static>> {
    let mut signs = Vec::new();
    for provider in built_in() {
        for &(meaning, place, patterns) in provider.signs {
            signs.extend(patterns.split('|').map(|pattern| Sign { provider: provider.id, meaning, place, pattern }));
        }
    }
    signs
}

pub(super) fn detect_by(signs: &[Sign], html: &[u8], envelope: &Envelope, min_confidence: f64) -> Detection {
    if !html.trim_ascii_start().starts_with(b"<") {
        let start = String::from_utf8_lossy(html.get(..MAX_JSON).unwrap_or(html));
        if json::is_json(&start) {
            return answer::judge_answer(signs, &start, envelope, min_confidence);
        }
    }
    judge::weigh(&Hits::find(signs, &html::read(html, signs, envelope.is_cut), envelope), min_confidence).detection
}

impl Rules {
    /// The error names the rule and what is wrong with it.
    pub fn new(custom: &[CustomRule]) -> Result<Self, String> {
        let mut checked = Vec::new();
        for (index, rule) in custom.iter().enumerate() {
            checked.push(rule.checked().map_err(|fault| format!("rules[{index}]: {fault}"))?);
        }
        Ok(Self { custom: (!checked.is_empty()).then(|| checked.into()) })
    }

    /// What the live probe is to collect.
    pub fn plan(&self) -> plan::Plan<'_> {
        plan::Plan::new(&self.signs())
    }

    /// JSON that tells the live probe what to collect.
    pub fn probe_plan(&self) -> String {
        plan::write(&self.signs())
    }

    pub fn judge(&self, facts: &ProbeFacts, min_confidence: f64) -> Sighting {
        live::judge(&self.signs(), facts, min_confidence)
    }

    /// Judges a response from its markup, in UTF-8. Only the first `MAX_HTML` bytes are read.
    pub fn detect(&self, html: &[u8], envelope: &Envelope, min_confidence: f64) -> Detection {
        detect_by(&self.signs(), html, envelope, min_confidence)
    }

    /// The name that a message may use for a provider of this table.
    pub fn display_name(&self, provider: &str) -> Option<&str> {
        let custom = self.custom().iter().find(|rule| rule.provider == provider);
        let known = built_in().find(|known| known.id == provider && provider != NO_VENDOR).map(|known| known.name);
        known.or(custom.map(|rule| rule.name.as_deref().unwrap_or(&rule.provider)))
    }

    /// Whether the live probe has a rule for the provider.
    pub fn knows(&self, provider: &str) -> bool {
        self.display_name(provider).is_some()
    }

    pub fn token_lifetime_ms(&self, provider: &str) -> Option<u32> {
        let custom =
            self.custom().iter().filter(|rule| rule.provider == provider).find_map(|rule| rule.token_lifetime_ms);
        custom.or_else(|| Some(built_in().find(|known| known.id == provider)?.token_lifetime_s? * 1000))
    }

    fn custom(&self) -> &[CustomRule] {
        self.custom.as_deref().unwrap_or_default()
    }

    /// Of two providers with equal evidence, the earlier here is named.
    pub(super) fn signs(&self) -> Vec<Sign<'_>> {
        let mut signs = Vec::new();
        for rule in self.custom() {
            rule.add_signs(&mut signs);
        }
        signs.extend_from_slice(BUILT_IN.get_or_init(built_in_signs));
        signs
    }
}
