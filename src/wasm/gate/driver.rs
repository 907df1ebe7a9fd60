//! The one driver: feeds the state machine and carries out its effects. No borrow is held while JavaScript runs,
//! since any of it may call back in.

use super::clock::{Clock, iso_time};
use super::jobs::{Host, Running};
use super::waiter::Waiter;
use crate::gate::{Effect, Gate, Input, Step};
use crate::model::Ms;
use crate::wasm::value::to_js;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::JsValue;

/// A trace listener that feeds the gate is told about that too. Past this many rounds it is not, so that it ends.
const MAX_NESTED_INPUTS: u32 = 256;

pub struct Driver {
    pub gate: RefCell<Gate>,
    pub host: Host,
    pub clock: Clock,
    pub wake: Cell<Option<Ms>>,
    pub waiters: RefCell<VecDeque<Rc<Waiter>>>,
    pub jobs: RefCell<Vec<Running>>,
    /// Why a trace event could not be written. The next call throws it, since `ingest` and timers must not.
    pub trace_error: Cell<Option<JsValue>>,
    effects: RefCell<VecDeque<Effect>>,
    /// Above 0 while effects are being carried out.
    nested: Cell<u32>,
}

impl Driver {
    pub fn new(gate: Gate, host: Host) -> Rc<Self> {
        Rc::new(Self {
            clock: Clock::starting_at(gate.now()),
            gate: RefCell::new(gate),
            host,
            wake: Cell::default(),
            waiters: RefCell::default(),
            jobs: RefCell::default(),
            trace_error: Cell::default(),
            effects: RefCell::default(),
            nested: Cell::default(),
        })
    }

    pub fn feed(self: &Rc<Self>, input: Input) {
        let now = self.clock.now();
        let step = self.gate.borrow_mut().handle(input, now);
        self.carry_out(step);
    }

    pub fn carry_out(self: &Rc<Self>, step: Step) {
        let before = self.wake.replace(step.wake);
        if !step.effects.is_empty() {
            self.drain(step.effects);
        }
        // A sleeper's timer may be too early, which is harmless, but never too late or needless.
        let sooner = match (before, self.wake.get()) {
            (Some(before), Some(wake)) => wake < before,
            (before, wake) => before != wake,
        };
        if sooner {
            self.waiters.borrow().iter().for_each(|waiter| waiter.wake());
        }
    }

    fn drain(self: &Rc<Self>, effects: Vec<Effect>) {
        let depth = self.nested.replace(self.nested.get().saturating_add(1));
        let wanted = |effect: &Effect| depth <= MAX_NESTED_INPUTS || !matches!(effect, Effect::Trace(_));
        self.effects.borrow_mut().extend(effects.into_iter().filter(wanted));
        if depth > 0 {
            return;
        }
        let next = || self.effects.borrow_mut().pop_front();
        while let Some(effect) = next() {
            match effect {
                Effect::Verdict { call, verdict } => self.settle(call, to_js(&verdict)),
                Effect::Start { job, work } => self.start_job(job, work),
                Effect::Stop { job, why } => self.stop_job(job, why),
                Effect::StillShowing { job } => _ = self.host.still_showing(job as f64),
                Effect::Held { call } => _ = self.host.held(call as f64),
                Effect::AttemptEnded { action_id, end } => {
                    _ = self.host.attempt_ended(&action_id, &to_js(&end).unwrap_or_default())
                }
                Effect::Reconnect => _ = self.host.reconnect(),
                Effect::Trace(mut event) => {
                    event.ts = iso_time();
                    match to_js(&event) {
                        // A listener's failure is its own.
                        Ok(event) => _ = self.host.trace(&event),
                        Err(error) => self.trace_error.set(Some(error)),
                    }
                }
            }
        }
        self.nested.set(0);
    }
}
