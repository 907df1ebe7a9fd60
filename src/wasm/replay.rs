//! Exports for replaying traces and timelines.

use super::value::{Js, misuse, to_js};
use crate::replay::{Script, TraceReader};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Replayer(TraceReader<Js>);

#[wasm_bindgen]
impl Replayer {
    #[wasm_bindgen(constructor)]
    pub fn new(overrides: JsValue) -> Result<Replayer, JsValue> {
        TraceReader::new(Js(overrides)).map(Self).map_err(misuse)
    }

    /// Gives what is wrong with the event, if anything is.
    pub fn read(&mut self, event: JsValue) -> Option<String> {
        self.0.read(&Js(event)).err()
    }

    pub fn finish(self) -> Result<JsValue, JsValue> {
        to_js(&self.0.finish().map_err(|cause| JsError::new(&cause))?)
    }
}

#[wasm_bindgen]
pub fn simulate(timeline: JsValue, options: JsValue) -> Result<JsValue, JsValue> {
    to_js(&Script::simulate(&Js(timeline), &Js(options)).map_err(misuse)?)
}
