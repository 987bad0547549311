//! The peer: a `hecs` world that moves every force every 2 s and finds those near an observer.
//!
//! It is tuned as its users would tune it. Each entity carries its velocity and what is left of its
//! leg, so the ring is read only at a corner; entities are spawned ring by ring, so those reads stay
//! in cache; and finding the near ones is one lookup in a dense grid, in the same pass.

use crate::{
    commuters::Commute,
    workload::{LEGS, Mover, SPAWN_M, STEP, Workload},
};

const CELL_M: f32 = 500.0;

#[derive(Clone, Copy)]
struct Position([f32; 2]);

/// Metres and millimetres for each step.
#[derive(Clone, Copy)]
struct Motion {
    velocity: [f32; 2],
    stride: i32,
    /// Millimetres to the next corner.
    left: i32,
}

/// Read only at a corner, or near an observer.
#[derive(Clone, Copy)]
struct Itinerary {
    id: u32,
    /// A leg of a ring, or `STOPS` if it stops at the end of this one.
    leg: u32,
}

const STOPS: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Leg {
    start: [f32; 2],
    per_mm: [f32; 2],
    length: i32,
}

impl Leg {
    fn new(from: [f64; 2], to: [f64; 2]) -> Leg {
        let step = [to[0] - from[0], to[1] - from[1]];
        let length = (step[0].hypot(step[1]) * 1000.0 + 1e-6).floor().max(1.0);
        Leg {
            start: from.map(|axis| axis as f32),
            per_mm: step.map(|axis| (axis / length) as f32),
            length: length as i32,
        }
    }

    fn enter(&self, done: i32, position: &mut Position, motion: &mut Motion) {
        position.0 = [0, 1].map(|axis| self.start[axis] + self.per_mm[axis] * done as f32);
        (motion.velocity, motion.left) =
            (self.per_mm.map(|axis| axis * motion.stride as f32), self.length - done);
    }
}

#[inline(never)]
fn turn(legs: &[Leg], position: &mut Position, motion: &mut Motion, itinerary: &mut Itinerary) {
    if itinerary.leg == STOPS {
        let overshoot = -motion.left as f32 / motion.stride as f32;
        position.0 = [0, 1].map(|axis| position.0[axis] - motion.velocity[axis] * overshoot);
        (motion.velocity, motion.left) = ([0.0; 2], i32::MAX);
    }
    while motion.left <= 0 {
        itinerary.leg = itinerary.leg - itinerary.leg % LEGS as u32 + (itinerary.leg + 1) % LEGS as u32;
        legs[itinerary.leg as usize].enter(-motion.left, position, motion);
    }
}

#[inline(always)]
fn step(legs: &[Leg], position: &mut Position, motion: &mut Motion, itinerary: &mut Itinerary) {
    position.0 = [position.0[0] + motion.velocity[0], position.0[1] + motion.velocity[1]];
    motion.left -= motion.stride;
    if motion.left <= 0 {
        turn(legs, position, motion, itinerary);
    }
}

/// A commuter's state machine, which is read only when a step ends. Waiting is a leg with no velocity.
#[derive(Clone, Copy)]
struct Routine {
    id: u32,
    commute: Commute,
    step: usize,
}

impl Routine {
    #[inline(never)]
    fn turn(&mut self, now: u64, position: &mut Position, motion: &mut Motion) {
        self.step = (self.step + 1) % 4;
        let (Commute { places, leaves }, half) = (self.commute, self.step / 2);
        if self.step % 2 == 1 {
            return Leg::new(places[half], places[1 - half]).enter(0, position, motion);
        }
        let wait = (u64::from(leaves[half]) * 60_000 + DAY_MS - now % DAY_MS) % DAY_MS / STEP.0;
        (position.0, motion.velocity) = (places[half].map(|axis| axis as f32), [0.0; 2]);
        motion.left = wait as i32 * motion.stride;
    }
}

const DAY_MS: u64 = 86_400_000;

/// An observer whose band touches a cell.
struct Mark {
    observer: Position,
    cell: usize,
    /// What the cell held before.
    earlier: u32,
}

pub struct Scan {
    world: hecs::World,
    entities: Vec<hecs::Entity>,
    legs: Vec<Leg>,
    observers: Vec<(Position, Motion, Itinerary)>,
    /// For each cell, one more than the position of its latest mark, or 0.
    grid: Vec<u32>,
    marks: Vec<Mark>,
    columns: usize,
    now: u64,
    /// The forces within the spawn band at the last tick.
    pub near: Vec<u32>,
}

impl Scan {
    pub fn new(workload: &Workload) -> Scan {
        let ring_legs = |ring: &crate::workload::Ring| {
            std::array::from_fn::<_, LEGS, _>(|at| Leg::new(ring[at], ring[(at + 1) % LEGS]))
        };
        let legs: Vec<Leg> = workload.rings.iter().flat_map(ring_legs).collect();
        let parts = |id: usize, mover: Mover| {
            let (mut position, stride) =
                (Position([0.0; 2]), (u64::from(mover.mm_per_second) * STEP.0 / 1000) as i32);
            let mut motion = Motion { velocity: [0.0; 2], stride, left: -(mover.offset_mm as i32) };
            let mut itinerary = Itinerary { id: id as u32, leg: (mover.ring + 1) * LEGS as u32 - 1 };
            turn(&legs, &mut position, &mut motion, &mut itinerary);
            (position, motion, itinerary)
        };
        let mut by_ring: Vec<_> = workload.forces.iter().copied().enumerate().collect();
        by_ring.sort_by_key(|(_, force)| force.ring);
        let (mut world, mut entities) = (hecs::World::new(), vec![hecs::Entity::DANGLING; by_ring.len()]);
        by_ring.into_iter().for_each(|(id, force)| entities[id] = world.spawn(parts(id, force)));
        let observers = workload.observers.iter().map(|&observer| parts(0, observer)).collect();
        let columns = (workload.side_m / f64::from(CELL_M)) as usize + 1;
        Scan {
            world,
            entities,
            legs,
            observers,
            grid: vec![0; columns * columns],
            marks: Vec::new(),
            columns,
            now: 0,
            near: Vec::new(),
        }
    }

    /// The workload's observers, with these in place of its forces.
    pub fn of_commuters(workload: &Workload, commutes: &[Commute]) -> Scan {
        let mut scan = Scan::new(workload);
        scan.world.clear();
        for (&commute, id) in commutes.iter().zip(0..) {
            let (mut position, mut routine) = (Position([0.0; 2]), Routine { id, commute, step: 3 });
            let mut motion = Motion { velocity: [0.0; 2], stride: (1_400 * STEP.0 / 1000) as i32, left: 0 };
            routine.turn(0, &mut position, &mut motion);
            scan.world.spawn((position, motion, routine));
        }
        scan
    }

    /// Sends a force straight to a target, where it stops.
    pub fn order(&mut self, force: u32, target: [f64; 2]) {
        let parts = self
            .world
            .query_one_mut::<(&mut Position, &mut Motion, &mut Itinerary)>(self.entities[force as usize]);
        let (position, motion, itinerary) = parts.unwrap();
        itinerary.leg = STOPS;
        Leg::new(position.0.map(f64::from), target).enter(0, position, motion);
    }

    pub fn tick(&mut self) {
        let (band, last) = (SPAWN_M as f32, self.columns - 1);
        let cell = |metres: f32| ((metres * (1.0 / CELL_M)) as u32 as usize).min(last);
        self.marks.drain(..).for_each(|mark| self.grid[mark.cell] = 0);
        for (position, motion, itinerary) in &mut self.observers {
            step(&self.legs, position, motion, itinerary);
            let [columns, rows] = position.0.map(|axis| cell(axis - band)..=cell(axis + band));
            for at in columns.flat_map(|column| rows.clone().map(move |row| column * (last + 1) + row)) {
                self.marks.push(Mark { observer: *position, cell: at, earlier: self.grid[at] });
                self.grid[at] = self.marks.len() as u32;
            }
        }
        self.near.clear();
        self.now += STEP.0;
        let is_near = |&Position([x, z]): &Position| {
            let mut mark = self.grid[cell(x) * (last + 1) + cell(z)];
            while mark != 0 {
                let Mark { observer: Position([east, north]), earlier, .. } = self.marks[mark as usize - 1];
                if (x - east) * (x - east) + (z - north) * (z - north) <= band * band {
                    return true;
                }
                mark = earlier;
            }
            false
        };
        for (position, motion, itinerary) in
            self.world.query_mut::<(&mut Position, &mut Motion, &mut Itinerary)>()
        {
            step(&self.legs, position, motion, itinerary);
            if is_near(position) {
                self.near.push(itinerary.id);
            }
        }
        for (position, motion, routine) in
            self.world.query_mut::<(&mut Position, &mut Motion, &mut Routine)>()
        {
            position.0 = [position.0[0] + motion.velocity[0], position.0[1] + motion.velocity[1]];
            motion.left -= motion.stride;
            if motion.left <= 0 {
                routine.turn(self.now, position, motion);
            }
            if is_near(position) {
                self.near.push(routine.id);
            }
        }
    }
}
