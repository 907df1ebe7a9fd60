//! Says whether a form has left the page.

use super::facts::{FormFacts, Line, RequestFacts, RequestKind, SubmissionFacts, TrailFacts, Trigger};
use super::signs::Signs;
use super::words::{CAPTCHA_TRAFFIC, NOT_COMMITTING, has_any};
use super::{FieldKind, Form};

const MAX_SUBMISSIONS: usize = 8;
const MAX_REQUESTS: usize = 64;
/// A request that begins later than this does not follow from the press.
const PRESS_LASTS_MS: f64 = 10_000.0;
/// A script that submits the form this soon after a press on Preview does so for that button.
const AUXILIARY_LASTS_MS: f64 = 1_000.0;
/// A page with nothing but a captcha to send may just move on, this soon after the token.
const MOVES_ON_MS: f64 = 2_000.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// The browser's own validation stopped it.
    Invalid,
    /// Nothing has left the page that could be the form.
    #[default]
    Pressed,
    /// Something has left that can't be told from the form.
    Unclear,
    InFlight,
    Answered,
}

/// A press on a form's button, or a sending of the form without one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submission {
    /// Rises from one to the next.
    pub id: i64,
    /// As it was then, with no widgets.
    pub form: Form,
    pub had_captcha: bool,
    pub in_document: bool,
    pub progress: Progress,
    /// A request that followed it is under way, which may be the captcha's.
    pub is_busy: bool,
    /// The browser posted it, and the answer was a page and no redirect.
    pub is_posted_back: bool,
    /// The marks of the tokens and typed answers that went with it.
    pub answers: Vec<u32>,
    pub signs: Signs,
}

impl Submission {
    pub fn has_left(&self) -> bool {
        self.progress >= Progress::InFlight
    }

    pub fn may_have_left(&self) -> bool {
        self.progress >= Progress::Unclear
    }
}

enum Role {
    Sends,
    MaySend,
    Other,
}

/// It carries what was typed into a captcha's box, and every other text of the form.
fn has_typed_form(request: &RequestFacts, form: &FormFacts) -> bool {
    let is_carried = |key| request.fields.contains(&key);
    let mut texts = form.fields.iter().filter(|field| field.kind == FieldKind::Text && field.value != 0);
    form.prompts.iter().any(|prompt| is_carried(prompt.key)) && texts.all(|field| is_carried(field.key))
}

fn role(request: &RequestFacts, facts: &SubmissionFacts, pressed_at: Option<f64>, form: &Form) -> Role {
    let is_pressed = pressed_at.is_some_and(|at| facts.at + request.delay_ms - at < PRESS_LASTS_MS);
    let names = |list| has_any(&request.address, list);
    let is_bare = form.count_entries() == 0 && !names(CAPTCHA_TRAFFIC);
    let has_form = !request.fields.is_empty() || (request.has_answer && is_bare);
    let is_whole = has_form && request.has_answer;
    match request.kind {
        _ if facts.trigger == Trigger::Auxiliary => Role::Other,
        RequestKind::Form => Role::Sends,
        // After a press, the whole form with its answer is the form, whatever the address is called.
        _ if is_pressed && is_whole && !request.address.contains("validat") => Role::Sends,
        _ if names(NOT_COMMITTING) => Role::Other,
        _ if is_whole && (facts.had_token || facts.trigger == Trigger::Button) => Role::Sends,
        // A dialog's OK stands outside its form, and its label says nothing.
        _ if facts.trigger == Trigger::Button && request.same_site && has_typed_form(request, &facts.form) => {
            Role::Sends
        }
        _ if is_pressed && has_form && request.same_site => Role::Sends,
        RequestKind::Navigation if is_bare && facts.had_token && request.delay_ms < MOVES_ON_MS => Role::Sends,
        _ if pressed_at.is_none() || request.has_answer || names(CAPTCHA_TRAFFIC) => Role::Other,
        RequestKind::Navigation if is_pressed => Role::Sends,
        // The values may be encoded past recognition, or go only after a long puzzle.
        _ if has_form || (request.has_body && request.same_site) => Role::MaySend,
        _ => Role::Other,
    }
}

/// `pressed_at` is the time of the press that it follows from, which may be an earlier submission's.
fn judge(facts: &SubmissionFacts, pressed_at: Option<f64>, lines: &[Line]) -> Option<Submission> {
    let form = Form::new(&facts.form);
    let mut submission = Submission {
        id: facts.at as i64,
        had_captcha: facts.had_captcha,
        in_document: facts.in_document,
        progress: if facts.invalid { Progress::Invalid } else { Progress::Pressed },
        ..Submission::default()
    };
    let mut is_in_flight = false;
    for request in facts.requests.iter().take(MAX_REQUESTS) {
        submission.is_busy |= request.pending && request.delay_ms < PRESS_LASTS_MS;
        match role(request, facts, pressed_at, &form) {
            Role::Sends => {
                is_in_flight |= request.pending;
                submission.progress = if is_in_flight { Progress::InFlight } else { Progress::Answered };
                let is_native = request.kind == RequestKind::Form;
                submission.is_posted_back |= is_native && request.has_body && !request.redirected;
                if is_native || request.has_answer {
                    submission.answers = facts.answers.iter().take(MAX_REQUESTS).copied().collect();
                }
            }
            Role::MaySend if submission.progress == Progress::Pressed => submission.progress = Progress::Unclear,
            Role::MaySend | Role::Other => {}
        }
    }
    let has_one_time_code = form.fields.iter().any(|field| field.kind == FieldKind::OneTimeCode);
    (facts.trigger == Trigger::Press || submission.may_have_left()).then(|| Submission {
        signs: Signs::read(lines, facts.at, has_one_time_code),
        form,
        ..submission
    })
}

/// Those that were a press, or that may have sent their form.
pub fn judge_all(trail: &TrailFacts) -> Vec<Submission> {
    let mut all: Vec<Submission> = Vec::new();
    let mut auxiliary_at = None;
    for facts in trail.submissions.iter().skip(trail.submissions.len().saturating_sub(MAX_SUBMISSIONS)) {
        // A script may take its time between the press and reading the form.
        let is_open = |press: &&Submission| !press.has_left() && press.form.element == facts.form.element;
        let pressed_at = match facts.trigger {
            Trigger::Press => Some(facts.at),
            Trigger::Script if auxiliary_at.is_some_and(|at| facts.at - at < AUXILIARY_LASTS_MS) => continue,
            Trigger::Script => all.last().filter(is_open).map(|press| press.id as f64),
            Trigger::Button | Trigger::Auxiliary => None,
        };
        auxiliary_at = (facts.trigger == Trigger::Auxiliary).then_some(facts.at);
        all.extend(judge(facts, pressed_at, &trail.lines));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::Field;

    /// The progress of the last of these, each with one request.
    fn progress(moments: &[(Trigger, bool, RequestFacts)]) -> Option<Progress> {
        let submissions = moments.iter().cloned().zip(1..).map(|((trigger, had_token, request), at)| SubmissionFacts {
            at: f64::from(at),
            form: FormFacts { fields: vec![Field { value: 1, ..Field::default() }], ..FormFacts::default() },
            trigger,
            had_token,
            requests: vec![request],
            ..SubmissionFacts::default()
        });
        let all = judge_all(&TrailFacts { submissions: submissions.collect(), ..TrailFacts::default() });
        all.last().filter(|last| last.id == moments.len() as i64).map(|last| last.progress)
    }

    fn post(address: &str, has_values: bool, has_answer: bool) -> RequestFacts {
        let base = RequestFacts { has_body: true, same_site: true, ..RequestFacts::default() };
        RequestFacts {
            address: address.into(),
            fields: has_values.then_some(1).into_iter().collect(),
            has_answer,
            ..base
        }
    }

    #[test]
    fn after_a_press_only_the_captchas_traffic_and_validation_are_not_the_form() {
        let pressed = |request| progress(&[(Trigger::Press, true, request)]);
        assert_eq!(pressed(post("/signup", true, true)), Some(Progress::Answered));
        assert_eq!(pressed(RequestFacts { pending: true, ..post("/signup", true, false) }), Some(Progress::InFlight));
        assert_eq!(pressed(post("/rpc", false, false)), Some(Progress::Unclear));
        assert_eq!(
            pressed(RequestFacts { delay_ms: 90_000.0, ..post("/signup", true, false) }),
            Some(Progress::Unclear)
        );
        for request in [post("/captcha/new", false, false), post("/check", false, true), post("/validate", true, true)]
        {
            assert_eq!(pressed(request), Some(Progress::Pressed));
        }
        assert_eq!(pressed(RequestFacts { same_site: false, ..post("/g", false, false) }), Some(Progress::Pressed));
    }

    #[test]
    fn with_no_press_it_takes_a_token_and_the_values_or_the_browsers_own_sending() {
        let alone = |had_token, request| progress(&[(Trigger::Script, had_token, request)]);
        assert_eq!(alone(true, post("/signup", true, true)), Some(Progress::Answered));
        let native = RequestFacts { kind: RequestKind::Form, ..post("/", false, false) };
        assert_eq!(alone(false, native), Some(Progress::Answered));
        for request in [post("/verify", false, true), post("/save", true, false), post("/preview", true, true)] {
            assert_eq!(alone(true, request), None);
        }
        assert_eq!(alone(false, post("/live", true, true)), None);
    }

    #[test]
    fn a_script_that_reads_the_form_later_still_follows_the_press() {
        let press = (Trigger::Press, false, post("/validate", true, false));
        assert_eq!(progress(&[press, (Trigger::Script, false, post("/save", true, false))]), Some(Progress::Answered));
    }

    #[test]
    fn a_button_that_does_not_commit_sends_nothing() {
        let native = RequestFacts { kind: RequestKind::Form, ..post("/", true, true) };
        assert_eq!(progress(&[(Trigger::Auxiliary, true, native)]), None);
        assert_eq!(progress(&[(Trigger::Button, false, post("/quote", true, false))]), None);
        assert_eq!(progress(&[(Trigger::Button, false, post("/quote", true, true))]), Some(Progress::Answered));
    }
}
