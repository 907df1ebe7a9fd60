//! Turns a ruling into a verdict.

use super::call::Due;
use super::handoff::Handoff;
use super::notices::DueNotices;
use super::situation::Situation;
use crate::ledger::Finding;
use crate::message::{self, Asked, Report};
use crate::model::{
    Basis, CallKind, Decision, FormNews, HandledBy, Outcome, OutcomeSource, PageState, Presence, Provider, ReasonCode,
    Ruling, Stop, Verdict,
};
use crate::page::PageStatus;

/// The verdicts for calls that are answered together. Those that fare alike get one verdict.
pub struct Answers {
    oldest_call: u64,
    notices: DueNotices,
    composed: Vec<(News, Verdict)>,
}

/// What one call is to be told.
#[derive(PartialEq)]
struct News {
    /// Outcomes that this call has not heard are told.
    oldest_call: u64,
    kind: CallKind,
    by_model: bool,
    ruling: Ruling,
    stop: Option<Stop>,
    page_changed: bool,
    wall_cleared: bool,
    form: Option<FormNews>,
    all_clear: Option<Basis>,
    widget_notice: bool,
    refused_request: Option<Provider>,
}

impl Answers {
    pub fn new(oldest_call: u64, notices: DueNotices) -> Self {
        Self { oldest_call, notices, composed: Vec::new() }
    }

    /// Also says whether it is the first of its kind.
    pub fn verdict(&mut self, due: &Due, form: Option<FormNews>, situation: &Situation) -> (Verdict, bool) {
        let is_checked = *situation.status != PageStatus::Unchecked;
        let news = News {
            oldest_call: self.oldest_call,
            kind: due.call.kind,
            by_model: due.call.by_model,
            ruling: due.ruling,
            stop: due.stop,
            page_changed: is_checked && situation.page.has_replaced(due.call.document()),
            wall_cleared: is_checked
                && due.call.kind == CallKind::After
                && !situation.status.is_covered()
                && due.call.has_seen_wall_go(situation.page),
            form,
            all_clear: self.notices.all_clear,
            widget_notice: self.notices.widget && due.takes_notices(),
            refused_request: if due.takes_notices() { self.notices.refused_request.clone() } else { None },
        };
        if let Some((_, verdict)) = self.composed.iter().find(|(same, _)| *same == news) {
            return (verdict.clone(), false);
        }
        let verdict = compose(&news, situation);
        self.composed.push((news, verdict.clone()));
        (verdict, true)
    }
}

fn compose(news: &News, situation: &Situation) -> Verdict {
    let News { stop, all_clear, .. } = *news;
    let Situation { status, .. } = *situation;
    let repeats_lead =
        matches!(news.ruling, Ruling::Stop(_) | Ruling::Divert { .. }) || stop.is_some_and(Stop::is_final);
    let (findings, more) = situation.outcomes.news(news.oldest_call, repeats_lead);
    let is_unseen = |finding: &Finding| situation.presence(status, &finding.provider) == Presence::Blind;
    let blind = all_clear != Some(Basis::Page)
        && !matches!(status, PageStatus::Unchecked | PageStatus::PartlyRead)
        && findings.iter().any(is_unseen);
    let page = match status.state() {
        _ if news.refused_request.is_some() => PageState::NotClear,
        _ if blind => PageState::Unchecked,
        PageState::Clear if all_clear == Some(Basis::Word) => PageState::Unknown,
        state => state,
    };
    let reading = situation.page.current_reading().filter(|_| status.stops_acts());
    let retry_after_ms = reading.and_then(|reading| reading.detection.retry_after_ms);
    let quiet = Verdict {
        page,
        page_changed: news.page_changed.then_some(true),
        wall_cleared: news.wall_cleared.then_some(true),
        form: news.form.and_then(FormNews::outcome),
        field_changed: (news.form == Some(FormNews::FieldChanged)).then_some(true),
        retry_after_ms,
        ..Verdict::default()
    };

    let ruling = match (news.ruling, all_clear) {
        (Ruling::Allow(_), Some(basis)) => Ruling::Allow(basis),
        (ruling, _) => ruling,
    };
    let has_form_news = news.form.is_some_and(message::is_worth_telling);
    let has_notice = all_clear.is_some() || news.widget_notice || news.refused_request.is_some() || has_form_news;
    let has_news = !findings.is_empty() || more > 0 || has_notice || ruling == Ruling::Allow(Basis::Typed);
    if matches!(ruling, Ruling::Allow(_)) && !has_news {
        return quiet;
    }
    let leaving = stop.is_none() && news.kind == CallKind::Navigate;
    // A model reads this beside the next page, which `checkAfter` tells it about.
    let is_moot = leaving && news.by_model && ruling != Ruling::Stop(Stop::block(ReasonCode::RetryNewSession));
    let report = Report {
        findings: &findings,
        more,
        page: status,
        blind,
        other_tab: reading.is_some_and(|reading| reading.other_tab),
        ruling,
        stop,
        kind: news.kind,
        all_clear: all_clear.is_some(),
        asked: situation.handoff().map_or(Asked::Nobody, who_was_asked),
        policy: situation.settings().policy,
        retry_after_ms,
        refused_request: news.refused_request.as_ref(),
        form: news.form,
        rules: &situation.config.rules,
    };
    let provider = news.refused_request.as_ref().or(status.provider());
    let lead = findings.first().map_or_else(|| page_outcome(provider), |lead| lead.outcome.clone());
    let verdict = Verdict {
        next: if let Ruling::Divert { next, .. } = ruling { next } else { None },
        decision: stop.map_or(Decision::Allow, |stop| stop.decision),
        message: (!is_moot).then(|| message::write(&report)),
        reason_code: stop.map(|stop| stop.reason),
        outcomes: findings.into_iter().map(|finding| finding.outcome).collect(),
        ..quiet
    };
    verdict.led_by(lead)
}

fn who_was_asked(handoff: &Handoff) -> Asked {
    match handoff.handled_by() {
        Some(HandledBy::Human) => Asked::Person,
        _ if handoff.is_asked() || handoff.ending().is_some() => Asked::Handler,
        _ => Asked::Nobody,
    }
}

/// Leads a verdict when no solver has a result.
fn page_outcome(provider: Option<&Provider>) -> Outcome {
    Outcome {
        source: OutcomeSource::Page,
        status: "unknown".into(),
        joined: false,
        inferred: false,
        provider: provider.filter(|provider| provider.is_named()).map(|provider| provider.name().into()),
        task_kind: None,
        duration_ms: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::model::{Policy, Request};
    use crate::page::samples::*;

    fn answers() -> Answers {
        Answers::new(1, DueNotices { all_clear: None, widget: false, refused_request: None })
    }

    #[test]
    fn an_allowed_call_with_no_news_hears_only_the_state_of_the_page() {
        let mut due = Due { call: call(1, Request::default()), stop: None, ruling: Ruling::Allow(Basis::Page) };
        due.call.note_document(Some(1));
        let (verdict, _) =
            Scene::of(article(2)).judge(Policy::Wait, 0, |situation| answers().verdict(&due, None, situation));
        assert_eq!(verdict, Verdict { page: PageState::Clear, page_changed: Some(true), ..Verdict::default() });
    }

    #[test]
    fn calls_that_fare_alike_share_one_verdict_which_the_page_leads() {
        let (stop, mut answers) = (Stop::block(ReasonCode::WaitTimeout), answers());
        let [first, second] = [1, 2].map(|id| {
            let due = Due { call: call(id, Request::default()), stop: Some(stop), ruling: Ruling::Stop(stop) };
            Scene::of(wall(1)).judge(Policy::Wait, 0, |situation| answers.verdict(&due, None, situation))
        });
        assert_eq!((&first.0, first.1, second.1), (&second.0, true, false));
        assert_eq!((first.0.source, first.0.provider.as_deref()), (Some(OutcomeSource::Page), Some("hcaptcha")));
    }
}
