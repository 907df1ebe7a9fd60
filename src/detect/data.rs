//! Judges a body that is never drawn: JSON, or the answer to a page's own request. It needs no HTML parser.

use super::general::is_denied;
use super::hits::{Case, Envelope, Hits};
use super::judge::{self, weight};
use super::scan::contains;
use super::sign::{Cue, Meaning, Place, Sign};
use super::{Detection, ProbeFacts};

/// Characters of a body that are searched.
const MAX_BODY: usize = 8192;

pub fn is_json(text: &str) -> bool {
    let mut letters = text.chars().filter(|letter| !letter.is_whitespace() && *letter != '\u{feff}');
    matches!((letters.next(), letters.next()), (Some('{'), Some('"')) | (Some('['), Some('{')))
}

/// Lower case, without the spaces and escapes that differ from one JSON writer to the next.
pub fn compact(json: &str) -> String {
    let letters = json.chars().take(MAX_BODY).filter(|letter| !letter.is_whitespace() && *letter != '\\');
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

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

/// JSON of no known vendor that turns a request down for want of a captcha.
pub(super) fn captcha_demand<'a>(hits: &Hits<'a>) -> Case<'a> {
    let mut case = Case::default();
    if hits.has(&[Cue::CaptchaIsOff]) {
        return case;
    }
    case.add(weight::CONTAINER, hits.cue(&[Cue::DemandsCaptcha, Cue::NamesCaptcha]));
    case.add(weight::SUPPORT, hits.cue(&[Cue::DemandsCaptcha]));
    if case.score > 0 && (is_denied(hits) || matches!(hits.status, Some(405 | 412 | 428))) {
        case.add_status(weight::KEYWORD);
    }
    case
}
