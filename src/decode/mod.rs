//! Lets serde read a host's value through `Data`. Fields and variants are matched by name.
//!
//! serde-wasm-bindgen writes our values, but its reader would take the gate's module past its size limit: see
//! docs/reliability.md. This one also survives throwing getters, bounds its work and names the field at fault.

mod error;

pub use error::DecodeError;

use crate::data::{Data, Value};
use crate::model::whole;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use std::cell::Cell;

/// Values, and text in units of 64 bytes, that one input may hold. Shared objects count each time they are met.
const MAX_VALUES: usize = 1_000_000;
/// A type that holds itself would otherwise follow a cycle until the stack ran out.
const MAX_DEPTH: usize = 32;

pub fn decode<T: DeserializeOwned>(data: &impl Data) -> Result<T, DecodeError> {
    T::deserialize(Reader { data, budget: &Budget { values: Cell::new(MAX_VALUES), depth: Cell::new(MAX_DEPTH) } })
}

/// What is left of the limits.
struct Budget {
    values: Cell<usize>,
    depth: Cell<usize>,
}

impl Budget {
    fn spend(&self, values: usize) -> Result<(), DecodeError> {
        self.values.set(self.values.get().checked_sub(values).ok_or_else(|| DecodeError::new("is too large"))?);
        Ok(())
    }

    fn descend(&self) -> Result<Level<'_>, DecodeError> {
        self.depth.set(self.depth.get().checked_sub(1).ok_or_else(|| DecodeError::new("is nested too deeply"))?);
        Ok(Level(self))
    }
}

/// One level of nesting, which is given back when it is dropped.
struct Level<'a>(&'a Budget);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() + 1);
    }
}

struct Reader<'a, D> {
    data: &'a D,
    budget: &'a Budget,
}

impl<'a, D: Data> Reader<'a, D> {
    #[inline(never)]
    fn value(&self) -> Result<Value, DecodeError> {
        let value = match self.data.value() {
            Value::TooLong => Value::Text(self.data.start_of_text()),
            value => value,
        };
        self.budget.spend(if let Value::Text(text) = &value { 1 + text.len() / 64 } else { 1 })?;
        Ok(value)
    }

    #[inline(never)]
    fn flag(&self) -> Result<bool, DecodeError> {
        if let Value::Bool(flag) = self.value()? { Ok(flag) } else { Err(DecodeError::new("must be true or false")) }
    }

    #[inline(never)]
    fn number(&self) -> Result<f64, DecodeError> {
        match self.value()? {
            Value::Number(number) if number.is_finite() => Ok(number),
            _ => Err(DecodeError::new("must be a number")),
        }
    }

    #[inline(never)]
    fn integer(&self) -> Result<i64, DecodeError> {
        let number = self.number()?;
        match whole(number.abs()) {
            Some(_) if number.fract() == 0.0 => Ok(number as i64),
            _ => Err(DecodeError::new("must be a whole number")),
        }
    }

    #[inline(never)]
    fn text(&self) -> Result<String, DecodeError> {
        if let Value::Text(text) = self.value()? { Ok(text) } else { Err(DecodeError::new("must be a string")) }
    }

    #[inline(never)]
    fn list_len(&self) -> Result<usize, DecodeError> {
        if let Value::List(len) = self.value()? { Ok(len) } else { Err(DecodeError::new("must be a list")) }
    }

    #[inline(never)]
    fn enter_object(&self) -> Result<Level<'a>, DecodeError> {
        if self.value()? == Value::Object { self.budget.descend() } else { Err(DecodeError::new("must be an object")) }
    }

    /// A variant is its name, or an object with its name as a key.
    #[inline(never)]
    fn variant(&self, variants: &'static [&'static str]) -> Result<Variant<'_, D>, DecodeError> {
        let value = self.value()?;
        let is_chosen = |name: &&'static str| match &value {
            Value::Text(text) => text == name,
            _ => self.data.field(name) != Value::Missing,
        };
        let name = variants.iter().copied().find(is_chosen).ok_or_else(|| DecodeError::not_one_of(variants))?;
        Ok(Variant { name, data: self.data.get(name), budget: self.budget })
    }
}

macro_rules! read_integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
            visitor.visit_i64(self.integer()?)
        }
    )*};
}

impl<'de, D: Data> de::Deserializer<'de> for Reader<'_, D> {
    type Error = DecodeError;

    read_integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i32 deserialize_i64);
    serde::forward_to_deserialize_any! {
        i8 i16 char bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }

    /// `flatten` and tagged or untagged enums come here. They would walk a cycle for ever.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, DecodeError> {
        Err(DecodeError::new("has a type that cannot be read"))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_bool(self.flag()?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_string(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        if is_missing(self.data) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_seq(&mut Items { indexes: 0..self.list_len()?, list: self })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, DecodeError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        let _level = self.enter_object()?;
        visitor.visit_map(Entries { entries: self.data.entries().into_iter(), value: None, budget: self.budget })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let _level = self.enter_object()?;
        visitor.visit_map(&mut Fields { object: self, names: names.iter(), current: "" })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        visitor.visit_enum(self.variant(variants)?)
    }
}

#[inline(never)]
fn is_missing(data: &impl Data) -> bool {
    data.value() == Value::Missing
}

struct Items<'a, D> {
    list: Reader<'a, D>,
    indexes: std::ops::Range<usize>,
}

impl<'de, D: Data> de::SeqAccess<'de> for Items<'_, D> {
    type Error = DecodeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, DecodeError> {
        let Some(index) = self.indexes.next() else { return Ok(None) };
        let item = Reader { data: &self.list.data.item(index), budget: self.list.budget };
        seed.deserialize(item).map(Some).map_err(|error| within_item(error, index))
    }
}

#[inline(never)]
fn within_item(error: DecodeError, index: usize) -> DecodeError {
    error.within(&index.to_string())
}

/// The fields that a struct asks for and the object has. One that is `null` counts as absent.
struct Fields<'a, D> {
    object: Reader<'a, D>,
    names: std::slice::Iter<'static, &'static str>,
    current: &'static str,
}

impl<D: Data> Fields<'_, D> {
    #[inline(never)]
    fn advance(&mut self) -> Option<&'static str> {
        self.current = self.names.find(|name| !is_missing(&self.object.data.get(name)))?;
        Some(self.current)
    }
}

impl<'de, D: Data> de::MapAccess<'de> for Fields<'_, D> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, DecodeError> {
        self.advance().map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, DecodeError> {
        let field = Reader { data: &self.object.data.get(self.current), budget: self.object.budget };
        seed.deserialize(field).map_err(|error| error.within(self.current))
    }
}

struct Entries<'a, D> {
    entries: std::vec::IntoIter<(String, D)>,
    value: Option<D>,
    budget: &'a Budget,
}

impl<'de, D: Data> de::MapAccess<'de> for Entries<'_, D> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, DecodeError> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(StrDeserializer::new(&key)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, DecodeError> {
        let data = self.value.take().ok_or_else(|| DecodeError::new("lacks a value"))?;
        seed.deserialize(Reader { data: &data, budget: self.budget })
    }
}

struct Variant<'a, D> {
    name: &'static str,
    data: D,
    budget: &'a Budget,
}

impl<'de, D: Data> de::EnumAccess<'de> for Variant<'_, D> {
    type Error = DecodeError;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), DecodeError> {
        Ok((seed.deserialize(StrDeserializer::new(self.name))?, self))
    }
}

impl<'de, D: Data> de::VariantAccess<'de> for Variant<'_, D> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<(), DecodeError> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, DecodeError> {
        seed.deserialize(Reader { data: &self.data, budget: self.budget })
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, DecodeError> {
        de::Deserializer::deserialize_seq(Reader { data: &self.data, budget: self.budget }, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        de::Deserializer::deserialize_struct(Reader { data: &self.data, budget: self.budget }, "", fields, visitor)
    }
}
