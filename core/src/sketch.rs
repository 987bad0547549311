//! Records as the formulas that they follow, for a tool that draws a world at any tick without
//! running it. A sketch holds until [`Changes`] lists its record again.

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};

pub use crate::economy::flow::Flow;
use crate::{
    Id, Millimetres, Name, Path, Point, State,
    economy::{Economy, Hold},
    force::{fleet::Member, interruption::HeldErrand, row::ForceRow},
    kernel::settings::Chosen,
    mechanic::{Mechanic, Record, Registrar},
    place::SettlementRow,
    presence::{
        area::AreaRow,
        class::ClassRow,
        observer::{LookAhead, ObserverRow, Viewpoint},
        profile::{Profile, ProfileRow},
        records::{Pins, PresenceRow, Wait},
        rules::Bands,
    },
    route::{Pace, RouteRow, Track},
    terrain::{RoadRow, RoadsRow},
};

/// How a force or an observer moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Motion {
    /// It stands here.
    Still(Point),
    /// It follows a path.
    Along(Course),
}

/// At tick `t` it is `offset + floor(mm · (t − since) / ms)` millimetres along `path`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Course {
    /// The path.
    pub path: Path,
    /// Millimetres along it at `since`.
    pub offset: i64,
    /// The anchor.
    pub since: Tick,
    /// Its rate: so many millimetres, in so many milliseconds.
    pub rate: (u64, u64),
    /// Until it reaches the path's point with this index, it is on a straight line to that from here.
    pub lead: Option<(Point, u32)>,
}

impl Motion {
    fn along(Track { path, pace: Pace { offset, since, rate, lead } }: Track<'_>) -> Motion {
        let lead = lead.map(|lead| (lead.from, lead.point));
        Motion::Along(Course { path: path.clone(), offset, since, rate: (rate.mm, rate.ms), lead })
    }
}

/// What a force's [view](crate::Force) does not say of its motion and its presence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForceSketch {
    /// How it moves.
    pub motion: Motion,
    /// When that changes though no job says so, if it keeps a timetable or comes to a road of another speed.
    pub until: Option<Tick>,
    /// The agents of the budget that it takes while it is physical.
    pub cost: u32,
    /// Whether height counts in its distances.
    pub spherical: bool,
    /// Whether the host says that it is in combat.
    pub in_combat: bool,
}

/// A force, live or eliminated.
pub fn force(state: &State, id: Id) -> Option<ForceSketch> {
    let (row, presence_row) = (state.get::<ForceRow>(id)?, PresenceRow::of(state, id));
    let profile = Profile::of(state, presence_row.profile);
    let (now, present) = (state.now(), row.mover(state)?.unrolled(state));
    let mut motion = present.track(state).map_or_else(Motion::Still, Motion::along);
    let mut until = row.schedule(state).and_then(|schedule| schedule.step_at(now)).map(|step| step.ends);
    let run = present.course().and_then(|course| course.run_at(state, now)).zip(present.track(state).ok());
    if let (Some(((last, speed), track)), Motion::Along(course)) = (run, &mut motion) {
        (course.offset, course.since, course.rate) =
            (track.ground_done(now) as i64, now, (speed.0.into(), 1000));
        course.path = Path::new(&track.path.points().collect::<Vec<_>>(), false).ok()?;
        let changes = track
            .pace
            .reaches(track.path.nodes()[last].along.into())
            .filter(|_| last + 1 < track.path.count());
        until = until.into_iter().chain(changes).min();
    }
    Some(ForceSketch {
        motion,
        until,
        cost: presence_row.cost(state, row.agents(id, state)),
        spherical: profile.spherical,
        in_combat: presence_row.in_combat_until(state, id, state.now()).is_some(),
    })
}

/// An observer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObserverSketch<'a> {
    /// Its id as the host wrote it.
    pub name: &'a Name,
    /// Its location.
    pub location: &'a Name,
    /// Its class, if it has one.
    pub class: Option<&'a Name>,
    /// How it moves.
    pub motion: Motion,
    /// Where reviews look ahead of it: each is a motion, and how much later that is to be read.
    pub scouts: Vec<(Motion, Span)>,
}

/// An observer.
pub fn observer(state: &State, id: Id) -> Option<ObserverSketch<'_>> {
    let row = state.get::<ObserverRow>(id)?;
    let motion = |viewpoint: &Viewpoint| viewpoint.track().map_or_else(Motion::Still, Motion::along);
    Some(ObserverSketch {
        name: &row.name,
        location: &row.location,
        class: row.class.and_then(|class| state.get::<ClassRow>(class)).map(ClassRow::name),
        motion: motion(&row.viewpoint),
        scouts: LookAhead::of(state).views(row).skip(1).map(|(view, later)| (motion(&view), later)).collect(),
    })
}

/// The bands of each profile, or of none, about each class of observer that it reacts to, or none.
pub fn bands(state: &State) -> Vec<(Option<&Name>, Option<&Name>, Bands)> {
    let profiles = [None].into_iter().chain(state.all::<ProfileRow>().map(|(_, row)| Some(row.name())));
    let classes = || [None].into_iter().chain(state.all::<ClassRow>().map(|(_, row)| Some(row.name())));
    let pairs = profiles.flat_map(|profile| classes().map(move |class| (profile, class)));
    let bands = |profile: Option<&Name>, class: Option<&Name>| {
        Profile::bands(state, profile.map(Name::id), class.map(Name::id))
    };
    pairs.filter_map(|(profile, class)| Some((profile, class, bands(profile, class)?))).collect()
}

/// A pinned area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Area<'a> {
    /// Its name.
    pub name: &'a Name,
    /// Its location.
    pub location: Id,
    /// Its middle.
    pub at: Point,
    /// Its radius over the ground.
    pub radius: Millimetres,
}

/// Every pinned area, in order of id.
pub fn areas(state: &State) -> impl Iterator<Item = Area<'_>> {
    state.all::<AreaRow>().map(|(_, row)| Area {
        name: &row.name,
        location: row.location,
        at: row.at,
        radius: row.radius,
    })
}

/// The locations that have [roads](State::roads).
pub fn road_locations(state: &State) -> impl Iterator<Item = Id> {
    let with_ids = state.all::<RoadRow>().map(|(_, road)| road.location);
    state
        .all::<RoadsRow>()
        .map(|(location, _)| location)
        .chain(with_ids)
        .collect::<alloc::collections::BTreeSet<_>>()
        .into_iter()
}

/// Each good that a settlement has or works with.
pub fn stock(state: &State, settlement: Id) -> Vec<Flow> {
    crate::economy::flow::of(state, settlement)
}

/// A mechanic that notes which forces, observers, settlements and routes each tick changes. It has no
/// records and no jobs, so adding it changes no checksum and no save.
#[derive(Debug)]
pub struct Changes;

/// What [`Changes`] keeps.
#[derive(Clone, Debug, Default)]
pub struct Changed {
    tick: Tick,
    everything: bool,
    ids: Vec<Id>,
}

impl Changes {
    /// The ids that the present tick has changed so far, some more than once. `None` means that
    /// any may have changed, as after a large batch or new settings, or if the world does not have this mechanic.
    pub fn in_this_tick(state: &State) -> Option<&[Id]> {
        let changed = state.index::<Changes>()?;
        if changed.tick == state.now() { (!changed.everything).then_some(&changed.ids) } else { Some(&[]) }
    }

    fn note<R: Record>(mechanic: &mut Registrar<Self>) {
        mechanic.watch::<R>(|changed, state, change| {
            if changed.tick != state.now() {
                (changed.tick, changed.everything) = (state.now(), false);
                changed.ids.clear();
            }
            changed.ids.push(change.id);
        });
    }

    fn upset<R: Record>(mechanic: &mut Registrar<Self>) {
        mechanic.watch::<R>(|changed, state, _| *changed = Changes::index(state));
    }
}

impl Mechanic for Changes {
    const NAME: &'static str = "changes";
    type Job = ();
    type Index = Changed;

    fn register(mechanic: &mut Registrar<Self>) {
        Changes::note::<ForceRow>(mechanic);
        Changes::note::<Member>(mechanic);
        Changes::note::<HeldErrand>(mechanic);
        Changes::note::<PresenceRow>(mechanic);
        Changes::note::<Wait>(mechanic);
        Changes::note::<Pins>(mechanic);
        Changes::note::<ObserverRow>(mechanic);
        Changes::note::<SettlementRow>(mechanic);
        Changes::note::<Hold>(mechanic);
        Changes::note::<Economy>(mechanic);
        Changes::note::<RouteRow>(mechanic);
        Changes::upset::<Chosen<true>>(mechanic);
        Changes::upset::<ProfileRow>(mechanic);
        Changes::upset::<ClassRow>(mechanic);
        Changes::upset::<RoadsRow>(mechanic);
        Changes::upset::<RoadRow>(mechanic);
    }

    fn index(state: &State) -> Changed {
        Changed { tick: state.now(), everything: true, ids: Vec::new() }
    }
}
