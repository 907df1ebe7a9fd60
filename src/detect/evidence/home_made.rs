//! Sites' own captchas. One is a puzzle, a place to answer it, and something that says what it is for.

use std::cell::OnceCell;

use super::prompt_words::{Puzzle, Words};
use crate::detect::facts::{AnswerBy, Mark, Picture, Prompt, Shown};
use crate::detect::table::prompts::*;
use crate::detect::table::sign::{HOLD, PICTURE, SLIDER};
use crate::detect::table::wording::{HUMAN_OR_ROBOT, PUZZLE_INSTRUCTIONS};

#[derive(Clone, Copy)]
pub struct HomeMade<'a> {
    /// The control, or for a gesture the element around it.
    pub mark: &'a Mark,
    pub answer: AnswerBy,
    pub puzzle: Puzzle,
    pub provider: &'static str,
    pub shows_success: bool,
}

/// What says that a control is a captcha's, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Unsaid,
    /// Words such as "security code", which other fields have too.
    Check,
    /// The word in a sentence, which may only be about captchas; or a request to read a picture.
    Mentioned,
    /// The name of the control or of what is around it, or a label.
    Named,
    /// The visitor is told that it keeps programs out.
    Explained,
}

struct Candidate<'a> {
    mark: &'a Mark,
    prompt: &'a Prompt,
    words: Words,
    /// Its own name is a captcha's.
    is_named: bool,
    purpose: OnceCell<Purpose>,
}

impl Candidate<'_> {
    fn purpose(&self) -> Purpose {
        *self.purpose.get_or_init(|| self.read_purpose())
    }

    fn read_purpose(&self) -> Purpose {
        let words = &self.words;
        if words.introduces(HUMAN_OR_ROBOT) || words.introduces(AGAINST_PROGRAMS) {
            Purpose::Explained
        } else if self.is_named
            || words.is_in(CAPTCHA_NAMES)
            || words.has_captcha_label()
            || words.has_captcha_heading()
        {
            Purpose::Named
        } else if words.introduces(CAPTCHA) || words.says(READ_THE_PICTURE) {
            Purpose::Mentioned
        } else if words.introduces(CHECKS) || words.is_called(CHECK_NAMES) {
            Purpose::Check
        } else {
            Purpose::Unsaid
        }
    }

    fn is_called_an_answer(&self) -> bool {
        self.is_named || self.words.is_called(ANSWER_NAMES) || self.words.is_called(CHECK_NAMES)
    }

    /// The label or the name is that of an answer, whatever stands near it.
    fn expects_answer(&self) -> bool {
        self.is_called_an_answer() || self.purpose() > Purpose::Unsaid
    }

    /// Whether the field is for something else, such as an address, a setting or catching programs.
    fn has_other_use(&self) -> bool {
        let words = &self.words;
        let asks_for_proof = words.says(HUMAN_OR_ROBOT) && (words.has_question() || words.shows_puzzle());
        let has_other_name = words.is_called(PERSONAL_NAMES) || words.is_called(FORM_NAMES) && !asks_for_proof;
        // A form builder may put its own name, with "mail" in it, before each field's.
        let is_personal =
            has_other_name && !(self.is_called_an_answer() || words.has_sum() || words.is_captcha_label());
        let is_setting = !words.has_plain_name() && (words.is_called(SETTING_NAMES) || words.says(SETTING_LABELS));
        let is_trap = words.says(TRAPS) || words.is_called(TRAP_NAMES);
        let is_beside_gesture = words.says(GESTURES) && !self.is_called_an_answer();
        is_personal || is_setting || is_trap || is_beside_gesture
    }

    /// Most text areas are for comments, and a captcha often stands beside one, so what is near it is not enough.
    fn is_for_writing(&self) -> bool {
        let words = &self.words;
        if !self.prompt.multiline || words.has_plain_name() || words.is_captcha_label() {
            return false;
        }
        let is_for_answer = self.is_named && !words.says(CAPTCHA)
            || self.is_called_an_answer() && words.has_class(CAPTCHA_NAMES)
            || words.has_sum() && self.purpose() >= Purpose::Named
            || words.says(READ_THE_PICTURE) && words.shows_captcha();
        !is_for_answer || [FORM_NAMES, WRITING].iter().any(|names| words.is_called(names) || words.says(names))
    }

    /// `picture` is the prompt's, unless the field beside it has the better claim.
    fn typed_puzzle(&self, picture: Option<&Picture>, in_settings: bool) -> Option<Puzzle> {
        if self.has_other_use() {
            return None;
        }
        let (words, purpose) = (&self.words, self.purpose());
        let is_other_code = words.introduces(OTHER_CODES) || words.is_called(OTHER_CODE_NAMES);
        let least = if is_other_code { Purpose::Named } else { Purpose::Check };
        let is_hinted = words.introduces(PEOPLE_OR_PROGRAMS) || words.is_in(PEOPLE_OR_PROGRAMS);
        if words.has_sum() && (purpose >= least || is_hinted && !is_other_code) {
            return Some(Puzzle::Sum);
        }
        if let Some(picture) = picture.filter(|_| words.shows_puzzle()) {
            let is_said = purpose >= least.max(Purpose::Mentioned) || purpose >= least && may_be_drawn(picture);
            if is_said || words.shows_captcha() && !words.is_called(OTHER_CODE_NAMES) {
                return Some(Puzzle::Picture);
            }
        }
        let is_stored = self.prompt.prefilled && !self.is_called_an_answer();
        if is_other_code && purpose < Purpose::Explained || is_stored || words.is_in(SETTING_NAMES) {
            return None;
        }
        let asks_anybody = words.introduces(SECURITY_QUESTIONS) && !words.asks_about(ABOUT_THE_VISITOR);
        let asks = words.has_question() || words.says(SUM_TASKS) && words.has_figure();
        if asks && (purpose >= Purpose::Named || asks_anybody) {
            return Some(Puzzle::Question);
        }
        let is_empty_line = !self.prompt.prefilled && !self.prompt.multiline;
        (is_empty_line && !in_settings && self.has_unseen_puzzle()).then_some(Puzzle::Unseen)
    }

    /// The puzzle may be a style sheet's picture, or a sentence such as "Type the word blue". With so little to go by,
    /// only the control's own part counts.
    fn has_unseen_puzzle(&self) -> bool {
        let words = &self.words;
        let sets_task = words.says(TASKS) || words.has_code();
        let is_copied = words.has_code() || words.says(TASKS) && words.says(THINGS_TO_COPY);
        let is_said = words.has_captcha_label()
            || sets_task && (words.says(HUMAN_OR_ROBOT) || self.is_named && !words.says(CAPTCHA))
            || is_copied && (words.says(AGAINST_PROGRAMS) || words.has_class(CAPTCHA_NAMES))
            || !self.is_named && words.has_class(CAPTCHA) && !words.says(CAPTCHA);
        words.has_plain_name() || words.is_captcha_label() || is_said && self.mark.in_form
    }

    /// Settings are full of lists with a question for a label, so only words to a visitor count.
    fn chosen_puzzle(&self) -> Option<Puzzle> {
        let words = &self.words;
        if self.prompt.prefilled || self.has_other_use() {
            None
        } else if words.has_sum() && self.purpose() >= Purpose::Named {
            Some(Puzzle::Sum)
        } else {
            let is_quiz = words.says(PICKS) && self.purpose() >= Purpose::Named && !words.asks_about(CAPTCHA);
            (is_quiz || words.has_question() && words.introduces(HUMAN_OR_ROBOT)).then_some(Puzzle::Question)
        }
    }

    fn gesture_puzzle(&self) -> Option<Puzzle> {
        let words = &self.words;
        // Outside a form, a slider with no instructions is a slide show.
        let is_slider = words.is_called(" range |slider") || words.has_class("slider") && words.is_in(CAPTCHA_NAMES);
        let puzzle = if words.says(GESTURES) {
            if words.says(HOLDING) { Puzzle::Hold } else { Puzzle::Slider }
        } else if self.mark.in_form && is_slider {
            Puzzle::Slider
        } else if self.mark.in_form && words.says(CLICKS) && words.shows_puzzle() {
            Puzzle::Picture
        } else {
            return None;
        };
        // Last, since most handles set no puzzle and the purpose takes the longest to read.
        let is_said = self.purpose() >= Purpose::Named || words.says(PUZZLE_INSTRUCTIONS);
        let is_setting = words.says(SETTING_LABELS) || words.is_called(SETTING_NAMES) || words.is_in("setting|admin");
        (is_said && !is_setting && !words.only_sends(GESTURES)).then_some(puzzle)
    }
}

/// A row of characters is wide and is made for each visit. A card, a QR code or an illustration is not.
fn may_be_drawn(picture: &Picture) -> bool {
    let is_file = [".png", ".jpg", ".gif", ".svg", ".webp"].iter().any(|ending| picture.name.ends_with(ending));
    !is_file && picture.width.saturating_mul(10) >= picture.height.saturating_mul(17)
}

fn is_same_picture(one: &Prompt, next: &Prompt) -> bool {
    one.picture.as_ref().zip(next.picture.as_ref()).is_some_and(|(one, next)| one.follows && one.name == next.name)
}

/// `has_answer_name` says whether a mark matches one of the table's selectors for answer boxes.
pub fn find<'a>(marks: impl Iterator<Item = &'a Mark>, has_answer_name: impl Fn(&Mark) -> bool) -> Vec<HomeMade<'a>> {
    let mut candidates = Vec::new();
    for mark in marks.filter(|mark| mark.shown != Shown::Hidden) {
        let Some(prompt) = &mark.prompt else { continue };
        let is_listed = has_answer_name(mark);
        let words = Words::new(prompt, is_listed);
        let candidate = Candidate {
            mark,
            prompt,
            is_named: is_listed || words.is_called(CAPTCHA_NAMES) || words.is_called(KNOWN_BOXES),
            words,
            purpose: OnceCell::new(),
        };
        if !candidate.is_for_writing() {
            candidates.push(candidate);
        }
    }

    let mut found: Vec<HomeMade> = Vec::new();
    let mut answered: Option<&Candidate> = None;
    for (at, candidate) in candidates.iter().enumerate() {
        let Candidate { mark, prompt, words, .. } = candidate;
        let before = answered.take().filter(|before| before.mark.form == mark.form);
        let puzzle = match prompt.answer {
            AnswerBy::Typing => {
                let next = candidates.get(at + 1).filter(|next| is_same_picture(prompt, next.prompt));
                let picture = prompt.picture.as_ref().filter(|picture| match picture.follows {
                    true => candidate.expects_answer() && !next.is_some_and(Candidate::expects_answer),
                    false => !before.is_some_and(|before| is_same_picture(before.prompt, prompt)),
                });
                let is_setting = |other: &Candidate| {
                    let is_named_so = other.words.is_called(CAPTCHA_SETTINGS) && !other.words.is_called(KNOWN_BOXES);
                    other.mark.form == mark.form && other.is_named && is_named_so
                };
                let in_settings =
                    words.introduces(SETTING_LABELS) || words.wants_question() || candidates.iter().any(is_setting);
                // Only the first of several questions may say what they are for.
                let goes_on = before.is_some_and(|before| words.is_next_after(&before.words)) && words.has_question();
                candidate.typed_puzzle(picture, in_settings).or(goes_on.then_some(Puzzle::Question))
            }
            AnswerBy::Choosing => candidate.chosen_puzzle(),
            AnswerBy::Gesture => candidate.gesture_puzzle(),
        };
        let Some(puzzle) = puzzle else { continue };
        answered = Some(candidate);
        let provider = match puzzle {
            Puzzle::Slider => SLIDER,
            Puzzle::Hold => HOLD,
            _ => PICTURE,
        };
        let shows_success = prompt.answer == AnswerBy::Gesture && words.shows_success();
        found.push(HomeMade { mark, answer: prompt.answer, puzzle, provider, shows_success });
    }
    // A slider has several parts, and a picture beside a box is clicked only to renew it.
    // A text area beside another answer box is the form's own.
    let yields = |one: &HomeMade| {
        one.answer == AnswerBy::Gesture || one.mark.prompt.as_ref().is_some_and(|prompt| prompt.multiline)
    };
    let mut kept: Vec<HomeMade> = found.iter().copied().filter(|one| !yields(one)).collect();
    for one in found {
        if kept.iter().all(|other| other.mark.form != one.mark.form) {
            kept.push(one);
        }
    }
    kept
}
