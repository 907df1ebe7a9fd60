//! What solvers have claimed, each claim with its limit.

use super::captcha;
use crate::detect::Rules;
use crate::ledger::{Claim, Finding};

/// How many outcomes get a sentence of their own.
const MAX_SPELLED_OUT: usize = 4;

/// The lead first. `more` outcomes are only counted.
pub fn sentences(findings: &[Finding], more: u64, rules: &Rules) -> Vec<String> {
    let Some((lead, others)) = findings.split_first() else {
        return unlisted(more).into_iter().collect();
    };
    let others: Vec<&Finding> = others.iter().filter(|other| !is_step_to(other, lead)).collect();
    let different = others.iter().copied().filter(|other| !went_alike(other, lead));
    let mut chosen: Vec<&Finding> = different.take(MAX_SPELLED_OUT - 1).collect();
    // A failure is not hidden behind successes.
    if lead.success && chosen.iter().all(|finding| finding.success) {
        chosen.extend(others.iter().find(|finding| !finding.success));
    }
    let mut sentences = vec![claim(lead, rules)];
    sentences.extend(chosen.iter().map(|finding| ["Also: ", &claim(finding, rules)].concat()));
    sentences.extend(unlisted(more + (others.len() - chosen.len()) as u64));
    sentences
}

fn unlisted(count: u64) -> Option<String> {
    (count > 0).then(|| format!("Further solver outcomes not listed here: {count}."))
}

/// It is about the same kind of captcha as the lead, and went the same way.
fn went_alike(other: &Finding, lead: &Finding) -> bool {
    let is_same_end = (other.success && lead.success) || other.outcome.status == lead.outcome.status;
    is_same_end && other.provider.may_be(&lead.provider)
}

/// It is a task that led to the challenge's result, and says nothing more.
fn is_step_to(other: &Finding, lead: &Finding) -> bool {
    matches!(lead.claim, Claim::Observed | Claim::Inferred) && other.claim != Claim::Observed && went_alike(other, lead)
}

fn claim(finding: &Finding, rules: &Rules) -> String {
    let captcha = captcha(&finding.provider, rules);
    let after = finding.outcome.duration_ms.map(seconds).unwrap_or_default();
    let ending = match finding.outcome.status.as_str() {
        _ if finding.success => "succeeded",
        "failure" => "failed",
        "timeout" => "timed out",
        "abandoned" => "was abandoned",
        _ => "ended with an unknown status",
    };
    let (before, middle, limit) = match (finding.claim, finding.success) {
        (Claim::Silence, _) => return ["A solver started on ", &captcha, ", and no result arrived."].concat(),
        _ if finding.untrusted => {
            ("An unverified signal says that work on ", ending, "; any page can send it, so it proves nothing")
        }
        (Claim::Observed, true) => ("The solver observed ", "clear", "; that is no proof that the site accepted it"),
        (Claim::Observed, false) if finding.outcome.status == "abandoned" => {
            ("The solver observed that ", ending, "; that is neither a success nor a failure")
        }
        (Claim::Observed, false) => ("The solver observed that the attempt at ", ending, ""),
        (Claim::Inferred, _) => {
            ("The solver inferred that the attempt at ", ending, "; that is not confirmed by the page")
        }
        (Claim::Round, _) if finding.concluded => ("One image round of ", ending, "; a round is not the challenge"),
        (Claim::Round, _) => ("One image round of ", ending, "; more rounds may come"),
        (Claim::Token, true) => ("The solver returned a token for ", "", "; a token is not a cleared challenge"),
        (Claim::Task, true) => ("The solver's task for ", ending, "; that is not a cleared challenge"),
        (Claim::Token | Claim::Task, false) => ("The solver's task for ", ending, ""),
    };
    let unjoined = match finding.unjoined && !finding.untrusted {
        true => {
            " This result could not be joined to a solve that the gate saw start, so it may be about another captcha."
        }
        false => "",
    };
    [before, &captcha, if middle.is_empty() { "" } else { " " }, middle, &after, limit, ".", unjoined].concat()
}

fn seconds(duration_ms: f64) -> String {
    let tenths = (duration_ms / 100.0).round() as u64;
    format!(" after {}.{} s", tenths / 10, tenths % 10)
}
