//! An agent, a person and a browser with three tabs: which action is held, on which page, and who is asked.

mod account;
mod browser;
mod known;
mod page;
mod referee;
mod scenario;

use super::check;
use crate::json::FUNCTION;
use crate::traces::replay;
use browser::{Browser, Logged};
use referee::Referee;
use scenario::scenario;
use serde_json::Value as J;

#[test]
fn the_rules_hold_on_every_tab() {
    check(scenario(), 2_000, |(options, moves)| {
        let browser = Browser::new(options).play(&moves).run_out();
        Referee::judge(&browser.log, &browser.gate.config().settings);
        assert_eq!(browser.waiting_calls(), [0; 0], "a call waits with no deadline");
        assert_eq!(browser.running_work(), [], "work goes on with nobody waiting");
    });
}

#[test]
fn closing_ends_every_call_and_job() {
    check(scenario(), 300, |(options, moves)| {
        let mut browser = Browser::new(options).play(&moves);
        browser.close();
        assert_eq!((browser.waiting_calls(), browser.running_work()), (vec![], vec![]));
    });
}

#[test]
fn every_trace_replays_to_the_same_verdicts() {
    check(scenario(), 30, |(mut options, moves)| {
        options["onTrace"] = FUNCTION.into();
        let browser = Browser::new(options).play(&moves).run_out();
        let runs = replay(&browser.trace, &J::Null).unwrap().runs;
        let calls: Vec<_> = runs.into_iter().flat_map(|run| run.calls).filter(|call| call.verdict.is_some()).collect();
        assert!(calls.iter().all(|call| !call.differs));
        assert_eq!(calls.len(), browser.log.iter().filter(|(_, entry)| matches!(entry, Logged::Answered(..))).count());
    });
}
