//! The game's side. It knows its forces only by their facts, as a thin host does.

use std::collections::{BTreeMap, VecDeque};

use farfield::{campaign::*, fact::*, *};

use super::{
    FRAME, Game,
    island::{BEATS, Island, TOWNS},
};
use crate::{
    dice::Dice,
    promises::{Outcome, ensure},
};

/// The agents of a physical force.
struct Squad {
    token: u32,
    agents: u32,
    at: Point,
    way: VecDeque<Point>,
    looped: bool,
    /// How far to the east of their way they keep.
    aside: i64,
    /// Frames for which they have stood at the end of their way.
    idle: u32,
    is_driven: bool,
}

impl Squad {
    fn steer(&mut self, way: Vec<Point>, looped: bool) {
        (self.way, self.looped, self.idle) = (way.into(), looped, 0);
    }

    fn walk(&mut self, mut distance: u64) {
        self.idle += u32::from(self.way.is_empty());
        for _ in 0..self.way.len() {
            let (next, length) = (self.way[0], self.at.leg_length(self.way[0]));
            self.at = self.at.toward(next, distance, length);
            let Some(left) = distance.checked_sub(length) else { return };
            self.way.pop_front();
            self.way.extend(self.looped.then_some(next));
            distance = left;
        }
    }
}

pub(super) struct Host {
    island: Island,
    dice: Dice,
    player: Point,
    squads: BTreeMap<Id, Squad>,
    /// The orders that it has given and has not heard the end of.
    orders: BTreeMap<Id, (Duty, Command)>,
}

impl Host {
    pub(super) fn new(island: Island, dice: Dice) -> Host {
        Host { player: island.crossings[5], island, dice, squads: BTreeMap::new(), orders: BTreeMap::new() }
    }

    pub(super) fn hear(&mut self, world: &World, fact: &Fact) -> Outcome {
        let id = fact.subject();
        let ends_an_order =
            ["arrived", "broke", "departed", "eliminated", "rejected", "plan_done", "plan_failed"]
                .contains(&fact.name());
        if ends_an_order
            && (!fact.is::<Arrived>() || self.orders.get(&id).is_some_and(|it| it.0 != Duty::PatrolRoute))
        {
            self.orders.remove(&id);
        }
        if let Some(Materialised { token, strength, at, remaining_route, looped, .. }) = fact.get() {
            let (way, aside) = (remaining_route.into(), self.dice.around(2_000));
            self.squads.insert(
                id,
                Squad { token, agents: strength, at, way, looped, aside, idle: 0, is_driven: false },
            );
        }
        let Some(squad) = self.squads.get_mut(&id) else { return Ok(()) };
        if let Some(Ordered { remaining_route, looped, .. }) = fact.get() {
            squad.steer(remaining_route, looped);
        } else if let Some(StepBegan { remaining_route, looped, .. }) = fact.get() {
            squad.steer(remaining_route, looped);
        } else if let Some(Placed { at, .. }) = fact.get() {
            squad.at = at;
        } else if let Some(Casualties { strength, .. }) = fact.get() {
            squad.agents = strength;
        } else if let Some(Recounted { agents, .. }) = fact.get() {
            squad.agents = agents;
        } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
            let force = world
                .force(id)
                .filter(|force| squad.is_driven && !force.is_diverted() && !force.is_eliminated());
            // Where the host's agents would be in two seconds, the ledger must have it too.
            if let Some(force) =
                force.filter(|it| world.now() == fact.tick() && it.voyage().is_none() && it.step().is_none())
            {
                squad.walk(2 * u64::from(force.travel_speed().0));
                let astray = force.position_at(fact.tick() + Span::from_secs(2)).ground_distance(squad.at);
                ensure!(astray.0 < 12_000, "a force that is handed back turns round: {}", world.show(fact));
            }
            self.squads.remove(&id);
        }
        Ok(())
    }

    pub(super) fn frame(&mut self, game: &mut Game) -> Outcome {
        let scene: Vec<_> = self.squads.iter().map(|(&id, squad)| (id, squad.agents)).collect();
        let stage: Vec<_> = game.world.physical_forces().map(|force| (force.id(), force.agents())).collect();
        ensure!(scene == stage, "the host's agents are not the stage's: {scene:?} and {stage:?}");
        self.repeat_an_order(game)?;
        self.drive(game)?;
        self.fight(game)?;
        if self.dice.one_in(12) { self.command(game) } else { Ok(()) }
    }

    fn any_force<'a>(&mut self, world: &'a World) -> Option<Force<'a>> {
        let live: Vec<_> = world.forces().filter(|force| !force.is_eliminated()).collect();
        (!live.is_empty()).then(|| self.dice.pick(&live))
    }

    fn drive(&mut self, game: &mut Game) -> Outcome {
        if self.dice.one_in(90) {
            self.player = self.any_force(&game.world).map_or(self.player, Force::position);
        }
        let mut frame = Frame::new();
        frame.observe(Observe::at("player", self.player.shifted([0, 0, 60_000])));
        for (&id, squad) in &mut self.squads {
            let Some(force) = game.world.force(id) else { continue };
            squad.is_driven = force.voyage().is_none();
            if !squad.is_driven {
                // The ledger moves a force on a journey, and the agents follow.
                (squad.at, squad.way) = (force.position(), VecDeque::new());
                continue;
            }
            squad.walk(u64::from(force.travel_speed().0) * FRAME.0 / 1000);
            let bound = force.duty() != Duty::Hold && force.interruption() != Some(Interruption::Fight);
            ensure!(
                squad.idle < 3 || !bound,
                "a driven force stands with a live order: {:?}",
                game.world.explain(id)
            );
            frame.report(Report::new(id).token(squad.token).at(squad.at.shifted([squad.aside, 0, 0])));
        }
        game.submit(frame)
    }

    fn fight(&mut self, game: &mut Game) -> Outcome {
        for &id in self.squads.keys() {
            if Campaign::of(&game.world).fight_of(id).is_some_and(|fight| fight.handed_over)
                && self.dice.one_in(15)
            {
                game.submit(Command::casualties(id, 1))?;
            }
        }
        Ok(())
    }

    /// A twin of the world that is not given the order again must come to the same.
    fn repeat_an_order(&mut self, game: &mut Game) -> Outcome {
        let given = self.orders.iter().nth(self.dice.below(3 * self.orders.len() as u64) as usize);
        let Some((&id, (_, order))) = given.filter(|_| game.world.pending_commands().next().is_none()) else {
            return Ok(());
        };
        let (mut once, mut again) = (game.world.clone(), game.world.clone());
        again.submit(order.clone()).map_err(|error| error.to_string())?;
        for world in [&mut once, &mut again] {
            world.advance_by(Span(1), Budget::UNLIMITED);
        }
        ensure!(
            once.checksum() == again.checksum(),
            "a repeated order changes the world: {order:?} at {}, from {:?} to {:?}",
            once.now(),
            once.explain(id),
            again.explain(id)
        );
        game.coverage.note("played", "repeat");
        game.submit(order.clone())
    }

    /// A few steps that all come to an end.
    fn plan(&mut self, world: &World, id: Id) -> Order {
        let steps = [(); 3].map(|()| {
            let (to, time) = (self.island.point(&mut self.dice), Span::from_secs(self.dice.between(1, 300)));
            match (self.dice.below(8), self.any_force(world).map(Force::id).filter(|&other| other != id)) {
                (0, _) => Step::wait(time),
                (1, _) => Step::route(self.dice.pick(&BEATS)).laps(1),
                (2, _) => Step::search(to).lasting(time),
                (3, _) => Step::return_home(),
                (4, Some(leader)) => Step::follow(leader).lasting(time),
                (5, Some(quarry)) => Step::chase(quarry).lasting(time),
                (6, _) => Step::to(to).speed(25.0),
                _ => Step::to(to),
            }
        });
        Order::steps(steps).times(self.dice.pick(&[1, 3]))
    }

    fn command(&mut self, game: &mut Game) -> Outcome {
        let Some(force) = self.any_force(&game.world) else { return Ok(()) };
        let (id, to, town) = (force.id(), self.island.point(&mut self.dice), self.dice.pick(&TOWNS));
        let is_army = Campaign::of(&game.world).army(id).is_some();
        let (duty, order) = match self.dice.below(18) {
            14.. if !is_army => (Duty::MoveTo, self.plan(&game.world, id)),
            0 => (Duty::Hold, Order::hold()),
            1 | 2 => (Duty::PatrolRoute, Order::patrol(self.dice.pick(&BEATS))),
            3 => (Duty::Search, Order::search(to)),
            4 => (Duty::Return, Order::return_home()),
            5..=8 if !is_army => (Duty::MoveTo, Order::move_to(to)),
            9 => return game.submit(Update::new(id).speed(self.dice.pick(&[1.4, 5.0, 20.0]))),
            10 => return game.submit(Transfer::new(town, id).people(2)),
            11 => return game.submit(Retreat::new(id)),
            _ if is_army => {
                self.orders.remove(&id);
                return game.submit(March::new(id, town));
            }
            _ => return game.submit(Raise::new(town, "levy", 25)),
        };
        let order = Command::order(id, if self.dice.one_in(2) { order.by_road() } else { order });
        self.orders.insert(id, (duty, order.clone()));
        game.submit(order)
    }
}
