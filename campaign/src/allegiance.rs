//! Which polity a force serves. A force that serves none fights nobody and may go anywhere.

use alloc::vec::Vec;

use farfield_core::{
    FactId, Force, Id, Mechanics, Name, Refusal, Stance, State, Totals,
    fact::Merged,
    mechanic::{
        Action, Definition, Mechanic, Offshoot, Outcome, Pages, PolityChanged, Record, Registrar, Transaction,
    },
    require,
};
use serde::{Deserialize, Serialize};

use crate::declare;

pub(crate) struct Allegiances;

impl Mechanic for Allegiances {
    const NAME: &'static str = "allegiance";
    type Job = ();
    /// Forces by polity.
    type Index = Pages<(Id, Id), ()>;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Allegiance>().definition::<AllegianceSpec>().command::<Enlist>().fact::<Enlisted>();
        mechanic.hear::<farfield_core::mechanic::KindChanged>(|tx, id, _| {
            let (Some(&old), Some(force)) = (tx.get::<Allegiance>(id), tx.force(id)) else { return Ok(()) };
            tx.put(id, Allegiance { kind: Id::named(force.kind()), ..old })
        });
        mechanic.hear(|tx, id, offshoot: &Offshoot| inherit(tx, id, offshoot.of, tx.next_fact()));
        // Whoever puts a crew in abandoned vehicles has them.
        mechanic.on::<Merged>(|tx, fact, id, it| match tx.force(it.into) {
            Some(into) if it.count > 0 && (into.strength() == it.count || into.polity().is_none()) => {
                inherit(tx, it.into, id, fact)
            }
            _ => Ok(()),
        });
        mechanic.watch::<Allegiance>(|index, _, change| {
            index.refile(change.id, change.old.map(|it| it.polity), change.new.map(|it| it.polity));
        });
    }

    fn index(state: &State) -> Self::Index {
        state.all::<Allegiance>().map(|(id, it)| ((it.polity, id), ())).collect()
    }

    fn polity(state: &State, force: Id) -> Option<Id> {
        polity_of(state, force)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        let forces: Vec<_> = serving(tx, id).collect();
        tx.not_needed_by(id, forces.iter().copied().find(|&force| live(tx, force).is_some()))?;
        for force in forces {
            tx.remove::<Allegiance>(force);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Allegiance {
    pub(crate) polity: Id,
    /// The id of the name of the force's kind, which would cost a hash to work out at each use.
    pub(crate) kind: Id,
    pub(crate) cause: FactId,
}

impl Record for Allegiance {
    const FAMILY: &'static str = "allegiance.allegiance";

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.force(id).ok_or_else(|| declare::unknown("force", &state.name(id)))?;
        declare::polity(state, &state.name(self.polity)).map(drop)
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

pub(crate) fn live(state: &State, id: Id) -> Option<Force<'_>> {
    state.force(id).filter(|force| !force.is_eliminated())
}

/// The live force that a command names.
pub(crate) fn find_live<'a>(state: &'a State, name: &Name) -> Result<Force<'a>, Refusal> {
    let force = state.force(name).ok_or_else(|| state.not_a("force", name))?;
    require!(!force.is_eliminated(), "eliminated", "force {} has been eliminated", name.quoted());
    Ok(force)
}

pub(crate) fn polity_of(state: &State, force: Id) -> Option<Id> {
    state.get::<Allegiance>(force).map(|it| it.polity)
}

/// The forces that served a polity when the job began, eliminated ones included.
pub(crate) fn serving(state: &State, polity: Id) -> impl Iterator<Item = Id> {
    state.index::<Allegiances>().into_iter().flat_map(move |index| index.under(polity))
}

/// The fact that set two polities at war, if they are.
pub(crate) fn war_between(state: &State, a: Option<Id>, b: Option<Id>) -> Option<FactId> {
    let (stance, cause) = a.zip(b).filter(|(a, b)| a != b).map(|(a, b)| state.stance(a, b))?;
    cause.filter(|_| stance == Stance::War)
}

pub(crate) fn enlist(tx: &mut Transaction<'_>, force: &Name, polity: &Name, cause: FactId) -> Outcome {
    let (kind, polity) = (Id::named(find_live(tx, force)?.kind()), declare::polity(tx, polity)?);
    tx.put(force.id(), Allegiance { polity, kind, cause })?;
    tx.signal(force.id(), &PolityChanged)
}

/// Has a force serve the polity of another, if that serves one.
fn inherit(tx: &mut Transaction<'_>, id: Id, of: Id, cause: FactId) -> Outcome {
    let polity = polity_of(tx, of).filter(|&polity| Some(polity) != polity_of(tx, id));
    polity.map_or(Ok(()), |polity| enlist(tx, &id.into(), &polity.into(), cause))
}

/// The polity that a force serves. [`Enlist`] changes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AllegianceSpec {
    /// The force.
    id: Name,
    /// The polity that it serves.
    polity: Name,
}

impl AllegianceSpec {
    /// This force serves this polity.
    pub fn new(force: impl Into<Name>, polity: impl Into<Name>) -> AllegianceSpec {
        AllegianceSpec { id: force.into(), polity: polity.into() }
    }
}

impl Definition for AllegianceSpec {
    const KIND: &'static str = "allegiance";
    const STAGE: u8 = 80;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.polity.check()
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id())
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        require!(polity_of(tx, self.id.id()).is_none(), "duplicate_id", "the force serves a polity already");
        enlist(tx, &self.id, &self.polity, defined)
    }
}

facts! {
    /// A force serves another polity.
    Enlisted "enlisted" {
        /// The polity, unless it serves none now.
        polity: Option<Id>,
    }
}

/// Has a force serve another polity, or none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Enlist {
    /// The force.
    id: Name,
    /// The polity that it is to serve; without one, it serves none.
    polity: Option<Name>,
}

impl Enlist {
    /// It serves this polity from now on.
    pub fn new(force: impl Into<Name>, polity: impl Into<Name>) -> Enlist {
        Enlist { id: force.into(), polity: Some(polity.into()) }
    }

    /// It serves none.
    pub fn with_none(force: impl Into<Name>) -> Enlist {
        Enlist { id: force.into(), polity: None }
    }
}

impl Action for Enlist {
    const NAME: &'static str = "enlist";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.polity.iter().try_for_each(Name::check)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let id = find_live(tx, &self.id)?.id();
        match &self.polity {
            Some(polity) => enlist(tx, &self.id, polity, tx.next_fact())?,
            None => {
                tx.remove::<Allegiance>(id);
                tx.signal(id, &PolityChanged)?;
            }
        }
        tx.record(id, None, &Enlisted { polity: self.polity.as_ref().map(Name::id) }).map(drop)
    }
}

/// Whether two polities are one, or allies.
pub(crate) fn are_friends(state: &State, a: Id, b: Id) -> bool {
    a == b || state.stance(a, b).0 == Stance::Alliance
}
