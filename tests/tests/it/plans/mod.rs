//! Plans of steps. Every expected tick is worked out by hand from the rules.

mod pursuit;
mod timetable;

use farfield::{
    campaign::{fact::*, *},
    fact::*,
    mechanic::{Mechanic, Registrar, Setting, Unit},
    *,
};

use crate::story::*;

const IT: &str = "it";

/// At 1 m/s, so that metres are seconds.
fn walker(id: &str, at: [f64; 2]) -> ForceSpec {
    ForceSpec::new(id, "patrol", 4).at(at).speed(1.0)
}

fn alone(force: ForceSpec) -> Story {
    Story::new(Records::new().with(square_loop("square")).with(force))
}

fn wait(seconds: u64) -> Step {
    Step::wait(Span::from_secs(seconds))
}

impl Story {
    fn steps_done(&self) -> Vec<(u64, u32)> {
        self.each::<StepDone>().into_iter().map(|(tick, _, done)| (tick.0 / 1000, done.index)).collect()
    }

    fn failure(&self) -> (u32, String) {
        (self.last::<PlanFailed>().index, self.last::<PlanFailed>().reason)
    }
}

#[test]
fn each_step_begins_on_the_tick_on_which_the_last_ends() {
    let steps = [
        Step::to([0.0, -100.0]),
        wait(50),
        Step::route("square").laps(2),
        Step::wait_until(1, 0),
        Step::to([300.0, 0.0]).speed(3.0),
        Step::search([300.0, 40.0]).lasting(Span::from_secs(0)),
        Step::route("square").lasting(Span::from_secs(0)),
    ];
    let mut story = alone(walker(IT, [0.0, 0.0]).announce(true).order(Order::steps(steps).label("rounds")));
    story.until(secs(5_000));
    // The square is 1,400 m round, and 100 m from where it waits.
    assert_eq!(story.steps_done()[..5], [(100, 0), (150, 1), (3_050, 2), (3_600, 3), (3_700, 4)]);
    assert!((3_740..=3_742).contains(&story.steps_done()[6].0), "a search ends on its grid of 2 s");
    assert_eq!(story.last::<PlanDone>().label.as_deref(), Some("rounds"));
    assert!(story.ticks::<Arrived>().is_empty());
    let it = story.the(IT);
    assert_eq!((it.duty(), it.step(), it.label(), it.travel_speed()), (Duty::Hold, None, None, Speed(1_000)));
}

#[test]
fn the_clock_starts_and_turns_as_it_is_set() {
    let order = Order::steps([Step::wait_until(22, 0), Step::wait_until(6, 0), Step::wait_until(5, 0)]);
    let force = walker(IT, [0.0, 0.0]).announce(true).order(order);
    // An hour of the clock takes a minute.
    let mut story =
        Story::with(Settings::default().clock((22, 0), Span::from_mins(24)), Records::new().with(force));
    assert_eq!(story.until(secs(600)).steps_done(), [(0, 0), (480, 1)]);
    assert_eq!(story.time_of_day(), Span::from_hours(8));
    story.then(Command::set(Settings::default().set("clock_starts", "18:00"))).until(secs(9_000));
    assert_eq!(story.steps_done()[2], (660, 2));
}

#[test]
fn a_studios_own_setting_keeps_its_word() {
    static OWN: Setting = Setting::new("day_length", Unit::Count, 3, "Theirs");
    struct Theirs;
    impl Mechanic for Theirs {
        const NAME: &'static str = "plan";
        type Job = ();
        type Index = ();
        fn register(mechanic: &mut Registrar<Self>) {
            mechanic.settings(&[&OWN]);
        }
    }
    let settings = Settings::default().set("day_length", 9).set("ff_day_length", "1h");
    let mut story = Story::of(Mechanics::standard().with::<Theirs>().unwrap(), settings, Records::new());
    let all = story.until(secs(150)).reload().settings();
    assert_eq!((all.get("day_length"), all.get("ff_day_length")), (Some("9"), Some("1h")));
    assert_eq!(story.time_of_day(), Span::from_hours(1));
}

#[test]
fn a_plain_order_repeats_its_label_and_is_followed_by_what_is_appended() {
    let mut story =
        alone(walker(IT, [0.0, 0.0]).announce(true).order(Order::move_to([100.0, 0.0]).label("out")));
    for order in [Order::steps([wait(10)]).label("rest"), Order::return_home().label("back"), Order::hold()] {
        story.then(Command::order(IT, order.append()));
    }
    story.until(secs(999));
    let arrivals: Vec<_> =
        story.each::<Arrived>().into_iter().map(|it| (it.0, it.2.label.unwrap())).collect();
    assert_eq!(arrivals, [(secs(100), "out".into()), (secs(210), "back".into())]);
    assert_eq!((story.ticks::<PlanDone>(), story.the(IT).label()), (vec![secs(110)], None));
}

#[test]
fn appended_steps_extend_a_plan_for_as_long_as_a_game_likes() {
    let mut story = alone(walker(IT, [0.0, 0.0]).announce(true).order(Order::steps([wait(10)])));
    for round in 0..300 {
        story.at(secs(round * 10 + 5), Command::order(IT, Order::steps([wait(10)]).append()));
    }
    assert_eq!(story.until(secs(9_000)).steps_done().pop(), Some((3_010, 300)));
    assert_eq!(story.ticks::<PlanDone>(), [secs(3_010)]);
}

#[test]
fn a_plan_keeps_its_label_and_is_the_same_whatever_is_appended() {
    let first = || Command::order(IT, Order::steps([wait(10), wait(10)]).label("arrest"));
    let mut story = alone(walker(IT, [0.0, 0.0]));
    story.at(secs(1), first()).at(secs(12), Command::order(IT, Order::steps([wait(5)]).append()));
    story
        .at(secs(13), Command::order(IT, Order::steps([wait(7)]).label("home").append()))
        .at(secs(14), first());
    let done: Vec<_> =
        story.until(secs(99)).each::<PlanDone>().into_iter().map(|it| (it.0, it.2.label.unwrap())).collect();
    assert_eq!(done, [(secs(26), "arrest".into()), (secs(33), "home".into())]);
}

#[test]
fn the_plan_that_is_running_is_not_begun_again_until_it_has_ended() {
    let order =
        || Command::order(IT, Order::steps([Step::to([60.0, 0.0]), Step::return_home()]).times(2).label("a"));
    let mut story = alone(walker(IT, [0.0, 0.0]));
    (0..25).for_each(|round| _ = story.at(secs(round * 10 + 1), order()));
    assert_eq!(story.at(secs(250), order()).until(secs(999)).ticks::<PlanDone>(), [secs(241), secs(490)]);
}

#[test]
fn a_bad_plan_is_refused_whole_with_its_step_and_the_old_one_stands() {
    let mut story =
        alone(walker(IT, [0.0, 0.0]).order(Order::steps([Step::to([900.0, 0.0]), wait(9)]).repeat()));
    let before = story.until(secs(1)).records();
    for (second, reason) in [
        (Step::to("nowhere"), "unknown_id"),
        (Step::route("lost"), "unknown_id"),
        (Step::follow("nobody"), "unknown_id"),
        (Step::chase(IT), "ring"),
    ] {
        let rejected: Rejected = story.then(Command::order(IT, Order::steps([wait(1), second]))).last();
        assert!(rejected.reason == reason && rejected.message.starts_with("steps[1]: "), "{rejected:?}");
    }
    story.then(Command::order(IT, Order::steps([Step::to([5.0, 5.0]).by_road()])));
    story.then(Command::order(IT, Order::hold().append()));
    assert_eq!(
        (&story.rejections()[4..], story.records()),
        (&["no_road".to_owned(), "never_ends".into()][..], before)
    );
    for (order, words) in [
        (Order::steps([wait(1), wait(1).laps(2)]), "steps[1]: laps goes only with route"),
        (Order::steps([Step::wait_until(24, 0)]), "steps[0]: wait_until takes"),
        (Order::steps([]), "1 to 256 steps, not 0"),
        (Order::steps(vec![wait(1); 257]), "1 to 256 steps, not 257"),
        (Order::hold().repeat(), "repeat goes only with steps"),
    ] {
        let error = story.world.submit(Command::order(IT, order)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_step_that_cannot_be_done_fails_its_plan_and_the_force_holds() {
    for (second, reason) in [
        (Step::to([5.0, 5.0]).by_road(), "no_road"),
        (Step::load_all(), "not_there"),
        (Step::follow("other"), "target_gone"),
        (Step::chase("far").lasting(Span::from_secs(5)), "out_of_time"),
    ] {
        let others = Records::new().with(walker("other", [0.0, 9.0])).with(walker("far", [0.0, 9_000.0]));
        let mut story =
            Story::new(others.with(walker(IT, [0.0, 0.0]).order(Order::steps([wait(10), second, wait(1)]))));
        story.at(secs(5), Command::remove("other")).until(secs(99));
        assert_eq!((story.failure(), story.the(IT).duty()), ((1, reason.into()), Duty::Hold));
    }
    let mut story = alone(walker(IT, [0.0, 0.0]).order(Order::steps([Step::to([7.0, 0.0])]).repeat()));
    assert_eq!(
        (story.until(secs(99)).failure(), story.ticks::<PlanFailed>()),
        ((0, "no_time".into()), vec![secs(7)])
    );
}

#[test]
fn a_route_that_a_plan_will_take_cannot_be_removed() {
    let mut story =
        alone(walker(IT, [0.0, 0.0]).order(Order::steps([wait(10), Step::route("square").laps(1)])));
    story.at(secs(1), Command::remove("square")).at(secs(2_000), Command::remove("square"));
    assert_eq!((story.rejections(), story.ticks::<Removed>()), (vec!["in_use".into()], vec![secs(2_000)]));
}

#[test]
fn loading_moves_as_much_as_there_is_and_as_fits() {
    let steps =
        [Step::load([("grain", 70), ("salt", 9)]), Step::to("port"), Step::unload_all(), Step::return_home()];
    let records = Records::new()
        .with(SettlementSpec::new("farm", [0.0, 0.0]).stock("grain", 100).stock("wool", 5))
        .with(SettlementSpec::new("port", [500.0, 0.0]).storage("grain", 65))
        .with(walker(IT, [0.0, 50.0]).capacity(50).order(Order::steps(steps).times(3)));
    let mut story = Story::new(records);
    story.until(secs(9_000));
    let loaded: Vec<_> = story.each::<CargoLoaded>().iter().map(|it| it.2.cargo.units()).collect();
    let left: Vec<_> = story.each::<CargoDeposited>().iter().map(|it| it.2.cargo.units()).collect();
    assert_eq!((loaded, left, story.the(IT).cargo().get("grain")), (vec![50, 50, 0], vec![50, 15, 0], 35));
}

#[test]
fn laps_are_counted_through_every_change_of_course() {
    let order = Order::steps([Step::route("square").laps(3)]);
    let mut story = alone(walker(IT, [0.0, 0.0]).order(order));
    // 1,500 m at 1 m/s, 1,200 m at 2 m/s, 200 m at once over the start, and the last 1,300 m.
    story.at(secs(1_500), Update::new(IT).speed(2.0)).at(secs(2_100), Place::new(IT, [100.0, 0.0])).reload();
    assert_eq!(story.until(secs(9_000)).ticks::<PlanDone>(), [secs(2_750)]);
    assert_eq!(story.the(IT).position(), point(0.0, 0.0));
}

#[test]
fn a_force_that_the_host_drives_goes_through_its_steps_by_what_it_reports() {
    let steps = [Step::to([0.0, -100.0]), wait(20), Step::route("square").laps(1), Step::return_home()];
    let mut story = alone(walker(IT, [50.0, -100.0]).order(Order::steps(steps)));
    story.then(Command::pin(IT, "host")).until(secs(1));
    let (mut way, mut at) = (story.last::<Materialised>().remaining_route, story.the(IT).position());
    // The game's agents walk three times as fast as the ledger would.
    for second in 2..600 {
        if let Some(&to) = way.first() {
            at = at.toward(to, 3_000, at.leg_length(to));
            if at == to {
                way.rotate_left(1);
            }
        }
        let told = story.ticks::<StepBegan>().len();
        if story.at(secs(second), Report::new(IT).at(at)).ticks::<StepBegan>().len() > told {
            way = story.last::<StepBegan>().remaining_route;
        }
    }
    let indexes: Vec<_> = story.each::<StepBegan>().iter().map(|it| it.2.index).collect();
    assert_eq!((indexes, story.rejections()), (vec![1, 2, 3], vec![]));
    let done = story.ticks::<PlanDone>()[0].0 / 1000;
    assert!(done.abs_diff(20 + (50 + 100 + 1_400 + 112) / 3) < 8, "{done}");
}

#[test]
fn a_fight_interrupts_a_timetable_which_then_goes_on_from_where_the_force_is() {
    let harmless = |kind| ArmsSpec::new(kind).kill_time(Span::from_days(9_999)).breaks_at(100);
    let steps = [Step::to([4_000.0, 0.0]).speed(2.0), wait(100), Step::return_home()];
    let mut records = Records::new()
        .with(PolitySpec::new("red"))
        .with(PolitySpec::new("blue"))
        .with(RelationSpec::new("red", "blue", Stance::War))
        .with(walker(IT, [0.0, 0.0]).order(Order::steps(steps).times(4)))
        .with(ForceSpec::new("post", "checkpoint", 4).at([2_200.0, 0.0]))
        .with(AllegianceSpec::new(IT, "red"))
        .with(AllegianceSpec::new("post", "blue"));
    records.extend(["patrol", "checkpoint"].map(harmless));
    let mut story = Story::of(mechanics(), Settings::default(), records);
    story.at(secs(1_500), Command::relate("red", "blue", Stance::Neutral)).reload().until(secs(2_000));
    let [met, left] = [story.ticks::<Met>()[0], story.ticks::<Disengaged>()[0]];
    assert_eq!((story.ticks::<Interrupted>(), story.ticks::<Resumed>()), (vec![met], vec![left]));
    assert_eq!((met, story.last::<Resumed>().by), (secs(1_000), Interruption::Fight));
    let ends = secs(4 * 6_100) + (left - met);
    assert_eq!(story.the(IT).plan_ends(), Some(ends));
    assert!(story.until(secs(9_000)).the(IT).keeps_timetable());
    assert_eq!(story.until(secs(99_000)).ticks::<PlanDone>(), [ends]);
}

#[test]
fn update_changes_home_and_kind() {
    let order = Order::steps([Step::to([100.0, 0.0]), Step::return_home()]).repeat();
    let mut story = alone(ForceSpec::new(IT, "patrol", 4).at([0.0, 0.0]).order(order));
    story.at(secs(50), Update::new(IT).home([100.0, 1_100.0]).kind("convoy"));
    // It has 30 m to go at 11 m/s, and then 100 s each way.
    assert_eq!(story.until(Tick(50_000 + 2_728 + 900_000)).the(IT).position(), point(100.0, 1_100.0));
    assert_eq!(story.then(Update::new(IT).kind("dragon")).rejections(), ["unknown_id"]);
    assert_eq!((story.the(IT).kind(), story.the(IT).keeps_timetable()), ("convoy", true));
}

#[test]
fn explain_gives_the_plan_and_its_end() {
    let steps = [Step::to([60.0, 0.0]).speed(2.0), wait(10), Step::return_home()];
    let mut story =
        alone(walker(IT, [0.0, 0.0]).announce(true).order(Order::steps(steps).times(9).label("post")));
    let notes = story.until(secs(135)).explain(IT).unwrap().notes;
    let expected = [
        "its plan \"post\" is at step 1, runs 9 times, and will end at 15m",
        "step 0: go to [60.0, 0.0, 0.0] at 2 m/s",
        "step 1: wait 10s (now)",
        "step 2: return home",
    ];
    assert_eq!(notes, expected);
}
