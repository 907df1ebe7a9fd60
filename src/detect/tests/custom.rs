use serde_json::{Value, json};

use super::{article, in_form};
use crate::detect::DetectionKind::{Blocked, Challenge, Passive, Widget};
use crate::detect::{Envelope, Rules};

fn rules(rule: Value) -> Result<Rules, String> {
    Rules::new(&[serde_json::from_value(rule).unwrap()])
}

#[test]
fn any_one_marker_is_enough() {
    let envelope = Envelope { headers: "X-Acme: Stop", ..Envelope::default() };
    for (mut rule, page, kind) in [
        (
            json!({ "selectors": ["div.acme[data-on='yes please']"] }),
            in_form("<div class=acme data-on='yes please'>"),
            Widget,
        ),
        (json!({ "frames": ["Acme.test/*/box"] }), in_form("<iframe src=//acme.test/2/box></iframe>"), Widget),
        (json!({ "kind": "challenge", "selectors": ["#acme"] }), article("<div id=acme>"), Challenge),
        (json!({ "kind": "challenge", "text": ["Halt, WER da"] }), "<p>halt,\n wer da?".into(), Challenge),
        (json!({ "kind": "blocked", "headers": ["x-acme: stop"] }), String::new(), Blocked),
        (json!({ "kind": "passive", "resources": ["/acme.js"] }), article("<script src=/acme.js></script>"), Passive),
    ] {
        rule["provider"] = json!("acme");
        let found = rules(rule).unwrap().detect(page.as_bytes(), &envelope, 0.7);
        assert_eq!((found.kind, found.provider.as_deref()), (kind, Some("acme")));
        assert_eq!(Rules::default().detect(page.as_bytes(), &envelope, 0.7).provider, None);
    }
}

#[test]
fn a_phrase_matches_in_either_case_in_any_alphabet() {
    for (capital, small) in [
        ("Żądanie", "żądanie"),
        ("İnsan", "insan"),
        ("KISITLI", "kısıtlı"),
        ("ΈΛΕΓΧΟΣ", "έλεγχος"),
        ("NGƯỜI", "người"),
        ("Ґрунт", "ґрунт"),
    ] {
        for (phrase, page) in [(capital, small), (small, capital)] {
            let own = rules(json!({ "provider": "acme", "kind": "blocked", "text": [phrase] })).unwrap();
            assert_eq!(own.detect(page.as_bytes(), &Envelope::default(), 0.7).kind, Blocked, "{phrase} in {page}");
        }
    }
}

#[test]
fn a_rule_names_its_provider_and_reaches_the_plan() {
    let selector = r#"[data-a="b"]"#;
    let own =
        rules(json!({ "provider": "acme", "name": "Acme", "selectors": [selector], "tokenLifetimeMs": 5 })).unwrap();
    assert_eq!((own.display_name("acme"), own.token_lifetime_ms("acme")), (Some("Acme"), Some(5)));
    assert_eq!((own.knows("acme"), Rules::default().knows("acme")), (true, false));
    assert_eq!(
        [own.token_lifetime_ms("recaptcha"), own.token_lifetime_ms("turnstile")],
        [Some(120_000), Some(300_000)]
    );
    let plan = serde_json::to_value(own.plan()).unwrap();
    assert_eq!(plan["elements"][0], selector);
}

#[test]
fn a_wrong_rule_is_named_with_its_fault() {
    for (rule, fault) in [
        (json!({ "provider": "A b", "selectors": ["#a"] }), "provider"),
        (json!({ "provider": "a", "name": "", "selectors": ["#a"] }), "name"),
        (json!({ "provider": "a", "kind": "none", "selectors": ["#a"] }), "kind"),
        (json!({ "provider": "a" }), "needs selectors"),
        (json!({ "provider": "a", "text": ["prove it"] }), "needs selectors"),
        (json!({ "provider": "a", "frames": ["*"] }), "every page"),
        (json!({ "provider": "a", "selectors": ["form > .a"] }), "form > .a"),
        (json!({ "provider": "a", "selectors": ["#1"] }), "#1"),
        (json!({ "provider": "a", "selectors": ["#a"], "tokenField": "[name=" }), "[name="),
    ] {
        let error = rules(rule).unwrap_err();
        assert!(error.starts_with("rules[0]: ") && error.contains(fault), "{error}");
    }
}
