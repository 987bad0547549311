//! Writes `postcard` bytes. `postcard` itself reads them, and is what the tests here compare with.
//!
//! Its own writer takes a branch and a bounds check for each byte of a varint, and with it the benchmark's
//! save takes two fifths longer. This one writes a varint as one word.

use alloc::vec::Vec;
use core::fmt;

use serde::{Serialize, ser};

/// The value is of a shape that `postcard` does not have, or has refused to be written.
#[derive(Debug, thiserror::Error)]
#[error("the value has no postcard encoding")]
pub(super) struct Unwritable;

impl ser::Error for Unwritable {
    fn custom<T: fmt::Display>(_: T) -> Unwritable {
        Unwritable
    }
}

type Outcome<T = ()> = Result<T, Unwritable>;

#[inline(always)]
pub(crate) fn put_varint(value: u64, out: &mut Vec<u8>) {
    if value < 0x80 { out.push(value as u8) } else { put_long(value, out) }
}

/// The low 56 bits as eight bytes of seven, of which the first `continued` have their top bit set.
#[inline(always)]
fn spread(value: u64, continued: u32) -> u64 {
    let word = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    let word = word & 0x0000_3fff_0000_3fff | (word & 0x0fff_c000_0fff_c000) << 2;
    let word = word & 0x007f_007f_007f_007f | (word & 0x3f80_3f80_3f80_3f80) << 1;
    word | 0x0080_8080_8080_8080 >> (56 - 8 * continued.min(7)) | u64::from(continued > 7) << 63
}

/// A varint in the first so many of these bytes.
#[inline(always)]
pub(super) fn varint(value: u64) -> ([u8; 16], usize) {
    if value < 1 << 28 {
        let (word, continued) = (value as u32, (value as u32 | 1).ilog2() / 7);
        let word = word & 0x3fff | (word & 0x0fff_c000) << 2;
        let word = (word + (word & 0x3f80_3f80)) | 0x0080_8080 >> (24 - 8 * continued);
        return (u128::from(word).to_le_bytes(), continued as usize + 1);
    }
    let continued = (value | 1).ilog2() / 7;
    let bytes = u128::from(spread(value, continued)) | u128::from(value >> 56 | 0x100) << 64;
    (bytes.to_le_bytes(), continued as usize + 1)
}

#[inline(never)]
fn put_long(value: u64, out: &mut Vec<u8>) {
    let (start, (bytes, length)) = (out.len(), varint(value));
    out.extend_from_slice(&bytes);
    out.truncate(start + length);
}

fn put_wide(mut value: u128, out: &mut Vec<u8>) {
    while value > u64::MAX.into() {
        out.extend_from_slice(&spread(value as u64, 8).to_le_bytes());
        value >>= 56;
    }
    put_varint(value as u64, out);
}

pub(super) struct Writer<'a>(pub(super) &'a mut Vec<u8>);

impl Writer<'_> {
    #[inline(always)]
    fn count(self, count: Option<usize>) -> Outcome<Self> {
        put_varint(count.ok_or(Unwritable)? as u64, self.0);
        Ok(self)
    }
}

/// Methods that take these arguments and append to `$out`.
macro_rules! leaves {
    ($out:ident; $($method:ident($($argument:tt: $type:ty),*) => $write:expr;)+) => {$(
        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Outcome {
            let Writer($out) = self;
            $write;
            Ok(())
        }
    )+};
}

#[allow(clippy::disallowed_types, reason = "a mechanic's floats are only copied")]
impl ser::Serializer for Writer<'_> {
    type Ok = ();
    type Error = Unwritable;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    leaves! { out;
        serialize_bool(value: bool) => out.push(value.into());
        serialize_u8(value: u8) => out.push(value);
        serialize_i8(value: i8) => out.push(value as u8);
        serialize_u16(value: u16) => put_varint(value.into(), out);
        serialize_u32(value: u32) => put_varint(value.into(), out);
        serialize_u64(value: u64) => put_varint(value, out);
        serialize_u128(value: u128) => put_wide(value, out);
        serialize_i16(value: i16) => Writer(out).serialize_i64(value.into())?;
        serialize_i32(value: i32) => Writer(out).serialize_i64(value.into())?;
        serialize_i64(value: i64) => put_varint((value << 1 ^ value >> 63) as u64, out);
        serialize_i128(value: i128) => put_wide((value << 1 ^ value >> 127) as u128, out);
        serialize_f32(value: f32) => out.extend_from_slice(&value.to_le_bytes());
        serialize_f64(value: f64) => out.extend_from_slice(&value.to_le_bytes());
        serialize_char(value: char) => Writer(out).serialize_str(value.encode_utf8(&mut [0; 4]))?;
        serialize_str(value: &str) => Writer(out).serialize_bytes(value.as_bytes())?;
        serialize_bytes(value: &[u8]) => Writer(out).count(Some(value.len()))?.0.extend_from_slice(value);
        serialize_none() => out.push(0);
        serialize_unit() => _ = out;
        serialize_unit_struct(_: &'static str) => _ = out;
        serialize_unit_variant(_: &'static str, at: u32, _: &'static str) => put_varint(at.into(), out);
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.0.push(1);
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        at: u32,
        _: &'static str,
        value: &T,
    ) -> Outcome {
        value.serialize(self.count(Some(at as usize))?)
    }

    #[inline(always)]
    fn serialize_seq(self, count: Option<usize>) -> Outcome<Self> {
        self.count(count)
    }

    #[inline(always)]
    fn serialize_map(self, count: Option<usize>) -> Outcome<Self> {
        self.count(count)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_variant(self, _: &'static str, at: u32, _: &'static str, _: usize) -> Outcome<Self> {
        self.count(Some(at as usize))
    }

    #[inline(always)]
    fn serialize_struct_variant(self, _: &'static str, at: u32, _: &'static str, _: usize) -> Outcome<Self> {
        self.count(Some(at as usize))
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The parts of any compound follow one another with nothing between.
macro_rules! compounds {
    ($($kind:ident { $($method:ident($($name:ty)?)),+ })+) => {$(
        impl ser::$kind for Writer<'_> {
            type Ok = ();
            type Error = Unwritable;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Outcome {
                    value.serialize(Writer(self.0))
                }
            )+

            #[inline(always)]
            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )+};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}

#[cfg(test)]
mod tests {
    use alloc::{collections::BTreeMap, vec};

    use super::*;

    fn agrees(value: impl Serialize + fmt::Debug) {
        let mut ours = vec![9];
        value.serialize(Writer(&mut ours)).unwrap();
        assert_eq!(ours[1..], postcard::to_allocvec(&value).unwrap(), "{value:?}");
    }

    #[test]
    fn numbers_of_every_width_are_written_as_postcard_writes_them() {
        let noise = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835_u128;
        for wide in (0..128).flat_map(|bit| [1 << bit, (1 << bit) - 1, noise >> bit, !(noise >> bit)]) {
            agrees((wide, wide as u64, wide as u32, wide as u16, wide as u8));
            agrees((wide as i128, wide as i64, wide as i32, wide as i16, wide as i8));
        }
    }

    #[test]
    fn every_shape_is_written_as_postcard_writes_it() {
        #[derive(Debug, Serialize)]
        struct Unit;
        #[derive(Debug, Serialize)]
        struct Pair(u8, Unit);
        #[derive(Debug, Serialize)]
        enum Shape {
            Bare,
            One(crate::Id),
            Two(bool, Pair),
            Named { text: &'static str, maybe: Option<char> },
        }
        agrees(vec![Shape::Bare, Shape::One(crate::Id(300)), Shape::Two(true, Pair(200, Unit))]);
        agrees([None, Some('é')].map(|maybe| Shape::Named { text: "Sant Julià", maybe }));
        agrees((
            BTreeMap::from([(1, ()), (900, ())]),
            1.5_f32,
            -0.1_f64,
            vec![7_u8; 200],
            format_args!("{}", 12),
        ));
        assert!(ser::Serializer::collect_seq(Writer(&mut vec![]), (0..3).filter(|n| *n > 1)).is_err());
    }
}
