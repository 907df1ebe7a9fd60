//! Counts the attempts at one form, and says when there is to be no other.

use super::run::Outcome;
use crate::formats::action as stored;
use crate::storing::stored_as;

#[derive(Clone, Debug, PartialEq)]
pub struct Attempts {
    /// The present one, from 1.
    pub number: i64,
    pub was_sent: bool,
    /// A password has gone again although no error named the captcha.
    pub has_resent_password: bool,
}

impl Default for Attempts {
    fn default() -> Self {
        Self { number: 1, was_sent: false, has_resent_password: false }
    }
}

impl Attempts {
    /// Counts an attempt that has failed, and says whether another may follow.
    pub fn fail(&mut self, outcome: Outcome, had_captcha: bool, has_password: bool, max_answers: i64) -> bool {
        let is_refused = matches!(outcome, Outcome::Refused { .. } | Outcome::RefusedWithoutForm);
        // The send that only brought the captcha out was no answer to it.
        let was_answer = had_captcha || self.was_sent || !is_refused;
        // A wrong password that is sent again and again locks its account.
        let risks_password = has_password && outcome == Outcome::Refused { is_named: false };
        let is_last = (was_answer && self.number >= max_answers)
            || (risks_password && self.has_resent_password)
            || outcome == Outcome::RefusedWithoutForm;
        self.number = self.number.saturating_add((was_answer && !is_last).into());
        self.was_sent |= is_refused;
        self.has_resent_password |= risks_password;
        !is_last
    }
}

stored_as!(struct Attempts => stored::Attempts { number, was_sent, has_resent_password });

#[cfg(test)]
mod tests {
    use super::*;

    const NAMED: Outcome = Outcome::Refused { is_named: true };
    const UNNAMED: Outcome = Outcome::Refused { is_named: false };

    #[test]
    fn only_a_first_send_with_no_captcha_is_free() {
        let mut attempts = Attempts::default();
        let goes_on = [false, true, false, true].map(|had_captcha| attempts.fail(NAMED, had_captcha, true, 3));
        assert_eq!(goes_on, [true, true, true, false]);
    }

    #[test]
    fn a_password_goes_again_once_unless_an_error_names_the_captcha() {
        let mut attempts = Attempts::default();
        assert_eq!([UNNAMED, NAMED, UNNAMED].map(|outcome| attempts.fail(outcome, true, true, 9)), [true, true, false]);
    }
}
