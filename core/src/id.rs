//! Ids, and the names that map to them.

use alloc::{string::String, sync::Arc};
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Refusal;

/// For look-ups in an index. Their order varies between platforms, so no result may depend on it.
pub(crate) type Lookup<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
pub(crate) type IdSet = hashbrown::HashSet<Id, foldhash::fast::FixedState>;

const ENGINE_BIT: u64 = 1 << 62;
const NAMED_BIT: u64 = 1 << 63;

/// Identifies a record. Numbers below 2⁶² are the host's, the next 2⁶² are the engine's, and
/// the upper half belongs to names.
///
/// A name's id is a hash, so named records sort in no order that their names show.
/// [`State::name`](crate::State::name) gives the name back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u64);

impl Id {
    /// The highest number that a host may choose.
    pub const MAX_NUMBER: Id = Id(ENGINE_BIT - 1);
    /// The subject of facts about no one record, and the key of a family's only record.
    pub const WORLD: Id = Id(ENGINE_BIT);
    /// The location of everything that names none.
    pub const DEFAULT_LOCATION: Id = Id(ENGINE_BIT + 1);
    pub(crate) const FIRST_DRAWN: Id = Id(ENGINE_BIT + 256);

    /// Whether the engine drew it.
    pub(crate) fn is_drawn(self) -> bool {
        (Id::FIRST_DRAWN.0..NAMED_BIT).contains(&self.0)
    }

    /// The id that `text` stands for: its number if that prints as `text`, else a hash of it. `world` and
    /// `default` stand for [`WORLD`](Id::WORLD) and [`DEFAULT_LOCATION`](Id::DEFAULT_LOCATION), which print so.
    ///
    /// ```
    /// use farfield_core::Id;
    /// assert_eq!(Id::named("7"), Id(7));
    /// assert_ne!(Id::named("007"), Id(7));
    /// assert_ne!(Id::named("north"), Id::named("North"));
    /// ```
    pub fn named(text: &str) -> Id {
        number_in(text).unwrap_or_else(|| {
            let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(text.as_bytes()).as_bytes();
            Id(u64::from_le_bytes([a, b, c, d, e, f, g, h]) | NAMED_BIT)
        })
    }
}

/// Digits with a leading zero are a name, as a callsign or a postcode is.
fn is_number(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number_in(text: &str) -> Option<Id> {
    match text {
        "world" => Some(Id::WORLD),
        "default" => Some(Id::DEFAULT_LOCATION),
        _ => is_number(text).then(|| text.parse().ok().map(Id)).flatten(),
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Id::WORLD => f.write_str("world"),
            Id::DEFAULT_LOCATION => f.write_str("default"),
            Id(number) => number.fmt(f),
        }
    }
}

impl From<u64> for Id {
    fn from(number: u64) -> Id {
        Id(number)
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Id {
        Id::named(text)
    }
}

impl From<&String> for Id {
    fn from(text: &String) -> Id {
        Id::named(text)
    }
}

impl From<String> for Id {
    fn from(text: String) -> Id {
        Id::named(&text)
    }
}

impl From<Name> for Id {
    fn from(name: Name) -> Id {
        name.id
    }
}

impl From<&Name> for Id {
    fn from(name: &Name) -> Id {
        name.id
    }
}

impl From<Id> for u64 {
    fn from(id: Id) -> u64 {
        id.0
    }
}

/// An id as the host wrote it: a number, or text that is kept for display.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    id: Id,
    text: Option<Arc<str>>,
}

impl Name {
    /// The longest name, in bytes.
    pub const MAX_BYTES: usize = 256;

    /// The id that the name stands for.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The text, unless the name is a number.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Checks the shape of a name that refers to something.
    pub fn check(&self) -> Result<(), Refusal> {
        match self.text() {
            Some(text) if text.is_empty() || text.len() > Name::MAX_BYTES => Err(Refusal::malformed(
                format_args!("a name takes 1 to {} bytes, not {}", Name::MAX_BYTES, text.len()),
            )),
            Some(text) if is_number(text) => Err(self.too_high()),
            _ => Ok(()),
        }
    }

    /// Checks the shape of a name that the host gives to something new.
    pub fn check_new(&self) -> Result<(), Refusal> {
        if self.text.is_none() && self.id > Id::MAX_NUMBER {
            return Err(self.too_high());
        }
        self.check()
    }

    fn too_high(&self) -> Refusal {
        if [Id::WORLD, Id::DEFAULT_LOCATION].contains(&self.id) {
            return Refusal::malformed(format_args!(
                "\"{self}\" is Farfield's own id, above the highest number; choose another"
            ));
        }
        Refusal::malformed(format_args!("id {self} is above the highest number, {}", Id::MAX_NUMBER))
    }

    /// The name in quotes if it is text, for messages.
    pub fn quoted(&self) -> String {
        self.text().map_or_else(|| alloc::format!("{}", self.id), |text| alloc::format!("{text:?}"))
    }

    pub(crate) fn with_text(id: Id, text: Option<Arc<str>>) -> Name {
        Name { id, text }
    }

    pub(crate) fn shared_text(&self) -> Option<&Arc<str>> {
        self.text.as_ref()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text() {
            Some(text) => f.pad(text),
            None => self.id.fmt(f),
        }
    }
}

impl From<Id> for Name {
    fn from(id: Id) -> Name {
        Name { id, text: None }
    }
}

impl From<u64> for Name {
    fn from(number: u64) -> Name {
        Id(number).into()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        number_in(text).map_or_else(|| Name { id: Id::named(text), text: Some(text.into()) }, Name::from)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Name {
        text.as_str().into()
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Name {
        text.as_str().into()
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Name {
        name.clone()
    }
}

#[derive(Serialize, Deserialize)]
enum StoredName<'a> {
    Number(u64),
    Text(&'a str),
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.text(), serializer.is_human_readable()) {
            (Some(text), true) => text.serialize(serializer),
            (None, true) => self.id.serialize(serializer),
            (Some(text), false) => StoredName::Text(text).serialize(serializer),
            (None, false) => StoredName::Number(self.id.0).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        if deserializer.is_human_readable() {
            return String::deserialize(deserializer).map(Name::from);
        }
        Ok(match StoredName::deserialize(deserializer)? {
            StoredName::Number(number) => number.into(),
            StoredName::Text(text) => text.into(),
        })
    }
}
