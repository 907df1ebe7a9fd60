//! Matches a replayed gate's jobs with the recorded gate's, by role and order, so that each gets the recorded answers.

use super::SLACK_MS;
use super::moment::Role;
use crate::model::{Job, Ms, Reply, TabId};

/// A gate runs a few jobs for each tab. More than this are open only in a damaged trace.
const MAX_OPEN: usize = 1_024;
const MAX_REPLIES: usize = 16;

struct Replayed {
    job: Job,
    role: Role,
    since: Ms,
    partner: Option<Job>,
}

pub struct Recorded {
    job: Job,
    pub role: Role,
    pub since: Ms,
    is_matched: bool,
    /// What a handler replied before the replayed gate asked it.
    early_replies: Vec<Reply>,
}

/// A handler that both gates have now asked.
pub struct Match {
    pub job: Job,
    pub early_replies: Vec<Reply>,
    pub is_at_another_time: bool,
}

#[derive(Default)]
pub struct Jobs {
    replayed: Vec<Replayed>,
    recorded: Vec<Recorded>,
}

const fn is_handler(role: &Role) -> bool {
    matches!(role, Role::Ask { .. } | Role::Reset)
}

impl Jobs {
    pub fn start(&mut self, job: Job, role: Role, now: Ms) {
        self.replayed.push(Replayed { job, role, since: now, partner: None });
    }

    pub fn end(&mut self, job: Job) {
        self.replayed.retain(|open| open.job != job);
    }

    pub fn start_recorded(&mut self, job: Job, role: Role, now: Ms) {
        if self.recorded.len() < MAX_OPEN {
            self.recorded.push(Recorded { job, role, since: now, is_matched: false, early_replies: Vec::new() });
        }
    }

    /// A probe or a `verify` that the replayed gate still wants is left to be matched again.
    pub fn end_recorded(&mut self, job: Job) -> Option<Recorded> {
        if let Some(open) = self.replayed.iter_mut().find(|open| open.partner == Some(job) && !is_handler(&open.role)) {
            open.partner = None;
        }
        let index = self.recorded.iter().position(|open| open.job == job)?;
        Some(self.recorded.remove(index))
    }

    pub fn end_unmatched_recorded(&mut self) {
        self.recorded.retain(|open| self.replayed.iter().any(|replayed| replayed.partner == Some(open.job)));
    }

    /// Matches what can be matched, and gives the new matches of handlers.
    pub fn match_up(&mut self) -> Vec<Match> {
        let mut matches = Vec::new();
        // Two probes that name no tab may run at once.
        let mut taken: Vec<Job> = self.replayed.iter().filter_map(|open| open.partner).collect();
        for open in self.replayed.iter_mut().filter(|open| open.partner.is_none()) {
            let is_free = |recorded: &Recorded| !recorded.is_matched && !taken.contains(&recorded.job);
            let fits = |recorded: &&mut Recorded| recorded.role == open.role && is_free(recorded);
            let Some(recorded) = self.recorded.iter_mut().find(fits) else { continue };
            taken.push(recorded.job);
            open.partner = Some(recorded.job);
            // A recorded probe also answers the next probe, if the first one is cancelled.
            recorded.is_matched = is_handler(&open.role);
            if recorded.is_matched {
                let is_at_another_time = (open.since - recorded.since).abs() > SLACK_MS;
                let early_replies = std::mem::take(&mut recorded.early_replies);
                matches.push(Match { job: open.job, early_replies, is_at_another_time });
            }
        }
        matches
    }

    /// The replayed job that gets a recorded job's answers.
    pub fn partner_of(&self, recorded: Job) -> Option<Job> {
        self.replayed.iter().find(|open| open.partner == Some(recorded)).map(|open| open.job)
    }

    pub fn recorded_role(&self, job: Job) -> Option<&Role> {
        self.recorded.iter().find(|open| open.job == job).map(|open| &open.role)
    }

    pub fn is_open(&self, job: Job) -> bool {
        self.replayed.iter().any(|open| open.job == job)
    }

    pub fn keep_for_later(&mut self, recorded: Job, reply: Reply) {
        let open = self.recorded.iter_mut().find(|open| open.job == recorded);
        if let Some(open) = open.filter(|open| open.early_replies.len() < MAX_REPLIES) {
            open.early_replies.push(reply);
        }
    }

    /// The role of the newest job that fits and has no recorded job yet.
    pub fn unmatched_role(&self, fits: impl Fn(&Role) -> bool) -> Option<Role> {
        self.replayed.iter().rfind(|open| open.partner.is_none() && fits(&open.role)).map(|open| open.role.clone())
    }

    /// The probes that no recorded probe will answer, and their tabs.
    pub fn unmatched_probes(&self) -> Vec<(Job, Option<TabId>)> {
        let unmatched = |open: &Replayed| match &open.role {
            Role::Probe { tab } if open.partner.is_none() => Some((open.job, tab.clone())),
            _ => None,
        };
        self.replayed.iter().filter_map(unmatched).collect()
    }

    pub fn unmatched_refreshes(&self) -> Vec<Job> {
        let unmatched = self.replayed.iter().filter(|open| open.role == Role::Refresh && open.partner.is_none());
        unmatched.map(|open| open.job).collect()
    }

    pub fn has_matched_probe(&self) -> bool {
        self.replayed.iter().any(|open| matches!(open.role, Role::Probe { .. }) && open.partner.is_some())
    }

    /// The replayed gate has a handler at work of which the recording knows nothing.
    pub fn has_unrecorded_handler(&self, now: Ms) -> bool {
        self.replayed.iter().any(|open| is_handler(&open.role) && open.partner.is_none() && now - open.since > SLACK_MS)
    }

    /// Since when the recorded gate has had a handler at work that the replayed gate has not.
    pub fn handler_only_in_recording(&self) -> Option<Ms> {
        let is_alone = |open: &&Recorded| is_handler(&open.role) && self.partner_of(open.job).is_none();
        self.recorded.iter().find(is_alone).map(|open| open.since)
    }
}
