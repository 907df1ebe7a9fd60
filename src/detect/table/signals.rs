//! What a live widget shows of its state. The rule table finds a widget, and this table says how it is doing.

use Signal::*;
use Source::*;

use crate::detect::facts::Mark;
use crate::detect::state::Starts::*;
use crate::detect::state::WidgetState::*;
use crate::detect::state::{Starts, WidgetState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    State(WidgetState),
    Start(Starts),
    /// Its frame has been heard from the start, so it will say when it needs a person.
    Awake,
    /// Its frame says that nothing is left to do. The page may not have the token yet.
    Finishing,
    /// Its container has no settings, so only a script knows which kind it will be.
    SetUpByScript,
    /// It cannot go on without a person, however it started.
    NeedsPerson,
    /// This widget shows its state, so it needs no token field.
    ShowsState,
    /// Holds the token, whatever the site has named it.
    TokenField,
}

/// Where a signal's patterns are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// A selector of one of the widget's own elements.
    Selector,
    /// What the probe reports among a mark's matches that is no selector: a field's value, a message from the
    /// vendor's frame, or what it worked out.
    Word,
}

/// Each row's patterns are separated by `|`. Of two states or starts, the earlier counts.
#[rustfmt::skip]
static SIGNALS: &[(Signal, Source, &str)] = &[
    // Friendly Captcha keeps its state in its token field.
    (State(Expired), Word, ".EXPIRED"),
    (State(Failed), Word, ".ERROR|.ERROR.UNREACHABLE|.HEADLESS_ERROR"),
    (State(Working), Word, ".FETCHING|.UNFINISHED|.REQUESTING|.SOLVING|.VERIFYING"),
    (State(Loading), Word, ".UNINITIALIZED|.UNCONNECTED|not drawn"),
    (State(Expired), Selector, ".altcha[data-state=expired]"),
    (State(Failed), Selector, ".altcha[data-state=error]|.captcha[data-state=error]"),
    (State(Working), Selector, ".altcha[data-state=verifying]|.captcha[data-state=verifying]"),
    (State(Working), Selector, ".rc-slider-captcha-control-verify"),
    (State(Solved), Selector, ".altcha[data-state=verified]|.captcha[data-state=done]"),
    (NeedsPerson, Selector, ".altcha[data-state=code]"),

    // Turnstile's messages, and last that of Arkose's hosted frame.
    (Awake, Word, "init"),
    (NeedsPerson, Word, "interactiveBegin|interactiveTimeout"),
    (State(Expired), Word, "tokenExpired"),
    (State(Failed), Word, "fail|reject"),
    (Finishing, Word, "interactiveEnd|complete|challenge-complete"),

    // Altcha's `auto`, which a script can set without the attribute, and Friendly Captcha's start mode.
    (Start(Manual), Word, "start none"),
    (Start(OnLoad), Word, "onload|start auto"),
    (Start(OnFocus), Word, "onfocus|start focus"),
    (Start(OnSubmit), Word, "onsubmit"),
    (Start(Manual), Selector, ".frc-captcha[data-start=none]"),
    (Start(OnLoad), Selector, "altcha-widget[auto=onload]|.frc-captcha[data-start=auto]"),
    (Start(OnFocus), Selector, "altcha-widget[auto=onfocus]|form .frc-captcha"),
    (Start(OnSubmit), Selector, "altcha-widget[auto=onsubmit]|.cf-turnstile[data-execution=execute]"),
    (Start(OnSubmit), Selector, "altcha-widget:is([floating],[overlay],[display=floating],[display=overlay],[display=bar],[display=invisible])"),
    (Start(OnSubmit), Selector, ":root:has([data-cap-floating]) cap-widget"),
    // Turnstile starts by itself, and draws a tick box only for a visitor that it doubts. The options that a script
    // gives it leave no trace in the page.
    (Start(OnLoad), Selector, ".cf-turnstile[data-sitekey]"),
    (Start(OnLoadOrSubmit), Word, "init"),
    (Start(OnLoad), Selector, ".cf-turnstile|input[name=cf-turnstile-response]|input[id^=cf-chl-widget]"),
    (Start(OnLoad), Word, "//challenges.cloudflare.com/"),
    (SetUpByScript, Selector, "div.g-recaptcha:not([data-sitekey])|div.h-captcha:not([data-sitekey])"),

    (ShowsState, Word, "has token getter|has own field|init"),
    (ShowsState, Selector, "altcha-widget|cap-widget|.rc-slider-captcha|.geetest_holder|.yidun_intellisense|.yidun_control"),
    (TokenField, Selector, ".cf-turnstile input[type=hidden]|.frc-captcha input[type=hidden]"),
];

/// Containers that always get a widget, so an empty one is still loading.
pub static PLACEHOLDERS: &str = "div.g-recaptcha|div.h-captcha|h-captcha|.cf-turnstile|altcha-widget|cap-widget|\
    .frc-captcha|iframe.frc-i-widget|.smart-captcha";

/// Widgets that bring no field, and the fields in which their sites may keep the token.
pub static FIELDLESS: &str = "iframe[src*=\"arkoselabs.com/\"]|iframe[data-e2e=enforcement-frame]";
pub static SITE_FIELDS: &str = "input[type=hidden]:is([name*=token i],[name*=captcha i],[name*=arkose i])";

fn rows() -> impl Iterator<Item = (Signal, Source, &'static str)> {
    SIGNALS.iter().flat_map(|&(signal, source, list)| list.split('|').map(move |pattern| (signal, source, pattern)))
}

pub fn selectors() -> impl Iterator<Item = (Signal, &'static str)> {
    rows().filter(|&(_, source, _)| source == Selector).map(|(signal, _, selector)| (signal, selector))
}

pub fn words() -> impl Iterator<Item = &'static str> {
    rows().filter(|&(_, source, _)| source == Word).map(|(_, _, word)| word)
}

/// The signals of these marks, in the order of the table.
pub fn of(marks: &[&Mark]) -> Vec<Signal> {
    let is_matched = |pattern| marks.iter().any(|mark| mark.matches().iter().any(|matched| matched == pattern));
    rows().filter(|&(_, _, pattern)| is_matched(pattern)).map(|(signal, ..)| signal).collect()
}
