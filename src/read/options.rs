//! Reads the options of a gate and of a call, and what a handler returns. pkg-template/gate-options.ts has checked
//! them. A trace's settings come here unchecked, so every number is brought into its range.

use crate::data::{Data, DecodeError, Loose};
use crate::detect::{CustomRule, Rules};
use crate::gate::Config;
use crate::model::{
    Action, Answer, CallKind, HandledBy, HandlerAction, Handlers, Look, MAX_WAIT_MS, Manner, Ms, Policy, Request,
    Session, Settings, TabId, TargetKind,
};
use crate::text::scrub;
use serde::Deserialize;
use serde::de::IgnoredAny;

const MAX_LIST: usize = 32;
const MAX_COUNT: i64 = 100_000;

/// The settings that were given.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overrides {
    pub look: Option<Look>,
    pub policy: Option<Policy>,
    pub task_timeout_ms: Option<f64>,
    pub grace_ms: Option<f64>,
    pub timeout_ms: Option<f64>,
    pub poll_ms: Option<f64>,
    pub max_hold_ms: Option<f64>,
    pub probe_timeout_ms: Option<f64>,
    pub min_confidence: Option<f64>,
    pub max_retries_new_session: Option<i64>,
    pub max_answers: Option<i64>,
    #[serde(skip)]
    pub allowed_hosts: Option<Vec<String>>,
    pub max_handoffs_per_hour: Option<i64>,
}

impl Overrides {
    pub fn read(data: &impl Data) -> Result<Self, DecodeError> {
        let hosts: Option<Vec<String>> = data.get("allowedHosts").decode()?;
        let normal = |host: &String| host.trim_end_matches('.').to_ascii_lowercase();
        let allowed_hosts = hosts.map(|hosts| hosts.iter().map(normal).collect());
        Ok(Self { allowed_hosts, ..data.fields::<Option<Self>>()?.unwrap_or_default() })
    }

    pub fn over(&self, base: Settings) -> Settings {
        Settings {
            look: self.look.unwrap_or(base.look),
            policy: self.policy.unwrap_or(base.policy),
            task_timeout_ms: self.task_timeout_ms.map_or(base.task_timeout_ms, duration),
            grace_ms: self.grace_ms.map_or(base.grace_ms, duration),
            timeout_ms: self.timeout_ms.map_or(base.timeout_ms, duration),
            poll_ms: self.poll_ms.map_or(base.poll_ms, interval),
            max_hold_ms: self.max_hold_ms.map(duration).or(base.max_hold_ms),
            probe_timeout_ms: self.probe_timeout_ms.map_or(base.probe_timeout_ms, interval),
            min_confidence: self.min_confidence.unwrap_or(base.min_confidence),
            max_retries_new_session: self.max_retries_new_session.map_or(base.max_retries_new_session, count),
            max_answers: self.max_answers.map_or(base.max_answers, count).max(1),
            allowed_hosts: self.allowed_hosts.clone().or(base.allowed_hosts),
            max_handoffs_per_hour: self.max_handoffs_per_hour.map(count).or(base.max_handoffs_per_hour),
        }
    }
}

fn duration(ms: f64) -> Ms {
    (ms.ceil() as Ms).clamp(0, MAX_WAIT_MS)
}

fn interval(ms: f64) -> Ms {
    duration(ms).max(1)
}

fn count(count: i64) -> i64 {
    count.clamp(0, MAX_COUNT)
}

fn has(data: &impl Data, key: &str) -> bool {
    !data.get(key).is_missing()
}

/// With `has_task_timeout`, the user has set one, and those of the sources are left out.
pub fn session(data: &impl Data, has_task_timeout: bool) -> Result<Session, DecodeError> {
    let mut session = Session { has_page: has(data, "page"), ..Session::default() };
    for source in data.get("sources").items(MAX_LIST).unwrap_or_default() {
        session.sources.push(source.get("name").fields()?);
        session.can_refresh |= has(&source, "refresh");
        if !has_task_timeout {
            session.task_timeouts_ms.push(source.get("taskTimeoutMs").fields::<Option<f64>>()?.map(duration));
        }
    }
    Ok(session)
}

fn handlers(data: &impl Data) -> Handlers {
    let can_reset = has(data, "resetSession");
    let Some(chain) = data.get("handler").items(MAX_LIST) else {
        return Handlers { count: has(data, "handler").into(), then_abort: false, can_reset };
    };
    let then_abort = chain.last().is_some_and(|last| last.fields::<String>().is_ok_and(|word| word == "abort"));
    Handlers { count: chain.len() as u32 - u32::from(then_abort), then_abort, can_reset }
}

pub fn config(data: &impl Data) -> Result<Config, String> {
    let overrides = Overrides::read(data)?;
    let handlers = handlers(data);
    let policy = if handlers.count > 0 { Policy::Callback } else { Policy::Wait };
    let settings = overrides.over(Settings { policy, ..Settings::default() });
    if settings.policy == Policy::Callback && handlers.count == 0 {
        return Err("policy \"callback\" needs the option \"handler\"".into());
    }
    let wrong_rules = |cause: String| format!("option \"rules\" takes a list of detection rules: {cause}");
    let custom_rules = data.get("rules").decode::<Option<Vec<CustomRule>>>();
    let custom_rules = custom_rules.map_err(|cause| wrong_rules(cause.into()))?.unwrap_or_default();
    let has_task_timeout = overrides.task_timeout_ms.is_some();
    Ok(Config {
        settings,
        has_task_timeout,
        handlers,
        session: session(data, has_task_timeout)?,
        rules: Rules::new(&custom_rules).map_err(wrong_rules)?,
        custom_rules,
        run_id: data.get("runId").fields()?,
        tracing: has(data, "onTrace"),
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallOptions {
    action: Action,
    max_hold_ms: Option<f64>,
    caller: Loose,
    can_repeat: Option<bool>,
    is_repeat: Option<bool>,
    is_passive: Option<bool>,
    wait_for_page: Option<bool>,
}

#[derive(Deserialize)]
struct Target {
    gesture: Option<String>,
    key: Option<String>,
}

/// The options of `check`, or with `kind` those of `checkAfter` or `requestHelp`. `aim` has the call's `tab` as an
/// id and its `target` in one form, which only the host can work out.
pub fn call<D: Data>(data: &D, aim: &D, kind: Option<CallKind>) -> Result<Request, DecodeError> {
    let options = data.fields::<Option<CallOptions>>()?.unwrap_or_default();
    let target = match aim.get("target").fields::<Option<Target>>()? {
        None => TargetKind::None,
        Some(Target { gesture: Some(gesture), key: None }) if gesture == "fill" || gesture == "hover" => {
            TargetKind::Fill
        }
        Some(_) => TargetKind::Other,
    };
    Ok(Request {
        kind: kind.unwrap_or(options.action.into()),
        max_hold_ms: options.max_hold_ms.map(duration),
        tab: aim.get("tab").fields::<Option<String>>()?.as_deref().map(TabId::new),
        target,
        by_model: options.caller.text() == Some("model"),
        manner: Manner {
            can_repeat: options.can_repeat == Some(true),
            is_repeat: options.is_repeat == Some(true),
            is_passive: options.is_passive == Some(true),
            is_impatient: options.wait_for_page == Some(false),
        },
    })
}

/// The `id` and `index` of a step.
pub fn step(data: &impl Data) -> Result<(Option<String>, Option<i64>), DecodeError> {
    Ok((data.get("id").fields()?, data.get("index").fields()?))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resolution {
    action: HandlerAction,
    message: Option<String>,
    handled_by: Option<HandledBy>,
    timeout_ms: Option<f64>,
    poll_ms: Option<f64>,
    verify: Option<IgnoredAny>,
}

/// Reads what a handler returned. Nothing means "wait until cleared".
pub fn answer(data: &impl Data) -> Result<Answer, DecodeError> {
    let resolution = data.fields::<Option<Resolution>>()?.unwrap_or_default();
    Ok(Answer {
        action: resolution.action,
        message: resolution.message.as_deref().map(scrub),
        handled_by: resolution.handled_by,
        timeout_ms: resolution.timeout_ms.map(duration),
        poll_ms: resolution.poll_ms.map(interval),
        verifies: resolution.verify.is_some(),
    })
}
