//! Simulator runs that an earlier version recorded still give the same verdicts.
//!
//! Before a change that should alter no behaviour, record many runs with `RECORD_TO=runs.jsonl`. After it, run this
//! again with `RECORDINGS=runs.jsonl`.

use crate::json::FUNCTION;
use crate::simulator::{Referee, check, scenario};
use crate::traces::replay;
use serde_json::Value as J;
use std::cell::RefCell;
use std::fs;

const KEPT: &str = "tests/fixtures/simulator-runs-v1.jsonl";

#[test]
#[ignore = "writes the file that RECORD_TO names"]
fn record() {
    let lines = RefCell::new(String::new());
    check(scenario(), 500, |(mut options, moves)| {
        options["onTrace"] = FUNCTION.into();
        for event in Referee::new(options).play(&moves).run_out().world.trace {
            lines.borrow_mut().push_str(&format!("{event}\n"));
        }
    });
    fs::write(std::env::var("RECORD_TO").expect("RECORD_TO names a file"), lines.take()).unwrap();
}

#[test]
fn recorded_runs_give_the_same_verdicts() {
    let text = fs::read_to_string(std::env::var("RECORDINGS").unwrap_or(KEPT.into())).unwrap();
    let events: Vec<J> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let calls: Vec<_> = replay(&events, &J::Null).unwrap().runs.into_iter().flat_map(|run| run.calls).collect();
    let differing: Vec<_> = calls.iter().filter(|call| call.differs).collect();
    assert!(calls.len() >= 20, "only {} calls were recorded", calls.len());
    assert!(differing.is_empty(), "{} of {} differ, first {:#?}", differing.len(), calls.len(), differing[0]);
}
