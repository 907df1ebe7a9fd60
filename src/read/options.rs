//! Reads the options of a gate and of a call, and what a handler returns.

use super::fields::{
    OptionError, choice, count, duration, interval, number, only_keys, optional, present, text, wrong,
};
use crate::address::is_host_pattern;
use crate::data::{Data, Value};
use crate::detect::{CustomRule, Rules};
use crate::gate::Config;
use crate::model::{
    Action, Answer, CallKind, HandledBy, HandlerAction, Handlers, Look, Policy, Request, Session, Settings, TabId,
    TargetKind, whole,
};
use crate::text::scrub;

const SETTINGS: &str = "look policy taskTimeoutMs graceMs timeoutMs pollMs maxHoldMs probeTimeoutMs minConfidence \
    maxRetriesNewSession allowedHosts maxHandoffsPerHour";
const HOST_OPTIONS: &str = "page sources handler resetSession onTrace runId liveSessionUrl meta rules restore";
const MAX_SOURCES: usize = 32;
const MAX_HANDLERS: usize = 16;
const MAX_HOSTS: usize = 10_000;

/// `base`, with those in `data` in their place.
pub fn settings(base: Settings, data: &impl Data) -> Result<Settings, OptionError> {
    let policies = [Policy::Wait, Policy::Abort, Policy::Callback];
    let confidence = number(data, "minConfidence", "a number from 0 to 1", &|n| (0.0..=1.0).contains(&n))?;
    Ok(Settings {
        look: choice(data, "look", "always on-signal", &[Look::Always, Look::OnSignal])?.unwrap_or(base.look),
        policy: choice(data, "policy", "wait abort callback", &policies)?.unwrap_or(base.policy),
        task_timeout_ms: duration(data, "taskTimeoutMs")?.unwrap_or(base.task_timeout_ms),
        grace_ms: duration(data, "graceMs")?.unwrap_or(base.grace_ms),
        timeout_ms: duration(data, "timeoutMs")?.unwrap_or(base.timeout_ms),
        poll_ms: interval(data, "pollMs")?.unwrap_or(base.poll_ms),
        max_hold_ms: duration(data, "maxHoldMs")?.or(base.max_hold_ms),
        probe_timeout_ms: interval(data, "probeTimeoutMs")?.unwrap_or(base.probe_timeout_ms),
        min_confidence: confidence.unwrap_or(base.min_confidence),
        max_retries_new_session: count(data, "maxRetriesNewSession")?.unwrap_or(base.max_retries_new_session),
        allowed_hosts: hosts(&data.get("allowedHosts"))?.or(base.allowed_hosts),
        max_handoffs_per_hour: count(data, "maxHandoffsPerHour")?.or(base.max_handoffs_per_hour),
    })
}

/// As `settings`, for an object that may hold nothing but settings.
pub fn only_settings(base: Settings, data: &impl Data) -> Result<Settings, OptionError> {
    only_keys(data, &[SETTINGS])?;
    settings(base, data)
}

fn hosts<D: Data>(list: &D) -> Result<Option<Vec<String>>, OptionError> {
    let pattern = |item: &D| match item.value() {
        Value::Text(host) if is_host_pattern(&host) => Some(host.trim_end_matches('.').to_ascii_lowercase()),
        _ => None,
    };
    let takes = "a list of host names such as \"example.com\" or \"*.example.com\", with no scheme, port or path";
    optional(list.value(), "allowedHosts", takes, |_| list.items(MAX_HOSTS)?.iter().map(pattern).collect())
}

/// With `has_task_timeout`, the user has set one, and those of the sources are left out.
pub fn session<D: Data>(data: &D, has_task_timeout: bool) -> Result<Session, OptionError> {
    let page = data.get("page");
    let is_page = |value| (value == Value::Function || page.field("probe") == Value::Function).then_some(());
    let takes = "a page adapter such as playwrightPage(page), or a function that resolves to a page report";
    let has_page = optional(page.value(), "page", takes, is_page)?.is_some();

    let list = data.get("sources");
    let name = |source: &D| source.text("name").filter(|_| source.field("start") == Value::Function);
    let names = |_| list.items(MAX_SOURCES)?.iter().map(name).collect();
    let takes = "a list of at most 32 sources, each with a name and a start function";
    let sources = optional(list.value(), "sources", takes, names)?.unwrap_or_default();
    let items = list.items(MAX_SOURCES).unwrap_or_default();
    let mut task_timeouts_ms = Vec::new();
    for source in items.iter().filter(|_| !has_task_timeout) {
        task_timeouts_ms.push(duration(source, "taskTimeoutMs")?);
    }
    let can_refresh = items.iter().any(|source| source.field("refresh") == Value::Function);

    let is_url = |value| matches!(value, Value::Text(_) | Value::Function).then_some(());
    let takes = "a string of at most 8192 characters, or a function that gives one";
    optional(data.field("liveSessionUrl"), "liveSessionUrl", takes, is_url)?;
    Ok(Session { has_page, sources, task_timeouts_ms, can_refresh })
}

fn handlers<D: Data>(data: &D) -> Result<Handlers, OptionError> {
    let can_reset = present(data, "resetSession", Value::Function, "a function")?;
    let handler = data.get("handler");
    let chain = |value| {
        if value == Value::Function {
            return Some((1, false));
        }
        let mut links: Vec<Value> = handler.items(MAX_HANDLERS)?.iter().map(D::value).collect();
        let then_abort = links.pop_if(|last| matches!(last, Value::Text(word) if word == "abort")).is_some();
        let all_functions = !links.is_empty() && links.iter().all(|link| *link == Value::Function);
        all_functions.then_some((links.len() as u32, then_abort))
    };
    let takes = "a function, or a list of at most 16 functions that may end in \"abort\"";
    let (count, then_abort) = optional(handler.value(), "handler", takes, chain)?.unwrap_or_default();
    Ok(Handlers { count, then_abort, can_reset })
}

pub fn config(data: &impl Data) -> Result<Config, OptionError> {
    only_keys(data, &[SETTINGS, HOST_OPTIONS])?;
    let mut settings = settings(Settings::default(), data)?;
    let handlers = handlers(data)?;
    if handlers.count > 0 && data.field("policy") == Value::Missing {
        settings.policy = Policy::Callback;
    }
    if settings.policy == Policy::Callback && handlers.count == 0 {
        return Err(OptionError::NoHandler);
    }
    let wrong_rules = |cause: String| wrong("rules", &format!("a list of detection rules: {cause}"));
    let custom_rules = data
        .get("rules")
        .decode::<Option<Vec<CustomRule>>>()
        .map_err(|cause| wrong_rules(cause.to_string()))?
        .unwrap_or_default();
    present(data, "meta", Value::Object, "an object")?;
    let has_task_timeout = data.field("taskTimeoutMs") != Value::Missing;
    Ok(Config {
        settings,
        has_task_timeout,
        handlers,
        session: session(data, has_task_timeout)?,
        rules: Rules::new(&custom_rules).map_err(wrong_rules)?,
        custom_rules,
        run_id: text(data, "runId")?,
        tracing: present(data, "onTrace", Value::Function, "a function")?,
    })
}

/// The options of `check`, or with `kind` those of `checkAfter` or `requestHelp`. `aim` has the call's `tab` as an
/// id and its `target` in one form, which only the host can work out.
pub fn call<D: Data>(data: &D, aim: &D, kind: Option<CallKind>) -> Result<Request, OptionError> {
    only_keys(
        data,
        &[if kind.is_some() { "signal maxHoldMs tab" } else { "action signal maxHoldMs target tab caller" }],
    )?;
    let signal = data.get("signal");
    let is_signal = |_| (signal.field("addEventListener") == Value::Function).then_some(());
    optional(signal.value(), "signal", "an AbortSignal", is_signal)?;
    let action = choice(data, "action", "act navigate observe", &[Action::Act, Action::Navigate, Action::Observe])?;
    let tab_id = |value| match value {
        Value::Text(id) if id.len() <= TabId::MAX_LENGTH => Some(TabId::new(&id)),
        _ => None,
    };
    Ok(Request {
        kind: kind.unwrap_or(action.unwrap_or_default().into()),
        max_hold_ms: duration(data, "maxHoldMs")?,
        tab: optional(aim.field("tab"), "tab", "the driver's page, or a tab's id of at most 256 characters", tab_id)?,
        target: target_kind(&aim.get("target")),
        by_model: choice(data, "caller", "script model", &[false, true])?.unwrap_or(false),
    })
}

fn target_kind(target: &impl Data) -> TargetKind {
    if target.value() == Value::Missing {
        return TargetKind::None;
    }
    let only_fills =
        matches!(target.text("gesture").as_deref(), Some("fill" | "hover")) && target.text("key").is_none();
    if only_fills { TargetKind::Fill } else { TargetKind::Other }
}

/// The `id` and `index` of a step.
pub fn step(data: &impl Data) -> Result<(Option<String>, Option<i64>), OptionError> {
    only_keys(data, &["id index"])?;
    let fits = |index: f64| index.fract() == 0.0 && whole(index).is_some();
    Ok((text(data, "id")?, number(data, "index", "a whole number, 0 or more", &fits)?.and_then(whole)))
}

/// Reads what a handler returned. Nothing means "wait until cleared".
pub fn answer(data: &impl Data) -> Result<Answer, OptionError> {
    use HandlerAction::{Abort, RetryNewSession, WaitUntilCleared};
    let read = || -> Result<Answer, OptionError> {
        only_keys(data, &["action message handledBy timeoutMs pollMs verify"])?;
        let actions = [WaitUntilCleared, RetryNewSession, Abort];
        let parties = [HandledBy::Human, HandledBy::CustomerSystem, HandledBy::Unknown];
        Ok(Answer {
            action: choice(data, "action", "wait_until_cleared retry_new_session abort", &actions)?
                .unwrap_or(WaitUntilCleared),
            message: text(data, "message")?.map(|message| scrub(&message)),
            handled_by: choice(data, "handledBy", "human customer_system unknown", &parties)?,
            timeout_ms: duration(data, "timeoutMs")?,
            poll_ms: interval(data, "pollMs")?,
            verifies: present(data, "verify", Value::Function, "a function")?,
        })
    };
    read().map_err(|cause| OptionError::Resolution(Box::new(cause)))
}
