//! Canonical `postcard` bytes: what checksums are defined over and what saves hold.

mod writer;

use alloc::vec::Vec;

use serde::{Serialize, de::DeserializeOwned};
use writer::Writer;
pub(crate) use writer::put_varint;

/// What a record, job, command or fact must be, so that it can be saved and snapshotted.
///
/// Its bytes are `postcard`, which has no field names: serde's `default`, `skip_serializing_if`,
/// `flatten` and tagged enums do not work, and variants may only be appended.
pub trait Stored: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + Send + Sync + Serialize + DeserializeOwned + 'static> Stored for T {}

/// The stable 32-bit code of a name (FNV-1a). Clashes are refused when mechanics are registered.
pub(crate) const fn code(name: &str) -> u32 {
    let (bytes, mut hash, mut at) = (name.as_bytes(), 0x811c_9dc5_u32, 0);
    while at < bytes.len() {
        hash = mix(hash, bytes[at]);
        at += 1;
    }
    hash
}

/// The code of a name that has one more byte.
pub(crate) const fn mix(code: u32, byte: u8) -> u32 {
    (code ^ byte as u32).wrapping_mul(0x0100_0193)
}

/// Appends the value's bytes, and says whether it could be encoded. Only a type that breaks the
/// terms of [`Stored`] cannot; what it leaves behind is refused by [`decode_canonical`].
#[inline]
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T, out: &mut Vec<u8>) -> bool {
    value.serialize(Writer(out)).is_ok()
}

pub(crate) fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(value, &mut bytes);
    bytes
}

#[inline]
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(value, rest)| rest.is_empty().then_some(value))
}

/// Decodes bytes from outside. `postcard` accepts padded varints and repeated map keys, so the
/// value must encode back to the very same bytes.
pub(crate) fn decode_canonical<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    decode(bytes).filter(|value| to_bytes(value) == bytes)
}

/// Reads the last field of a fact, which is left out when it has no value. A fact's bytes end where it does.
pub(crate) fn trailing<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    if from.is_human_readable() {
        serde::Deserialize::deserialize(from)
    } else {
        Ok(serde::Deserialize::deserialize(from).unwrap_or_default())
    }
}

/// Reads a varint in its shortest form from the front of `bytes`.
#[inline]
pub(crate) fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    if let [byte @ ..0x80, rest @ ..] = *bytes {
        *bytes = rest;
        return Some((*byte).into());
    }
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let (&byte, rest) = bytes.split_first()?;
        *bytes = rest;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return ((byte != 0 || shift == 0) && (shift < 63 || byte == 1)).then_some(value);
        }
    }
    None
}

/// A list of points as one string of bytes: the zigzag varints of the steps from each to the next, which
/// are short where the points are not.
pub(crate) mod points {
    use alloc::vec::Vec;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::Point;

    pub(crate) fn serialize<S: Serializer>(points: &[Point], serializer: S) -> Result<S::Ok, S::Error> {
        serialize_each(points.iter().copied(), serializer)
    }

    pub(crate) fn serialize_each<S: Serializer>(
        points: impl ExactSizeIterator<Item = Point>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_seq(points);
        }
        let (mut few, mut many, room) = ([0; 128], Vec::new(), points.len() * 30 + 16);
        many.resize(if room > few.len() { room } else { 0 }, 0);
        let (bytes, mut end, mut last) = (if many.is_empty() { &mut few[..] } else { &mut many }, 0, [0; 3]);
        for point in points {
            for (to, from) in point.mm().into_iter().zip(&mut last) {
                let step = to.wrapping_sub(core::mem::replace(from, to));
                let (varint, length) = super::writer::varint((step << 1 ^ step >> 63) as u64);
                bytes[end..end + 16].copy_from_slice(&varint);
                end += length;
            }
        }
        serializer.serialize_bytes(&bytes[..end])
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Point>, D::Error> {
        if deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        let mut bytes = <&[u8]>::deserialize(deserializer)?;
        let mut points = Vec::with_capacity(bytes.iter().filter(|&&byte| byte < 0x80).count() / 3);
        let mut last = [0_i64; 3];
        while !bytes.is_empty() {
            for axis in &mut last {
                let step =
                    super::take_varint(&mut bytes).ok_or_else(|| D::Error::custom("a point is cut short"))?;
                *axis = axis.wrapping_add((step >> 1) as i64 ^ -((step & 1) as i64));
            }
            points.push(Point::from_mm(last));
        }
        Ok(points)
    }
}

/// A location, stored so that the default one takes a single byte.
pub(crate) mod location {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::Id;

    fn swap(id: Id) -> Id {
        match id {
            Id::DEFAULT_LOCATION => Id(0),
            Id(0) => Id::DEFAULT_LOCATION,
            other => other,
        }
    }

    #[inline]
    pub(crate) fn serialize<S: Serializer>(id: &Id, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { *id } else { swap(*id) }.serialize(serializer)
    }

    #[inline]
    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        Id::deserialize(deserializer).map(swap)
    }
}
