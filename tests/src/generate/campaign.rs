//! Random definitions and commands for the campaign, over the region that a scenario has.

use std::sync::Arc;

use farfield::{
    CohortSpec, Command, Millimetres, Name, Point, Records, SettlementSpec, Span, campaign::*,
    mechanic::Definition,
};

use super::{Author, Maker};
use crate::{
    scenario::{Choice, Deed, Def, INERT_GOODS, Key, name},
    script::Given,
};

/// The keys that armies and promoted persons take, a few of each so that commands find them.
const ARMIES: Key = 9_000;
const PROMOTED: Key = 9_100;

fn other(command: impl Into<Command>) -> Deed {
    Deed::Other(command.into())
}

/// Each way to make a command, with its usual weight.
pub(super) const MAKERS: &[(usize, Maker)] = &[
    (12, |author| {
        let (count, army) = (author.dice.pick(&[1, 5, 20, 20, 900]), author.maybe(2, Author::army));
        other(Raise::new(name(author.settlement()), "levy", count).given(army, Raise::named))
    }),
    (12, |author| other(March::new(author.army(), name(author.settlement())))),
    (3, |author| other(Disband::new(author.army()))),
    (2, |author| other(Cede::new(name(author.settlement()), author.polity()))),
    (4, |author| other(Build::new(name(author.settlement()), author.dice.pick(&["fields", "walls"])))),
    (6, |author| {
        let truce = Terms::Truce(author.interval());
        let all = [
            Terms::War,
            Terms::War,
            truce,
            Terms::Alliance,
            Terms::Neutrality,
            Terms::Access,
            Terms::NoAccess,
        ];
        other(Treat::new(author.polity(), author.polity(), author.dice.pick(&all)))
    }),
    (3, |author| match author.dice.one_in(4) {
        true => other(Enlist::with_none(author.combatant())),
        false => other(Enlist::new(author.combatant(), author.polity())),
    }),
    (3, |author| other(Retreat::new(author.combatant()))),
    (5, |author| {
        other(Promote::new(name(author.holder())).given(author.maybe(2, Author::notable), Promote::named))
    }),
    (4, |author| other(Demote::new(author.notable()))),
    (2, |author| match author.dice.one_in(2) {
        true => other(PinPerson::hold(author.notable(), "quest")),
        false => other(PinPerson::release(author.notable(), "quest")),
    }),
    (3, |author| other(Appoint::new(author.polity(), "king", author.notable()).heir(author.dice.one_in(2)))),
    (3, |author| {
        let key = author.dice.pick(&[ARMIES, PROMOTED]) + author.dice.below(3);
        match author.dice.below(3) {
            0 => Deed::Remove(key),
            1 => Deed::Casualties(key, author.dice.pick(&[1, 4, 100])),
            _ => other(farfield::Transfer::new(name(author.holder()), name(author.holder())).who(name(key))),
        }
    }),
];

fn def(spec: impl Definition) -> Def {
    Def::Campaign(Arc::new(move |records: Records| records.with(spec.clone())))
}

impl Author {
    fn army(&mut self) -> Name {
        name(ARMIES + self.dice.below(3))
    }

    fn combatant(&mut self) -> Name {
        if self.dice.one_in(3) { self.army() } else { name(self.force()) }
    }

    fn notable(&mut self) -> Name {
        name(self.dice.pick(&[PROMOTED, PROMOTED, 3_000]) + self.dice.below(3))
    }

    fn interval(&mut self) -> Span {
        Span((self.span() * 3 + 5 * self.beat).max(1_000))
    }

    pub(super) fn campaign_settings(&mut self) -> Vec<Choice> {
        vec![
            ("fight_round", self.beat.max(100)),
            ("rout_time", self.interval().0),
            ("season", self.interval().0),
            ("retreat_m", self.radius(self.band)),
            ("radio_m", self.radius(self.band * 2)),
            ("camp_m", self.radius(self.band / 4)),
        ]
    }

    fn arms_def(&mut self, kind: &str) -> Def {
        let spec = ArmsSpec::new(kind)
            .kill_time(Span(self.beat.max(100) * self.dice.pick(&[1, 5, 30])))
            .range_m(Millimetres(self.radius(self.band / 2).min(1_000_000_000)).metres())
            .breaks_at(self.dice.pick(&[0, 30, 50, 100]));
        def(spec.unarmed(self.dice.one_in(6)).law(self.dice.pick(&[Law::Square, Law::Linear])))
    }

    fn content(&mut self) -> Vec<Def> {
        // No recipe makes this food, so the audit can follow every unit of it.
        let food = name(self.dice.pick(&[8_000, INERT_GOODS]));
        let tier = |author: &mut Author, id| {
            let spec = TierSpec::new(id).eats(&food, author.dice.pick(&[5, 50])).growth(30).starvation(200);
            spec.project("fields")
                .project("walls")
                .militia(author.dice.pick(&[0, 100, 400]))
                .holds_out(author.interval())
        };
        let (term, vacancy) = (self.interval(), Span(self.span()));
        let levy = LevySpec::new("levy", "army")
            .eats(&food, 100)
            .every(self.interval())
            .provisions(3)
            .starvation(200);
        let speed = Span(self.beat * self.dice.pick(&[2, 10]));
        vec![
            def(tier(self, "town").next("city")),
            def(tier(self, "city").least_people(62).needs("fields").office("mayor")),
            def(ProjectSpec::new("fields", self.interval())
                .takes(name(self.good()), 1)
                .works(name(8_500), 1)
                .limit(3)),
            def(ProjectSpec::new("walls", self.interval()).storage(&food, 50).walls(100)),
            def(OfficeSpec::new("king").term(term, Span(term.0 * 3)).for_life(true).vacancy(vacancy)),
            def(OfficeSpec::new("mayor").term(term, term)),
            def(farfield::KindSpec::new("army").speed((self.spread as f64 / speed.0 as f64).min(1e6))),
            def(levy),
        ]
    }

    /// To be defined with the region and the forces so far.
    pub(super) fn campaign(&mut self) -> Vec<Def> {
        let mut defs = self.content();
        defs.extend(
            ["army", "patrol", "convoy", "caravan", "garrison", "checkpoint"].map(|kind| self.arms_def(kind)),
        );
        for (polity, cohort) in [(4_000, 3_900), (4_001, 3_901), (4_000, 3_902)] {
            let (town, at) = (name(self.fresh_settlement()), Point::from_mm(self.point()));
            let spec = SettlementSpec::new(&town, at).population(90).polity(name(polity)).tier("town");
            defs.push(Def::Settlement(spec.stock(name(INERT_GOODS), 60).stock(name(8_000), 60)));
            defs.push(Def::Cohort(CohortSpec::new(name(cohort), town, 80)));
        }
        for polity in [4_000, 4_001].map(name) {
            defs.push(def(CourtSpec::new(&polity).office("king")));
            let policy = PolicySpec::new(polity)
                .every(self.interval())
                .reach_m(Millimetres::MAX.metres())
                .levy("levy");
            let policy = policy.aggression(500).weariness(50).friendliness(200).truce(self.interval());
            defs.extend(self.maybe(2, |_| def(policy.call_up(400).armies(2))));
        }
        for force in 0..self.forces.count {
            defs.extend((!self.dice.one_in(4)).then(|| def(AllegianceSpec::new(name(force), self.polity()))));
        }
        defs
    }
}
