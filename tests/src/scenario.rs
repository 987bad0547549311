//! A scenario as plain data, which the engine and the model each read in their own way.

use std::sync::Arc;

use farfield::{
    CohortSpec, Command, GoodSpec, LocationSpec, Name, PersonSpec, PolitySpec, RecipeSpec, Records,
    RelationSpec, RoadsSpec, RouteSpec, SettlementSpec,
};

/// Millimetres east, up and north.
pub(crate) type Mm = [i64; 3];

/// Stands for an id. Some keys become names, whose ids are far apart and in another order.
pub(crate) type Key = u64;

pub(crate) fn name(key: Key) -> Name {
    if key % 7 == 6 { format!("n{key}").into() } else { key.into() }
}

pub(crate) fn id(key: Key) -> u64 {
    name(key).id().0
}

/// Goods from this key on are in no recipe, so that only commands change how much there is.
pub(crate) const INERT_GOODS: Key = 8_100;

/// Settings and timed commands.
#[derive(Clone)]
pub struct Scenario {
    pub(crate) seed: u64,
    pub(crate) settings: Vec<Choice>,
    /// In the order in which they run.
    pub(crate) steps: Vec<Step>,
    pub(crate) until: u64,
    /// Whether it keeps to what the model knows.
    pub(crate) modelled: bool,
    /// A point that no observer comes near and no band reaches, if there is one.
    pub(crate) far: Option<Mm>,
}

/// A setting's key and its value in millimetres, ticks or units.
pub(crate) type Choice = (&'static str, u64);

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) tick: u64,
    pub(crate) source: u32,
    pub(crate) deed: Deed,
}

#[derive(Clone)]
pub(crate) enum Deed {
    Define(Vec<Def>),
    Order(Key, Task),
    Casualties(Key, u32),
    Reinforce(Key, u32),
    Update(Key, Change),
    Place(Key, Mm, Option<Key>),
    Observe(Sighting),
    Unobserve(Key),
    Report(Word),
    Frame(Vec<Sighting>, Vec<Word>),
    SpawnFailed(Key, Option<u32>),
    Pin(Key, &'static str),
    Unpin(Key, &'static str),
    Restage,
    StandbyClear(Option<Key>),
    Set(Vec<Choice>),
    Remove(Key),
    /// A record, a timer's name, the wait before it first goes off, and the interval if it repeats.
    Timer(Key, &'static str, u64, Option<u64>),
    CancelTimer(Key, &'static str),
    /// A command that the model does not know.
    Other(Command),
    /// A command that no world may take.
    Malformed(Command),
}

#[derive(Clone)]
pub(crate) enum Def {
    Route(RouteDef),
    Force(Box<ForceDef>),
    Profile(ProfileDef),
    Kind(KindDef),
    Location(LocationSpec),
    Roads(RoadsSpec),
    Settlement(SettlementSpec),
    Link(RouteSpec),
    Good(GoodSpec),
    Recipe(RecipeSpec),
    Person(PersonSpec),
    Cohort(CohortSpec),
    Polity(PolitySpec),
    Relation(RelationSpec),
    /// Adds one of the campaign's many kinds of definition.
    Campaign(Arc<dyn Fn(Records) -> Records + Send + Sync>),
}

#[derive(Clone)]
pub(crate) struct RouteDef {
    pub(crate) key: Key,
    pub(crate) location: Option<Key>,
    pub(crate) points: Vec<Mm>,
    pub(crate) looped: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    At(Mm),
    Route(Key, u64),
    Settlement(Key),
}

#[derive(Clone)]
pub(crate) struct ForceDef {
    pub(crate) key: Key,
    pub(crate) kind: &'static str,
    pub(crate) strength: u32,
    pub(crate) start: Start,
    pub(crate) location: Option<Key>,
    pub(crate) task: Option<Task>,
    pub(crate) speed: Option<u64>,
    pub(crate) importance: i32,
    pub(crate) announce: bool,
    pub(crate) eliminate_when_reached: Option<bool>,
    pub(crate) home: Option<Mm>,
    pub(crate) profile: Option<Key>,
    pub(crate) fleet: Option<Key>,
    pub(crate) load: Load,
}

/// What a force has that bears on neither motion nor presence.
#[derive(Clone, Default)]
pub(crate) struct Load {
    pub(crate) cargo: Vec<(Key, u64)>,
    pub(crate) capacity: Option<u64>,
    pub(crate) trader: bool,
    pub(crate) data: Vec<u8>,
    pub(crate) heading: u16,
    pub(crate) radio: Option<bool>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ProfileDef {
    pub(crate) key: Key,
    pub(crate) spawn: Option<u64>,
    pub(crate) despawn: Option<u64>,
    pub(crate) dwell: Option<u64>,
    pub(crate) unbudgeted: bool,
    pub(crate) spherical: bool,
    pub(crate) freeze: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct KindDef {
    pub(crate) name: &'static str,
    pub(crate) speed: u64,
    pub(crate) rank: u8,
    pub(crate) patrols: bool,
    pub(crate) eliminate_when_reached: bool,
}

impl KindDef {
    /// The budget of the pool that it has to itself, if it has one. No standard kind has an odd rank.
    pub(crate) fn pool(&self) -> Option<u64> {
        (self.rank % 2 == 1).then_some(4 + u64::from(self.rank) % 11)
    }
}

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "a task is copied freely, and there are few")]
pub(crate) enum Task {
    Plan(PlanDef),
    Hold,
    Patrol(Key),
    MoveTo(Mm),
    Return,
    Visit(Key),
    Search(Mm),
    DriveTo(Mm),
    DriveAndSearch(Mm),
    DriveHome,
}

#[derive(Clone, Default)]
pub(crate) struct Change {
    pub(crate) importance: Option<i32>,
    pub(crate) speed: Option<u64>,
    pub(crate) profile: Option<Option<Key>>,
    pub(crate) fleet: Option<Option<Key>>,
    pub(crate) data: Option<Vec<u8>>,
}

/// Where an observer is put. On a route, the number is its speed.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub(crate) observer: Key,
    pub(crate) start: Start,
    pub(crate) location: Option<Key>,
}

/// A host's report.
#[derive(Clone, Copy, Default)]
pub(crate) struct Word {
    pub(crate) force: Key,
    pub(crate) token: Option<u32>,
    pub(crate) at: Option<Mm>,
    pub(crate) heading: Option<u16>,
    pub(crate) next_point: Option<u32>,
    pub(crate) arrived: bool,
    pub(crate) in_combat: Option<bool>,
    pub(crate) has_player: Option<bool>,
}

impl Word {
    pub(crate) fn moves(&self) -> bool {
        self.at.is_some() || self.next_point.is_some() || self.arrived
    }
}

impl Scenario {
    /// Whether any setting that `picks` takes is ever given a value.
    pub(crate) fn sets(&self, picks: impl Fn(&str) -> bool) -> bool {
        let later = self.steps.iter().flat_map(|step| match &step.deed {
            Deed::Set(choices) => &choices[..],
            _ => &[],
        });
        self.settings.iter().chain(later).any(|(key, _)| picks(key))
    }

    /// Whether it has a profile that parks forces.
    pub(crate) fn freezes(&self) -> bool {
        let freezes = |def: &Def| matches!(def, Def::Profile(profile) if profile.freeze);
        self.steps.iter().any(|step| matches!(&step.deed, Deed::Define(defs) if defs.iter().any(freezes)))
    }

    /// The ticks at which runs are compared: that of each command, one between each two, and the last.
    pub(crate) fn checkpoints(&self) -> Vec<u64> {
        let mut ticks: Vec<u64> = self.steps.iter().map(|step| step.tick).chain([self.until]).collect();
        ticks.extend(ticks.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect::<Vec<_>>());
        ticks.sort_unstable();
        ticks.dedup();
        ticks
    }

    pub(crate) fn end_at(&mut self, tick: u64) {
        self.until = tick;
        self.steps.retain(|step| step.tick <= tick);
    }
}

/// A step of a plan. The model knows the first five.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leg {
    To(Mm),
    Home,
    Wait(u64),
    /// The minute of the day.
    Until(u16),
    Route(Key, Option<u64>),
    Laps(Key, u32),
    Hurry(Mm, u64),
    Drive(Mm),
    Search(Mm, Option<u64>),
    Follow(Key, u64, Option<u64>),
    Chase(Key, u64, Option<u64>),
    /// Two steps: to a settlement, and loading or else unloading there.
    Visit(Key, bool),
    Handle(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlanDef {
    pub(crate) legs: [Leg; 4],
    pub(crate) count: usize,
    /// With none, for ever.
    pub(crate) times: Option<u32>,
    pub(crate) append: bool,
}

impl PlanDef {
    pub(crate) fn legs(&self) -> &[Leg] {
        &self.legs[..self.count]
    }
}
