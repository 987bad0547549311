//! Facts: the numbered, typed output of a world.

use alloc::vec::Vec;
use core::{fmt, marker::PhantomData, str::FromStr};

use farfield_scheduler::Tick;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::{
    names::plain,
    table::Layer,
    version::{OldRecord, Versions},
    written,
};
use crate::{
    Balance, Id, Refusal, Value,
    codec::{self, Stored},
};

/// What a fact says: one type for each kind of fact.
pub trait Event: Stored {
    /// The stable name, as in `"arrived"`.
    const NAME: &'static str;
    /// The layer that numbers it, or `None` for that of the job that records it.
    const LAYER: Option<Layer> = Some(Layer::World);

    /// Raise it when the stored form changes, and implement [`upgrade`](Event::upgrade).
    const VERSION: u32 = 1;

    /// Reads a fact that was recorded at an earlier `version`. History keeps the bytes that it had.
    fn upgrade(version: u32, old: &mut OldRecord<'_>) -> Option<Self> {
        let _ = (version, old);
        None
    }

    /// Adds the people and goods that the fact brought into the world or took out of it.
    fn account(&self, balance: &mut Balance) {
        let _ = balance;
    }
}

/// A fact's number, from 1 within its layer. It prints as `w17` or `p17`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactId(pub(crate) u64);

impl FactId {
    /// The fact with this number in this layer.
    pub fn new(layer: Layer, number: u64) -> FactId {
        FactId(number << 1 | layer as u64)
    }

    /// The layer that numbers it.
    pub fn layer(self) -> Layer {
        if self.0 & 1 == 0 { Layer::World } else { Layer::Presence }
    }

    /// Its number within the layer.
    pub fn number(self) -> u64 {
        self.0 >> 1
    }
}

impl fmt::Display for FactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.layer() == Layer::World { 'w' } else { 'p' }, self.number())
    }
}

impl FromStr for FactId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<FactId, Refusal> {
        let in_layer = |prefix, layer| {
            let number = text.strip_prefix(prefix)?.parse::<u64>().ok().filter(|number| number >> 63 == 0)?;
            Some(FactId::new(layer, number))
        };
        in_layer('w', Layer::World).or_else(|| in_layer('p', Layer::Presence)).ok_or_else(|| {
            Refusal::malformed(format_args!("{text:?} is not a fact's number, such as w17 or p17"))
        })
    }
}

impl Serialize for FactId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for FactId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<FactId, D::Error> {
        if deserializer.is_human_readable() {
            return alloc::string::String::deserialize(deserializer)?
                .parse()
                .map_err(serde::de::Error::custom);
        }
        u64::deserialize(deserializer).map(FactId)
    }
}

/// What is known of a kind of fact without its type.
#[derive(Debug)]
pub(crate) struct EventKind {
    pub(crate) name: &'static str,
    pub(crate) code: u32,
    pub(crate) version: u32,
    pub(crate) upgrade: fn(u32, &[u8]) -> Option<Vec<u8>>,
    pub(crate) read: written::ReadFact,
    describe: fn(&[u8]) -> Value,
    account: fn(&[u8], &mut Balance),
}

pub(crate) struct KindOf<E>(PhantomData<E>);

impl<E: Event> KindOf<E> {
    pub(crate) const PLAIN: &'static EventKind = &EventKind { name: plain(E::NAME), ..*Self::STORED };
    pub(crate) const STORED: &'static EventKind = &EventKind {
        version: E::VERSION,
        upgrade: |version, bytes| Versions(E::VERSION, E::upgrade).rewrite(version, bytes),
        name: E::NAME,
        code: codec::code(E::NAME),
        read: written::fact::<E>,
        describe: |bytes| Value::of(&codec::decode::<E>(bytes)),
        account: |bytes, balance| codec::decode::<E>(bytes).iter().for_each(|event| event.account(balance)),
    };
}

/// Something that happened. Log it with [`State::show`](crate::State::show), and ask what it says with
/// [`get`](Fact::get):
///
/// ```
/// # use farfield_core::{Fact, fact::Materialised};
/// # fn on(fact: Fact) {
/// if let Some(spawn) = fact.get::<Materialised>() {
///     println!("spawn {} agents of {} at {:?}", spawn.strength, fact.subject(), spawn.at.metres());
/// }
/// # }
/// ```
#[derive(Clone)]
pub struct Fact {
    pub(crate) id: FactId,
    pub(crate) tick: Tick,
    pub(crate) subject: Id,
    pub(crate) cause: Option<FactId>,
    pub(crate) tag: Option<u64>,
    /// How many world facts came before it, which orders the two layers.
    pub(crate) after: u64,
    pub(crate) kind: &'static EventKind,
    pub(crate) payload: SmallVec<[u8; 32]>,
}

impl Fact {
    /// Its number.
    pub fn id(&self) -> FactId {
        self.id
    }

    /// When it happened.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The record that it is about, or [`Id::WORLD`].
    pub fn subject(&self) -> Id {
        self.subject
    }

    /// The fact that led to it.
    pub fn cause(&self) -> Option<FactId> {
        self.cause
    }

    /// The host's tag on the command that gave it.
    pub fn tag(&self) -> Option<u64> {
        self.tag
    }

    /// The stable name of its kind.
    pub fn name(&self) -> &'static str {
        self.kind.name
    }

    /// Whether it is of this kind.
    pub fn is<E: Event>(&self) -> bool {
        self.kind.code == const { codec::code(E::NAME) }
    }

    /// What it says, if it is of this kind.
    pub fn get<E: Event>(&self) -> Option<E> {
        self.is::<E>().then(|| codec::decode(&self.payload)).flatten()
    }

    /// What it says, whatever its kind.
    pub fn fields(&self) -> Value {
        (self.kind.describe)(&self.payload)
    }

    /// Adds the people and goods that it brought into the world or took out of it.
    pub fn account(&self, balance: &mut Balance) {
        (self.kind.account)(&self.payload, balance);
    }

    /// Sorts facts of both layers into the order in which they happened.
    pub fn order(&self) -> impl Ord + Copy + use<> {
        (self.after, self.id.layer() == Layer::World, self.id)
    }
}

impl PartialEq for Fact {
    fn eq(&self, other: &Fact) -> bool {
        let head = |fact: &Fact| (fact.id, fact.tick, fact.subject, fact.cause, fact.tag, fact.kind.code);
        head(self) == head(other) && self.payload == other.payload
    }
}

impl Eq for Fact {}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}: {} {} {}", self.id, self.tick, self.name(), self.subject, self.fields())?;
        self.cause.map_or(Ok(()), |cause| write!(f, " because of {cause}"))
    }
}
