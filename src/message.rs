//! Everything that the model is ever told. The words are all here: none comes from a page, a vendor or an error.

use crate::detect::Rules;
use crate::ledger::{Claim, Finding};
use crate::model::{Basis, Decision, HoldCause, Provider, ReasonCode, Ruling, Stop};
use crate::page::PageStatus;

pub const CLOSED: &str = "Captcha gate: this action was not run, because the gate has been closed. Stop here.";

/// How many outcomes get a sentence of their own.
const MAX_SPELLED_OUT: usize = 4;

pub struct Report<'a> {
    /// The lead first.
    pub findings: &'a [Finding],
    pub more: u64,
    pub page: &'a PageStatus,
    /// The probe cannot see the captcha that the findings are about.
    pub blind: bool,
    /// What an `act` call faces.
    pub ruling: Ruling,
    /// What this call gets, if it is not allowed.
    pub stop: Option<Stop>,
    /// The call is an allowed navigation, so the model reads this beside the next page.
    pub leaving: bool,
    pub rules: &'a Rules,
}

pub fn write(report: &Report) -> String {
    let mut text = String::from("Captcha gate:");
    let mut say = |parts: &[&str]| {
        text.push(' ');
        parts.iter().for_each(|part| text.push_str(part));
    };
    if report.stop.is_some() {
        say(&["this action was not run."]);
    } else if report.leaving {
        say(&["what follows is about the page before this navigation."]);
    }
    let (spelled_out, left) = choose(report.findings);
    for (index, finding) in spelled_out.iter().enumerate() {
        say(&[if index == 0 { "" } else { "Also: " }, &claim(finding, report.rules)]);
    }
    if left + report.more > 0 {
        say(&["Further solver outcomes not listed here: ", &(left + report.more).to_string(), "."]);
    }
    let new_session = report.ruling == Ruling::Stop(Stop::block(ReasonCode::RetryNewSession));
    if !new_session {
        say(&[&page_state(report)]);
    }
    match (report.ruling, report.stop) {
        _ if report.leaving && !new_session => {}
        (Ruling::Allow(basis), _) => say(&[go_on(basis, report.page)]),
        (Ruling::Stop(stop), None) => say(&[cause(stop), " ", after_passing(stop)]),
        (Ruling::Hold { cause, .. }, None) => say(&[waiting_for(cause), " Clicks and typing are held meanwhile."]),
        (Ruling::Hold { cause, .. }, Some(stop)) if stop.reason == ReasonCode::StillWaiting => {
            say(&[
                "Still waiting. ",
                waiting_for(cause),
                " Leave the captcha alone, and repeat this action to keep waiting.",
            ]);
        }
        (_, Some(stop)) => say(&[cause(stop), " ", next_step(stop)]),
    }
    text
}

/// When there are too many to spell out, a failure is not hidden behind successes.
fn choose(findings: &[Finding]) -> (Vec<&Finding>, u64) {
    let mut chosen: Vec<&Finding> = findings.iter().take(MAX_SPELLED_OUT).collect();
    if chosen.iter().all(|finding| finding.success) {
        chosen.extend(findings.iter().find(|finding| !finding.success));
    }
    let left = findings.len() - chosen.len();
    (chosen, left as u64)
}

/// "the Turnstile captcha", from the rule table's name and never from the source's.
fn captcha(provider: &Provider, rules: &Rules) -> String {
    // A user's own rule may have a name that begins like a vendor's.
    let name = rules.display_name(provider.name()).or(rules.display_name(provider.id()));
    match name.filter(|_| provider.is_named()) {
        Some(name) if name.to_ascii_lowercase().ends_with("captcha") => ["the ", name].concat(),
        Some(name) => ["the ", name, " captcha"].concat(),
        None => "the captcha".into(),
    }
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

fn page_state(report: &Report) -> String {
    let (before, provider, after) = match report.page {
        PageStatus::Refused(_) => return "The page is a refusal by the site, with no captcha to clear.".into(),
        PageStatus::Wall(provider) => ("The page is behind ", provider, "."),
        PageStatus::Widget { provider, expired: true, .. } => {
            ("The page shows ", provider, ", and its token has expired.")
        }
        PageStatus::Widget { provider, in_view: true, .. } => ("The page shows ", provider, ", unsolved."),
        PageStatus::Widget { provider, .. } => ("The page has ", provider, ", unsolved and out of view."),
        PageStatus::Unchecked => return "The page was not checked.".into(),
        PageStatus::Unknown => return "The page could not be read, so its state is unknown.".into(),
        PageStatus::Settling { .. } => return "The page is changing, and is not yet confirmed clear.".into(),
        _ if report.blind => {
            return "The page was not checked for this kind of captcha, which the probe cannot see.".into();
        }
        PageStatus::Clear { token: true } => return "The page was checked: its captcha holds a token.".into(),
        PageStatus::Clear { token: false } => return "The page was checked and shows no captcha.".into(),
    };
    [before, &captcha(provider, report.rules), after].concat()
}

fn go_on(basis: Basis, page: &PageStatus) -> &'static str {
    match (basis, page) {
        (Basis::Dismissed, _) => "The operator has let you past it. Continue, and leave the captcha alone.",
        (Basis::Sight, _) => "A check of a screenshot found the captcha gone. Continue, and see how the site responds.",
        (_, PageStatus::Widget { .. }) => {
            "You can use the rest of the page, but its form may be refused until somebody else resolves the captcha. \
             Do not try to solve it."
        }
        (Basis::Page, PageStatus::Clear { .. }) => "Continue, and see how the site responds.",
        _ => "Look at the page before you rely on this, and leave any captcha alone.",
    }
}

fn waiting_for(cause: HoldCause) -> &'static str {
    match cause {
        HoldCause::NewSession => "A new browser session is being started.",
        HoldCause::Handler => "Somebody else has been asked to resolve the captcha.",
        HoldCause::Solver => "A solver is working on a captcha.",
        HoldCause::NextRound => "The solver may start another round.",
        HoldCause::Result => "The solver's result may still reach the page.",
        HoldCause::SolverStart => "The captcha is for somebody else to resolve.",
        HoldCause::Wall => "It may clear by itself, or somebody else may clear it.",
        HoldCause::PageLoad => "The next page is loading.",
    }
}

fn cause(stop: Stop) -> &'static str {
    match stop {
        Stop { reason: ReasonCode::RetryNewSession, decision: Decision::Block } => {
            "Because of a captcha, the browser session was replaced with a new session. Earlier pages, logins and form entries are gone."
        }
        Stop { reason: ReasonCode::RetryNewSession, .. } => "A new browser session could not be started.",
        _ => cause_of(stop.reason),
    }
}

pub fn cause_of(reason: ReasonCode) -> &'static str {
    match reason {
        ReasonCode::NotCleared => "The captcha is not known to be cleared.",
        ReasonCode::PageUnknown => "A captcha may still be in the way.",
        ReasonCode::SiteBlocked => "The site refused access, and waiting will not change that.",
        ReasonCode::StillWaiting => "The wait goes on.",
        ReasonCode::WaitTimeout => "The time allowed for it has run out.",
        ReasonCode::PolicyAbort => "The operator's policy ends the run at this captcha.",
        ReasonCode::HandlerError => "Asking somebody else to resolve it did not work.",
        ReasonCode::RetryNewSession => "A new browser session was asked for.",
        ReasonCode::RetryExhausted => "No more new browser sessions are allowed.",
        ReasonCode::HostNotAllowed => "The operator does not allow captchas on this site to be resolved.",
        ReasonCode::HandoffLimit => "The operator's hourly limit on asking for help is reached.",
        ReasonCode::GateClosed => "The gate was closed.",
    }
}

fn next_step(stop: Stop) -> &'static str {
    match (stop.decision, stop.reason) {
        (Decision::Abort, _) => "Stop, and tell the user that a captcha ended the task.",
        (_, ReasonCode::RetryNewSession) => "Start again by navigating to the page that you need.",
        (_, ReasonCode::SiteBlocked) => "Do not retry. Navigate elsewhere, or tell the user.",
        _ => {
            "Do not click or solve the captcha. You can look at the page, wait and try again, navigate elsewhere, or tell the user."
        }
    }
}

fn after_passing(stop: Stop) -> &'static str {
    match (stop.decision, stop.reason) {
        (Decision::Block, ReasonCode::RetryNewSession | ReasonCode::SiteBlocked) => next_step(stop),
        (Decision::Abort, _) => "Clicking or typing there ends the run.",
        _ => "Clicks and typing there are blocked. Leave the captcha alone.",
    }
}
