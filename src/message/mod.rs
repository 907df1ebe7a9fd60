//! Everything that the model is ever told. The words are all here: none comes from a page, a vendor or an error.
//!
//! A message says what happened, who has been asked, and the one next step.

mod advice;
mod form;
mod outcomes;
mod page;

pub use advice::cause_of;

use crate::detect::Rules;
use crate::ledger::Finding;
use crate::model::{Basis, CallKind, FormNews, Policy, Provider, ReasonCode, Ruling, Stop};
use crate::page::{Evidence, PageStatus};

pub const CLOSED: &str = "Captcha gate: this action was not run, because the gate has been closed. Stop here.";
pub const TAB_CLOSED: &str = "Captcha gate: this action was not run. The tab with the captcha was closed during the \
    wait, or the browser has gone. Look at which tab you are on before you act again.";
const TAB_CLOSED_AFTER: &str = "Captcha gate: the tab with the captcha was closed during the wait, or the browser has \
    gone. Look at which tab you are on before you act again.";

const TYPED: &str = "An answer has been typed into the captcha's box. Only the site can tell whether it is right.";
const WORD: &str = "The person says that they have done the captcha. The page can't show that, so it is unconfirmed.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    Nobody,
    Person,
    Handler,
}

pub struct Report<'a> {
    /// The lead first.
    pub findings: &'a [Finding],
    pub more: u64,
    pub page: &'a PageStatus,
    /// The probe cannot see the captcha that the findings are about.
    pub blind: bool,
    /// The wall is in a tab that may not be the agent's.
    pub other_tab: bool,
    pub kind: CallKind,
    /// What the call faces.
    pub ruling: Ruling,
    /// What it gets, if it is not allowed.
    pub stop: Option<Stop>,
    /// An episode that interrupted the agent has ended.
    pub all_clear: bool,
    pub asked: Asked,
    pub policy: Policy,
    pub retry_after_ms: Option<u32>,
    /// The captcha that answered one of the page's own requests.
    pub refused_request: Option<&'a Provider>,
    pub form: Option<FormNews>,
    pub rules: &'a Rules,
}

pub fn is_worth_telling(news: FormNews) -> bool {
    form::what_happened(news).is_some()
}

pub fn write(report: &Report) -> String {
    let Report { kind, ruling, stop, .. } = *report;
    if stop == Some(Stop::block(ReasonCode::TabClosed)) {
        return if has_action(kind) { TAB_CLOSED } else { TAB_CLOSED_AFTER }.into();
    }
    let is_leaving = stop.is_none() && kind == CallKind::Navigate;
    let is_new_session = ruling == Ruling::Stop(Stop::block(ReasonCode::RetryNewSession));
    let mut sentences = vec![String::from("Captcha gate:")];
    if stop.is_some() && has_action(kind) {
        sentences.push("this action was not run.".into());
    } else if is_leaving {
        sentences.push("what follows is about the page before this navigation.".into());
    }
    sentences.extend(outcomes::sentences(report.findings, report.more, report.rules));
    sentences.extend(report.form.and_then(form::what_happened).map(String::from));
    // The check after a skipped action tells of the page, once that has settled.
    if !is_new_session && stop != Some(Stop::block(ReasonCode::AlreadySent)) {
        sentences.extend(about_page(report));
    }
    if !is_leaving || is_new_session {
        sentences.extend(what_next(report));
    }
    sentences.join(" ")
}

fn has_action(kind: CallKind) -> bool {
    !matches!(kind, CallKind::After | CallKind::Help)
}

fn about_page(report: &Report) -> Vec<String> {
    let mut sentences = Vec::new();
    match (report.ruling, report.page) {
        (Ruling::Allow(Basis::Typed), PageStatus::Clear(_) | PageStatus::Wall(_)) => return vec![TYPED.into()],
        (Ruling::Allow(Basis::Typed), _) => sentences.push(TYPED.into()),
        (Ruling::Allow(Basis::Word), PageStatus::Widget(_)) => sentences.push(WORD.into()),
        (Ruling::Allow(Basis::Word), _) => return vec![WORD.into()],
        (Ruling::Allow(Basis::Dismissed), _) => {}
        (_, PageStatus::Widget(_)) if report.all_clear => {
            sentences.push("The captcha that you waited for is out of the way.".into())
        }
        _ => {}
    }
    if report.refused_request.is_none() || *report.page != PageStatus::Clear(Evidence::NoWidget) {
        sentences.push(page::sentence(report));
    }
    if let Some(provider) = report.refused_request {
        let captcha = captcha(provider, report.rules);
        sentences.push(
            ["The site answered one of the page's own requests with ", &captcha, ", which is not drawn."].concat(),
        );
    }
    sentences
}

fn what_next(report: &Report) -> Vec<String> {
    let is_about_action = matches!(report.ruling, Ruling::Allow(_) | Ruling::Divert { .. });
    // A change that is told before the action runs has not reached the site.
    let form = report.form.filter(|news| is_about_action && (report.stop.is_none() || *news != FormNews::FieldChanged));
    if let (Some(step), None) = (form.and_then(form::next_step), report.refused_request) {
        return vec![step.into()];
    }
    let (reason, step) = match (report.ruling, report.stop) {
        (Ruling::Divert { .. }, None) => return Vec::new(),
        (Ruling::Allow(_), _) if report.refused_request.is_some() => (
            "What the page asked for did not happen.",
            "Load the page again, which may show the captcha, or tell the user.".into(),
        ),
        (Ruling::Allow(basis), _) => return vec![advice::go_on(basis, report).into()],
        (Ruling::Stop(stop), None) => (advice::cause(stop, report), advice::after_passing(stop, report)),
        (Ruling::Hold { cause, .. }, None) => (advice::waiting_for(cause, report), advice::meanwhile(report).into()),
        (Ruling::Hold { cause, .. }, Some(stop)) if !stop.is_final() => {
            let sentences = ["Still waiting.", advice::waiting_for(cause, report), advice::keep_waiting(report.kind)];
            return sentences.map(String::from).into();
        }
        (_, Some(stop)) => (advice::cause(stop, report), advice::next_step(stop, report)),
    };
    vec![reason.into(), step]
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
