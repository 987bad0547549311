//! A scenario as the engine's commands, and as text for a person.

use std::fmt::{self, Write};

use farfield::{
    Command, ForceSpec, Frame, KindSpec, Observe, Order, Place, Point, ProfileSpec, Records, Report,
    RouteSpec, Settings, Span, Spot, Tick, Timer, Update, Value,
};

use crate::scenario::{
    Change, Choice, Deed, Def, ForceDef, Leg, ProfileDef, Scenario, Sighting, Start, Step, Task, Word, name,
};

/// Calls a builder's method if there is a value for it.
pub(crate) trait Given: Sized {
    fn given<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<B> Given for B {}

fn metres(mm: u64) -> f64 {
    mm as f64 / 1000.0
}

pub(crate) fn settings(choices: &[Choice]) -> Settings {
    choices.iter().fold(Settings::default(), |settings, &(key, value)| match key {
        "dwell" | "review_every" | "search_time" | "trader_rest" => settings.set(key, Span(value)),
        "fight_round" | "rout_time" | "season" | "day_length" => settings.set(key, Span(value)),
        "hold_reviews" => settings.hold_reviews(value != 0),
        _ if key.ends_with("_m") => settings.set(key, metres(value)),
        _ => settings.set(key, value),
    })
}

fn steps(leg: Leg) -> Vec<farfield::Step> {
    use farfield::Step;
    let lasting = |step: Step, time: Option<u64>| step.given(time.map(Span), Step::lasting);
    let handle = |loads| if loads { Step::load_all() } else { Step::unload_all() };
    vec![match leg {
        Leg::To(to) => Step::to(Point::from_mm(to)),
        Leg::Home => Step::return_home(),
        Leg::Wait(time) => Step::wait(Span(time)),
        Leg::Until(minute) => Step::wait_until((minute / 60) as u8, (minute % 60) as u8),
        Leg::Route(route, time) => lasting(Step::route(name(route)), time),
        Leg::Laps(route, laps) => Step::route(name(route)).laps(laps),
        Leg::Hurry(to, speed) => Step::to(Point::from_mm(to)).speed(metres(speed)),
        Leg::Drive(to) => Step::to(Point::from_mm(to)).by_road(),
        Leg::Search(to, time) => lasting(Step::search(Point::from_mm(to)), time),
        Leg::Follow(leader, gap, time) => lasting(Step::follow(name(leader)).gap_m(metres(gap)), time),
        Leg::Chase(quarry, within, time) => lasting(Step::chase(name(quarry)).within_m(metres(within)), time),
        Leg::Visit(settlement, loads) => {
            return vec![Step::to(Spot::settlement(name(settlement))), handle(loads)];
        }
        Leg::Handle(loads) => handle(loads),
    }]
}

fn order(task: Task) -> Order {
    match task {
        Task::Plan(def) => {
            let order = Order::steps(def.legs().iter().copied().flat_map(steps))
                .repeat()
                .given(def.times, Order::times);
            if def.append { order.append() } else { order }
        }
        Task::Hold => Order::hold(),
        Task::Patrol(route) => Order::patrol(name(route)),
        Task::MoveTo(to) => Order::move_to(Point::from_mm(to)),
        Task::Return => Order::return_home(),
        Task::Visit(settlement) => Order::move_to(Spot::settlement(name(settlement))),
        Task::Search(to) => Order::search(Point::from_mm(to)),
        Task::DriveTo(to) => Order::move_to(Point::from_mm(to)).by_road(),
        Task::DriveAndSearch(to) => Order::search(Point::from_mm(to)).by_road(),
        Task::DriveHome => Order::return_home().by_road(),
    }
}

fn force(def: &ForceDef) -> ForceSpec {
    let spec = ForceSpec::new(name(def.key), def.kind, def.strength);
    let spec = match def.start {
        Start::At(at) => spec.at(Point::from_mm(at)),
        Start::Route(route, offset) => spec.route(name(route)).offset_m(metres(offset)),
        Start::Settlement(settlement) => spec.at(Spot::settlement(name(settlement))),
    };
    (def.load.cargo.iter().fold(spec, |spec, &(good, units)| spec.cargo(name(good), units)))
        .given(def.location.map(name), ForceSpec::location)
        .given(def.task.map(order), ForceSpec::order)
        .given(def.speed.map(metres), ForceSpec::speed)
        .given(def.eliminate_when_reached, ForceSpec::eliminate_when_reached)
        .given(def.home.map(Point::from_mm), ForceSpec::home)
        .given(def.profile.map(name), ForceSpec::profile)
        .given(def.fleet.map(name), ForceSpec::fleet)
        .given(def.load.capacity, ForceSpec::capacity)
        .given(def.load.radio, ForceSpec::radio)
        .importance(def.importance)
        .announce(def.announce)
        .heading(def.load.heading.into())
        .trader(def.load.trader)
        .data(def.load.data.clone())
}

fn profile(def: &ProfileDef) -> ProfileSpec {
    ProfileSpec::new(name(def.key))
        .given(def.spawn.map(metres), ProfileSpec::spawn_m)
        .given(def.despawn.map(metres), ProfileSpec::despawn_m)
        .given(def.dwell.map(Span), ProfileSpec::dwell)
        .budgeted(!def.unbudgeted)
        .spherical(def.spherical)
        .freeze(def.freeze)
}

fn add(records: Records, def: &Def) -> Records {
    match def.clone() {
        Def::Route(def) => records.with(
            RouteSpec::new(name(def.key), def.points.into_iter().map(Point::from_mm))
                .given(def.location.map(name), RouteSpec::location)
                .given(def.looped.then_some(()), |spec, ()| spec.looped()),
        ),
        Def::Force(def) => records.with(force(&def)),
        Def::Profile(def) => records.with(profile(&def)),
        Def::Kind(def) => {
            let kind = KindSpec::new(def.name).speed(metres(def.speed)).rank(def.rank).patrols(def.patrols);
            let kind = kind.eliminate_when_reached(def.eliminate_when_reached);
            match def.pool() {
                Some(agents) => {
                    records.with(farfield::PoolSpec::new(def.name, agents as u32)).with(kind.pool(def.name))
                }
                None => records.with(kind),
            }
        }
        Def::Location(spec) => records.with(spec),
        Def::Roads(spec) => records.with(spec),
        Def::Settlement(spec) => records.with(spec),
        Def::Link(spec) => records.with(spec),
        Def::Good(spec) => records.with(spec),
        Def::Recipe(spec) => records.with(spec),
        Def::Person(spec) => records.with(spec),
        Def::Cohort(spec) => records.with(spec),
        Def::Polity(spec) => records.with(spec),
        Def::Relation(spec) => records.with(spec),
        Def::Campaign(add) => add(records),
    }
}

fn observe(sighting: Sighting) -> Observe {
    let observer = name(sighting.observer);
    let observe = match sighting.start {
        Start::At(at) => Observe::at(observer, Point::from_mm(at)),
        Start::Route(route, speed) => Observe::following(observer, name(route), metres(speed)),
        Start::Settlement(settlement) => Observe::at(observer, Spot::settlement(name(settlement))),
    };
    observe.given(sighting.location.map(name), Observe::location)
}

fn report(word: Word) -> Report {
    Report::new(name(word.force))
        .given(word.token, Report::token)
        .given(word.at.map(Point::from_mm), Report::at)
        .given(word.heading.map(f64::from), Report::heading)
        .given(word.next_point, Report::next_point)
        .given(word.arrived.then_some(()), |report, ()| report.arrived())
        .given(word.in_combat, Report::in_combat)
        .given(word.has_player, Report::has_player)
}

fn update(update: Update, change: Change) -> Update {
    update
        .given(change.importance, Update::importance)
        .given(change.speed.map(metres), Update::speed)
        .given(change.profile, |update, key| update.no_profile().given(key.map(name), Update::profile))
        .given(change.fleet, |update, key| update.no_fleet().given(key.map(name), Update::fleet))
        .given(change.data, Update::data)
}

impl Deed {
    pub(crate) fn command(&self) -> Command {
        match self.clone() {
            Deed::Define(defs) => Command::define(defs.iter().fold(Records::new(), add)),
            Deed::Order(force, task) => Command::order(name(force), order(task)),
            Deed::Casualties(force, count) => Command::casualties(name(force), count),
            Deed::Reinforce(force, count) => Command::reinforce(name(force), count),
            Deed::Update(force, change) => update(Update::new(name(force)), change).into(),
            Deed::Place(force, at, location) => {
                Place::new(name(force), Point::from_mm(at)).given(location.map(name), Place::location).into()
            }
            Deed::Observe(sighting) => observe(sighting).into(),
            Deed::Unobserve(observer) => Command::unobserve(name(observer)),
            Deed::Report(word) => report(word).into(),
            Deed::Frame(sightings, words) => {
                let mut frame = Frame::new();
                sightings.into_iter().map(observe).fold(&mut frame, Frame::observe);
                words.into_iter().map(report).fold(&mut frame, Frame::report);
                frame.into()
            }
            Deed::SpawnFailed(force, token) => Command::spawn_failed(name(force), token),
            Deed::Pin(force, owner) => Command::pin(name(force), owner),
            Deed::Unpin(force, owner) => Command::unpin(name(force), owner),
            Deed::Restage => Command::restage(),
            Deed::StandbyClear(location) => Command::standby_clear(location.map(name)),
            Deed::Set(choices) => Command::set(settings(&choices)),
            Deed::Remove(record) => Command::remove(name(record)),
            Deed::Timer(record, timer, after, None) => Timer::once(name(record), timer, Span(after)).into(),
            Deed::Timer(record, timer, after, Some(every)) => {
                Timer::every(name(record), timer, Span(every)).first_after(Span(after)).into()
            }
            Deed::CancelTimer(record, timer) => Command::cancel_timer(name(record), timer),
            Deed::Other(command) | Deed::Malformed(command) => command,
        }
    }
}

impl Step {
    /// Its tag is its place in the scenario, which ties each fact to its step.
    pub(crate) fn command(&self, place: usize) -> Command {
        self.deed.command().at(Tick(self.tick)).from_source(self.source).tagged(place as u64)
    }
}

/// A value on one line, without the fields that say nothing.
pub(crate) fn brief(value: &Value) -> String {
    let silent = |value: &Value| match value {
        Value::None | Value::Bool(false) => true,
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        _ => false,
    };
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.clone(),
        Value::Id(id) => id.to_string(),
        Value::List(items) => format!("[{}]", joined(items.iter().map(brief).collect())),
        Value::Fields(fields) => {
            let said = fields.iter().filter(|(_, value)| !silent(value));
            format!("{{{}}}", joined(said.map(|(key, value)| format!("{key}: {}", brief(value))).collect()))
        }
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", brief(key), brief(value)));
            format!("{{{}}}", joined(entries.collect()))
        }
        _ => "none".into(),
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mechanics = farfield::campaign::mechanics();
        let text = |deed: &Deed| brief(&deed.command().fields(&mechanics));
        writeln!(f, "  settings {}", text(&Deed::Set(self.settings.clone())))?;
        for Step { tick, source, deed } in &self.steps {
            write!(f, "  tick {tick}: {}", deed.command().name())?;
            if *source != 0 {
                write!(f, " from source {source}")?;
            }
            match deed {
                Deed::Define(defs) => defs
                    .iter()
                    .try_for_each(|def| write!(f, "\n      {}", text(&Deed::Define(vec![def.clone()]))))?,
                Deed::Update(_, change) => {
                    let lost = [(change.profile, " and no profile"), (change.fleet, " and no fleet")];
                    let lost: String =
                        lost.iter().filter(|(key, _)| *key == Some(None)).map(|lost| lost.1).collect();
                    write!(f, " {}{lost}", text(deed))?;
                }
                _ => write!(f, " {}", text(deed))?,
            }
            f.write_char('\n')?;
        }
        writeln!(f, "  until tick {}", self.until)
    }
}
