//! Matches the names that solvers use for a captcha product to those of the rule table.

use crate::text::Label;

/// Spellings in lower-case letters and digits, and the rule table's id for each. A trade name may go on with a
/// version or an edition.
const TRADE_NAMES: [(&str, &str); 13] = [
    ("recaptcha", "recaptcha"),
    ("turnstile", "turnstile"),
    ("hcaptcha", "hcaptcha"),
    ("geetest", "geetest"),
    ("humansecurity", "perimeterx"),
    ("pressandhold", "perimeterx"),
    ("perimeterx", "perimeterx"),
    ("arkose", "arkose"),
    ("funcaptcha", "arkose"),
    ("cloudflareturnstile", "turnstile"),
    ("cloudflare", "cloudflare"),
    ("awswaf", "aws-waf"),
    ("friendlycaptcha", "friendly"),
];
/// An ordinary word must be the whole name: `human-check` is somebody's own captcha.
const WORDS: [(&str, &str); 6] = [
    ("human", "perimeterx"),
    ("friendly", "friendly"),
    ("friendlyv1", "friendly"),
    ("friendlyv2", "friendly"),
    ("other", UNNAMED),
    ("unknown", UNNAMED),
];
const UNNAMED: &str = "unknown";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provider {
    name: Label,
    /// Equal for names of one product; 0 when the product is not named.
    family: u32,
}

impl Provider {
    pub const UNNAMED: Self = Self { name: Label::of(UNNAMED), family: 0 };

    /// The source's own spelling.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Its id in the rule table, if it has one there.
    pub fn id(&self) -> &str {
        table_id(self.name())
    }

    pub fn is_named(&self) -> bool {
        self.family != 0
    }

    pub fn is(&self, other: &Self) -> bool {
        self.family == other.family
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.is(other) || !self.is_named() || !other.is_named()
    }
}

fn table_id(name: &str) -> &str {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let trade_name = TRADE_NAMES.iter().find(|(start, _)| letters().take(start.len()).eq(start.bytes()));
    trade_name.or_else(|| WORDS.iter().find(|(word, _)| letters().eq(word.bytes()))).map_or(name, |(_, id)| id)
}

impl Default for Provider {
    fn default() -> Self {
        Self::UNNAMED
    }
}

impl From<Label> for Provider {
    fn from(name: Label) -> Self {
        let family = match table_id(name.as_str()) {
            UNNAMED => 0,
            // Cloudflare's wall is cleared through Turnstile, and solvers report either name.
            "cloudflare" | "turnstile" => 2,
            id => {
                id.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(131).wrapping_add(u32::from(byte | 0x20))) << 1 | 1
            }
        };
        Self { name, family }
    }
}

impl From<String> for Provider {
    fn from(name: String) -> Self {
        Label::from(name).into()
    }
}
