//! Matches the names that solvers use for a captcha product to those of the rule table.

use crate::text::Label;
use serde::{Deserialize, Serialize, Serializer};

/// The start of a spelling, in lower-case letters and digits, and the rule table's id for it.
const SPELLINGS: [(&str, &str); 15] = [
    ("recaptcha", "recaptcha"),
    ("turnstile", "turnstile"),
    ("hcaptcha", "hcaptcha"),
    ("geetest", "geetest"),
    ("human", "perimeterx"),
    ("pressandhold", "perimeterx"),
    ("perimeterx", "perimeterx"),
    ("arkose", "arkose"),
    ("funcaptcha", "arkose"),
    ("cloudflareturnstile", "turnstile"),
    ("cloudflare", "cloudflare"),
    ("awswaf", "aws-waf"),
    ("friendly", "friendly"),
    ("other", UNNAMED),
    ("unknown", UNNAMED),
];
const UNNAMED: &str = "unknown";

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "Label")]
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
    let starts_with = |prefix: &str| {
        let mut letters = name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        prefix.bytes().all(|byte| letters.next() == Some(byte))
    };
    SPELLINGS.iter().find(|(spelling, _)| starts_with(spelling)).map_or(name, |(_, id)| id)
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

impl Serialize for Provider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}
