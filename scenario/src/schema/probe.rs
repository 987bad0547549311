//! The keys of a type that serde derives, found by letting it ask for them.

use std::cell::Cell;

use serde::de::{
    DeserializeSeed, Deserializer, Error as _, IntoDeserializer, MapAccess, Visitor, value::Error,
};
use serde_json::{Map, Value, json};

use super::form;

/// `read` tries to read the type from the probe, which always fails once it has its answer.
pub(super) fn keys(read: impl Fn(Probe)) -> Map<String, Value> {
    let found = Found::default();
    read(Probe { found: &found, field: None });
    let key = |&field: &&'static str| {
        read(Probe { found: &found, field: Some(field) });
        (field.to_owned(), found.shape.take().unwrap_or(json!({})))
    };
    found.fields.get().iter().map(key).collect()
}

#[derive(Default)]
struct Found {
    fields: Cell<&'static [&'static str]>,
    shape: Cell<Option<Value>>,
}

/// A table with this one field, or with none.
pub(super) struct Probe<'a> {
    found: &'a Found,
    field: Option<&'static str>,
}

fn done<T>() -> Result<T, Error> {
    Err(Error::custom("probed"))
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct seq
        tuple tuple_struct map enum identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        done()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.found.fields.set(fields);
        visitor.visit_map(self)
    }
}

impl<'de> MapAccess<'de> for Probe<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.field.take().map_or_else(done, |field| seed.deserialize(field.into_deserializer()).map(Some))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(Shape(self.found))
    }
}

/// A value that only notes what it was asked to be.
struct Shape<'a>(&'a Found);

impl Shape<'_> {
    fn is<T>(self, shape: Value) -> Result<T, Error> {
        self.0.shape.set(Some(shape));
        done()
    }
}

macro_rules! shapes {
    ($shape:expr => $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.is($shape)
        }
    )+};
}

impl<'de> Deserializer<'de> for Shape<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any!(char bytes byte_buf unit unit_struct tuple_struct struct identifier ignored_any);
    shapes!(json!({}) => deserialize_any);
    shapes!(form("flag") => deserialize_bool);
    shapes!(form("whole") => deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    shapes!(form("count") => deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    shapes!(form("number") => deserialize_f32 deserialize_f64);
    shapes!(json!({"type": ["string", "integer"]}) => deserialize_str deserialize_string);
    shapes!(json!({"type": "array"}) => deserialize_seq);
    shapes!(json!({"type": "object"}) => deserialize_map);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        match name {
            "Span" | "Tick" => self.is(form("time")),
            "Id" => self.is(form("id")),
            "Spot" => self.is(form("position")),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, _: V) -> Result<V::Value, Error> {
        let list = json!({"type": "array", "minItems": length, "maxItems": length});
        self.is(if length == 3 { json!({"anyOf": [list, form("position")]}) } else { list })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        self.is(json!({"anyOf": [{"enum": variants}, {"type": "object"}]}))
    }
}
