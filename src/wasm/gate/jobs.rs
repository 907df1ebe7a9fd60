//! Runs the host's functions for the state machine, and feeds their answers back.

use super::driver::Driver;
use super::waiter::deferred;
use crate::data::Data;
use crate::gate::{Input, Work};
use crate::model::{EpisodeEnd, Job, Reply, Sight, TabId};
use crate::read;
use crate::wasm::value::{Js, to_js};
use js_sys::{Array, Function, Promise};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AbortController, AbortSignal};

#[wasm_bindgen]
extern "C" {
    /// The facade's side of a gate: `Host` in pkg-template/host.ts.
    pub type Host;
    #[wasm_bindgen(catch, method)]
    fn probe(this: &Host, tab: Option<&str>, calls: &Array, signal: &AbortSignal) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn watch(this: &Host, tab: Option<&str>, signal: &AbortSignal) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn ask(this: &Host, job: f64, handler: u32, facts: &JsValue, signal: &AbortSignal) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn verify(this: &Host, resolution: &JsValue, signal: &AbortSignal) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn reset(this: &Host, signal: &AbortSignal) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn refresh(this: &Host) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method, js_name = stillShowing)]
    pub fn still_showing(this: &Host, job: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    pub fn held(this: &Host, call: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method, js_name = attemptEnded)]
    pub fn attempt_ended(this: &Host, action_id: &str, end: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    pub fn reconnect(this: &Host) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    pub fn trace(this: &Host, event: &JsValue) -> Result<(), JsValue>;
}

pub struct Running {
    job: Job,
    controller: AbortController,
    /// Ends the wait for an answer that may never come.
    abandon: Function,
    /// What a handler returned, for its `verify`.
    resolution: JsValue,
}

impl Driver {
    pub fn start_job(self: &Rc<Self>, job: Job, work: Work) {
        let Ok(controller) = AbortController::new() else { return };
        let signal = controller.signal();
        let (abandoned, abandon) = deferred();
        self.jobs.borrow_mut().push(Running { job, controller, abandon, resolution: JsValue::UNDEFINED });
        let answer = match &work {
            Work::Probe { tab, calls } => {
                let calls = calls.iter().map(|call| JsValue::from_f64(*call as f64)).collect();
                self.host.probe(tab.as_ref().map(TabId::as_str), &calls, &signal)
            }
            Work::Watch { tab } => self.host.watch(tab.as_ref().map(TabId::as_str), &signal),
            Work::Ask { handler, facts } => {
                to_js(facts).and_then(|facts| self.host.ask(job as f64, *handler, &facts, &signal))
            }
            Work::Verify { attempt } => {
                let resolution = self.with_job(*attempt, |attempt| attempt.resolution.clone()).unwrap_or_default();
                self.host.verify(&resolution, &signal)
            }
            Work::Reset => self.host.reset(&signal),
            Work::Refresh => self.host.refresh(),
        };
        let answer = answer.unwrap_or_else(|error| Promise::reject(&error));
        // A new session must be followed even if it comes too late for the call that asked for it.
        let answer = if work == Work::Reset { answer } else { Promise::race(&Array::of2(&answer, &abandoned)) };
        let driver = Rc::downgrade(self);
        spawn_local(async move {
            let result = JsFuture::from(answer).await;
            driver.upgrade().inspect(|driver| driver.finish_job(job, &work, result));
        });
    }

    pub fn stop_job(&self, job: Job, why: Option<EpisodeEnd>) {
        if let Some(running) = self.take_job(job) {
            _ = running.abandon.call0(&JsValue::UNDEFINED);
            let reason = why.map(|why| to_js(&why).unwrap_or_else(|error| error));
            running.controller.abort_with_reason(&reason.unwrap_or_default());
        }
    }

    fn with_job<T>(&self, job: Job, visit: impl FnOnce(&mut Running) -> T) -> Option<T> {
        self.jobs.borrow_mut().iter_mut().find(|running| running.job == job).map(visit)
    }

    fn take_job(&self, job: Job) -> Option<Running> {
        let mut jobs = self.jobs.borrow_mut();
        let index = jobs.iter().position(|running| running.job == job)?;
        Some(jobs.swap_remove(index))
    }

    fn finish_job(self: &Rc<Self>, job: Job, work: &Work, result: Result<JsValue, JsValue>) {
        let wanted = match work {
            Work::Watch { .. } => false,
            Work::Ask { .. } => {
                self.with_job(job, |attempt| attempt.resolution = result.clone().unwrap_or_default()).is_some()
            }
            _ => self.take_job(job).is_some() || *work == Work::Reset,
        };
        if !wanted {
            return;
        }
        let result = result.map(Js).map_err(|error| Js(error).cause());
        let reply = match work {
            Work::Probe { calls, .. } => return self.feed(self.reading(Some(job), calls, result)),
            Work::Refresh => Ok(Reply::Refreshed),
            Work::Verify { .. } => result.map(|sight| Reply::Sight(sight.fields().unwrap_or(Sight::Unsure))),
            Work::Reset => {
                let has_task_timeout = self.gate.borrow().config().has_task_timeout;
                let read = |session| read::session(&session, has_task_timeout).map_err(|cause| cause.to_string());
                result.and_then(read).map(Reply::Session)
            }
            _ => result
                .and_then(|resolution| read::answer(&resolution).map_err(|cause| cause.to_string()))
                .map(Reply::Answer),
        };
        self.feed(Input::Reply { job, reply: reply.unwrap_or_else(Reply::Error) });
    }

    pub fn reading(&self, job: Option<Job>, calls: &[u64], report: Result<Js, String>) -> Input {
        let gate = self.gate.borrow();
        let (rules, min_confidence) = (gate.config().rules.clone(), gate.config().settings.min_confidence);
        drop(gate);
        match report.and_then(|report| read::report(&report, &rules, min_confidence).map_err(|cause| cause.to_string()))
        {
            Ok(reading) => Input::Page { job, reading: Some(reading.for_calls(calls)), error: None },
            Err(error) => Input::Page { job, reading: None, error: Some(error) },
        }
    }
}
