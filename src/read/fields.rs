//! Checks one option at a time. Each error names the option and what it takes.

use crate::data::{Data, Value};
use crate::model::{MAX_WAIT_MS, Ms, whole};

const MAX_COUNT: i64 = 100_000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OptionError {
    #[error("the options must be an object")]
    NotAnObject,
    #[error("unknown option \"{name}\"; the options are {known}")]
    Unknown { name: String, known: String },
    #[error("option \"{name}\" takes {takes}")]
    Wrong { name: String, takes: String },
    #[error("policy \"callback\" needs the option \"handler\"")]
    NoHandler,
    #[error("the handler returned no valid resolution: {0}")]
    Resolution(Box<OptionError>),
}

pub fn wrong(name: &str, takes: &str) -> OptionError {
    OptionError::Wrong { name: name.into(), takes: takes.into() }
}

/// Passes an absent value, or an object whose keys are all in the lists.
pub fn only_keys(data: &impl Data, known: &[&str]) -> Result<(), OptionError> {
    match data.value() {
        Value::Missing => return Ok(()),
        Value::Object => {}
        _ => return Err(OptionError::NotAnObject),
    }
    let names = || known.iter().flat_map(|list| list.split(' '));
    match data.entries().iter().map(|(key, _)| key).find(|key| !names().any(|name| name == *key)) {
        Some(key) => Err(OptionError::Unknown { name: key.clone(), known: names().collect::<Vec<_>>().join(", ") }),
        None => Ok(()),
    }
}

pub fn optional<T>(
    value: Value,
    name: &str,
    takes: &str,
    read: impl FnOnce(Value) -> Option<T>,
) -> Result<Option<T>, OptionError> {
    match value {
        Value::Missing => Ok(None),
        value => read(value).map(Some).ok_or_else(|| wrong(name, takes)),
    }
}

pub fn number(
    data: &impl Data,
    name: &'static str,
    takes: &str,
    fits: &dyn Fn(f64) -> bool,
) -> Result<Option<f64>, OptionError> {
    optional(data.field(name), name, takes, |value| match value {
        Value::Number(number) if fits(number) => Some(number),
        _ => None,
    })
}

pub fn duration(data: &impl Data, name: &'static str) -> Result<Option<Ms>, OptionError> {
    Ok(number(data, name, "a finite number of milliseconds, 0 or more", &|ms| whole(ms).is_some())?.and_then(wait))
}

pub fn interval(data: &impl Data, name: &'static str) -> Result<Option<Ms>, OptionError> {
    let fits = |ms| ms > 0.0 && whole(ms).is_some();
    Ok(number(data, name, "a finite number of milliseconds above 0", &fits)?.and_then(wait))
}

fn wait(ms: f64) -> Option<Ms> {
    Some(whole(ms)?.min(MAX_WAIT_MS))
}

pub fn count(data: &impl Data, name: &'static str) -> Result<Option<i64>, OptionError> {
    let fits = |count: f64| count.fract() == 0.0 && whole(count).is_some_and(|count| count <= MAX_COUNT);
    Ok(number(data, name, "a whole number from 0 to 100000", &fits)?.and_then(whole))
}

pub fn text(data: &impl Data, name: &'static str) -> Result<Option<String>, OptionError> {
    optional(data.field(name), name, "a string of at most 8192 characters", |value| match value {
        Value::Text(text) => Some(text),
        _ => None,
    })
}

pub fn present(data: &impl Data, name: &'static str, expected: Value, takes: &str) -> Result<bool, OptionError> {
    Ok(optional(data.field(name), name, takes, |value| (value == expected).then_some(()))?.is_some())
}

pub fn choice<T: Copy>(
    data: &impl Data,
    name: &'static str,
    words: &str,
    values: &[T],
) -> Result<Option<T>, OptionError> {
    Ok(position(data.field(name), name, words)?.and_then(|at| values.get(at).copied()))
}

fn position(value: Value, name: &str, words: &str) -> Result<Option<usize>, OptionError> {
    let at = match &value {
        Value::Missing => return Ok(None),
        Value::Text(text) => words.split(' ').position(|word| word == text),
        _ => None,
    };
    at.map(Some).ok_or_else(|| wrong(name, &format!("one of \"{}\"", words.replace(' ', "\", \""))))
}
