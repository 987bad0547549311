//! Every command for a force in every state that it can be in. Each pair has its plain meaning, or is rejected
//! with the reason.

use farfield::{
    campaign::{fact::*, *},
    fact::*,
    *,
};

use crate::story::*;

/// `ok` takes effect at once, and `waits` once the fight or the rout is over. Any other word is a reason.
const TABLE: &str = "
.             dormant       physical      driven        parked        fighting      routed        helping       besieging     travelling    on_road       in_fleet      plan_dormant  plan_physical plan_driven   plan_parked   plan_fighting plan_routed   following
hold          ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
move_to       ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
by_road       ok            ok            ok            ok            waits         waits         ok            no_road       travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
patrol        ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
search        ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
return        ok            ok            ok            ok            waits         ok            ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
steps         ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
append        ok            ok            ok            ok            ok            ok            ok            ok            travelling    ok            ok            ok            ok            ok            ok            ok            ok            ok
rehome        ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
march         ok            ok            ok            ok            waits         waits         ok            ok            travelling    ok            ok            ok            ok            ok            ok            waits         waits         ok
disband       ok            ok            ok            ok            fighting      ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            fighting      ok            ok
depart        ok            ok            ok            ok            fighting      routed        ok            not_there     travelling    ok            ok            ok            ok            ok            ok            fighting      routed        ok
retreat       not_fighting  not_fighting  not_fighting  not_fighting  ok            not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  not_fighting  ok            not_fighting  not_fighting
stop          ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
speed         ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
update        ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
standby       ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
place         ok            ok            ok            ok            ok            ok            ok            ok            travelling    ok            ok            ok            ok            ok            ok            ok            ok            ok
place_abroad  ok            ok            ok            ok            ok            ok            ok            ok            travelling    ok            ok            ok            ok            ok            ok            ok            ok            ok
report        dormant       ok            ok            dormant       dormant       dormant       dormant       dormant       dormant       dormant       dormant       dormant       ok            ok            dormant       dormant       dormant       dormant
pin_and_drive ok            ok            ok            ok            ok            ok            ok            ok            travelling    ok            ok            ok            ok            ok            ok            ok            ok            ok
spawn_failed  dormant       ok            ok            dormant       dormant       dormant       dormant       dormant       dormant       dormant       dormant       dormant       ok            ok            dormant       dormant       dormant       dormant
unpin         not_pinned    ok            ok            not_pinned    not_pinned    not_pinned    not_pinned    not_pinned    not_pinned    not_pinned    not_pinned    not_pinned    ok            ok            not_pinned    not_pinned    not_pinned    not_pinned
sleep         ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
casualties    ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
destroy       ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
reinforce     ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
transfer      ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
promote       ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
enlist        ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
timer         ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
remove        ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok            ok
";

const IT: &str = "it";
const CAMP: [f64; 2] = [0.0, 0.0];
const MARKET: [f64; 2] = [9_000.0, 0.0];
const VILLAGE: [f64; 2] = [0.0, 6_000.0];
/// Where it is bound for in most states, and where the commands send it.
const FAR: [f64; 2] = [15_000.0, 0.0];
const TARGET: [f64; 2] = [-2_000.0, -800.0];

fn enemy(at: [f64; 2]) -> Records {
    Records::new()
        .with(ForceSpec::new("enemy", "checkpoint", 9).at(at))
        .with(AllegianceSpec::new("enemy", "blue"))
}

/// An army of 30 in this state, and where it ends up if it is left alone.
fn in_state(state: &str) -> (Story, [f64; 2]) {
    let (state, plan) = state.strip_prefix("plan_").map_or((state, false), |state| (state, true));
    let road = Road::two_way([[-5_000.0, 0.0], [20_000.0, 0.0]].map(Point::from).to_vec());
    let harmless = |kind| ArmsSpec::new(kind).kill_time(Span::from_days(9_999)).breaks_at(100);
    let mut records = Records::new()
        .with(RoadsSpec::new(RoadNetwork::new([road]).unwrap()))
        .with(PolitySpec::new("red"))
        .with(PolitySpec::new("blue"))
        .with(RelationSpec::new("red", "blue", Stance::War))
        .with(SettlementSpec::new("camp", CAMP).polity("red").population(100))
        .with(CohortSpec::new("folk", "camp", 100))
        .with(SettlementSpec::new("market", MARKET).polity("red"))
        .with(SettlementSpec::new("village", VILLAGE).polity("blue"))
        .with(RouteSpec::between("road", "camp", "market", Span::from_hours(1)))
        .with(RouteSpec::new("beat", [[-3_000.0, 3_000.0], [-3_400.0, 3_000.0]]).looped())
        .with(ProfileSpec::standby("standby", 500.0))
        .with(KindSpec::new("convoy").radio(true))
        .with(LevySpec::new("levy", "convoy"));
    records.extend(["convoy", "checkpoint"].map(harmless));
    let mut story = Story::of(mechanics(), Settings::default(), records);
    story.then(Raise::new("camp", "levy", 30).named(IT));

    let rounds = Order::steps([Step::to(MARKET), Step::wait(Span::from_secs(60)), Step::to(CAMP)]).times(3);
    let go = || Command::order(IT, if plan { rounds.clone() } else { Order::move_to(FAR) });
    let friend = enemy([1_500.0, 900.0])
        .with(ForceSpec::new("friend", "convoy", 9).at([1_400.0, 900.0]))
        .with(AllegianceSpec::new("friend", "red"));
    let (commands, end): (Vec<Command>, _) = match state {
        "dormant" => (vec![go()], FAR),
        "physical" => (vec![go(), Command::pin(IT, "quest")], FAR),
        "driven" => (vec![go(), Command::pin(IT, "quest"), Report::new(IT).at([50.0, 3.0]).into()], FAR),
        "parked" => (vec![go(), Update::new(IT).profile("standby").into()], FAR),
        "fighting" => (vec![go(), enemy([150.0, 0.0]).into()], FAR),
        "routed" => (vec![go(), enemy([150.0, 0.0]).into(), Retreat::new(IT).into()], CAMP),
        "helping" => (vec![friend.into()], CAMP),
        "besieging" => (vec![March::new(IT, "village").into()], VILLAGE),
        "travelling" => (vec![Depart::new(IT, "road").into()], MARKET),
        "on_road" => (vec![Command::order(IT, Order::move_to(FAR).by_road())], FAR),
        "following" => {
            let leader =
                ForceSpec::new("leader", "convoy", 1).at([500.0, 0.0]).order(Order::move_to([15_030.0, 0.0]));
            let follow = Order::steps([Step::follow("leader").lasting(Span::from_hours(9))]);
            (vec![Records::new().with(leader).into(), Command::order(IT, follow)], FAR)
        }
        "in_fleet" => (vec![go(), Update::new(IT).fleet("wing").into()], FAR),
        other => panic!("no state is named {other}"),
    };
    commands.into_iter().for_each(|command| _ = story.then(command));
    story.until(secs(if state == "besieging" { 600 } else { 2 }));

    let (it, campaign) = (story.the(IT), Campaign::of(&story));
    let holds = match state {
        "physical" => it.is_physical() && !it.is_driven(),
        "driven" => it.is_driven(),
        "parked" => it.is_parked(),
        "fighting" => campaign.fight_of(IT).is_some(),
        "routed" => it.interruption() == Some(Interruption::Rout),
        "helping" => it.interruption() == Some(Interruption::Help),
        "besieging" => campaign.siege("village").is_some(),
        "travelling" => it.voyage().is_some(),
        "on_road" => it.goes_by_road(),
        "in_fleet" => it.fleet().is_some(),
        _ => !it.is_physical(),
    };
    assert!(holds && story.rejections().is_empty(), "it is not {state}");
    assert_eq!(it.step().is_some(), plan || state == "following");
    (story, if plan { CAMP } else { end })
}

/// The commands of a row. The last is the one that the table is about.
fn commands(row: &str, story: &Story) -> Vec<Command> {
    let order = |order| vec![Command::order(IT, order)];
    let here = story.the(IT).position();
    match row {
        "hold" => order(Order::hold()),
        "move_to" => order(Order::move_to(TARGET)),
        "by_road" => order(Order::move_to(TARGET).by_road()),
        "patrol" => order(Order::patrol("beat")),
        "search" => order(Order::search(TARGET)),
        "return" => order(Order::return_home()),
        "steps" => order(
            Order::steps([Step::to(VILLAGE), Step::wait(Span::from_secs(9)), Step::to(TARGET)]).times(2),
        ),
        "append" => order(Order::move_to(TARGET).append()),
        "rehome" => vec![Update::new(IT).home(TARGET).kind("convoy").into()],
        "march" => vec![March::new(IT, "market").into()],
        "disband" => vec![Disband::new(IT).into()],
        "depart" => vec![Depart::new(IT, "road").into()],
        "retreat" => vec![Retreat::new(IT).into()],
        "stop" => vec![Update::new(IT).speed(0.0).into()],
        "speed" => vec![Update::new(IT).speed(3.0).into()],
        "update" => vec![Update::new(IT).importance(2).data("note").fleet("other").into()],
        "standby" => vec![Update::new(IT).profile("standby").into()],
        "place" => vec![Place::new(IT, TARGET).into()],
        "place_abroad" => vec![Place::new(IT, TARGET).location("abroad").into()],
        "report" => vec![Report::new(IT).at(here.shifted([1_000, 0, 0])).into()],
        "pin_and_drive" => vec![Command::pin(IT, "host"), Report::new(IT).at(here).into()],
        "spawn_failed" => vec![Command::spawn_failed(IT, None)],
        "unpin" => vec![Command::unpin(IT, "quest")],
        "sleep" => vec![Command::set(Settings::default().hold_reviews(true))],
        "casualties" => vec![Command::casualties(IT, 3)],
        "destroy" => vec![Command::casualties(IT, 30)],
        "reinforce" => vec![Command::reinforce(IT, 3)],
        "transfer" => vec![Transfer::new("camp", IT).people(3).into()],
        "promote" => vec![Promote::new(IT).named("ada").into()],
        "enlist" => vec![Enlist::with_none(IT).into()],
        "timer" => vec![Timer::once(IT, "bell", Span::from_hours(3)).into()],
        "remove" => vec![Command::remove(IT)],
        other => panic!("no command is named {other}"),
    }
}

/// Peace is made, the host lets go, and a day passes.
fn leave_alone(story: &mut Story) {
    story.send(Command::relate("red", "blue", Stance::Neutral)).then(Command::restage());
    if story.force(IT).is_some_and(|it| !it.is_eliminated()) {
        story.then(Update::new(IT).no_profile());
    }
    let end = story.now() + Span::from_days(1);
    story.reload().until(end);
}

/// Whether the command has had its plain meaning. The force would have ended up at `end` without it.
fn has_its_meaning(row: &str, state: &str, story: &mut Story, end: [f64; 2]) -> bool {
    let state = state.strip_prefix("plan_").unwrap_or(state);
    let (start, before) = (story.now(), story.the_force_if_any());
    let later = story.clone().until(start + Span::from_secs(9)).the_force_if_any();
    let moved = before.zip(later).map_or(0, |(a, b)| a.ground_distance(b).0);
    let could_move = !["driven", "parked", "fighting", "besieging"].contains(&state);
    leave_alone(story);
    let Some(it) = story.force(IT).filter(|it| !it.is_eliminated()) else {
        return ["remove", "destroy", "disband"].contains(&row) && story.settlement("village").is_some();
    };
    let rests_at = |at: [f64; 2]| it.duty() == Duty::Hold && !it.is_diverted() && it.position() == at.into();
    let has_arrived_at = |at: [f64; 2]| story.each::<Arrived>().iter().any(|(.., it)| it.at == at.into());
    match row {
        "hold" if state == "routed" => it.duty() == Duty::Hold && it.position().metres()[0] < -900.0,
        "hold" => moved == 0 && it.duty() == Duty::Hold && Some(it.position()) == before,
        "move_to" | "by_road" => {
            rests_at(TARGET) && has_arrived_at(TARGET) && it.goes_by_road() == (row == "by_road")
        }
        "patrol" => it.route() == Some("beat".into()) && it.position().metres()[2] == 3_000.0,
        "search" => has_arrived_at(TARGET) && rests_at(CAMP),
        "return" | "retreat" => rests_at(CAMP),
        "steps" => rests_at(TARGET) && story.last::<PlanDone>().label.is_none(),
        "append" => rests_at(TARGET) && has_arrived_at(TARGET),
        "rehome" => rests_at(end) && it.home() == TARGET.into(),
        "march" => rests_at(MARKET),
        "depart" => rests_at(MARKET) && story.ticks::<CargoDeposited>().len() == 1,
        "stop" => Some(it.position()) == before,
        "speed" => rests_at(end) && moved.abs_diff(if could_move { 27_000 } else { 0 }) <= 2,
        "update" => {
            rests_at(end) && (it.importance(), it.data()) == (2, &b"note"[..]) && it.fleet().is_some()
        }
        "standby" => rests_at(end) && (moved == 0 || state == "physical"),
        "place" => before == Some(TARGET.into()) && rests_at(if state == "besieging" { TARGET } else { end }),
        "place_abroad" => rests_at(TARGET) && it.address().location == "abroad".into(),
        "report" | "pin_and_drive" => moved == 0 && rests_at(end),
        "sleep" => rests_at(end) && (moved > 0) == (could_move || state == "driven"),
        "casualties" => rests_at(end) && it.strength() == 27,
        "reinforce" | "transfer" => rests_at(end) && it.strength() == 33,
        "promote" => rests_at(end) && story.person("ada").unwrap().place == Some(it.id()),
        "timer" => rests_at(end) && story.ticks::<TimerFired>().len() == 1,
        "spawn_failed" | "unpin" | "enlist" => rests_at(end),
        _ => false,
    }
}

impl Story {
    fn the_force_if_any(&self) -> Option<Point> {
        self.force(IT).map(Force::position)
    }
}

#[test]
fn every_command_has_its_plain_meaning_in_every_state_or_is_rejected_with_the_reason() {
    let mut rows = TABLE.trim().lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let (states, mut wrong) = (rows.next().unwrap(), Vec::new());
    for row in rows {
        for (&state, &expected) in states.iter().zip(&row).skip(1) {
            let (mut story, end) = in_state(state);
            commands(row[0], &story).into_iter().for_each(|command| _ = story.then(command));
            let waits = if story.ticks::<Deferred>().is_empty() { "ok" } else { "waits" };
            let found = story.rejections().pop().unwrap_or(waits.into());
            let meant = match found.as_str() {
                "ok" | "waits" => has_its_meaning(row[0], state, &mut story, end),
                _ => {
                    leave_alone(&mut story);
                    story.the(IT).position() == end.into()
                }
            };
            if found != expected || !meant || !story.ticks::<JobFailed>().is_empty() {
                wrong.push(format!(
                    "{} when {state}: {found}, and {:?}",
                    row[0],
                    story.explain(IT).map(|it| (it.doing, it.at))
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_order_that_is_repeated_changes_nothing_in_any_state() {
    for state in
        TABLE.trim().lines().next().unwrap().split_whitespace().skip(1).filter(|&it| it != "travelling")
    {
        for row in ["hold", "move_to", "by_road", "patrol", "search", "return", "march", "steps"] {
            let (mut once, _) = in_state(state);
            let order = commands(row, &once).remove(0);
            let mut again = once.then(order.clone()).clone();
            let is_over = |story: &Story| match row {
                "hold" | "patrol" => false,
                "steps" => story.the(IT).step().is_none(),
                _ => story.the(IT).duty() == Duty::Hold && !story.the(IT).is_diverted(),
            };
            for _ in 0..120 {
                if is_over(&once) || !once.rejections().is_empty() {
                    break;
                }
                let next = once.now() + Span::from_secs(15);
                again.send(order.clone()).until(next);
                assert_eq!(again.checksum(), once.until(next).checksum(), "{row} when {state}, at {next}");
            }
        }
    }
}

#[test]
fn an_order_that_waits_does_not_move_a_force_out_of_its_fight() {
    let (mut story, _) = in_state("fighting");
    let here = story.the(IT).position();
    story.then(Command::order(IT, Order::move_to(TARGET))).until(Tick::from_hours(1));
    assert_eq!((story.the(IT).position(), story.the(IT).target()), (here, Some(TARGET.into())));
    assert_eq!((story.ticks::<Met>().len(), story.last::<Ordered>().duty), (2, Duty::Hold));
}
