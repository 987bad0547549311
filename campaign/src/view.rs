//! What a host can ask of a campaign. No query leaves a trace.

use alloc::vec::Vec;

use farfield_core::{Fact, FactId, Id, State, Tick};

use crate::{
    allegiance,
    army::{self, ArmyRow, Goal, Title},
    conflict::{self, FightRow},
    diplomacy,
    fidelity::Promotion,
    office,
    operations::{self, Armies},
    town::{self, Town},
};

/// A fight as of now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fight {
    /// Its id.
    pub id: Id,
    /// Every force in it, with its strength.
    pub forces: Vec<(Id, u32)>,
    /// How many rounds the ledger has fought.
    pub rounds: u64,
    /// Whether its last round was left to the host.
    pub handed_over: bool,
}

/// What makes a force an army.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Army {
    /// The levy that it was raised as.
    pub levy: Id,
    /// The settlement that it was raised in.
    pub home: Id,
    /// The person who commands it.
    pub commander: Option<Id>,
    /// What it is about.
    pub goal: Goal,
}

/// A siege as of now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Siege {
    /// The polity of the besiegers.
    pub polity: Id,
    /// Their armies, in the order in which they came.
    pub armies: Vec<Id>,
    /// When the assault is due.
    pub assault: Option<Tick>,
}

/// The queries of a campaign.
///
/// ```
/// use farfield_campaign::Campaign;
/// # let world = farfield_core::World::with_mechanics(farfield_campaign::mechanics(), 1, Default::default())?;
/// for fact in Campaign::of(&world).why_held("ashford") {
///     println!("{}: {} {}", fact.tick(), world.name(fact.subject()), fact.name());
/// }
/// # Ok::<(), farfield_core::Refusal>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Campaign<'a>(&'a State);

impl<'a> Campaign<'a> {
    /// The campaign of a world, or of a mechanic's transaction.
    pub fn of(state: &'a State) -> Campaign<'a> {
        Campaign(state)
    }

    /// The `changed_hands` fact by which a settlement's polity holds it, unless it always has.
    pub fn changed_hands(self, settlement: impl Into<Id>) -> Option<FactId> {
        self.0.get::<Title>(settlement.into()).map(|title| title.cause)
    }

    /// Why a settlement last changed hands: that fact, its cause, and so on back as far as history is kept.
    pub fn why_held(self, settlement: impl Into<Id>) -> Vec<Fact> {
        self.changed_hands(settlement).into_iter().flat_map(|fact| self.0.history().chain(fact)).collect()
    }

    /// The polity that a force serves.
    pub fn allegiance(self, force: impl Into<Id>) -> Option<Id> {
        allegiance::polity_of(self.0, force.into())
    }

    /// The fight that a force is in.
    pub fn fight_of(self, force: impl Into<Id>) -> Option<Fight> {
        self.fight(conflict::fight_of(self.0, force.into())?)
    }

    /// Every fight, in order of id.
    pub fn fights(self) -> impl Iterator<Item = Fight> {
        self.0.all::<FightRow>().filter_map(move |(id, _)| self.fight(id))
    }

    fn fight(self, id: Id) -> Option<Fight> {
        let row = self.0.get::<FightRow>(id)?;
        Some(Fight {
            id,
            forces: row.strengths(self.0, id),
            rounds: row.rounds,
            handed_over: row.handed_over,
        })
    }

    /// When a force that has broken can next be brought to fight.
    pub fn rallies(self, force: impl Into<Id>) -> Option<Tick> {
        conflict::rallies(self.0, force.into(), self.0.now())
    }

    /// A force as an army, if it was raised as one.
    pub fn army(self, force: impl Into<Id>) -> Option<Army> {
        let &ArmyRow { levy, home, commander, goal, .. } = self.0.get(force.into())?;
        Some(Army { levy, home, commander, goal })
    }

    /// The armies that a polity has raised and that serve it, in order of id.
    pub fn armies(self, polity: impl Into<Id>) -> Vec<Id> {
        operations::armies_of(self.0, polity.into())
    }

    /// The siege of a settlement.
    pub fn siege(self, settlement: impl Into<Id>) -> Option<Siege> {
        let id = settlement.into();
        let assault = self
            .0
            .jobs::<Armies>(id)
            .find(|(_, job)| matches!(job, operations::Job::Assault))
            .map(|(due, _)| due);
        army::siege_of(self.0, id).map(|siege| Siege {
            polity: siege.polity,
            armies: siege.armies.clone(),
            assault,
        })
    }

    /// The polity that is [capturing](crate::CaptureSpec) a settlement, and when it will have.
    pub fn capture(self, settlement: impl Into<Id>) -> Option<(Id, Tick)> {
        crate::garrison::claim(self.0, settlement.into())
    }

    /// Who holds an office of a polity or a settlement.
    pub fn holder(self, polity_or_settlement: impl Into<Id>, office: impl Into<Id>) -> Option<Id> {
        office::holder(self.0, polity_or_settlement.into(), office.into())
    }

    /// How many times a settlement has finished a project.
    pub fn built(self, settlement: impl Into<Id>, project: impl Into<Id>) -> u32 {
        town::times_built(self.0, settlement.into(), project.into())
    }

    /// The project that a settlement is building.
    pub fn building(self, settlement: impl Into<Id>) -> Option<Id> {
        self.0.get::<Town>(settlement.into())?.building.map(|(project, _)| project)
    }

    /// Whether a settlement's last season was one of famine.
    pub fn in_famine(self, settlement: impl Into<Id>) -> bool {
        self.0.get::<Town>(settlement.into()).is_some_and(|town| town.famine.is_some())
    }

    /// Whether the caravans of `guest` may set out for the settlements of `host`.
    pub fn has_access(self, guest: impl Into<Id>, host: impl Into<Id>) -> bool {
        diplomacy::has_access(self.0, guest.into(), host.into())
    }

    /// Whether a person was promoted, and not defined.
    pub fn is_promoted(self, person: impl Into<Id>) -> bool {
        self.0.get::<Promotion>(person.into()).is_some()
    }
}
