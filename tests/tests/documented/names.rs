//! Each name that the docs' prose and tables show, used as they describe it. This only has to compile.

#![allow(unused)]

use std::{io::Cursor, num::NonZero, ops::ControlFlow, time::Duration};

use farfield::{
    campaign::{self, *},
    mechanic::*,
    replay::{store::*, *},
    *,
};

use crate::Checked;

const HERE: [f64; 2] = [0.0, 0.0];
const HOUR: Span = Span::from_hours(1);

fn time_and_commands(world: &mut World, now: Tick, budget: Budget) -> Checked {
    let _: Tick = world.submit(Command::restage().at(now).from_source(1).tagged(7))?;
    world.submit_all(vec![Command::restage()])?;
    let _: bool = world.advance(now, budget).backlog;
    world.advance_by(HOUR, budget);
    world.advance_within(now, Duration::ZERO);
    world.advance_while(now, || true);
    world.run_commands(budget);
    let (_, _): (Progress, Option<Fact>) = world.skip_until(now, budget, Fact::is::<farfield::fact::Arrived>);
    let _: [Option<Tick>; 3] = [world.next_due(), world.horizon(), Some(world.now())];
    let _: (Vec<Fact>, Option<Fact>) = (world.drain_facts(), world.next_fact());
    let _: [Checksum; 2] = [world.checksum(), world.world_checksum()];
    world.look_thoroughly(true);
    Ok(())
}

fn commands() -> Vec<Command> {
    let mut frame = Frame::new();
    frame.observe(Observe::at("a", HERE).class("b").location("c").velocity(HERE));
    frame.report(
        Report::new("a")
            .token(1)
            .at(HERE)
            .heading(90.0)
            .in_combat(true)
            .has_player(true)
            .next_point(1)
            .arrived(),
    );
    let orders = [
        Order::move_to(HERE).by_road(),
        Order::patrol("a"),
        Order::search(HERE),
        Order::hold(),
        Order::return_home(),
    ];
    let mut commands = vec![
        frame.into(),
        Command::define(Records::new()),
        Command::set(Settings::default().agent_budget(1).max_forces(1).hold_reviews(true).set("sight_m", 1)),
        Command::remove("a"),
        Command::observe("a", HERE),
        Command::unobserve("a"),
        Command::casualties("a", 1),
        Command::named_casualties("a", 1, ["b"]),
        Command::reinforce("a", 1),
        Command::named_reinforcements("a", 1, ["b"]),
        Command::pin("a", "b"),
        Command::unpin("a", "b"),
        Command::unpin_area("a"),
        Command::spawn_failed("a", Some(1)),
        Command::standby_clear(None),
        Command::relate("a", "b", Stance::War),
        Command::cancel_timer("a", "b"),
        Observe::following("a", "b", 1.0).into(),
        PinArea::new("a", HERE, 1.0).location("b").into(),
        Place::new("a", Spot::settlement("b")).location("c").into(),
        Update::new("a")
            .speed(1.0)
            .importance(1)
            .data([1])
            .profile("b")
            .no_profile()
            .fleet("c")
            .no_fleet()
            .into(),
        Transfer::new("a", "b").goods("c", 1).people(1).who("d").into(),
        Depart::new("a", "b").cargo("c", 1).into(),
        Timer::once("a", "b", HOUR).into(),
        Timer::every("a", "b", HOUR).first_after(HOUR).into(),
    ];
    commands.extend(orders.map(|order| Command::order("a", order)));
    commands
}

fn definitions(roads: RoadNetwork) -> Records {
    let force =
        ForceSpec::new("a", "b", 1).at(HERE).home(HERE).heading(1.0).location("c").route("d").offset_m(1.0);
    let force = force.order(Order::hold()).speed(1.0).radio(true).importance(1).announce(true).data([1]);
    let force =
        force.capacity(1).cargo("e", 1).trader(true).profile("f").fleet("g").eliminate_when_reached(true);
    let settlement = SettlementSpec::new("a", HERE).location("b").polity("c").tier("d").founded_by("e");
    let profile =
        ProfileSpec::new("a").spawn_m(1.0).despawn_m(2.0).dwell(HOUR).agents_per_force(1).budgeted(true);
    Records::new()
        .with(force)
        .with(KindSpec::new("a").speed(1.0).rank(1).radio(true).patrols(true).eliminate_when_reached(true))
        .with(RouteSpec::new("a", [HERE]).looped().location("b"))
        .with(RouteSpec::between("a", "b", "c", HOUR).through([HERE]).stretch(None, [HERE], HOUR))
        .with(RoadsSpec::new(roads).location("a"))
        .with(LocationSpec::new("a").world("b"))
        .with(settlement.population(1).stock("f", 1).storage("g", 1).works("h", 1))
        .with(PlaceSpec::new("a", HERE).location("b"))
        .with(PolitySpec::new("a"))
        .with(RelationSpec::new("a", "b", Stance::War))
        .with(PersonSpec::new("a", "b"))
        .with(CohortSpec::new("a", "b", 1))
        .with(GoodSpec::new("a", 1, 1))
        .with(RecipeSpec::new("a", HOUR).takes("b", 1).makes("c", 1).per_people(1))
        .with(ClassSpec::new("a").spawn_m(1.0).despawn_m(2.0).opt_in(true))
        .with(profile.freeze(true).spherical(true).ignores("b").reacts_to("c").reacts_within("d", 1.0, 2.0))
        .with(ProfileSpec::standby("a", 1.0))
}

fn queries(world: &World, id: Id, address: Address, fact: &Fact) -> Option<()> {
    let force = world.force("a")?;
    let _: (Point, u32, u32, bool) =
        (force.position(), force.strength(), force.agents(), force.is_physical());
    let _: farfield::fact::Materialised = force.as_materialised();
    let _: [Vec<Id>; 2] = [
        world.forces_near(address, HERE, Millimetres(1)),
        world.settlements_near(address, HERE, Millimetres(1)),
    ];
    let _: (Status, Totals, Name, String) =
        (world.status(), world.totals(), world.name(id), world.show(fact));
    let _ = (world.explain(id)?, world.verdict(id)?, world.forces(), world.settlement(id)?, world.route(id)?);
    let _: (Tick, Id, &str, Option<FactId>) = (fact.tick(), fact.subject(), fact.name(), fact.cause());
    let _: (Option<u64>, FactId) = (fact.tag(), fact.id());
    fact.account(&mut Balance::default());
    let (history, cited): (History<'_>, FactId) = (world.history(), world.citations(id)[0]);
    let _: [Vec<Fact>; 4] = [
        history.chain(cited).collect(),
        history.effects(cited),
        history.about(id),
        history.during(Tick::ZERO..=Tick::MAX),
    ];
    None
}

fn presentation(
    context: presentation::Context,
    candidates: [presentation::Candidate; 0],
    _: presentation::NavigationBudget,
) {
    let _ = (context.select(candidates), context.details(candidates));
}

mod facts {
    use farfield::{
        campaign::fact::{
            Broke, Ceded, Declared, Demoted, Disbanded, Disengaged, Enlisted, Famine, FamineEnded,
            FightEnded, FightHandedOver, FightStaged, FightTakenBack, HeirNamed, HelpCalled, Marched, Met,
            PersonPinned, ProjectBegan, ProjectFinished, Promoted, Raised, Recalled, SiegeBegan, SiegeEnded,
            Stormed, Succeeded, Surrendered, Vacated, WentHungry,
        },
        fact::{
            AreaPinned, AreaUnpinned, Arrived, Born, CargoDeposited, CargoLoaded, Casualties, ChangedHands,
            Consumed, Deferred, Defined, Dematerialised, Departed, Died, Eliminated, JobFailed,
            JourneyAbandoned, LedgerFull, Materialised, Mustered, Ordered, Perished, Pinned, Placed,
            Produced, Recounted, Reinforced, Rejected, Related, Removed, SpawnRefused, StockEmpty, StockFull,
            TierChanged, TimerFired, Transferred, TurnedBack, Unpinned, WaypointReached,
        },
    };
}

fn campaign(world: &World, terms: Terms, law: Law) -> Checked {
    let _: Mechanics = campaign::add_to(campaign::mechanics())?;
    let _: Option<bool> = Campaign::of(world).fight_of("a").map(|fight| fight.handed_over);
    let tier =
        TierSpec::new("a").eats("b", 1).growth(1).starvation(1).least_people(1).most_people(1).militia(1);
    let policy = PolicySpec::new("a").every(HOUR).aggression(1).friendliness(1).weariness(1).truce(HOUR);
    Records::new()
        .with(AllegianceSpec::new("a", "b"))
        .with(ArmsSpec::new("a").range_m(1.0).kill_time(HOUR).breaks_at(1).law(law).unarmed(true))
        .with(tier.holds_out(HOUR).needs("c").next("d").office("e").project("f"))
        .with(ProjectSpec::new("a", HOUR).takes("b", 1).storage("c", 1).works("d", 1).walls(1).limit(1))
        .with(OfficeSpec::new("a").for_life(true).term(HOUR, HOUR).vacancy(HOUR))
        .with(CourtSpec::new("a").office("b").holder("b", "c").heir("b", "d"))
        .with(LevySpec::new("a", "b").by_road(true).eats("c", 1).every(HOUR).provisions(1).starvation(1))
        .with(policy.levy("b").armies(1).call_up(1).reach_m(1.0));
    let _: [Command; 14] = [
        Enlist::new("a", "b").into(),
        Enlist::with_none("a").into(),
        Retreat::new("a").into(),
        Build::new("a", "b").into(),
        Raise::new("a", "b", 1).named("c").into(),
        March::new("a", "b").into(),
        Disband::new("a").into(),
        Cede::new("a", "b").into(),
        Treat::new("a", "b", terms).into(),
        Appoint::new("a", "b", "c").heir(true).into(),
        Promote::new("a").named("b").into(),
        Demote::new("a").into(),
        PinPerson::hold("a", "b").into(),
        PinPerson::release("a", "b").into(),
    ];
    Ok(())
}

fn mechanics<M: Mechanic + Lookout, R: Record, D: Definition, A: Action, E: Event, S: Signal>(
    tx: &mut Transaction<'_>,
    registrar: &mut Registrar<M>,
    (id, cause, setting): (Id, FactId, &'static Setting),
    (by, detour, signal): (Interruption, Detour, S),
) -> Outcome {
    let _: [u32; 5] = [R::VERSION, D::VERSION, A::VERSION, E::VERSION, M::JOB_VERSION];
    let _ = (R::upgrade, D::upgrade, A::upgrade, E::upgrade, M::upgrade_job, D::KIND, A::NAME, Role::Owner);
    let _ = (R::validate, D::check, A::check, M::removing, M::retry, M::names, M::Index::default());
    registrar
        .settings(&[setting])
        .on::<E>(|_, _, _, _| Ok(()))
        .watch::<R>(|_, _, _| {})
        .hear::<S>(|_, _, _| Ok(()));
    let _: (&R, Option<&R>, Vec<(Id, &R)>) = (tx.needs(id, "a", id)?, tx.get(id), tx.all().collect());
    let _: Random = tx.random("a", id, 0);
    tx.issue_for(Some(cause), Command::restage())?;
    tx.interrupt(id, by, detour, cause)?;
    tx.resume(id, cause)?;
    tx.signal(id, &signal)?;
    campaign::mention(tx, id, id, cause)
}

fn saves(world: World, bytes: &[u8], id: Id, fact: FactId, tick: Tick) -> Checked {
    let (standard, threads) = (Mechanics::standard, Threads::all());
    let _: [World; 6] = [
        load(bytes)?,
        load_with(bytes, standard())?,
        threads.load(&threads.save(&world), standard())?,
        World::load(bytes, standard(), true)?,
        World::resume(&world.save(), standard())?.unrecorded().recorded().in_store(),
        seek(bytes, standard(), tick)?,
    ];
    let _: (bool, Vec<Id>) = (world.is_recorded(), threads.map_forces(&world, |force| force.id()));
    let _: (u32, u32, u64) = (FORMAT_VERSION, RULES_VERSION, MAX_WORK);

    let [reader, _] = [Reader::from_bytes(bytes, standard())?, Reader::new(Cursor::new(bytes), standard())?];
    let _ = (reader.record(id)?, reader.location(id)?, reader.history(tick..=tick)?, reader.fact(fact)?);

    let recording = Recording::open(bytes, standard())?.max_work(1);
    recording.verify(Budget::UNLIMITED, |_, _| ControlFlow::Continue(()))?;
    let mut playback: Playback = recording.play();
    playback.run_to(tick, drop)?;
    let Rerun { world: _, rules, compared, history_dropped, change, .. } = rerun(bytes, standard())?;

    let _: [Option<Difference>; 3] = [
        diff(bytes, bytes, standard())?,
        diff_within(bytes, bytes, standard(), 1)?,
        diff_worlds(&world, &world),
    ];
    let _ = |origin| {
        matches!(
            origin,
            Origin::Command | Origin::Job | Origin::Start | Origin::Unreproduced { .. } | Origin::States
        )
    };
    SyncTest::new(world).save_every(2).run(tick)?;
    Ok(())
}

fn store(world: &mut World, fact: FactId) -> Checked {
    let (standard, mut store) = (Mechanics::standard, Store::open_to_read("a")?.max_work(1));
    let _: u64 = store.commit_snapshot(store.snapshot("a", world))?.facts_missed;
    let Restored { world: bytes, damage, complete, .. } = store.export("a", standard())?;
    store.import("a", &bytes, standard())?;
    let _: (Vec<u8>, Vec<String>, bool) = (store.export_generation("a", 1)?, store.slots()?, is_store("a"));
    store.reader("a", standard())?;
    store.rerun("a", standard(), |_, _| ControlFlow::Continue(()))?;
    store.keep(NonZero::new(1))?;
    let _ = (store.keeps()?, store.generations("a")?, store.prune("a", 1)?);
    store.prune_history("a", fact)?;
    Ok(store.remove("a")?)
}

fn errors(open: OpenError, replay: ReplayError, store: StoreError) -> [bool; 4] {
    use OpenError::{Damaged, Io, Mechanics, NewerFormat, NotAnEnvelope};
    [
        open.is_unsupported(),
        matches!(open, NotAnEnvelope | Damaged(_) | NewerFormat { .. } | Mechanics(_) | Io(_)),
        matches!(replay, ReplayError::TooLong { .. }),
        matches!(store, StoreError::JournalElsewhere | StoreError::OutOfStep(_)),
    ]
}

fn scenarios_and_maps(
    bytes: &[u8],
    projection: scenario::map::Projection,
    encoding: scenario::map::Encoding,
) -> Checked {
    use farfield::scenario::{Reader, Scenario, limits, map};

    let _: World = Scenario::open("a")?.world()?;
    Reader::new().mechanics(Mechanics::standard()).advise().open("a")?;
    let _ = (limits::BYTES, map::limits::TEXT_BYTES, map::decode_text(bytes)?);
    let reader = map::MapReader::new(map::Crs::Metres).with_projection(projection).with_encoding(encoding);
    let mut reader = reader.with_columns([("name", "a")]);
    let _: usize = reader.roads(bytes, map::OneWay::Honour)?.network()?.parts();
    let places = reader.places(bytes)?;
    let _: (Option<&str>, Vec<(&str, &str)>) =
        (places.find("a")?.field("b"), places.find("a")?.fields().collect());
    reader.gpx(bytes)?;
    Ok(())
}

fn scheduler(
    now: Tick,
    phase: Phase,
    (linear, exponential, periodic): (Linear, Exponential, Periodic),
) -> Checked {
    use farfield_scheduler::{JobKey, Queue};

    let mut queue = Queue::resume(None).with_max_pending(1).with_max_spawned_per_tick(1);
    let [key, _]: [JobKey; 2] =
        [queue.schedule(now, phase, 1, 'a')?, queue.schedule_once(1, now, phase, 1, 'b')?];
    let _ = (queue.peek(), queue.get(key), queue.named(1), queue.iter().count());
    let _ = (queue.cancel(key), queue.cancel_named(1), queue.pop((now, phase)));
    queue.pass(now, phase);
    queue.run((now, phase), Budget::UNLIMITED, |_, _, _| {});

    let mut random = Random::new(1, "a", 1, 1);
    let _: (u64, u64, i64) = (random.word(), random.below(2), random.range(1, 2));
    let _: (bool, Option<usize>) = (random.chance(1, 2), random.weighted(&[1]));
    let _: [i64; 3] = [linear.value_at(now), exponential.value_at(now), periodic.value_at(now)];
    let _: [Option<Tick>; 4] = [
        linear.first_at_least(1, now),
        exponential.first_at_most(1, now),
        periodic.next_after(now),
        periodic.next_at_or_after(now),
    ];
    Ok(())
}

fn ground(world: &mut World) -> Checked {
    let truck = KindSpec::new("truck").road_speed("track", 5.0).by_road(true).moves(Moves::Land);
    let road = RoadSpec::new("ford", [HERE]).class("bridge").one_way(true).location("a");
    let zones = [
        ZoneSpec::circle("a", HERE, 1.0).watch("red"),
        ZoneSpec::polygon("b", [HERE]).watch_all().blocks("land"),
    ];
    world.submit(Records::from_iter(zones).with(truck).with(road))?;
    let closure = CloseRoad::new("a", HERE, 1.0).location("a").into();
    world.submit_all(vec![
        closure,
        Command::open_road("a"),
        Command::remove_road("a"),
        Command::remove_zone("a"),
    ])?;
    let way = world.way("truck", Id::DEFAULT_LOCATION, HERE, HERE, true)?;
    let _ = (
        way.points,
        way.length,
        way.time,
        world.forces_in("a"),
        world.zones().count(),
        world.closures().count(),
    );
    let _ = world.roads("a").map(|roads| roads.class_near(HERE.into()));
    let _ = world.force(1).map(|it| (it.arrives(), it.obstacle(), it.zones(), it.polity()));
    Ok(())
}

fn units_and_meters(world: &mut World) -> Checked {
    let records = Records::new()
        .with(UnitSpec::new("truck").vehicle(true).crew(1).seats(2).weapon("soft", 1.0, HOUR))
        .with(ForceSpec::of_units("a", "convoy", [("truck", 1)]).abandoned(true).meters("fuel", 1.0))
        .with(PersonSpec::new("anna", "a").unit("truck"))
        .with(MeterSpec::new("fuel").min(0.0).max(1.0).per_hour(1.0).per_km(1.0).marks([1.0]))
        .with(DetailsSpec::new("anna").meter("fuel", 1.0).data("a"))
        .with(campaign::CaptureSpec::new("town", 1.0, HOUR))
        .with(campaign::RefillSpec::new("a", "town", 2, 1, HOUR));
    world.submit_all(vec![
        records.into(),
        Losses::new("a").units("truck", 1).crews("truck", 1).into(),
        Reinforcements::new("a").units("truck", 1).into(),
        Split::new("a", "b").count(1).into(),
        MeterChange::new("a", "fuel").add(1.0).into(),
        Command::board("a", "b"),
        Command::dismount("a"),
        Command::merge("a", "b"),
        Command::order("a", Order::steps([Step::board("b"), Step::dismount()])),
    ])?;
    let _ = (world.meter("a", "fuel"), world.meters("a"), world.data("a"));
    let _ = world.force("a").map(|it| (it.units(), it.members(), it.passengers(), it.carrier()));
    Ok(())
}

fn patches_and_servers(world: &mut World, store: &mut Store) -> Checked {
    let records =
        Records::new().with(PoolSpec::new("civilians", 1)).with(KindSpec::new("a").pool("civilians"));
    let patch = Command::revise(records, Settings::default().agent_reserve(1).agents_per_observer(1));
    let _: Vec<Amendment> = world.would_revise(&patch)?;
    world.submit(scenario::Reader::for_world(world).open("patch.toml")?.revision())?;
    world.keep_last(Some(HOUR), Some(1));
    let _ = (store.autosave("a", world)?, store.is_saving(), store.wait()?);
    let _: World = store.play("a", Mechanics::standard(), true)?.world;
    Ok(())
}

fn plans_and_handlers(world: &mut World) -> Checked {
    let going = [Step::to(HERE).by_road().speed(2.0), Step::return_home(), Step::route("beat").laps(2)];
    let waiting = [Step::wait(HOUR), Step::wait_until(6, 0), Step::search(HERE).lasting(HOUR)];
    let pursuing = [Step::follow("wagon").gap_m(20.0), Step::chase("thief").within_m(5.0)];
    let goods =
        [Step::load([("flour", 1)]), Step::load_all(), Step::unload([("flour", 1)]), Step::unload_all()];
    let steps = going.into_iter().chain(waiting).chain(pursuing).chain(goods);
    world.submit(Command::order("baker", Order::steps(steps).repeat().times(2).label("baking").append()))?;
    world.submit(Update::new("baker").home(HERE).kind("convoy"))?;
    world.on(|_: &mut Reply, _: &Fact, _: farfield::fact::PlanFailed| {})?;
    world.off("plan_failed");
    Ok(())
}
