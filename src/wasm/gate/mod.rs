//! The gate as the facade sees it. Every method takes `&self`, so that it can be called during a wait.

mod clock;
mod driver;
mod jobs;
mod waiter;

use crate::data::Data;
use crate::formats::snapshot::Snapshot;
use crate::gate::{Gate, Input};
use crate::model::{CallKind, Reply, SourceState, TabId, Verdict, whole};
use crate::read;
use crate::wasm::value::{Js, misuse, to_js};
use clock::unix_ms;
use driver::Driver;
use jobs::Host;
use js_sys::{Math, Promise};
use std::rc::Rc;
use waiter::abort_reason;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

#[wasm_bindgen]
pub struct Core {
    driver: Rc<Driver>,
}

#[wasm_bindgen(js_name = withoutSecrets)]
pub fn without_secrets(url: &str) -> Option<String> {
    crate::address::without_secrets(url)
}

/// Unique, not secret. workerd refuses secure random numbers at module scope.
fn unique_id() -> String {
    let random = || (Math::random() * 2f64.powi(40)) as u64;
    format!("{:011x}{:010x}{:010x}", unix_ms(), random(), random())
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, host: Host) -> Result<Core, JsValue> {
        let options = Js(options);
        let config = read::config(&options).map_err(misuse)?;
        let restore = options.get("restore");
        let gate = match restore.is_missing() {
            true => Gate::new(config, unique_id()),
            false => Gate::restore(config, unique_id(), Snapshot::read(&restore).map_err(misuse)?, unix_ms()),
        };
        Ok(Self { driver: Driver::new(gate, host) })
    }

    /// Separate from the constructor, since a trace listener may use the gate.
    pub fn begin(&self) {
        let step = self.driver.gate.borrow_mut().step();
        self.driver.carry_out(step);
    }

    #[wasm_bindgen(js_name = passIdle)]
    pub fn pass_idle(&self) -> bool {
        self.driver.gate.borrow_mut().pass_idle()
    }

    #[wasm_bindgen(js_name = idleVerdict)]
    pub fn idle_verdict() -> Result<JsValue, JsValue> {
        to_js(&Verdict::default())
    }

    #[wasm_bindgen(js_name = closedVerdict)]
    pub fn closed_verdict() -> Result<JsValue, JsValue> {
        to_js(&Gate::closed_verdict())
    }

    #[wasm_bindgen(js_name = nextCall)]
    pub fn next_call(&self) -> f64 {
        self.driver.gate.borrow().next_call() as f64
    }

    /// `method` is the facade's. Gives no promise if the idle verdict is the answer.
    pub fn check(&self, options: JsValue, aim: JsValue, method: &str) -> Result<Option<Promise>, JsValue> {
        let options = Js(options);
        let kind = match method {
            "checkAfter" => Some(CallKind::After),
            "requestHelp" => Some(CallKind::Help),
            _ => None,
        };
        let request = read::call(&options, &Js(aim), kind).map_err(misuse)?;
        let signal = Some(options.get("signal").0).filter(JsValue::is_object).map(JsValue::unchecked_into);
        if let Some(reason) = abort_reason(signal.as_ref()) {
            return Err(reason);
        }
        if let Some(error) = self.driver.trace_error.take() {
            return Err(error);
        }
        if request.kind != CallKind::Help && self.pass_idle() {
            return Ok(None);
        }
        let call = self.driver.gate.borrow().next_call();
        let waiter = self.driver.add_waiter(Some(call));
        self.driver.feed(Input::Call { call, request });
        Ok(Some(future_to_promise(self.driver.clone().wait(waiter, signal))))
    }

    /// `source` is -1 for the host's own events.
    pub fn ingest(&self, event: JsValue, source: i32, age_ms: f64) {
        self.driver.feed(match read::event(&Js(event)) {
            Ok(event) => Input::Event { event, age_ms: whole(age_ms).unwrap_or(0), source: source.try_into().ok() },
            Err(cause) => Input::Junk(cause),
        });
    }

    pub fn observe(&self, report: JsValue) {
        self.driver.feed(self.driver.reading(None, &[], Ok(Js(report))));
    }

    pub fn changed(&self, tab: Option<String>) {
        self.driver.feed(Input::Changed(tab.as_deref().map(TabId::new)));
    }

    /// What a handler says during its turn: `done`, `look`, `decline`, `working`, or `fail` with an error. Gives the time that
    /// the turn has left.
    pub fn tell(&self, job: f64, word: &str, error: JsValue) -> f64 {
        let reply = match word {
            "done" => Reply::Done,
            "look" => Reply::Look,
            "decline" => Reply::Decline,
            "working" => Reply::Working,
            _ => Reply::Error(Js(error).cause()),
        };
        self.driver.feed(Input::Reply { job: job as u64, reply });
        let gate = self.driver.gate.borrow();
        gate.deadline_of(job as u64).map_or(0, |deadline| (deadline - gate.now()).max(0)) as f64
    }

    /// `detail` is text or an error.
    pub fn health(&self, source: u32, state: JsValue, detail: JsValue) {
        let state = Js(state).fields().unwrap_or(SourceState::Deaf);
        let detail = Js(detail);
        let detail = (!detail.is_missing()).then(|| detail.cause());
        self.driver.feed(Input::Health { source, state, detail });
    }

    #[wasm_bindgen(js_name = beginStep)]
    pub fn begin_step(&self, step: JsValue) -> Result<(), JsValue> {
        let (id, index) = read::step(&Js(step)).map_err(misuse)?;
        self.driver.feed(Input::Step { id, index });
        Ok(())
    }

    pub fn dismiss(&self) {
        self.driver.feed(Input::Dismiss);
    }

    pub fn close(&self) {
        self.driver.feed(Input::Close);
    }

    pub fn holding(&self) -> bool {
        let now = self.driver.clock.now();
        self.driver.gate.borrow().holding(now)
    }

    pub fn pending(&self) -> bool {
        let now = self.driver.clock.now();
        self.driver.gate.borrow().pending(now)
    }

    pub fn stats(&self) -> Result<JsValue, JsValue> {
        let stats = self.driver.gate.borrow().stats();
        to_js(&stats)
    }

    pub fn snapshot(&self) -> Result<JsValue, JsValue> {
        let (now, unix_ms) = (self.driver.clock.now(), unix_ms());
        let snapshot = self.driver.gate.borrow().snapshot(now, unix_ms);
        to_js(&snapshot)
    }

    #[wasm_bindgen(js_name = probePlan)]
    pub fn probe_plan(&self) -> String {
        self.driver.gate.borrow().config().rules.probe_plan()
    }
}
