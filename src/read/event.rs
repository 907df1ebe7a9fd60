//! Reads Kernel's events, of every generation, and vendor-neutral ones into one shape.

use crate::data::{Data, Loose};
use crate::model::{DropCause, Event, EventType, Provider, TabId, whole};
use crate::text::Label;
use serde::Deserialize;

const MAX_ID: usize = 512;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    r#type: Loose,
    category: Loose,
    ts: Loose,
    truncated: Loose,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct KernelData {
    task_id: Loose,
    challenge_id: Loose,
    captcha_provider: Loose,
    captcha_type: Loose,
    task_kind: Loose,
    status: Loose,
    duration_ms: Loose,
    inferred: Loose,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Neutral {
    task_id: Loose,
    challenge_id: Loose,
    provider: Loose,
    task_kind: Loose,
    status: Loose,
    duration_ms: Loose,
    inferred: Loose,
    time_ms: Loose,
    scope: Loose,
    tab: Loose,
    untrusted: Loose,
}

/// An event, or an envelope that has one as its `event`.
pub fn event(data: &impl Data) -> Result<Event, DropCause> {
    let inner = data.get("event");
    let event = if data.get("type").is_missing() { &inner } else { data };
    let head: Head = event.fields().map_err(|_| DropCause::Malformed)?;
    match head.r#type.text().ok_or(DropCause::Malformed)? {
        "captcha_solve_started" => from_kernel(&head, &event.get("data"), EventType::SolveStarted),
        "captcha_solve_result" => from_kernel(&head, &event.get("data"), EventType::SolveFinished),
        "captcha_challenge_result" => from_kernel(&head, &event.get("data"), EventType::ChallengeFinished),
        "solve_started" => neutral(event, EventType::SolveStarted),
        "solve_progress" => neutral(event, EventType::SolveProgress),
        "solve_finished" => neutral(event, EventType::SolveFinished),
        "challenge_finished" => neutral(event, EventType::ChallengeFinished),
        _ if head.category.text().is_some_and(|category| category != "captcha") => Err(DropCause::OtherCategory),
        _ => Err(DropCause::UnknownType),
    }
}

fn from_kernel(head: &Head, data: &impl Data, kind: EventType) -> Result<Event, DropCause> {
    // Kernel's schema lets a task result go without data, and empties any event that is too large.
    let may_be_empty = kind == EventType::SolveFinished || head.truncated.is_true();
    let data: KernelData = match data.is_missing() {
        true if may_be_empty => KernelData::default(),
        _ => data.fields().map_err(|_| DropCause::Malformed)?,
    };
    let (provider, task_kind) = (label(&data.captcha_provider), label(&data.task_kind));
    let needs_kind = task_kind.is_none() && kind != EventType::ChallengeFinished;
    let old_type = (provider.is_none() || needs_kind).then(|| label(&data.captcha_type)).flatten();
    let implied_kind = || match old_type.as_ref().or(provider.as_ref())?.as_str() {
        "press_and_hold" => Some(Label::of("press_and_hold")),
        "turnstile" | "geetest" | "recaptcha_v3" => Some(Label::of("token")),
        _ => None,
    };
    let task_kind = if needs_kind { implied_kind() } else { task_kind };
    let old_provider = old_type.map(|old| if old.as_str() == "press_and_hold" { Label::of("human") } else { old });
    let ended = kind != EventType::SolveStarted;
    Ok(Event {
        kind,
        task_id: id(data.task_id)?,
        challenge_id: id(data.challenge_id)?,
        provider: provider.or(old_provider).map(Provider::from),
        task_kind,
        status: ended.then(|| label(&data.status)).flatten(),
        duration_ms: ended.then(|| amount(&data.duration_ms)).flatten(),
        inferred: (kind == EventType::ChallengeFinished && data.inferred.is_true()).then_some(true),
        time_ms: amount(&head.ts).map(|microseconds| microseconds / 1000.0),
        scope: None,
        tab: None,
        untrusted: None,
    })
}

fn neutral(event: &impl Data, kind: EventType) -> Result<Event, DropCause> {
    let event: Neutral = event.fields().map_err(|_| DropCause::Malformed)?;
    Ok(Event {
        kind,
        task_id: id(event.task_id)?,
        challenge_id: id(event.challenge_id)?,
        provider: label(&event.provider).map(Provider::from),
        task_kind: label(&event.task_kind),
        status: label(&event.status),
        duration_ms: amount(&event.duration_ms),
        inferred: event.inferred.is_true().then_some(true),
        time_ms: amount(&event.time_ms),
        scope: id(event.scope)?,
        tab: id(event.tab)?.as_deref().map(TabId::new),
        untrusted: event.untrusted.is_true().then_some(true),
    })
}

fn label(field: &Loose) -> Option<Label> {
    field.text().map(|text| String::from(text).into())
}

fn amount(field: &Loose) -> Option<f64> {
    field.number().filter(|number| whole(*number).is_some())
}

fn id(field: Loose) -> Result<Option<String>, DropCause> {
    match field {
        Loose::Text(id) if id.len() > MAX_ID => Err(DropCause::Oversized),
        Loose::Text(id) => Ok(Some(id).filter(|id| !id.is_empty())),
        Loose::Number(number) => Ok(whole(number).map(|number| number.to_string())),
        _ => Ok(None),
    }
}
