//! How each kind of force fights.

use farfield_core::{
    Id, Millimetres, Name, Span, State, UnitType, Weapon,
    mechanic::{Outcome, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::declare;

/// Which of Lanchester's laws a force's fire follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Law {
    /// Aimed fire: everyone can fight at once, so numbers count twice.
    #[default]
    Square,
    /// Hand to hand: a side brings only as many to bear as it has enemies.
    Linear,
}

#[derive(Clone, Copy)]
pub(crate) struct Arms {
    pub(crate) kill_time: Option<Span>,
    pub(crate) range: Millimetres,
    pub(crate) breaks_at: u32,
    pub(crate) law: Law,
}

impl Arms {
    pub(crate) fn of(state: &State, kind: Id) -> Arms {
        let arms = |&ArmsSpec { kill_time, unarmed, range, breaks_at, law, .. }: &ArmsSpec| Arms {
            kill_time: (!unarmed).then_some(kill_time),
            range,
            breaks_at,
            law,
        };
        ArmsSpec::of(state, kind).map_or_else(|| arms(&ArmsSpec::with_defaults(kind.into())), arms)
    }

    /// No force's range is longer.
    pub(crate) fn longest_range(state: &State) -> Millimetres {
        let weapons = state.unit_types().filter_map(UnitType::weapons).flatten().map(|weapon| weapon.range);
        let defined = state.all::<ArmsRow>().map(|(_, row)| row.0.range).chain(weapons);
        defined.fold(ArmsSpec::with_defaults(Id::WORLD.into()).range, Millimetres::max)
    }

    pub(crate) fn is_armed(self) -> bool {
        self.kill_time.is_some()
    }
}

/// How the forces of one kind fight. A kind needs no definition to fight with the defaults.
///
/// ```
/// use farfield_campaign::{ArmsSpec, Law};
/// use farfield_core::{Millimetres, Span};
/// let pikes = ArmsSpec::new("army").law(Law::Linear).kill_time(Span::from_hours(6)).range_m(50.0);
/// let carts = ArmsSpec::new("caravan").unarmed(true).breaks_at(0);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArmsSpec {
    /// A kind of force.
    id: Name,
    /// The mean time that one of its people takes to put one enemy out. Default: 10m.
    #[serde(default = "ArmsSpec::usual_kill_time")]
    kill_time: Span,
    /// It causes no losses, and starts no fight.
    unarmed: bool,
    /// The ground distance at which it meets an enemy, up to 1,000 km. Default: 200.
    #[serde(rename = "range_m", default = "declare::metres::<200>")]
    range: Millimetres,
    /// The percentage of losses at which it breaks: at 0 after one round, at 100 never. Default: 50.
    #[serde(default = "declare::number::<50>")]
    breaks_at: u32,
    /// With `square`, the default, everyone fires. With `linear` a side brings only as many to bear as it has enemies.
    #[serde(default)]
    law: Law,
}

content!(ArmsSpec, "arms", ArmsRow, "conflict.arms");

impl ArmsSpec {
    /// The defaults, for the kind with this name.
    pub fn new(kind: &str) -> ArmsSpec {
        ArmsSpec::with_defaults(kind.into())
    }

    fn with_defaults(id: Name) -> ArmsSpec {
        let kill_time = ArmsSpec::usual_kill_time();
        ArmsSpec {
            id,
            kill_time,
            unarmed: false,
            range: Millimetres(200_000),
            breaks_at: 50,
            law: Law::Square,
        }
    }

    const fn usual_kill_time() -> Span {
        Span::from_mins(10)
    }

    /// The ground distance within which it fires, up to 1,000 km. The default is 200 m.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API")]
    pub fn range_m(self, metres: f64) -> ArmsSpec {
        ArmsSpec { range: Millimetres::from_metres(metres), ..self }
    }

    setters! {
        /// The mean time that one of its people takes to put one enemy out. The default is 10 minutes.
        kill_time: Span,
        /// Whether it causes no losses, and starts no fight.
        unarmed: bool,
        /// The percentage of the strength that it came with at whose loss it breaks. At 0 it runs after
        /// the first round, and at 100 it fights to the last. The default is 50.
        breaks_at: u32,
        /// The law that its fire follows. The default is the square law.
        law: Law,
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        core::iter::empty()
    }

    fn check_form(&self) -> Outcome {
        let ArmsSpec { kill_time, range, breaks_at, .. } = *self;
        let timed = (Span(1)..=Span::MAX).contains(&kill_time);
        require!(timed, "malformed", "kill_time must be from 1ms to {}", Span::MAX);
        require!(range <= Weapon::MAX_RANGE, "malformed", "its range must be from 0 to 1000000 m");
        require!(breaks_at <= 100, "malformed", "breaks_at must be a percentage, not {breaks_at}");
        Ok(())
    }

    fn check_references(&self, _: &State) -> Outcome {
        Ok(())
    }
}
