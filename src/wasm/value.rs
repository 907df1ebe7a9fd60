//! JavaScript's values, read through guard.js and written with serde-wasm-bindgen.

use crate::data::{Data, DecodeError};
use crate::text::scrub;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::from_value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/wasm/guard.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = guardedCopy)]
    fn guarded_copy(value: &JsValue, is_flat: bool) -> Result<JsValue, JsValue>;
    fn field(object: &JsValue, key: &str) -> JsValue;
    fn items(list: &JsValue, limit: usize) -> Option<Vec<JsValue>>;
}

#[wasm_bindgen(module = "/src/wasm/read-log.js")]
extern "C" {
    type ReadLog;
    #[wasm_bindgen(constructor)]
    fn new() -> ReadLog;
    #[wasm_bindgen(method)]
    fn watch(this: &ReadLog, value: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = pathOfFault)]
    fn path_of_fault(this: &ReadLog, missing_field: Option<&str>) -> String;
}

/// Reads the copy once more, to see where that stops. Keeping the path in every reading would add 25 KB to the module.
fn explain(error: &serde_wasm_bindgen::Error, copy: &JsValue, read: fn(JsValue)) -> DecodeError {
    let log = ReadLog::new();
    read(log.watch(copy));
    DecodeError::new(&error.to_string(), &|missing_field| log.path_of_fault(missing_field))
}

pub struct Js(pub JsValue);

impl Js {
    fn read<T: DeserializeOwned>(&self, is_flat: bool) -> Result<T, DecodeError> {
        let copy =
            guarded_copy(&self.0, is_flat).map_err(|problem| DecodeError(problem.as_string().unwrap_or_default()))?;
        from_value(copy.clone()).map_err(|error| explain(&error, &copy, |watched| _ = from_value::<T>(watched)))
    }

    /// What a thrown value says, for the operator.
    pub fn cause(&self) -> String {
        let text = |value: &Self| value.fields::<String>().ok().filter(|text| !text.is_empty());
        let message = text(&self.get("message")).or_else(|| text(self));
        message.map_or_else(|| "an error with no readable message".into(), |message| scrub(&message))
    }
}

impl Data for Js {
    fn decode<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        self.read(false)
    }

    fn fields<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        self.read(true)
    }

    fn get(&self, key: &str) -> Self {
        Self(field(&self.0, key))
    }

    fn items(&self, limit: usize) -> Option<Vec<Self>> {
        Some(items(&self.0, limit)?.into_iter().map(Self).collect())
    }

    fn is_missing(&self) -> bool {
        self.0.is_null_or_undefined()
    }
}

/// Plain JSON data, or an error to throw. Only a whole number past 2^53 can fail.
pub fn to_js(data: &impl Serialize) -> Result<JsValue, JsValue> {
    data.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(out_of_range)
}

fn out_of_range(cause: serde_wasm_bindgen::Error) -> JsValue {
    let problem = Js(cause.into()).get("message").fields::<String>().unwrap_or_default();
    js_sys::RangeError::new(&["captcha-gate: ", &problem].concat()).into()
}

pub fn misuse(cause: impl ToString) -> JsValue {
    js_sys::TypeError::new(&["captcha-gate: ", &cause.to_string()].concat()).into()
}
