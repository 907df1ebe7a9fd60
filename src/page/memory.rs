//! Compares each reading with those before it: tokens age, and captchas are seen to go.

use super::reading::Reading;
use super::status::PageStatus;
use crate::detect::{DetectionKind, Rules};
use crate::formats::state as stored;
use crate::model::{Ms, Presence, Provider};

#[derive(Clone, Debug, PartialEq)]
struct Unsolved {
    provider: Provider,
    wall: bool,
    seen_at: Ms,
    /// A solver has since reported a success, which accounts for this captcha's going.
    solved_at: Option<Ms>,
}

/// A captcha that went or gained its token. That ends the solves of it that began by `begun_by`.
#[derive(Debug, PartialEq)]
pub struct GoneCaptcha {
    pub provider: Provider,
    pub begun_by: Ms,
}

#[derive(Clone, Debug, PartialEq)]
struct Token {
    provider: Provider,
    mark: Option<u32>,
    since: Ms,
}

pub struct ReviewTiming {
    pub now: Ms,
    /// The page was watched since the last reading, so what changed did so just now.
    pub watched: bool,
    /// How long a captcha must stay away from a settled page, and from an unsettled one.
    pub confirm_ms: Ms,
    pub unsettled_ms: Ms,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageMemory {
    /// The last reading that succeeded.
    reading: Option<Reading>,
    /// The latest one did not.
    failed: bool,
    /// When the latest one began.
    read_at: Ms,
    unsolved: Vec<Unsolved>,
    tokens: Vec<Token>,
    gone_since: Option<Ms>,
}

impl PageMemory {
    pub fn reading(&self) -> Option<&Reading> {
        self.reading.as_ref()
    }

    pub fn read_at(&self) -> Ms {
        self.read_at
    }

    pub fn address(&self) -> Option<&str> {
        self.reading.as_ref()?.address.as_deref()
    }

    pub fn was_read(&self) -> bool {
        self.reading.is_some() || self.failed
    }

    /// A captcha was there when the page could last be read.
    pub fn is_unreadable_with_captcha(&self) -> bool {
        self.failed && !self.unsolved.is_empty()
    }

    pub fn unsolved_providers(&self) -> impl Iterator<Item = &Provider> {
        self.unsolved.iter().map(|captcha| &captcha.provider)
    }

    pub fn store(&mut self, reading: Reading, taken_at: Ms) {
        if reading.address.as_deref() != self.address() {
            self.tokens.clear();
        }
        self.reading = Some(reading);
        self.failed = false;
        self.read_at = taken_at;
    }

    pub fn fail(&mut self, taken_at: Ms) {
        self.failed = true;
        self.gone_since = None;
        self.read_at = taken_at;
    }

    pub fn note_success(&mut self, provider: &Provider, now: Ms) {
        // Without a mark, a new token cannot be told from the old one, so the solver's word renews it.
        self.tokens.retain(|token| token.mark.is_some() || !token.provider.may_be(provider));
        for captcha in self.unsolved.iter_mut().filter(|captcha| captcha.provider.may_be(provider)) {
            captcha.solved_at.get_or_insert(now);
        }
    }

    /// Judges the latest reading.
    pub fn review(&mut self, timing: &ReviewTiming, rules: &Rules) -> (PageStatus, Vec<GoneCaptcha>) {
        if self.failed {
            return (PageStatus::Unknown, Vec::new());
        }
        let Some(reading) = &self.reading else { return (PageStatus::Unchecked, Vec::new()) };
        let now = timing.now;
        let mut tokens = Vec::new();
        let mut unsolved = Vec::new();
        let mut add_unsolved = |provider: &Provider, wall| {
            unsolved.push(Unsolved { provider: provider.clone(), wall, seen_at: now, solved_at: None });
        };
        let mut status = PageStatus::Clear { token: !reading.widgets.is_empty() };
        for widget in &reading.widgets {
            let provider = &widget.provider;
            let mut expired = false;
            if widget.solved {
                let known = self.tokens.iter().find(|old| old.provider.is(provider) && old.mark == widget.token_mark);
                let since = known.map_or(now, |token| token.since);
                tokens.push(Token { provider: provider.clone(), mark: widget.token_mark, since });
                expired = rules.token_lifetime_ms(provider.id()).is_some_and(|life| now - since >= Ms::from(life));
            }
            if !widget.solved || expired {
                add_unsolved(provider, false);
                if !status.is_in_the_way() {
                    status = PageStatus::Widget { provider: provider.clone(), in_view: widget.in_view, expired };
                }
            }
        }
        match reading.detection.kind {
            DetectionKind::Challenge if reading.detection.detected => status = PageStatus::Wall(reading.provider()),
            DetectionKind::Blocked if reading.detection.detected => status = PageStatus::Refused(reading.provider()),
            _ => {}
        }
        if let PageStatus::Wall(provider) | PageStatus::Refused(provider) = &status {
            add_unsolved(provider, true);
        }
        if reading.unsettled && status == (PageStatus::Clear { token: false }) {
            status = PageStatus::Unknown;
        }
        let stay_away_ms = if reading.unsettled { timing.unsettled_ms } else { timing.confirm_ms };
        self.tokens = tokens;

        let all_have_tokens = self.unsolved.iter().all(|old| !old.wall && self.has_token(&old.provider));
        if unsolved.is_empty() && !all_have_tokens {
            let until = *self.gone_since.get_or_insert(now) + stay_away_ms;
            if now < until {
                return (PageStatus::Settling { until }, Vec::new());
            }
        }
        if status == PageStatus::Unknown {
            return (status, Vec::new());
        }
        let gone = self.gone_captchas(&unsolved, timing.watched);
        self.unsolved = unsolved;
        self.gone_since = None;
        (status, gone)
    }

    fn has_token(&self, provider: &Provider) -> bool {
        self.tokens.iter().any(|token| token.provider.is(provider))
    }

    fn gone_captchas(&self, unsolved_now: &[Unsolved], watched: bool) -> Vec<GoneCaptcha> {
        let remains = |old: &&Unsolved| unsolved_now.iter().any(|new| new.wall || new.provider.may_be(&old.provider));
        let gone = self.unsolved.iter().filter(|old| !remains(old)).map(|old| {
            let noticed = if watched || self.has_token(&old.provider) { self.read_at } else { old.seen_at };
            GoneCaptcha {
                // A wall may embed any provider's widget.
                provider: if old.wall { Provider::UNNAMED } else { old.provider.clone() },
                begun_by: noticed.min(old.solved_at.unwrap_or(noticed)),
            }
        });
        gone.collect()
    }

    /// `has_seen` says that this episode's captcha has shown on the page, whatever the solver calls it.
    pub fn presence(&self, status: &PageStatus, provider: &Provider, rules: &Rules, has_seen: bool) -> Presence {
        let reading = match (status, &self.reading) {
            (PageStatus::Unchecked, _) => return Presence::Blind,
            (PageStatus::Clear { .. } | PageStatus::Widget { in_view: false, .. }, Some(reading)) => reading,
            _ => return Presence::Unresolved,
        };
        let outside_table = reading.live && !has_seen && provider.is_named() && !rules.knows(provider.id());
        if self.unsolved.iter().any(|captcha| captcha.provider.may_be(provider)) {
            Presence::Unresolved
        } else if outside_table || reading.blind_to.iter().any(|blind| blind.is(provider)) {
            Presence::Blind
        } else if self.has_token(provider) {
            Presence::Token
        } else {
            Presence::Absent
        }
    }

    pub fn save(&self) -> stored::Page {
        let unsolved = self.unsolved.iter().map(|captcha| stored::Unsolved {
            provider: captcha.provider.clone(),
            wall: captcha.wall,
            seen_at: captcha.seen_at,
            solved_at: captcha.solved_at,
        });
        let token =
            |token: &Token| stored::Token { provider: token.provider.clone(), mark: token.mark, since: token.since };
        stored::Page {
            view: self.reading.as_ref().map(Into::into),
            failed: self.failed,
            unsolved: unsolved.collect(),
            tokens: self.tokens.iter().map(token).collect(),
            gone_since: self.gone_since,
        }
    }

    pub fn restore(page: stored::Page, read_at: Ms) -> Self {
        let unsolved = page.unsolved.into_iter().map(|captcha| Unsolved {
            provider: captcha.provider,
            wall: captcha.wall,
            seen_at: captcha.seen_at,
            solved_at: captcha.solved_at,
        });
        let token = |token: stored::Token| Token { provider: token.provider, mark: token.mark, since: token.since };
        Self {
            reading: page.view.map(Into::into),
            failed: page.failed,
            read_at,
            unsolved: unsolved.collect(),
            tokens: page.tokens.into_iter().map(token).collect(),
            gone_since: page.gone_since,
        }
    }
}
