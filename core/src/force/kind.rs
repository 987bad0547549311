//! Kinds of force. Five are standard, and a world may define more or define those anew.

use alloc::{borrow::Cow, collections::BTreeMap, string::String};

use serde::{Deserialize, Serialize};

use super::{
    pool::{PoolRow, Pooled},
    row::WhenReached,
};
use crate::{
    FactId, Id, Name, Refusal, Speed, State,
    mechanic::{Definition, OldRecord, Record, Role, Transaction},
    require,
    terrain::{self, Mobility, Moves, Traveller},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KindRow {
    pub(crate) name: Cow<'static, str>,
    pub(crate) speed: Speed,
    rank: u8,
    pub(crate) patrols: bool,
    pub(crate) eliminate_when_reached: WhenReached,
    pub(crate) radio: bool,
}

impl Record for KindRow {
    const FAMILY: &'static str = "force.kind";
    const VERSION: u32 = 2;
    const ROLE: Role = Role::Apart;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<KindRow> {
        let row: KindRow = old.read()?;
        Some(KindRow {
            eliminate_when_reached: row.eliminate_when_reached.upgraded(row.name == "patrol"),
            ..row
        })
    }

    fn validate(&self, _: Id, _: &State) -> Result<(), Refusal> {
        self.speed.check()
    }
}

const WALK: Speed = Speed(1_400);

const fn standard(name: &'static str, speed: Speed, rank: u8, patrols: bool, ambient: bool) -> KindRow {
    let reached = if ambient { WhenReached::IfAmbient } else { WhenReached::Never };
    KindRow { name: Cow::Borrowed(name), speed, rank, patrols, eliminate_when_reached: reached, radio: false }
}

/// Their ids are their positions here, which keeps a row short.
static STANDARD: [KindRow; 5] = [
    standard("convoy", Speed(11_000), 10, true, false),
    standard("caravan", WALK, 20, true, false),
    standard("checkpoint", WALK, 30, false, false),
    standard("garrison", WALK, 40, false, false),
    standard("patrol", WALK, 50, true, true),
];

/// The names of the standard kinds.
pub fn standard_kinds() -> impl Iterator<Item = &'static str> {
    STANDARD.iter().map(|kind| &*kind.name)
}

pub(crate) fn id_of(name: &str) -> Id {
    STANDARD.iter().position(|kind| kind.name == name).map_or_else(|| Id::named(name), |at| Id(at as u64))
}

#[inline]
pub(crate) fn get(state: &State, kind: Id) -> Option<&KindRow> {
    state.get(kind).or_else(|| STANDARD.get(usize::try_from(kind.0).ok()?))
}

/// The kind that a force is said to be of.
#[inline]
pub(crate) fn find<'a>(state: &'a State, name: &str) -> Result<(Id, &'a KindRow), Refusal> {
    let id = id_of(name);
    let numbered = standard_kinds().all(|standard| standard != name) && id <= Id::MAX_NUMBER;
    let unknown =
        || Refusal::unknown(Id::named(name), format_args!("it is of kind {name:?}, which is not defined"));
    get(state, id).filter(|_| !numbered).map(|row| (id, row)).ok_or_else(unknown)
}

#[inline]
pub(crate) fn rank_of(state: &State, kind: Id) -> Option<u8> {
    get(state, kind).map(|kind| kind.rank)
}

pub(crate) fn traveller(state: &State, kind: Id, location: Id, moves: u8) -> Traveller<'_> {
    let (name, speed) = get(state, kind).map_or(("", WALK), |row| (&row.name, row.speed));
    Traveller::new(state, location, (kind, name, speed), moves)
}

/// A kind of force: the defaults of the forces that name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KindSpec {
    id: Name,
    speed: Option<Speed>,
    rank: Option<u8>,
    patrols: Option<bool>,
    eliminate_when_reached: Option<bool>,
    radio: Option<bool>,
    #[serde(default)]
    moves: Moves,
    #[serde(default)]
    by_road: bool,
    #[serde(default)]
    road_speeds: BTreeMap<String, Speed>,
    #[serde(default)]
    pool: Option<Name>,
}

impl KindSpec {
    /// A kind that walks, follows its route and ranks last; or a standard kind, to change.
    pub fn new(name: &str) -> KindSpec {
        KindSpec {
            id: name.into(),
            speed: None,
            rank: None,
            patrols: None,
            eliminate_when_reached: None,
            radio: None,
            moves: Moves::Land,
            by_road: false,
            road_speeds: BTreeMap::new(),
            pool: None,
        }
    }

    /// Its speed in metres a second.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn speed(self, metres_per_second: f64) -> KindSpec {
        KindSpec { speed: Some(Speed::from_metres_per_second(metres_per_second)), ..self }
    }

    /// Among forces as important and as near, a lower rank goes on stage first. The standard ranks are
    /// convoy 10, caravan 20, checkpoint 30, garrison 40 and patrol 50; a new kind has 100.
    #[must_use]
    pub fn rank(self, rank: u8) -> KindSpec {
        KindSpec { rank: Some(rank), ..self }
    }

    /// Whether a force with a route and no duty follows it.
    #[must_use]
    pub fn patrols(self, patrols: bool) -> KindSpec {
        KindSpec { patrols: Some(patrols), ..self }
    }

    /// Whether its forces of importance 0 are eliminated when they are refused and reached.
    #[must_use]
    pub fn eliminate_when_reached(self, eliminate: bool) -> KindSpec {
        KindSpec { eliminate_when_reached: Some(eliminate), ..self }
    }

    /// Whether its forces have a radio.
    #[must_use]
    pub fn radio(self, radio: bool) -> KindSpec {
        KindSpec { radio: Some(radio), ..self }
    }

    /// What its forces move through. By default that is land.
    #[must_use]
    pub fn moves(self, moves: Moves) -> KindSpec {
        KindSpec { moves, ..self }
    }

    /// Whether all their journeys go by road where one serves.
    #[must_use]
    pub fn by_road(self, by_road: bool) -> KindSpec {
        KindSpec { by_road, ..self }
    }

    /// Their speed in metres a second on a class of road. At 0 they do not use that class.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn road_speed(mut self, class: &str, metres_per_second: f64) -> KindSpec {
        self.road_speeds.insert(class.into(), Speed::from_metres_per_second(metres_per_second));
        self
    }

    /// The [pool](crate::PoolSpec) that their agents count toward.
    #[must_use]
    pub fn pool(self, pool: impl Into<Name>) -> KindSpec {
        KindSpec { pool: Some(pool.into()), ..self }
    }

    fn mobility(&self) -> Mobility {
        Mobility { moves: self.moves, by_road: self.by_road, road_speeds: self.road_speeds.clone() }
    }
}

impl Definition for KindSpec {
    const KIND: &'static str = "kind";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<KindSpec> {
        let (id, speed, rank, patrols, eliminate_when_reached, radio) = old.read()?;
        Some(KindSpec { id, speed, rank, patrols, eliminate_when_reached, radio, ..KindSpec::new("") })
    }

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        require!(self.id.text().is_some(), "malformed", "a kind takes a name, not a number");
        self.pool.iter().try_for_each(Name::check)?;
        self.speed.map_or(Ok(()), Speed::check).and_then(|()| self.mobility().check())
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Result<(), Refusal> {
        let name = self.id.text().unwrap_or_default();
        let id = id_of(name);
        // Forces may be of a standard kind already.
        let is_in_use = get(tx, id).is_some();
        tx.vacate::<KindRow>(id, "the kind")?;
        tx.vacate::<Mobility>(id, "the kind").and(tx.vacate::<Pooled>(id, "the kind"))?;
        if let Some(pool) = &self.pool {
            tx.find::<PoolRow>("pool", pool)?;
            tx.put(id, Pooled(pool.id()))?;
        }
        let base = get(tx, id).cloned().unwrap_or(standard("", WALK, 100, true, false));
        let row = KindRow {
            name: Cow::Owned(name.into()),
            speed: self.speed.unwrap_or(base.speed),
            rank: self.rank.unwrap_or(base.rank),
            patrols: self.patrols.unwrap_or(base.patrols),
            eliminate_when_reached: self
                .eliminate_when_reached
                .map_or(base.eliminate_when_reached, WhenReached::told),
            radio: self.radio.unwrap_or(base.radio),
        };
        if self.mobility() != Mobility::default() {
            tx.put(id, self.mobility())?;
        }
        if is_in_use {
            terrain::kind_defined(tx, defined)?;
        }
        tx.put(id, row)
    }
}
