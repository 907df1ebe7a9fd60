//! Lets serde read a host's value through `Data`.
//!
//! Unlike serde-wasm-bindgen's reader it survives throwing getters, bounds its work and names the field at fault.
//! It also hands structs over as sequences and never formats a number, which saves about 25 KB of gzipped wasm.

use crate::data::{Data, Value};
use crate::model::whole;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};
use std::cell::Cell;
use std::fmt::{self, Display};

/// Values, and text in units of 64 bytes, that one input may hold. Shared objects count each time they are met.
const BUDGET: usize = 1_000_000;

/// Names the field at fault, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(String);

pub fn decode<T: DeserializeOwned>(data: &impl Data) -> Result<T, DecodeError> {
    T::deserialize(Reader { data, budget: &Cell::new(BUDGET) }).map_err(|error| DecodeError(error.to_string()))
}

#[derive(Debug)]
struct Error(Box<(String, String)>);

impl Error {
    #[inline(never)]
    fn new(problem: &str) -> Self {
        Self(Box::new((String::new(), problem.into())))
    }

    #[inline(never)]
    fn within(mut self, field: &str) -> Self {
        let path = &mut self.0.0;
        *path = [field, if path.is_empty() { "" } else { "." }, path].concat();
        self
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (path, problem) = &*self.0;
        if path.is_empty() { write!(formatter, "it {problem}") } else { write!(formatter, "\"{path}\" {problem}") }
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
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
        Self::new("lacks a field")
    }
}

struct Reader<'a, D> {
    data: &'a D,
    budget: &'a Cell<usize>,
}

impl<D: Data> Reader<'_, D> {
    #[inline(never)]
    fn value(&self) -> Result<Value, Error> {
        let value = match self.data.value() {
            Value::TooLong => Value::Text(self.data.start_of_text()),
            value => value,
        };
        let cost = if let Value::Text(text) = &value { 1 + text.len() / 64 } else { 1 };
        self.budget.set(self.budget.get().checked_sub(cost).ok_or_else(|| Error::new("is too large"))?);
        Ok(value)
    }

    #[inline(never)]
    fn number(&self) -> Result<f64, Error> {
        match self.value()? {
            Value::Number(number) if number.is_finite() => Ok(number),
            _ => Err(Error::new("must be a number")),
        }
    }

    #[inline(never)]
    fn integer(&self) -> Result<i64, Error> {
        let number = self.number()?;
        let size = whole(number.abs()).filter(|_| number.fract() == 0.0);
        size.map(|size| if number < 0.0 { -size } else { size }).ok_or_else(|| Error::new("must be a whole number"))
    }

    #[inline(never)]
    fn text(&self) -> Result<String, Error> {
        if let Value::Text(text) = self.value()? { Ok(text) } else { Err(Error::new("must be a string")) }
    }

    #[inline(never)]
    fn parts(&self, fields: Option<&'static [&'static str]>) -> Result<Parts<'_, D>, Error> {
        let len = match (self.value()?, fields) {
            (Value::Object, Some(fields)) => fields.len(),
            (Value::List(len), None) => len,
            _ => return Err(Error::new(if fields.is_some() { "must be an object" } else { "must be a list" })),
        };
        Ok(Parts { data: self.data, budget: self.budget, fields, next: 0, len })
    }

    #[inline(never)]
    fn variant(&self, variants: &'static [&'static str]) -> Result<Variant<'_, D>, Error> {
        let value = self.value()?;
        let is_chosen = |name: &&'static str| match &value {
            Value::Text(text) => text == name,
            _ => self.data.field(name) != Value::Missing,
        };
        let index = variants.iter().position(is_chosen);
        let name = index.and_then(|index| variants.get(index));
        let (index, name) =
            index.zip(name).ok_or_else(|| Error::new(&["must be one of ", &variants.join(", ")].concat()))?;
        Ok(Variant { index: index as u64, content: self.data.get(name), budget: self.budget })
    }
}

macro_rules! read_integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_i64(self.integer()?)
        }
    )*};
}

impl<'de, D: Data> de::Deserializer<'de> for Reader<'_, D> {
    type Error = Error;

    read_integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i32 deserialize_i64);
    serde::forward_to_deserialize_any! {
        i8 i16 char bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::new("has a type that cannot be read"))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Value::Bool(flag) = self.value()? else { return Err(Error::new("must be true or false")) };
        visitor.visit_bool(flag)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if is_missing(self.data) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(&mut self.parts(None)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.parts(Some(&[]))?;
        visitor.visit_map(Entries { entries: self.data.entries().into_iter(), value: None, budget: self.budget })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut parts = self.parts(Some(fields))?;
        visitor.visit_seq(&mut parts).map_err(|error| parts.blame_missing(error))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.variant(variants)?)
    }
}

#[inline(never)]
fn is_missing(data: &impl Data) -> bool {
    data.value() == Value::Missing
}

/// The items of a list, or the fields of a struct in the order of their declaration.
struct Parts<'a, D> {
    data: &'a D,
    budget: &'a Cell<usize>,
    fields: Option<&'static [&'static str]>,
    next: usize,
    len: usize,
}

impl<D: Data> Parts<'_, D> {
    fn current_field(&self) -> Option<&'static str> {
        self.fields?.get(self.next.checked_sub(1)?).copied()
    }

    #[inline(never)]
    fn advance(&mut self) -> Option<D> {
        self.next = Some(self.next + 1).filter(|next| *next <= self.len)?;
        Some(self.current_field().map_or_else(|| self.data.item(self.next - 1), |field| self.data.get(field)))
    }

    /// An absent field is left to its default, if it has one.
    #[inline(never)]
    fn excuse(&self, part: &D, error: Error) -> Result<(), Error> {
        match self.current_field() {
            Some(_) if is_missing(part) => Ok(()),
            Some(field) => Err(error.within(field)),
            None => Err(error.within(&(self.next - 1).to_string())),
        }
    }

    #[inline(never)]
    fn blame_missing(&self, error: Error) -> Error {
        self.current_field()
            .filter(|_| error.0.0.is_empty())
            .map_or(error, |field| Error::new("is missing").within(field))
    }
}

impl<'de, D: Data> de::SeqAccess<'de> for Parts<'_, D> {
    type Error = Error;

    #[inline(never)]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(part) = self.advance() else { return Ok(None) };
        match seed.deserialize(Reader { data: &part, budget: self.budget }) {
            Ok(value) => Ok(Some(value)),
            Err(error) => self.excuse(&part, error).map(|()| None),
        }
    }
}

struct Entries<'a, D> {
    entries: std::vec::IntoIter<(String, D)>,
    value: Option<D>,
    budget: &'a Cell<usize>,
}

impl<'de, D: Data> de::MapAccess<'de> for Entries<'_, D> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(key.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let data = self.value.take().ok_or_else(|| Error::new("lacks a value"))?;
        seed.deserialize(Reader { data: &data, budget: self.budget })
    }
}

struct Variant<'a, D> {
    index: u64,
    content: D,
    budget: &'a Cell<usize>,
}

impl<'de, D: Data> de::EnumAccess<'de> for Variant<'_, D> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(self.index.into_deserializer())?, self))
    }
}

impl<'de, D: Data> de::VariantAccess<'de> for Variant<'_, D> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(Reader { data: &self.content, budget: self.budget })
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_seq(Reader { data: &self.content, budget: self.budget }, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_struct(Reader { data: &self.content, budget: self.budget }, "", fields, visitor)
    }
}
