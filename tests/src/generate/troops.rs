//! Scenarios of units, passengers, garrisons and meters. The ground is small, so that most commands find their forces near
//! enough, and enemies are never far.

use farfield::{campaign::*, *};

use crate::{
    dice::Dice,
    scenario::{Deed, Def, INERT_GOODS, Key, Mm, ProfileDef, Scenario, Sighting, Start, Step, Word, name},
};

const UNITS: [&str; 8] = ["rifleman", "team", "truck", "tank", "gunship", "ferry", "trailer", "porter"];
const FORCES: u64 = 14;
const PERSONS: Key = 500;
const TOWNS: Key = 900;
const STANDBY: Key = 950;

/// Each bit of `edition` changes a definition.
fn content(edition: u64) -> Records {
    let pick = |bit: u32, first: f64, other: f64| if (edition >> bit) & 1 == 0 { first } else { other };
    let (vehicle, time) = (|name| UnitSpec::new(name).vehicle(true), Span::from_secs);
    let (sides, lake) = (["red", "blue"], [[300.0, -200.0], [420.0, -200.0], [420.0, 150.0], [300.0, 150.0]]);
    let beat = [[-450.0, 90.0], [-300.0, -300.0], [250.0, -300.0], [0.0, 200.0]];
    let lane = [[-600.0, 0.0], [-500.0, pick(6, -300.0, 250.0)], [-100.0, -350.0], [0.0, 0.0]];
    let mut records = Records::new()
        .with(UnitSpec::new("rifleman"))
        .with(UnitSpec::new("team").crew(3).speed(1.0).weapon("armour", 250.0, time(90)).weapon(
            "air",
            400.0,
            time(60),
        ))
        .with(UnitSpec::new("porter").capacity(5).unarmed().agents(2))
        .with(
            vehicle("truck")
                .seats(pick(0, 12.0, 14.0) as u32)
                .capacity(40)
                .speed(pick(0, 15.0, 9.0))
                .unarmed(),
        )
        .with(vehicle("tank").crew(pick(1, 3.0, 2.0) as u32).seats(4).speed(8.0).target("armour").weapon(
            "soft",
            300.0,
            time(60),
        ))
        .with(vehicle("gunship").crew(2).seats(6).speed(40.0).moves(Moves::Air).target("air").weapon(
            "armour",
            150.0,
            time(50),
        ))
        .with(vehicle("ferry").crew(2).seats(60).capacity(100).speed(6.0).moves(Moves::Water).agents(1))
        .with(vehicle("trailer").crew(0).capacity(20).speed(12.0).unarmed())
        .with(MeterSpec::new("fuel").max(50.0).per_km(pick(2, -9.0, -2.0)).marks([0.0, 20.0, 40.0]))
        .with(MeterSpec::new("charge").min(-5.0).max(5.0).per_hour(90.0).per_km(-8.0).marks([-5.0, 0.0, 4.0]))
        .with(PoolSpec::new("wheels", pick(3, 30.0, 9.0) as u32))
        .with(
            KindSpec::new("convoy")
                .by_road(true)
                .road_speed("track", pick(4, 5.0, 8.0))
                .radio(true)
                .pool("wheels"),
        )
        .with(KindSpec::new("patrol").speed(pick(5, 1.4, 3.0)))
        .with(RoadsSpec::new(
            RoadNetwork::new([Road::two_way(lane.map(Point::from).into())]).expect("it is one road"),
        ))
        .with(
            RoadSpec::new(
                "road",
                [[-600.0, 0.0], [0.0, 0.0], [200.0, pick(7, 300.0, 380.0)], [700.0, 300.0]],
            )
            .class("track"),
        )
        .with(RouteSpec::new("beat", beat.into_iter().skip(pick(8, 1.0, 0.0) as usize)).looped())
        .with(RouteSpec::between("link", name(TOWNS), name(TOWNS + 1), time(pick(9, 200.0, 90.0) as u64)))
        .with(
            ZoneSpec::polygon("lake", lake.map(|[x, z]| [x - pick(10, 0.0, 200.0), z]))
                .blocks("land")
                .watch("patrol"),
        )
        .with(DetailsSpec::of_zone("lake").meter("charge", -1.0))
        .with(LocationSpec::new("abroad"))
        .with(RelationSpec::new("red", "blue", Stance::War));
    for ((side, town), x) in sides.into_iter().zip(TOWNS..).zip([-400.0, 600.0]) {
        let place = SettlementSpec::new(name(town), [x, 0.0])
            .population(40)
            .polity(side)
            .stock(name(INERT_GOODS), 300);
        records = records.with(PolitySpec::new(side)).with(place).with(CaptureSpec::new(
            name(town),
            pick(11, 250.0, 300.0),
            time(45),
        ));
    }
    records
}

struct Author {
    dice: Dice,
    forces: u64,
    persons: u64,
}

impl Author {
    fn force(&mut self) -> Key {
        self.dice.below(self.forces)
    }

    fn person(&mut self) -> Name {
        name(PERSONS + self.dice.below(self.persons))
    }

    fn new_person(&mut self) -> Name {
        self.persons += 1;
        name(PERSONS + self.persons - 1)
    }

    fn holder(&mut self) -> Name {
        name(if self.dice.one_in(4) { TOWNS + self.dice.below(2) } else { self.force() })
    }

    fn mm(&mut self) -> Mm {
        [self.dice.around(700_000), 0, self.dice.around(400_000)]
    }

    fn at(&mut self) -> Point {
        Point::from_mm(self.mm())
    }

    fn few(&mut self) -> u32 {
        self.dice.pick(&[0, 1, 1, 2, 3, 7])
    }

    fn unit(&mut self) -> (&'static str, u64) {
        (self.dice.pick(&UNITS), self.dice.pick(&[1, 1, 1, 2, 4]))
    }

    fn step(&mut self) -> farfield::Step {
        use farfield::Step;
        match self.dice.below(10) {
            0..=2 => Step::board(name(self.force())),
            3 => Step::dismount(),
            4 => Step::wait(Span::from_secs(self.dice.between(1, 90))),
            5 => Step::follow(name(self.force())).lasting(Span::from_secs(60)),
            6 => Step::to(self.at()).speed(9.0),
            7 => self.dice.pick(&[Step::load_all, Step::unload_all, Step::return_home])(),
            _ => Step::to(self.at()),
        }
    }

    fn order(&mut self) -> Order {
        match self.dice.below(8) {
            0 => Order::patrol("beat"),
            1 => Order::move_to(self.at()),
            2 => Order::move_to(Spot::settlement(name(TOWNS + self.dice.below(2)))),
            3 => Order::steps([farfield::Step::to(self.at()), farfield::Step::return_home()]).repeat(),
            4 => Order::move_to(self.at()).append(),
            _ => Order::steps((0..self.dice.between(1, 4)).map(|_| self.step()).collect::<Vec<_>>()),
        }
    }

    fn add_force(&mut self, key: Key, records: &mut Records, parks: bool) {
        let (id, kind) = (name(key), self.dice.pick(&["patrol", "convoy", "garrison"]));
        let mut force = match self.dice.below(8) {
            0 => ForceSpec::new(&id, kind, 6).capacity(12),
            1 => ForceSpec::new(&id, kind, 4),
            2 => ForceSpec::of_units(&id, kind, [("truck", 2)]).abandoned(true).cargo(name(INERT_GOODS), 50),
            3 => ForceSpec::of_units(&id, kind, [("truck", 2), ("rifleman", 1)]).cargo(name(INERT_GOODS), 70),
            4 => ForceSpec::of_units(&id, kind, [("ferry", 1), self.unit()]),
            _ => ForceSpec::of_units(&id, kind, [self.unit(), self.unit(), ("rifleman", self.few().into())]),
        };
        force = if self.dice.one_in(2) {
            force.at(self.at())
        } else {
            force.at(Spot::settlement(name(TOWNS + key % 2)))
        };
        if self.dice.one_in(2) {
            force = force.meters(self.dice.pick(&["fuel", "charge"]), 3.0);
        }
        if self.dice.one_in(5) {
            force = force.fleet("wing");
        }
        records.push(if parks && self.dice.one_in(3) { force.profile(name(STANDBY)) } else { force });
        records.extend(
            (!self.dice.one_in(3)).then(|| AllegianceSpec::new(&id, ["red", "blue"][key as usize % 2])),
        );
        records.extend(
            self.dice
                .one_in(4)
                .then(|| RefillSpec::new(&id, name(TOWNS + key % 2), 9, 2, Span::from_secs(40))),
        );
        for _ in 0..self.dice.below(4) {
            let person = PersonSpec::new(self.new_person(), &id);
            records.push(if self.dice.one_in(3) { person } else { person.unit(self.unit().0) });
        }
    }

    fn muster<const LOSS: bool>(&mut self, force: Key) -> Muster<LOSS> {
        let (muster, (unit, count)) = (Muster::new(name(force)).count(self.few()), self.unit());
        let muster = if self.dice.one_in(3) { muster } else { muster.units(unit, count) };
        match self.dice.one_in(4) {
            true => muster.who(if LOSS { self.person() } else { self.new_person() }),
            false => muster,
        }
    }

    fn split(&mut self, force: Key) -> Split {
        self.forces += 1;
        let (split, (unit, _)) = (Split::new(name(force), name(self.forces - 1)), self.unit());
        match self.dice.below(5) {
            0 => split.who(self.person()),
            1 => split.units(unit, 1),
            2 => split.units("truck", 1).cargo(name(INERT_GOODS), 30),
            _ => split.count(self.few()),
        }
    }

    fn deed(&mut self, meddles: bool) -> Deed {
        let (key, other) = (self.force(), name(self.force()));
        let (id, good) = (name(key), name(INERT_GOODS));
        Deed::Other(match self.dice.below(36) {
            33.. => Command::revise(content(self.dice.word()), Settings::default()),
            0..=5 => Command::board(id, other),
            6 => Command::dismount(id),
            7..=11 => Command::order(id, self.order()),
            12 | 13 => self.split(key).into(),
            14 => Command::merge(id, other),
            15 | 16 => self.muster::<true>(key).into(),
            17 => Losses::new(id).crews(self.unit().0, 1).crews("truck", 1).into(),
            18 => self.muster::<false>(key).into(),
            19 => Transfer::new(self.holder(), self.holder())
                .people(self.few())
                .goods(good, self.few().into())
                .into(),
            20 => Transfer::new(self.holder(), self.holder()).who(self.person()).into(),
            21 => Command::remove(if self.dice.one_in(3) { id } else { self.person() }),
            22 => Records::new().with(PersonSpec::new(self.new_person(), id).unit(self.unit().0)).into(),
            23 => MeterChange::new(id, self.dice.pick(&["fuel", "charge"]))
                .add(self.dice.around(30) as f64)
                .into(),
            24 => Update::new(id).speed(self.few().into()).kind(self.dice.pick(&["patrol", "convoy"])).into(),
            25 => Place::new(id, self.at())
                .location(if self.dice.one_in(3) { "abroad" } else { "default" })
                .into(),
            26 => Depart::new(id, "link").into(),
            27 => Command::relate("red", "blue", self.dice.pick(&[Stance::War, Stance::War, Stance::Truce])),
            28 => return Deed::Pin(key, "quest"),
            29 => return Deed::SpawnFailed(key, None),
            30 if meddles => {
                return Deed::Report(Word { force: key, at: Some(self.mm()), ..Word::default() });
            }
            _ => {
                let at = if self.dice.one_in(3) { [9_000_000, 0, 0] } else { self.mm() };
                return Deed::Observe(Sighting { observer: 0, start: Start::At(at), location: None });
            }
        })
    }
}

impl Scenario {
    /// The scenario of a seed in which forces are made of units.
    pub fn of_troops(seed: u64) -> Scenario {
        let mut author = Author { dice: Dice::new(seed, 700), forces: FORCES, persons: 0 };
        let (mut records, meddles) = (content(0), author.dice.one_in(2));
        (0..FORCES).for_each(|key| author.add_force(key, &mut records, meddles));
        let standby =
            ProfileDef { key: STANDBY, spawn: Some(200_000), freeze: meddles, ..ProfileDef::default() };
        let opening = [Deed::Define(vec![Def::Profile(standby)]), Deed::Other(records.into())];
        let (mut steps, mut tick) = (Vec::from(opening.map(|deed| Step { tick: 0, source: 0, deed })), 0);
        for _ in 0..120 {
            tick += author.dice.pick(&[0, 1, 700, 5_000, 20_000]);
            steps.push(Step { tick, source: 0, deed: author.deed(meddles) });
        }
        let settings = vec![
            ("gate_m", author.dice.pick(&[100_000, 2_000_000, 2_000_000])),
            ("agent_budget", author.dice.pick(&[25, 60, 500])),
            ("agents_per_force", author.dice.pick(&[0, 0, 5])),
            ("agents_per_observer", if seed.is_multiple_of(3) { 30 } else { 0 }),
            ("rout_time", 90_000),
            ("spawn_m", 350_000),
            ("despawn_m", 450_000),
            ("max_forces", author.dice.pick(&[FORCES + 2, 128])),
        ];
        Scenario { seed, settings, steps, until: tick + 200_000, modelled: false, far: None }
    }
}
