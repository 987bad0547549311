//! The definition of a meter, and the numbers that it holds.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    FactId, Id, Name, State,
    mechanic::{Definition, Outcome, Record, Role, Transaction},
    require,
};

/// A value or a rate of a meter, in millionths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub i64);

#[allow(clippy::disallowed_types, reason = "the edge of the API takes numbers")]
impl Level {
    /// The highest, which is 10⁹. The lowest is as far below 0.
    pub const MAX: Level = Level(1_000_000_000_000_000);

    /// The nearest to a number. One that is out of range or no number is refused where it is used.
    pub fn new(value: f64) -> Level {
        Level(if value.is_nan() { i64::MAX } else { libm::round(value * 1e6) as i64 })
    }

    /// As a number.
    pub fn get(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub(crate) fn check(self) -> Outcome {
        let most = Level::MAX.get();
        require!(
            self.0.unsigned_abs() <= Level::MAX.0 as u64,
            "malformed",
            "a meter takes numbers from -{most} to {most}"
        );
        Ok(())
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { self.get().serialize(to) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Level, D::Error> {
        if from.is_human_readable() {
            Deserialize::deserialize(from).map(Level::new)
        } else {
            i64::deserialize(from).map(Level)
        }
    }
}

/// A named number that forces, settlements, persons, polities and zones can have. Meters have ids of their own.
///
/// ```
/// use farfield_core::MeterSpec;
/// let fuel = MeterSpec::new("fuel").max(100.0).per_km(-0.4).marks([0.0, 20.0]);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeterSpec {
    id: Name,
    min: Level,
    max: Level,
    per_hour: Level,
    per_km: Level,
    marks: Vec<Level>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes numbers")]
impl MeterSpec {
    const MOST_MARKS: usize = 256;

    /// One from 0 to 10⁹ that changes only by command.
    pub fn new(name: impl Into<Name>) -> MeterSpec {
        let (min, per_hour, per_km, marks) = Default::default();
        MeterSpec { id: name.into(), min, max: Level::MAX, per_hour, per_km, marks }
    }

    /// Its lowest value.
    #[must_use]
    pub fn min(self, min: f64) -> MeterSpec {
        MeterSpec { min: Level::new(min), ..self }
    }

    /// Its highest value.
    #[must_use]
    pub fn max(self, max: f64) -> MeterSpec {
        MeterSpec { max: Level::new(max), ..self }
    }

    /// How it changes with time.
    #[must_use]
    pub fn per_hour(self, change: f64) -> MeterSpec {
        MeterSpec { per_hour: Level::new(change), ..self }
    }

    /// How it changes with the distance that a force covers by its own means.
    #[must_use]
    pub fn per_km(self, change: f64) -> MeterSpec {
        MeterSpec { per_km: Level::new(change), ..self }
    }

    /// The values at which it gives `meter_crossed`.
    #[must_use]
    pub fn marks(self, marks: impl IntoIterator<Item = f64>) -> MeterSpec {
        let mut marks: Vec<_> = marks.into_iter().map(Level::new).collect();
        marks.sort_unstable();
        marks.dedup();
        MeterSpec { marks, ..self }
    }

    fn row(&self) -> MeterRow {
        let (bounds, marks) = ([self.min.0, self.max.0], self.marks.iter().map(|mark| mark.0).collect());
        MeterRow { bounds, per_hour: self.per_hour, per_km: self.per_km, marks }
    }
}

impl Definition for MeterSpec {
    const KIND: &'static str = "ff_meter";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.row().check()
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let id = tx.remember(&self.id)?;
        tx.vacate::<MeterRow>(id, "the meter")?;
        tx.put(id, self.row())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MeterRow {
    pub(super) bounds: [i64; 2],
    pub(super) per_hour: Level,
    pub(super) per_km: Level,
    pub(super) marks: Vec<i64>,
}

impl MeterRow {
    fn check(&self) -> Outcome {
        let [min, max] = self.bounds.map(Level);
        [min, max, self.per_hour, self.per_km].into_iter().try_for_each(Level::check)?;
        require!(min <= max, "malformed", "its min of {} is above its max of {}", min.get(), max.get());
        let listed = self.marks.len() <= MeterSpec::MOST_MARKS && self.marks.is_sorted_by(|a, b| a < b);
        require!(listed, "malformed", "it takes at most {} marks, in order", MeterSpec::MOST_MARKS);
        self.marks.iter().try_for_each(|&mark| self.check_within("a mark", Level(mark)))
    }

    pub(super) fn check_within(&self, what: &str, value: Level) -> Outcome {
        let [min, max] = self.bounds.map(Level);
        let within = (min..=max).contains(&value);
        require!(
            within,
            "malformed",
            "{what} must be from {} to {}, not {}",
            min.get(),
            max.get(),
            value.get()
        );
        Ok(())
    }
}

impl Record for MeterRow {
    const FAMILY: &'static str = "ff_meter.meter";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, _: &State) -> Outcome {
        self.check()
    }
}
