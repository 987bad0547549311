//! Raising an army, feeding it and sending its people home.

use alloc::{string::ToString, vec::Vec};

use farfield_core::{
    Command, FactId, ForceSpec, Goods, Id, Mechanics, Millimetres, Name, Phase, Refusal, Spot, State,
    Transfer,
    mechanic::{Action, Outcome, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use super::{
    job::{Armies, Job},
    march::set_out,
    siege::stand_down,
};
use crate::{
    allegiance::{self, polity_of},
    army::{self, ArmyRow, CAMP, Goal, LevySpec, facts::*, siege_of},
    conflict, declare, fidelity, rules,
};

fn levy_of(state: &State, army: Id) -> Option<&LevySpec> {
    LevySpec::of(state, state.get::<ArmyRow>(army)?.levy)
}

pub(super) fn next_meal(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let every = levy_of(tx, id).filter(|levy| levy.food.is_some()).map(|levy| levy.every);
    every.map_or(Ok(()), |every| tx.schedule::<Armies>(tx.now() + every, Phase::ECONOMY, id, &Job::Meal))
}

/// Fills up an army's provisions from a settlement, which keeps at least half of what it has.
fn supply(tx: &mut Transaction<'_>, id: Id, from: Id, cause: Option<FactId>) -> Outcome {
    let (Some(levy), Some(force), Some(place)) = (levy_of(tx, id), tx.force(id), tx.settlement(from)) else {
        return Ok(());
    };
    let Some(good) = &levy.food else { return Ok(()) };
    let full = rules::rations(force.strength(), levy.ration)
        .saturating_mul(levy.provisions.into())
        .min(Goods::MAX_UNITS);
    let (good, units) =
        (good.id(), full.saturating_sub(force.cargo().get(good)).min(place.stock().get(good) / 2));
    if units == 0 { Ok(()) } else { tx.issue_for(cause, Transfer::new(from, id).goods(good, units)) }
}

pub(super) fn meal(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    next_meal(tx, id)?;
    let (Some(levy), Some(force)) = (levy_of(tx, id), tx.force(id)) else { return Ok(()) };
    let Some(good) = &levy.food else { return Ok(()) };
    let (good, strength, starvation) = (good.id(), force.strength(), levy.starvation);
    let needed = rules::rations(strength, levy.ration);
    let friendly = |&place: &Id| {
        let pair = tx.settlement(place).and_then(|place| place.polity()).zip(polity_of(tx, id));
        siege_of(tx, place).is_none() && pair.is_some_and(|(a, b)| allegiance::are_friends(tx, a, b))
    };
    let near = tx.settlements_near(force.address(), force.position(), Millimetres(tx.setting(&CAMP)));
    near.into_iter().find(friendly).map_or(Ok(()), |place| supply(tx, id, place, None))?;

    let had = tx.force(id).map_or(0, |force| force.cargo().get(good)).min(needed);
    if had > 0 {
        tx.consume(id, Goods::from_iter([(good, had)]), None)?;
    }
    if had == needed {
        return Ok(());
    }
    let hunger = tx.record(id, None, &WentHungry { needed, had })?;
    let (unfed, mut random) =
        (u128::from(needed - had) * u128::from(starvation), tx.random("army.meal", id, tx.now().0));
    match rules::portion(strength, unfed, u128::from(needed) * 1000, &mut random) {
        0 => Ok(()),
        lost => tx.issue_for(Some(hunger), Command::casualties(id, lost)),
    }
}

/// Raises an army from a settlement's cohorts, each giving by its size. It serves the settlement's
/// polity, takes its provisions there, and promotes one of its people to command it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raise {
    /// The settlement.
    id: Name,
    /// The levy that it is raised as.
    levy: Name,
    /// How many people.
    count: u32,
    /// The new army's name.
    army: Option<Name>,
}

impl Raise {
    /// So many people of this settlement, as this levy. The engine names the army.
    pub fn new(settlement: impl Into<Name>, levy: impl Into<Name>, count: u32) -> Raise {
        Raise { id: settlement.into(), levy: levy.into(), count, army: None }
    }

    /// Gives the army this id.
    #[must_use]
    pub fn named(self, army: impl Into<Name>) -> Raise {
        Raise { army: Some(army.into()), ..self }
    }
}

impl Action for Raise {
    const NAME: &'static str = "raise";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(self.count > 0, "malformed", "an army takes at least one person");
        self.army.iter().try_for_each(Name::check_new).and(self.levy.check())
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (place, count, shown) = (declare::settlement(tx, &self.id)?, self.count, self.id.quoted());
        let kind = LevySpec::of(tx, self.levy.id())
            .ok_or_else(|| declare::unknown("levy", &self.levy))?
            .kind
            .to_string();
        let (home, levy) = (place.id(), self.levy.id());
        let polity = place
            .polity()
            .ok_or_else(|| Refusal::new("no_polity", format_args!("{shown} belongs to no polity")))?;
        require!(siege_of(tx, home).is_none(), "besieged", "{shown} is besieged");
        let (cohorts, sizes): (Vec<_>, Vec<_>) =
            tx.cohorts_in(home).map(|cohort| (cohort.id, cohort.count)).unzip();
        let all: u32 = sizes.iter().sum();
        require!(count <= all, "no_people", "the cohorts of {shown} have {all} people, not {count}");

        let name =
            self.army.clone().map_or_else(|| declare::generate_name(tx, polity, &tx.name(levy)), Ok)?;
        let (id, raised, mut drawn) =
            (name.id(), tx.record(home, None, &Raised { levy, count })?, Vec::new());
        for ((cohort, size), share) in cohorts.into_iter().zip(&sizes).zip(rules::apportion(count, &sizes)) {
            if share > 0 {
                tx.resize_cohort(cohort, size - share, raised)?;
                drawn.push((cohort, share));
            }
        }
        let force =
            ForceSpec::new(&name, &kind, count).at(Spot::settlement(home)).eliminate_when_reached(false);
        let mustered = tx.muster(home, &force, Some(raised))?;
        allegiance::enlist(tx, &name, &polity.into(), mustered)?;
        let commander = fidelity::promote_for(tx, id, polity, &"commander".into(), mustered);
        tx.put(
            id,
            ArmyRow { levy, raised_by: polity, home, drawn, commander, goal: Goal::Idle, cause: mustered },
        )?;
        supply(tx, id, home, Some(mustered))?;
        next_meal(tx, id)
    }
}

/// Sends an army's people back into the cohorts that they came from, and its goods into the stock.
///
/// It marches home first. If its polity has lost that settlement, it goes to the nearest that it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Disband {
    /// The army.
    id: Name,
}

impl Disband {
    /// Disbands this army.
    pub fn new(army: impl Into<Name>) -> Disband {
        Disband { id: army.into() }
    }
}

impl Action for Disband {
    const NAME: &'static str = "disband";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let ((force, army), id) = (army::find(tx, &self.id)?, self.id.id());
        require!(conflict::fight_of(tx, id).is_none(), "fighting", "{} is in a fight", self.id.quoted());
        let home = tx.settlement(army.home).filter(|home| home.address() == force.address());
        let held = home.filter(|home| home.polity() == polity_of(tx, id)).map(|home| home.id());
        let Some(to) = held.or_else(|| army::nearest_own_settlement(tx, id)).or(home.map(|home| home.id()))
        else {
            return Err(Refusal::new(
                "no_home",
                format_args!("{} has no settlement to go to", self.id.quoted()),
            ));
        };
        if army.goal == Goal::Disband(to) && force.duty() != farfield_core::Duty::Hold {
            return Ok(());
        }
        if army::is_at(tx, id, to) {
            return dissolve(tx, id, to);
        }
        let recalled = tx.record(id, None, &Recalled { to })?;
        set_out(tx, id, to, Goal::Disband(to), recalled)
    }
}

fn dissolve(tx: &mut Transaction<'_>, id: Id, into: Id) -> Outcome {
    let (force, army) = army::find(tx, &id.into())?;
    let (people, ArmyRow { drawn, commander, .. }) = (force.strength(), army.clone());
    let disbanded = tx.record(id, None, &Disbanded { into, people })?;
    stand_down(tx, id, Some(disbanded))?;
    tx.remove::<ArmyRow>(id);
    commander.into_iter().for_each(|commander| fidelity::dismiss(tx, commander, disbanded));

    take_in(tx, id, into, &drawn, disbanded)
}

/// Puts a force's people back into the cohorts that they were `drawn` from, and its goods into the stock.
pub(super) fn take_in(
    tx: &mut Transaction<'_>,
    id: Id,
    into: Id,
    drawn: &[(Id, u32)],
    disbanded: FactId,
) -> Outcome {
    let cargo = allegiance::find_live(tx, &id.into())?.cargo();
    let own =
        |(cohort, count): (Id, u32)| tx.cohort(cohort).filter(|it| it.place == into).map(|it| (it, count));
    let mut cohorts: Vec<_> = drawn.iter().copied().filter_map(own).collect();
    if cohorts.is_empty() {
        cohorts.extend(tx.cohorts_in(into).map(|cohort| (cohort, cohort.count.max(1))));
    }
    let nameless = tx.unnamed_in(id);
    let transfer = cargo
        .iter()
        .fold(Transfer::new(id, into).people(nameless), |all, (good, units)| all.goods(good, units));
    let transfer =
        tx.persons_in(id).chain(tx.cohorts_in(id).map(|cohort| cohort.id)).fold(transfer, Transfer::who);
    tx.issue_for(Some(disbanded), transfer)?;
    let shares = rules::apportion(nameless, &cohorts.iter().map(|&(_, weight)| weight).collect::<Vec<_>>());
    cohorts
        .into_iter()
        .zip(shares)
        .try_for_each(|((it, _), share)| tx.resize_cohort(it.id, it.count.saturating_add(share), disbanded))
}
