//! A site with one form, what its server receives, and what a probe reports of it.

use crate::documents::{altcha, document};
use captcha_gate::detect::{DetectionKind, Proof, WidgetState};
use captcha_gate::*;

const FORM: u32 = 7;

#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub proof: Proof,
    /// A script sends the form, and shows the answer in the same document.
    pub in_place: bool,
    /// The widget sends the form this long after its token.
    pub sends_itself_ms: Option<Ms>,
    /// The form has no captcha until it has been sent once.
    pub captcha_comes_late: bool,
    pub names_error: bool,
    /// It refuses the password, whatever the captcha's answer is.
    pub refuses_password: bool,
    pub answers_in_ms: Ms,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    Form,
    Thanks,
    /// It has another form, with a button of the same name.
    Account,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub mark: u32,
    pub is_right: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Received {
    pub by_agent: bool,
    pub answer: Option<Answer>,
    pub had_captcha: bool,
    /// It had the agent's values.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Site {
    design: Design,
    pub page: Page,
    pub received: Vec<Received>,
    document: u32,
    has_captcha: bool,
    answer: Option<Answer>,
    marks: u32,
    /// A name and a password. 1 is the agent's value.
    values: [u32; 2],
    trail: Trail,
    responds_at: Option<Ms>,
    sends_itself_at: Option<Ms>,
}

impl Received {
    pub fn passes_captcha(&self) -> bool {
        self.answer.is_some_and(|answer| answer.is_right)
    }
}

impl Site {
    /// The agent has filled in the form.
    pub fn new(design: Design) -> Self {
        Self {
            design,
            page: Page::Form,
            received: Vec::new(),
            document: 1,
            has_captcha: !design.captcha_comes_late,
            answer: None,
            marks: 0,
            values: [1, 1],
            trail: Trail::default(),
            responds_at: None,
            sends_itself_at: None,
        }
    }

    pub fn shows_captcha(&self) -> bool {
        self.page == Page::Form && self.has_captcha
    }

    pub fn is_sending(&self) -> bool {
        self.responds_at.is_some()
    }

    pub fn answer(&mut self, is_right: bool, now: Ms) {
        self.marks += 1;
        self.answer = Some(Answer { mark: self.marks, is_right });
        self.trail.touches += 1;
        self.sends_itself_at = self.design.sends_itself_ms.map(|ms| now + ms);
    }

    pub fn has_answer(&self) -> bool {
        self.answer.is_some()
    }

    pub fn change_name(&mut self) {
        self.values[0] = 2;
    }

    pub fn refill(&mut self) -> bool {
        self.values = [1, 1];
        self.page == Page::Form
    }

    pub fn reload(&mut self) {
        self.load(Page::Form);
        self.values = [0, 0];
    }

    pub fn follow_link(&mut self) {
        self.trail.departures += 1;
        self.load(Page::Account);
    }

    fn load(&mut self, page: Page) {
        (self.page, self.answer, self.sends_itself_at) = (page, None, None);
        self.document += 1;
        self.trail.submissions.iter_mut().for_each(|sent| (sent.in_document, sent.signs) = (false, Signs::default()));
    }

    pub fn send(&mut self, by_agent: bool, now: Ms) {
        let Self { answer, has_captcha: had_captcha, .. } = *self;
        self.received.push(Received { by_agent, answer, had_captcha, is_whole: self.values == [1, 1] });
        self.trail.submissions.push(Submission {
            id: self.received.len() as i64,
            form: Form { widgets: Vec::new(), ..self.form() },
            had_captcha,
            in_document: true,
            progress: Progress::InFlight,
            is_busy: true,
            answers: answer.iter().map(|answer| answer.mark).collect(),
            ..Submission::default()
        });
        (self.responds_at, self.sends_itself_at) = (Some(now + self.design.answers_in_ms), None);
    }

    pub fn next_change(&self) -> Option<Ms> {
        self.responds_at.or(self.sends_itself_at)
    }

    pub fn change(&mut self, now: Ms) {
        if self.responds_at.take().is_none() {
            return self.send(false, now);
        }
        let Design { in_place, names_error, refuses_password, .. } = self.design;
        let Received { had_captcha, .. } = *self.received.last().unwrap();
        let passes_captcha = self.received.last().unwrap().passes_captcha();
        let is_accepted = passes_captcha && !refuses_password;
        if !in_place {
            self.load(Page::Form);
            self.values[1] = 0;
        }
        self.page = if is_accepted { Page::Thanks } else { Page::Form };
        self.has_captcha = true;
        let sent = self.trail.submissions.last_mut().unwrap();
        (sent.progress, sent.is_busy, sent.is_posted_back) = (Progress::Answered, false, !in_place && !is_accepted);
        // A refusal in place that says nothing can't be told from a success.
        let shows_error = !passes_captcha && had_captcha && (names_error || in_place);
        sent.signs = Signs {
            captcha_error: shows_error.then_some(if names_error { CaptchaError::Named } else { CaptchaError::Marked }),
            other_outcome: passes_captcha,
            news: if passes_captcha { News::More } else { News::Nothing },
        };
    }

    fn form(&self) -> Form {
        let kinds = [FieldKind::Text, FieldKind::Password];
        let fields = (0..2).map(|at| Field { key: at as u32, kind: kinds[at], value: self.values[at] }).collect();
        let widgets = if self.has_captcha { vec![1] } else { Vec::new() };
        Form { element: FORM, place: 1, fields, widgets, ..Form::default() }
    }

    pub fn reading(&self) -> Reading {
        let proof = self.design.proof;
        let state = match (self.answer, proof) {
            (None, _) => WidgetState::Unsolved,
            (_, Proof::Typed) => WidgetState::Typed,
            _ => WidgetState::Solved,
        };
        let token_mark = self.answer.map(|answer| answer.mark);
        let widget = Widget { proof, state, solved: state == WidgetState::Solved, token_mark, ..altcha(1) };
        let kind = if self.shows_captcha() { DetectionKind::Widget } else { DetectionKind::None };
        let url = Some(format!("https://shop.test/{:?}", self.page));
        Reading {
            widgets: if self.shows_captcha() { vec![widget] } else { Vec::new() },
            forms: match self.page {
                Page::Form if self.has_captcha => vec![self.form()],
                Page::Account => vec![Form { element: FORM, place: 2, ..Form::default() }],
                _ => Vec::new(),
            },
            trail: Some(self.trail.clone()),
            address: url.clone(),
            url,
            ..document(self.document, kind)
        }
    }
}
