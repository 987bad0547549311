//! Random definitions and commands for settlements, economies, people, caravans, polities and roads.

use std::collections::BTreeMap;

use farfield::{
    CohortSpec, Command, Depart, GoodSpec, Goods, LocationSpec, Name, PersonSpec, Place, Point, PolitySpec,
    RecipeSpec, RelationSpec, Road, RoadNetwork, RoadsSpec, RouteSpec, SettlementSpec, Span, Spot, Stance,
    Transfer,
};

use super::{Author, Keys, Maker};
use crate::{
    scenario::{Deed, Def, INERT_GOODS, Key, Start, name},
    script::Given,
};

/// Each way to make a command, with its usual weight.
pub(super) const MAKERS: &[(usize, Maker)] = &[
    (20, Author::depart),
    (12, Author::transfer),
    (4, Author::settlers),
    (3, |author| {
        let who = author.several(1, 2, |author| name(author.region.persons.any(&mut author.dice)));
        Deed::Other(Command::named_casualties(name(author.carrier()), author.dice.below(4) as u32, who))
    }),
    (2, |author| {
        let who = author.several(1, 2, |author| name(author.region.persons.fresh()));
        Deed::Other(Command::named_reinforcements(name(author.carrier()), author.dice.below(4) as u32, who))
    }),
    (2, |author| {
        let with = if author.dice.one_in(6) { name(author.settlement()) } else { author.polity() };
        Deed::Other(Command::relate(author.polity(), with, author.stance()))
    }),
    (3, |author| {
        let to = Spot::settlement(name(author.settlement()));
        Deed::Other(Place::new(name(author.force_or_fleet()), to).into())
    }),
    (3, |author| author.timer(Author::record)),
    (4, |author| Deed::Remove(author.record())),
];

/// The keys of the region's records.
pub(super) struct Atlas {
    settlements: Keys,
    links: Keys,
    persons: Keys,
    cohorts: Keys,
    polities: Keys,
    recipes: Keys,
    carriers: Vec<Key>,
    /// Each route with its ends, either way round.
    ways: Vec<[Key; 3]>,
    /// Where each carrier is if all its departures were accepted.
    stations: BTreeMap<Key, Key>,
}

impl Atlas {
    pub(super) fn new() -> Atlas {
        let [settlements, links, persons, cohorts, polities, recipes] =
            [2_000, 2_500, 3_000, 3_500, 4_000, 8_500].map(Keys::from);
        let (carriers, ways, stations) = (vec![0], Vec::new(), BTreeMap::new());
        Atlas { settlements, links, persons, cohorts, polities, recipes, carriers, ways, stations }
    }
}

impl Author {
    pub(super) fn settlement(&mut self) -> Key {
        self.region.settlements.any(&mut self.dice)
    }

    pub(super) fn fresh_settlement(&mut self) -> Key {
        self.region.settlements.fresh()
    }

    pub(super) fn polity(&mut self) -> Name {
        name(self.region.polities.any(&mut self.dice))
    }

    fn stance(&mut self) -> Stance {
        self.dice.pick(&[Stance::Neutral, Stance::War, Stance::Truce, Stance::Alliance])
    }

    fn carrier(&mut self) -> Key {
        if !self.dice.one_in(5) {
            self.focus = self.dice.pick(&self.region.carriers);
        }
        self.focus
    }

    pub(super) fn holder(&mut self) -> Key {
        if self.dice.one_in(2) { self.settlement() } else { self.carrier() }
    }

    fn record(&mut self) -> Key {
        let Atlas { settlements, links, persons, cohorts, polities, recipes, .. } = &self.region;
        match [settlements, links, persons, cohorts, polities, recipes].get(self.dice.below(10) as usize) {
            Some(keys) => keys.any(&mut self.dice),
            None if self.dice.one_in(4) => self.dice.pick(&[5_000, 7_000, 8_000]),
            None if self.dice.one_in(2) => self.carrier(),
            None => self.force_or_fleet(),
        }
    }

    fn worked_good(&mut self) -> Key {
        8_000 + self.dice.below(3)
    }

    pub(super) fn good(&mut self) -> Key {
        if self.dice.one_in(3) { INERT_GOODS + self.dice.below(2) } else { self.worked_good() }
    }

    fn units(&mut self) -> u64 {
        if self.mix.wild && self.dice.one_in(10) {
            Goods::MAX_UNITS / 8
        } else {
            self.dice.pick(&[1, 2, 5, 9, 40])
        }
    }

    fn recipe_def(&mut self) -> Def {
        let spec = RecipeSpec::new(name(self.region.recipes.fresh()), Span(self.span() + self.beat));
        let (input, shape) = (self.dice.below(3), self.dice.below(4));
        let (other, output) = (8_000 + (input + 1) % 3, 8_000 + (input + 2) % 3);
        let takes = |spec: RecipeSpec, (good, units)| spec.takes(name(good), units);
        Def::Recipe(
            spec.given((shape != 0).then(|| (8_000 + input, self.dice.between(1, 7))), takes)
                .given((shape == 3).then(|| (other, self.dice.between(1, 7))), takes)
                .given((shape != 1).then(|| self.dice.between(1, 7)), |spec, units| {
                    spec.makes(name(output), units)
                })
                .given(self.maybe(4, |author| author.dice.pick(&[7, 100])), RecipeSpec::per_people),
        )
    }

    fn settlement_def(&mut self) -> Def {
        let mut spec =
            SettlementSpec::new(name(self.region.settlements.fresh()), Point::from_mm(self.point()))
                .population(self.dice.pick(&[60, 60, 800]))
                .given(self.location().map(name), SettlementSpec::location)
                .given(self.maybe(2, Author::polity), SettlementSpec::polity)
                .given(self.maybe(4, |_| "town"), SettlementSpec::tier);
        for good in [8_000, 8_001, 8_002, INERT_GOODS, INERT_GOODS + 1].map(name) {
            let (stock, storage) = (self.units() * self.dice.below(6), self.units() * 4);
            spec = spec
                .given((stock > 0).then_some(stock), |spec, units| spec.stock(&good, units))
                .given((!self.dice.one_in(3)).then_some(storage), |spec, units| spec.storage(&good, units));
        }
        for _ in 0..self.dice.below(4) {
            spec = spec.works(name(self.region.recipes.any(&mut self.dice)), self.dice.pick(&[1, 1, 3]));
        }
        Def::Settlement(spec)
    }

    fn line(&mut self, least: u64) -> Vec<Point> {
        self.several(least, 4, |author| Point::from_mm(author.point()))
    }

    fn link_def(&mut self) -> Def {
        let Keys { first, count } = self.region.settlements;
        let from = self.settlement();
        let to = first + (from - first + self.dice.between(1, count - 1)) % count;
        let key = self.region.links.fresh();
        self.region.ways.extend([[key, from, to], [key, to, from]]);
        let times = self.several(1, 3, |author| author.span() + 1);
        let spec = RouteSpec::between(name(key), name(from), name(to), Span(times.iter().sum()));
        Def::Link(match self.dice.below(4) {
            0 => spec.through(self.line(1)),
            1 => (times.into_iter())
                .fold(spec, |spec, time| spec.stretch(self.location().map(name), self.line(1), Span(time))),
            _ => spec,
        })
    }

    fn carrier_def(&mut self) -> Def {
        let mut def = self.force_def();
        let station = self.dice.pick(&self.region.ways)[1];
        self.region.stations.insert(def.key, station);
        (def.start, def.location, def.task) = (Start::Settlement(station), None, None);
        (def.strength, def.load.trader) = (def.strength + 6, self.dice.one_in(2));
        def.load.cargo = self.several(0, 2, |author| (author.good(), author.dice.between(1, 5)));
        def.load.capacity = (!self.dice.one_in(4)).then(|| self.dice.pick(&[10, 50]));
        self.region.carriers.push(def.key);
        Def::Force(def.into())
    }

    fn dweller_def(&mut self, place: Key) -> Def {
        match self.dice.one_in(3) {
            true => Def::Cohort(CohortSpec::new(name(self.region.cohorts.fresh()), name(place), 2)),
            false => Def::Person(PersonSpec::new(name(self.region.persons.fresh()), name(place))),
        }
    }

    fn roads_def(&mut self) -> Option<Def> {
        let junctions = self.line(3);
        let roads = self.several(1, 8, |author| {
            let mut points = vec![author.dice.pick(&junctions)];
            points.extend(author.line(0));
            points.push(author.dice.pick(&junctions));
            if author.dice.one_in(5) { Road::one_way(points) } else { Road::two_way(points) }
        });
        let spec = RoadsSpec::new(RoadNetwork::new(roads).ok()?);
        Some(Def::Roads(spec.given(self.location().map(name), RoadsSpec::location)))
    }

    pub(super) fn region(&mut self) -> Vec<Def> {
        let mut defs =
            self.several(2, 3, |author| Def::Polity(PolitySpec::new(name(author.region.polities.fresh()))));
        defs.extend(
            self.maybe(2, |author| {
                Def::Relation(RelationSpec::new(name(4_000), name(4_001), author.stance()))
            }),
        );
        defs.extend(self.maybe(2, |_| Def::Location(LocationSpec::new(name(7_000)).world("underworld"))));
        defs.extend(self.maybe(2, |author| Def::Good(GoodSpec::new(name(author.good()), 900, 10))));
        defs.extend(self.roads_def());
        defs.extend(self.several(1, 4, Author::recipe_def));
        defs.extend(self.several(2, 4, Author::settlement_def));
        defs.extend(self.several(1, 4, Author::link_def));
        defs.extend(self.several(1, 5, Author::carrier_def));
        for place in [2_000, 2_001].into_iter().chain(self.region.carriers[1..].to_vec()) {
            defs.extend(self.several(0, 3, |author| author.dweller_def(place)));
        }
        defs
    }

    /// A small batch, which may well be refused.
    fn settlers(&mut self) -> Deed {
        Deed::Define(self.several(1, 2, |author| match author.dice.below(10) {
            0 => author.settlement_def(),
            1 => author.link_def(),
            2 => author.carrier_def(),
            3 => author.roads_def().unwrap_or_else(|| author.recipe_def()),
            4 => Def::Relation(RelationSpec::new(author.polity(), author.polity(), author.stance())),
            5 => {
                let camp = SettlementSpec::new(
                    name(author.region.settlements.fresh()),
                    Point::from_mm(author.point()),
                );
                Def::Settlement(camp.founded_by(name(author.carrier())))
            }
            6 => Def::Location(LocationSpec::new(name(author.dice.pick(&[7_000, 7_006]))).world("moon")),
            _ => {
                let place = author.holder();
                author.dweller_def(place)
            }
        }))
    }

    fn depart(&mut self) -> Deed {
        let carrier = self.carrier();
        let Atlas { ways, stations, .. } = &mut self.region;
        let here: Vec<_> =
            ways.iter().copied().filter(|way| stations.get(&carrier) == Some(&way[1])).collect();
        let [route, _, to] = self.dice.pick(if here.is_empty() { ways } else { &here });
        stations.insert(carrier, to);
        let depart = Depart::new(name(carrier), name(route));
        let cargo = self.several(0, 2, |author| (name(author.good()), author.units().div_ceil(4)));
        Deed::Other(cargo.into_iter().fold(depart, |depart, (good, units)| depart.cargo(good, units)).into())
    }

    fn transfer(&mut self) -> Deed {
        let transfer = Transfer::new(name(self.holder()), name(self.holder()));
        let transfer = match self.dice.below(6) {
            0 => transfer.who(name(self.region.persons.any(&mut self.dice))),
            1 => transfer.who(name(self.region.cohorts.any(&mut self.dice))),
            2 | 3 => transfer.people(self.dice.pick(&[1, 2, 7, 8, 10, 60])),
            _ => transfer.goods(name(self.good()), self.units()).people(self.dice.pick(&[0, 0, 1])),
        };
        Deed::Other(transfer.into())
    }
}
