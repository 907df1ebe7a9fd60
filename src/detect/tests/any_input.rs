//! Seeded properties. `PROPTEST_CASES` runs more.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::detect::table::sign::Place;
use crate::detect::{CustomRule, Detection, DetectionKind, Envelope, Mark, ProbeFacts, Rules, Shown};

/// What a page may say and a detection never repeats.
const SECRET: &str = "s3cr3t";

fn patterns(places: &[Place]) -> impl Strategy<Value = String> + use<> {
    let rules = Rules::default();
    let signs = rules.signs();
    select(
        signs
            .iter()
            .filter(|sign| places.contains(&sign.place))
            .map(|sign| sign.pattern.to_owned())
            .collect::<Vec<_>>(),
    )
}

fn markup() -> impl Strategy<Value = Vec<u8>> {
    let pieces = "<|>|</|/>|<!--|-->|<![CDATA[|&|&#x110000;|&amp|\"|'|\0|\r\n|<script>|</script>|<script src=|<title>|</title>|\
        <svg>|<template>|<noscript>|<form>|</form>|<div hidden>|<div style=position:fixed>|</div>|<iframe src=|</iframe>|\
        <div class=g-recaptcha data-sitekey=s3cr3t>|<div id=px-captcha>|<img src=captcha>|<input name=cf-turnstile-response>|s3cr3t";
    let piece = prop_oneof![
        6 => select(pieces.split('|').collect::<Vec<_>>()).prop_map(Vec::from),
        2 => patterns(&[Place::Text, Place::Frame, Place::Resource, Place::Script]).prop_map(Vec::from),
        1 => any::<[u8; 3]>().prop_map(Vec::from),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

fn mark() -> impl Strategy<Value = Mark> {
    let shown = select(vec![Shown::Hidden, Shown::Unknown, Shown::OutOfView, Shown::InView]);
    let matched = prop::collection::vec(patterns(&[Place::Element, Place::Frame]), 0..4);
    (matched, prop::collection::vec(0..3u32, 0..5), shown, any::<(bool, bool, Option<u32>, bool)>()).prop_map(
        |(matched, path, shown, (in_form, covers, value_hash, dotted))| Mark {
            matched,
            path,
            shown,
            in_form,
            covers,
            value_hash,
            dotted,
            ..Mark::default()
        },
    )
}

fn facts() -> impl Strategy<Value = ProbeFacts> {
    let count = || prop_oneof![0..3u32, any::<u32>()];
    let text = prop_oneof![patterns(&[Place::Text]), any::<String>()];
    let found = |place| prop::collection::vec(patterns(&[place]), 0..3);
    (
        text,
        [count(), count(), count()],
        found(Place::Resource),
        found(Place::Script),
        prop::collection::vec(mark(), 0..20),
    )
        .prop_map(|(text, [text_length, links, fields], resources, scripts, marks)| ProbeFacts {
            probe: 1,
            url: Some(format!("https://a.test/verify?{SECRET}")),
            text: text + SECRET,
            text_length,
            links,
            fields,
            resources,
            scripts,
            marks,
            ..ProbeFacts::default()
        })
}

fn check(found: &Detection, threshold: f64) {
    assert!((0.0..=1.0).contains(&found.confidence));
    assert_eq!(found.detected, !matches!(found.kind, DetectionKind::Passive | DetectionKind::None));
    assert!(!found.detected || found.confidence >= threshold);
    let printed = format!("{found:?}");
    assert!(!printed.contains(SECRET) && !printed.contains('?'), "{printed}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_markup_gets_a_sound_answer(html in markup(), status: Option<u16>, headers: String, threshold in 0.0..=1.0) {
        let detect = |threshold| Rules::default().detect(&html, &Envelope { url: Some(&headers), status, headers: &headers, is_cut: false }, threshold);
        let found = detect(threshold);
        check(&found, threshold);
        prop_assert!(!found.detected || detect(threshold / 2.0).detected);
    }

    #[test]
    fn any_facts_get_a_sound_answer(facts in facts(), threshold in 0.0..=1.0) {
        let sighting = Rules::default().judge(&facts, threshold);
        check(&sighting.detection, threshold);
        let marks = || facts.marks.iter();
        for widget in &sighting.widgets {
            prop_assert!(marks().any(|mark| mark.shown > Shown::Hidden));
            prop_assert!(widget.token_mark.is_none() || marks().any(|mark| !mark.dotted && mark.value_hash == widget.token_mark));
        }
    }

    #[test]
    fn any_rule_is_refused_or_gives_a_plan_that_parses(selector in r#"[a-b#.\[\]='"*^ i\\é]{0,9}"#, frame: String) {
        let rule = CustomRule { provider: "a".into(), selectors: Some(vec![selector]), frames: Some(vec![frame]), ..CustomRule::default() };
        if let Ok(rules) = Rules::new(&[rule]) {
            prop_assert!(serde_json::to_value(rules.plan()).is_ok());
            check(&rules.detect(b"<a id=a class=b a=b><iframe src=a>", &Envelope::default(), 0.7), 0.7);
        }
    }
}
