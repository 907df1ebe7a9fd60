//! Generates episodes, spoils them with every fault that we know of, and checks the gate's promises.
//!
//! `SIMULATOR_SCALE=1000 cargo test --profile simulation --test gate simulator` is the long mode.

mod forms;
mod promises;
mod scenario;
mod sightings;
mod tabs;

use crate::json::{Json, With, start, unsolved};
use crate::traces::replay;
use crate::world::{World, config};
use captcha_gate::{Gate, Input};
pub use promises::Referee;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
pub use scenario::scenario;
use scenario::{Move, episodes};
use serde_json::{Value as J, json};

pub fn check<S: Strategy>(strategy: S, cases: u32, property: impl Fn(S::Value)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let config = Config {
        cases: cases * setting("SIMULATOR_SCALE", 1),
        rng_seed: RngSeed::Fixed(setting("SIMULATOR_SEED", 1).into()),
        failure_persistence: None,
        max_shrink_iters: setting("SIMULATOR_SHRINK", 2_000),
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn the_promises_hold_under_any_fault() {
    check(scenario(), 1_000, |(options, moves)| Referee::new(options).play(&moves).finish());
}

#[test]
fn a_solve_that_starts_after_a_captcha_has_gone_is_not_ended_by_its_going() {
    use captcha_gate::Action::{Act, Navigate};
    let (call, solve) = (|action| Move::Call(action, None), || Move::Event(start("t", "hcaptcha")));
    let options = json!({ "handler": crate::json::FUNCTION, "timeoutMs": 7_000, "pollMs": 700 });
    Referee::new(options.clone())
        .play(&[(0, Move::Show(7)), (0, call(Act)), (500, Move::Show(9)), (1_000, solve())])
        .finish();
    let leaves = [(0, Move::Show(1)), (0, call(Act)), (6_750, call(Navigate)), (7_000, Move::Show(10))];
    Referee::new(options.with(json!({ "page": null })))
        .play(&leaves)
        .play(&[(13_000, solve()), (13_000, call(Act))])
        .finish();
}

#[test]
fn the_order_of_delivery_changes_no_verdict() {
    let deliveries = episodes().prop_flat_map(|events| {
        let doubled = [events.clone(), events.iter().step_by(2).cloned().collect()].concat();
        (Just(events), Just(doubled).prop_shuffle(), any::<bool>(), any::<bool>())
    });
    check(deliveries, 300, |(in_order, shuffled, has_page, is_stuck)| {
        let verdict = |events: Vec<(i64, J)>| {
            let mut world = World::new(if has_page { json!({}) } else { json!({ "page": null }) });
            if is_stuck {
                world.show(unsolved("hcaptcha"));
            }
            events.into_iter().for_each(|(_, event)| _ = world.event(event));
            world.act().verdict
        };
        assert_eq!(verdict(in_order), verdict(shuffled));
    });
}

#[test]
fn a_restored_gate_behaves_as_the_original() {
    check((scenario(), any::<prop::sample::Index>()), 300, |((options, mut moves), cut)| {
        // A function cannot be saved, and a source reports its health anew.
        moves.retain(|(_, step)| !matches!(step, Move::Restart(_) | Move::Health(_)) && !step.brings_a_function());
        let (before, after) = moves.split_at(cut.index(moves.len() + 1));
        let mut original = Referee::new(options.clone()).play(before).cancel_all();
        if original.world.is_probing() || original.world.reconnects > 0 {
            return;
        }
        // The time of the next poll is no part of a snapshot, so the comparison starts with a call.
        let (now, probe_ms) = (original.world.now, std::mem::take(&mut original.world.probe_ms));
        let first = [(now, Move::Call(Default::default(), None)), (now + 1, Move::ProbeTakes(probe_ms))];
        let later = after.iter().map(|(at, step)| (at + 1, step.clone()));
        let after: Vec<_> = first.into_iter().chain(later).collect();
        let mut restored = original.clone();
        restored.world.gate = original.world.restored(options, 0).gate;
        let (original, restored) = (original.play(&after).run_out(), restored.play(&after).run_out());
        assert_eq!(original.world.verdicts, restored.world.verdicts);
        assert_eq!(original.world.asked().len(), restored.world.asked().len());
    });
}

#[test]
fn every_trace_replays_to_the_same_verdicts() {
    check(scenario(), 30, |(mut options, moves)| {
        options["onTrace"] = crate::json::FUNCTION.into();
        let referee = Referee::new(options).play(&moves).run_out();
        let calls: Vec<_> =
            replay(&referee.world.trace, &J::Null).unwrap().runs.into_iter().flat_map(|run| run.calls).collect();
        assert!(calls.iter().all(|call| !call.differs));
        let verdicts = calls.into_iter().filter_map(|call| call.verdict);
        assert!(verdicts.eq(referee.world.verdicts.into_values().map(|(_, verdict)| verdict)));
    });
}

#[test]
fn state_stays_bounded_however_long_the_gate_lives() {
    let mut gate = Gate::new(config(json!({ "page": null })), "g".into());
    let mut sizes = Vec::new();
    for index in 0..15_000 {
        let event = crate::json::of(
            &format!("c{index}"),
            crate::json::result(&format!("t{index}"), &format!("p{}", index % 900), "failure"),
        );
        gate.handle(
            Input::Event { event: captcha_gate::read::event(&Json(&event)).unwrap(), age_ms: 0, source: None },
            index,
        );
        if index % 5_000 == 4_999 {
            sizes.push(
                serde_json::to_value(gate.snapshot(0, 0)).unwrap()["state"]["ledger"]["rows"].as_array().unwrap().len(),
            );
        }
    }
    assert_eq!(sizes, [4_096; 3]);
}
