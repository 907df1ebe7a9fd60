//! Words a tab's pages and episodes as trace entries, each time that they change.

use super::handoff::Handoff;
use super::situation::Situation;
use crate::address::host;
use crate::detect::DetectionKind;
use crate::formats::trace::{Entry, EpisodeEntry, PageEntry, Resolver};
use crate::formats::verification::{Checkpoint, Verification};
use crate::message;
use crate::model::{Basis, EpisodeEnd, HandledBy, Presence};
use crate::page::PageStatus;

#[derive(Clone, Debug, Default)]
pub struct TabTrace {
    page: Option<PageEntry>,
    episode: Option<EpisodeEntry>,
}

fn kind_of(status: &PageStatus) -> DetectionKind {
    match status {
        _ if status.is_covered() => DetectionKind::Challenge,
        _ if status.is_refusal() => DetectionKind::Blocked,
        PageStatus::Widget(_) => DetectionKind::Widget,
        _ => DetectionKind::None,
    }
}

fn host_of(situation: &Situation) -> Option<String> {
    situation.page.address().and_then(host).map(String::from)
}

impl TabTrace {
    pub fn page(&mut self, situation: &Situation) -> Option<Entry> {
        let Situation { status, .. } = *situation;
        let is_blind = |provider| situation.presence(status, provider) == Presence::Blind;
        let entry = PageEntry {
            tab: situation.tab.cloned(),
            state: status.state(),
            kind: kind_of(status),
            provider: status.provider().filter(|provider| provider.is_named()).map(|provider| provider.id().into()),
            blind: status.is_known() && situation.holds.newest_provider().is_some_and(is_blind),
            host: host_of(situation),
        };
        (self.page.replace(entry.clone()).as_ref() != Some(&entry)).then_some(Entry::Page(entry))
    }

    /// An episode keeps the site and the captcha that the page first showed.
    pub fn episode(&mut self, number: u64, situation: &Situation) -> Option<Entry> {
        let known = self.episode.as_ref().filter(|entry| entry.episode == number);
        let is_shown = situation.status.stops_acts();
        if known.is_some_and(|entry| entry.kind != DetectionKind::None || (!is_shown && entry.host.is_some())) {
            return None;
        }
        let entry = EpisodeEntry {
            episode: number,
            tab: situation.tab.cloned(),
            host: host_of(situation),
            provider: situation.detection().provider,
            kind: if is_shown { kind_of(situation.status) } else { DetectionKind::None },
            end: None,
            cleared_by: None,
            basis: None,
        };
        (self.episode.replace(entry.clone()).as_ref() != Some(&entry)).then_some(Entry::Episode(entry))
    }

    pub fn episode_end(
        &mut self,
        number: u64,
        why: EpisodeEnd,
        basis: Option<Basis>,
        situation: &Situation,
    ) -> Option<Entry> {
        if self.episode.as_ref().is_none_or(|entry| entry.episode != number) {
            self.episode(number, situation);
        }
        let handoff = situation.handoff();
        let is_untouched = situation.episode.is_some_and(|episode| episode.is_untouched_wall(situation.page));
        let resolver = match handoff.filter(|handoff| handoff.is_asked()).map(Handoff::handled_by) {
            Some(Some(HandledBy::Human)) if !is_untouched => Resolver::Person,
            Some(handled_by) if handled_by != Some(HandledBy::Human) => Resolver::Handler,
            _ if situation.holds.has_succeeded_or_runs() => Resolver::Solver,
            _ => Resolver::Nobody,
        };
        // An episode that the agent left after a block is told by that block.
        let end = match handoff.and_then(Handoff::ending) {
            Some((stop, _)) if matches!(why, EpisodeEnd::Left | EpisodeEnd::Closed) => stop.episode_end(),
            _ => why,
        };
        let is_cleared = matches!(why, EpisodeEnd::Cleared | EpisodeEnd::Answered);
        let entry = self.episode.take()?;
        let basis = basis.filter(|_| is_cleared);
        Some(Entry::Episode(EpisodeEntry {
            end: Some(end),
            cleared_by: is_cleared.then_some(resolver),
            basis,
            ..entry
        }))
    }
}

pub fn checkpoint(checkpoint: Checkpoint, episode_id: String, situation: &Situation) -> Entry {
    let reason = match checkpoint {
        Checkpoint::Detected => "A captcha was detected.",
        Checkpoint::Cleared => "The captcha was seen to clear.",
        Checkpoint::Resumed => "The agent resumed.",
        Checkpoint::Stopped(reason) => message::cause_of(reason),
    };
    let (handled_by, note) =
        situation.handoff().map(|handoff| (handoff.handled_by(), handoff.note())).unwrap_or_default();
    Entry::Verification(Verification::new(checkpoint, reason, episode_id, situation.detection(), handled_by, note))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::model::Policy;
    use crate::page::samples::*;

    #[test]
    fn a_page_is_traced_only_when_it_changes() {
        let mut trace = TabTrace::default();
        let mut is_traced =
            |reading| Scene::of(reading).judge(Policy::Wait, 0, |situation| trace.page(situation)).is_some();
        assert_eq!([wall(1), wall(2), article(3)].map(&mut is_traced), [true, false, true]);
    }

    #[test]
    fn an_episodes_end_names_the_captcha_that_began_it() {
        let mut trace = TabTrace::default();
        Scene::of(wall(1)).judge(Policy::Wait, 0, |situation| trace.episode(1, situation));
        let end = Scene::of(article(2)).judge(Policy::Wait, 0, |situation| {
            trace.episode_end(1, EpisodeEnd::Cleared, Some(Basis::Page), situation)
        });
        let Some(Entry::Episode(entry)) = end else { panic!("{end:?}") };
        assert_eq!((entry.kind, entry.cleared_by), (DetectionKind::Challenge, Some(Resolver::Nobody)));
    }
}
