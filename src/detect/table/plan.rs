//! Tells the live probe what to collect.

use serde::Serialize;

use super::prompts;
use super::sign::{Meaning, PICTURE, Place, Sign};
use super::signals::{self, Signal};
use crate::detect::limits::{LIMITS, Limits};

/// The labels of buttons that send a form, in lower case.
const SENDING_LABELS: &str = "send|submit|sign in|sign up|log in|login|register|subscribe|create account|place order|\
    join|confirm|publish|pay|finish|save|post|speichern|senden|absenden|anmelden|enviar|entrar|envoyer|invia|verzenden|wyślij|отправить|войти|提交|登录|发送|送信";
/// The labels of buttons that do something beside a form.
const AUXILIARY_LABELS: &str = "show|hide|reveal|toggle|cancel|close|back|previous|clear|refresh|reload|another|new code|\
    audio|listen|help|copy|preview|browse|menu|cookies|more|search|add|remove|attach|upload|forgot|\
    abbrechen|cancelar|annuler|отмена|取消|刷新";
/// "Add" or "Search" may commit a form that has no better button. These lose even to those.
const NEVER_COMMITTING_LABELS: &str = "preview|cancel|back|previous|refresh|reload|another|new code|row|remove|clear|\
    spelling|spell|spellcheck|availability|recalculate|show changes|vorschau|abbrechen|zurück|aperçu|prévisualiser|annuler|retour|previa|cancelar|anteprima|annulla|\
    podgląd|anuluj|предпросмотр|отмена|назад|预览|取消|刷新|プレビュー|キャンセル";

/// What the live probe collects, and its limits.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct Plan<'a> {
    /// Selectors of what matters on any page.
    elements: Vec<&'a str>,
    /// Selectors that are looked for only once something else is found.
    details: Vec<&'a str>,
    /// Selectors that matter only on a page that is not content.
    short_page_elements: Vec<&'a str>,
    /// Selectors of elements whose text and controls are a captcha's own.
    widgets: Vec<&'a str>,
    /// Selectors of fields that get a token or an answer.
    tokens: Vec<&'a str>,
    /// Selectors of pictures that an answer is read from.
    pictures: Vec<&'a str>,
    /// Selectors of containers that are still loading while they are empty.
    placeholders: Vec<&'a str>,
    /// Selectors of widgets that bring no field.
    fieldless: Vec<&'a str>,
    /// A selector of the fields in which a site may keep the token of such a widget.
    site_fields: &'a str,
    /// Selectors of what may be dragged, held or clicked to answer a site's own captcha.
    handles: Vec<&'a str>,
    /// Selectors of a site's search box.
    search_boxes: Vec<&'a str>,
    /// A prompt is reported if it has one of these.
    hints: Vec<&'a str>,
    /// Or one of these, and a picture, a figure or a question mark.
    weak_hints: Vec<&'a str>,
    /// Patterns for frames' addresses.
    frames: Vec<&'a str>,
    /// Those of them whose frames are searched while they show.
    searched_frames: Vec<&'a str>,
    /// The selectors that they are searched for.
    in_puzzles: Vec<&'a str>,
    /// Patterns for scripts' addresses, forms' actions and refresh targets.
    resources: Vec<&'a str>,
    /// Patterns for the inline scripts of a short page.
    scripts: Vec<&'a str>,
    /// The only values of a widget's field or settings that may be reported.
    state_words: Vec<&'a str>,
    sending_labels: Vec<&'a str>,
    auxiliary_labels: Vec<&'a str>,
    /// Those of them, and more, that seldom stand on the button that commits a form.
    never_committing_labels: Vec<&'a str>,
    limits: Limits,
}

/// Says something only about a widget that another sign has found. An answer box is a widget by itself.
fn is_detail(sign: &Sign) -> bool {
    match sign.meaning {
        Meaning::Token => sign.provider != PICTURE,
        Meaning::Solved | Meaning::Backing | Meaning::Invisible => true,
        _ => false,
    }
}

fn patterns<'a>(signs: &[Sign<'a>], place: Place, wanted: &dyn Fn(&Sign) -> bool) -> Vec<&'a str> {
    let mut listed = Vec::new();
    for sign in signs {
        if sign.place == place && wanted(sign) && !listed.contains(&sign.pattern) {
            listed.push(sign.pattern);
        }
    }
    listed
}

impl<'a> Plan<'a> {
    pub fn new(signs: &[Sign<'a>]) -> Self {
        let selectors = |wanted: fn(&Sign) -> bool| patterns(signs, Place::Element, &wanted);
        let all = |place| patterns(signs, place, &|_| true);
        let is_searched = |frame: &Sign| {
            frame.meaning == Meaning::Puzzle
                && signs.iter().any(|sign| sign.place == Place::InPuzzle && sign.provider == frame.provider)
        };
        let mut details = selectors(is_detail);
        let mut tokens = selectors(|sign| sign.meaning == Meaning::Token);
        for (signal, selector) in signals::selectors() {
            details.push(selector);
            if signal == Signal::TokenField {
                tokens.push(selector);
            }
        }
        Self {
            elements: selectors(|sign| sign.matters_on_content() && !is_detail(sign)),
            details,
            short_page_elements: selectors(|sign| !sign.matters_on_content()),
            widgets: selectors(|sign| sign.meaning == Meaning::Widget),
            tokens,
            pictures: selectors(|sign| sign.meaning == Meaning::Picture),
            placeholders: signals::PLACEHOLDERS.split('|').collect(),
            fieldless: signals::FIELDLESS.split('|').collect(),
            site_fields: signals::SITE_FIELDS,
            handles: prompts::HANDLES.split('|').collect(),
            search_boxes: prompts::SEARCH_BOXES.split('|').collect(),
            hints: prompts::hints(),
            weak_hints: prompts::weak_hints(),
            frames: all(Place::Frame),
            searched_frames: patterns(signs, Place::Frame, &is_searched),
            in_puzzles: all(Place::InPuzzle),
            resources: all(Place::Resource),
            scripts: all(Place::Script),
            state_words: signals::words().collect(),
            sending_labels: SENDING_LABELS.split('|').collect(),
            auxiliary_labels: AUXILIARY_LABELS.split('|').collect(),
            never_committing_labels: NEVER_COMMITTING_LABELS.split('|').collect(),
            limits: LIMITS,
        }
    }
}

pub fn write(signs: &[Sign]) -> String {
    // Lists of strings and numbers always serialise.
    serde_json::to_string(&Plan::new(signs)).unwrap_or_default()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    /// A script inside a page needs the plan where WebAssembly may be forbidden. It is written beside the types.
    #[test]
    fn export_bindings_built_in_plan() {
        let plan = crate::detect::Rules::default().probe_plan();
        serde_json::from_str::<serde_json::Value>(&plan).unwrap();
        let literal = serde_json::to_string(&plan).unwrap();
        let module = format!(
            "// Written by `cargo test --lib`. Do not edit.\n\nexport const builtInPlan: string = {literal};\n"
        );
        std::fs::write(concat!(env!("TS_RS_EXPORT_DIR"), "/builtInPlan.ts"), module).unwrap();
    }
}
