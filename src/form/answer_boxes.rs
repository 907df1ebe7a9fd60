//! Tells a captcha's answer boxes from a form's own fields. The probe only knows which fields could be one.

use super::facts::{FormFacts, LinePlace, TrailFacts};

pub struct AnswerBoxes {
    /// The keys of the answer boxes that the page has now.
    keys: Vec<u32>,
    /// Those of all its fields.
    present: Vec<u32>,
}

impl AnswerBoxes {
    /// `elements` are the boxes that detection has found.
    pub fn new(forms: &[FormFacts], elements: &[u32]) -> Self {
        let prompts = forms.iter().flat_map(|form| &form.prompts);
        Self {
            keys: prompts.filter(|prompt| elements.contains(&prompt.element)).map(|prompt| prompt.key).collect(),
            present: forms.iter().flat_map(|form| &form.fields).map(|field| field.key).collect(),
        }
    }

    /// Takes them out of a form, which may be of an earlier document, and gives their keys.
    pub fn take_from(&self, form: &mut FormFacts) -> Vec<u32> {
        // Some sites give the box a new name each time.
        let is_known = form.prompts.iter().any(|prompt| self.keys.contains(&prompt.key));
        let is_renamed = |key: &u32| !is_known && !self.keys.is_empty() && !self.present.contains(key);
        let candidates = form.prompts.iter().map(|prompt| prompt.key);
        let keys: Vec<u32> = candidates.filter(|key| self.keys.contains(key) || is_renamed(key)).collect();
        form.fields.retain(|field| !keys.contains(&field.key));
        keys
    }

    /// Says of each request and each line whether it has to do with one.
    pub fn mark_in(&self, trail: &mut TrailFacts) {
        for submission in &mut trail.submissions {
            let keys = self.take_from(&mut submission.form);
            for request in &mut submission.requests {
                request.has_answer |= request.fields.iter().any(|key| keys.contains(key));
                request.fields.retain(|key| !keys.contains(key));
            }
        }
        for line in trail.lines.iter_mut().filter(|line| line.field.is_some_and(|key| self.keys.contains(&key))) {
            line.place = LinePlace::Captcha;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::Field;
    use crate::form::facts::{FieldPrompt, Line, RequestFacts, SubmissionFacts};

    /// Each field could be an answer box, and its element has the number of its key.
    fn form(keys: &[u32]) -> FormFacts {
        FormFacts {
            fields: keys.iter().map(|&key| Field { key, ..Field::default() }).collect(),
            prompts: keys.iter().map(|&key| FieldPrompt { key, element: key }).collect(),
            ..FormFacts::default()
        }
    }

    #[test]
    fn a_box_is_known_again_under_a_new_name_and_its_neighbour_stays_a_field() {
        let boxes = AnswerBoxes::new(&[form(&[1, 2])], &[2]);
        assert_eq!([form(&[1, 2]), form(&[1, 9])].map(|mut form| boxes.take_from(&mut form)), [[2], [9]]);
    }

    #[test]
    fn a_field_that_the_next_step_lacks_is_no_renamed_box() {
        assert_eq!(AnswerBoxes::new(&[form(&[3, 2])], &[2]).take_from(&mut form(&[1, 2])), [2]);
    }

    #[test]
    fn only_the_boxs_value_is_an_answer_and_only_its_error_is_the_captchas() {
        let requests = [1, 2].map(|key| RequestFacts { fields: vec![key], ..RequestFacts::default() }).into();
        let mut trail = TrailFacts {
            submissions: vec![SubmissionFacts { form: form(&[1, 2]), requests, ..SubmissionFacts::default() }],
            lines: [1, 2].map(|key| Line { field: Some(key), place: LinePlace::Field, ..Line::default() }).into(),
            ..TrailFacts::default()
        };
        AnswerBoxes::new(&[form(&[1, 2])], &[2]).mark_in(&mut trail);
        let requests = trail.submissions[0].requests.iter().map(|request| (request.fields.len(), request.has_answer));
        assert_eq!(requests.collect::<Vec<_>>(), [(1, false), (0, true)]);
        assert_eq!([trail.lines[0].place, trail.lines[1].place], [LinePlace::Field, LinePlace::Captcha]);
    }
}
