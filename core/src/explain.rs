//! One answer about any record: where it is, what it will do next, and why it is as it is.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use farfield_scheduler::Tick;
use serde::Serialize;

use crate::{
    Duty, FactId, Force, Id, Interruption, Name, Point, Value, Voyage, World,
    force::{
        interruption::HeldErrand,
        row::{Course, ForceRow},
    },
    presence::Verdict,
};

/// Something that is due to happen to a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prospect {
    /// When.
    pub tick: Tick,
    /// The name of the command, or of the job's mechanic.
    pub name: &'static str,
    /// Whether it is a command that the host has submitted, and not a job.
    pub command: bool,
    /// What it carries, with names in place of ids.
    pub fields: Value,
}

/// A fact that made a record what it is, or a cause of one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Precedent {
    /// Its number.
    pub n: FactId,
    /// When it happened.
    pub tick: Tick,
    /// Its kind.
    pub fact: &'static str,
    /// Its subject.
    pub id: Name,
    /// The fact that led to it.
    pub cause: Option<FactId>,
}

/// What [`World::explain`] says of a record. It prints as a few lines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The record's id as the host wrote it.
    pub id: Name,
    /// Its family, as in `"force.force"`.
    pub family: &'static str,
    /// The tick that all this is true of.
    pub tick: Tick,
    /// Its location, if it is anywhere.
    pub location: Option<Name>,
    /// Where it is there.
    pub at: Option<Point>,
    /// The settlement or force that a person or a cohort is in.
    pub within: Option<Name>,
    /// What a live force is doing, in words.
    pub doing: Option<String>,
    /// Why a force is or is not on stage.
    pub presence: Option<Verdict>,
    /// What a route or a fleet consists of, and what [mechanics add](crate::mechanic::Mechanic::explain).
    pub notes: Vec<String>,
    /// Its pending jobs and commands, soonest first.
    pub next: Vec<Prospect>,
    /// The kept facts that it cites and their causes, latest first.
    pub because: Vec<Precedent>,
    /// The record and all that adds to it, by family.
    pub records: Value,
}

/// The most commands to come, and causes of one fact, that an explanation lists.
const MOST: usize = 16;

impl World {
    /// Where a record is, what it will do next and why it is as it is, if there is such a record.
    ///
    /// ```
    /// use farfield_core::*;
    /// let mut world = World::new(1, Settings::default().agent_budget(5))?;
    /// world.submit(Command::define(Records::new().with(ForceSpec::new("fort", "garrison", 12).at([0.0, 0.0]))))?;
    /// world.submit(Command::observe("player", [0.0, 400.0]))?;
    /// world.advance(Tick::ZERO, Budget::UNLIMITED);
    /// let why = world.explain("fort").and_then(|fort| fort.presence).unwrap();
    /// assert_eq!(why.to_string(), "dormant: needs 12 agents, and the whole budget is 5");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain(&self, id: impl Into<Id>) -> Option<Explanation> {
        let id = id.into();
        let family = self.family_of(id)?;
        let cohort = || self.get::<crate::people::CohortRow>(id).map(|cohort| cohort.place);
        let within = self.person(id).and_then(|person| person.place).or_else(cohort);
        let place = within.unwrap_or(id);
        let whereabouts = (self.force(place).map(|force| (force.address().location, force.position())))
            .or_else(|| self.settlement(place).map(|town| (town.address().location, town.position())));
        let mut notes = Vec::from_iter(self.makeup(id));
        self.mechanics.0.mechanics.iter().for_each(|mechanic| (mechanic.explain)(self, id, &mut notes));
        Some(Explanation {
            id: self.name(id),
            family,
            tick: self.now(),
            location: whereabouts.map(|(location, _)| self.name(location)),
            at: whereabouts.map(|(_, at)| at),
            within: within.map(|place| self.name(place)),
            doing: self.doing(id),
            presence: self.verdict(id),
            notes,
            next: self.prospects(id),
            because: self.precedents(id),
            records: Value::Fields(self.describe(id)),
        })
    }

    /// What a route or a fleet consists of, since neither is at one point.
    fn makeup(&self, id: Id) -> Option<String> {
        if let Some(route) = self.route(id) {
            let length = route.length.metres();
            return Some(match route.between {
                Some((from, to, time)) => {
                    format!("{length} m between {} and {}, in {time}", self.quoted(from), self.quoted(to))
                }
                None if route.path.is_loop() => format!("a loop of {length} m"),
                None => format!("a line of {length} m"),
            });
        }
        let fleet = self.fleet(id);
        let names: Vec<_> = fleet.iter().take(MOST).map(|&force| self.quoted(force)).collect();
        let more = if fleet.len() > MOST { ", …" } else { "" };
        (!fleet.is_empty()).then(|| format!("a fleet of {}: {}{more}", fleet.len(), names.join(", ")))
    }

    fn doing(&self, id: Id) -> Option<String> {
        let force = self.force(id).filter(|force| !force.is_eliminated())?;
        let row = &*self.get::<ForceRow>(id)?.unrolled(self);
        let order = HeldErrand::errand_of(self, id, row);
        let (track, route) = (order.track(self, row), order.course.as_ref().and_then(Course::route));
        let target = order.course.as_ref().and_then(|course| course.way.goal(self)).map(shown);
        let next = track.and_then(|track| track.next_point(order.clock));
        // Each verb as it follows "it", and as it follows "to".
        let (verb, object) = match (force.voyage(), order.duty, target, route) {
            (Some(Voyage { to, arrives, .. }), ..) => {
                let when =
                    (arrives < Tick::MAX && !force.is_diverted()).then(|| format!(", arriving at {arrives}"));
                (["travels", "travel"], format!(" to {}{}", self.quoted(to), when.unwrap_or_default()))
            }
            (_, Duty::PatrolRoute, _, Some(route)) => {
                let point = next.map(|point| format!(", making for point {point}"));
                (["patrols", "patrol"], format!(" {}{}", self.quoted(route), point.unwrap_or_default()))
            }
            (_, Duty::MoveTo, Some(target), _) => (["moves", "go"], format!(" to {target}")),
            (_, Duty::Search, Some(target), _) => (["searches", "search"], format!(" about {target}")),
            (_, Duty::Return, Some(target), _) => (["returns", "return"], format!(" to {target}")),
            _ => {
                (["holds", "hold"], order.post.map(|post| format!(" at {}", shown(post))).unwrap_or_default())
            }
        };
        let pace = match force.speed() {
            _ if force.is_parked() => ", but is parked in standby".into(),
            _ if force.obstacle().is_some() => ", but is blocked".into(),
            _ if force.is_driven() => ", where the host last reported it".into(),
            speed if speed.0 > 0 => format!(", at {} m/s", speed.metres_per_second()),
            _ if row.duty != Duty::Hold && row.speed.0 == 0 => ", but has speed 0".into(),
            _ => String::new(),
        };
        Some(match self.detour(force) {
            None if force.is_abandoned() => "is abandoned".into(),
            Some(detour) => format!("{detour}{pace}; its order waits: to {}{object}", verb[1]),
            None => format!("{}{object}{pace}", verb[0]),
        })
    }

    /// What a force is doing in place of its order.
    fn detour(&self, force: Force<'_>) -> Option<String> {
        let HeldErrand { by, errand } = self.get(force.id())?;
        let told = self.mechanics.0.mechanics.iter().find_map(|mechanic| (mechanic.doing)(self, force.id()));
        Some(match by {
            None => format!("is on its way to {}", shown(errand.post.unwrap_or(force.position()))),
            Some(Interruption::Fight) => told.unwrap_or("is fighting".into()),
            Some(Interruption::Rout) => told.unwrap_or("has broken".into()),
            Some(Interruption::Ride) => format!("rides in {}", self.quoted(force.carrier()?)),
            Some(Interruption::Help) => {
                told.unwrap_or(format!("answers a call for help at {}", shown(force.target()?)))
            }
        })
    }

    fn prospects(&self, id: Id) -> Vec<Prospect> {
        let commands = self.pending_commands().filter(|command| command.subject().map(Name::id) == Some(id));
        let commands = commands.take(MOST).map(|command| Prospect {
            tick: command.tick().unwrap_or(self.now()),
            name: command.name(),
            command: true,
            fields: command.fields(self.mechanics()),
        });
        let jobs = self.jobs_of(id).into_iter();
        let jobs =
            jobs.map(|job| Prospect { tick: job.tick, name: job.name, command: false, fields: job.fields });
        let mut next: Vec<_> = commands.chain(jobs).collect();
        next.sort_by_key(|prospect| prospect.tick);
        next.iter_mut().for_each(|prospect| self.name_ids(&mut prospect.fields));
        next
    }

    fn precedents(&self, id: Id) -> Vec<Precedent> {
        let cited = self.citations(id).into_iter();
        let mut facts: Vec<_> = cited.flat_map(|fact| self.history().chain(fact).take(MOST)).collect();
        facts.sort_by_key(|fact| core::cmp::Reverse(fact.order()));
        facts.dedup();
        let precedent = |fact: crate::Fact| Precedent {
            n: fact.id(),
            tick: fact.tick(),
            fact: fact.name(),
            id: self.subject_of(&fact),
            cause: fact.cause(),
        };
        facts.into_iter().map(precedent).collect()
    }
}

fn shown(point: Point) -> String {
    let [x, y, z] = point.metres();
    format!("[{x}, {y}, {z}]")
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.family {
            "force.brain" => "fleet",
            family => family.rsplit('.').next().unwrap_or(family),
        };
        write!(f, "{noun} {} at {}", self.id.quoted(), self.tick)?;
        if let Some(at) = self.at {
            write!(f, "\n  where     {}", shown(at))?;
            let location = self.location.as_ref().filter(|location| location.id() != Id::DEFAULT_LOCATION);
            location.iter().try_for_each(|location| write!(f, " in {}", location.quoted()))?;
            self.within.iter().try_for_each(|place| write!(f, ", with {}", place.quoted()))?;
        }
        self.doing.iter().try_for_each(|doing| write!(f, "\n  doing     {doing}"))?;
        self.presence.iter().try_for_each(|verdict| write!(f, "\n  presence  {verdict}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  also      {note}"))?;
        for Prospect { tick, name, command, fields } in &self.next {
            write!(f, "\n  next      {tick}: {name} {}", if *command { "command" } else { "job" })?;
            if !command && *fields != Value::None {
                write!(f, ", {fields}")?;
            }
        }
        for Precedent { n, tick, fact, id, cause } in &self.because {
            write!(f, "\n  because   {n} at {tick}: {fact}")?;
            if *id != self.id && id.id() != Id::WORLD {
                write!(f, " of {}", id.quoted())?;
            }
            cause.iter().try_for_each(|cause| write!(f, ", from {cause}"))?;
        }
        Ok(())
    }
}
