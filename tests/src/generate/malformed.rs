//! Commands that are wrong whatever the state, and so must be refused when they are submitted.

use farfield::{
    Command, ForceSpec, Id, Observe, Order, Place, Point, ProfileSpec, Records, Report, RouteSpec, Settings,
    SettlementSpec, Span, Update, mechanic::Definition,
};

use super::Author;
use crate::scenario::{Deed, name};

fn define(definition: impl Definition) -> Command {
    Command::define(Records::new().with(definition))
}

impl Author {
    pub(super) fn malformed(&mut self) -> Deed {
        let (force, new) = (name(self.force()), ForceSpec::new(998, "patrol", 1));
        let number = self.dice.pick(&[f64::NAN, f64::INFINITY, -1e300, 1e300]);
        let beyond = self.dice.pick(&[Point::LIMIT_MM + 1, -Point::LIMIT_MM - 1, i64::MIN, i64::MAX]);
        let nowhere = self.dice.pick(&[[number, 0.0].into(), Point::from_mm([0, beyond, 0])]);
        Deed::Malformed(match self.dice.below(20) {
            0 => Command::observe(0, nowhere),
            1 => Observe::following(0, 1_000, number).into(),
            2 => Command::order(force, Order::move_to(nowhere)),
            3 => Place::new(force, nowhere).into(),
            4 => Report::new(force).at(nowhere).into(),
            5 => Report::new(force).heading(f64::NAN).into(),
            6 => Update::new(force).speed(number).into(),
            7 => Command::pin(force, ""),
            8 => Command::remove("long".repeat(100)),
            9 => Command::set(Settings::default().set("spawn_m", number)),
            10 => Command::set(Settings::default().review_every(Span::ZERO)),
            11 => Command::set(Settings::default().set("no_such_setting", 1)),
            12 => define(new),
            13 => define(new.route(1_000).offset_m(number)),
            14 => define(ForceSpec::new(998, "patrol", 0).at([0.0, 0.0])),
            15 => define(ForceSpec::new(Id::WORLD, "patrol", 1).at([0.0, 0.0])),
            16 => define(RouteSpec::new(998, [] as [Point; 0])),
            17 => define(RouteSpec::new(998, [Point::from_mm([0; 3]), nowhere])),
            18 => define(SettlementSpec::new(998, nowhere)),
            _ => define(ProfileSpec::new(998).spawn_m(2.0).despawn_m(1.0)),
        })
    }
}
