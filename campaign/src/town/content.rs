//! Tiers and projects: the data that settlements live by.

use alloc::vec::Vec;

use farfield_core::{
    Id, Name, Span, State,
    mechanic::{Amounts, Outcome, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::{
    declare::{self, check_defined, check_interval, check_per_mille, number},
    office::OfficeSpec,
};

/// The most names in one list of a tier.
const MOST: usize = 64;

/// How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no
/// definition does none of that.
///
/// ```
/// use farfield_campaign::TierSpec;
/// let village = TierSpec::new("village").eats("grain", 90).growth(4).starvation(150).project("mill").next("town");
/// let town = TierSpec::new("town").eats("grain", 100).least_people(2_000).needs("mill").office("mayor");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TierSpec {
    /// Its name.
    id: Name,
    /// The good that it eats.
    pub(super) food: Option<Name>,
    /// The units for a thousand people in a season.
    #[serde(default)]
    pub(super) ration: u32,
    /// Births in a thousand in a fed season.
    #[serde(default)]
    pub(super) growth: u32,
    /// Deaths in a thousand among the unfed in a season of famine.
    #[serde(default)]
    pub(super) starvation: u32,
    /// The population that a settlement needs to rise to this tier.
    #[serde(default)]
    pub(super) least_people: u32,
    /// The population at which births stop.
    #[serde(default = "number::<{ u32::MAX }>")]
    pub(super) most_people: u32,
    /// The tier above.
    pub(super) next: Option<Name>,
    /// The projects that a settlement needs to rise to this tier.
    pub(super) needs: Vec<Name>,
    /// What its settlements may build, in the order in which a council tries them.
    pub(super) projects: Vec<Name>,
    /// The offices that each of its settlements has.
    pub(super) offices: Vec<Name>,
    /// How many in a thousand defend against an assault. Default: 100.
    #[serde(default = "number::<{ TierSpec::MILITIA }>")]
    pub(super) militia: u32,
    /// How long a siege lasts before the assault. Default: 30d.
    #[serde(default = "TierSpec::usual_siege")]
    pub(super) holds_out: Span,
}

content!(TierSpec, "tier", TierRow, "town.tier");

impl TierSpec {
    pub(super) const MILITIA: u32 = 100;

    pub(super) const fn usual_siege() -> Span {
        Span::from_days(30)
    }

    /// A tier whose people eat nothing and do not grow.
    pub fn new(id: impl Into<Name>) -> TierSpec {
        TierSpec {
            id: id.into(),
            food: None,
            ration: 0,
            growth: 0,
            starvation: 0,
            least_people: 0,
            most_people: u32::MAX,
            next: None,
            needs: Vec::new(),
            projects: Vec::new(),
            offices: Vec::new(),
            militia: TierSpec::MILITIA,
            holds_out: TierSpec::usual_siege(),
        }
    }

    /// Every thousand people eat so many units of this good in a season.
    #[must_use]
    pub fn eats(self, good: impl Into<Name>, ration: u32) -> TierSpec {
        TierSpec { food: Some(good.into()), ration, ..self }
    }

    /// The tier that a settlement rises to once it has that tier's people and projects.
    #[must_use]
    pub fn next(self, tier: impl Into<Name>) -> TierSpec {
        TierSpec { next: Some(tier.into()), ..self }
    }

    /// Adds a project that a settlement must have finished to rise to this tier.
    #[must_use]
    pub fn needs(mut self, project: impl Into<Name>) -> TierSpec {
        self.needs.push(project.into());
        self
    }

    /// Adds a project that its settlements may build. A council builds the first that it can.
    #[must_use]
    pub fn project(mut self, project: impl Into<Name>) -> TierSpec {
        self.projects.push(project.into());
        self
    }

    /// Adds an office that each of its settlements has.
    #[must_use]
    pub fn office(mut self, office: impl Into<Name>) -> TierSpec {
        self.offices.push(office.into());
        self
    }

    setters! {
        /// Births in a thousand, in a season in which all are fed.
        growth: u32,
        /// Deaths in a thousand of those for whom there is no food, in a season of famine.
        starvation: u32,
        /// The population that a settlement needs to rise to this tier.
        least_people: u32,
        /// The population at which births stop.
        most_people: u32,
        /// How many in a thousand defend against an assault. The default is 100.
        militia: u32,
        /// How long a siege lasts before the assault. The default is 30 days.
        holds_out: Span,
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        let lists = self.needs.iter().chain(&self.projects).chain(&self.offices);
        lists.chain(&self.next).chain(&self.food)
    }

    fn check_form(&self) -> Outcome {
        let longest = self.needs.len().max(self.projects.len()).max(self.offices.len());
        require!(longest <= MOST, "malformed", "each of its lists takes at most {MOST} names");
        declare::check_food(self.food.as_ref(), self.ration)?;
        check_per_mille("growth", self.growth)?;
        check_per_mille("starvation", self.starvation)?;
        check_per_mille("militia", self.militia)?;
        check_interval("holds_out", self.holds_out)
    }

    fn check_references(&self, state: &State) -> Outcome {
        if let Some(tier) = &self.next {
            check_defined(TierSpec::of(state, tier.id()).is_some(), &self.id, "rises to tier", tier)?;
        }
        for project in self.needs.iter().chain(&self.projects) {
            check_defined(
                ProjectSpec::of(state, project.id()).is_some(),
                &self.id,
                "names project",
                project,
            )?;
        }
        let office = |office: &Name| {
            check_defined(OfficeSpec::of(state, office.id()).is_some(), &self.id, "has office", office)
        };
        self.offices.iter().try_for_each(office)
    }
}

/// Something that a settlement builds with goods and time.
///
/// ```
/// use farfield_campaign::ProjectSpec;
/// use farfield_core::Span;
/// let fields = ProjectSpec::new("fields", Span::from_days(90)).takes("timber", 40).works("farm", 1).limit(8);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectSpec {
    /// Its name.
    id: Name,
    /// How long it takes.
    pub(super) time: Span,
    /// The goods that it uses up when it begins.
    pub(super) takes: Amounts,
    /// The works that the settlement gains.
    pub(super) works: Amounts,
    /// The storage that the settlement gains.
    pub(super) storage: Amounts,
    /// In an assault, defenders take 100 / (100 + `walls`) of the losses that they would.
    #[serde(default)]
    pub(super) walls: u32,
    /// How many times one settlement may build it. Default: 1.
    #[serde(default = "number::<1>")]
    pub(super) limit: u32,
}

content!(ProjectSpec, "project", ProjectRow, "town.project");

impl ProjectSpec {
    /// A project that takes this long, and that a settlement may build once.
    pub fn new(id: impl Into<Name>, time: Span) -> ProjectSpec {
        let [takes, works, storage] = Default::default();
        ProjectSpec { id: id.into(), time, takes, works, storage, walls: 0, limit: 1 }
    }

    /// Adds goods that it uses up when it begins.
    #[must_use]
    pub fn takes(mut self, good: impl Into<Name>, units: u64) -> ProjectSpec {
        self.takes.add(good.into(), units);
        self
    }

    /// Adds works that the settlement gains.
    #[must_use]
    pub fn works(mut self, recipe: impl Into<Name>, count: u64) -> ProjectSpec {
        self.works.add(recipe.into(), count);
        self
    }

    /// Adds storage that the settlement gains.
    #[must_use]
    pub fn storage(mut self, good: impl Into<Name>, units: u64) -> ProjectSpec {
        self.storage.add(good.into(), units);
        self
    }

    setters! {
        /// The percentage by which it makes the settlement's defenders the deadlier.
        walls: u32,
        /// How many times one settlement may build it.
        limit: u32,
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.takes, &self.works, &self.storage].into_iter().flat_map(Amounts::iter).map(|(name, _)| name)
    }

    fn check_form(&self) -> Outcome {
        [&self.takes, &self.works, &self.storage].into_iter().try_for_each(Amounts::check)?;
        check_interval("its time", self.time)
    }

    fn check_references(&self, state: &State) -> Outcome {
        self.works.iter().try_for_each(|(recipe, _)| {
            check_defined(state.has_recipe(recipe), &self.id, "works recipe", recipe)
        })
    }
}
