//! How markup is read, and the limits on it.

use super::{article, assert_kind, detect, in_form};
use crate::detect::DetectionKind::{Challenge, None, Passive, Widget};
use crate::detect::MAX_HTML;
use crate::detect::table::built_in;
use crate::detect::table::selector::Selector;
use crate::detect::table::sign::{Meaning, Place};

const WIDGET: &str = "<altcha-widget></altcha-widget>";

#[test]
fn case_quotes_entities_and_bad_nesting_change_nothing() {
    assert_kind(
        Widget,
        &[
            &in_form("<DIV\r\nCLASS = 'wide\tg-recaptcha' DATA-SITEKEY=k></DIV>"),
            "<div><form></div><input name=email><div class=g-recaptcha></div></form>",
            &in_form("<div class=\"g&#45;recaptcha\" data-sitekey=k></div>"),
            &in_form("<IFRAME SRC=\"HTTPS:&#47;&#47;WWW.GOOGLE.COM&sol;RECAPTCHA/API2/ANCHOR\"></IFRAME>"),
        ],
    );
}

#[test]
fn what_is_not_an_element_is_not_a_widget() {
    for (open, close) in [
        ("<!--", "-->"),
        ("<script>'", "'</script>"),
        ("<textarea>", "</textarea>"),
        ("<template>", "</template>"),
        ("<noscript>", "</noscript>"),
        ("<p title='", "'>"),
    ] {
        assert_kind(None, &[&in_form(&format!("{open}{WIDGET}{close}"))]);
        assert_kind(Widget, &[&in_form(&format!("{open}{close}{WIDGET}"))]);
    }
}

#[test]
fn a_hidden_widget_or_a_closed_puzzle_is_passive() {
    let puzzle = |style| format!("<div style='{style}'><iframe src=//google.com/recaptcha/api2/bframe></iframe></div>");
    assert_kind(Passive, &[&in_form(&format!("<div hidden>{WIDGET}</div>")), &article(&puzzle("visibility: hidden"))]);
    assert_kind(Challenge, &[&article(&puzzle("visibility: visible; position: absolute"))]);
}

#[test]
fn an_icon_is_no_picture_captcha() {
    assert_kind(
        None,
        &[&in_form("<img src=/captcha-reload.png width=16>"), &in_form("<svg width=24px viewBox=0,0,24,24></svg>")],
    );
}

#[test]
fn hidden_success_text_clears_nothing() {
    let page = "<div style='display:none'>Verification successful</div><script>_cf_chl_opt={}</script>";
    assert_kind(Challenge, &[page]);
}

#[test]
fn a_marker_counts_up_to_the_size_limit_and_not_past_it() {
    let after = |bytes: usize| detect(&format!("<style>{}</style>{}", "a".repeat(bytes), in_form(WIDGET))).kind;
    assert_eq!(after(MAX_HTML - 200), Widget);
    assert_eq!(after(MAX_HTML), None);
}

#[test]
fn deep_nesting_and_floods_hide_no_widget() {
    let attributes: String = (0..1000).map(|n| format!(" a{n}=1")).collect();
    for flood in [
        "<div>".repeat(20_000),
        "</b>".repeat(20_000),
        "<article class=captcha-note></article>".repeat(2000),
        format!("<p{attributes}>"),
    ] {
        assert_eq!(detect(&in_form(&format!("{flood}{WIDGET}"))).kind, Widget);
    }
}

#[test]
fn the_table_holds_only_patterns_that_can_match() {
    for &(meaning, place, patterns) in built_in().flat_map(|provider| provider.signs) {
        for pattern in patterns.split('|') {
            let is_usable = match place {
                Place::Element => meaning == Meaning::Token || Selector::parse(pattern).is_some(),
                _ => crate::detect::table::wording::fold(pattern).trim() == pattern.trim(),
            };
            assert!(is_usable && !pattern.is_empty(), "{pattern}");
        }
    }
}
