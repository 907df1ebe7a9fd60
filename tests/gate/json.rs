//! JSON as the host's values, and builders for events and page reports.

use captcha_gate::Ms;
use captcha_gate::data::{Data, DecodeError};
use serde::de::DeserializeOwned;
use serde_json::{Value as J, json};

/// Stands for a function in options.
pub const FUNCTION: &str = "<function>";

#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a J);

/// What src/wasm/guard.js makes of a value, as far as JSON can differ from that.
fn copy(value: &J) -> J {
    match value {
        J::String(text) => text.chars().take(8_192).collect::<String>().into(),
        J::Array(items) => items.iter().map(copy).collect(),
        J::Object(fields) => {
            fields.iter().filter(|(_, field)| !field.is_null()).map(|(key, field)| (key, copy(field))).collect()
        }
        _ => value.clone(),
    }
}

impl Data for Json<'_> {
    fn decode<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        serde_path_to_error::deserialize(copy(self.0)).map_err(|error| {
            let path = if error.path().iter().len() == 0 { String::new() } else { error.path().to_string() };
            DecodeError::new(&error.inner().to_string(), &|_| path.clone())
        })
    }

    fn fields<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        self.decode()
    }

    fn get(&self, key: &str) -> Self {
        Self(&self.0[key])
    }

    fn items(&self, limit: usize) -> Option<Vec<Self>> {
        self.0.as_array().filter(|items| items.len() <= limit).map(|items| items.iter().map(Self).collect())
    }

    fn is_missing(&self) -> bool {
        self.0.is_null()
    }
}

pub trait With {
    /// Sets fields; `null` stands for an absent one.
    fn with(self, fields: J) -> J;
}

impl With for J {
    fn with(mut self, fields: J) -> J {
        self.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }
}

pub fn start(task: &str, provider: &str) -> J {
    json!({ "type": "solve_started", "taskId": task, "provider": provider, "taskKind": "token" })
}

pub fn result(task: &str, provider: &str, status: &str) -> J {
    start(task, provider).with(json!({ "type": "solve_finished", "status": status }))
}

pub fn round(task: &str, status: &str) -> J {
    result(task, "hcaptcha", status).with(json!({ "taskKind": "image_challenge" }))
}

pub fn observed(challenge: &str, provider: &str, status: &str) -> J {
    json!({ "type": "challenge_finished", "challengeId": challenge, "provider": provider, "status": status })
}

pub fn inferred(task: &str, provider: &str) -> J {
    json!({ "type": "challenge_finished", "taskId": task, "provider": provider, "status": "solved", "inferred": true })
}

pub fn of(challenge: &str, event: J) -> J {
    event.with(json!({ "challengeId": challenge }))
}

pub fn sent(time_ms: Ms, event: J) -> J {
    event.with(json!({ "timeMs": time_ms }))
}

pub fn empty() -> J {
    json!({ "widgets": [] })
}

pub fn unsolved(provider: &str) -> J {
    json!({ "widgets": [provider] })
}

pub fn solved(provider: &str) -> J {
    json!({ "widgets": [provider], "tokenPresent": true })
}

pub fn on(url: &str, report: J) -> J {
    report.with(json!({ "url": url }))
}
