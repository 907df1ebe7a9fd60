//! Reads what a page says after a form was submitted.

use super::facts::{Line, LinePlace, LineStyle};
use super::words::{CAPTCHA, CAPTCHA_OR_OTHER, CREDENTIALS, DEMAND, FAILURE, OTHER_SUBJECTS, SUCCESS, fold, has_any};

const MAX_LINES: usize = 128;
/// The adapter may move a submission's time on a little, to keep it after the one before.
const CLOCK_STEP_MS: f64 = 3.0;
/// More new lines than this are content, and no mere notice.
const FEW_LINES: u32 = 3;
/// A line that comes later than this is no answer to the form. It may say that a token has since expired.
const ANSWER_WITHIN_MS: f64 = 60_000.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signs {
    /// An error about the captcha that was shown after the submission.
    pub captcha_error: Option<CaptchaError>,
    /// Thanks, results, or an error about something else.
    pub other_outcome: bool,
    pub news: News,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaptchaError {
    /// It stands by the captcha, or marks its box.
    Marked,
    /// It names a code or an answer, which beside a captcha is the captcha's.
    Hinted,
    Named,
}

/// What else is new on the page, apart from the captcha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    #[default]
    Nothing,
    /// A few lines in the form, such as may come with a new captcha.
    InForm,
    More,
}

enum Meaning {
    CaptchaError(CaptchaError),
    OtherError,
    /// Such as "Please correct the errors below".
    VagueError,
    Success,
    AboutCaptcha,
    Other,
}

fn meaning(line: &Line, has_one_time_code: bool) -> Meaning {
    let text = fold(&line.text);
    let says = |list| has_any(&text, list);
    let is_error = match line.style {
        LineStyle::Error => true,
        LineStyle::Alert => says(FAILURE) || says(DEMAND),
        LineStyle::Plain => says(FAILURE),
        LineStyle::Success => false,
    };
    let is_by_captcha = line.place == LinePlace::Captcha;
    if !is_error {
        return match line.style {
            // "Verified" is about the captcha, and "Thank you" is not, wherever they stand.
            _ if says(CAPTCHA) || (says(CAPTCHA_OR_OTHER) && !says(SUCCESS)) => Meaning::AboutCaptcha,
            LineStyle::Success => Meaning::Success,
            _ if says(SUCCESS) => Meaning::Success,
            _ if is_by_captcha => Meaning::AboutCaptcha,
            _ => Meaning::Other,
        };
    }
    let may_be_other_code = has_one_time_code && !is_by_captcha && !text.contains("captcha");
    if says(CREDENTIALS) || may_be_other_code {
        Meaning::OtherError
    } else if says(CAPTCHA) && (line.place != LinePlace::Field || text.contains("captcha")) {
        Meaning::CaptchaError(CaptchaError::Named)
    } else if says(OTHER_SUBJECTS) || line.place == LinePlace::Field {
        Meaning::OtherError
    } else if says(CAPTCHA_OR_OTHER) {
        Meaning::CaptchaError(CaptchaError::Hinted)
    } else if is_by_captcha {
        Meaning::CaptchaError(CaptchaError::Marked)
    } else {
        Meaning::VagueError
    }
}

impl Signs {
    /// `at` is the time of the submission.
    pub fn read(lines: &[Line], at: f64, has_one_time_code: bool) -> Self {
        let mut signs = Self::default();
        let (mut in_form, mut on_page) = (0, 0);
        let mut unmarked_error = None;
        for line in lines.iter().take(MAX_LINES) {
            let is_fresh = (-CLOCK_STEP_MS..ANSWER_WITHIN_MS).contains(&(line.shown_at - at));
            match meaning(line, has_one_time_code) {
                Meaning::CaptchaError(error) if line.style == LineStyle::Plain && line.place == LinePlace::Page => {
                    unmarked_error = unmarked_error.max(Some(error).filter(|_| is_fresh));
                }
                // An alert that is always there may only explain what happens to a wrong answer.
                Meaning::CaptchaError(error) if is_fresh && (line.is_new || line.style == LineStyle::Error) => {
                    signs.captcha_error = signs.captcha_error.max(Some(error));
                }
                // "Required" may always stand there in an error's colours.
                Meaning::OtherError if line.is_new || has_any(&fold(&line.text), FAILURE) => signs.other_outcome = true,
                Meaning::Success if is_fresh && line.is_new => signs.other_outcome = true,
                Meaning::VagueError if line.is_new => signs.news = News::More,
                Meaning::Success | Meaning::Other if line.is_new && line.place == LinePlace::Page => on_page += 1,
                Meaning::Success | Meaning::Other if line.is_new => in_form += 1,
                _ => {}
            }
        }
        // Among a search's results, "wrong answer" is only a result.
        signs.captcha_error = signs.captcha_error.max(unmarked_error.filter(|_| on_page <= FEW_LINES));
        signs.news = signs.news.max(match (in_form, on_page) {
            (0, 0) => News::Nothing,
            (..=FEW_LINES, 0) => News::InForm,
            _ => News::More,
        });
        signs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use {LinePlace::*, LineStyle::*};

    fn line(text: &str, style: LineStyle, place: LinePlace) -> Line {
        Line { text: text.into(), style, place, is_new: true, shown_at: 5.0, field: None }
    }

    fn read(lines: &[Line]) -> (Option<CaptchaError>, bool) {
        let signs = Signs::read(lines, 1.0, false);
        (signs.captcha_error, signs.other_outcome)
    }

    #[test]
    fn an_error_is_the_captchas_if_it_names_it_or_stands_by_it() {
        for text in ["Invalid CAPTCHA", "Wrong code.", "That answer was incorrect", "验证码错误", "Неверный код"]
        {
            let is_named = ["Invalid CAPTCHA", "验证码错误"].contains(&text);
            let error = if is_named { CaptchaError::Named } else { CaptchaError::Hinted };
            assert_eq!(read(&[line(text, Plain, Page)]), (Some(error), false), "{text}");
        }
        let created = "Your account was not created: the captcha is missing";
        assert_eq!(read(&[line(created, Error, Form)]), (Some(CaptchaError::Named), false));
        for text in ["This field is required.", ""] {
            assert_eq!(read(&[line(text, Error, Captcha)]), (Some(CaptchaError::Marked), false));
        }
    }

    #[test]
    fn an_error_about_anything_else_is_another_outcome() {
        for text in ["Wrong password or captcha", "Invalid coupon code", "That email is already registered"] {
            assert_eq!(read(&[line(text, Plain, Page)]), (None, true), "{text}");
        }
        assert_eq!(read(&[line("This field is required.", Error, Field)]), (None, true));
        assert_eq!(read(&[Line { is_new: false, shown_at: 0.0, ..line("Wrong password", Error, Form) }]), (None, true));
        assert!(Signs::read(&[line("Wrong verification code", Error, Form)], 1.0, true).other_outcome);
    }

    #[test]
    fn a_summary_of_errors_and_a_label_say_nothing_of_the_cause() {
        assert_eq!(read(&[line("Please correct the errors below.", Error, Form)]), (None, false));
        assert_eq!(read(&[line("Security code (required)", Plain, Captcha)]), (None, false));
        assert_eq!(read(&[line("Captcha verified successfully", Alert, Form)]), (None, false));
    }

    #[test]
    fn only_what_was_shown_after_the_submission_answers_it() {
        for shown_at in [-50.0, 100_000.0] {
            let lines = ["Wrong captcha", "Thank you"].map(|text| Line { shown_at, ..line(text, Plain, Page) });
            assert_eq!(read(&lines), (None, false));
        }
        assert_eq!(read(&[line("Thank you!", Plain, Page)]), (None, true));
    }

    #[test]
    fn a_result_or_a_label_that_reads_like_an_error_is_none() {
        let results =
            ["Wrong answer on test 3", "Ferries", "Trains", "Buses", "Trams"].map(|text| line(text, Plain, Page));
        assert_eq!(read(&results), (None, false));
        assert_eq!(read(&[Line { is_new: false, ..line("Email (required)", Error, Field) }]), (None, false));
    }

    #[test]
    fn new_lines_are_news_unless_they_come_with_the_captcha() {
        let news = |lines: &[Line]| Signs::read(lines, 1.0, false).news;
        assert_eq!(
            news(&[line("7 + 3 =", Plain, Captcha), line("To stop spam, do this sum", Plain, Page)]),
            News::Nothing
        );
        assert_eq!(news(&[line("Your edit adds a link", Plain, Form)]), News::InForm);
        assert_eq!(news(&[line("Ferry times", Plain, Page)]), News::More);
    }
}
