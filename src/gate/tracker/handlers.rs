//! Passes between a tab's handoff and the rest of the gate.

use super::Tracker;
use crate::gate::calls::Calls;
use crate::gate::context::Context;
use crate::gate::episode::Episode;
use crate::gate::handoff::{Handoff, Sequel};
use crate::gate::io::Config;
use crate::gate::outbox::Outbox;
use crate::gate::quota::Quota;
use crate::model::{Answer, EpisodeEnd, HandledBy, Job, Ms, ReasonCode, Reply, Settings, Stop};

impl Tracker {
    /// Tells a person whose Done the page contradicts, and ends a turn whose time is up. True if it did the latter.
    pub(super) fn follow_handler(&mut self, calls: &Calls, cx: &mut Context) -> bool {
        let situation = self.situation(calls, cx);
        if !situation.is_handed_off() || situation.is_dismissed() {
            return false;
        }
        let is_showing = situation.is_surely_not_cleared() && self.status.busy_until().is_none();
        let next = situation.has_handler_timed_out().then(|| situation.help_request(self.episode_number, cx.outbox));
        let Some(handoff) = self.episode.as_mut().map(Episode::handoff_mut) else { return false };
        if is_showing {
            handoff.refuse_done(cx.outbox);
        }
        next.map(|request| handoff.escalate(ReasonCode::WaitTimeout, request, cx.now, cx.outbox)).is_some()
    }

    /// True if the page is to be ruled on again.
    pub fn on_reply(&mut self, job: Job, reply: Reply, cx: &mut Context) -> bool {
        let request = self.situation(&Calls::default(), cx).help_request(self.episode_number, cx.outbox);
        let Some(episode) = &mut self.episode else { return false };
        match reply {
            Reply::Done | Reply::Working => episode.note_work(),
            // A handler that asks a person returns before their work is over.
            Reply::Answer(Answer { handled_by: Some(HandledBy::Human), .. }) => {}
            Reply::Answer(_) => self.page.note_finished(cx.now),
            _ => {}
        }
        let handoff = episode.handoff_mut();
        let abort = match handoff.on_reply(job, reply, request, cx.now, cx.outbox) {
            Sequel::Nothing => return false,
            Sequel::RuleAgain => None,
            Sequel::NewSession => reset_session(handoff, cx.quota, cx.config, cx.now, cx.outbox).err(),
            Sequel::Abort(reason) => Some(reason),
        };
        if let Some(stop) = abort.map(Stop::abort) {
            handoff.end(stop, EpisodeEnd::Aborted, cx.now, cx.outbox);
            *cx.pending_stop = Some(stop);
        }
        true
    }

    pub fn verify(&mut self, settings: &Settings, now: Ms, outbox: &mut Outbox) {
        if let Some(episode) = &mut self.episode {
            episode.handoff_mut().verify(settings, now, outbox);
        }
    }
}

fn reset_session(
    handoff: &mut Handoff,
    quota: &mut Quota,
    config: &Config,
    now: Ms,
    outbox: &mut Outbox,
) -> Result<(), ReasonCode> {
    if !quota.allows_reset(&config.settings) {
        return Err(ReasonCode::RetryExhausted);
    }
    if !config.handlers.can_reset {
        handoff.note_error("the action retry_new_session needs the option resetSession".into(), outbox);
        return Err(ReasonCode::RetryNewSession);
    }
    quota.count_reset();
    handoff.reset_session(now, outbox);
    Ok(())
}
