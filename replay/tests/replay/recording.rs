//! A recording replays, whatever the budget and wherever it was cut.

use std::ops::ControlFlow;

use farfield_core::*;
use farfield_replay::*;

use crate::worlds::*;

const BUDGETS: [Budget; 3] = [Budget::jobs(1), Budget::jobs(8), Budget::UNLIMITED];

fn assert_replays(recorder: &World) {
    for budget in BUDGETS {
        let verdict = verify(&recorder.save(), recorder.mechanics().clone(), budget).unwrap();
        assert_eq!((verdict.divergence, verdict.agreed), (None, recorder.checkpoints().len() + 1));
        assert_eq!(verdict.world.jobs_run(), recorder.jobs_run());
        assert_eq!(verdict.world.world_checksum(), recorder.world_checksum());
    }
}

#[test]
fn its_bytes_depend_on_neither_budget_nor_frames_nor_saves() {
    let end = Tick::from_mins(600);
    let straight = island_at(end);
    assert_replays(&straight);
    for (seed, budget) in BUDGETS.into_iter().enumerate() {
        let (mut recorder, mut dice, mut now) = (island(), Dice(seed as u64), Tick::ZERO);
        while now < end {
            now = (now + Span(dice.word() % 400_000)).min(end);
            run(&mut recorder, now, budget);
            if dice.below(6) == 0 {
                recorder = World::resume(&recorder.save(), standard()).unwrap();
            }
        }
        assert!(recorder.save() == straight.save());
    }
}

#[test]
fn checkpoints_are_few_and_true_and_skip_idle_time() {
    let recorder = island_at(Tick::from_mins(600));
    let checkpoints = recorder.checkpoints();
    assert!((100..=256).contains(&checkpoints.len()) && checkpoints[1].tick > Tick::from_secs(8));
    let mut plain = island().unrecorded();
    for checkpoint in checkpoints {
        plain.advance(checkpoint.tick, Budget::UNLIMITED);
        assert_eq!(Checkpoint::of(&plain), *checkpoint);
    }

    let mut idle = notebook(Settings::default()).recorded();
    idle.submit(Command::new(Jot(1, vec![])).at(Tick(1_000_000_500))).unwrap();
    run(&mut idle, Tick::MAX, Budget::jobs(1));
    assert_eq!(idle.checkpoints().iter().map(|at| at.tick).collect::<Vec<_>>(), [Tick(1_000_001_000)]);
    assert_replays(&idle);
}

#[test]
fn a_call_keeps_to_its_budget_across_checkpoints() {
    let (mut recorder, mut total) = (island(), 0);
    loop {
        let progress = recorder.advance(Tick::from_mins(30), Budget::jobs(5));
        assert!(progress.jobs <= 5 && recorder.horizon() == Some(Tick::from_mins(30)));
        total += progress.jobs;
        if !progress.backlog {
            break;
        }
    }
    assert_eq!((total, recorder.now()), (island_at(Tick::from_mins(30)).jobs_run(), Tick::from_mins(30)));
}

#[test]
fn a_recording_can_start_and_stop_behind_any_backlog() {
    let (cut, end) = (Tick::from_mins(4), Tick::from_mins(60));
    let (mut live, uninterrupted) = (island(), island_at(end));
    while live.advance(cut, Budget::jobs(1)).backlog {
        let mut stopped = live.clone();
        stopped.submit(Command::reinforce(1, 1)).unwrap();
        assert_replays(&stopped);

        let mut started = World::resume(&live.clone().unrecorded().save(), standard()).unwrap();
        assert_replays(&started);
        run(&mut started, end, Budget::UNLIMITED);
        let verdict = verify(&started.save(), standard(), Budget::jobs(8)).unwrap();
        assert_eq!((verdict.divergence, verdict.world.checksum()), (None, uninterrupted.checksum()));
    }
    assert_replays(&island());
}

#[test]
fn a_host_that_pauses_skips_and_lags_still_replays() {
    for seed in 0..20 {
        let (mut recorder, mut plain, mut dice) = (island(), island().unrecorded(), Dice(seed));
        for _ in 0..60 {
            let (budget, span, id) =
                (Budget::jobs(dice.word() % 12), Span(dice.word() % 30_000), dice.word() % 14);
            let later = recorder.next_tick() + span;
            match dice.below(6) {
                0 => assert_eq!(recorder.run_commands(budget), plain.run_commands(budget)),
                1 => assert_eq!(
                    recorder.skip_until(later, budget, |_| true),
                    plain.skip_until(later, budget, |_| true)
                ),
                2 => assert_eq!(recorder.advance_by(span, budget), plain.advance_by(span, budget)),
                3 => assert_eq!(recorder.drain_facts(), plain.drain_facts()),
                kind => {
                    let command = Command::reinforce(id, 1).from_source(id as u32 % 3);
                    let command = if kind == 4 { command.at(later).tagged(dice.word()) } else { command };
                    assert_eq!(recorder.submit(command.clone()), plain.submit(command));
                }
            }
        }
        assert_replays(&recorder);
        assert_eq!(
            recorder.advance(Tick::ZERO, Budget::UNLIMITED),
            plain.advance(Tick::ZERO, Budget::UNLIMITED)
        );
        assert!(recorder.clone().unrecorded().save() == save(&plain));
    }
}

#[test]
fn a_replay_holds_no_more_commands_or_facts_than_the_live_run() {
    let settings = Settings::default().set("max_commands", 3).set("max_undrained_facts", 4);
    let mut recorder = notebook(settings).recorded();
    for turn in 0..500 {
        while recorder.submit(Jot(turn, vec![1])).is_ok() {}
        run(&mut recorder, Tick(turn), Budget::UNLIMITED);
    }
    assert_eq!(recorder.jobs_run(), 1_500);
    let within_the_cap = |world: &World, _| {
        assert!(world.pending_commands().count() <= 3);
        ControlFlow::Continue(())
    };
    let recording = Recording::open(&recorder.save(), with_notes()).unwrap();
    assert_eq!(recording.verify(Budget::jobs(1), within_the_cap).unwrap().divergence, None);
    assert_replays(&recorder);
}

#[test]
fn a_cap_that_is_lowered_behind_a_backlog_does_not_stop_a_replay() {
    let mut recorder = notebook(Settings::default()).recorded();
    recorder.submit(Command::set(Settings::default().set("max_commands", 1))).unwrap();
    recorder.advance(Tick(10), Budget::jobs(0));
    for id in 0..5 {
        recorder.submit(Jot(id, vec![])).unwrap();
    }
    run(&mut recorder, Tick(5_000), Budget::UNLIMITED);
    assert_replays(&recorder);
}

#[test]
fn the_first_checkpoint_that_differs_is_named() {
    let [recorder, other] = [77, 78].map(|second_byte| {
        let mut recorder = notebook(Settings::default()).recorded();
        for (second, byte) in [(2, 1), (5, second_byte), (9, 3)] {
            recorder.submit(Command::new(Jot(second, vec![byte])).at(Tick::from_secs(second))).unwrap();
        }
        recorder.advance(Tick::from_secs(20), Budget::UNLIMITED);
        recorder
    });
    let journal =
        raw::Pieces::of(&other.save()).unwrap().list.into_iter().find(|it| it.section() == "the journal");
    let forged = altered(&recorder.save(), "the journal", |block| *block = journal.unwrap().bytes);
    for budget in BUDGETS {
        let divergence = verify(&forged, with_notes(), budget).unwrap().divergence.unwrap();
        assert_eq!((divergence.last_agreed, divergence.recorded.tick), (Some(Tick(2_000)), Tick(5_000)));
        assert!(divergence.to_string().contains("world checksum"));
    }

    let forged =
        altered(&recorder.save(), "the records of notes.note", |chunk| *chunk.last_mut().unwrap() = 4);
    let divergence = verify(&forged, with_notes(), Budget::UNLIMITED).unwrap().divergence.unwrap();
    assert_eq!((divergence.last_agreed, divergence.recorded.tick), (Some(Tick(9_000)), Tick(20_000)));
}

#[test]
fn a_plain_envelope_and_a_cancelled_replay_say_so() {
    let recorder = island_at(Tick::from_mins(10));
    assert!(matches!(
        verify(&recorder.clone().unrecorded().save(), standard(), Budget::UNLIMITED),
        Err(ReplayError::NotRecorded)
    ));
    let halfway = |world: &World, end: Tick| {
        if world.now().0 > end.0 / 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(matches!(
        Recording::open(&recorder.save(), standard()).unwrap().verify(Budget::jobs(8), halfway),
        Err(ReplayError::Cancelled)
    ));
}

#[test]
fn seek_and_fork_give_the_run_that_stopped_there() {
    let bytes = island_at(Tick::from_mins(60)).save();
    for tick in [Tick::ZERO, Tick(89_999), Tick(90_000), Tick::from_mins(31), Tick::from_mins(60)] {
        let stopped = island_at(tick);
        assert!(save(&seek(&bytes, standard(), tick).unwrap()) == stopped.clone().unrecorded().save());
        let mut branch = fork(&bytes, standard(), tick).unwrap();
        assert!(branch.save() == stopped.save());
        branch.submit(Command::remove(4)).unwrap();
        run(&mut branch, Tick::from_mins(61), Budget::UNLIMITED);
        assert!(branch.force(4).is_none());
        assert_replays(&branch);
    }
    assert!(matches!(seek(&bytes, standard(), Tick::from_mins(61)), Err(ReplayError::OutOfRange { .. })));
}

#[test]
fn a_fork_leaves_out_what_was_submitted_later() {
    let mut recorder = island_at(Tick::from_mins(2));
    recorder.submit(Command::remove(4)).unwrap();
    run(&mut recorder, Tick::from_mins(3), Budget::UNLIMITED);
    let mut branch = fork(&recorder.save(), standard(), Tick::from_mins(1)).unwrap();
    run(&mut branch, Tick::from_mins(3), Budget::UNLIMITED);
    assert!(branch.save() == island_at(Tick::from_mins(3)).save());
}

#[test]
fn a_rollback_leaves_no_trace_in_the_recording() {
    let mut recorder = island_at(Tick::from_mins(2));
    let snapshot = recorder.clone();
    recorder.submit(Command::remove(4)).unwrap();
    run(&mut recorder, Tick::from_mins(3), Budget::UNLIMITED);
    recorder = snapshot;
    run(&mut recorder, Tick::from_mins(3), Budget::UNLIMITED);
    assert!(recorder.save() == island_at(Tick::from_mins(3)).save());
}

#[test]
fn thinning_in_the_middle_of_a_window_waits_for_its_end() {
    let mut recorder = notebook(Settings::default()).recorded();
    for second in 1..=300 {
        recorder.submit(Command::new(Jot(second, vec![])).at(Tick::from_secs(second))).unwrap();
    }
    run(&mut recorder, Tick::from_secs(300), Budget::UNLIMITED);
    let taken = recorder.checkpoints().iter().map(|at| (at.tick, at.jobs));
    assert!(taken.eq((2..=300).step_by(2).map(|second| (Tick::from_secs(second), second))));
    assert_replays(&recorder);
}

/// The start of `busy`, and the present of a world that has idled until the last tick.
fn claiming_all_of_time(busy: World) -> Vec<u8> {
    let mut idle = World::new(1, Settings::default()).unwrap().recorded();
    (0..10).for_each(|_| drop(idle.submit(Command::restage())));
    idle.advance(Tick::MAX, Budget::UNLIMITED);
    let of_the_past = |piece: &raw::Piece| {
        ["starting", "checkpoints", "journal"].iter().any(|word| piece.section().contains(word))
    };
    let mut pieces = raw::Pieces::of(&idle.save()).unwrap();
    pieces.list.retain(|piece| !of_the_past(piece));
    pieces
        .list
        .extend(raw::Pieces::of(&busy.recorded().save()).unwrap().list.into_iter().filter(of_the_past));
    pieces.seal()
}

#[test]
fn endless_work_that_runs_no_job_is_stopped_at_the_limit() {
    // The observer circles for ever, always just too far from the garrison, so each review finds nothing.
    let mut busy = World::new(1, Settings::default()).unwrap();
    let beat = RouteSpec::new("beat", [[601.0, 0.0], [601.0, 300.0]]).looped();
    apply(
        &mut busy,
        Command::define(Records::new().with(beat).with(ForceSpec::new(1, "garrison", 1).at([0.0, 0.0]))),
    );
    apply(&mut busy, Observe::following("player", "beat", 9.0));
    let (bytes, sound) = (claiming_all_of_time(busy.clone()), busy.recorded().save());

    let recording = Recording::open(&bytes, standard()).unwrap().max_work(2_000);
    let errors = [
        recording.verify(Budget::UNLIMITED, |_, _| ControlFlow::Continue(())).unwrap_err(),
        recording.play().run_to(Tick::MAX, drop).unwrap_err(),
        recording.fork(Tick::MAX).unwrap_err(),
        diff_within(&sound, &bytes, standard(), 2_000).unwrap_err().cause,
    ];
    assert!(errors.iter().all(|error| matches!(error, ReplayError::TooLong { limit: 2_000 })), "{errors:?}");
}

#[test]
fn a_recording_that_claims_more_jobs_than_the_limit_is_refused_before_any_runs() {
    let mut recorder = notebook(Settings::default()).recorded();
    (0..10).for_each(|id| drop(recorder.submit(Jot(id, vec![]))));
    recorder.advance(Tick(5), Budget::UNLIMITED);
    let recording = Recording::open(&recorder.save(), with_notes()).unwrap();
    let refused = recording.clone().max_work(9).verify(Budget::jobs(1), |_, _| panic!("a job has run"));
    assert!(matches!(refused, Err(ReplayError::TooLong { limit: 9 })));
    assert_eq!(recording.max_work(20).fork(Tick(5)).unwrap().checksum(), recorder.checksum());
}

#[test]
fn the_planned_end_is_kept_and_changes_no_result() {
    let mut recorder = island_at(Tick(10));
    let before = recorder.save();
    recorder.plan_end(Some(Tick(77)));
    let resumed = World::resume(&recorder.save(), standard()).unwrap().save();
    assert_eq!([planned_end(&before).unwrap(), planned_end(&resumed).unwrap()], [None, Some(Tick(77))]);
    assert!(diff(&before, &resumed, standard()).unwrap().is_none());
}
