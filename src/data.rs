//! A host's value, as the core reads it: through serde, with errors that name the field and never quote its value.

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Visitor};
use std::fmt;

pub trait Data: Sized {
    /// Reads the value and all that it holds. `null` counts as absent.
    fn decode<T: DeserializeOwned>(&self) -> Result<T, DecodeError>;
    /// Reads only the value's own fields. Of a list or an object among them, it tells only that it is there.
    fn fields<T: DeserializeOwned>(&self) -> Result<T, DecodeError>;
    fn get(&self, key: &str) -> Self;
    /// The items, if this is a list of at most `limit`.
    fn items(&self, limit: usize) -> Option<Vec<Self>>;
    fn is_missing(&self) -> bool;

    fn loose(&self, key: &str) -> Loose {
        let field = self.get(key);
        if field.is_missing() { Loose::Other } else { field.fields().unwrap_or_default() }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(pub String);

impl From<DecodeError> for String {
    fn from(error: DecodeError) -> Self {
        error.0
    }
}

impl DecodeError {
    /// Serde's own message quotes the value, which may be a secret. Only what it says was expected is kept. `locate`
    /// gives the path of the value at fault, which may be an object that lacks the given field.
    pub fn new(message: &str, locate: &dyn Fn(Option<&str>) -> String) -> Self {
        let (path, problem) = match (message.rsplit_once(", expected "), message.split_once("missing field `")) {
            (Some((_, expected)), _) => (locate(None), ["must be ", &in_plain_words(expected)].concat()),
            (_, Some((_, field))) => {
                let field = field.trim_end_matches('`');
                let object = locate(Some(field));
                ([object.as_str(), if object.is_empty() { "" } else { "." }, field].concat(), "is missing".into())
            }
            _ => (locate(None), "has the wrong type".into()),
        };
        Self(if path.is_empty() { format!("it {problem}") } else { format!("\"{path}\" {problem}") })
    }
}

fn in_plain_words(expected: &str) -> String {
    match expected {
        "a boolean" => "true or false".into(),
        "a sequence" => "a list".into(),
        "f32" | "f64" => "a number".into(),
        "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number within its range".into(),
        _ if expected.starts_with("struct ") => "an object".into(),
        _ => expected.replace('`', "\""),
    }
}

/// A field that may hold anything. Where it holds the wrong thing, the rest of the input is still of use.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Loose {
    Flag(bool),
    Number(f64),
    Text(String),
    #[default]
    Other,
}

impl Loose {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text.as_str()).filter(|text| !text.is_empty()) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(from.deserialize_any(Self::Other).unwrap_or_default())
    }
}

impl Visitor<'_> for Loose {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("anything")
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self, E> {
        Ok(Self::Flag(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        Ok(Self::Number(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self::Text(text.into()))
    }
}
