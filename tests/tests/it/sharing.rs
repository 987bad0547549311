//! The reserve, the share of each observer, and pools.

use farfield::{explanation::*, fact::*, *};

use crate::story::{PLAYER, Story, garrison, secs};

fn why(story: &Story, id: u64) -> String {
    story.verdict(id).unwrap().to_string()
}

#[test]
fn the_reserve_is_kept_for_a_force_that_comes_into_sight() {
    let records = Records::new().with(garrison(1, 6, 400.0)).with(garrison(2, 4, 500.0));
    let mut story = Story::with(Settings::default().agent_budget(12).agent_reserve(4), records);
    assert_eq!(story.watch_from(0.0, 0.0).physical(), [1]);
    assert_eq!((story.last::<SpawnRefused>().needed, story.last::<SpawnRefused>().free), (4, 2));
    assert_eq!(
        why(&story, 2),
        "dormant: needs 4 agents, 2 are free outside the agent_reserve of 4; held by 1 (6)"
    );
    // It creeps, so that no jump calls a review and nobody crosses a band.
    for step in 1..=20 {
        assert_eq!(story.physical(), [1], "at step {step}");
        story.at(secs(2 * step), Command::observe(PLAYER, [10.0 * step as f64, 0.0]));
    }
    assert_eq!(story.physical(), [1, 2]);
}

#[test]
fn one_player_cannot_take_the_agents_of_another() {
    let mut records: Records = (0..10).map(|id| garrison(id, 4, 310.0 + id as f64)).collect();
    records.push(garrison(20, 4, 9_550.0));
    let play = |share| {
        let mut story =
            Story::with(Settings::default().agent_budget(20).agents_per_observer(share), records.clone());
        story
            .send(Command::observe("anna", [0.0, 0.0]))
            .send(Command::observe("bo", [9_000.0, 0.0]))
            .until(secs(1));
        story
    };
    assert_eq!(play(0).physical(), [0, 1, 2, 3, 4]);
    let mut story = play(10);
    assert_eq!(story.physical(), [0, 1, 20]);
    assert!(
        why(&story, 2).contains("2 are free of the 10 agents_per_observer of \"anna\"; held by 0 (4), 1 (4)")
    );
    assert_eq!(story.then(Command::pin(7, "quest")).until(secs(2)).physical(), [0, 1, 7, 20]);
}

fn village() -> Story {
    let farmer = |id, x| ForceSpec::new(id, "farmer", 5).at([x, 0.0]);
    let records =
        Records::new().with(PoolSpec::new("civilians", 10)).with(KindSpec::new("farmer").pool("civilians"));
    let forces =
        [farmer(1, 10.0), farmer(2, 20.0), farmer(3, 30.0), farmer(4, 5_000.0), garrison(9, 8, -500.0)];
    let mut story =
        Story::with(Settings::default().agent_budget(20), forces.into_iter().fold(records, Records::with));
    story.watch_from(0.0, 0.0);
    story
}

#[test]
fn civilians_cannot_crowd_out_soldiers_even_when_pinned() {
    let mut story = village();
    assert_eq!(story.reload().physical(), [1, 2, 9]);
    story
        .then(Command::set(Settings::default().agent_budget(60)))
        .then(Command::pin(3, "quest"))
        .until(secs(4));
    let Reason::Refused { limit, free, budget, holders, .. } = story.verdict(3).unwrap().reason else {
        panic!()
    };
    assert_eq!((limit, free, budget, holders.len()), (Some(Limit::Pool("civilians".into())), 0, 10, 2));
    // The pinned farmer waits for its pool alone.
    assert_eq!(
        story.then(Records::new().with(garrison(10, 3, 100.0))).until(secs(8)).physical(),
        [1, 2, 9, 10]
    );
    assert_eq!(
        story.then(Command::set(Settings::default().set("pool.civilians", 15))).physical(),
        [1, 2, 3, 9, 10]
    );
    assert_eq!(
        story.reload().then(Command::set(Settings::default().set("pool.civil", 1))).rejections(),
        ["unknown_id"]
    );
}

#[test]
fn a_force_in_sight_evicts_only_what_holds_its_pool() {
    let mut story = village();
    story.then(Command::set(Settings::default().agent_budget(60))).watch_from(5_000.0, 0.0);
    // Of those out of sight, the farthest of its own pool goes, though the garrison is farther still.
    assert_eq!(story.physical(), [2, 4, 9]);
    assert_eq!(story.last::<Dematerialised>().reason, DormancyReason::Evicted);
}
