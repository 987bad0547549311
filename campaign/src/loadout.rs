//! What a force can fire and be hit in, and how near that lets an enemy come.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_core::{Force, Id, Millimetres, Name, Span, UnitType};

use crate::arms::Arms;

/// A class of target, unless it is soft.
pub(crate) type Target = Option<Id>;

/// So many weapons of one sort.
#[derive(Clone, Copy)]
pub(crate) struct Battery {
    pub(crate) against: Target,
    pub(crate) range: Millimetres,
    pub(crate) kill_time: Span,
    pub(crate) count: u32,
}

impl Battery {
    /// The arms of a kind.
    pub(crate) fn of(arms: Arms, count: u32) -> Option<Battery> {
        Some(Battery { against: None, range: arms.range, kill_time: arms.kill_time?, count })
    }
}

/// So many units of a type, or people of none.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub(crate) target: Target,
    pub(crate) unit: Option<Id>,
    pub(crate) count: u32,
}

/// That of a force of units.
#[derive(Default)]
pub(crate) struct Loadout {
    pub(crate) batteries: Vec<Battery>,
    pub(crate) bodies: Vec<Body>,
}

impl Loadout {
    #[inline]
    pub(crate) fn of(force: Force<'_>, arms: Arms) -> Option<Loadout> {
        force.has_units().then(|| Loadout::new(force, arms))
    }

    fn new(force: Force<'_>, arms: Arms) -> Loadout {
        let mut loadout = Loadout::default();
        let units = force.manned().map(|(unit, count)| (Some(unit), count));
        let untyped = if force.is_shut_in() { 0 } else { force.untyped() };
        for (unit, count) in units.chain([(None, untyped)]).filter(|&(_, count)| count > 0) {
            let (target, has_crew) =
                (unit.and_then(UnitType::target).map(Name::id), unit.is_none_or(|it| it.crew() > 0));
            // Fire against the soft falls on people, and only people carry the arms of a kind.
            if has_crew || target.is_some() {
                loadout.bodies.push(Body { target, unit: unit.map(|unit| unit.name().id()), count });
            }
            let Some(weapons) = unit.and_then(UnitType::weapons) else {
                loadout.batteries.extend(Battery::of(arms, count).filter(|_| has_crew));
                continue;
            };
            loadout.batteries.extend(weapons.iter().map(|weapon| {
                let against = (weapon.against.text() != Some(UnitType::SOFT)).then(|| weapon.against.id());
                Battery { against, range: weapon.range, kill_time: weapon.kill_time, count }
            }));
        }
        loadout
    }

    /// How many it has of a class of target.
    pub(crate) fn size(&self, target: Target) -> u32 {
        self.bodies
            .iter()
            .filter(|body| body.target == target)
            .fold(0, |sum, body| sum.saturating_add(body.count))
    }
}

/// All of a force's arms and units that decides how near its enemies may come. Indexes keep forces apart by it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reach {
    /// One more than its range against the soft, unless it has none.
    soft: u32,
    /// Its place among the [`Reaches`], from 1, unless it knows of nothing but the soft.
    mix: u32,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Mix {
    targets: Vec<Target>,
    /// The longest against each class of target but the soft.
    ranges: BTreeMap<Id, Millimetres>,
}

/// The list that a [`Reach`] refers to. No result depends on its order.
#[derive(Clone, Default)]
pub(crate) struct Reaches {
    mixes: Vec<Mix>,
    places: BTreeMap<Mix, u32>,
}

impl Reaches {
    #[inline]
    fn parts(loadout: Option<&Loadout>, arms: Arms) -> (u32, Option<Mix>) {
        loadout.map_or((if arms.is_armed() { arms.range.0 as u32 + 1 } else { 0 }, None), Reaches::parts_of)
    }

    fn parts_of(Loadout { batteries, bodies }: &Loadout) -> (u32, Option<Mix>) {
        let (mut soft, mut ranges) = (0, BTreeMap::new());
        for &Battery { against, range, .. } in batteries {
            match against.map(|target| ranges.entry(target).or_insert(range)) {
                Some(longest) => *longest = range.max(*longest),
                None => soft = soft.max(range.0 as u32 + 1),
            }
        }
        let mut targets: Vec<_> = bodies.iter().map(|body| body.target).collect();
        targets.sort_unstable();
        targets.dedup();
        (soft, (targets != [None] || !ranges.is_empty()).then_some(Mix { targets, ranges }))
    }

    #[inline]
    pub(crate) fn add(&mut self, loadout: Option<&Loadout>, arms: Arms) -> Reach {
        let (soft, mix) = Reaches::parts(loadout, arms);
        let place = |mix: Mix| {
            *self.places.entry(mix).or_insert_with_key(|mix| {
                self.mixes.push(mix.clone());
                self.mixes.len() as u32
            })
        };
        Reach { soft, mix: mix.map_or(0, place) }
    }

    /// The same, unless it would have to be added.
    pub(crate) fn find(&self, loadout: Option<&Loadout>, arms: Arms) -> Option<Reach> {
        let (soft, mix) = Reaches::parts(loadout, arms);
        Some(Reach { soft, mix: mix.map_or(Some(0), |mix| self.places.get(&mix).copied())? })
    }

    #[inline]
    fn mix(&self, reach: Reach) -> Option<&Mix> {
        self.mixes.get((reach.mix as usize).wrapping_sub(1))
    }

    pub(crate) fn is_armed(&self, reach: Reach) -> bool {
        reach.soft > 0 || self.mix(reach).is_some_and(|mix| !mix.ranges.is_empty())
    }

    /// The longest range of a weapon of one that harms anything of the other.
    #[inline]
    pub(crate) fn range(&self, by: Reach, at: Reach) -> Option<Millimetres> {
        let soft = by.soft.checked_sub(1).map(|range| Millimetres(range.into()));
        let Some(Mix { targets, .. }) = self.mix(at) else { return soft };
        targets
            .iter()
            .filter_map(|target| target.map_or(soft, |it| self.mix(by)?.ranges.get(&it).copied()))
            .max()
    }

    /// The distance at which two enemies meet, unless neither can harm the other.
    #[inline]
    pub(crate) fn meeting_distance(&self, a: Reach, b: Reach) -> Option<Millimetres> {
        self.range(a, b).max(self.range(b, a))
    }
}
