//! Polities, and the sparse relations between pairs of them.

use serde::{Deserialize, Serialize};

use crate::{
    Command, FactId, Id, Mechanics, Name, Refusal, State,
    mechanic::{Action, Definition, Event, Mechanic, Record, Registrar, Role, Transaction},
    require,
};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PolityRow {
    cause: FactId,
}

impl Record for PolityRow {
    const FAMILY: &'static str = "place.polity";
    const ROLE: Role = Role::Owner;
    const ABOUT: &'static str = "a polity, which takes relate, timer and remove";

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// A kingdom, a faction or a guild: what settlements belong to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolitySpec {
    id: Name,
}

impl PolitySpec {
    /// A polity with this id.
    pub fn new(id: impl Into<Name>) -> PolitySpec {
        PolitySpec { id: id.into() }
    }
}

impl Definition for PolitySpec {
    const KIND: &'static str = "polity";
    const STAGE: u8 = 20;

    fn name(&self) -> &Name {
        &self.id
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Result<(), Refusal> {
        tx.put(self.id.id(), PolityRow { cause: defined })
    }
}

/// How two polities stand toward each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stance {
    /// The stance of a pair with no relation on record.
    #[default]
    Neutral,
    /// At war.
    War,
    /// A war is suspended.
    Truce,
    /// Allied.
    Alliance,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RelationRow {
    /// The lower id first.
    pub(crate) between: [Id; 2],
    pub(crate) stance: Stance,
    pub(crate) cause: FactId,
}

fn key_of(a: Id, b: Id) -> Id {
    Id::named(&alloc::format!("{} and {}", a.min(b).0, a.max(b).0))
}

impl Record for RelationRow {
    const FAMILY: &'static str = "place.relation";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let [a, b] = self.between;
        let sound = a < b && id == key_of(a, b) && self.stance != Stance::Neutral;
        require!(sound, "malformed", "a relation is not filed under its pair");
        state.needs::<PolityRow>(a, "has a relation with polity", b)?;
        state.needs::<PolityRow>(b, "has a relation with polity", a).map(drop)
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// The stance between two polities, the same both ways.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelationSpec {
    /// The lower id, so that the order in which the pair is written never shows.
    id: Name,
    with: Name,
    stance: Stance,
}

impl RelationSpec {
    /// A relation between `a` and `b`.
    pub fn new(a: impl Into<Name>, b: impl Into<Name>, stance: Stance) -> RelationSpec {
        let (a, b) = (a.into(), b.into());
        let (id, with) = if a <= b { (a, b) } else { (b, a) };
        RelationSpec { id, with, stance }
    }

    fn key(&self) -> Id {
        key_of(self.id.id(), self.with.id())
    }

    fn write(&self, tx: &mut Transaction<'_>, cause: FactId) -> Result<(), Refusal> {
        tx.find::<PolityRow>("polity", &self.id)?;
        tx.find::<PolityRow>("polity", &self.with)?;
        if self.stance == Stance::Neutral {
            tx.remove::<RelationRow>(self.key());
            return Ok(());
        }
        tx.put(
            self.key(),
            RelationRow { between: [self.id.id(), self.with.id()], stance: self.stance, cause },
        )
    }
}

impl Definition for RelationSpec {
    const KIND: &'static str = "relation";
    const STAGE: u8 = 30;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        require!(self.id.id() < self.with.id(), "malformed", "a relation takes two different polities");
        self.with.check()
    }

    fn is_played(&self, state: &State) -> bool {
        let pair = [self.id.id(), self.with.id()];
        pair.iter().all(|&id| state.has_had(id))
            || pair.iter().any(|&id| state.has_had(id) && !state.exists(id))
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Result<(), Refusal> {
        let new = tx.get::<RelationRow>(self.key()).is_none();
        require!(new, "duplicate_id", "the relation with {} is defined already", self.with.quoted());
        self.write(tx, defined)
    }
}

/// Two polities took a new stance. The subject is the one with the lower id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Related {
    /// The other polity.
    pub with: Id,
    /// Their stance now.
    pub stance: Stance,
}

impl Event for Related {
    const NAME: &'static str = "related";
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Relate(RelationSpec);

impl Action for Relate {
    const NAME: &'static str = "relate";

    fn subject(&self) -> Option<&Name> {
        Some(&self.0.id)
    }

    fn check(&self, _: &Mechanics) -> Result<(), Refusal> {
        self.0.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        let Relate(spec) = self;
        let before = tx.cause.or(tx.get::<RelationRow>(spec.key()).map(|row| row.cause));
        spec.write(tx, tx.next_fact())?;
        tx.record(spec.id.id(), before, &Related { with: spec.with.id(), stance: spec.stance }).map(drop)
    }
}

impl Command {
    /// Changes the stance between two polities.
    pub fn relate(a: impl Into<Name>, b: impl Into<Name>, stance: Stance) -> Command {
        Command::new(Relate(RelationSpec::new(a, b, stance)))
    }
}

/// Two polities that are not neutral.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relation {
    /// The two, the lower id first.
    pub between: [Id; 2],
    /// Their stance.
    pub stance: Stance,
    /// The fact that made it so.
    pub cause: FactId,
}

impl RelationRow {
    /// How two polities stand, and the fact that made it so.
    pub(crate) fn stance(state: &State, a: Id, b: Id) -> (Stance, Option<FactId>) {
        let row = state.get::<RelationRow>(key_of(a, b));
        (row.map_or(Stance::Neutral, |row| row.stance), row.map(|row| row.cause))
    }

    pub(crate) fn view(&self) -> Relation {
        Relation { between: self.between, stance: self.stance, cause: self.cause }
    }
}

impl<M: Mechanic> Registrar<'_, M> {
    /// Calls `watcher` with each pair of polities whose stance may have changed, as
    /// [`watch`](Registrar::watch) does for a mechanic's own records.
    pub fn watch_relations(&mut self, watcher: fn(&mut M::Index, &State, [Id; 2])) -> &mut Self {
        self.watch::<RelationRow>(move |index, state, change| {
            change.new.or(change.old).into_iter().for_each(|row| watcher(index, state, row.between));
        })
    }
}
