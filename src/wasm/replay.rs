//! Exports for replaying traces and timelines.

use super::value::{Js, misuse, to_js};
use crate::replay::{Script, TraceReader};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Replayer(TraceReader);

#[wasm_bindgen]
impl Replayer {
    #[wasm_bindgen(constructor)]
    pub fn new(overrides: JsValue, prefers_recording: bool) -> Result<Replayer, JsValue> {
        let reader = TraceReader::new(Js(overrides)).map_err(misuse)?;
        Ok(Self(reader.streaming(prefers_recording)))
    }

    /// Gives what is wrong with the event, if anything is.
    pub fn read(&mut self, event: JsValue) -> Option<String> {
        self.0.read(&Js(event)).err()
    }

    #[wasm_bindgen(js_name = finishOne)]
    pub fn finish_one(&mut self) -> bool {
        self.0.finish_one()
    }

    #[wasm_bindgen(js_name = hasParts)]
    pub fn has_parts(&self) -> bool {
        self.0.has_parts()
    }

    #[wasm_bindgen(js_name = takePart)]
    pub fn take_part(&mut self) -> Result<JsValue, JsValue> {
        to_js(&self.0.take_part())
    }
}

#[wasm_bindgen]
pub fn simulate(timeline: JsValue, options: JsValue) -> Result<JsValue, JsValue> {
    to_js(&Script::simulate(&Js(timeline), &Js(options)).map_err(misuse)?)
}
