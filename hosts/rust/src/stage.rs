//! What a binding to a game engine does in each frame, whatever the engine.
//!
//! A scene graph says what is so now, and a world wants to hear what has changed. A [`Stage`] turns
//! the one into the other, and a [`Cue`] is the way back. The Bevy and Godot hosts are written on these.
//!
//! ```
//! use farfield::{stage::*, *};
//!
//! let mut world = World::new(42, Settings::default())?;
//! let guards = ForceSpec::new("guards", "garrison", 6).at([0.0, 0.0]);
//! world.submit(Command::define(Records::new().with(guards)))?;
//!
//! let mut stage = Stage::new(&mut world);
//! let refused = stage.tell(&mut world, [Observe::at("player", [0.0, 400.0])], []);
//! assert!(refused.is_empty());
//! stage.advance(&mut world, 1.0 / 60.0, Budget::jobs(200));
//! let cues: Vec<_> = world.drain_facts().iter().filter_map(|fact| stage.cue(&world, fact)).collect();
//! assert!(matches!(&cues[..], [Cue::Spawn(spawn)] if spawn.strength == 6));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use farfield_core::{
    Budget, Command, Duty, Fact, Frame, Heading, Id, Name, Observe, Point, Progress, Report, Span, State,
    SubmitError, World,
    fact::{
        Boarded, Defined, Dematerialised, Departed, Eliminated, JourneyAbandoned, Materialised, Ordered,
        Placed, Rejected, Removed, StepBegan, TurnedBack,
    },
    mechanic::Action,
};

const NANOS_PER_TICK: u128 = 1_000_000;

/// The most that one frame may do: so many jobs, in perhaps so much real time.
///
/// ```
/// use farfield::{stage::FrameBudget, *};
///
/// let mut world = World::new(42, Settings::default())?;
/// for player in 0..100_u64 {
///     world.submit(Command::observe(player, [0.0, 0.0]))?;
/// }
/// let mut frame = |jobs, seconds| {
///     let budget = FrameBudget::new(Budget::jobs(jobs), Some(std::time::Duration::from_secs(seconds)));
///     budget.spend(|slice| world.advance(Tick(0), slice)).jobs
/// };
/// assert_eq!([frame(50, 0), frame(50, 3600)], [4, 50]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameBudget {
    jobs: Budget,
    time: Option<Duration>,
}

impl From<Budget> for FrameBudget {
    fn from(jobs: Budget) -> FrameBudget {
        FrameBudget::new(jobs, None)
    }
}

impl FrameBudget {
    /// Whichever runs out first ends the frame. A time needs the clock of `std`, which
    /// `wasm32-unknown-unknown` lacks.
    pub fn new(jobs: Budget, time: Option<Duration>) -> FrameBudget {
        FrameBudget { jobs, time }
    }

    /// Gives it to `advance` a slice at a time, until that leaves no backlog. One slice is
    /// run even if there is no time at all.
    pub fn spend(self, mut advance: impl FnMut(Budget) -> Progress) -> Progress {
        let (deadline, mut left, mut jobs) = (self.time.map(|time| (Instant::now(), time)), self.jobs, 0);
        loop {
            let slice = left.remaining().min(deadline.map_or(u64::MAX, |_| World::SLICE));
            let mut progress = advance(Budget::jobs(slice));
            left.spend(slice.saturating_sub(progress.unspent));
            jobs += progress.jobs;
            // A binding's `advance` calls the handlers that it has stopped for before it returns.
            let goes_on = deadline.map_or(progress.awaits_handler, |(start, time)| start.elapsed() < time);
            if !progress.backlog || progress.facts_full || left.is_spent() || !goes_on {
                (progress.jobs, progress.unspent) = (jobs, left.remaining());
                return progress;
            }
        }
    }
}

/// What the scene says of one physical force.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Actor {
    /// The force.
    pub id: Id,
    /// The token that it was spawned with.
    pub token: u32,
    /// Where it stands and which way it faces, if the game moves it.
    pub pose: Option<(Point, Heading)>,
    /// Whether it is fighting.
    pub in_combat: bool,
    /// Whether it holds a player.
    pub has_player: bool,
}

impl Actor {
    /// A force as it is when it has just been spawned.
    pub fn new(id: Id, token: u32) -> Actor {
        Actor { id, token, pose: None, in_combat: false, has_player: false }
    }

    /// Only what has changed, so that a flag that the game reports by hand is not overwritten.
    fn report_since(&self, before: &Actor) -> Option<Report> {
        let (mut report, mut news) = (Report::new(self.id).token(self.token), false);
        if let Some((at, heading)) = self.pose.filter(|_| self.pose != before.pose) {
            (report, news) = (report.at(at).heading(heading.degrees()), true);
        }
        if self.in_combat != before.in_combat {
            (report, news) = (report.in_combat(self.in_combat), true);
        }
        if self.has_player != before.has_player {
            (report, news) = (report.has_player(self.has_player), true);
        }
        news.then_some(report)
    }
}

/// What one world has been told of a scene, and the part of a tick that its clock has in hand.
///
/// A world that is loaded or replaced needs a new one.
#[derive(Clone, Debug)]
pub struct Stage {
    owes_restage: bool,
    has_defined: bool,
    nanos: u128,
    observers: BTreeMap<Id, Observe>,
    actors: BTreeMap<Id, Actor>,
    /// The last rejection of presence that each subject has been warned of.
    warned: BTreeMap<Id, String>,
}

impl Stage {
    /// An empty scene for this world. One that has run before is [restaged](Command::restage), since
    /// none of its forces are in the scene.
    pub fn new(world: &mut World) -> Stage {
        let owes_restage = world.horizon().is_some() && world.submit(Command::restage()).is_err();
        Stage {
            owes_restage,
            has_defined: false,
            nanos: 0,
            observers: BTreeMap::new(),
            actors: BTreeMap::new(),
            warned: BTreeMap::new(),
        }
    }

    /// Takes every observer and physical force of the scene, and submits what differs from the last
    /// call. An observer that is no longer given leaves. A still scene submits nothing.
    ///
    /// It returns what was not taken, by whom it was about. A malformed position is returned once, and
    /// holds up nobody else. What found the queue full is submitted again by the next call.
    pub fn tell(
        &mut self,
        world: &mut World,
        observers: impl IntoIterator<Item = Observe>,
        actors: impl IntoIterator<Item = Actor>,
    ) -> Vec<(Name, SubmitError)> {
        let named = |observe: Observe| Some((observe.subject()?.id(), observe));
        let observers: BTreeMap<_, _> = observers.into_iter().filter_map(named).collect();
        let actors: BTreeMap<_, _> = actors.into_iter().map(|actor| (actor.id, actor)).collect();
        let (mut commands, mut refused) = (Vec::new(), Vec::new());
        if self.owes_restage {
            commands.push(Command::restage());
        }
        // The game may have restaged, or defined an observer's class after it was first refused.
        let known: BTreeSet<Id> = world.observers().map(|observer| observer.name.id()).collect();
        let may_have = |id| known.contains(id) || world.pending_commands().next().is_some();
        let left = self.observers.iter().filter(|(id, _)| !observers.contains_key(id) && may_have(id));
        let left = left.filter_map(|(_, observe)| observe.subject()).filter(|name| name.check().is_ok());
        commands.extend(left.map(Command::unobserve));

        let (mut frame, mut parts) = (Frame::new(), 0);

        for (id, observe) in &observers {
            let changed = self.observers.get(id) != Some(observe);
            match observe.check(world.mechanics()) {
                Ok(()) if changed || !known.contains(id) => {
                    frame.observe(observe.clone());
                    parts += 1;
                }
                Err(refusal) if changed => {
                    let name = observe.subject().cloned().unwrap_or((*id).into());
                    refused.push((name, SubmitError::Malformed(refusal)));
                }
                _ => {}
            }
        }
        for actor in actors.values() {
            let fresh = Actor::new(actor.id, actor.token);
            let before = self.actors.get(&actor.id).filter(|before| before.token == actor.token);
            let Some(report) = actor.report_since(before.unwrap_or(&fresh)) else { continue };
            let report = match report.check(world.mechanics()) {
                Ok(()) => Some(report),
                Err(refusal) => {
                    refused.push((world.name(actor.id), SubmitError::Malformed(refusal)));
                    Actor { pose: None, ..actor.clone() }.report_since(before.unwrap_or(&fresh))
                }
            };
            if let Some(report) = report {
                frame.report(report);
                parts += 1;
            }
        }
        commands.extend((parts > 0).then(|| frame.into()));

        match world.submit_all(commands) {
            Ok(_) => (self.owes_restage, self.observers, self.actors) = (false, observers, actors),
            Err(error) => refused.push((world.name(Id::WORLD), error)),
        }
        refused
    }

    /// Advances by a frame's length, and keeps what is less than a tick for the next call.
    ///
    /// A length of 0 is a paused game, whose waiting commands [still run](World::run_commands). So is
    /// one that is negative or not finite.
    pub fn advance(&mut self, world: &mut World, seconds: f64, budget: impl Into<FrameBudget>) -> Progress {
        if !(seconds.is_finite() && seconds > 0.0) {
            return budget.into().spend(|slice| world.run_commands(slice));
        }
        let nanos = self.nanos.saturating_add((seconds * 1e9).round() as u128);
        self.nanos = nanos % NANOS_PER_TICK;
        let mut span = Span((nanos / NANOS_PER_TICK).min(Span::MAX.0.into()) as u64);
        budget.into().spend(|slice| world.advance_by(std::mem::replace(&mut span, Span(0)), slice))
    }

    /// The cue in a fact, if it holds one. Give it each fact that is drained.
    pub fn cue(&mut self, state: &State, fact: &Fact) -> Option<Cue> {
        self.has_defined |= fact.is::<Defined>();
        if fact.is::<Dematerialised>() || fact.is::<Eliminated>() || fact.is::<Removed>() {
            Some(Cue::Despawn)
        } else if let Some(Ordered { duty, remaining_route, looped, .. }) = fact.get() {
            Some(Cue::Steer { duty, remaining_route, looped })
        } else if let Some(StepBegan { duty, remaining_route, looped, .. }) = fact.get() {
            Some(Cue::Steer { duty, remaining_route, looped })
        } else if fact.is::<Boarded>() {
            Some(Cue::Steer { duty: Duty::Hold, remaining_route: Vec::new(), looped: false })
        } else if fact.is::<Departed>() || fact.is::<TurnedBack>() || fact.is::<JourneyAbandoned>() {
            let force = state.force(fact.subject()).filter(|force| force.is_physical())?;
            Some(Cue::Steer { duty: force.duty(), remaining_route: force.remaining_route(), looped: false })
        } else {
            fact.get().map(Cue::Spawn).or_else(|| fact.get().map(Cue::Place))
        }
    }

    /// The message of a rejection that a programmer should hear of. A report that crosses with a release is routine, and an
    /// observer that is refused in every frame is told of once.
    pub fn complaint(&mut self, fact: &Fact) -> Option<String> {
        let Rejected { reason, message, .. } = fact.get()?;
        if fact.id().layer() == farfield_core::Layer::World {
            return Some(message);
        }
        if self.warned.len() > 1000 {
            self.warned.clear();
        }
        let is_routine = ["stale_token", "dormant", "eliminated", "aboard"].contains(&&*reason);
        (!is_routine && self.warned.insert(fact.subject(), message.clone()).as_ref() != Some(&message))
            .then_some(message)
    }

    /// Forces to spawn that no fact announces, since they were defined in standby. Ask once the facts
    /// are drained, and leave out those that have agents already.
    pub fn unannounced(&mut self, state: &State) -> Vec<(Id, Materialised)> {
        if !std::mem::take(&mut self.has_defined) {
            return Vec::new();
        }
        let forces = state.physical_forces().filter(|force| force.token() == 0);
        forces.map(|force| (force.id(), force.as_materialised())).collect()
    }
}

/// What a fact asks of the scene. It is for the fact's subject, and all but [`Spawn`](Cue::Spawn) can
/// be ignored if that has no agents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cue {
    /// Give it agents.
    Spawn(Materialised),
    /// Send its agents another way.
    #[non_exhaustive]
    Steer {
        /// What they are doing.
        duty: Duty,
        /// The points that they will pass, in order.
        remaining_route: Vec<Point>,
        /// Whether they start on those again after the last.
        looped: bool,
    },
    /// Move its agents at once.
    Place(Placed),
    /// Remove its agents.
    Despawn,
}

/// The axes of Bevy and Godot: metres, with x east, y up and north along −z, which is also forward.
///
/// ```
/// use farfield::{Heading, stage::right_handed};
///
/// assert_eq!(right_handed::point([3.0, 0.0, -4.0]).metres(), [3.0, 0.0, 4.0]);
/// assert_eq!(right_handed::heading([1.0, 0.0, 0.0]), Heading::from_degrees(90.0));
/// assert_eq!(right_handed::yaw(Heading::from_degrees(90.0)), -std::f64::consts::FRAC_PI_2);
/// ```
pub mod right_handed {
    use farfield_core::{Heading, Point};

    /// A position or a velocity in the scene, as the world has it.
    pub fn point([x, y, z]: [f64; 3]) -> Point {
        [x, y, -z].into()
    }

    /// A point of the world, as the scene has it.
    pub fn position(point: Point) -> [f64; 3] {
        let [x, y, z] = point.metres();
        // Negation would make −0 of 0, which prints as such.
        [x, y, 0.0 - z]
    }

    /// The heading of something whose forward axis points this way. It is north if that is not a number.
    pub fn heading([x, _, z]: [f64; 3]) -> Heading {
        let degrees = x.atan2(0.0 - z).to_degrees();
        Heading::from_degrees(if degrees.is_nan() { 0.0 } else { degrees })
    }

    /// The turn about y, in radians, that points the forward axis along a heading.
    pub fn yaw(heading: Heading) -> f64 {
        0.0 - heading.degrees().to_radians()
    }
}
