//! A wall that is the answer to a request, and no page.

use super::shape::is_denied;
use crate::detect::evidence::{Case, Hits, weight};
use crate::detect::table::sign::Cue;

/// JSON of no known vendor that turns a request down for want of a captcha.
pub fn captcha_demand<'a>(hits: &Hits<'a>) -> Case<'a> {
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
