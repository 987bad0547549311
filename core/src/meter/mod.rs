//! Meters and the host's data, on any record or zone.

mod readings;
mod spec;

use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};

pub(crate) use readings::{Bearer, Readings, install, supplement};
use serde::{Deserialize, Serialize};
pub use spec::{Level, MeterSpec};

use crate::{
    FactId, Id, Mechanics, Name, Refusal, State,
    force::{
        Eliminated, MAX_DATA, RETRY_AFTER, duty,
        fitting::Offshoot,
        odometer::Moved,
        ride::Parked,
        row::{ForceRow, HostData},
    },
    mechanic::{Action, Definition, Event, Mechanic, Outcome, Record, Registrar, Role, Transaction},
    people::{self, Died, Merged},
    require,
    terrain::{self, ZoneRemoved, ZoneRow},
};

pub(crate) struct Meters;

impl Mechanic for Meters {
    const NAME: &'static str = "ff_meter";
    const BOUNDED: bool = true;
    type Job = Bearer;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .family::<spec::MeterRow>()
            .family::<readings::Stored<false>>()
            .family::<readings::Stored<true>>();
        mechanic.family::<ZoneData>().definition::<MeterSpec>().definition::<DetailsSpec>();
        mechanic.command::<MeterChange>().fact::<MeterCrossed>();
        mechanic.hear::<Moved>(|tx, id, _| readings::moved(tx, id));
        mechanic.hear(|tx, id, &Parked(parked)| readings::set_stopped(tx, id, parked));
        mechanic.on::<Eliminated>(|tx, _, id, _| readings::set_stopped(tx, id, true));
        mechanic.on::<Died>(|tx, _, id, _| readings::set_stopped(tx, id, true));
        mechanic.hear(|tx, id, &Offshoot { of }| readings::inherit(tx, id, of));
        mechanic.on::<Merged>(|tx, _, id, it| readings::inherit(tx, it.into, id));
        mechanic.on_revise::<readings::Stored<false>>(|tx, revision, id| {
            readings::revise(tx, revision, Bearer::Record(id))
        });
        mechanic.on_revise::<readings::Stored<true>>(|tx, revision, id| {
            readings::revise(tx, revision, Bearer::Zone(id))
        });
        mechanic.hear::<ZoneRemoved>(|tx, id, _| {
            if Readings::of(tx, Bearer::Zone(id)).is_some() || tx.get::<ZoneData>(id).is_some() {
                tx.remove::<readings::Stored<true>>(id);
                tx.remove::<ZoneData>(id);
            }
            readings::schedule_at(tx, Bearer::Zone(id), None)
        });
    }

    fn run(tx: &mut Transaction<'_>, _: Id, bearer: Bearer) -> Outcome {
        readings::book(tx, bearer)
    }

    fn retry(tx: &mut Transaction<'_>, _: Id, bearer: Bearer) -> Outcome {
        readings::schedule_at(tx, bearer, Some(tx.now() + RETRY_AFTER))
    }

    fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
        let line =
            |(meter, level): (Id, Level)| format!("its meter {} is at {}", state.quoted(meter), level.get());
        notes.extend(read(state, Bearer::Record(id)).into_iter().map(line));
    }
}

pub(crate) fn read(state: &State, bearer: Bearer) -> Vec<(Id, Level)> {
    Readings::of(state, bearer).map_or(Vec::new(), |readings| readings.read(state, bearer))
}

/// A meter of a record or a zone has reached one of its marks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeterCrossed {
    /// The meter.
    pub meter: Id,
    /// The mark.
    pub value: Level,
    /// Whether it came from below.
    pub rising: bool,
}

impl Event for MeterCrossed {
    const NAME: &'static str = "ff_meter_crossed";
}

/// The record with this name, or else the zone; or only the `zone`.
pub(crate) fn bearer(state: &State, name: &Name, zone: bool) -> Result<Bearer, Refusal> {
    let id = name.id();
    if zone || (!state.exists(id) && state.get::<ZoneRow>(id).is_some()) {
        return state.find::<ZoneRow>("zone", name).map(|_| Bearer::Zone(id));
    }
    require!(!people::is_dead(state, id), "dead", "{} is dead", name.quoted());
    match state.get::<ForceRow>(id) {
        Some(_) => duty::live(state, name).map(|_| Bearer::Record(id)),
        None if state.exists(id) => Ok(Bearer::Record(id)),
        None => Err(state.not_a("record or zone", name)),
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct ZoneData(Arc<[u8]>);

impl Record for ZoneData {
    const FAMILY: &'static str = "ff_meter.zone_data";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.needs::<ZoneRow>(id, "is the data of zone", id).map(drop)
    }
}

pub(crate) fn data(state: &State, bearer: Bearer) -> &[u8] {
    match bearer {
        Bearer::Record(id) => state.get::<HostData>(id).map_or(&[], |data| &data.0),
        Bearer::Zone(id) => state.get::<ZoneData>(id).map_or(&[], |data| &data.0),
    }
}

pub(crate) fn set_data(tx: &mut Transaction<'_>, bearer: Bearer, data: &[u8]) -> Outcome {
    let (size, cap) = (data.len() as u64, tx.setting(&MAX_DATA));
    require!(
        size <= cap,
        "cap_reached",
        "{size} bytes of data are over the cap of {cap}; raise the setting max_data_bytes"
    );
    match bearer {
        Bearer::Record(id) if data.is_empty() => _ = tx.remove::<HostData>(id),
        Bearer::Zone(id) if data.is_empty() => _ = tx.remove::<ZoneData>(id),
        Bearer::Record(id) => tx.put(id, HostData(data.into()))?,
        Bearer::Zone(id) => tx.put(id, ZoneData(data.into()))?,
    }
    Ok(())
}

/// The meters and the data of a settlement, a person, a polity or a zone. A [force](crate::ForceSpec) gives its own.
///
/// ```
/// use farfield_core::{DetailsSpec, MeterSpec, PolitySpec, Records};
/// let records = Records::new()
///     .with(MeterSpec::new("support").max(100.0))
///     .with(PolitySpec::new("rebels"))
///     .with(DetailsSpec::new("rebels").meter("support", 35.0).data("green flag"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DetailsSpec {
    id: Name,
    zone: bool,
    meters: BTreeMap<Name, Level>,
    data: Vec<u8>,
}

impl DetailsSpec {
    /// None yet, for a record.
    pub fn new(record: impl Into<Name>) -> DetailsSpec {
        DetailsSpec { id: record.into(), zone: false, meters: BTreeMap::new(), data: Vec::new() }
    }

    /// None yet, for a zone.
    pub fn of_zone(zone: impl Into<Name>) -> DetailsSpec {
        DetailsSpec { zone: true, ..DetailsSpec::new(zone) }
    }

    /// Adds a meter at this value.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes numbers")]
    pub fn meter(mut self, meter: impl Into<Name>, value: f64) -> DetailsSpec {
        self.meters.insert(meter.into(), Level::new(value));
        self
    }

    /// The host's own bytes, up to `max_data_bytes`.
    #[must_use]
    pub fn data(self, data: impl Into<Vec<u8>>) -> DetailsSpec {
        DetailsSpec { data: data.into(), ..self }
    }
}

pub(crate) fn check_levels(levels: &BTreeMap<Name, Level>) -> Outcome {
    levels.iter().try_for_each(|(name, level)| name.check().and(level.check()))
}

impl Definition for DetailsSpec {
    const KIND: &'static str = "ff_details";
    const STAGE: u8 = 250;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        check_levels(&self.meters)
    }

    fn is_played(&self, state: &State) -> bool {
        if self.zone { terrain::has_had_zone(state, self.id.id()) } else { state.has_had(self.id.id()) }
    }

    fn amend(&self, tx: &mut Transaction<'_>) -> Result<bool, Refusal> {
        bearer(tx, &self.id, self.zone).map_or(Ok(false), |bearer| supplement(tx, bearer, &self.meters))
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let bearer = bearer(tx, &self.id, self.zone)?;
        install(tx, bearer, &self.meters)?;
        if self.data.is_empty() { Ok(()) } else { set_data(tx, bearer, &self.data) }
    }
}

/// Changes one meter of a record, or of a zone if no record has that id. The value stays within its bounds.
///
/// ```
/// use farfield_core::{Command, MeterChange};
/// let refuel: Command = MeterChange::new("truck", "fuel").add(40.0).into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeterChange {
    id: Name,
    name: Name,
    zone: bool,
    set: Option<Level>,
    add: Option<Level>,
    per_hour: Option<Level>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes numbers")]
impl MeterChange {
    /// A change of nothing yet. A record that lacks the meter gains it, at 0 or the nearer bound.
    pub fn new(record: impl Into<Name>, meter: impl Into<Name>) -> MeterChange {
        MeterChange {
            id: record.into(),
            name: meter.into(),
            zone: false,
            set: None,
            add: None,
            per_hour: None,
        }
    }

    /// It is for the zone, even if a record has the same id.
    #[must_use]
    pub fn zone(self) -> MeterChange {
        MeterChange { zone: true, ..self }
    }

    /// Its new value.
    #[must_use]
    pub fn set(self, value: f64) -> MeterChange {
        MeterChange { set: Some(Level::new(value)), ..self }
    }

    /// What is added to it.
    #[must_use]
    #[allow(clippy::should_implement_trait, reason = "it is the key that scenarios use")]
    pub fn add(self, amount: f64) -> MeterChange {
        MeterChange { add: Some(Level::new(amount)), ..self }
    }

    /// How it changes with time from now on, for this record.
    #[must_use]
    pub fn per_hour(self, change: f64) -> MeterChange {
        MeterChange { per_hour: Some(Level::new(change)), ..self }
    }
}

impl Action for MeterChange {
    const NAME: &'static str = "ff_meter";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(self.set.is_none() || self.add.is_none(), "malformed", "it takes set or add, not both");
        [self.set, self.add, self.per_hour].into_iter().flatten().try_for_each(Level::check)?;
        self.name.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        readings::adjust(
            tx,
            bearer(tx, &self.id, self.zone)?,
            &self.name,
            [self.set, self.add, self.per_hour],
        )
    }
}
