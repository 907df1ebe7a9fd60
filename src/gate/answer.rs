//! Turns a ruling into a verdict.

use super::decide::Situation;
use crate::ledger::Finding;
use crate::message::{self, Report};
use crate::model::{Basis, Decision, Outcome, OutcomeSource, PageState, Presence, Ruling, Stop, Verdict};
use crate::page::PageStatus;

/// What one call is to be told.
#[derive(Clone, Copy, PartialEq)]
pub struct News {
    /// Outcomes that this call has not heard are told.
    pub oldest_call: u64,
    pub ruling: Ruling,
    pub stop: Option<Stop>,
    /// The call is an allowed navigation.
    pub leaving: bool,
    pub all_clear: Option<Basis>,
    pub widget_notice: bool,
}

pub fn compose(news: &News, situation: &Situation) -> Verdict {
    let News { stop, leaving, all_clear, .. } = *news;
    let Situation { cx, status, .. } = *situation;
    let repeats_lead = matches!(news.ruling, Ruling::Stop(_)) || stop.is_some_and(Stop::is_final);
    let (findings, more) = cx.outcomes().news(news.oldest_call, repeats_lead);
    let is_unseen = |finding: &Finding| situation.presence(status, &finding.provider) == Presence::Blind;
    let blind = all_clear != Some(Basis::Page) && *status != PageStatus::Unchecked && findings.iter().any(is_unseen);
    let page = if blind { PageState::Unchecked } else { status.state() };
    let ruling = all_clear.map_or(news.ruling, Ruling::Allow);
    let has_news = !findings.is_empty() || more > 0 || all_clear.is_some() || news.widget_notice;
    if matches!(ruling, Ruling::Allow(_)) && !has_news {
        return Verdict { page, ..Verdict::default() };
    }
    let report =
        Report { findings: &findings, more, page: status, blind, ruling, stop, leaving, rules: &cx.config.rules };
    let lead = findings.first().map_or_else(|| page_outcome(status), |lead| lead.outcome.clone());
    let verdict = Verdict {
        decision: stop.map_or(Decision::Allow, |stop| stop.decision),
        message: Some(message::write(&report)),
        reason_code: stop.map(|stop| stop.reason),
        page,
        outcomes: findings.into_iter().map(|finding| finding.outcome).collect(),
        ..Verdict::default()
    };
    verdict.led_by(lead)
}

/// Leads a verdict when no solver has a result.
fn page_outcome(status: &PageStatus) -> Outcome {
    Outcome {
        source: OutcomeSource::Page,
        status: "unknown".into(),
        joined: false,
        inferred: false,
        provider: status.provider().filter(|provider| provider.is_named()).map(|provider| provider.name().into()),
        task_kind: None,
        duration_ms: None,
    }
}
