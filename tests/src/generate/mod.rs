//! Scenarios from seeds. Each seed first picks a scale and a mix of commands, since a world that has
//! a little of everything seldom has enough of anything.

mod campaign;
mod ledger;
mod malformed;
mod plans;
mod region;
mod troops;

use farfield::{Point, Speed, Tick};

use crate::{
    dice::Dice,
    scenario::{Choice, Deed, Key, Mm, Scenario, Step},
};

const LIMIT: i64 = Point::LIMIT_MM;

/// The keys given out so far for one kind of record.
struct Keys {
    first: Key,
    count: u64,
}

impl Keys {
    fn from(first: Key) -> Keys {
        Keys { first, count: 0 }
    }

    fn fresh(&mut self) -> Key {
        self.count += 1;
        self.first + self.count - 1
    }

    fn any(&self, dice: &mut Dice) -> Key {
        self.first + dice.below(self.count)
    }

    fn some(&self, dice: &mut Dice) -> Option<Key> {
        (self.count > 0).then(|| self.any(dice))
    }
}

/// What a scenario may contain.
struct Mix {
    modelled: bool,
    /// Position reports and freezing, by which looking may change the world.
    meddling: bool,
    fleets: bool,
    profiles: bool,
    locations: bool,
    heights: bool,
    /// Speeds and radii out of all proportion.
    wild: bool,
    caps: bool,
    /// Few commands but those of observers, so that what reviews remember grows old.
    quiet: bool,
    /// Fights, armies and politics, which only a scenario with a region can have.
    campaign: bool,
}

type Maker = fn(&mut Author) -> Deed;

struct Author {
    dice: Dice,
    mix: Mix,
    /// The spawn radius, to which other lengths are scaled.
    band: u64,
    /// The time between reviews, to which other times are scaled.
    beat: u64,
    spread: u64,
    centres: Vec<Mm>,
    /// Every radius in use, and recent points, from which points exactly on a boundary are made.
    radii: Vec<u64>,
    recent: Vec<Mm>,
    /// Speeds given so far. Forces that share one and a route are indexed together.
    speeds: Vec<u64>,
    /// Where each observer was last put, and the step by which it walks.
    standing: Vec<Mm>,
    strides: Vec<Mm>,
    watchers: u64,
    focus: Key,
    /// Forces that have been pinned, and so are likely to be physical.
    pinned: Vec<Key>,
    timers: Vec<(Key, &'static str)>,
    forces: Keys,
    routes: Keys,
    profiles: Keys,
    kinds: Vec<&'static str>,
    region: region::Atlas,
}

impl Author {
    fn new(seed: u64) -> Author {
        let mut dice = Dice::new(seed, 0);
        let modelled = !dice.one_in(3);
        let mix = Mix {
            modelled,
            campaign: !modelled && Dice::new(seed, 300).one_in(2),
            meddling: dice.one_in(2),
            fleets: dice.one_in(2),
            profiles: dice.one_in(2),
            locations: dice.one_in(3),
            heights: dice.one_in(2),
            wild: dice.one_in(4),
            caps: dice.one_in(6),
            quiet: dice.one_in(3),
        };
        let band: u64 =
            dice.pick(&[3, 5_000, 100_000, 600_000, 600_000, 600_000, 30_000_000, 100_000_000_000]);
        let spread = (band * dice.pick(&[1, 2, 2, 4, 4, 12, 40])).min(LIMIT as u64);
        let origin = match dice.below(6) {
            0 => [dice.pick(&[-LIMIT, LIMIT]), dice.pick(&[0, LIMIT]), dice.pick(&[-LIMIT, LIMIT])],
            1 => [dice.around(LIMIT as u64), 0, dice.around(LIMIT as u64)],
            _ => [0; 3],
        };
        let apart = (spread * dice.pick(&[1, 5, 100])).min(LIMIT as u64);
        let mut centres = vec![origin];
        centres.extend(
            (0..dice.pick(&[0, 0, 1, 3])).map(|_| moved(origin, [dice.around(apart), 0, dice.around(apart)])),
        );
        let watchers = dice.pick(&[1, 1, 1, 2, 2, 3, 8, 24]);
        Author {
            mix,
            band,
            beat: dice.pick(&[1, 7, 250, 1_999, 2_000, 2_000, 2_000, 2_000, 61_003]),
            spread,
            centres,
            radii: vec![band],
            recent: vec![origin],
            speeds: vec![1_400],
            standing: vec![origin; watchers as usize],
            strides: vec![[0; 3]; watchers as usize],
            watchers,
            focus: 0,
            pinned: Vec::new(),
            timers: Vec::new(),
            forces: Keys::from(0),
            routes: Keys::from(1_000),
            profiles: Keys::from(5_000),
            kinds: farfield::standard_kinds().collect(),
            region: region::Atlas::new(),
            dice,
        }
    }

    fn maybe<T>(&mut self, one_in: u64, make: impl FnOnce(&mut Author) -> T) -> Option<T> {
        self.dice.one_in(one_in).then(|| make(self))
    }

    fn several<T>(&mut self, least: u64, most: u64, mut make: impl FnMut(&mut Author) -> T) -> Vec<T> {
        (0..self.dice.between(least, most)).map(|_| make(self)).collect()
    }

    fn near(&mut self, centre: Mm, reach: u64) -> Mm {
        let height = if self.mix.heights { self.dice.around(reach.min(self.band)) } else { 0 };
        moved(centre, [self.dice.around(reach), height, self.dice.around(reach)])
    }

    /// A point at `radius` from `centre`, or a millimetre either side of that.
    fn on_boundary(&mut self, centre: Mm, radius: u64) -> Mm {
        let (radius, error) = (radius as i64 * self.dice.pick(&[-1, 1]), self.dice.pick(&[-1, 0, 0, 1]));
        let slanted = [radius / 5 * 3 + error, 0, radius / 5 * 4];
        let step = [[radius + error, 0, 0], [0, 0, radius + error], slanted, [0, radius + error, 0]];
        moved(centre, self.dice.pick(&step[..3 + usize::from(self.mix.heights)]))
    }

    fn point(&mut self) -> Mm {
        let centre = self.dice.pick(&self.centres);
        let known = match self.dice.one_in(2) {
            true => self.dice.pick(&self.recent),
            false => self.dice.pick(&self.standing),
        };
        let point = match self.dice.below(16) {
            0 => known,
            1..=3 => {
                let radius = self.dice.pick(&self.radii);
                self.on_boundary(known, radius)
            }
            4 => self.near(known, self.band / 10),
            5 => self.near(centre, self.spread).map(|mm| mm / 500_000 * 500_000),
            6 if self.mix.wild && self.dice.one_in(4) => self.near([0; 3], LIMIT as u64),
            _ => self.near(centre, self.spread),
        };
        self.recent.push(point);
        self.recent.drain(..self.recent.len().saturating_sub(12));
        point
    }

    /// Mostly one that crosses a band in some reviews.
    fn speed(&mut self) -> u64 {
        let speed = match self.dice.below(16) {
            0 => 0,
            1 => self.dice.pick(&[1, 999, 1_000, 1_400, 11_000]),
            8.. => self.dice.pick(&self.speeds[..self.speeds.len().min(3)]),
            2 | 3 if self.mix.wild => self.dice.pick(&[300_000, 40_000_000, u64::MAX]),
            _ => {
                let reviews = self.dice.pick(&[1, 5, 20, 20, 100]);
                self.band * self.dice.between(500, 2_000) / (self.beat * reviews)
            }
        };
        self.speeds.push(speed.min(Speed::MAX.0.into()));
        speed.min(Speed::MAX.0.into())
    }

    fn span(&mut self) -> u64 {
        let beats = self.dice.pick(&[0, 1, 3, 15, 15, 40]);
        (self.beat * beats + self.dice.pick(&[0, 1, 1, 1, 2])).saturating_sub(1)
    }

    fn radius(&mut self, usual: u64) -> u64 {
        let radius = match self.dice.below(12) {
            0 => self.dice.pick(&[0, 1]),
            1 if self.mix.wild => self.dice.pick(&[usual * 1_000, u64::MAX]),
            1..=4 => self.dice.between(usual / 3, usual * 3),
            _ => usual,
        };
        self.radii.push(radius.min(4 * LIMIT as u64));
        radius.min(4 * LIMIT as u64)
    }

    fn location(&mut self) -> Option<Key> {
        (self.mix.locations && self.dice.one_in(3)).then(|| self.dice.pick(&[7_000, 7_006]))
    }

    fn presence_setting(&mut self, which: u64) -> Choice {
        match which {
            0 => ("agent_budget", self.dice.pick(&[0, 3, 8, 8, 20, 20, 60, 60, 5_000])),
            1 => ("spawn_m", self.radius(self.band)),
            2 => ("despawn_m", self.radius(self.band * 3 / 2)),
            3 => ("dwell", self.span()),
            4 => ("sight_m", self.radius(self.band / 2)),
            5 => {
                let share = self.dice.pick(&[2, 12]);
                ("reach_m", self.radius(self.band / share))
            }
            6 => ("review_every", self.dice.pick(&[self.beat, self.beat * 3 + 1, self.beat.div_ceil(2)])),
            _ => ("hold_reviews", self.dice.one_in(3).into()),
        }
    }

    fn cap(&mut self) -> Choice {
        let (key, least, most) = self.dice.pick(&[
            ("max_forces", 0, 30),
            ("max_forces", 0, 30),
            ("max_fleet", 0, 4),
            ("max_data_bytes", 0, 8),
            ("max_observers", 0, 3),
            ("max_pins", 0, 2),
            ("max_profiles", 0, 3),
            ("max_records", 4, 60),
            ("max_jobs", 1, 20),
            ("max_presence_jobs", 1, 3),
            ("max_jobs_per_record", 1, 3),
            ("max_jobs_per_tick", 1, 4),
            ("max_undrained_facts", 1, 5),
            ("history_kb", 0, 2),
        ]);
        (key, self.dice.between(least, most))
    }

    fn settings(&mut self) -> Vec<Choice> {
        let mut settings: Vec<_> = (0..6).map(|which| self.presence_setting(which)).collect();
        settings[2].1 = settings[2].1.max(settings[1].1);
        settings.extend([("review_every", self.beat), ("max_forces", 1_000)]);
        settings.push(("day_length", (self.beat * self.dice.pick(&[7, 40, 300])).max(1_000)));
        if !self.mix.modelled {
            settings.extend([("search_m", self.radius(self.band / 4)), ("search_time", self.span())]);
            settings.extend([
                ("gate_m", self.radius(self.band)),
                ("trader_rest", self.span().max(self.beat).max(1_000)),
            ]);
        }
        if self.mix.campaign {
            settings.extend(self.campaign_settings());
        }
        if self.mix.caps {
            settings.extend(self.several(0, 2, Author::cap));
        }
        settings
    }

    fn set(&mut self) -> Deed {
        Deed::Set(self.several(1, 2, |author| match author.dice.below(14) {
            8.. if author.mix.caps => author.cap(),
            which => author.presence_setting(which % 8),
        }))
    }

    /// Each maker as many times as its weight in this scenario.
    fn makers(&mut self) -> Vec<Maker> {
        let region = if self.mix.modelled { &[][..] } else { region::MAKERS };
        let campaign = if self.mix.campaign { campaign::MAKERS } else { &[] };
        let mut makers: Vec<Maker> = vec![Author::observe];
        for &(weight, maker) in ledger::MAKERS.iter().chain(region).chain(campaign) {
            let times = self.dice.pick(if self.mix.quiet { &[0, 0, 0, 1] } else { &[0, 1, 1, 4] });
            makers.extend(std::iter::repeat_n(maker, weight * times));
        }
        makers.extend(std::iter::repeat_n(Author::walk as Maker, self.dice.pick(&[0, 10, 60])));
        makers
    }

    /// The tick of the next command, often on a review or next to one.
    fn after(&mut self, tick: u64, pace: u64) -> u64 {
        let review = (tick / self.beat + 1 + self.dice.below(pace)) * self.beat;
        match self.dice.below(100) {
            0 => tick + self.beat * self.dice.pick(&[100, 300, 300, 1_000, 3_000, 10_000_000]),
            1..25 => tick,
            25..30 => tick + 1,
            30..55 => review + self.dice.pick(&[0, 1, 1, 2]) - 1,
            _ => tick + self.dice.below(2 * pace * self.beat),
        }
    }

    /// The opposite corner of the world, if all that happens keeps well away from it.
    fn far(&self) -> Option<Mm> {
        let far = self.centres[0].map(|mm| if mm > 0 { -LIMIT / 2 } else { LIMIT / 2 });
        (!self.mix.wild && !self.mix.caps && self.band <= 600_000).then_some([far[0], 0, far[2]])
    }
}

fn moved(point: Mm, by: Mm) -> Mm {
    [0, 1, 2].map(|axis| (point[axis] + by[axis]).clamp(-LIMIT, LIMIT))
}

impl Scenario {
    /// The scenario that a seed stands for.
    pub fn from_seed(seed: u64) -> Scenario {
        let mut author = Author::new(seed);
        let (mut settings, makers) = (author.settings(), author.makers());
        settings.extend((seed % 3 == 1).then_some(("agent_reserve", 1 + seed % 13)));
        settings.extend((seed % 4 == 2).then_some(("agents_per_observer", 3 + seed % 17)));
        let last = Tick::MAX.0 - author.beat * 200;
        let mut tick = author.dice.pick(&[0, 0, 0, 0, 0, 12_345, (1 << 32) - 9_000, 1 << 44, last]);
        let mut steps = vec![Step { tick, source: 0, deed: author.opening() }];
        steps.extend(author.several(0, author.watchers, |author| Step {
            tick,
            source: 0,
            deed: author.observe(),
        }));
        let pace = author.dice.pick(&[1, 1, 4, 15, 50]);
        for _ in 0..author.dice.pick(&[3, 20, 60, 60, 150, 300]) {
            tick = author.after(tick, pace);
            let (source, maker) = (author.dice.pick(&[0, 0, 0, 0, 1, 9]), author.dice.pick(&makers));
            steps.push(Step { tick, source, deed: maker(&mut author) });
        }
        steps.sort_by_key(|step| (step.tick, step.source));
        let (modelled, far) = (author.mix.modelled, author.far());
        let mut scenario = Scenario { seed, settings, steps, until: 0, modelled, far };
        scenario.end_at((tick + author.beat * author.dice.pick(&[2, 50, 400])).min(Tick::MAX.0));
        scenario
    }
}
