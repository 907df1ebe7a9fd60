//! Each waiting call keeps its own timer, because workerd ties a timer to the request that set it.

use super::driver::Driver;
use crate::data::Data;
use crate::gate::Input;
use crate::model::Ms;
use crate::wasm::value::Js;
use gloo_timers::callback::Timeout;
use js_sys::{Function, Promise};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::AbortSignal;

/// A longer delay would overflow `setTimeout` and fire at once.
const MAX_DELAY_MS: Ms = i32::MAX as Ms;
/// After this many ticks with no sleep, the event loop gets a turn.
const MAX_TICKS_IN_A_ROW: u32 = 16;

#[wasm_bindgen]
extern "C" {
    type TimerId;
    #[wasm_bindgen(catch, js_name = setTimeout)]
    fn set_timeout(callback: &Function, delay: f64, argument: bool) -> Result<TimerId, JsValue>;
    #[wasm_bindgen(catch, js_name = clearTimeout)]
    fn clear_timeout(id: &TimerId) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    fn unref(this: &TimerId) -> Result<(), JsValue>;
}

#[derive(Default)]
pub struct Waiter {
    /// `None` keeps time for a handler while no call waits, without keeping the process alive.
    call: Option<u64>,
    verdict: Cell<Option<Result<JsValue, JsValue>>>,
    wake_up: RefCell<Option<Function>>,
}

/// A promise, and the function that resolves it.
pub fn deferred() -> (Promise, Function) {
    let mut resolver = JsValue::UNDEFINED.unchecked_into();
    (Promise::new(&mut |resolve, _| resolver = resolve), resolver)
}

impl Waiter {
    pub fn wake(&self) {
        if let Some(wake_up) = self.wake_up.take() {
            _ = wake_up.call0(&JsValue::UNDEFINED);
        }
    }

    /// Until the delay has passed, the signal aborts or `wake` is called. True if it was the delay.
    async fn sleep(&self, delay: Ms, signal: Option<&AbortSignal>) -> bool {
        let (promise, wake_up) = deferred();
        self.wake_up.replace(Some(wake_up.clone()));
        signal.inspect(|signal| _ = signal.add_event_listener_with_callback("abort", &wake_up));
        let resolve = wake_up.clone();
        let on_timeout = move || _ = resolve.call1(&JsValue::UNDEFINED, &JsValue::TRUE);
        let _timer = self.call.map(|_| Timeout::new(delay as u32, on_timeout));
        // gloo-timers has no `unref`.
        let weak_timer = self.call.is_none().then(|| set_timeout(&wake_up, delay as f64, true).ok()).flatten();
        weak_timer.iter().for_each(|timer| _ = timer.unref());
        let cause = JsFuture::from(promise).await;
        weak_timer.iter().for_each(|timer| _ = clear_timeout(timer));
        signal.inspect(|signal| _ = signal.remove_event_listener_with_callback("abort", &wake_up));
        cause.is_ok_and(|cause| cause == JsValue::TRUE)
    }
}

pub fn abort_reason(signal: Option<&AbortSignal>) -> Option<JsValue> {
    let signal = Js(signal?.into());
    signal.loose("aborted").is_true().then(|| signal.get("reason").0)
}

impl Driver {
    pub fn add_waiter(&self, call: Option<u64>) -> Rc<Waiter> {
        let waiter = Rc::new(Waiter { call, ..Waiter::default() });
        self.waiters.borrow_mut().push_back(waiter.clone());
        waiter
    }

    fn remove_waiter(&self, call: Option<u64>) -> Option<Rc<Waiter>> {
        let mut waiters = self.waiters.borrow_mut();
        let index = waiters.iter().position(|waiter| waiter.call == call)?;
        waiters.remove(index)
    }

    pub fn settle(&self, call: u64, verdict: Result<JsValue, JsValue>) {
        if let Some(waiter) = self.remove_waiter(Some(call)) {
            waiter.verdict.set(Some(verdict));
            waiter.wake();
        }
    }

    pub async fn wait(self: Rc<Self>, waiter: Rc<Waiter>, signal: Option<AbortSignal>) -> Result<JsValue, JsValue> {
        let mut ticks = 0;
        let result = loop {
            if let Some(verdict) = waiter.verdict.take() {
                break verdict;
            }
            if let (Some(reason), Some(call)) = (abort_reason(signal.as_ref()), waiter.call) {
                self.remove_waiter(waiter.call);
                self.feed(Input::Cancel(call));
                break Err(reason);
            }
            let Some(wake) = self.wake.get().or(waiter.call.map(|_| Ms::MAX)) else {
                self.remove_waiter(None);
                return Ok(JsValue::UNDEFINED);
            };
            let now = self.clock.now();
            if wake <= now && ticks < MAX_TICKS_IN_A_ROW {
                ticks += 1;
                self.feed(Input::Tick);
                continue;
            }
            ticks = 0;
            let delay = (wake - now).clamp(0, MAX_DELAY_MS);
            if waiter.sleep(delay, signal.as_ref()).await {
                self.clock.reach(now + delay);
            }
        };
        self.keep_time_for_handler();
        result
    }

    fn keep_time_for_handler(self: &Rc<Self>) {
        if self.wake.get().is_some() && self.waiters.borrow().is_empty() {
            spawn_local(keep_time(self.clone(), self.add_waiter(None)));
        }
    }
}

async fn keep_time(driver: Rc<Driver>, waiter: Rc<Waiter>) {
    _ = Box::pin(driver.wait(waiter, None)).await;
}
