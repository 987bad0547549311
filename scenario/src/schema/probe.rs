//! The schema of a type that serde derives, found by letting it read a made-up value.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor, value::Error,
};
use serde_json::{Map, Value, json};

use super::form;

/// A type that holds itself is left empty below this.
const DEEPEST: u8 = 8;

/// The schema of what `read` asks of a probe. What it does not get to may be anything.
pub(super) fn trace(read: impl Fn(Probe)) -> Value {
    let (mut schema, variants) = (json!({}), Variants::default());
    // Each pass reads another variant of every enum, and the last has the word on them all.
    while variants.pass.get() <= variants.most.get() {
        read(Probe { schema: &mut schema, depth: 0, variants: &variants });
        variants.pass.update(|pass| pass + 1);
    }
    schema
}

#[derive(Default)]
struct Variants {
    pass: Cell<usize>,
    most: Cell<usize>,
    /// What each variant of each enum holds, if it holds something.
    held: RefCell<BTreeMap<[&'static str; 2], Value>>,
}

/// The keys of the table that `read` asks for.
pub(super) fn keys(read: impl Fn(Probe)) -> Map<String, Value> {
    trace(read)["properties"].as_object().cloned().unwrap_or_default()
}

/// Gives `read` a value in which all that can be is empty.
pub(super) fn blank<T>(read: impl FnOnce(Probe) -> T) -> T {
    read(Probe { schema: &mut json!({}), depth: DEEPEST, variants: &Variants::default() })
}

/// Gives whatever it is asked for, and notes what that was.
pub(super) struct Probe<'a> {
    schema: &'a mut Value,
    depth: u8,
    variants: &'a Variants,
}

impl Probe<'_> {
    fn inner<'s>(&'s self, schema: &'s mut Value) -> Probe<'s> {
        Probe { schema, depth: self.depth + 1, variants: self.variants }
    }

    fn has_room(&self) -> bool {
        self.depth < DEEPEST
    }

    /// The schemas of `count` parts, which `visit` reads in turn.
    fn parts<T>(
        &self,
        count: usize,
        visit: impl FnOnce(&mut Parts) -> Result<T, Error>,
    ) -> (Vec<Value>, Result<T, Error>) {
        let mut parts = Parts {
            schemas: vec![json!({}); count],
            next: 0,
            depth: self.depth + 1,
            variants: self.variants,
        };
        let result =
            if self.depth < 2 * DEEPEST { visit(&mut parts) } else { Err(Error::custom("too deep")) };
        (parts.schemas, result)
    }
}

macro_rules! scalars {
    ($schema:expr, $visit:ident($value:expr): $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            *self.schema = $schema;
            visitor.$visit($value)
        }
    )+};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any!(char bytes byte_buf unit unit_struct identifier ignored_any);
    scalars!(form("flag"), visit_bool(false): deserialize_bool);
    scalars!(form("whole"), visit_i8(1): deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    scalars!(form("count"), visit_u8(1): deserialize_u16 deserialize_u32 deserialize_u64);
    scalars!(json!({"type": "integer", "minimum": 0, "maximum": 255}), visit_u8(1): deserialize_u8);
    scalars!(form("number"), visit_f64(1.0): deserialize_f32 deserialize_f64);
    // It is a name, and the number of a fact too.
    scalars!(form("word"), visit_str("w1"): deserialize_str deserialize_string);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut schema = json!({});
        let result =
            if self.has_room() { visitor.visit_some(self.inner(&mut schema)) } else { visitor.visit_none() };
        *self.schema = json!({"anyOf": [schema, {"type": "null"}]});
        result
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        let mut schema = json!({});
        let result = visitor.visit_newtype_struct(self.inner(&mut schema));
        *self.schema = match name {
            "Span" => form("time"),
            "Tick" => form("tick"),
            "Id" => form("id"),
            "Spot" => form("position"),
            _ => schema,
        };
        result
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (mut parts, result) = self.parts(self.has_room().into(), |parts| visitor.visit_seq(parts));
        *self.schema = json!({"type": "array", "items": parts.pop().unwrap_or(json!({}))});
        result
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        let (parts, result) = self.parts(length, |parts| visitor.visit_seq(parts));
        *self.schema = match parts == [0; 3].map(|_| form("number")) {
            true => form("position"),
            false => json!({"type": "array", "items": parts, "minItems": length, "maxItems": length}),
        };
        result
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (mut parts, result) =
            self.parts(2 * usize::from(self.has_room()), |parts| visitor.visit_map(parts));
        *self.schema = json!({"type": "object", "additionalProperties": parts.pop().unwrap_or(json!({}))});
        result
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (parts, result) = self.parts(fields.len(), |parts| visitor.visit_seq(parts));
        *self.schema = super::table(fields.iter().map(|key| key.to_string()).zip(parts).collect());
        self.schema["title"] = name.into();
        result
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (Variants { pass, most, held }, mut schema) = (self.variants, Value::Null);
        let variant =
            *variants.get(pass.get() % variants.len().max(1)).ok_or_else(|| Error::custom("no variant"))?;
        most.update(|most| most.max(variants.len()));
        let result = visitor.visit_enum(Variant(variant, self.inner(&mut schema)));
        let mut held = held.borrow_mut();
        held.extend((!schema.is_null()).then_some(([name, variant], schema)));
        let words = Vec::from_iter(variants.iter().filter(|word| !held.contains_key(&[name, word])));
        let table = |word: &&'static str| {
            Some(super::table(Map::from_iter([(word.to_string(), held.get(&[name, word])?.clone())])))
        };
        let forms = (!words.is_empty()).then(|| json!({"title": name, "enum": words}));
        *self.schema =
            json!({"anyOf": Vec::from_iter(forms.into_iter().chain(variants.iter().filter_map(table)))});
        result
    }
}

struct Variant<'a>(&'static str, Probe<'a>);

impl<'de, 'a> EnumAccess<'de> for Variant<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Error> {
        seed.deserialize(self.0.into_deserializer()).map(|variant| (variant, self.1))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        let (mut parts, result) = self.parts(1, |parts| parts.next_value_seed(seed));
        *self.schema = parts.remove(0);
        result
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}

struct Parts<'a> {
    schemas: Vec<Value>,
    next: usize,
    depth: u8,
    variants: &'a Variants,
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next += 1;
        let probe = self.schemas.get_mut(self.next - 1).map(|schema| Probe {
            schema,
            depth: self.depth,
            variants: self.variants,
        });
        probe.map(|probe| seed.deserialize(probe)).transpose()
    }
}

impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next_element_seed(seed)?.ok_or_else(|| Error::custom("a value was asked for before its key"))
    }
}
