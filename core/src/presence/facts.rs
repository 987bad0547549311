//! The facts of presence. They are numbered apart from the world's.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

use crate::{
    Duty, Heading, Id, Millimetres, Name, Point, Units, codec,
    mechanic::{Event, Layer},
};

/// A force must have agents now. The host spawns them once for each id and token.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Materialised {
    /// How many people it shows.
    pub strength: u32,
    /// How many more people it has than `agents_per_force` lets it show. They stay in its record.
    pub reserve: u32,
    /// Where. The height is the authored one; the host finds the ground.
    pub at: Point,
    /// Which way they face.
    pub heading: Heading,
    /// What they are doing.
    pub duty: Duty,
    /// The points that they will pass, in order, up to the next 128. An `ordered` gives more in good time.
    #[serde(with = "codec::points")]
    pub remaining_route: Vec<Point>,
    /// Whether they start on those points again after the last.
    pub looped: bool,
    /// How many times the force has materialised. Reports carry it, so that stale ones are rejected.
    pub token: u32,
    /// Whether it is within `sight_m` of an observer, who may see it appear.
    pub late: bool,
    /// The host's own bytes.
    pub data: Vec<u8>,
    /// How many points of its way are left out, if any are.
    #[serde(default, deserialize_with = "codec::trailing")]
    pub more: Option<u32>,
    /// All its units.
    #[serde(default, deserialize_with = "codec::trailing")]
    pub units: Units,
    /// The named persons among those that it shows, in order of id.
    #[serde(default, deserialize_with = "codec::trailing")]
    pub members: Vec<Id>,
    /// The forces that ride in it. Each has a `materialised` of its own.
    #[serde(default, deserialize_with = "codec::trailing")]
    pub passengers: Vec<Id>,
    /// The force that it rides in.
    #[serde(default, deserialize_with = "codec::trailing")]
    pub carrier: Option<Id>,
}

/// The last four fields are left out together for a force that has none of them.
impl Serialize for Materialised {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(transparent)]
        struct Points<'a>(#[serde(serialize_with = "codec::points::serialize")] &'a [Point]);

        let is_plain = self.units.is_empty() && self.members.is_empty() && self.carrier.is_none();
        let has_more = self.more.is_some() || !(is_plain || serializer.is_human_readable());
        let mut all = serializer
            .serialize_struct("Materialised", 10 + usize::from(has_more) + if is_plain { 0 } else { 4 })?;
        macro_rules! fields {
            ($($field:ident),+) => {{ $(all.serialize_field(stringify!($field), &self.$field)?;)+ }};
        }
        fields!(strength, reserve, at, heading, duty);
        all.serialize_field("remaining_route", &Points(&self.remaining_route))?;
        fields!(looped, token, late, data);
        if has_more {
            fields!(more);
        }
        if !is_plain {
            fields!(units, members, passengers, carrier);
        }
        all.end()
    }
}

/// Why a force went dormant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DormancyReason {
    /// No observer is near it any more.
    Left,
    /// The budget needed its agents.
    Evicted,
    /// The host could not spawn it.
    SpawnFailed,
    /// The host's scene is gone.
    Restaged,
}

/// A force is only a record again, and the host removes its agents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dematerialised {
    /// How many it has.
    pub strength: u32,
    /// Where it is.
    pub at: Point,
    /// Why.
    pub reason: DormancyReason,
}

/// The budget has no room for a force. It is recorded once for each wait.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpawnRefused {
    /// The agents that it needs.
    pub needed: u64,
    /// The agents that were free when its turn came.
    pub free: u64,
}

/// A physical force has more people or fewer, or shows another number of them, with no `casualties` or
/// `reinforced` to say so. The host brings its agents to `agents`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recounted {
    /// How many people it has now.
    pub strength: u32,
    /// How many of them it shows.
    pub agents: u32,
    /// The units that it has now.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "codec::trailing")]
    pub units: Units,
}

/// An owner pinned a force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pinned {
    /// The owner.
    pub owner: String,
}

/// An owner let go of a force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unpinned {
    /// The owner.
    pub owner: String,
}

/// An area was pinned, or moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AreaPinned {
    /// Its name.
    pub area: Name,
    /// Its centre.
    pub at: Point,
    /// Its radius.
    pub radius: Millimetres,
}

/// An area was let go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AreaUnpinned {
    /// Its name.
    pub area: Name,
}

/// A physical force has begun a step of its plan, or has a new way to go in one. The host steers its agents by this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepBegan {
    /// The step, from 0.
    pub index: u32,
    /// Its duty now.
    pub duty: Duty,
    /// The points that it will pass, in order, up to the next 128. An `ordered` gives more in good time.
    #[serde(with = "codec::points")]
    pub remaining_route: Vec<Point>,
    /// Whether it starts on them again after the last.
    pub looped: bool,
    /// How many points are left out, if any are.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "codec::trailing")]
    pub more: Option<u32>,
}

macro_rules! presence_events {
    ($($event:ident $name:literal),+) => {$(
        impl Event for $event {
            const NAME: &'static str = $name;
            const LAYER: Option<Layer> = Some(Layer::Presence);
        }
    )+};
}

presence_events!(Materialised "materialised", Dematerialised "dematerialised", SpawnRefused "spawn_refused");
presence_events!(Recounted "ff_recounted", StepBegan "ff_step_began");
presence_events!(Pinned "pinned", Unpinned "unpinned", AreaPinned "area_pinned", AreaUnpinned "area_unpinned");
