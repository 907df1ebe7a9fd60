//! The gate's clock. Globals are looked up at each use, so that fake timers work.

use crate::model::{Ms, whole};
use std::cell::Cell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn monotonic_ms() -> f64;
}

pub fn unix_ms() -> Ms {
    whole(js_sys::Date::now()).unwrap_or(0)
}

pub fn iso_time() -> String {
    js_sys::Date::new(&JsValue::from_f64(js_sys::Date::now().clamp(0.0, 8e15))).to_iso_string().into()
}

pub struct Clock {
    offset: Cell<f64>,
    last_reading: Cell<f64>,
    floor: Cell<Ms>,
}

impl Clock {
    pub fn starting_at(now: Ms) -> Self {
        let reading = monotonic_ms();
        Self { offset: Cell::new(now as f64 - reading), last_reading: Cell::new(reading), floor: Cell::new(now) }
    }

    pub fn now(&self) -> Ms {
        let reading = monotonic_ms();
        // It goes back only when fake timers are put in or taken out.
        self.offset.set(self.offset.get() + (self.last_reading.replace(reading) - reading).max(0.0));
        self.reach(whole((reading + self.offset.get()).round()).unwrap_or(0));
        self.floor.get()
    }

    /// A timer has fired, so its time has come, even where the clock only moves with I/O.
    pub fn reach(&self, time: Ms) {
        self.floor.set(self.floor.get().max(time));
    }
}
