//! Forces and observers on rings, as plain data that Farfield and the scan are both built from.

use std::f64::consts::TAU;

use farfield::{mechanic::Random, *};

pub const LEGS: usize = 16;
pub const HOUR: Tick = Tick::from_hours(1);
pub const STEP: Span = Span::from_secs(2);
pub const SPAWN_M: f64 = 600.0;
const WALK_MM: u32 = 1_400;
const DRIVE_MM: u32 = 11_000;
const FIRST_RING_ID: u64 = 1 << 40;

pub type Ring = [[f64; 2]; LEGS];

#[derive(Clone, Copy)]
pub struct Mover {
    pub ring: u32,
    pub offset_mm: u32,
    pub mm_per_second: u32,
}

pub struct Workload {
    pub side_m: f64,
    pub rings: Vec<Ring>,
    pub forces: Vec<Mover>,
    pub observers: Vec<Mover>,
    pub agent_budget: u32,
    /// Whether forces and rings are named by strings, whose ids are scattered, and not by numbers from 0 up.
    pub named: bool,
}

/// Takes the facts as a host would. A rejected command would make a workload easier than it says.
pub fn drain(mut next_fact: impl FnMut() -> Option<Fact>) {
    while let Some(fact) = next_fact() {
        assert!(!fact.is::<fact::Rejected>(), "{fact:?}");
        std::hint::black_box(fact);
    }
}

fn ring(centre: [f64; 2], radius: f64) -> Ring {
    let millimetre = |metres: f64| (metres * 1000.0).round() / 1000.0;
    std::array::from_fn(|leg| {
        let (sin, cos) = (leg as f64 * TAU / LEGS as f64).sin_cos();
        [millimetre(centre[0] + radius * cos), millimetre(centre[1] + radius * sin)]
    })
}

impl Workload {
    /// Rings of 750 m radius scattered over a square, with a fifth of the forces and half of the observers fast.
    pub fn new(forces: usize, rings: usize, side_m: f64, observers: usize, agent_budget: u32) -> Workload {
        let mut random = Random::new(1, "workload", 0, 0);
        let mut centre = || [0; 2].map(|_| 750.0 + random.below((side_m - 1500.0) as u64) as f64);
        let rings: Vec<_> = (0..rings).map(|_| ring(centre(), 750.0)).collect();
        let mut mover = |fast: bool| Mover {
            ring: random.below(rings.len() as u64) as u32,
            offset_mm: random.below(4_680_000) as u32,
            mm_per_second: if fast { DRIVE_MM } else { WALK_MM },
        };
        let forces = (0..forces).map(|n| mover(n % 5 == 4)).collect();
        let observers = (0..observers).map(|n| Mover { offset_mm: 0, ..mover(n % 2 == 1) }).collect();
        Workload { side_m, rings, forces, observers, agent_budget, named: false }
    }

    pub fn world_hour() -> Workload {
        Workload::world_times(1.0)
    }

    /// The world hour with so many times the ground, and as much of everything to the square kilometre.
    pub fn world_times(scale: f64) -> Workload {
        let [forces, rings, observers] = [1e6, 4_096.0, 64.0].map(|count| (count * scale).ceil() as usize);
        Workload::new(forces, rings, 100_000.0 * scale.sqrt(), observers, 125 * observers as u32)
    }

    /// The world hour's ground and observers, with another number of forces.
    pub fn world_of(forces: usize) -> Workload {
        Workload::new(forces, 4_096, 100_000.0, 64, 8_000)
    }

    /// As many rings to the square kilometre as the world hour has.
    pub fn small_world(observers: usize) -> Workload {
        Workload::new(128, 26, 8_000.0, observers, 60)
    }

    pub fn with_names(self) -> Workload {
        Workload { named: true, ..self }
    }

    pub fn force(&self, number: u32) -> Name {
        if self.named { format!("force-{number}").into() } else { u64::from(number).into() }
    }

    fn route(&self, ring: u32) -> Name {
        if self.named { format!("ring-{ring}").into() } else { (FIRST_RING_ID + u64::from(ring)).into() }
    }

    /// Adds copies of the forces and their rings to the east, beyond every observer's reach.
    pub fn with_far_copies(mut self, copies: u32) -> Workload {
        let (rings, forces) = (self.rings.clone(), self.forces.clone());
        for copy in 1..=copies {
            let east = f64::from(copy) * (self.side_m + 10_000.0);
            self.rings.extend(rings.iter().map(|ring| ring.map(|[x, z]| [x + east, z])));
            self.forces.extend(
                forces.iter().map(|force| Mover { ring: force.ring + copy * rings.len() as u32, ..*force }),
            );
        }
        self
    }

    /// Moves each force to a loop of 100 m radius that no other shares.
    pub fn with_own_loops(mut self) -> Workload {
        let mut random = Random::new(1, "own loops", 0, 0);
        for force in &mut self.forces {
            *force = Mover { ring: self.rings.len() as u32, offset_mm: force.offset_mm % 600_000, ..*force };
            self.rings
                .push(ring([0; 2].map(|_| 100.0 + random.below(self.side_m as u64 - 200) as f64), 100.0));
        }
        self
    }

    /// A force, and a point for it to go to that is within 2 km on each axis of where its ring starts.
    pub fn order(&self, random: &mut Random) -> (u32, [f64; 2]) {
        let force = random.below(self.forces.len() as u64) as u32;
        let home = self.rings[self.forces[force as usize].ring as usize][0];
        (force, home.map(|axis| axis + random.range(-2_000, 2_000) as f64))
    }

    /// The world at tick 0 with nobody looking.
    pub fn unobserved(&self) -> World {
        self.with_forces(self.forces.iter().zip(0..).map(|(force, id)| {
            let kind = if force.mm_per_second == DRIVE_MM { "convoy" } else { "patrol" };
            let on_ring = ForceSpec::new(self.force(id), kind, 4).route(self.route(force.ring));
            on_ring.offset_m(f64::from(force.offset_mm) / 1000.0).eliminate_when_reached(false)
        }))
    }

    /// The same with these forces in place of its own.
    pub fn with_forces(&self, forces: impl Iterator<Item = ForceSpec>) -> World {
        let settings =
            Settings::default().agent_budget(self.agent_budget).max_forces(self.forces.len() as u32);
        let mut world = World::new(1, settings).unwrap();
        let mut records: Records = self
            .rings
            .iter()
            .zip(0..)
            .map(|(ring, id)| RouteSpec::new(self.route(id), *ring).looped())
            .collect();
        records.extend(forces);
        world.submit(Command::define(records)).unwrap();
        world
    }

    /// The world after tick 0, with the observers on their rings and the first review done.
    pub fn world(&self) -> World {
        self.observed(self.unobserved())
    }

    pub fn observed(&self, mut world: World) -> World {
        for (observer, id) in self.observers.iter().zip(0..) {
            let speed = f64::from(observer.mm_per_second) / 1000.0;
            world.submit(Observe::following(id, self.route(observer.ring), speed)).unwrap();
        }
        world.advance(Tick::ZERO, Budget::UNLIMITED);
        assert!(!world.drain_facts().iter().any(Fact::is::<fact::Rejected>));
        world
    }
}
