//! Makes text from outside safe to keep.

use crate::secrets::mask_path;
use std::borrow::Cow;

const MAX_LABEL: usize = 64;
const MAX_NOTE: usize = 300;

/// Common labels are not allocated, which keeps a full ledger small.
const COMMON: [&str; 14] = [
    "token",
    "success",
    "solved",
    "failure",
    "turnstile",
    "recaptcha_v2",
    "hcaptcha",
    "image_challenge",
    "timeout",
    "abandoned",
    "recaptcha_v3",
    "geetest",
    "press_and_hold",
    "human",
];

/// A source's own word for a provider, status or kind. Anything but a short identifier becomes `other`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(Cow<'static, str>);

impl Label {
    pub const fn of(word: &'static str) -> Self {
        Self(Cow::Borrowed(word))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        match COMMON.iter().find(|common| **common == text) {
            Some(common) => Self::of(common),
            None if (1..=MAX_LABEL).contains(&text.len()) && text.bytes().all(is_word) => Self(Cow::Owned(text)),
            None => Self::of("other"),
        }
    }
}

/// FNV-1a. Snapshots store these hashes, so the function must never change.
pub fn hash(parts: &[&[u8]]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    parts.iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| step(part.iter().fold(hash, step), &0xff))
}

/// An error or a note for the operator, without the URLs, email addresses and opaque words that may be secrets.
pub fn scrub(text: &str) -> String {
    let mut note = String::new();
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        let secret =
            word.len() > 32 || word.contains('=') || word.contains("://") || mask_path(word) != word.replace('\\', "/");
        let word = if secret { "[removed]" } else { word };
        if note.len() + word.len() >= MAX_NOTE {
            break;
        }
        if !note.is_empty() {
            note.push(' ');
        }
        note.push_str(word);
    }
    note
}
