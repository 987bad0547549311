//! Any record, job, command or fact as a tree that a tool can print or compare.

use alloc::{
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::fmt;

use serde::{Serialize, ser};

use crate::Id;

/// A stored value with its field names, in metres, degrees and ticks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An absent option, or a value with no fields.
    None,
    /// A flag.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A length, a speed or a heading.
    #[allow(clippy::disallowed_types, reason = "for display only")]
    Number(f64),
    /// Text, or a variant with no fields.
    Text(String),
    /// An id, which [`State::name`](crate::State::name) turns back into what the host wrote.
    Id(Id),
    /// A list or a tuple.
    List(Vec<Value>),
    /// A struct, or a variant with fields as its one field.
    Fields(Vec<(&'static str, Value)>),
    /// A map.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// Describes anything that serde can.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Value {
        value.serialize(Describe).unwrap_or_else(|Undescribable(why)| Value::Text(why))
    }

    /// The field with this name, if the value is a struct that has it.
    pub fn field(&self, name: &str) -> Option<&Value> {
        match self {
            Value::Fields(fields) => fields.iter().find(|(key, _)| *key == name).map(|(_, value)| value),
            _ => None,
        }
    }
}

impl Serialize for Value {
    fn serialize<S: ser::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => serializer.serialize_none(),
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Integer(number) => number.serialize(serializer),
            Value::Number(number) => number.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Id(id) => id.serialize(serializer),
            Value::List(values) => values.serialize(serializer),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Value::Fields(fields) => {
                let mut all = serializer.serialize_struct("Value", fields.len())?;
                fields.iter().try_for_each(|(name, value)| {
                    ser::SerializeStruct::serialize_field(&mut all, name, value)
                })?;
                ser::SerializeStruct::end(all)
            }
        }
    }
}

/// On one line, with ids as numbers.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
        let entry = |key: &dyn fmt::Display, value: &Value| alloc::format!("{key}: {value}");
        match self {
            Value::None => f.write_str("none"),
            Value::Bool(flag) => flag.fmt(f),
            Value::Integer(number) => number.fmt(f),
            Value::Number(number) => number.fmt(f),
            Value::Text(text) => text.escape_debug().fmt(f),
            Value::Id(id) => id.fmt(f),
            Value::List(values) => write!(f, "[{}]", joined(&mut values.iter().map(Value::to_string))),
            Value::Fields(fields) => {
                write!(f, "{{{}}}", joined(&mut fields.iter().map(|(key, value)| entry(key, value))))
            }
            Value::Map(entries) => {
                write!(f, "{{{}}}", joined(&mut entries.iter().map(|(key, value)| entry(key, value))))
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Undescribable(String);

impl ser::Error for Undescribable {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Undescribable(message.to_string())
    }
}

type Described = Result<Value, Undescribable>;

struct Describe;

/// The parts of a compound value, and the variant that wraps it if one does.
struct Parts<T> {
    variant: Option<&'static str>,
    parts: Vec<T>,
}

impl<T> Parts<T> {
    fn start(variant: Option<&'static str>) -> Result<Self, Undescribable> {
        Ok(Parts { variant, parts: Vec::new() })
    }

    fn finish(self, wrap: fn(Vec<T>) -> Value) -> Described {
        let value = wrap(self.parts);
        Ok(match self.variant {
            Some(variant) => Value::Fields(vec![(variant, value)]),
            None => value,
        })
    }
}

macro_rules! scalars {
    ($wrap:ident: $($method:ident($type:ty)),+) => {$(
        #[allow(clippy::disallowed_types, reason = "for display only")]
        fn $method(self, value: $type) -> Described {
            Ok(Value::$wrap(value.into()))
        }
    )+};
}

impl ser::Serializer for Describe {
    type Ok = Value;
    type Error = Undescribable;
    type SerializeSeq = Parts<Value>;
    type SerializeTuple = Parts<Value>;
    type SerializeTupleStruct = Parts<Value>;
    type SerializeTupleVariant = Parts<Value>;
    type SerializeMap = Parts<(Value, Value)>;
    type SerializeStruct = Parts<(&'static str, Value)>;
    type SerializeStructVariant = Parts<(&'static str, Value)>;

    scalars!(Bool: serialize_bool(bool));
    scalars!(Number: serialize_f32(f32), serialize_f64(f64));
    scalars!(Text: serialize_char(char), serialize_str(&str));
    scalars!(Integer: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    scalars!(Integer: serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    scalars!(Integer: serialize_i128(i128));

    fn serialize_u128(self, value: u128) -> Described {
        Ok(i128::try_from(value).map_or_else(|_| Value::Text(value.to_string()), Value::Integer))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Described {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Described {
        Ok(Value::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Described {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Described {
        Ok(Value::None)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Described {
        Ok(Value::None)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Described {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Described {
        Ok(match (name, value.serialize(self)?) {
            ("Id", Value::Integer(number)) => Value::Id(Id(number as u64)),
            (_, value) => value,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Described {
        Ok(Value::Fields(vec![(variant, value.serialize(self)?)]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq, Undescribable> {
        Parts::start(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeSeq, Undescribable> {
        Parts::start(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq, Undescribable> {
        Parts::start(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeSeq, Undescribable> {
        Parts::start(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Undescribable> {
        Parts::start(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeStruct, Undescribable> {
        Parts::start(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStruct, Undescribable> {
        Parts::start(Some(variant))
    }
}

macro_rules! compounds {
    ($part:ty, $wrap:ident, $($trait:ident::$method:ident($($key:ident)?)),+) => {$(
        impl ser::$trait for Parts<$part> {
            type Ok = Value;
            type Error = Undescribable;

            fn $method<T>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Undescribable>
            where
                T: Serialize + ?Sized,
            {
                let part = ($($key,)? value.serialize(Describe)?);
                self.parts.push(part);
                Ok(())
            }

            fn end(self) -> Described {
                self.finish(Value::$wrap)
            }
        }
    )+};
}

compounds!(Value, List, SerializeSeq::serialize_element(), SerializeTuple::serialize_element());
compounds!(Value, List, SerializeTupleStruct::serialize_field(), SerializeTupleVariant::serialize_field());
compounds!((&'static str, Value), Fields, SerializeStruct::serialize_field(key));
compounds!((&'static str, Value), Fields, SerializeStructVariant::serialize_field(key));

impl ser::SerializeMap for Parts<(Value, Value)> {
    type Ok = Value;
    type Error = Undescribable;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Undescribable> {
        self.parts.push((key.serialize(Describe)?, Value::None));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Undescribable> {
        if let Some((_, slot)) = self.parts.last_mut() {
            *slot = value.serialize(Describe)?;
        }
        Ok(())
    }

    fn end(self) -> Described {
        self.finish(Value::Map)
    }
}
