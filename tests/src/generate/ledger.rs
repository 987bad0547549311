//! Random definitions and commands for forces, routes, observers and presence.

use super::{Author, Maker, moved};
use crate::scenario::{
    Change, Deed, Def, ForceDef, Key, KindDef, Load, ProfileDef, RouteDef, Sighting, Start, Task, Word,
};

/// Each way to make a command, with its usual weight.
pub(super) const MAKERS: &[(usize, Maker)] = &[
    (10, Author::observe),
    (2, |author| Deed::Unobserve(author.dice.below(author.watchers))),
    (3, Author::newcomers),
    (8, |author| Deed::Order(author.force(), author.task())),
    (5, |author| {
        let route = author.routes.some(&mut author.dice);
        Deed::Order(author.force(), author.plan(route, true))
    }),
    (2, |author| Deed::Casualties(author.force(), author.dice.pick(&[0, 1, 1, 2, 5, u32::MAX]))),
    (2, |author| Deed::Reinforce(author.force(), author.dice.pick(&[0, 1, 1, 2, 5, 30, 30, u32::MAX]))),
    (5, Author::update),
    (3, |author| Deed::Place(author.force_or_fleet(), author.point(), author.location())),
    (6, |author| Deed::Report(author.word())),
    (3, |author| Deed::Frame(author.several(0, 3, Author::sighting), author.several(0, 6, Author::word))),
    (2, |author| Deed::SpawnFailed(author.actor(), author.token())),
    (4, Author::pin),
    (3, Author::unpin),
    (1, |_| Deed::Restage),
    (1, |author| Deed::StandbyClear(author.location())),
    (3, Author::set),
    (1, |author| Deed::Remove(author.force())),
    (1, |author| Deed::Remove(author.routes.any(&mut author.dice))),
    (2, |author| author.timer(|author| author.force().min(999))),
    (2, Author::cancel_timer),
    (1, Author::malformed),
];

const OWNERS: [&str; 4] = ["quest", "quest", "quest", "camera"];
const TIMERS: [&str; 2] = ["reload", "think"];

impl Author {
    /// Commands come in runs about one force, and now and then name none.
    pub(super) fn force(&mut self) -> Key {
        if self.dice.one_in(40) {
            return self.dice.pick(&[999, 1_000]);
        }
        if self.dice.one_in(2) {
            self.focus = self.forces.any(&mut self.dice);
        }
        self.focus
    }

    /// A force that is more likely than most to be on stage.
    fn actor(&mut self) -> Key {
        if self.pinned.is_empty() || self.dice.one_in(3) {
            return self.force();
        }
        self.focus = self.dice.pick(&self.pinned);
        self.focus
    }

    fn pin(&mut self) -> Deed {
        let force = self.force();
        self.pinned.push(force);
        Deed::Pin(force, self.dice.pick(&OWNERS))
    }

    fn unpin(&mut self) -> Deed {
        let force = self.actor();
        self.pinned.retain(|&pinned| pinned != force);
        Deed::Unpin(force, self.dice.pick(&OWNERS))
    }

    fn fleet(&mut self) -> Key {
        if !self.mix.modelled && self.dice.one_in(4) {
            self.dice.below(3)
        } else {
            6_000 + self.dice.below(6)
        }
    }

    pub(super) fn force_or_fleet(&mut self) -> Key {
        if self.mix.fleets && self.dice.one_in(4) { self.fleet() } else { self.force() }
    }

    pub(super) fn timer(&mut self, record: fn(&mut Author) -> Key) -> Deed {
        let every = self.maybe(2, |author| author.span() + author.beat);
        let (record, timer) = (record(self), self.dice.pick(&TIMERS));
        self.timers.push((record, timer));
        Deed::Timer(record, timer, self.span(), every)
    }

    fn cancel_timer(&mut self) -> Deed {
        let (record, timer) = self.timers.pop().unwrap_or_else(|| (self.force(), TIMERS[0]));
        Deed::CancelTimer(record, timer)
    }

    fn route_def(&mut self) -> Def {
        let most = self.dice.pick(&[2, 4, 4, 8, 70]);
        let mut last = self.point();
        let stride = self.dice.pick(&[None, None, Some(self.band / 3 + 1)]);
        let points = self.several(1, most, |author| {
            last = match stride {
                _ if author.dice.one_in(10) => last,
                Some(stride) => author.near(last, stride),
                None => author.point(),
            };
            last
        });
        let (key, location) = (self.routes.fresh(), self.location());
        Def::Route(RouteDef { key, location, points, looped: !self.dice.one_in(3) })
    }

    fn profile_def(&mut self) -> Def {
        let (key, spawn) = (self.profiles.fresh(), self.radius(self.band));
        if self.mix.meddling && self.dice.one_in(2) {
            let (spawn, despawn, dwell) = (Some(spawn), Some(spawn), Some(0));
            let standby =
                ProfileDef { key, spawn, despawn, dwell, unbudgeted: true, spherical: true, freeze: true };
            return Def::Profile(standby);
        }
        Def::Profile(ProfileDef {
            key,
            spawn: self.maybe(2, |_| spawn),
            despawn: self.maybe(2, |author| author.radius(author.band * 2).max(spawn)),
            dwell: self.maybe(2, Author::span),
            unbudgeted: self.dice.one_in(3),
            spherical: self.dice.one_in(3),
            freeze: self.mix.meddling && self.dice.one_in(3),
        })
    }

    fn kind_def(&mut self) -> Def {
        let name = self.dice.pick(&["ship", "army", "patrol", "garrison"]);
        self.kinds.push(name);
        let (speed, rank) = (self.speed(), self.dice.pick(&[0, 10, 35, 255]));
        let (patrols, eliminate_when_reached) = (!self.dice.one_in(3), self.dice.one_in(3));
        Def::Kind(KindDef { name, speed, rank, patrols, eliminate_when_reached })
    }

    fn importance(&mut self) -> i32 {
        self.dice.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 2, -1, i32::MAX, i32::MIN])
    }

    fn data(&mut self) -> Vec<u8> {
        self.several(0, 6, |author| author.dice.word() as u8)
    }

    /// A force that any world with room accepts, so that one slip does not refuse a whole crowd.
    pub(super) fn force_def(&mut self) -> ForceDef {
        let route = self.routes.some(&mut self.dice).filter(|_| !self.dice.one_in(3));
        let start = match route {
            Some(route) => Start::Route(route, self.dice.pick(&[0, 1, 20]) * self.dice.below(self.spread)),
            None => Start::At(self.point()),
        };
        let task = match (self.dice.below(16), route) {
            (0, _) => Some(Task::Hold),
            (1 | 2, Some(route)) => Some(Task::Patrol(route)),
            (1..=4, _) => Some(Task::MoveTo(self.point())),
            (5, _) => Some(Task::Return),
            (6, _) if !self.mix.modelled => Some(Task::Search(self.point())),
            (7..=9, _) => Some(self.plan(route, false)),
            _ => None,
        };
        ForceDef {
            key: self.forces.fresh(),
            kind: self.dice.pick(&self.kinds),
            strength: self.dice.pick(&[1, 1, 2, 3, 4, 4, 4, 7, 12, 70]),
            start,
            location: self.location().filter(|_| route.is_none()),
            task,
            speed: (!self.dice.one_in(5)).then(|| self.speed()),
            importance: self.importance(),
            announce: route.is_none() && self.dice.one_in(3),
            eliminate_when_reached: if self.mix.meddling {
                self.maybe(3, |a| a.dice.one_in(2))
            } else {
                Some(false)
            },
            home: self.maybe(8, Author::point),
            profile: self.profiles.some(&mut self.dice).filter(|_| self.dice.one_in(2)),
            fleet: (self.mix.fleets && self.dice.one_in(2)).then(|| 6_000 + self.dice.below(6)),
            load: Load {
                data: self.maybe(12, Author::data).unwrap_or_default(),
                heading: self.dice.pick(&[0, 0, 0, 90, 359]),
                radio: self.maybe(12, |author| author.dice.one_in(2)),
                ..Load::default()
            },
        }
    }

    pub(super) fn opening(&mut self) -> Deed {
        let mut defs = self.several(0, 5, Author::route_def);
        defs.extend(self.maybe(3, Author::kind_def));
        if self.mix.profiles {
            defs.extend(self.several(1, 3, Author::profile_def));
        }
        if !self.mix.modelled {
            defs.extend(self.region());
        }
        let most = if self.mix.caps { 8 } else { self.dice.pick(&[2, 6, 6, 20, 20, 50, 200]) };
        defs.extend(self.several(most / 2, most, |author| Def::Force(author.force_def().into())));
        if self.mix.campaign {
            defs.extend(self.campaign());
        }
        Deed::Define(defs)
    }

    /// A small batch, which may well be refused.
    fn newcomers(&mut self) -> Deed {
        let mut defs = Vec::from_iter(self.maybe(4, Author::route_def));
        defs.extend(self.maybe(12, Author::kind_def));
        if self.mix.profiles {
            defs.extend(self.maybe(12, Author::profile_def));
        }
        defs.extend(self.several(0, 3, |author| {
            let mut def = author.force_def();
            match author.dice.below(24) {
                0 => def.key = author.force(),
                1 => def.kind = "unheard-of",
                2 => def.start = Start::Route(1_999, 0),
                3 => def.location = Some(7_000),
                4 => def.profile = Some(5_999),
                5..9 => def.task = Some(author.task()),
                9..16 => def.announce = true,
                16 if author.mix.fleets => def.fleet = Some(author.fleet()),
                _ => {}
            }
            Def::Force(def.into())
        }));
        Deed::Define(defs)
    }

    fn task(&mut self) -> Task {
        match self.dice.below(if self.mix.modelled { 9 } else { 16 }) {
            0 => Task::Hold,
            1..=3 => Task::Patrol(self.routes.any(&mut self.dice)),
            4..=6 => Task::MoveTo(self.point()),
            7 | 8 => Task::Return,
            9 | 10 => Task::Search(self.point()),
            11 | 12 => Task::DriveTo(self.point()),
            13 => Task::DriveAndSearch(self.point()),
            14 => Task::DriveHome,
            _ => Task::Visit(self.settlement()),
        }
    }

    fn update(&mut self) -> Deed {
        let profile =
            |author: &mut Author| author.profiles.some(&mut author.dice).filter(|_| !author.dice.one_in(4));
        let fleet = |author: &mut Author| (!author.dice.one_in(3)).then(|| author.fleet());
        let change = Change {
            importance: self.maybe(3, Author::importance),
            speed: self.maybe(3, Author::speed),
            profile: self.maybe(3, profile),
            fleet: self.maybe(3, fleet).filter(|_| self.mix.fleets),
            data: self.maybe(10, Author::data),
        };
        Deed::Update(self.force_or_fleet(), change)
    }

    fn sighting(&mut self) -> Sighting {
        let observer = self.dice.below(self.watchers);
        let last = self.standing[observer as usize];
        let start = match self.dice.below(12) {
            8..11 if self.mix.quiet => Start::Route(self.routes.any(&mut self.dice), self.speed()),
            0 | 1 => Start::Route(self.routes.any(&mut self.dice), self.speed()),
            2 if !self.mix.modelled => Start::Settlement(self.settlement()),
            3 => Start::At(self.on_boundary(last, 50_000)),
            4..=7 => Start::At(self.near(last, self.band.min(600_000) / 20 + 1)),
            _ => Start::At(self.point()),
        };
        if let Start::At(at) = start {
            self.standing[observer as usize] = at;
        }
        Sighting { observer, start, location: self.location().filter(|_| self.dice.one_in(2)) }
    }

    pub(super) fn observe(&mut self) -> Deed {
        Deed::Observe(self.sighting())
    }

    /// Each observer takes a step, mostly the same as its last and too short to call a review.
    pub(super) fn walk(&mut self) -> Deed {
        let walkers = 0..self.watchers.div_ceil(2) as usize;
        let step = |observer: usize| {
            if self.strides[observer] == [0; 3] || self.dice.one_in(30) {
                let reach = (self.band / self.dice.pick(&[3, 20, 100]) + 1).min(35_000);
                self.strides[observer] = self.near([0; 3], reach);
            }
            self.standing[observer] = moved(self.standing[observer], self.strides[observer]);
            Sighting { observer: observer as Key, start: Start::At(self.standing[observer]), location: None }
        };
        Deed::Frame(walkers.map(step).collect(), Vec::new())
    }

    fn token(&mut self) -> Option<u32> {
        self.maybe(5, |author| author.dice.below(3) as u32)
    }

    fn word(&mut self) -> Word {
        let moves = self.mix.meddling;
        Word {
            force: self.actor(),
            token: self.token(),
            at: (moves && !self.dice.one_in(3)).then(|| self.point()),
            heading: self.maybe(4, |author| author.dice.below(360) as u16),
            next_point: self.maybe(6, |author| author.dice.below(4) as u32).filter(|_| moves),
            arrived: moves && self.dice.one_in(8),
            in_combat: self.maybe(4, |author| author.dice.one_in(2)),
            has_player: self.maybe(8, |author| author.dice.one_in(2)),
        }
    }
}
