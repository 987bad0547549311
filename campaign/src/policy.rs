//! The engine's own agent: a polity's council, which meets now and then and sends commands.
//!
//! It has no power that a player lacks. It records no fact, and a command of its own that is refused
//! leaves no trace, so nothing in the history shows who gave an order.

use alloc::{collections::BTreeSet, vec::Vec};

use farfield_core::{
    Duty, FactId, Id, Millimetres, Name, Phase, Settlement, Span, Stance, State,
    mechanic::{Definition, Mechanic, Outcome, Random, Record, Registrar, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::{
    army::{self, ArmyRow, Goal, LevySpec},
    conflict,
    declare::{self, check_interval, check_per_mille},
    diplomacy::{self, Terms, Treat},
    office,
    operations::{self, Disband, March, Raise},
    town::{self, Build},
};

pub(crate) struct Policies;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sitting;

impl Mechanic for Policies {
    const NAME: &'static str = "policy";
    const BOUNDED: bool = true;
    type Job = Sitting;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Policy>().definition::<PolicySpec>();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Sitting) -> Outcome {
        Policies::retry(tx, id, job)?;
        if let Some(Policy(policy)) = tx.get(id).cloned().filter(|_| !office::has_vacancy(tx, id)) {
            let random = tx.random("policy.council", id, tx.now().0);
            let mut council = Council { id, policy, random };
            council.treat(tx);
            council.command_armies(tx);
            council.raise(tx);
            council.build(tx);
        }
        Ok(())
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Sitting) -> Outcome {
        let every = tx.get::<Policy>(id).map(|policy| policy.0.every);
        every.map_or(Ok(()), |every| tx.schedule::<Policies>(tx.now() + every, Phase::POLITICS, id, &job))
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Policy(PolicySpec);

impl Record for Policy {
    const FAMILY: &'static str = "policy.policy";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let Policy(spec) = self;
        require!(
            declare::polity(state, &spec.id)? == id,
            "malformed",
            "a policy is not filed under its polity"
        );
        if let Some(levy) = &spec.levy {
            declare::check_defined(LevySpec::of(state, levy.id()).is_some(), &spec.id, "raises levy", levy)?;
        }
        spec.check()
    }
}

/// Has the engine govern a polity. Chances are in a thousand, at each sitting of its council.
///
/// ```
/// use farfield_campaign::PolicySpec;
/// let warlike = PolicySpec::new("north").aggression(20).weariness(15).levy("fyrd").call_up(150);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicySpec {
    /// The polity.
    id: Name,
    /// The time between sittings. Default: 10d.
    #[serde(default = "declare::days::<10>")]
    every: Span,
    /// How far from its settlements it looks for neighbours and targets. Default: 100000.
    #[serde(rename = "reach_m", default = "declare::metres::<100_000>")]
    reach: Millimetres,
    /// The chance in a thousand at each sitting that, at peace, it declares war on a neighbour.
    #[serde(default)]
    aggression: u32,
    /// The chance that it makes a truce, or at peace ends an alliance.
    #[serde(default)]
    weariness: u32,
    /// The chance that it gives access, or in war makes an alliance.
    #[serde(default)]
    friendliness: u32,
    /// How long a truce lasts. Default: 2y.
    #[serde(default = "declare::days::<730>")]
    truce: Span,
    /// What it raises.
    levy: Option<Name>,
    /// How many in a thousand of a settlement's cohorts go into one army. Default: 100.
    #[serde(default = "declare::number::<100>")]
    call_up: u32,
    /// How many it keeps. Default: 1.
    #[serde(default = "declare::number::<1>")]
    armies: u32,
}

impl PolicySpec {
    /// A council that builds, and neither treats nor raises armies.
    pub fn new(polity: impl Into<Name>) -> PolicySpec {
        PolicySpec {
            id: polity.into(),
            every: Span::from_days(10),
            reach: Millimetres(100_000_000),
            aggression: 0,
            weariness: 0,
            friendliness: 0,
            truce: Span::from_days(730),
            levy: None,
            call_up: 100,
            armies: 1,
        }
    }

    /// The levy that it raises in war.
    #[must_use]
    pub fn levy(self, levy: impl Into<Name>) -> PolicySpec {
        PolicySpec { levy: Some(levy.into()), ..self }
    }

    /// How far from its own settlements it looks for neighbours and targets. The default is 100 km.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API")]
    pub fn reach_m(self, metres: f64) -> PolicySpec {
        PolicySpec { reach: Millimetres::from_metres(metres), ..self }
    }

    setters! {
        /// The time between two sittings. The default is 10 days.
        every: Span,
        /// The chance that, at peace, it declares war on a neighbour. A larger one is the likelier.
        aggression: u32,
        /// The chance that it makes a truce with an enemy, or at peace ends an alliance.
        weariness: u32,
        /// The chance that it gives a neighbour access, or in war allies with a neutral one.
        friendliness: u32,
        /// How long its truces last. The default is two years.
        truce: Span,
        /// How many in a thousand of a settlement's cohorts an army takes. The default is 100.
        call_up: u32,
        /// The most armies that it keeps. The default is 1.
        armies: u32,
    }
}

impl Definition for PolicySpec {
    const KIND: &'static str = "policy";
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.levy.iter().try_for_each(Name::check)?;
        require!(self.reach <= Millimetres::MAX, "malformed", "its reach must be from 0 to 1000000000000 m");
        check_interval("the time between sittings", self.every).and(check_interval("a truce", self.truce))?;
        check_per_mille("aggression", self.aggression).and(check_per_mille("weariness", self.weariness))?;
        check_per_mille("friendliness", self.friendliness).and(check_per_mille("call_up", self.call_up))
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id()) && !state.is_polity(&self.id)
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let id = declare::polity(tx, &self.id)?;
        tx.vacate::<Policy>(id, "the policy")?;
        tx.put(id, Policy(self.clone()))?;
        tx.cancel::<Policies>(id, |_| true);
        Policies::retry(tx, id, Sitting)
    }
}

struct Council {
    id: Id,
    policy: PolicySpec,
    random: Random,
}

impl Council {
    fn own<'a>(&self, state: &'a State) -> impl Iterator<Item = Settlement<'a>> + use<'a> {
        state.settlements_of(self.id).filter_map(|id| state.settlement(id))
    }

    /// The settlements within its reach, its own included.
    fn in_reach<'a>(&self, state: &'a State) -> impl Iterator<Item = Settlement<'a>> + use<'a> {
        let near =
            |own: Settlement<'_>| state.settlements_near(own.address(), own.position(), self.policy.reach);
        self.own(state)
            .flat_map(near)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter_map(|id| state.settlement(id))
    }

    /// One of the neighbours that `suits`, each as likely as it has settlements within reach.
    fn pick_neighbour(&mut self, state: &State, suits: impl Fn(Id) -> bool) -> Option<Id> {
        let holders = self.in_reach(state).filter_map(|place| place.polity());
        let suited: Vec<_> = holders.filter(|&polity| polity != self.id && suits(polity)).collect();
        suited.get(self.random.below(suited.len() as u64) as usize).copied()
    }

    /// It makes truces and alliances only with other councils: a player's consent is for the host to ask.
    fn treat(&mut self, tx: &mut Transaction<'_>) {
        let (id, PolicySpec { aggression, weariness, friendliness, truce, .. }) = (self.id, &self.policy);
        let truce = Terms::Truce(*truce);
        let [attacks, tires, befriends] =
            [aggression, weariness, friendliness].map(|&it| self.random.chance(it.into(), 1000));
        let (enemies, governed) =
            (tx.related(id, Stance::War), |other: Id| tx.get::<Policy>(other).is_some());
        let neutral = |other: Id| tx.stance(id, other).0 == Stance::Neutral;
        let choice = match (enemies.is_empty(), attacks, tires, befriends) {
            (true, true, ..) => self.pick_neighbour(tx, neutral).map(|other| (other, Terms::War)),
            (true, _, true, _) => {
                tx.related(id, Stance::Alliance).first().map(|&ally| (ally, Terms::Neutrality))
            }
            (true, .., true) => self
                .pick_neighbour(tx, |other| !diplomacy::has_access(tx, other, id))
                .map(|other| (other, Terms::Access)),
            (false, _, true, _) => {
                enemies.into_iter().find(|&enemy| governed(enemy)).map(|enemy| (enemy, truce))
            }
            (false, .., true) => self
                .pick_neighbour(tx, |other| neutral(other) && governed(other))
                .map(|other| (other, Terms::Alliance)),
            _ => None,
        };
        if let Some((other, terms)) = choice {
            let _ = tx.issue(&Treat::new(id, other, terms));
        }
    }

    /// Where an army is wanted: its own besieged settlements, or else enemies' that no other polity besieges.
    fn fronts<'a>(&self, state: &'a State) -> Vec<Settlement<'a>> {
        let enemies = state.related(self.id, Stance::War);
        let besieged: Vec<_> =
            self.own(state).filter(|own| army::siege_of(state, own.id()).is_some()).collect();
        if enemies.is_empty() || !besieged.is_empty() {
            return besieged;
        }
        let open = |place: &Settlement<'_>| {
            army::siege_of(state, place.id()).is_none_or(|siege| siege.polity == self.id)
        };
        self.in_reach(state)
            .filter(|place| place.polity().is_some_and(|it| enemies.contains(&it)))
            .filter(open)
            .collect()
    }

    /// An army with nothing to do goes to the nearest front, or home if there is none or it has lost half.
    fn command_armies(&self, tx: &mut Transaction<'_>) {
        for id in operations::armies_of(tx, self.id) {
            let (Some(army), Some(force)) = (tx.get::<ArmyRow>(id), tx.force(id)) else { continue };
            let fronts = self.fronts(tx);
            let free = match army.goal {
                Goal::Idle => force.duty() == Duty::Hold,
                Goal::March(_) => tx.related(self.id, Stance::War).is_empty(),
                Goal::Besiege(_) | Goal::Disband(_) => false,
            };
            if !free || conflict::fight_of(tx, id).is_some() {
                continue;
            }
            let fit = u64::from(force.strength()) * 2 > army.raised_strength();
            let here = fronts.into_iter().filter(|place| place.address() == force.address());
            let _ = match here
                .map(|place| (place.position().ground_distance_squared(force.position()), place.id()))
                .min()
                .filter(|_| fit)
            {
                Some((_, target)) => tx.issue(&March::new(id, target)),
                None => tx.issue(&Disband::new(id)),
            };
        }
    }

    /// At most one army a sitting, from the settlement with the most to give. It marches at the next.
    fn raise(&self, tx: &mut Transaction<'_>) {
        let room = operations::armies_of(tx, self.id).len() < self.policy.armies as usize;
        let Some(levy) = self.policy.levy.as_ref().filter(|_| room) else { return };
        let fronts = self.fronts(tx);
        let serves = |own: &Settlement<'_>| {
            army::siege_of(tx, own.id()).is_none()
                && fronts.iter().any(|front| front.address() == own.address())
        };
        let gives = |id: Id| {
            tx.cohorts_in(id).map(|it| u64::from(it.count)).sum::<u64>() * u64::from(self.policy.call_up)
                / 1000
        };
        if let Some((count @ 1.., id)) =
            self.own(tx).filter(serves).map(|own| (gives(own.id()), own.id())).max()
        {
            let _ = tx.issue(&Raise::new(id, levy, count as u32));
        }
    }

    fn build(&self, tx: &mut Transaction<'_>) {
        for id in tx.settlements_of(self.id).filter(|&id| !office::has_vacancy(tx, id)).collect::<Vec<_>>() {
            town::open_projects(tx, id)
                .into_iter()
                .find(|project| tx.issue(&Build::new(id, project)).is_ok());
        }
    }
}
