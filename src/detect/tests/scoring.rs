use super::{article, detect};
use crate::detect::{DetectionKind, Envelope, Evidence, ProbeFacts, Readiness, Rules};

const CONTAINER: &str = "<input name=email><div class=g-recaptcha></div>";
const FRAME: &str = "<iframe src='https://www.google.com/recaptcha/api2/anchor?k=secret'></iframe>";

#[test]
fn signals_add_up_to_one_at_most() {
    let at = |url, html: &str| {
        Rules::default().detect(html.as_bytes(), &Envelope { url: Some(url), ..Envelope::default() }, 0.7).confidence
    };
    assert_eq!(at("https://a.test/", CONTAINER), 0.5);
    assert_eq!(at("https://a.test/", &article(FRAME)), 0.7);
    assert_eq!(at("https://a.test/", &format!("{CONTAINER} I am not a robot")), 0.8);
    assert_eq!(at("https://a.test/verify", CONTAINER), 0.7);
    assert_eq!(at("https://a.test/?next=verify", CONTAINER), 0.5);
    assert_eq!(at("https://a.test/", &article(&format!("<div class=g-recaptcha>{FRAME}</div>"))), 1.0);
}

#[test]
fn the_threshold_works_in_both_directions() {
    let detected =
        |html: &str, threshold| Rules::default().detect(html.as_bytes(), &Envelope::default(), threshold).detected;
    assert_eq!([detected(CONTAINER, 0.7), detected(CONTAINER, 0.5)], [false, true]);
    assert_eq!([detected(&article(FRAME), 0.7), detected(&article(FRAME), 0.8)], [true, false]);
    assert!(!detected("<p>Hello", 0.0));
    assert!(!detected(&article("<script src=//google.com/recaptcha/api.js></script>"), 0.0));
}

#[test]
fn evidence_names_rules_and_quotes_nothing() {
    let found = detect(&format!("<h1>Prove that you are not a robot</h1><div class=g-recaptcha>{FRAME}</div>"));
    let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
    assert_eq!(found.kind, DetectionKind::Challenge);
    assert_eq!(
        found.evidence,
        Evidence {
            text_hits: names(&["general:asks-for-proof"]),
            selector_hits: names(&["recaptcha:.g-recaptcha", "general:lone-captcha", "general:bare-page"]),
            iframe_src_hits: names(&["recaptcha:/recaptcha/*/anchor"]),
            url_hits: Vec::new(),
        }
    );
}

#[test]
fn facts_of_another_version_are_no_evidence_of_a_clear_page() {
    let readiness = |probe| Rules::default().judge(&ProbeFacts { probe, ..ProbeFacts::default() }, 0.7).readiness;
    assert_eq!([readiness(1), readiness(2)], [Readiness::Read, Readiness::Partial]);
}
