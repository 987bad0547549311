//! Seasons, projects, tiers, offices, diplomacy and who may trade where.

use farfield::{
    campaign::{fact::*, *},
    fact::*,
    *,
};

use crate::story::*;

pub fn days(count: u64) -> Span {
    Span::from_days(count)
}

pub fn day(number: u64) -> Tick {
    Tick::from_days(number)
}

pub fn campaign(records: Records) -> Story {
    Story::of(mechanics(), Settings::default(), records)
}

pub fn polities() -> Records {
    ["north", "south", "east"].into_iter().map(PolitySpec::new).collect()
}

/// 1,000 people, of whom 600 are farmers and 300 are crafters.
pub fn mill(records: Records, change: impl FnOnce(SettlementSpec) -> SettlementSpec) -> Records {
    records
        .with(change(
            SettlementSpec::new("mill", [0.0, 0.0]).population(1_000).polity("north").tier("village"),
        ))
        .with(CohortSpec::new("farmers", "mill", 600))
        .with(CohortSpec::new("crafters", "mill", 300))
}

pub fn heads(story: &Story) -> [u32; 3] {
    let count = |cohort: &str| story.cohort(cohort).unwrap().count;
    [story.settlement("mill").unwrap().population(), count("farmers"), count("crafters")]
}

/// The name and the subject of a fact and of each of its causes.
pub fn told(story: &Story, chain: impl IntoIterator<Item = Fact>) -> Vec<String> {
    chain.into_iter().map(|fact| format!("{} {}", story.name(fact.subject()), fact.name())).collect()
}

fn why<E: mechanic::Event>(story: &Story) -> Vec<String> {
    told(story, story.history().chain(story.facts.iter().rfind(|fact| fact.is::<E>()).unwrap().id()))
}

#[test]
fn a_settlement_grows_while_it_is_fed_and_starves_when_it_is_not() {
    let village = TierSpec::new("village").eats("grain", 100).growth(100).starvation(200);
    let mut story = campaign(mill(polities().with(village), |mill| mill.stock("grain", 155)));
    assert_eq!(heads(story.until(day(30))), [1_100, 660, 330]);
    // 55 of 110 units feed half, and a fifth of the rest die.
    assert_eq!(heads(story.until(day(60))), [990, 594, 297]);
    assert!(
        matches!(story.last(), Famine { needed: 110, had: 55, .. }) && Campaign::of(&story).in_famine("mill")
    );
    story.reload().until(day(90));
    assert_eq!(
        (heads(&story)[0], why::<Perished>(&story)),
        (792, ["mill perished", "mill famine", "mill famine"].map(String::from).into())
    );

    let relief = Records::new().with(ForceSpec::new("carts", "caravan", 1).at("mill").cargo("grain", 75));
    story
        .then(Command::define(relief))
        .then(Transfer::new("carts", "mill").goods("grain", 75))
        .until(day(120));
    assert_eq!(
        (heads(&story)[0], story.ticks::<FamineEnded>()),
        (792, vec![day(120)]),
        "a small want only stops births"
    );
}

#[test]
fn a_tier_that_is_not_defined_does_nothing_until_it_is() {
    let mut story = campaign(mill(polities(), |mill| mill));
    assert_eq!(story.until(day(100)).next_due(), None);
    story.then(Command::define(Records::new().with(TierSpec::new("village").growth(10).most_people(1_015))));
    let late = SettlementSpec::new("late", [9.0, 0.0]).population(500).tier("village");
    story.then(Command::define(Records::new().with(late))).until(day(191));
    assert_eq!(
        (heads(&story)[0], story.each::<Born>().iter().filter(|it| it.1 == "late".into()).count()),
        (1_015, 3)
    );
}

#[test]
fn a_project_takes_goods_and_time_and_raises_a_village_to_a_town() {
    let records = polities()
        .with(RecipeSpec::new("farm", days(1)).makes("grain", 2))
        .with(
            ProjectSpec::new("fields", days(40))
                .takes("timber", 30)
                .works("farm", 3)
                .storage("grain", 500)
                .limit(2),
        )
        .with(ProjectSpec::new("keep", days(1)))
        .with(OfficeSpec::new("mayor"))
        .with(TierSpec::new("village").project("fields").next("town"))
        .with(
            TierSpec::new("town")
                .least_people(1_000)
                .needs("fields")
                .office("mayor")
                .project("fields")
                .project("keep"),
        );
    let mut story = campaign(mill(records, |mill| mill.stock("timber", 50)));
    story
        .send(Build::new("mill", "keep"))
        .send(Build::new("mill", "fields"))
        .send(Build::new("mill", "fields"));
    story.until(day(50));
    let stock = story.settlement("mill").unwrap().stock();
    assert_eq!(
        (stock.get("timber"), stock.get("grain"), story.ticks::<ProjectFinished>()),
        (20, 60, vec![day(40)])
    );
    assert_eq!(story.ticks::<TierChanged>(), [], "it had no fields at its first season");

    story
        .reload()
        .until(day(60))
        .then(Build::new("mill", "fields"))
        .then(Build::new("mill", "keep"))
        .until(day(62));
    story.then(Build::new("mill", "keep"));
    assert_eq!(story.rejections(), ["wrong_tier", "busy", "no_stock", "limit_reached"]);
    assert_eq!(
        (story.ticks::<TierChanged>(), story.settlement("mill").unwrap().tier()),
        (vec![day(60)], Some("town".into()))
    );
    let mayor = Campaign::of(&story).holder("mill", "mayor").unwrap();
    assert_eq!((story.person(mayor).unwrap().place, heads(&story)), (Some("mill".into()), [1_000, 599, 300]));
}

#[test]
fn content_that_refers_to_nothing_is_refused_by_name() {
    let refusal = |records: Records| {
        campaign(polities()).until(Tick(0)).would_accept(&Command::define(records)).unwrap_err().to_string()
    };
    let one = Records::new;
    assert!(
        refusal(one().with(TierSpec::new("village").next("twon")))
            .contains(r#"rises to tier "twon", which is not defined"#)
    );
    assert!(
        refusal(one().with(ProjectSpec::new("fields", days(1)).works("fram", 1)))
            .contains(r#"recipe "fram""#)
    );
    assert!(refusal(one().with(CourtSpec::new("north").office("knig"))).contains(r#"office "knig""#));
    assert!(refusal(one().with(PolicySpec::new("north").levy("fryd"))).contains(r#"levy "fryd""#));
    assert!(
        refusal(one().with(TierSpec::new("village").growth(1_001))).contains("growth must be from 0 to 1000")
    );
    assert!(refusal(one().with(OfficeSpec::new("king").term(days(2), days(1)))).contains("shortest term"));
}

#[test]
fn a_king_is_followed_by_his_living_heirs_and_then_by_a_commoner() {
    let mut records = mill(polities(), |mill| mill)
        .with(OfficeSpec::new("king").term(days(100), days(100)).for_life(true).vacancy(days(10)))
        .with(CourtSpec::new("north").holder("king", "aldric").heir("king", "bran").heir("king", "cora"))
        .with(ForceSpec::new("guard", "garrison", 5).at("mill"))
        .with(PersonSpec::new("bran", "guard"));
    records.extend(["aldric", "cora"].map(|person| PersonSpec::new(person, "mill")));
    let mut story = campaign(records);
    story.at(day(50), Command::named_casualties("guard", 1, ["bran"])).until(day(105));
    assert_eq!((Campaign::of(&story).holder("north", "king"), heads(&story)[0]), (None, 999));
    story.reload().until(day(110));
    assert!(
        matches!(story.last(), Succeeded { holder, predecessor, .. } if (holder, predecessor) == ("cora".into(), Some("aldric".into())))
    );
    assert_eq!(
        why::<Succeeded>(&story),
        ["north succeeded", "north vacated", "aldric died", "mill perished", "world defined"]
    );

    let king = Campaign::of(story.until(day(220))).holder("north", "king").unwrap();
    assert!(
        Campaign::of(&story).is_promoted(king) && story.name(king).to_string().starts_with("north-king-")
    );
    assert_eq!((story.ticks::<Succeeded>(), heads(&story)), (vec![day(110), day(220)], [998, 599, 300]));
}

#[test]
fn officers_are_appointed_and_deposed() {
    let records = mill(polities(), |mill| mill)
        .with(OfficeSpec::new("reeve"))
        .with(CourtSpec::new("mill").office("reeve"));
    let mut story =
        campaign(records.with(PersonSpec::new("anna", "mill")).with(PersonSpec::new("boris", "mill")));
    story
        .at(day(1), Appoint::new("mill", "reeve", "anna"))
        .then(Appoint::new("mill", "reeve", "boris").heir(true));
    story.then(Appoint::new("mill", "reeve", "anna")).then(Appoint::new("north", "reeve", "anna"));
    story.at(day(2), Cede::new("mill", "south"));
    assert_eq!(story.rejections(), ["no_change", "unknown_id"]);
    assert_eq!(
        Vec::from_iter(story.each::<Vacated>().into_iter().map(|it| it.2.reason)),
        ["replaced", "deposed"]
    );
    let reeve = Campaign::of(&story).holder("mill", "reeve").unwrap();
    assert!(Campaign::of(&story).is_promoted(reeve), "the old heir is passed over");
    assert_eq!(story.each::<Demoted>().len(), 1, "nothing names the first reeve now");
}

#[test]
fn allies_join_a_war_and_a_truce_holds_until_it_runs_out() {
    let mut story = campaign(polities().with(RelationSpec::new("south", "east", Stance::Alliance)));
    story.send(Treat::new("south", "east", Terms::War)).send(Treat::new(
        "north",
        "south",
        Terms::Truce(days(5)),
    ));
    story.then(Treat::new("north", "south", Terms::War));
    assert_eq!(story.stance("east", "north").0, Stance::War);
    let names = Vec::from_iter(why::<Related>(&story).into_iter().skip(1).step_by(2));
    assert_eq!(names, ["east declared", "north declared"]);

    story
        .at(day(1), Treat::new("south", "north", Terms::Truce(days(5))))
        .at(day(5), Treat::new("north", "south", Terms::War));
    assert_eq!(story.rejections(), ["wrong_stance"; 3]);
    assert_eq!(story.reload().until(day(6)).stance("north", "south").0, Stance::Neutral);
}

/// A caravan of the north at its mill, two days from the market of the south.
fn road(trader: bool) -> Records {
    mill(polities(), |mill| mill.stock("grain", 100).storage("grain", 100))
        .with(SettlementSpec::new("market", [48_000.0, 0.0]).polity("south").storage("grain", 100))
        .with(
            RouteSpec::between("road", "mill", "market", days(2))
                .through([[12_000.0, 16_000.0], [36_000.0, 16_000.0]]),
        )
        .with(ForceSpec::new("carts", "caravan", 12).at("mill").trader(trader))
        .with(AllegianceSpec::new("carts", "north"))
}

fn grain(story: &Story) -> [u64; 2] {
    ["mill", "market"].map(|place| story.settlement(place).unwrap().stock().get("grain"))
}

fn under_way() -> Story {
    let mut story = campaign(road(false).with(RelationSpec::new("north", "east", Stance::War)));
    story
        .send(Treat::new("south", "north", Terms::Access))
        .send(Depart::new("carts", "road").cargo("grain", 30));
    story
}

#[test]
fn a_trader_waits_for_access_and_war_takes_it_away() {
    let mut story = campaign(road(true));
    story.at(day(3), Depart::new("carts", "road"));
    assert_eq!(
        (story.rejections(), story.ticks::<Departed>(), story.ticks::<JobFailed>()),
        (vec!["no_access".into()], vec![], vec![])
    );
    story.then(Treat::new("south", "north", Terms::Access)).until(day(4));
    assert_eq!(story.ticks::<Departed>().len(), 1);
    story
        .then(Treat::new("north", "south", Terms::War))
        .then(Treat::new("north", "south", Terms::Neutrality))
        .until(day(20));
    assert_eq!(
        (story.last::<TurnedBack>().reason.as_str(), grain(&story), story.ticks::<Departed>().len()),
        ("at_war", [100, 0], 1)
    );
}

/// Case 12.
#[test]
fn a_caravan_whose_destination_falls_turns_back_with_its_cargo() {
    let mut story = under_way();
    let on_the_way_out = story.until(Tick::from_hours(12)).the("carts").position();
    story.at(Tick::from_hours(30), Cede::new("market", "east"));
    let TurnedBack { reason, to, arrives, .. } = story.last();
    assert_eq!((reason.as_str(), to, arrives), ("destination_fell", "mill".into(), Tick::from_hours(60)));
    assert_eq!(why::<TurnedBack>(&story), ["carts turned_back", "market changed_hands", "market ceded"]);
    assert!(
        story.reload().until(Tick::from_hours(48)).the("carts").position().distance_squared(on_the_way_out)
            < 25
    );
    assert_eq!((story.the("carts").cargo().get("grain"), grain(&story)), (30, [70, 0]));
    assert_eq!((grain(story.until(day(9))), story.ticks::<Arrived>()), ([100, 0], vec![arrives]));
}

#[test]
fn a_caravan_that_serves_nobody_shuns_the_enemies_of_where_it_came_from() {
    let mut story = under_way();
    story.at(secs(1), Enlist::with_none("carts")).at(day(1), Cede::new("market", "east"));
    assert_eq!(grain(story.until(day(9))), [100, 0]);
}

#[test]
fn a_caravan_that_serves_nobody_does_not_turn_again_toward_the_enemy_that_it_fled() {
    let mut story = under_way();
    story.at(secs(1), Enlist::with_none("carts")).at(day(1), Cede::new("market", "east"));
    story.reload().at(Tick::from_hours(30), Cede::new("mill", "east")).until(day(9));
    assert_eq!((story.the("carts").cargo().get("grain"), grain(&story)), (30, [70, 0]));
    assert_eq!(story.ticks::<JourneyAbandoned>(), [Tick::from_hours(30)]);
}

#[test]
fn a_caravan_does_not_turn_from_one_siege_into_another() {
    let mut story = under_way();
    let besiegers = Records::new()
        .with(RelationSpec::new("south", "east", Stance::War))
        .with(LevySpec::new("horse", "convoy"))
        .with(SettlementSpec::new("fort", [24_000.0, -9_000.0]).polity("east"))
        .with(CohortSpec::new("riders", "fort", 100));
    story.then(Command::define(besiegers));
    for (hour, army, town) in [(20, "first", "market"), (30, "second", "mill")] {
        story.at(Tick::from_hours(hour), Raise::new("fort", "horse", 40).named(army));
        story.then(March::new(army, town));
    }
    story.until(Tick::from_hours(31));
    let sieges = story.ticks::<SiegeBegan>();
    assert_eq!([story.ticks::<TurnedBack>(), story.ticks::<JourneyAbandoned>()], [[sieges[0]], [sieges[1]]]);
    assert_eq!(story.until(day(9)).ticks::<CargoDeposited>(), []);
}

#[test]
fn a_caravan_with_an_enemy_at_both_ends_makes_for_a_friendly_settlement() {
    let mut story = under_way();
    story.send(Command::define(
        Records::new().with(SettlementSpec::new("refuge", [0.0, 90_000.0]).polity("north")),
    ));
    story
        .at(day(1), Cede::new("market", "east"))
        .at(Tick::from_hours(30), Cede::new("mill", "east"))
        .until(day(9));
    let carts = story.the("carts");
    assert_eq!(
        (carts.position(), carts.cargo().get("grain"), grain(&story)),
        (point(0.0, 90_000.0), 30, [70, 0])
    );
    assert_eq!(story.ticks::<JourneyAbandoned>(), [Tick::from_hours(30)]);
}

#[test]
fn a_caravan_turns_back_through_the_stretches_that_it_came_by() {
    let hours = Span::from_hours;
    let route = RouteSpec::between("pass", "mill", "fort", hours(6))
        .stretch(None, [[0.0, 0.0], [1_000.0, 0.0]], hours(1))
        .stretch(Some("caves".into()), [[0.0, 0.0], [0.0, 200.0]], hours(2))
        .stretch(None, [[5_000.0, 0.0], [8_000.0, 0.0]], hours(3));
    let fort = SettlementSpec::new("fort", [8_000.0, 0.0]).polity("north");
    let mut story =
        campaign(road(false).with(fort).with(route).with(RelationSpec::new("north", "east", Stance::War)));
    story.send(Depart::new("carts", "pass")).at(Tick::from_hours(4), Cede::new("fort", "east"));
    let place = |story: &mut Story, hour| {
        (story.until(Tick::from_hours(hour)).the("carts").address().location, story.the("carts").position())
    };
    assert_eq!(place(&mut story, 6), ("caves".into(), point(0.0, 100.0)));
    // It turns once more, an hour into the caves, and so has four hours to go.
    story.send(Cede::new("fort", "north")).then(Cede::new("mill", "east"));
    assert_eq!(story.last::<TurnedBack>().arrives, Tick(Tick::from_hours(10).0 + 2));
    assert_eq!(place(&mut story, 11), (Id::DEFAULT_LOCATION, point(8_000.0, 0.0)));
}

#[test]
fn a_world_that_uses_none_of_the_campaign_is_the_same_world_with_it() {
    let records = || {
        let market = SettlementSpec::new("market", [900.0, 0.0]).polity("south").storage("grain", 100);
        mill(polities(), |mill| mill.stock("grain", 100).storage("grain", 100))
            .with(market)
            .with(RelationSpec::new("north", "south", Stance::War))
            .with(RouteSpec::between("road", "mill", "market", days(2)))
            .with(ForceSpec::new("carts", "caravan", 12).at("mill").trader(true))
    };
    let runs = [Story::new(records()), campaign(records())].map(|mut story| {
        let work = story.watch_from(0.0, 0.0).world.advance(day(30), Budget::UNLIMITED).unspent;
        (work, save(&story.world))
    });
    assert!(runs[0] == runs[1], "the same work, and the same bytes");
}
