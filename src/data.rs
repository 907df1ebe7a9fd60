//! A read-only view of a host's value, so that the core can check input field by field and name what is wrong.

use crate::decode::DecodeError;
use serde::de::DeserializeOwned;

/// Longer text is not copied out of the host.
pub const MAX_TEXT: usize = 8192;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Absent, `undefined` or `null`.
    Missing,
    Bool(bool),
    Number(f64),
    Text(String),
    List(usize),
    Object,
    Function,
    /// Text over `MAX_TEXT`.
    TooLong,
    /// Anything else, and a field whose getter threw.
    Unreadable,
}

pub trait Data: Sized {
    fn value(&self) -> Value;
    fn get(&self, key: &'static str) -> Self;
    fn item(&self, index: usize) -> Self;
    /// An object's own fields, up to a few hundred.
    fn entries(&self) -> Vec<(String, Self)>;
    /// As much of `TooLong` text as is allowed.
    fn start_of_text(&self) -> String;

    fn decode<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        crate::decode::decode(self)
    }

    fn field(&self, key: &'static str) -> Value {
        self.get(key).value()
    }

    fn text(&self, key: &'static str) -> Option<String> {
        match self.field(key) {
            Value::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    fn number(&self, key: &'static str) -> Option<f64> {
        match self.field(key) {
            Value::Number(number) if number.is_finite() => Some(number),
            _ => None,
        }
    }

    fn flag(&self, key: &'static str) -> bool {
        self.field(key) == Value::Bool(true)
    }

    /// The items, if this is a list of at most `limit`.
    fn items(&self, limit: usize) -> Option<Vec<Self>> {
        match self.value() {
            Value::List(len) if len <= limit => Some((0..len).map(|index| self.item(index)).collect()),
            _ => None,
        }
    }
}
