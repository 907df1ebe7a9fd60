//! A simulated tab, and what a probe reports of it.

use captcha_gate::detect::{Detection, DetectionKind, Proof, Readiness, Reason, Relation, Starts, WidgetState};
use captcha_gate::{Reading, TabId, Widget};

pub const TABS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Plain,
    Blank,
    Loading,
    PartlyRead,
    ErrorPage,
    /// It shows something to operate.
    Wall,
    /// It may clear by itself.
    SilentWall,
    Queue,
    RateLimit,
    Refusal,
}

impl Content {
    pub fn is_wall(self) -> bool {
        matches!(self, Self::Wall | Self::SilentWall)
    }

    pub fn stops_acts(self) -> bool {
        self.is_wall() || matches!(self, Self::Queue | Self::RateLimit | Self::Refusal)
    }
}

/// A form's widget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Captcha {
    pub starts: Starts,
    pub proof: Proof,
    pub state: WidgetState,
    pub in_view: bool,
    pub hidden: bool,
    pub focused: bool,
    /// Rises with each token and each keystroke.
    pub mark: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Touch {
    /// A person or the widget itself gets the answer.
    Solve,
    Become(WidgetState),
    LeaveField,
    Scroll,
    Hide,
}

impl Captcha {
    pub fn touch(&mut self, touch: Touch) {
        match (touch, self.proof) {
            (Touch::Solve, Proof::Token) => {
                self.state = WidgetState::Solved;
                self.mark += 1;
            }
            (Touch::Solve, Proof::Typed) => {
                self.state = WidgetState::Typed;
                self.focused = true;
                self.mark += 1;
            }
            (Touch::Become(state), Proof::Token) => self.state = state,
            (Touch::Solve | Touch::Become(_), _) => {}
            (Touch::LeaveField, _) => self.focused = false,
            (Touch::Scroll, _) => self.in_view = !self.in_view,
            (Touch::Hide, _) => self.hidden = !self.hidden,
        }
    }

    pub fn shown_mark(&self) -> Option<u32> {
        matches!(self.state, WidgetState::Solved | WidgetState::Typed).then_some(self.mark)
    }

    fn widget(&self, element: usize) -> Widget {
        let provider = match self.proof {
            Proof::Token => "altcha",
            Proof::Typed => "picture",
            Proof::None => "slider",
        };
        Widget {
            puzzle: None,
            provider: provider.to_string().into(),
            solved: self.state == WidgetState::Solved,
            in_view: self.in_view && !self.hidden,
            hidden: self.hidden,
            token_mark: self.shown_mark().map(|mark| mark + 1_000 * element as u32),
            state: self.state,
            starts: self.starts,
            proof: self.proof,
            focused: self.focused,
            sent: false,
            element: Some(element as u32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    None,
    /// The probe doesn't find it.
    Lost,
    /// The probe doesn't find it, and the tool can only fill.
    LostField,
    /// Its relation to the widget with this index. It is elsewhere for any other.
    At(usize, Relation),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub document: u32,
    pub content: Content,
    /// They show only while the content is `Plain`.
    pub captchas: Vec<Captcha>,
    pub closed: bool,
}

impl Page {
    pub fn visible_captchas(&self) -> &[Captcha] {
        if self.content == Content::Plain && !self.closed { &self.captchas } else { &[] }
    }

    pub fn report(&self, tab: usize, targets: &[(u64, Target)]) -> Reading {
        let id = Some(TabId::new(TABS[tab]));
        if self.closed {
            return Reading { tab: id, closed: true, live: true, readiness: Readiness::Blank, ..Reading::default() };
        }
        let captchas = self.visible_captchas();
        let widgets: Vec<Widget> = captchas.iter().enumerate().map(|(at, captcha)| captcha.widget(at)).collect();
        let relations = |(call, target): &(u64, Target)| {
            let Target::At(index, relation) = *target else { return None };
            Some((
                *call,
                (0..captchas.len()).map(|at| if at == index { relation } else { Relation::Elsewhere }).collect(),
            ))
        };
        let url = format!("https://{}.test/", TABS[tab]);
        Reading {
            detection: self.detection(&widgets),
            widgets,
            live: true,
            readiness: match self.content {
                Content::Blank => Readiness::Blank,
                Content::Loading => Readiness::Loading,
                Content::PartlyRead => Readiness::Partial,
                Content::ErrorPage => Readiness::ErrorPage,
                _ => Readiness::Read,
            },
            blank: matches!(self.content, Content::Blank | Content::Loading),
            automatic: matches!(self.content, Content::SilentWall | Content::Queue),
            tab: id,
            document: Some(self.document),
            targets: targets.iter().filter_map(relations).collect(),
            address: Some(url.clone()),
            url: Some(url),
            ..Reading::default()
        }
    }

    fn detection(&self, widgets: &[Widget]) -> Detection {
        let (kind, reason, provider) = match (self.content, widgets.iter().find(|widget| !widget.hidden)) {
            (Content::Wall | Content::SilentWall, _) => (DetectionKind::Challenge, None, "cloudflare"),
            (Content::Queue, _) => (DetectionKind::Challenge, Some(Reason::Queue), "cloudflare"),
            (Content::RateLimit, _) => (DetectionKind::Blocked, Some(Reason::RateLimit), "cloudflare"),
            (Content::Refusal, _) => (DetectionKind::Blocked, None, "cloudflare"),
            (_, Some(widget)) => (DetectionKind::Widget, None, widget.provider.name()),
            (_, None) => return Detection::default(),
        };
        Detection {
            kind,
            reason,
            detected: true,
            provider: Some(provider.into()),
            confidence: 1.0,
            ..Detection::default()
        }
    }
}
