//! One click of an agent on the site's form, with a person beside it. The agent follows only the verdicts' fields.

use super::site::{Design, Page, Site};
use crate::documents::after;
use crate::json::{FUNCTION, With};
use crate::world::World;
use captcha_gate::detect::Relation;
use captcha_gate::*;
use serde_json::{Value as J, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agent {
    Script,
    /// It does as its messages say, a few times.
    Model,
}

/// What the person does, once somebody has been asked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Answer {
        is_right: bool,
    },
    TakeOver,
    Done,
    Send,
    Reload,
    FollowLink,
    ChangeName,
    /// It comes after a refusal, whatever its pause.
    LeaveDuringRefill,
}

pub struct Visit {
    pub world: World,
    pub site: Site,
    agent: Agent,
    options: J,
    /// Before each call, a gate that is restored from a snapshot takes the gate's place.
    restores: bool,
    /// Each with the pause before it. The next one is last.
    moves: Vec<(Ms, Move)>,
    moves_at: Option<Ms>,
    /// The page of each of the agent's presses.
    pub pressed_on: Vec<Page>,
    pub verdicts: Vec<Verdict>,
}

impl Visit {
    pub fn play(design: Design, agent: Agent, moves: &[(Ms, Move)]) -> Self {
        Self::play_with(json!({}), false, design, agent, moves)
    }

    pub fn play_with(options: J, restores: bool, design: Design, agent: Agent, moves: &[(Ms, Move)]) -> Self {
        let options = options.with(json!({ "handler": FUNCTION }));
        let (mut world, site) = (World::new(options.clone()), Site::new(design));
        world.show_view(site.reading());
        let moves = moves.iter().rev().copied().collect();
        let mut visit = Self {
            world,
            site,
            agent,
            options,
            restores,
            moves,
            moves_at: None,
            pressed_on: Vec::new(),
            verdicts: Vec::new(),
        };
        match agent {
            Agent::Script => visit.perform(false),
            Agent::Model => visit.follow_messages(),
        }
        visit
    }

    pub fn last(&self) -> &Verdict {
        self.verdicts.last().unwrap()
    }

    /// The same steps as `perform` in the package.
    fn perform(&mut self, is_repeat: bool) {
        assert!(self.verdicts.len() < 500, "the action is repeated without end");
        let manner = Manner { can_repeat: self.agent == Agent::Script, is_repeat, ..Manner::default() };
        let request = Request { manner, by_model: self.agent == Agent::Model, ..Request::default() };
        let before = self.ask(Request { target: TargetKind::Other, ..request.clone() });
        match (before.decision, before.next) {
            (_, Some(NextStep::Refill)) if self.site.refill() => return self.perform_again(),
            (_, Some(NextStep::Skip)) => {}
            (Decision::Allow, _) => self.press(),
            _ => return,
        }
        if self.ask(Request { kind: after().kind, ..request }).next == Some(NextStep::Repeat) && self.site.refill() {
            if self.moves.pop_if(|(_, next)| *next == Move::LeaveDuringRefill).is_some() {
                self.site.follow_link();
            }
            self.perform_again();
        }
    }

    fn perform_again(&mut self) {
        self.world.show_view(self.site.reading());
        self.perform(true);
    }

    fn follow_messages(&mut self) {
        for _ in 0..8 {
            self.perform(false);
            let Verdict { form, reason_code, .. } = *self.last();
            let is_invited =
                matches!((form, reason_code), (Some(FormOutcome::Refused), None) | (_, Some(ReasonCode::PageChanged)));
            // It looks at the page before it fills the form in again.
            if !is_invited || self.site.is_sending() || !self.site.refill() {
                return;
            }
            self.world.show_view(self.site.reading());
            let fill = Request { target: TargetKind::Fill, by_model: true, ..Request::default() };
            if self.ask(fill).decision != Decision::Allow {
                return;
            }
        }
    }

    fn press(&mut self) {
        self.pressed_on.push(self.site.page);
        if self.site.page == Page::Form {
            self.site.send(true, self.world.now);
            // With no captcha on the page, it is the driver that waits for the site.
            if !self.site.shows_captcha() {
                self.site.change(self.world.now);
            }
            self.show();
        }
    }

    fn show(&mut self) {
        self.world.show_view(self.site.reading()).feed(Input::Changed(None));
    }

    /// Asks again for as long as it is told that the gate is still waiting.
    fn ask(&mut self, request: Request) -> Verdict {
        if self.restores && !self.world.is_probing() {
            self.world.gate = self.world.restored(self.options.clone(), 0).gate;
        }
        let call = match request.target {
            TargetKind::Other if self.site.shows_captcha() => self.world.aim(&[Relation::Sends], request.clone()),
            TargetKind::Other => self.world.aim(&[], request.clone()),
            _ => self.world.request(request.clone()),
        };
        let verdict = self.wait_for(call);
        if verdict.reason_code == Some(ReasonCode::StillWaiting) { self.ask(request) } else { verdict }
    }

    fn wait_for(&mut self, call: u64) -> Verdict {
        loop {
            if let Some((_, verdict)) = self.world.verdicts.get(&call) {
                self.verdicts.push(verdict.clone());
                return verdict.clone();
            }
            let (is_asked, is_free) = (self.is_asked(), !self.site.is_sending());
            // The person waits for the site, and leaves when nobody is asked.
            let pause = self.moves.last().map(|(pause, _)| *pause).filter(|_| is_asked && is_free);
            self.moves_at = pause.map(|pause| self.moves_at.unwrap_or(self.world.now + pause));
            let next = self.moves_at.into_iter().chain(self.site.next_change()).min();
            if self.world.advance(next.unwrap_or(Ms::MAX)) {
                continue;
            }
            self.world.now = next.expect("a call waits with no deadline");
            if next == self.site.next_change() {
                self.site.change(self.world.now);
            } else {
                self.make_move();
            }
            self.show();
        }
    }

    /// A person at the browser's window may also act in the moments after their handoff has ended.
    fn is_asked(&self) -> bool {
        let asked = self.world.asked();
        let is_between_attempts = self.site.shows_captcha() && self.world.attempts.len() >= asked.len();
        asked.last().is_some_and(|ask| ask.stopped.is_none() || !is_between_attempts)
    }

    fn make_move(&mut self) {
        let (now, site) = (self.world.now, &mut self.site);
        self.moves_at = None;
        match self.moves.pop().unwrap().1 {
            _ if site.page != Page::Form => {}
            Move::Answer { is_right } => site.answer(is_right, now),
            Move::TakeOver => _ = self.world.reply(Reply::Working),
            Move::Done => _ = self.world.reply(Reply::Done),
            Move::Send if site.has_answer() => site.send(false, now),
            Move::Send => {}
            Move::Reload => site.reload(),
            Move::FollowLink | Move::LeaveDuringRefill => site.follow_link(),
            Move::ChangeName => site.change_name(),
        }
    }
}
