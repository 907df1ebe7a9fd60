//! Judges a body that is never drawn: JSON, or the answer to a page's own request. It needs no HTML parser.

use crate::detect::detection::Detection;
use crate::detect::evidence::json::{MAX_BODY, is_json};
use crate::detect::evidence::{Envelope, Hits};
use crate::detect::facts::ProbeFacts;
use crate::detect::judge;
use crate::detect::table::scan::contains;
use crate::detect::table::sign::{Meaning, Place, Sign};

/// Judges the start of a body, and its headers. In markup, only a vendor's own code counts.
pub fn judge_answer(signs: &[Sign], body: &str, envelope: &Envelope, min_confidence: f64) -> Detection {
    let mut facts = ProbeFacts::default();
    let start: String = body.chars().take(MAX_BODY).collect();
    if is_json(body) {
        facts.text_length = start.chars().count() as u32;
        facts.text = start;
    } else {
        let markup = start.to_ascii_lowercase();
        let found = |place: Place| {
            let of_walls = signs.iter().filter(|sign| matches!(sign.meaning, Meaning::Wall | Meaning::Refusal));
            let matching = of_walls.filter(|sign| sign.place == place && contains(&markup, sign.pattern));
            matching.map(|sign| sign.pattern.into()).collect()
        };
        facts.scripts = found(Place::Script);
        facts.resources = found(Place::Resource);
    }
    judge::weigh(&Hits::find(signs, &facts, envelope), min_confidence).detection
}
