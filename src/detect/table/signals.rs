//! What a live widget shows of its state. The rule table finds a widget, and this table says how it is doing.

use crate::detect::facts::Mark;
use crate::detect::state::{Starts, WidgetState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    State(WidgetState),
    Starts(Starts),
    /// It cannot go on without a person, however it started.
    NeedsPerson,
    /// This widget shows its state, so it needs no token field.
    ShowsState,
    /// Holds the token, whatever the site has named it.
    TokenField,
}

/// Selectors of a widget's own elements. Each row's are separated by `|`. Of two states or starts, the earlier counts.
#[rustfmt::skip]
static SELECTORS: &[(Signal, &str)] = &[
    (Signal::State(WidgetState::Expired), ".altcha[data-state=expired]"),
    (Signal::State(WidgetState::Failed), ".altcha[data-state=error]|.captcha[data-state=error]"),
    (Signal::State(WidgetState::Working), ".altcha[data-state=verifying]|.captcha[data-state=verifying]"),
    (Signal::State(WidgetState::Working), ".rc-slider-captcha-control-verify"),
    (Signal::State(WidgetState::Solved), ".altcha[data-state=verified]|.captcha[data-state=done]"),
    (Signal::NeedsPerson, ".altcha[data-state=code]"),
    (Signal::Starts(Starts::Manual), ".frc-captcha[data-start=none]"),
    (Signal::Starts(Starts::OnLoad), "altcha-widget[auto=onload]|.frc-captcha[data-start=auto]"),
    (Signal::Starts(Starts::OnFocus), "altcha-widget[auto=onfocus]|form .frc-captcha"),
    (Signal::Starts(Starts::OnSubmit), "altcha-widget[auto=onsubmit]|.cf-turnstile[data-execution=execute]"),
    (Signal::Starts(Starts::OnSubmit), "altcha-widget:is([floating],[overlay],[display=floating],[display=overlay],[display=bar],[display=invisible])"),
    (Signal::Starts(Starts::OnSubmit), ":root:has([data-cap-floating]) cap-widget"),
    // Turnstile starts by itself, and draws a tick box only for a visitor that it doubts.
    (Signal::Starts(Starts::OnLoad), ".cf-turnstile|input[name=cf-turnstile-response]"),
    (Signal::ShowsState, "altcha-widget|cap-widget|.rc-slider-captcha|.geetest_holder|.yidun_intellisense|.yidun_control"),
    (Signal::TokenField, ".cf-turnstile input[type=hidden]|.frc-captcha input[type=hidden]"),
];

/// What the probe reports among a mark's matches that is no selector: a field's value, or what it worked out.
#[rustfmt::skip]
static WORDS: &[(Signal, &str)] = &[
    // Friendly Captcha keeps its state in its token field.
    (Signal::State(WidgetState::Expired), ".EXPIRED"),
    (Signal::State(WidgetState::Failed), ".ERROR|.ERROR.UNREACHABLE|.HEADLESS_ERROR"),
    (Signal::State(WidgetState::Working), ".FETCHING|.UNFINISHED|.REQUESTING|.SOLVING|.VERIFYING"),
    (Signal::State(WidgetState::Loading), ".UNINITIALIZED|.UNCONNECTED|not drawn"),
    // Altcha's `auto`, which a script can set without the attribute, and Friendly Captcha's start mode.
    (Signal::Starts(Starts::Manual), "start none"),
    (Signal::Starts(Starts::OnLoad), "onload|start auto"),
    (Signal::Starts(Starts::OnFocus), "onfocus|start focus"),
    (Signal::Starts(Starts::OnSubmit), "onsubmit"),
    (Signal::ShowsState, "has token getter|has own field"),
];

/// Containers that always get a widget, so an empty one is still loading.
pub static PLACEHOLDERS: &str = "div.g-recaptcha|div.h-captcha|h-captcha|.cf-turnstile|altcha-widget|cap-widget|\
    .frc-captcha|iframe.frc-i-widget|.smart-captcha";

fn rows(table: &'static [(Signal, &str)]) -> impl Iterator<Item = (Signal, &'static str)> {
    table.iter().flat_map(|&(signal, patterns)| patterns.split('|').map(move |pattern| (signal, pattern)))
}

pub fn selectors() -> impl Iterator<Item = (Signal, &'static str)> {
    rows(SELECTORS)
}

pub fn words() -> impl Iterator<Item = &'static str> {
    rows(WORDS).map(|(_, word)| word)
}

/// The signals of these marks, in the order of the tables.
pub fn of(marks: &[&Mark]) -> Vec<Signal> {
    let is_matched = |pattern| marks.iter().any(|mark| mark.matches().iter().any(|matched| matched == pattern));
    rows(WORDS).chain(rows(SELECTORS)).filter(|&(_, pattern)| is_matched(pattern)).map(|(signal, _)| signal).collect()
}
