//! The time of day.

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Settings, State,
    mechanic::{Setting, Unit},
};

pub(super) const DAY: Span = Span::from_days(1);

static STORED: [Setting; 2] = [
    Setting::new("ff_clock_starts", Unit::TimeOfDay, 0, "What the clock shows at tick 0"),
    Setting::new("ff_day_length", Unit::Time, DAY.0, "How long the clock takes to go round").at_least(1_000),
];
pub(super) static CLOCK_STARTS: Setting = STORED[0].plain();
pub(super) static DAY_LENGTH: Setting = STORED[1].plain();

impl Settings {
    /// What the clock shows at tick 0, and how long it takes to go round. The defaults are midnight and a day.
    #[must_use]
    pub fn clock(self, (hour, minute): (u8, u8), day_length: Span) -> Settings {
        self.set(STORED[0].key(), format_args!("{hour:02}:{minute:02}")).set(STORED[1].key(), day_length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    starts: Span,
    day: Span,
}

impl Clock {
    pub(super) fn of(state: &State) -> Clock {
        Clock { starts: Span(state.setting(&CLOCK_STARTS)), day: Span(state.setting(&DAY_LENGTH)) }
    }

    /// The first tick from `from` on at which it comes to this time of day.
    #[inline]
    pub(super) fn next(self, time: Span, from: Tick) -> Tick {
        let (ahead, day) = ((time.0 + DAY.0 - self.starts.0) % DAY.0, self.day.0);
        let first = match day == DAY.0 {
            true => ahead,
            false => (u128::from(ahead) * u128::from(day)).div_ceil(DAY.0.into()) as u64,
        };
        let since = from.0 % day;
        from + Span(if first >= since { (first - since) % day } else { first + day - since })
    }

    /// The time since midnight that it shows.
    pub(super) fn at(self, tick: Tick) -> Span {
        let gone = u128::from(tick.0 % self.day.0) * u128::from(DAY.0) / u128::from(self.day.0);
        Span((gone as u64 + self.starts.0) % DAY.0)
    }
}
