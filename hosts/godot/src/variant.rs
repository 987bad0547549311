//! Godot's values as the JSON that the engine reads and writes.
//!
//! A vector is in Godot's axes, and a list of numbers is as a scenario has it.

use farfield::{
    Point, State, Value,
    scenario::{json::Named, limits},
};
use godot::{
    builtin::{AnyArray, AnyDictionary},
    prelude::*,
};
use serde_json::Value as Json;

use crate::space::Space;

/// A dictionary may hold itself.
const MAX_DEPTH: usize = 16;

/// What the engine gives, with a vector for each point.
pub fn from_value(space: Space, state: &State, value: &Value) -> Variant {
    serde_json::to_value(Named(Some(state), value)).map(|json| from_json(space, &json)).unwrap_or_default()
}

/// The same for what has no points, and names no record of a world.
pub fn plain(value: &Value) -> Variant {
    serde_json::to_value(Named(None, value))
        .map(|json| from_json(Space::default(), &json))
        .unwrap_or_default()
}

fn from_json(space: Space, json: &Json) -> Variant {
    match json {
        Json::Null => Variant::nil(),
        Json::Bool(flag) => flag.to_variant(),
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_variant(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.to_string().to_variant(), |whole| whole.to_variant())
        }
        Json::String(text) => text.to_variant(),
        Json::Array(items) => match &items[..] {
            // Only lengths, speeds and headings have fractions, and only a point has three in a list.
            [x, y, z] if items.iter().all(Json::is_f64) => {
                space.variant([x, y, z].map(|axis| axis.as_f64().unwrap_or_default()).into())
            }
            _ => items.iter().map(|item| from_json(space, item)).collect::<VarArray>().to_variant(),
        },
        Json::Object(fields) => {
            let mut dictionary = VarDictionary::new();
            for (key, field) in fields {
                dictionary.set(&key.to_variant(), &from_json(space, field));
            }
            dictionary.to_variant()
        }
    }
}

/// What a script gives, as text for the engine's readers.
pub fn to_json(space: Space, value: &Variant) -> Result<String, String> {
    let mut text = String::new();
    write(space, value, 0, &mut text).map(|()| text)
}

fn write(space: Space, value: &Variant, depth: usize, out: &mut String) -> Result<(), String> {
    if depth > MAX_DEPTH {
        return Err(format!("the value is nested more than {MAX_DEPTH} deep"));
    }
    if out.len() > limits::BYTES {
        return Err(format!("the value is over the limit of {} MiB", limits::BYTES >> 20));
    }
    macro_rules! packed {
        ($array:ty) => {
            write_list(space, value.to::<$array>().as_slice().iter().map(ToGodot::to_variant), depth, out)?
        };
    }
    match value.get_type() {
        VariantType::NIL => out.push_str("null"),
        VariantType::BOOL | VariantType::INT => out.push_str(&value.to_string()),
        VariantType::FLOAT => match value.to::<f64>() {
            // A whole one prints with no point, so a count that went through Godot's JSON is still a count.
            number if number.is_finite() => out.push_str(&number.to_string()),
            number => return Err(format!("{number} is not a finite number")),
        },
        VariantType::STRING | VariantType::STRING_NAME => write_text(value, out),
        VariantType::VECTOR3 => write_position(value, space.point(value.to::<Vector3>()), out)?,
        VariantType::VECTOR2 => write_position(value, space.point(value.to::<Vector2>()), out)?,
        VariantType::ARRAY => write_list(space, value.to::<AnyArray>().iter_shared(), depth, out)?,
        VariantType::PACKED_VECTOR2_ARRAY => packed!(PackedVector2Array),
        VariantType::PACKED_VECTOR3_ARRAY => packed!(PackedVector3Array),
        VariantType::PACKED_STRING_ARRAY => packed!(PackedStringArray),
        VariantType::PACKED_INT32_ARRAY => packed!(PackedInt32Array),
        VariantType::PACKED_INT64_ARRAY => packed!(PackedInt64Array),
        VariantType::PACKED_FLOAT32_ARRAY => packed!(PackedFloat32Array),
        VariantType::PACKED_FLOAT64_ARRAY => packed!(PackedFloat64Array),
        VariantType::DICTIONARY => {
            out.push('{');
            for (index, (key, field)) in value.to::<AnyDictionary>().iter_shared().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_text(&key, out);
                out.push(':');
                write(space, &field, depth + 1, out).map_err(|error| format!("{key}: {error}"))?;
            }
            out.push('}');
        }
        other => {
            let name = godot::global::type_string(other.ord().into());
            return Err(format!("a value of type {name} has no meaning to Farfield"));
        }
    }
    Ok(())
}

fn write_text(value: &Variant, out: &mut String) {
    out.push_str(&Json::String(value.to_string()).to_string());
}

fn write_position(position: &Variant, point: Point, out: &mut String) -> Result<(), String> {
    point.check().map_err(|refusal| format!("{position}: {refusal}"))?;
    out.push_str(&Json::from(point.metres().as_slice()).to_string());
    Ok(())
}

fn write_list(
    space: Space,
    items: impl Iterator<Item = Variant>,
    depth: usize,
    out: &mut String,
) -> Result<(), String> {
    out.push('[');
    for (index, item) in items.enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        write(space, &item, depth + 1, out)?;
    }
    out.push(']');
    Ok(())
}
