//! Settings: each is a key with a unit, a range and a default that never changes.

use alloc::{
    collections::BTreeMap,
    string::{String, ToString},
};
use core::fmt::Display;

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use super::{
    state::State,
    table::{Layer, Record, Role},
};
use crate::{Id, Millimetres, Refusal, codec::code};

/// What a setting's number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Written as a whole number.
    Count,
    /// Written in metres and held in millimetres.
    Length,
    /// Written with a unit, as in `30s`, and held in ticks.
    Time,
    /// Written as `true` or `false` and held as 1 or 0.
    Flag,
    /// Written as `HH:MM` and held as the milliseconds since midnight.
    TimeOfDay,
}

/// The declaration of one setting.
#[derive(Debug, PartialEq, Eq)]
pub struct Setting {
    key: &'static str,
    about: &'static str,
    id: Id,
    layer: Layer,
    unit: Unit,
    default: u64,
    range: (u64, u64),
    /// The same under its stored key, if this is the plain word for that.
    prefixed: Option<&'static Setting>,
}

impl Setting {
    /// A setting of the world layer that may take any value of its unit.
    pub const fn new(key: &'static str, unit: Unit, default: u64, about: &'static str) -> Setting {
        let most = match unit {
            Unit::Count => u32::MAX as u64,
            Unit::Length => 4 * crate::Point::LIMIT_MM as u64,
            Unit::Time => Span::MAX.0,
            Unit::Flag => 1,
            Unit::TimeOfDay => Span::from_mins(24 * 60 - 1).0,
        };
        Setting {
            key,
            about,
            id: Id(code(key) as u64),
            layer: Layer::World,
            unit,
            default,
            range: (0, most),
            prefixed: None,
        }
    }

    /// A setting of ours as users write it.
    pub(crate) const fn plain(&'static self) -> Setting {
        Setting { key: super::names::plain(self.key), prefixed: Some(self), ..*self }
    }

    /// The same under the key that it is stored with.
    pub(crate) fn stored(&self) -> &Setting {
        self.prefixed.unwrap_or(self)
    }

    /// Moves it to the presence layer.
    #[must_use]
    pub const fn of_presence(self) -> Setting {
        Setting { layer: Layer::Presence, ..self }
    }

    /// Sets the least that it may be.
    #[must_use]
    pub const fn at_least(self, least: u64) -> Setting {
        Setting { range: (least, self.range.1), ..self }
    }

    /// Sets the most that it may be.
    #[must_use]
    pub const fn at_most(self, most: u64) -> Setting {
        Setting { range: (self.range.0, most), ..self }
    }

    /// The key that hosts and scenarios use.
    pub const fn key(&self) -> &'static str {
        self.key
    }

    /// What it does, in a line.
    pub const fn about(&self) -> &'static str {
        self.about
    }

    /// Which checksums cover it.
    pub const fn layer(&self) -> Layer {
        self.layer
    }

    /// What its number counts.
    pub const fn unit(&self) -> Unit {
        self.unit
    }

    /// Its value where none is set.
    pub const fn default_value(&self) -> u64 {
        self.default
    }

    pub(crate) const fn id(&self) -> Id {
        self.id
    }

    /// What its value is filed under, and the key that is kept with it, when it is given by this key.
    pub(crate) fn filed<'k>(&'static self, key: &'k str) -> (Id, &'k str) {
        if self == &OF_POOL { (Id::named(key), key) } else { (self.id, self.stored().key) }
    }

    /// A value as a person writes it.
    pub fn format(&self, value: u64) -> String {
        match self.unit {
            Unit::Count => value.to_string(),
            Unit::Length => Millimetres(value).metres().to_string(),
            Unit::Time => Span(value).to_string(),
            Unit::Flag => (value != 0).to_string(),
            Unit::TimeOfDay => alloc::format!("{:02}:{:02}", value / 3_600_000, value / 60_000 % 60),
        }
    }

    /// Reads a value as a person writes it.
    pub fn parse(&self, text: &str) -> Result<u64, Refusal> {
        let (value, form) = match self.unit {
            Unit::Count => (text.parse().ok(), "a whole number"),
            Unit::Length => (text.parse().ok().map(|metres| Millimetres::from_metres(metres).0), "metres"),
            Unit::Time => (text.parse::<Span>().ok().map(|span| span.0), "a time with a unit"),
            Unit::Flag => (text.parse::<bool>().ok().map(u64::from), "a flag"),
            Unit::TimeOfDay => (
                time_of_day(text)
                    .map(|(hour, minute)| Span::from_mins(u64::from(hour) * 60 + u64::from(minute)).0),
                "a time of day",
            ),
        };
        value.filter(|&value| self.allows(value)).ok_or_else(|| {
            let (key, least, most) = (self.key, self.format(self.range.0), self.format(self.range.1));
            Refusal::malformed(format_args!(
                "setting {key} takes {form} from {least} to {most}, not {text:.64}"
            ))
        })
    }

    fn allows(&self, value: u64) -> bool {
        (self.range.0..=self.range.1).contains(&value)
    }
}

/// Reads the hour and the minute of a time of day, such as `06:00` or `6:00`.
pub fn time_of_day(text: &str) -> Option<(u8, u8)> {
    let (hour, minute) =
        text.split_once(':').filter(|(hour, minute)| hour.len() <= 2 && minute.len() == 2)?;
    let number = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+'));
    number(hour).zip(number(minute)).filter(|&(hour, minute)| hour < 24 && minute < 60)
}

/// Values for some settings, checked when a world is made or a `set` command is submitted.
///
/// ```
/// use farfield_core::{Settings, Span};
/// let settings = Settings::default().agent_budget(40).dwell(Span::from_secs(10)).set("spawn_m", 450);
/// assert_eq!(settings.get("dwell"), Some("10s"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// Gives any setting a value, written as in a scenario.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Display) -> Settings {
        self.0.insert(key.into(), value.to_string());
        self
    }

    /// The value given for a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Each key and value given, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

/// A setting that is not at its default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Chosen<const PRESENCE: bool> {
    pub(crate) key: String,
    pub(crate) value: u64,
}

impl<const PRESENCE: bool> Record for Chosen<PRESENCE> {
    const FAMILY: &'static str = if PRESENCE { "world.presence_setting" } else { "world.setting" };
    const LAYER: Layer = if PRESENCE { Layer::Presence } else { Layer::World };
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let known = state.mechanics().setting(&self.key);
        let (_, setting) = known.ok_or_else(|| super::registry::unregistered("setting", &self.key))?;
        let chosen = setting.allows(self.value) && self.value != setting.default;
        let sound = chosen && setting.filed(&self.key).0 == id && setting.layer == Self::LAYER;
        crate::require!(sound, "malformed", "{:?} is not a setting that can be {}", self.key, self.value);
        Ok(())
    }
}

impl State {
    /// The value of a setting, in its [`Unit`].
    #[inline]
    pub fn setting(&self, setting: &Setting) -> u64 {
        let chosen = match setting.layer {
            Layer::World => self.get::<Chosen<false>>(setting.id).map(|chosen| chosen.value),
            Layer::Presence => self.get::<Chosen<true>>(setting.id).map(|chosen| chosen.value),
        };
        chosen.unwrap_or(setting.default)
    }

    /// Every setting with its present value.
    pub fn settings(&self) -> Settings {
        let add =
            |all: Settings, setting: &Setting| all.set(setting.key, setting.format(self.setting(setting)));
        let pools = self.all::<Chosen<true>>().filter(|(_, it)| it.key.starts_with(OF_POOL.key));
        let pools = pools.fold(Settings::default(), |all, (_, it)| all.set(&it.key, it.value));
        self.mechanics().settings().fold(pools, add)
    }

    /// The value that a key of [`OF_POOL`] has been given, if any.
    pub(crate) fn chosen(&self, key: &str) -> Option<u64> {
        self.get::<Chosen<true>>(Id::named(key)).map(|chosen| chosen.value)
    }

    /// Refuses to let a collection that holds `count` grow by one past the cap that `setting` puts on it.
    pub fn room_for_one(&self, count: usize, setting: &Setting) -> Result<(), Refusal> {
        has_room(count as u64, self.setting(setting), setting)
    }
}

#[inline]
pub(crate) fn has_room(count: u64, cap: u64, setting: &Setting) -> Result<(), Refusal> {
    crate::require!(
        count < cap,
        "cap_reached",
        "the cap of {cap} is reached; raise the setting {}",
        setting.key
    );
    Ok(())
}

const fn cap(key: &'static str, default: u64, about: &'static str) -> Setting {
    Setting::new(key, Unit::Count, default, about).at_least(1)
}

/// It stands for each key that is this and a pool's id. Its default is no value that it can be given.
pub(crate) static OF_POOL: Setting =
    Setting::new("pool.", Unit::Count, u64::MAX, "The agent budget of one pool").of_presence();

pub(crate) static MAX_RECORDS: Setting =
    cap("max_records", 1 << 25, "Records in any one family of the world");
pub(crate) static MAX_JOBS: Setting =
    cap("max_jobs", 1 << 25, "Pending world jobs, past which timers and custom jobs are refused");
pub(crate) static MAX_PRESENCE_JOBS: Setting =
    cap("max_presence_jobs", 1 << 22, "Pending jobs of presence, past which custom ones are refused")
        .of_presence();
pub(crate) static MAX_JOBS_PER_RECORD: Setting =
    cap("max_jobs_per_record", 256, "Timers on one record, and its jobs of each custom mechanic");
pub(crate) static MAX_JOBS_PER_TICK: Setting =
    cap("max_jobs_per_tick", 1 << 21, "Jobs that one tick's jobs may add to that same tick");
pub(crate) static MAX_COMMANDS: Setting = cap("max_commands", 1 << 21, "Commands submitted and not yet run");
pub(crate) static MAX_UNDRAINED_FACTS: Setting =
    cap("max_undrained_facts", 1 << 23, "Facts not yet drained, at which advancing waits").of_presence();
pub(crate) static HISTORY_KB: Setting = Setting::new(
    "history_kb",
    Unit::Count,
    1 << 16,
    "KiB of drained history that each layer keeps in memory",
)
.of_presence();

pub(crate) static KERNEL_SETTINGS: [&Setting; 8] = [
    &MAX_RECORDS,
    &MAX_JOBS,
    &MAX_PRESENCE_JOBS,
    &MAX_JOBS_PER_RECORD,
    &MAX_JOBS_PER_TICK,
    &MAX_COMMANDS,
    &MAX_UNDRAINED_FACTS,
    &HISTORY_KB,
];

/// The kernel's own settings, which every job consults.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Caps {
    pub(crate) records: u64,
    pub(crate) jobs: [u64; 2],
    pub(crate) jobs_per_record: u64,
    pub(crate) jobs_per_tick: u64,
    pub(crate) commands: u64,
    pub(crate) undrained_facts: u64,
    pub(crate) history_bytes: u64,
}

impl Caps {
    /// No caps at all.
    pub(crate) const LIFTED: Caps = {
        const ANY: u64 = u64::MAX;
        Caps {
            records: ANY,
            jobs: [ANY; 2],
            jobs_per_record: ANY,
            jobs_per_tick: ANY,
            commands: ANY,
            undrained_facts: ANY,
            history_bytes: ANY,
        }
    };
    pub(crate) fn of(state: &State) -> Caps {
        Caps {
            records: state.setting(&MAX_RECORDS),
            jobs: [state.setting(&MAX_JOBS), state.setting(&MAX_PRESENCE_JOBS)],
            jobs_per_record: state.setting(&MAX_JOBS_PER_RECORD),
            jobs_per_tick: state.setting(&MAX_JOBS_PER_TICK),
            commands: state.setting(&MAX_COMMANDS),
            undrained_facts: state.setting(&MAX_UNDRAINED_FACTS),
            history_bytes: state.setting(&HISTORY_KB).saturating_mul(1024),
        }
    }
}
