//! Definitions as resources. Their properties come from the schema of scenarios, so a new kind of
//! record or a new key needs nothing here.

use std::{collections::BTreeMap, sync::LazyLock};

use godot::{
    prelude::*,
    register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags},
};
use serde_json::Value as Json;

use crate::settings::MECHANICS;

static FORMS: LazyLock<Json> = LazyLock::new(|| {
    let schema: Json = serde_json::from_str(&farfield::scenario::schema(&MECHANICS)).unwrap_or_default();
    schema["definitions"].clone()
});

fn tables() -> impl Iterator<Item = &'static str> {
    FORMS.as_object().into_iter().flatten().filter_map(|(name, _)| name.strip_prefix("list-of-"))
}

fn keys_of(table: &GString) -> impl Iterator<Item = (&'static String, &'static Json)> + use<> {
    let keys = FORMS[format!("list-of-{table}")]["items"]["properties"].as_object();
    // Only a scenario's packs override one another.
    keys.into_iter().flatten().filter(|(key, _)| *key != "override")
}

/// The type that the inspector edits a form as, and the words that it suggests.
fn editor_of(form: &Json) -> (VariantType, Vec<&str>) {
    let name = form["allOf"][0]["$ref"].as_str().and_then(|link| link.rsplit('/').next());
    let plain = |variant_type| (variant_type, Vec::new());
    match (name, form["anyOf"].as_array(), form["enum"].as_array()) {
        (Some("position"), ..) => plain(VariantType::VECTOR3),
        (Some("times"), ..) => plain(VariantType::BOOL),
        (Some("positions"), ..) => plain(VariantType::PACKED_VECTOR3_ARRAY),
        (Some("ids" | "two-ids"), ..) => plain(VariantType::PACKED_STRING_ARRAY),
        (Some(name), ..) => editor_of(&FORMS[name]),
        (_, Some(choices), _) if choices.iter().any(|it| editor_of(it).0 == VariantType::VECTOR3) => {
            plain(VariantType::VECTOR3)
        }
        (_, Some(_), _) => editor_of(&form["anyOf"][0]),
        (.., Some(words)) => (VariantType::STRING, words.iter().filter_map(Json::as_str).collect()),
        _ => plain(match form["type"].as_str() {
            Some("boolean") => VariantType::BOOL,
            Some("integer") => VariantType::INT,
            Some("number") => VariantType::FLOAT,
            Some("array") => VariantType::ARRAY,
            Some("object") => VariantType::DICTIONARY,
            _ => VariantType::STRING,
        }),
    }
}

/// One definition: a force, a route, a settlement, a kind or any other.
///
/// Choose its `table`, and it has a property for each key that a scenario gives such a record. Tick those
/// that you want to give. In a script, a key that is `null` is not given.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct FarfieldRecord {
    /// What it defines. Changing it drops the keys that the new table does not have.
    #[export]
    #[var(set)]
    #[init(val = "force".into())]
    table: GString,
    keys: BTreeMap<String, Variant>,
    base: Base<Resource>,
}

#[godot_api]
impl FarfieldRecord {
    #[func]
    fn set_table(&mut self, table: GString) {
        self.keys.retain(|key, _| keys_of(&table).any(|(known, _)| known == key));
        self.table = table;
        self.base_mut().notify_property_list_changed();
    }

    /// The keys that are given.
    #[func]
    fn to_dictionary(&self) -> VarDictionary {
        let mut dictionary = VarDictionary::new();
        for (key, value) in &self.keys {
            dictionary.set(&key.to_variant(), value);
        }
        dictionary
    }
}

#[godot_api]
impl IResource for FarfieldRecord {
    fn on_get(&self, property: StringName) -> Option<Variant> {
        let key = property.to_string();
        let unset = || keys_of(&self.table).any(|(known, _)| *known == key).then(Variant::nil);
        self.keys.get(&key).cloned().or_else(unset)
    }

    /// A key that the table lacks is kept too. Godot would drop it without a word, where the engine's
    /// reader names it.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let key = property.to_string();
        if ["table", "script"].contains(&key.as_str()) || key.starts_with("resource_") || key.contains('/') {
            return false;
        }
        let before =
            if value.is_nil() { self.keys.remove(&key) } else { self.keys.insert(key, value.clone()) };
        if before.unwrap_or_default().get_type() != value.get_type() {
            self.base_mut().notify_property_list_changed();
        }
        self.base_mut().emit_changed();
        true
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut forms: BTreeMap<_, _> = self.keys.keys().map(|key| (key, &Json::Null)).collect();
        for (key, form) in keys_of(&self.table) {
            forms.insert(key, form);
        }
        let mut forms: Vec<_> = forms.into_iter().collect();
        forms.sort_by_key(|(key, _)| *key != "id");
        let property = |(key, form): (&String, &Json)| {
            let ((usual_type, words), value) = (editor_of(form), self.keys.get(key));
            let hint = if words.is_empty() { PropertyHint::NONE } else { PropertyHint::ENUM_SUGGESTION };
            let mut usage = PropertyUsageFlags::EDITOR | PropertyUsageFlags::CHECKABLE;
            if value.is_some() {
                usage = usage | PropertyUsageFlags::STORAGE | PropertyUsageFlags::CHECKED;
            }
            PropertyInfo {
                // A position may be a settlement's name instead, and a strength a range.
                variant_type: match value.map(Variant::get_type) {
                    Some(VariantType::INT) if usual_type == VariantType::FLOAT => usual_type,
                    given => given.unwrap_or(usual_type),
                },
                class_name: StringName::default(),
                property_name: key.as_str().into(),
                hint_info: PropertyHintInfo { hint, hint_string: words.join(",").as_str().into() },
                usage,
            }
        };
        forms.into_iter().map(property).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "table" {
            let hint_string = tables().collect::<Vec<_>>().join(",").as_str().into();
            property.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM, hint_string };
        }
    }
}

/// A list of definitions, to keep in a `.tres` file and give to a [FarfieldWorld].
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct FarfieldContent {
    /// In any order. They may refer to one another.
    #[export]
    records: Array<Option<Gd<FarfieldRecord>>>,
}

#[godot_api]
impl FarfieldContent {
    /// Its records by table, as [method FarfieldWorld.define] takes them.
    #[func(gd_self)]
    fn to_dictionary(this: Gd<Self>) -> VarDictionary {
        batch([this])
    }
}

/// Several as one batch, so that their order does not matter either.
pub fn batch(contents: impl IntoIterator<Item = Gd<FarfieldContent>>) -> VarDictionary {
    let mut lists = BTreeMap::<String, VarArray>::new();
    for content in contents {
        for record in content.bind().records.iter_shared().flatten() {
            let record = record.bind();
            lists.entry(record.table.to_string()).or_default().push(&record.to_dictionary().to_variant());
        }
    }
    let mut batch = VarDictionary::new();
    for (table, list) in lists {
        batch.set(&table.to_variant(), &list.to_variant());
    }
    batch
}
