//! The life of a settlement: one job a season in which it eats, grows or starves, and may rise a tier;
//! and the projects that it builds.

mod content;

use alloc::{collections::BTreeMap, vec::Vec};

use content::{ProjectRow, TierRow};
pub use content::{ProjectSpec, TierSpec};
use farfield_core::{
    FactId, Goods, Id, Mechanics, Name, Phase, Refusal, SettlementSpec, Span, State, Tick,
    fact::TierChanged,
    mechanic::{Action, Mechanic, Outcome, Record, Registrar, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::{
    army, declare, office, rules,
    season::{SEASON, next_season},
};

/// A season is one of famine if more than one in so many go unfed. A smaller want only stops births.
const FAMINE_ONE_IN: u64 = 10;

pub(crate) struct Towns;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    Season,
    Finish,
}

impl Mechanic for Towns {
    const NAME: &'static str = "town";
    const BOUNDED: bool = true;
    type Job = Job;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<TierRow>().family::<ProjectRow>().family::<Town>().settings(&[&SEASON]);
        mechanic.definition::<TierSpec>().definition::<ProjectSpec>().command::<Build>();
        mechanic.fact::<Famine>().fact::<FamineEnded>().fact::<ProjectBegan>().fact::<ProjectFinished>();
        mechanic.on_defined::<TierSpec>(start_seasons_of_tier);
        mechanic
            .on_defined::<SettlementSpec>(start_seasons)
            .on::<TierChanged>(|tx, _, id, _| start_seasons(tx, id));
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::Season => Towns::retry(tx, id, job).and_then(|()| season(tx, id)),
            Job::Finish if army::siege_of(tx, id).is_some() => Towns::retry(tx, id, job),
            Job::Finish => finish(tx, id),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        tx.schedule::<Towns>(next_season(tx), Phase::ECONOMY, id, &job)
    }
}

/// A settlement whose tier is defined, or once was.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Town {
    /// How many times it has finished each project.
    pub(crate) built: BTreeMap<Id, u32>,
    pub(crate) building: Option<(Id, FactId)>,
    /// The latest season of the famine that it is in.
    pub(crate) famine: Option<FactId>,
}

impl Record for Town {
    const FAMILY: &'static str = "town.town";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        declare::settlement(state, &state.name(id)).map(drop)
    }

    fn cites(&self) -> Option<FactId> {
        self.famine.max(self.building.map(|(_, began)| began))
    }
}

facts! {
    /// A settlement went hungry for a season. It cites the siege, or else the season of famine before.
    Famine "famine" {
        /// The food.
        good: Id,
        /// The units that its people needed.
        needed: u64,
        /// The units that they had.
        had: u64,
    }

    /// A settlement's people are fed again.
    FamineEnded "famine_ended" {}

    /// A settlement began a project. The `consumed` fact for its goods follows.
    ProjectBegan "project_began" {
        /// The project.
        project: Id,
        /// When it will be finished, unless a siege holds it up.
        ready: Tick,
    }

    /// A settlement finished a project, and has what that gives.
    ProjectFinished "project_finished" {
        /// The project.
        project: Id,
        /// How many times it has built it.
        count: u32,
    }
}

fn tier_of(state: &State, settlement: Id) -> Option<&TierSpec> {
    TierSpec::of(state, state.settlement(settlement)?.tier()?)
}

/// Starts the seasons of a settlement whose tier is defined, and gives it that tier's offices.
fn start_seasons(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(offices) = tier_of(tx, id).map(|tier| tier.offices.clone()) else { return Ok(()) };
    if tx.get::<Town>(id).is_none() {
        tx.put(id, Town::default())?;
        Towns::retry(tx, id, Job::Season)?;
    }
    let latest = tx.citations(id).first().copied();
    offices
        .iter()
        .zip(latest.iter().cycle())
        .try_for_each(|(office, &cause)| office::establish(tx, id, office.id(), cause))
}

fn start_seasons_of_tier(tx: &mut Transaction<'_>, tier: Id) -> Outcome {
    let settlements: Vec<_> =
        tx.settlements().filter(|it| it.tier() == Some(tier)).map(|it| it.id()).collect();
    settlements.into_iter().try_for_each(|id| start_seasons(tx, id))
}

fn season(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let (Some(tier), Some(place), Some(town)) = (tier_of(tx, id), tx.settlement(id), tx.get::<Town>(id))
    else {
        return Ok(());
    };
    let (people, famine, mut random) =
        (place.population(), town.famine, tx.random("town.season", id, tx.now().0));
    let (good, needed) =
        tier.food.as_ref().map_or((Id::WORLD, 0), |good| (good.id(), rules::rations(people, tier.ration)));
    let had = place.stock().get(good).min(needed);
    let unfed = u128::from(needed - had) * u128::from(tier.starvation);
    let deaths = rules::portion(people, unfed, u128::from(needed) * 1000, &mut random);
    let births = rules::portion(people, tier.growth.into(), 1000, &mut random)
        .min(tier.most_people.saturating_sub(people));
    if had > 0 {
        tx.consume(id, Goods::from_iter([(good, had)]), None)?;
    }
    if (needed - had) * FAMINE_ONE_IN > needed {
        let (cause, fact) = (army::siege_of(tx, id).map(|siege| siege.cause).or(famine), tx.next_fact());
        tx.edit(id).into_iter().for_each(|town: &mut Town| town.famine = Some(fact));
        tx.record(id, cause, &Famine { good, needed, had })?;
        return take_lives(tx, id, deaths, fact);
    }
    if famine.is_some() {
        tx.edit(id).into_iter().for_each(|town: &mut Town| town.famine = None);
        tx.record(id, famine, &FamineEnded {})?;
    }
    if had == needed && births > 0 {
        let shares = shares_of_cohorts(tx, id, births);
        let born = tx.bear(id, births, None)?;
        shares
            .into_iter()
            .try_for_each(|(cohort, count, share)| tx.resize_cohort(cohort, count + share, born))?;
    }
    rise(tx, id)
}

/// Each cohort that has a share of so many heads, with its count and that share. The rest are the unnamed's.
pub(crate) fn shares_of_cohorts(state: &State, id: Id, heads: u32) -> Vec<(Id, u32, u32)> {
    let cohorts: Vec<_> = state.cohorts_in(id).collect();
    let weights: Vec<_> = cohorts.iter().map(|cohort| cohort.count).chain([state.unnamed_in(id)]).collect();
    let shares = cohorts.iter().zip(rules::apportion(heads, &weights));
    shares.filter(|(_, share)| *share > 0).map(|(cohort, share)| (cohort.id, cohort.count, share)).collect()
}

/// Deaths fall on cohorts and the unnamed by their numbers, and on persons only when those are gone.
fn take_lives(tx: &mut Transaction<'_>, id: Id, deaths: u32, cause: FactId) -> Outcome {
    if deaths == 0 {
        return Ok(());
    }
    for (cohort, count, share) in shares_of_cohorts(tx, id, deaths) {
        tx.resize_cohort(cohort, count.saturating_sub(share), cause)?;
    }
    tx.perish(id, deaths, Some(cause)).map(drop)
}

pub(crate) fn times_built(state: &State, id: Id, project: Id) -> u32 {
    state.get::<Town>(id).and_then(|town| town.built.get(&project)).copied().unwrap_or(0)
}

fn rise(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(name) = tier_of(tx, id).and_then(|tier| tier.next.clone()) else { return Ok(()) };
    let earned = |next: &TierSpec| {
        let peopled = tx.settlement(id).is_some_and(|place| place.population() >= next.least_people);
        peopled && next.needs.iter().all(|project| times_built(tx, id, project.id()) > 0)
    };
    if TierSpec::of(tx, name.id()).is_some_and(earned) {
        let cause = tx.citations(id).first().copied();
        tx.set_tier(id, &name, cause)?;
    }
    Ok(())
}

/// How a settlement meets a siege.
pub(crate) struct Defence {
    pub(crate) militia: u32,
    pub(crate) walls: u32,
    pub(crate) holds_out: Span,
}

pub(crate) fn defence(state: &State, id: Id) -> Defence {
    let (tier, people) = (tier_of(state, id), state.settlement(id).map_or(0, |place| place.population()));
    let built = state.get::<Town>(id).into_iter().flat_map(|town| &town.built);
    let walls = built
        .filter_map(|(&project, &count)| Some(ProjectSpec::of(state, project)?.walls.saturating_mul(count)));
    Defence {
        militia: (u64::from(people) * u64::from(tier.map_or(TierSpec::MILITIA, |tier| tier.militia)) / 1000)
            as u32,
        walls: walls.fold(0, u32::saturating_add),
        holds_out: tier.map_or(TierSpec::usual_siege(), |tier| tier.holds_out),
    }
}

/// The projects that a settlement could think of beginning, in its tier's order.
pub(crate) fn open_projects(state: &State, id: Id) -> Vec<Name> {
    let idle = state.get::<Town>(id).is_some_and(|town| town.building.is_none());
    let open = |name: &&Name| {
        ProjectSpec::of(state, name.id()).is_some_and(|it| times_built(state, id, name.id()) < it.limit)
    };
    tier_of(state, id)
        .filter(|_| idle)
        .into_iter()
        .flat_map(|tier| &tier.projects)
        .filter(open)
        .cloned()
        .collect()
}

fn finish(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((project, began)) = tx.edit(id).and_then(|town: &mut Town| town.building.take()) else {
        return Ok(());
    };
    let (Some(spec), count) =
        (ProjectSpec::of(tx, project).cloned(), times_built(tx, id, project).saturating_add(1))
    else {
        return Ok(());
    };
    for (recipe, more) in spec.works.iter() {
        add_works(tx, id, recipe.id(), more)?;
    }
    spec.storage
        .iter()
        .filter(|(_, units)| *units > 0)
        .try_for_each(|(good, units)| tx.add_storage(id, good.id(), units))?;
    tx.edit(id).and_then(|town: &mut Town| town.built.insert(project, count));
    tx.record(id, Some(began), &ProjectFinished { project, count }).map(drop)
}

pub(crate) fn add_works(tx: &mut Transaction<'_>, id: Id, recipe: Id, more: u64) -> Outcome {
    let count = tx.works(id).find(|works| works.recipe == recipe).map_or(0, |works| works.count);
    tx.set_works(id, recipe, count.saturating_add(more))
}

/// Has a settlement begin one of its tier's projects. It builds one at a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    /// The settlement.
    id: Name,
    /// What it builds.
    project: Name,
}

impl Build {
    /// This settlement begins this project, if it has the goods.
    pub fn new(settlement: impl Into<Name>, project: impl Into<Name>) -> Build {
        Build { id: settlement.into(), project: project.into() }
    }
}

impl Action for Build {
    const NAME: &'static str = "build";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.project.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        let (id, project) = (declare::settlement(tx, &self.id)?.id(), self.project.id());
        let (place, name) = (|| self.id.quoted(), || self.project.quoted());
        let spec = ProjectSpec::of(tx, project).ok_or_else(|| declare::unknown("project", &self.project))?;
        let listed = tier_of(tx, id).is_some_and(|tier| tier.projects.iter().any(|it| it.id() == project));
        require!(listed, "wrong_tier", "the tier of {} has no project {}", place(), name());
        require!(
            times_built(tx, id, project) < spec.limit,
            "limit_reached",
            "{} may build {} {} times",
            place(),
            name(),
            spec.limit
        );
        require!(
            tx.get::<Town>(id).is_some_and(|town| town.building.is_none()),
            "busy",
            "{} is building already",
            place()
        );
        require!(army::siege_of(tx, id).is_none(), "besieged", "{} is besieged", place());

        let goods: Goods = spec.takes.iter().map(|(good, units)| (good.id(), units)).collect();
        let (ready, began) = (tx.now() + spec.time, tx.next_fact());
        tx.edit(id).into_iter().for_each(|town: &mut Town| town.building = Some((project, began)));
        tx.schedule::<Towns>(ready, Phase::ECONOMY, id, &Job::Finish)?;
        tx.record(id, None, &ProjectBegan { project, ready })?;
        if goods.is_empty() { Ok(()) } else { tx.consume(id, goods, Some(began)).map(drop) }
    }
}
