//! Changes to a force that need no travel: `update` and `place`.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    Id, Layer, Mechanics, Name, Refusal, Speed, Spot, State,
    force::{
        Placed,
        ahead::Ahead,
        duty, fitting,
        fleet::{self, Brain},
        kind::{self, KindRow},
        motion, plan, ride,
        row::{ForceRow, Home},
        traits::Traits,
        travel,
    },
    kernel::transaction::Batch,
    mechanic::{Action, Mechanic, OldRecord, Record, Registrar, Signal, Transaction},
    meter::{self, Bearer, set_data},
    presence::flip,
    require,
    terrain::Mobility,
};

type Outcome = Result<(), Refusal>;

/// A force is of another kind now.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KindChanged;

impl Signal for KindChanged {}

/// Makes a force of another kind. What it had from its old kind, it has from the new one.
fn set_kind(tx: &mut Transaction<'_>, id: Id, name: &str) -> Outcome {
    let ((kind, new), was) = (kind::find(tx, name)?, motion::row_of(tx, id)?.kind);
    let (old, mobility) = (kind::get(tx, was).unwrap_or(new).clone(), Mobility::of(tx, was).clone());
    adopt(tx, id, kind, (&old, &mobility))
}

/// What a force was given that equals its kind's. A value that differs from the kind's is its own without this.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Given {
    pub(super) radio: bool,
    pub(super) eliminate_when_reached: bool,
}

impl Record for Given {
    const FAMILY: &'static str = "roster.given";
}

/// Gives a force the values of a kind in place of those of an `old` one, but for its own.
pub(super) fn adopt(
    tx: &mut Transaction<'_>,
    id: Id,
    kind: Id,
    (old, mobility): (&KindRow, &Mobility),
) -> Outcome {
    plan::own_speed_set(tx, id)?;
    let (mut row, new) = (motion::row_of(tx, id)?, kind::get(tx, kind).unwrap_or(old).clone());
    let given = tx.get::<Given>(id).copied().unwrap_or_default();
    let [was, is] = [old, &new].map(|kind| kind.eliminate_when_reached.at_importance(row.importance));
    let (radio, reached) = (row.traits.has(Traits::RADIO), row.eliminate_when_reached);
    let own = Given {
        radio: given.radio || radio != old.radio,
        eliminate_when_reached: given.eliminate_when_reached || reached != was,
    };
    let has_speed =
        row.traits.has(Traits::OWN_SPEED) || (row.speed != old.speed && !row.traits.has(Traits::UNITS));
    row.eliminate_when_reached = if own.eliminate_when_reached { reached } else { is };
    row.traits = row
        .traits
        .with(Traits::RADIO, if own.radio { radio } else { new.radio })
        .with(Traits::OWN_SPEED, has_speed);
    let given = Given {
        radio: own.radio && radio == new.radio,
        eliminate_when_reached: own.eliminate_when_reached && reached == is,
    };
    tx.modify(id, |stored: &mut Given| *stored = given)?;
    let takes_speed = !has_speed && !row.traits.has(Traits::UNITS) && row.speed != new.speed;
    tx.put(id, ForceRow { kind, ..row })?;
    if takes_speed {
        fitting::take_speed(tx, id, new.speed)?;
    }
    fitting::retune(tx, id)?;
    travel::kind_changed(tx, id, mobility)?;
    tx.signal(id, &KindChanged)
}

/// The members of a fleet that has a name of its own, or else the one force.
fn forces_named(state: &State, name: &Name) -> Vec<Name> {
    match state.get::<Brain>(name.id()) {
        Some(_) => fleet::members(state, name.id()).iter().map(|&member| state.name(member)).collect(),
        None => alloc::vec![name.clone()],
    }
}

impl Transaction<'_> {
    /// Gives one force a speed, as an [`Update`] would. At 0 it stands, and keeps its order.
    pub fn set_speed(&mut self, force: Id, speed: Speed) -> Outcome {
        speed.check()?;
        duty::live(self, &force.into())?;
        self.attempt(|tx| fitting::give_speed(tx, force, speed))
    }

    /// Gives back the speed that a fight took from a force on a journey in a save of rules 1, where the
    /// timetable held all the same.
    #[doc(hidden)]
    pub fn restore_speed(&mut self, force: Id, speed: Speed) {
        self.edit(force).into_iter().for_each(|row: &mut ForceRow| row.speed = speed);
    }
}

impl<M: Mechanic> Registrar<'_, M> {
    /// Calls `watcher` with each force that is new or gone, or whose course, strength or pause may have
    /// changed, as [`watch`](Registrar::watch) does for a mechanic's own records.
    pub fn watch_forces(
        &mut self,
        watcher: impl Fn(&mut M::Index, &State, Id) + Send + Sync + 'static,
    ) -> &mut Self {
        self.watch::<ForceRow>(move |index, state, change| watcher(index, state, change.id))
    }
}

/// Changes a force, dormant or physical, or each force of a fleet. A settlement, a person, a polity or a zone takes `data` alone.
///
/// ```
/// use farfield_core::{Command, Update};
/// let hurry: Command = Update::new("supply").speed(15.0).importance(2).into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    id: Name,
    importance: Option<i32>,
    speed: Option<Speed>,
    profile: Option<Option<Name>>,
    fleet: Option<Option<Name>>,
    data: Option<Vec<u8>>,
    #[serde(default)]
    home: Option<Spot>,
    #[serde(default)]
    kind: Option<String>,
}

impl Update {
    /// An update that changes nothing yet.
    pub fn new(force_or_fleet: impl Into<Name>) -> Update {
        Update {
            id: force_or_fleet.into(),
            importance: None,
            speed: None,
            profile: None,
            fleet: None,
            data: None,
            home: None,
            kind: None,
        }
    }

    /// Its importance.
    #[must_use]
    pub fn importance(self, importance: i32) -> Update {
        Update { importance: Some(importance), ..self }
    }

    /// Its speed in metres a second, from where it is now. On a journey, that takes the place of the timetable.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn speed(self, metres_per_second: f64) -> Update {
        Update { speed: Some(Speed::from_metres_per_second(metres_per_second)), ..self }
    }

    /// Its presence profile.
    #[must_use]
    pub fn profile(self, profile: impl Into<Name>) -> Update {
        Update { profile: Some(Some(profile.into())), ..self }
    }

    /// It follows the settings, and no profile.
    #[must_use]
    pub fn no_profile(self) -> Update {
        Update { profile: Some(None), ..self }
    }

    /// The fleet that it flips with.
    #[must_use]
    pub fn fleet(self, fleet: impl Into<Name>) -> Update {
        Update { fleet: Some(Some(fleet.into())), ..self }
    }

    /// It leaves its fleet.
    #[must_use]
    pub fn no_fleet(self) -> Update {
        Update { fleet: Some(None), ..self }
    }

    /// The host's own bytes.
    #[must_use]
    pub fn data(self, data: impl Into<Vec<u8>>) -> Update {
        Update { data: Some(data.into()), ..self }
    }

    /// Where it returns to and holds. One that is on its way home keeps its course.
    #[must_use]
    pub fn home(self, home: impl Into<Spot>) -> Update {
        Update { home: Some(home.into()), ..self }
    }

    /// Its kind. Its speed, radio and `eliminate_when_reached` follow, unless they differ from those of its old kind.
    #[must_use]
    pub fn kind(self, kind: &str) -> Update {
        Update { kind: Some(kind.into()), ..self }
    }

    fn change(&self, tx: &mut Transaction<'_>, force: &Name) -> Outcome {
        let id = duty::live(tx, force).map(|_| force.id())?;
        self.kind.as_ref().map_or(Ok(()), |kind| set_kind(tx, id, kind))?;
        if let Some(home) = &self.home {
            plan::disturb(tx, id)?;
            let (_, at) = home.resolve(tx, Some(motion::row_of(tx, id)?.location))?;
            tx.put(id, Home { at, patrol: None })?;
        }
        if let Some(importance) = self.importance {
            tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.importance = importance);
        }
        self.speed.map_or(Ok(()), |speed| fitting::give_speed(tx, id, speed))?;
        self.data.as_ref().map_or(Ok(()), |data| set_data(tx, Bearer::Record(id), data))?;
        if let Some(fleet) = &self.fleet {
            let fleet = fleet.as_ref().map(|fleet| tx.remember(fleet)).transpose()?;
            fleet::join(tx, id, fleet)?;
            fleet.map_or(Ok(()), |fleet| fleet::think(tx, fleet))?;
        }
        self.profile.as_ref().map_or(Ok(()), |profile| flip::assign_profile(tx, id, profile.as_ref(), false))
    }
}

impl Action for Update {
    const NAME: &'static str = "update";
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<Update> {
        let (id, importance, speed, profile, fleet, data) = old.read()?;
        Some(Update { id, importance, speed, profile, fleet, data, home: None, kind: None })
    }

    fn layer(&self) -> Layer {
        let of_world =
            self.importance.is_some() || self.speed.is_some() || self.fleet.is_some() || self.data.is_some();
        if of_world || self.home.is_some() || self.kind.is_some() { Layer::World } else { Layer::Presence }
    }

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.profile.iter().chain(&self.fleet).flatten().try_for_each(Name::check)?;
        require!(
            self.kind.as_ref().map_or(0, String::len) <= Name::MAX_BYTES,
            "malformed",
            "the name of its kind is too long"
        );
        self.home.iter().try_for_each(Spot::check)?;
        self.speed.map_or(Ok(()), Speed::check)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        if let Update {
            data: Some(data),
            importance: None,
            speed: None,
            profile: None,
            fleet: None,
            home: None,
            kind: None,
            id,
        } = self
            && (tx.settlement(id).is_some()
                || tx.person(id).is_some()
                || tx.is_polity(id)
                || (!tx.exists(id.id()) && tx.zone(id).is_some()))
        {
            return set_data(tx, meter::bearer(tx, id, false)?, data);
        }
        let mut batch = self.fleet.is_some().then(|| Batch::begin(tx));
        forces_named(tx, &self.id).iter().try_for_each(|force| {
            batch.iter_mut().for_each(|batch| batch.step(tx));
            self.change(tx, force)
        })
    }
}

/// Moves a force or a fleet at once.
///
/// A force goes on with its order from there; in another location it holds, and that is its home. A
/// fleet keeps its formation about the force that it is named after, or else its lowest id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    id: Name,
    at: Spot,
    location: Option<Name>,
}

impl Place {
    /// Moves it within its location, or to a settlement wherever that is.
    pub fn new(force_or_fleet: impl Into<Name>, at: impl Into<Spot>) -> Place {
        Place { id: force_or_fleet.into(), at: at.into(), location: None }
    }

    /// Moves it to this location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> Place {
        Place { location: Some(location.into()), ..self }
    }
}

impl Action for Place {
    const NAME: &'static str = "place";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.location.iter().try_for_each(Name::check).and(self.at.check())
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let mut forces = forces_named(tx, &self.id);
        if tx.get::<Brain>(self.id.id()).is_none() {
            let escorts = fleet::members(tx, self.id.id()).iter().filter(|&&member| member != self.id.id());
            forces.extend(escorts.map(|&member| tx.name(member)));
        }
        // A passenger goes with its carrier.
        let moved: alloc::collections::BTreeSet<_> = forces.iter().map(Name::id).collect();
        forces.retain(|force| !ride::outward(tx, force.id()).skip(1).any(|carrier| moved.contains(&carrier)));
        let Some(leader) = forces.first() else { return Ok(()) };
        let asked = self.location.as_ref().map(|location| tx.remember(location)).transpose()?;
        let row = duty::free(tx, leader)?;
        let (origin, from) = (row.location, row.position(tx, tx.now()).mm());
        let (location, to) = self.at.resolve(tx, asked.or((!self.at.is_settlement()).then_some(origin)))?;
        for force in &forces {
            let row = duty::free(tx, force)?;
            let own = if row.location == origin { row.position(tx, tx.now()).mm() } else { from };
            let at = to.shifted([0, 1, 2].map(|axis| own[axis] - from[axis]));
            let way = Ahead::whole(tx, force.id(), row);
            motion::place(tx, force.id(), location, at)?;
            let steered = Ahead::whole(tx, force.id(), duty::live(tx, force)?) != way;
            let placed = tx.record(force.id(), None, &Placed { at, location })?;
            if steered && duty::live(tx, force).is_ok() {
                duty::record_order(tx, force.id(), Some(placed))?;
            }
        }
        Ok(())
    }
}
