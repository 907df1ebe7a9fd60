//! Reads Kernel's events, of every generation, and vendor-neutral ones into one shape.

use crate::data::{Data, Value};
use crate::model::{DropCause, Event, EventType, Provider, TabId, whole};
use crate::text::Label;

const MAX_ID: usize = 512;

pub fn event(data: &impl Data) -> Result<Event, DropCause> {
    match data.text("type") {
        Some(kind) => bare(data, &kind),
        None => {
            let event = data.get("event");
            bare(&event, &event.text("type").ok_or(DropCause::Malformed)?)
        }
    }
}

fn bare<D: Data>(event: &D, kind: &str) -> Result<Event, DropCause> {
    match kind {
        "captcha_solve_started" => from_kernel(event, EventType::SolveStarted),
        "captcha_solve_result" => from_kernel(event, EventType::SolveFinished),
        "captcha_challenge_result" => from_kernel(event, EventType::ChallengeFinished),
        "solve_started" => neutral(event, EventType::SolveStarted),
        "solve_progress" => neutral(event, EventType::SolveProgress),
        "solve_finished" => neutral(event, EventType::SolveFinished),
        "challenge_finished" => neutral(event, EventType::ChallengeFinished),
        _ if event.text("category").is_some_and(|category| category != "captcha") => Err(DropCause::OtherCategory),
        _ => Err(DropCause::UnknownType),
    }
}

fn from_kernel(event: &impl Data, kind: EventType) -> Result<Event, DropCause> {
    let data = event.get("data");
    match data.value() {
        Value::Object => {}
        // Kernel's schema lets a task result go without data, and empties any event that is too large.
        Value::Missing if kind == EventType::SolveFinished || event.flag("truncated") => {}
        _ => return Err(DropCause::Malformed),
    }
    let (provider, task_kind) = (label(&data, "captcha_provider"), label(&data, "task_kind"));
    let needs_kind = task_kind.is_none() && kind != EventType::ChallengeFinished;
    let old_type = (provider.is_none() || needs_kind).then(|| label(&data, "captcha_type")).flatten();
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
        task_id: id(&data, "task_id")?,
        challenge_id: id(&data, "challenge_id")?,
        provider: provider.or(old_provider).map(Provider::from),
        task_kind,
        status: ended.then(|| label(&data, "status")).flatten(),
        duration_ms: ended.then(|| amount(&data, "duration_ms")).flatten(),
        inferred: (kind == EventType::ChallengeFinished && data.flag("inferred")).then_some(true),
        time_ms: amount(event, "ts").map(|microseconds| microseconds / 1000.0),
        scope: None,
        tab: None,
        untrusted: None,
    })
}

fn neutral(event: &impl Data, kind: EventType) -> Result<Event, DropCause> {
    Ok(Event {
        kind,
        task_id: id(event, "taskId")?,
        challenge_id: id(event, "challengeId")?,
        provider: label(event, "provider").map(Provider::from),
        task_kind: label(event, "taskKind"),
        status: label(event, "status"),
        duration_ms: amount(event, "durationMs"),
        inferred: event.flag("inferred").then_some(true),
        time_ms: amount(event, "timeMs"),
        scope: id(event, "scope")?,
        tab: id(event, "tab")?.as_deref().map(TabId::new),
        untrusted: event.flag("untrusted").then_some(true),
    })
}

fn label(data: &impl Data, key: &'static str) -> Option<Label> {
    data.text(key).map(Label::from)
}

fn amount(data: &impl Data, key: &'static str) -> Option<f64> {
    data.number(key).filter(|number| whole(*number).is_some())
}

fn id(data: &impl Data, key: &'static str) -> Result<Option<String>, DropCause> {
    match data.field(key) {
        Value::Text(id) if id.len() <= MAX_ID => Ok(Some(id).filter(|id| !id.is_empty())),
        Value::Text(_) | Value::TooLong => Err(DropCause::Oversized),
        Value::Number(number) => Ok(whole(number).map(|number| number.to_string())),
        _ => Ok(None),
    }
}
