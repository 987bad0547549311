//! Every mechanic's settings as properties of the world node, named `settings/KEY`.

use std::sync::LazyLock;

use farfield::{
    Mechanics, Millimetres, Refusal,
    mechanic::{Setting, Unit},
};
use godot::{
    prelude::*,
    register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags},
};

/// Those of the command line, so that each opens the other's saves.
pub static MECHANICS: LazyLock<Mechanics> = LazyLock::new(farfield::campaign::mechanics);

/// The caps are many and seldom changed, so the inspector folds them away.
fn property_name(setting: &Setting) -> String {
    let folder = if setting.key().starts_with("max_") { "caps" } else { "settings" };
    format!("{folder}/{}", setting.key())
}

pub fn find(property: &StringName) -> Option<&'static Setting> {
    let property = property.to_string();
    let (_, key) = property.split_once('/')?;
    MECHANICS.settings().find(|setting| setting.key() == key && property_name(setting) == property)
}

/// A length is in metres and a time in seconds, as everywhere in Godot.
pub fn show(setting: &Setting, value: u64) -> Variant {
    match setting.unit() {
        Unit::Flag => (value != 0).to_variant(),
        Unit::TimeOfDay => setting.format(value).to_variant(),
        Unit::Length => Millimetres(value).metres().to_variant(),
        Unit::Time => (value as f64 / 1000.0).to_variant(),
        _ => (value as i64).to_variant(),
    }
}

pub fn read(setting: &Setting, value: &Variant) -> Result<u64, Refusal> {
    let number = value.try_to::<f64>().ok().or(value.try_to::<i64>().ok().map(|whole| whole as f64));
    setting.parse(&match (setting.unit(), number) {
        (Unit::Time, Some(seconds)) => format!("{}ms", (seconds * 1000.0).round()),
        (_, Some(number)) => number.to_string(),
        (_, None) => value.to_string(),
    })
}

/// A scene stores only those that are `chosen`, so that the rest are left to a scenario.
pub fn properties(chosen: impl Fn(&Setting) -> bool) -> Vec<PropertyInfo> {
    let property = |setting: &Setting| {
        let (hint, hint_string) = match setting.unit() {
            Unit::Flag | Unit::TimeOfDay => (PropertyHint::NONE, ""),
            Unit::Length => (PropertyHint::RANGE, "0,5000,0.001,or_greater,suffix:m"),
            Unit::Time => (PropertyHint::RANGE, "0,600,0.001,or_greater,suffix:s"),
            _ => (PropertyHint::RANGE, "0,1000,1,or_greater"),
        };
        PropertyInfo {
            variant_type: show(setting, 0).get_type(),
            class_name: StringName::default(),
            property_name: property_name(setting).as_str().into(),
            hint_info: PropertyHintInfo { hint, hint_string: hint_string.into() },
            usage: if chosen(setting) { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR },
        }
    };
    let mut settings: Vec<_> = MECHANICS.settings().collect();
    settings.sort_by_key(|setting| (setting.key().starts_with("max_"), setting.key()));
    settings.into_iter().map(property).collect()
}
