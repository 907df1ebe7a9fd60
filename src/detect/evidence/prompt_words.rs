//! Reads a prompt: what it says, what it is called, and which puzzle it sets.

use crate::detect::facts::Prompt;
use crate::detect::table::prompts::{
    CAPTCHA, CAPTCHA_NAMES, DECORATIONS, KNOWN_BOXES, PLAIN_WORDS, SUCCESS, SUM_WORDS, TASKS,
};
use crate::detect::table::scan::has_any;
use crate::detect::table::wording::fold;

const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Puzzle {
    Picture,
    Sum,
    Question,
    Slider,
    Hold,
    /// The box is a captcha's, and its puzzle was not made out.
    Unseen,
}

impl Puzzle {
    /// Its name in a detection's evidence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Picture => "picture-and-answer-box",
            Self::Sum => "sum-and-answer-box",
            Self::Question => "question-and-answer-box",
            Self::Slider => "slider",
            Self::Hold => "press-and-hold",
            Self::Unseen => "answer-box",
        }
    }
}

pub struct Words {
    text: String,
    heading: String,
    /// The sentences and labels of the text.
    parts: Vec<String>,
    name: String,
    classes: String,
    groups: String,
    picture: Option<String>,
    submits: Option<String>,
    has_code: bool,
    /// Its name is that of a known application's answer box, or is in a rule of the user's own.
    is_vouched_for: bool,
}

/// Vendors' widgets have rules of their own, and forms speak of them beside any field. A department is no visitor.
fn folded(text: &str) -> String {
    let text = fold(text);
    if !has_any(&text, "captcha|human") {
        return text;
    }
    [" recaptcha", "-recaptcha", "_recaptcha", "grecaptcha", " hcaptcha", " h-captcha", "human resource"]
        .iter()
        .fold(text, |text, vendor| text.replace(vendor, " "))
}

/// Whether it names a captcha, and all its other letters spell words such as "enter" and "code".
fn is_plain(text: &str) -> bool {
    let letters: String = text.chars().filter(|letter| letter.is_alphabetic()).collect();
    let mut rest = letters.as_str();
    let words = CAPTCHA.split('|').chain(PLAIN_WORDS.split('|'));
    while let Some(after) = words.clone().find_map(|word| rest.strip_prefix(word)) {
        rest = after;
    }
    rest.is_empty() && has_any(&letters, CAPTCHA)
}

/// Characters to copy, as in `7KX2P` or `Q W R T`.
fn has_code(text: &str) -> bool {
    let words = || text.split_whitespace().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    words().any(|word| (4..=8).contains(&word.len()) && word.bytes().any(|byte| byte.is_ascii_digit()))
        || words().filter(|word| word.len() == 1 && *word != "a").count() >= 4
}

impl Words {
    /// `is_listed` says that the control matches one of the table's selectors for answer boxes.
    pub fn new(prompt: &Prompt, is_listed: bool) -> Self {
        let name = fold(&prompt.name);
        let parts = prompt.text.split_inclusive(['\n', '.', ':', '!', '?', '？', '：', '。']);
        Self {
            text: folded(&prompt.text),
            heading: folded(&prompt.heading),
            parts: parts.take(64).map(folded).collect(),
            groups: folded(&prompt.groups),
            classes: folded(&prompt.classes),
            picture: prompt.picture.as_ref().map(|picture| folded(&picture.name)),
            submits: prompt.submits.as_deref().map(fold),
            has_code: has_code(&prompt.text),
            is_vouched_for: is_listed && !name.contains("captcha") || has_any(&name, KNOWN_BOXES),
            name,
        }
    }

    pub fn says(&self, phrases: &str) -> bool {
        has_any(&self.text, phrases)
    }

    /// Its own text says so, or the heading of its group.
    pub fn introduces(&self, phrases: &str) -> bool {
        self.says(phrases) || self.heading != " " && has_any(&self.heading, phrases)
    }

    pub fn is_called(&self, names: &str) -> bool {
        has_any(&self.name, names)
    }

    pub fn has_class(&self, names: &str) -> bool {
        has_any(&self.classes, names)
    }

    /// Its own part has such a class, or its group.
    pub fn is_in(&self, names: &str) -> bool {
        self.has_class(names) || has_any(&self.groups, names)
    }

    /// Its name is one such as `captcha_code`, and not `captcha_timeout`.
    pub fn has_plain_name(&self) -> bool {
        self.is_vouched_for || self.name.split(' ').any(is_plain)
    }

    /// It says "Captcha" or "Enter the captcha", and no more.
    pub fn is_captcha_label(&self) -> bool {
        is_plain(&self.text)
    }

    pub fn has_captcha_heading(&self) -> bool {
        is_plain(&self.heading)
    }

    /// It has such a label among other text, or a short sentence that tells the visitor to answer a captcha.
    pub fn has_captcha_label(&self) -> bool {
        let is_label = |part: &String| {
            is_plain(part) || has_any(part, CAPTCHA) && has_any(part, TASKS) && part.split_whitespace().count() < 8
        };
        self.parts.iter().any(|part| is_label(part) && !part.contains(QUESTION_MARKS))
    }

    /// The names differ only in their numbers, as those of a list of questions do.
    pub fn is_next_after(&self, before: &Self) -> bool {
        let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
        !self.name.trim().is_empty() && letters(&self.name) == letters(&before.name)
    }

    pub fn shows_puzzle(&self) -> bool {
        self.picture.as_ref().is_some_and(|picture| !has_any(picture, DECORATIONS))
    }

    pub fn shows_captcha(&self) -> bool {
        self.picture.as_ref().is_some_and(|picture| has_any(picture, CAPTCHA_NAMES) || has_any(picture, CAPTCHA))
    }

    pub fn shows_success(&self) -> bool {
        self.parts.iter().any(|part| part.split_whitespace().count() <= 2 && has_any(part, SUCCESS))
    }

    /// It is a form's own button, whose label has none of these phrases.
    pub fn only_sends(&self, phrases: &str) -> bool {
        self.submits.as_ref().is_some_and(|label| !has_any(label, phrases))
    }

    pub fn has_code(&self) -> bool {
        self.has_code
    }

    pub fn has_figure(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_digit())
    }

    /// Its label asks for the question itself, as a captcha's settings do.
    pub fn wants_question(&self) -> bool {
        self.parts.last().is_some_and(|label| label.trim_matches([' ', ':']) == "question")
    }

    pub fn has_question(&self) -> bool {
        self.asks_about("")
    }

    pub fn asks_about(&self, phrases: &str) -> bool {
        self.parts.iter().any(|part| part.contains(QUESTION_MARKS) && has_any(part, phrases))
    }

    /// A date, a range and a telephone number have signs between figures too, but they ask for no result.
    pub fn has_sum(&self) -> bool {
        let signs: Vec<char> = self.text.chars().filter(|letter| *letter != ' ').collect();
        let has_equals = signs.contains(&'=') || signs.contains(&'＝');
        let asks = has_equals || self.has_question();
        let is_sum = |three: &[char]| match three {
            ['0'..='9', '+' | '＋' | '×' | '−' | '÷', '0'..='9'] => true,
            ['0'..='9', '-' | '–' | '*' | 'x' | '/', '0'..='9'] => asks,
            [_, '+' | '×' | '−', _] => has_equals,
            // The sign may be a word that no list has.
            [_, '0'..='9', '=' | '＝'] => true,
            _ => false,
        };
        signs.windows(3).any(is_sum) || asks && self.says(SUM_WORDS)
    }
}
