//! JavaScript's values, read through guard.js and written with serde-wasm-bindgen.

use crate::data::{Data, DecodeError, deserialize};
use crate::text::scrub;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/wasm/guard.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = guardedCopy)]
    fn guarded_copy(value: &JsValue, is_flat: bool) -> Result<JsValue, JsValue>;
    fn field(object: &JsValue, key: &str) -> JsValue;
    fn items(list: &JsValue, limit: usize) -> Option<Vec<JsValue>>;
}

pub struct Js(pub JsValue);

impl Js {
    fn copy(&self, is_flat: bool) -> Result<serde_wasm_bindgen::Deserializer, DecodeError> {
        let copy = guarded_copy(&self.0, is_flat);
        copy.map(Into::into).map_err(|problem| DecodeError(problem.as_string().unwrap_or_default()))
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
        deserialize(self.copy(false)?)
    }

    fn fields<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        deserialize(self.copy(true)?)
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
    js_sys::RangeError::new(&["captcha-gate: ", &Js(cause.into()).cause()].concat()).into()
}

pub fn misuse(cause: impl ToString) -> JsValue {
    js_sys::TypeError::new(&["captcha-gate: ", &cause.to_string()].concat()).into()
}
