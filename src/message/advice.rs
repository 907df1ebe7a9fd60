//! Why a call waits or is stopped, and the one thing to do next.

use super::{Asked, Report};
use crate::model::{Basis, CallKind, Decision, HoldCause, Policy, ReasonCode, Stop};
use crate::page::{PageStatus, Progress, Role};

pub fn go_on(basis: Basis, report: &Report) -> &'static str {
    match (basis, report.page) {
        (Basis::Dismissed, _) => "The operator has let you past it. Continue, and leave the captcha alone.",
        (Basis::Sight, _) => "A check of a screenshot found the captcha gone. Continue, and see how the site responds.",
        (_, PageStatus::Widget(widget)) => match widget.progress {
            Progress::Idle => "Continue, and leave it alone.",
            Progress::Busy { .. } => {
                "Leave it alone. If you have just sent its form, give it a moment before you move on."
            }
            _ if report.policy == Policy::Callback => {
                "You can use the rest of the page and fill in the form. Somebody is asked to resolve the captcha when \
                 you send that form. Do not try to solve it."
            }
            _ => {
                "You can use the rest of the page, but its form may be refused until somebody else resolves the captcha. \
                 Do not try to solve it."
            }
        },
        (Basis::Typed, PageStatus::Wall(_)) if matches!(report.kind, CallKind::After | CallKind::Help) => {
            "Send it with the page's own button, and leave the answer as it is."
        }
        (Basis::Typed | Basis::Word, _) | (Basis::Page, PageStatus::Clear(_)) => {
            "Continue, and see how the site responds."
        }
        _ => "Look at the page before you rely on this, and leave any captcha alone.",
    }
}

pub fn waiting_for(cause: HoldCause, report: &Report) -> &'static str {
    let is_busy = report.page.busy_until().is_some();
    match cause {
        HoldCause::NewSession => "A new browser session is being started.",
        HoldCause::Person => "A person is working on this tab.",
        HoldCause::Handler if report.asked == Asked::Person => "A person has been asked to resolve the captcha.",
        HoldCause::Handler => "Somebody else has been asked to resolve the captcha.",
        HoldCause::Solver => "A solver is working on a captcha.",
        HoldCause::NextRound => "The solver may start another round.",
        HoldCause::Result => "The solver's result may still reach the page.",
        HoldCause::SolverStart => {
            "Nobody has been asked yet. If no solver takes it on, an action that needs it asks somebody."
        }
        HoldCause::Widget if is_busy => "Nobody has been asked, since it needs no help so far.",
        HoldCause::Wall | HoldCause::Widget => "It may clear by itself. Nobody has been asked.",
        HoldCause::Queue => "It lets you in by itself, and nobody has been asked.",
        HoldCause::PageLoad => "The next page is loading.",
        HoldCause::Form => "The page is still dealing with the form.",
    }
}

/// Only what sends the widget's form is affected.
fn is_about_form(report: &Report) -> bool {
    report.page.widget().is_some_and(|widget| widget.role == Role::Targeted)
}

pub fn meanwhile(report: &Report) -> &'static str {
    if is_about_form(report) { "Sending its form is held meanwhile." } else { "Clicks and typing are held meanwhile." }
}

pub fn keep_waiting(kind: CallKind) -> &'static str {
    match kind {
        CallKind::After => {
            "Leave the captcha alone. Your action has run, and your next one on this page keeps waiting."
        }
        CallKind::Help => "Leave the captcha alone, and ask again to keep waiting.",
        _ => "Leave the captcha alone, and repeat this action to keep waiting.",
    }
}

pub fn cause(stop: Stop, report: &Report) -> &'static str {
    let has_run = report.kind == CallKind::After;
    match (stop.reason, stop.decision, report.asked) {
        (ReasonCode::RetryNewSession, Decision::Block, _) => {
            "Because of a captcha, the browser session was replaced with a new session. Earlier pages, logins and form entries are gone."
        }
        (ReasonCode::RetryNewSession, ..) => "A new browser session could not be started.",
        (ReasonCode::PageChanged, ..) if has_run => {
            "Somebody went to another page during the wait, so this is not the page that you asked for."
        }
        (ReasonCode::WaitTimeout, _, Asked::Person) => "A person was asked, and the time allowed for it has run out.",
        (ReasonCode::WaitTimeout, _, Asked::Handler) => {
            "Somebody else was asked, and the time allowed for it has run out."
        }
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
        ReasonCode::PageChanged => "The page changed during the wait, so the action could land on the wrong thing.",
        ReasonCode::TabClosed => "The tab was closed during the wait, or the browser has gone.",
        ReasonCode::Declined => "The person who was asked has declined to resolve it.",
        ReasonCode::Loop => {
            "It keeps coming back after a person has worked on it, so the site may not admit an automated browser. Nobody will be asked again."
        }
        ReasonCode::RateLimited => "Nobody has been asked, since there is no captcha to resolve.",
        ReasonCode::Queue => "Your turn has not come in the time allowed. Nobody can shorten the wait.",
        ReasonCode::NoHandler => "Nobody can be asked, because the operator has set up no handler.",
        ReasonCode::AlreadyAnswered => "The captcha has already been answered, and this action could have undone that.",
        ReasonCode::AlreadySent => "The form was sent during the wait.",
        ReasonCode::AnswerRejected => {
            "The site refused the form because of its captcha, and it will not be sent again."
        }
    }
}

pub fn next_step(stop: Stop, report: &Report) -> String {
    let step = match stop.reason {
        _ if stop.decision == Decision::Abort => "Stop, and tell the user that a captcha ended the task.",
        ReasonCode::RetryNewSession => "Start again by navigating to the page that you need.",
        ReasonCode::SiteBlocked | ReasonCode::Loop => "Do not retry. Navigate elsewhere, or tell the user.",
        ReasonCode::RateLimited => return wait_and_reload(report.retry_after_ms),
        ReasonCode::Queue => {
            "Do not reload, which could lose your place. Act on the page again to keep waiting, or tell the user."
        }
        ReasonCode::PageChanged => "Look at the page again, and choose your next action from what it shows now.",
        ReasonCode::AlreadyAnswered => "Leave the captcha as it is, and go on with the form.",
        ReasonCode::AlreadySent => "Look at the page to see how the site responded.",
        ReasonCode::AnswerRejected => "Tell the user.",
        ReasonCode::NoHandler => "Do not try to solve a captcha. Tell the user about it.",
        ReasonCode::PageUnknown => "Load the page again, or tell the user.",
        _ if is_about_form(report) => {
            "Do not click or solve the captcha. Its form can't be sent for now, so tell the user. The rest of the page can be used."
        }
        _ => {
            "Do not click or solve the captcha. Actions on this page are refused for now, so navigate elsewhere, or tell the user."
        }
    };
    step.into()
}

fn wait_and_reload(retry_after_ms: Option<u32>) -> String {
    let (count, unit) = match retry_after_ms.map(|ms| ms.div_ceil(1_000)) {
        None => return "It does not say for how long. Wait a minute or more, and then load the page again.".into(),
        Some(1) => (1, "second"),
        Some(seconds @ ..=600) => (seconds, "seconds"),
        Some(seconds) => (seconds.div_ceil(60), "minutes"),
    };
    format!("Wait {count} {unit}, as the site asks, and then load the page again.")
}

/// For a call that only looks at a page on which actions are stopped.
pub fn after_passing(stop: Stop, report: &Report) -> String {
    let step = match (stop.decision, stop.reason) {
        (Decision::Block, ReasonCode::RetryNewSession | ReasonCode::SiteBlocked | ReasonCode::RateLimited) => {
            return next_step(stop, report);
        }
        (Decision::Abort, _) => "Clicking or typing there ends the run.",
        _ if is_about_form(report) => "Sending its form is blocked. Leave the captcha alone.",
        _ => "Clicks and typing there are blocked. Leave the captcha alone.",
    };
    step.into()
}
