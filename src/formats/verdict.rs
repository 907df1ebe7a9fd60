//! What a call is answered with.

use super::Ms;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Act,
    Navigate,
    Observe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    #[default]
    Allow,
    Block,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub enum ReasonCode {
    #[serde(rename = "captcha_not_cleared")]
    NotCleared,
    #[serde(rename = "captcha_page_unknown")]
    PageUnknown,
    #[serde(rename = "captcha_site_blocked")]
    SiteBlocked,
    #[serde(rename = "captcha_still_waiting")]
    StillWaiting,
    #[serde(rename = "captcha_wait_timeout")]
    WaitTimeout,
    #[serde(rename = "captcha_policy_abort")]
    PolicyAbort,
    #[serde(rename = "captcha_handler_error")]
    HandlerError,
    #[serde(rename = "captcha_retry_new_session")]
    RetryNewSession,
    #[serde(rename = "captcha_retry_exhausted")]
    RetryExhausted,
    #[serde(rename = "captcha_host_not_allowed")]
    HostNotAllowed,
    #[serde(rename = "captcha_handoff_limit")]
    HandoffLimit,
    #[serde(rename = "captcha_gate_closed")]
    GateClosed,
    #[serde(rename = "captcha_page_changed")]
    PageChanged,
    #[serde(rename = "captcha_tab_closed")]
    TabClosed,
    #[serde(rename = "captcha_declined")]
    Declined,
    #[serde(rename = "captcha_loop")]
    Loop,
    #[serde(rename = "captcha_rate_limited")]
    RateLimited,
    #[serde(rename = "captcha_queue")]
    Queue,
    #[serde(rename = "captcha_no_handler")]
    NoHandler,
    #[serde(rename = "captcha_already_answered")]
    AlreadyAnswered,
    #[serde(rename = "captcha_already_sent")]
    AlreadySent,
    #[serde(rename = "captcha_answer_rejected")]
    AnswerRejected,
}

/// What became of the form that an action could send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum FormOutcome {
    /// It may have gone, and nothing says that its captcha was refused.
    Sent,
    /// Nothing left the page.
    Unsent,
    /// The same form is back with a captcha to do, and the page shows that the captcha is why.
    Refused,
}

/// How a caller can go on after a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    /// Somebody else has done the action's work. Go on as if it had run.
    Skip,
    /// Put back what was filled in, and check the action again.
    Refill,
    /// Put back what was filled in, and do the last action that ran once more.
    Repeat,
}

/// Who speaks: a challenge's result, a solver task's result, or the page alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum OutcomeSource {
    Challenge,
    Task,
    Page,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum PageState {
    Clear,
    NotClear,
    Unknown,
    #[default]
    Unchecked,
}

/// How one task or challenge ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub source: OutcomeSource,
    /// The source's own word; `unknown` when only the page speaks.
    pub status: String,
    /// A challenge's result that shares an id with a task the gate saw.
    pub joined: bool,
    pub inferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
}

/// The fields from `source` to `durationMs` repeat the leading outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub decision: Decision,
    /// For the model. Absent when there is nothing to tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Present unless the decision is `allow`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<ReasonCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<OutcomeSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    pub held_ms: Ms,
    /// The state of the page that this verdict was checked against.
    pub page: PageState,
    /// Another document loaded in the tab while the call, or the agent, waited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_changed: Option<bool>,
    /// The action led to a wall that has since gone, so what it returned is not about the present page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_cleared: Option<bool>,
    /// What became of the form that the action could send. It is never proof that the site accepted the form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<FormOutcome>,
    /// Somebody changed a field of the form during the wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_changed: Option<bool>,
    /// For a block that need not end the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<NextStep>,
    /// How long the site asks a visitor to wait, from `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u32>,
    /// Every outcome that it covers, the leading one first.
    pub outcomes: Vec<Outcome>,
}

impl Verdict {
    pub(crate) fn led_by(mut self, lead: Outcome) -> Self {
        self.source = Some(lead.source);
        self.status = Some(lead.status);
        self.joined = Some(lead.joined);
        self.inferred = Some(lead.inferred);
        self.provider = lead.provider;
        self.task_kind = lead.task_kind;
        self.duration_ms = lead.duration_ms;
        self
    }
}
