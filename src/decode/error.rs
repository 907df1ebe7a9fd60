//! Why a value could not be read.

use serde::de::{self, Expected, Unexpected};
use std::fmt::{self, Display};

/// Names the field at fault, and what is wrong with it. It never quotes the input. Boxed, since a small error keeps
/// every derived reader small.
#[derive(Debug)]
pub struct DecodeError(Box<Fault>);

#[derive(Debug)]
struct Fault {
    path: String,
    problem: String,
}

impl DecodeError {
    #[inline(never)]
    pub(super) fn new(problem: &str) -> Self {
        Self(Box::new(Fault { path: String::new(), problem: problem.into() }))
    }

    #[inline(never)]
    pub(super) fn within(mut self, field: &str) -> Self {
        let path = &mut self.0.path;
        *path = [field, if path.is_empty() { "" } else { "." }, path].concat();
        self
    }

    #[inline(never)]
    pub(super) fn not_one_of(names: &[&str]) -> Self {
        Self::new(&["must be one of ", &names.join(", ")].concat())
    }
}

impl Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Fault { path, problem } = &*self.0;
        if path.is_empty() { write!(formatter, "it {problem}") } else { write!(formatter, "\"{path}\" {problem}") }
    }
}

impl std::error::Error for DecodeError {}

impl de::Error for DecodeError {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(&problem.to_string())
    }

    fn invalid_type(_: Unexpected, _: &dyn Expected) -> Self {
        Self::new("has the wrong type")
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Self::new("is out of range")
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Self::new("is too short")
    }

    fn unknown_variant(_: &str, variants: &'static [&'static str]) -> Self {
        Self::not_one_of(variants)
    }

    #[inline(never)]
    fn missing_field(field: &'static str) -> Self {
        Self::new("is missing").within(field)
    }

    #[inline(never)]
    fn duplicate_field(field: &'static str) -> Self {
        Self::new("is given under two names").within(field)
    }
}
