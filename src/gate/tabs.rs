//! The tabs that calls and reports have named.

use super::prober::Probe;
use super::tab::Tab;
use crate::formats::snapshot::MAX_TABS;
use crate::formats::state as stored;
use crate::model::{Job, Ms, TabId, TabKey};
use crate::page::Reading;

/// A tab's place in the list. It holds until a tab is selected or removed.
pub type TabIndex = usize;

/// Where a probe's reading goes.
pub enum Route {
    To(TabIndex),
    /// The probe asked for one tab, and read another.
    WrongTab,
    /// The tab that it names is being read already.
    Superseded,
    /// The same, and this is that tab's first reading, which shows what was there before the next.
    Earlier(TabIndex),
}

/// Never empty, and in the order of use: the agent's tab is the last.
#[derive(Clone, Debug)]
pub struct Tabs(Vec<Tab>);

impl Default for Tabs {
    fn default() -> Self {
        Self(vec![Tab::default()])
    }
}

impl Tabs {
    pub fn iter(&self) -> impl Iterator<Item = &Tab> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Tab> {
        self.0.iter_mut()
    }

    /// Those that an event about `key` concerns. A tab with no id may be any.
    pub fn concerned(&mut self, key: Option<TabKey>) -> impl Iterator<Item = &mut Tab> {
        self.iter_mut().filter(move |tab| key.is_none() || tab.id().is_none_or(|id| Some(id.key()) == key))
    }

    pub fn indexes(&self) -> std::ops::Range<TabIndex> {
        0..self.0.len()
    }

    pub fn get_mut(&mut self, index: TabIndex) -> Option<&mut Tab> {
        self.0.get_mut(index)
    }

    pub fn current(&self) -> TabIndex {
        self.0.len() - 1
    }

    /// Makes the named tab the agent's. The first id names the tab that has had none, unless a probe is to tell which that is.
    pub fn select(&mut self, id: Option<&TabId>) -> TabIndex {
        let Some(id) = id else { return self.current() };
        let index = self.iter().position(|tab| tab.id() == Some(id)).or(self.iter().position(Tab::takes_any_id));
        let mut tab = index.map(|index| self.0.remove(index)).unwrap_or_default();
        tab.set_id(id.clone());
        self.0.push(tab);
        self.current()
    }

    pub fn finish_probe(&mut self, job: Job) -> Option<(TabIndex, Probe)> {
        self.iter_mut().enumerate().find_map(|(index, tab)| Some((index, tab.finish_probe(job)?)))
    }

    /// A reading counts only for the tab that it names. The calls that named no tab go there with it.
    pub fn route(&mut self, mut index: TabIndex, probe: &Probe, reading: &Reading, now: Ms) -> Route {
        let named = reading.tab.as_ref();
        if let Some(id) = named.filter(|_| self.0.get(index).is_some_and(|tab| tab.id().is_none())) {
            match self.0.iter().position(|tab| tab.id() == Some(id)) {
                Some(namesake) => return self.hand_over(index, namesake, now),
                None => self.get_mut(index).into_iter().for_each(|origin| origin.set_id(id.clone())),
            }
        }
        if let Some(origin) = self.get_mut(index).filter(|tab| named.is_some() && named != tab.id()) {
            if probe.is_for_tab {
                return Route::WrongTab;
            }
            let calls = origin.take_calls_seeking_tab(now);
            index = self.select(named);
            let Some(tab) = self.get_mut(index) else { return Route::Superseded };
            // This probe did not look for the targets of the calls that wait there.
            let needs_own_probe = tab.is_probing() || tab.has_targeted_call();
            tab.add_calls(calls, needs_own_probe, now);
            if needs_own_probe {
                return Route::Superseded;
            }
        }
        Route::To(index)
    }

    /// A tab with no id has turned out to be one that a call has named meanwhile.
    fn hand_over(&mut self, nameless: TabIndex, named: TabIndex, now: Ms) -> Route {
        let Ok([nameless, tab]) = self.0.get_disjoint_mut([nameless, named]) else { return Route::Superseded };
        nameless.give_way_to(tab, now);
        if tab.tracker().page().was_read() { Route::Superseded } else { Route::Earlier(named) }
    }

    /// Ids may differ from one process to the next, so a new tab takes over a restored one that showed its page. Gives
    /// the tab's index, and the id that it had in the snapshot if this reading is the first since.
    pub fn recognise(&mut self, index: TabIndex, reading: &Reading) -> (TabIndex, Option<TabKey>) {
        let Some(tab) = self.0.get(index) else { return (index, None) };
        if tab.is_restored() && tab.id() == reading.tab.as_ref() {
            let key = tab.id().map(TabId::key);
            self.iter_mut().for_each(Tab::keep_id);
            return (index, key);
        }
        let is_new = !tab.tracker().page().was_read();
        let candidates =
            self.iter().enumerate().filter(|(other, tab)| is_new && *other != index && tab.was_restored_at(reading));
        let likeliest = candidates
            .max_by_key(|(_, tab)| (!tab.tracker().page().has_replaced(reading.document), !tab.tracker().is_quiet()));
        let Some((earlier, _)) = likeliest else { return (index, None) };
        let restored = self.0.remove(earlier);
        let (index, key) = (index - usize::from(earlier < index), restored.id().map(TabId::key));
        if let Some(tab) = self.get_mut(index) {
            tab.take_over(restored);
        }
        (index, key)
    }

    /// The tab whose handoff has this job.
    pub fn asking(&self, job: Job) -> Option<TabIndex> {
        self.iter().position(|tab| tab.tracker().handoff().is_some_and(|handoff| handoff.has_job(job)))
    }

    /// Another tab on which a captcha is being waited for.
    pub fn other_waiting(&self, index: TabIndex) -> Option<TabKey> {
        let is_waiting =
            |(other, tab): &(TabIndex, &Tab)| *other != index && tab.is_active() && tab.tracker().has_seen_captcha();
        self.iter().enumerate().find(is_waiting)?.1.id().map(TabId::key)
    }

    /// A handler is at work on another tab that may be this one, since one of the two has no id.
    pub fn may_share_handler(&self, index: TabIndex) -> bool {
        let is_nameless = self.0.get(index).is_some_and(|tab| tab.id().is_none());
        let is_attended = |tab: &Tab| tab.is_active() && tab.tracker().handoff_hold().is_some();
        self.iter()
            .enumerate()
            .any(|(other, tab)| other != index && (is_nameless || tab.id().is_none()) && is_attended(tab))
    }

    /// The tab to forget, if there are too many: the one used longest ago, and a quiet one if there is any.
    pub fn surplus(&self) -> Option<TabIndex> {
        if self.0.len() <= MAX_TABS {
            return None;
        }
        let others = || self.iter().take(self.current());
        others()
            .position(|tab| !tab.is_active() && tab.tracker().is_quiet())
            .or(others().position(|tab| !tab.is_active()))
    }

    pub fn remove(&mut self, index: TabIndex) {
        if index < self.0.len() {
            self.0.remove(index);
        }
        if self.0.is_empty() {
            *self = Self::default();
        }
    }

    pub fn save(&self) -> Vec<stored::Tab> {
        self.iter().skip(self.0.len().saturating_sub(MAX_TABS)).map(Tab::save).collect()
    }

    pub fn restore(stored: Vec<stored::Tab>) -> Self {
        if stored.is_empty() { Self::default() } else { Self(stored.into_iter().map(Tab::restore).collect()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;
    use crate::model::{Policy, Request};
    use crate::page::samples::*;

    fn named(ids: impl IntoIterator<Item = impl ToString>) -> Tabs {
        let mut tabs = Tabs::default();
        ids.into_iter().for_each(|id| _ = tabs.select(Some(&TabId::new(&id.to_string()))));
        tabs
    }

    fn ids(tabs: &Tabs) -> Vec<&str> {
        tabs.iter().map(|tab| tab.id().unwrap().as_str()).collect()
    }

    #[test]
    fn the_first_id_names_the_first_tab_and_the_last_used_is_the_agents() {
        assert_eq!(ids(&named(["a", "b", "c", "a"])), ["b", "c", "a"]);
    }

    #[test]
    fn past_the_limit_the_oldest_tab_with_no_waiting_call_is_surplus() {
        assert_eq!(named(0..MAX_TABS).surplus(), None);
        let mut tabs = named(0..=MAX_TABS);
        tabs.get_mut(0).unwrap().add_calls(vec![call(1, Request::default())], false, 0);
        assert_eq!(tabs.surplus(), Some(1));
    }

    #[test]
    fn a_report_of_another_tab_takes_only_a_call_that_named_none() {
        for (seeks_tab, expected) in [(true, &["a", "b"][..]), (false, &["a"])] {
            let (mut tabs, mut shared) = (named(["a"]), Shared::new(Policy::Wait));
            tabs.get_mut(0).unwrap().on_call(call(1, Request::default()), seeks_tab, &mut shared.at(0));
            tabs.get_mut(0).unwrap().on_tick(&mut shared.at(0));
            let (index, probe) = tabs.finish_probe(1).unwrap();
            let route = tabs.route(index, &probe, &Reading { tab: Some(TabId::new("b")), ..article(1) }, 0);
            assert_eq!((matches!(route, Route::WrongTab), ids(&tabs)), (!seeks_tab, expected.to_vec()));
            assert!(!tabs.iter().last().unwrap().calls().is_empty());
        }
    }
}
