//! Replays one run, with the recorded options and with those of a what-if, and compares it with the recording.

use super::SLACK_MS;
use super::account::Account;
use super::episodes::Lineage;
use super::lanes::{CallLane, Doubt, OptionChange, OptionEffect, RecordedVerdict, Run};
use super::moment::{Moment, Note};
use super::player::{Origin, Player};
use super::what_if::{Variant, WhatIf, has_view_timeout};
use crate::formats::snapshot::Snapshot;
use crate::gate::{Config, Gate, Input};
use crate::model::{Answer, Ms, Policy, Reply, Settings, Stats};
use std::collections::{BTreeMap, BTreeSet};

/// What a run's first line says.
pub struct Start {
    pub gate_id: String,
    pub config: Config,
    pub restored: Option<Snapshot>,
}

impl Start {
    fn player(&self, variant: &Variant, origin: Origin) -> Player {
        let mut config = Config { settings: variant.settings.clone(), tracing: true, ..self.config.clone() };
        if variant.overrides_sources {
            config.session.task_timeouts_ms.clear();
        }
        if config.settings.policy == Policy::Callback {
            config.handlers.count = config.handlers.count.max(1);
        }
        let gate = match self.restored.clone() {
            Some(snapshot) => Gate::restore(config, self.gate_id.clone(), snapshot, 0),
            None => Gate::new(config, self.gate_id.clone()),
        };
        Player::new(gate, origin, self.config.settings.probe_timeout_ms)
    }
}

/// The gates that replay a run. Each what-if follows the baseline, and so differs from it only by its options.
struct Players {
    baseline: Player,
    /// The first has all the options, and is the one that is shown.
    what_ifs: Vec<(Variant, Player)>,
    /// The calls whose end the baseline can't tell.
    unknown: BTreeSet<u64>,
}

impl Players {
    /// With no moment, the recording has ended.
    fn play(&mut self, moment: Option<Moment>, account: &mut Account) {
        let Self { baseline, what_ifs, unknown } = self;
        let mut pass_on = |moment: Moment| {
            let Some(((variant, shown), others)) = what_ifs.split_first_mut() else { return account.add(moment) };
            for note in &moment.notes {
                if let Note::Doubt { call, doubt: Doubt::PageNeeded } = note {
                    unknown.insert(*call);
                }
            }
            for (variant, player) in others {
                player.push(variant.adapt(moment.clone()), &mut drop);
            }
            shown.push(variant.adapt(moment), &mut |moment| account.add(moment));
        };
        if let Some(moment) = moment {
            return baseline.push(moment, &mut pass_on);
        }
        baseline.finish(&mut pass_on);
        if let Some(((_, shown), others)) = what_ifs.split_first_mut() {
            shown.finish(&mut |moment| account.add(moment));
            others.iter_mut().for_each(|(_, player)| player.finish(&mut drop));
        }
    }

    fn shown(&self) -> &Player {
        self.what_ifs.first().map_or(&self.baseline, |(_, player)| player)
    }

    fn effect_of(&self, variant: &Variant) -> OptionEffect {
        let played = self.what_ifs.iter().find(|(played, _)| played == variant);
        played.map_or(OptionEffect::None, |(_, player)| player.calls().effect())
    }
}

pub struct Playback {
    /// All but the lanes.
    header: Run,
    /// `None` if the run is shown as it was recorded.
    players: Option<Players>,
    options: Vec<(String, Variant)>,
    is_what_if: bool,
    /// Nothing more is played, since lines are missing or the run has ended.
    has_stopped: bool,
    account: Account,
    /// How each call ended in the recording, until its lane is taken. `None` means cancelled.
    recorded: BTreeMap<u64, Option<RecordedVerdict>>,
}

impl Playback {
    pub fn as_recorded(header: Run, lineage: Lineage) -> Self {
        Self {
            header,
            players: None,
            options: Vec::new(),
            is_what_if: false,
            has_stopped: false,
            account: Account::new(lineage),
            recorded: BTreeMap::new(),
        }
    }

    pub fn replayed(header: Run, start: &Start, what_if: WhatIf) -> Self {
        let recorded = Variant::of(start.config.settings.clone());
        let mut what_ifs: Vec<(Variant, Player)> = Vec::new();
        for variant in [&what_if.all].into_iter().chain(what_if.options.iter().map(|(_, alone)| alone)) {
            if *variant != recorded && what_ifs.iter().all(|(played, _)| played != variant) {
                what_ifs.push((variant.clone(), start.player(variant, Origin::Player)));
            }
        }
        let origin = if header.format_version == Some(1) { Origin::Trace1 } else { Origin::Trace };
        let players = Players { baseline: start.player(&recorded, origin), what_ifs, unknown: BTreeSet::new() };
        Self {
            is_what_if: !players.what_ifs.is_empty(),
            players: Some(players),
            options: what_if.options,
            ..Self::as_recorded(
                Run { settings: what_if.all.settings, ..header },
                Lineage::of(&start.gate_id, start.restored.as_ref()),
            )
        }
    }

    pub fn add(&mut self, moment: Moment) {
        if self.has_stopped && self.is_what_if {
            return;
        }
        match &moment.input {
            Some(Input::Cancel(call)) => _ = self.recorded.entry(*call).or_default(),
            Some(Input::Reply { reply: Reply::Answer(answer), .. }) => self.note_timeout(answer),
            _ => {}
        }
        for note in &moment.notes {
            if let Note::Verdict(entry) = note {
                self.recorded.insert(entry.call, Some((&entry.verdict).into()));
            }
        }
        match &mut self.players {
            Some(players) if !self.has_stopped => players.play(Some(moment), &mut self.account),
            _ => self.account.add(moment),
        }
    }

    /// The file may have been cut after the last input, and before what the gate did with it. A replay would make
    /// that up, so it is shown as it was recorded. The gate still gets the input, for its counters.
    pub fn add_last(&mut self, moment: Moment) {
        let is_whole = moment.has_verdict() || moment.input == Some(Input::Close);
        if !is_whole && !self.is_what_if && !self.has_stopped && self.header.format_version != Some(1) {
            self.stop();
            if let Some(players) = &mut self.players {
                players.play(Some(moment.clone()), &mut Account::default());
            }
        }
        self.add(moment);
    }

    fn note_timeout(&mut self, answer: &Answer) {
        let (Some(timeout_ms), Some(recorded)) = (answer.timeout_ms, &mut self.header.recorded_settings) else {
            return;
        };
        if has_view_timeout(answer) && [timeout_ms, Settings::default().timeout_ms].contains(&recorded.timeout_ms) {
            recorded.timeout_ms = timeout_ms;
        } else {
            self.header.handler_timeout_ms = Some(timeout_ms);
        }
    }

    /// The gate's state is unknown from here on.
    pub fn note_gap(&mut self, at: Ms) {
        self.header.replayed_until.get_or_insert(at);
        self.stop();
    }

    fn stop(&mut self) {
        if !std::mem::replace(&mut self.has_stopped, true)
            && let Some(players) = &mut self.players
        {
            players.play(None, &mut self.account);
        }
    }

    /// The lanes that have been finished since the last part.
    pub fn take_part(&mut self) -> Run {
        let lanes = self.account.take_finished(|call| self.recorded.contains_key(&call));
        self.complete(lanes)
    }

    pub fn finish(mut self) -> Run {
        self.stop();
        let lanes = std::mem::take(&mut self.account).take_all();
        self.complete(lanes)
    }

    fn complete(&mut self, lanes: Run) -> Run {
        let Run { to, tasks, pages, handoffs, episodes, forms, mut calls, stats, .. } = lanes;
        calls.iter_mut().for_each(|lane| self.compare(lane));
        let stats = self.stats().unwrap_or(stats);
        let mut run = Run { to, tasks, pages, handoffs, episodes, forms, calls, stats, ..self.header.clone() };
        if let Some(players) = &self.players {
            let change = |(option, alone): &(String, Variant)| OptionChange {
                option: option.clone(),
                effect: players.effect_of(alone),
            };
            run.what_if = self.options.iter().map(change).collect();
            run.first_change_at = players.what_ifs.first().and_then(|(_, shown)| shown.calls().first_change_at());
            run.differs_as_recorded |= players.baseline.calls().first_change_at().is_some();
        }
        run
    }

    /// The counters of the gate that is shown, if it has seen all that is shown.
    fn stats(&self) -> Option<Stats> {
        let shown = self.players.as_ref()?.shown();
        (self.is_what_if || self.header.replayed_until.is_none()).then(|| shown.gate().stats())
    }

    fn compare(&mut self, lane: &mut CallLane) {
        let recorded = self.recorded.remove(&lane.call);
        let was_cancelled = matches!(recorded, Some(None));
        lane.recorded = recorded.flatten();
        let is_unknown = self.players.as_mut().is_some_and(|players| players.unknown.remove(&lane.call));
        if is_unknown && lane.verdict.is_none() {
            lane.doubt = Some(Doubt::PageNeeded);
        }
        let is_exact = !self.is_what_if && self.header.format_version != Some(1);
        lane.differs = match (&lane.verdict, &lane.recorded) {
            (Some(verdict), Some(recorded)) => !recorded.matches(&verdict.into(), if is_exact { 0 } else { SLACK_MS }),
            (Some(_), None) => was_cancelled,
            (None, Some(_)) => lane.doubt != Some(Doubt::PageNeeded),
            (None, None) => false,
        };
        if self.is_what_if {
            return;
        }
        self.header.differs_as_recorded |= lane.differs;
        // Under the recorded options, the recording itself vouches for a verdict that matches it.
        if !lane.differs && lane.doubt != Some(Doubt::PageNeeded) {
            lane.doubt = None;
        }
    }
}
