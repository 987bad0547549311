//! The peer: a `hecs` game that moves every force every 2 s, and finds players, enemies and zones in one grid.
//!
//! It is tuned as its users would tune it. Entities are spawned in the order of the grid. Each carries its velocity and reads
//! its way only at a corner, and a garrison has no motion at all. One look at a cell says whether a player, a zone or an enemy
//! could be near, and a force tells the grid of itself only when it changes cell. A convoy keeps both its ways until a closure
//! cuts them. It keeps no agent budget, records nothing and cannot roll back, and a fight is five minutes of standing still.

use farfield::Tick;

use super::{
    roads::{Hop, Roads},
    workload::{CLOSURES_AT_ONCE, Flat, Island, Life},
};
use crate::workload::{SPAWN_M, STEP};

type Spot = [f32; 2];

const CELL_M: f32 = 512.0;
const RANGE_M: f32 = 200.0;
/// In steps, as all its times are.
const FIGHT: u32 = 150;
const ROUT: u32 = 900;
const FOR_EVER: f32 = 1e9;

fn spot(flat: Flat) -> Spot {
    flat.map(|axis| axis as f32)
}

fn within(a: Spot, b: Spot, metres: f32) -> bool {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) <= metres * metres
}

struct Force {
    at: Spot,
    cell: u32,
    id: u32,
    /// Which of its cell's zones it is in.
    zones: u16,
    side: u8,
}

struct Motion {
    velocity: Spot,
    /// Until the next corner.
    left: f32,
}

/// What a force reads only at a corner.
#[derive(Default)]
struct Way {
    /// Its corners, last first, each with the edge that leads there if any does.
    ahead: Vec<(Spot, u32)>,
    to: Spot,
    /// How many times it has run out of corners.
    stage: usize,
    /// A convoy's way out and its way back, unless they must be found again.
    trips: [Option<Vec<Hop>>; 2],
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The forces of each side in it and about it.
    sides: [u16; 2],
    zones: u16,
    /// Its latest mark, from 1.
    observers: u16,
}

struct Grid {
    cells: Vec<Cell>,
    rows: usize,
}

impl Grid {
    fn cell(&self, at: Spot) -> usize {
        (at[0] * (1.0 / CELL_M)) as usize * self.rows + (at[1] * (1.0 / CELL_M)) as usize
    }

    fn about(&self, at: Spot, metres: f32) -> impl Iterator<Item = usize> + use<> {
        let ([columns, rows], height) =
            (at.map(|it| ((it - metres) / CELL_M) as usize..=((it + metres) / CELL_M) as usize), self.rows);
        columns.flat_map(move |column| rows.clone().map(move |row| column * height + row))
    }

    fn count(&mut self, cell: usize, side: u8, change: i16) {
        for column in [cell - self.rows, cell, cell + self.rows] {
            self.cells[column - 1..=column + 1].iter_mut().for_each(|it| {
                it.sides[usize::from(side)] = it.sides[usize::from(side)].wrapping_add_signed(change);
            });
        }
    }
}

pub struct Game<'a> {
    island: &'a Island,
    world: hecs::World,
    entities: Vec<hecs::Entity>,
    ways: Vec<Way>,
    roads: Roads<'a>,
    grid: Grid,
    zones: Vec<Vec<u16>>,
    marks: Vec<(Spot, usize, u16)>,
    contested: Vec<(u32, u8, u32, Spot)>,
    step: u32,
    /// The step until which each force meets nobody. It is 0 for one that has never fought.
    pub busy: Vec<u32>,
    pub near: Vec<u32>,
    pub met: usize,
    pub entered: usize,
}

impl Way {
    fn follow(&mut self, island: &Island, hops: &[Hop]) {
        for &(edge, end) in hops.iter().rev() {
            let (line, corner) = (&island.edges[edge as usize].line, |&at: &Flat| (spot(at), edge));
            match island.edges[edge as usize].ends[1] == end as usize {
                true => self.ahead.extend(line[1..].iter().rev().map(corner)),
                false => self.ahead.extend(line[..line.len() - 1].iter().map(corner)),
            }
        }
    }

    /// Takes up what comes after its last corner, and says how long it waits first.
    fn go_on(&mut self, id: usize, island: &Island, roads: &mut Roads<'_>) -> f32 {
        self.stage += 1;
        match island.bodies[id].life {
            Life::Commuter(_, minute) if self.stage == 1 => return minute as f32 * 30.0,
            Life::Commuter(work, _) if self.stage == 2 => self.ahead.push((spot(work), u32::MAX)),
            Life::Patrol(points) => {
                self.ahead.extend(
                    [island.bodies[id].home]
                        .iter()
                        .chain(points.iter().rev())
                        .map(|&it| (spot(it), u32::MAX)),
                );
            }
            Life::Convoy(_, wait) if self.stage % 2 == 1 => return wait as f32 / 2.0,
            Life::Convoy(ends, _) => {
                let trip = (self.stage / 2 + 1) % 2;
                let Some(hops) = self.trips[trip].take().or_else(|| roads.way(ends[trip], ends[1 - trip]))
                else {
                    self.stage -= 1;
                    return 30.0;
                };
                self.follow(island, &hops);
                self.trips[trip] = Some(hops);
            }
            _ => return FOR_EVER,
        }
        0.0
    }

    #[cold]
    fn turn(&mut self, force: &mut Force, motion: &mut Motion, island: &Island, roads: &mut Roads<'_>) {
        let stride =
            if matches!(island.bodies[force.id as usize].life, Life::Convoy(..)) { 22.0 } else { 2.8 };
        while motion.left <= 0.0 {
            let (over, from) = (-motion.left, self.to);
            let steps = match self.ahead.pop() {
                Some((to, _)) => {
                    self.to = to;
                    (to[0] - from[0]).hypot(to[1] - from[1]) / stride
                }
                None => self.go_on(force.id as usize, island, roads),
            };
            motion.velocity = [0, 1].map(|axis| (self.to[axis] - from[axis]) / steps.max(1e-6));
            (force.at, motion.left) =
                ([0, 1].map(|axis| from[axis] + motion.velocity[axis] * over), steps - over);
        }
    }
}

impl<'a> Game<'a> {
    pub fn new(island: &'a Island) -> Game<'a> {
        let [columns, rows] = island.size.map(|metres| (metres as f32 / CELL_M) as usize + 2);
        let (mut grid, mut zones) =
            (Grid { cells: vec![Cell::default(); columns * rows], rows }, vec![Vec::new()]);
        for (&(at, radius), zone) in island.zones.iter().zip(0..) {
            for cell in grid.about(spot(at), radius as f32) {
                if grid.cells[cell].zones == 0 {
                    grid.cells[cell].zones = zones.len() as u16;
                    zones.push(Vec::new());
                }
                zones[usize::from(grid.cells[cell].zones)].push(zone);
            }
        }
        let (count, mut world, mut roads) = (island.bodies.len(), hecs::World::new(), Roads::new(island));
        let mut ways: Vec<_> =
            island.bodies.iter().map(|it| Way { to: spot(it.home), ..Way::default() }).collect();
        let (mut order, mut entities) = (Vec::from_iter(0..count), vec![hecs::Entity::DANGLING; count]);
        order.sort_by_key(|&id| grid.cell(ways[id].to));
        for id in order {
            let (body, cell) = (&island.bodies[id], grid.cell(ways[id].to));
            let mut force =
                Force { at: ways[id].to, cell: cell as u32, id: id as u32, zones: 0, side: body.side as u8 };
            grid.count(cell, force.side, 1);
            if let Life::Convoy([a, b], _) = body.life {
                ways[id].trips = [roads.way(a, b), roads.way(b, a)];
            }
            let mut motion = Motion { velocity: [0.0; 2], left: 0.0 };
            ways[id].turn(&mut force, &mut motion, island, &mut roads);
            entities[id] = if matches!(body.life, Life::Garrison) {
                world.spawn((force,))
            } else {
                world.spawn((force, motion))
            };
        }
        let (marks, contested, near) = Default::default();
        let mut game = Game {
            island,
            world,
            entities,
            ways,
            roads,
            grid,
            zones,
            marks,
            contested,
            step: 0,
            busy: vec![0; count],
            near,
            met: 0,
            entered: 0,
        };
        game.look(false);
        (game.met, game.entered) = (0, 0);
        game
    }

    pub fn position(&self, id: usize) -> Flat {
        self.world.get::<&Force>(self.entities[id]).unwrap().at.map(f64::from)
    }

    pub fn tick(&mut self) {
        self.step += 1;
        self.look(true);
        for (id, to) in self.island.orders(self.step.into()) {
            let (force, motion) =
                self.world.query_one_mut::<(&mut Force, &mut Motion)>(self.entities[id]).unwrap();
            (self.ways[id].to, self.ways[id].ahead, motion.left) =
                (force.at, vec![(spot(to), u32::MAX)], 0.0);
            self.ways[id].turn(force, motion, self.island, &mut self.roads);
        }
        if self.step % 30 == 1 {
            self.close(self.step as usize / 30);
        }
    }

    fn close(&mut self, minute: usize) {
        let (island, edge) = (self.island, self.island.closures[minute] as u32);
        minute
            .checked_sub(CLOSURES_AT_ONCE)
            .into_iter()
            .for_each(|old| self.roads.closed[island.closures[old]] = false);
        self.roads.closed[edge as usize] = true;
        for (way, body) in self.ways.iter_mut().zip(&island.bodies) {
            let Life::Convoy(ends, _) = body.life else { continue };
            let trip = (way.stage / 2 + 1) % 2;
            let [out, back] =
                way.trips.each_mut().map(|trip| trip.take_if(|hops| hops.iter().any(|hop| hop.0 == edge)));
            let Some((hops, &(_, on))) = [out, back][trip].take().zip(way.ahead.last()) else { continue };
            // It goes on to the next junction, and from there by the way that is left.
            let Some(at) = hops
                .iter()
                .position(|hop| hop.0 == on)
                .filter(|&at| hops[at + 1..].iter().any(|hop| hop.0 == edge))
            else {
                continue;
            };
            let rest =
                self.roads.way(hops[at].1 as usize, ends[1 - trip]).unwrap_or_else(|| hops[at + 1..].into());
            let present =
                way.ahead.split_off(way.ahead.iter().rposition(|it| it.1 != on).map_or(0, |it| it + 1));
            way.ahead.clear();
            way.follow(island, &rest);
            way.ahead.extend(present);
        }
    }

    fn look(&mut self, moves: bool) {
        let Game {
            island, world, ways, roads, grid, zones, marks, contested, busy, near, entered, step, ..
        } = self;
        marks.drain(..).for_each(|(_, cell, _)| grid.cells[cell].observers = 0);
        for at in island.observers(Tick(u64::from(*step) * STEP.0)).map(spot) {
            for cell in grid.about(at, SPAWN_M as f32) {
                marks.push((at, cell, grid.cells[cell].observers));
                grid.cells[cell].observers = marks.len() as u16;
            }
        }
        near.clear();
        contested.clear();
        let is_in = |zone: &u16, at| {
            within(spot(island.zones[usize::from(*zone)].0), at, island.zones[usize::from(*zone)].1 as f32)
        };
        for (force, motion) in world.query_mut::<(&mut Force, Option<&mut Motion>)>() {
            let (was, left, has_moved) = (force.cell as usize, force.zones, !moves || motion.is_some());
            if let Some(motion) = motion.filter(|_| moves) {
                force.at = [force.at[0] + motion.velocity[0], force.at[1] + motion.velocity[1]];
                motion.left -= 1.0;
                if motion.left <= 0.0 {
                    ways[force.id as usize].turn(force, motion, island, roads);
                }
                force.cell = grid.cell(force.at) as u32;
                if force.cell as usize != was {
                    grid.count(was, force.side, -1);
                    grid.count(force.cell as usize, force.side, 1);
                    force.zones = 0;
                }
            }
            let cell = grid.cells[force.cell as usize];
            if cell.zones != 0 && has_moved {
                let (old, new) =
                    (&zones[usize::from(grid.cells[was].zones)], &zones[usize::from(cell.zones)]);
                force.zones = 0;
                for (bit, zone) in new.iter().enumerate().filter(|(_, zone)| is_in(zone, force.at)) {
                    force.zones |= 1 << bit;
                    *entered += usize::from(
                        old.iter().position(|it| it == zone).is_none_or(|bit| (left >> bit) & 1 == 0),
                    );
                }
            }
            let mut mark = cell.observers;
            while let Some(&(observer, _, earlier)) = marks.get(usize::from(mark).wrapping_sub(1)) {
                mark = earlier;
                if within(observer, force.at, SPAWN_M as f32) {
                    near.push(force.id);
                    break;
                }
            }
            if cell.sides[usize::from(1 - force.side)] > 0 && busy[force.id as usize] <= *step {
                contested.push((force.cell, force.side, force.id, force.at));
            }
        }
        self.fight();
    }

    fn fight(&mut self) {
        self.contested.sort_unstable_by_key(|it| it.0);
        for &(cell, _, id, at) in self.contested.iter().filter(|it| it.1 == 0) {
            let columns = [cell - self.grid.rows as u32, cell, cell + self.grid.rows as u32];
            let about = |column: u32| {
                let rest = &self.contested[self.contested.partition_point(|it| it.0 < column - 1)..];
                rest.iter().take_while(move |it| it.0 <= column + 1)
            };
            let Some(enemy) =
                columns.into_iter().flat_map(about).find(|it| it.1 == 1 && within(it.3, at, RANGE_M))
            else {
                continue;
            };
            for (id, pause) in [(id as usize, FIGHT), (enemy.2 as usize, FIGHT + ROUT)] {
                self.met +=
                    usize::from(std::mem::replace(&mut self.busy[id], self.step + pause) <= self.step);
                if let Ok((force, motion)) =
                    self.world.query_one_mut::<(&Force, &mut Motion)>(self.entities[id])
                {
                    let way = &mut self.ways[id];
                    way.ahead.push((std::mem::replace(&mut way.to, force.at), u32::MAX));
                    *motion = Motion { velocity: [0.0; 2], left: FIGHT as f32 };
                }
            }
        }
    }
}
