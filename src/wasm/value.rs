//! Reads JavaScript values without letting an exception unwind through WebAssembly, which would leak its stack.

use crate::data::{Data, MAX_TEXT, Value};
use crate::text::scrub;
use js_sys::{Array, JsString};
use serde::Serialize;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

const MAX_KEYS: u32 = 256;

#[wasm_bindgen(module = "/src/wasm/peek.js")]
extern "C" {
    fn classify(value: &JsValue, max_text: usize) -> u8;
    #[wasm_bindgen(js_name = classifyField)]
    fn classify_field(object: &JsValue, key: &JsValue, max_text: usize) -> u8;
    fn field(object: &JsValue, key: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = lastValue)]
    fn last_number() -> f64;
    #[wasm_bindgen(js_name = lastValue)]
    fn last_text() -> String;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_keys(value: &JsValue) -> Result<Array, JsValue>;
}

thread_local! {
    /// Field names as JavaScript strings, by address: making one costs more than reading the field.
    static NAMES: RefCell<Vec<(usize, usize, &'static JsValue)>> = const { RefCell::new(Vec::new()) };
}

fn name(key: &'static str) -> &'static JsValue {
    let id = (key.as_ptr() as usize, key.len());
    NAMES.with_borrow_mut(|names| {
        let at = names.partition_point(|(address, len, _)| (*address, *len) < id);
        match names.get(at) {
            Some((address, len, name)) if (*address, *len) == id => name,
            _ => {
                let name: &'static JsValue = Box::leak(Box::new(JsValue::from_str(key)));
                names.insert(at, (id.0, id.1, name));
                name
            }
        }
    })
}

pub struct Js(pub JsValue);

impl Js {
    fn classify(code: u8) -> Value {
        match code {
            0 => Value::Missing,
            1 | 2 => Value::Bool(code == 1),
            3 => Value::Number(last_number()),
            4 => Value::Text(last_text()),
            5 => Value::TooLong,
            6 => Value::Function,
            7 => Value::Object,
            8 => Value::List(last_number() as usize),
            _ => Value::Unreadable,
        }
    }

    fn read(&self, key: &JsValue) -> Self {
        Self(field(&self.0, key))
    }

    /// What a thrown value says, for the operator.
    pub fn cause(&self) -> String {
        match (self.text("message"), self.value()) {
            (Some(message), _) | (_, Value::Text(message)) => scrub(&message),
            _ => "an error with no readable message".into(),
        }
    }
}

impl Data for Js {
    fn value(&self) -> Value {
        Self::classify(classify(&self.0, MAX_TEXT))
    }

    fn field(&self, key: &'static str) -> Value {
        Self::classify(classify_field(&self.0, name(key), MAX_TEXT))
    }

    fn get(&self, key: &'static str) -> Self {
        self.read(name(key))
    }

    fn item(&self, index: usize) -> Self {
        self.read(&JsValue::from_f64(index as f64))
    }

    fn entries(&self) -> Vec<(String, Self)> {
        let Ok(keys) = own_keys(&self.0) else { return Vec::new() };
        let entry = |key: JsValue| (key.unchecked_ref::<JsString>().slice(0, 100).into(), self.read(&key));
        (0..keys.length().min(MAX_KEYS)).map(|at| entry(keys.get(at))).collect()
    }

    fn start_of_text(&self) -> String {
        let text = self.0.dyn_ref::<JsString>();
        text.map(|text| text.slice(0, MAX_TEXT as u32).into()).unwrap_or_default()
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
