//! The journal gives back any command, in few bytes.

use farfield_core::*;
use farfield_replay::{raw::Pieces, *};

use crate::worlds::*;

fn blocks(bytes: &[u8]) -> Vec<usize> {
    let pieces = Pieces::of(bytes).unwrap().list;
    pieces.iter().filter(|piece| piece.section() == "the journal").map(|piece| piece.bytes.len()).collect()
}

#[test]
fn any_bytes_come_back_and_a_save_does_not_show() {
    for seed in 0..6 {
        let (mut dice, mut text) = (Dice(seed), vec![0_u8; 40]);
        let mut recorder = notebook(Settings::default()).recorded();
        let mut resumed = recorder.clone();
        for turn in 0..3_000 {
            for _ in 0..dice.below(8) {
                let at = dice.below(text.len());
                text[at] = [0, 0x7f, 0x80, 0xff, 0xff, dice.word() as u8][dice.below(6)];
            }
            if dice.below(30) == 0 {
                let length = if dice.below(40) == 0 { 70_000 } else { 1 + dice.below(300) };
                text.resize(length, [0xff, 0x80, 1][dice.below(3)]);
            }
            let id = [1, 1, 1, u64::MAX, dice.word() >> dice.below(64)][dice.below(5)];
            let jot = Command::new(Jot(id, text.clone())).from_source(dice.below(3) as u32);
            let jot = if turn % 3 == 0 { jot.tagged(dice.word() >> dice.below(64)) } else { jot };
            for recorder in [&mut recorder, &mut resumed] {
                recorder.submit(jot.clone().at(Tick(10_000 + turn % 7))).unwrap();
                recorder.advance(Tick(turn), Budget::UNLIMITED);
            }
            text.truncate(400);
            if turn % 701 == 0 {
                resumed = World::resume(&resumed.save(), with_notes()).unwrap();
            }
        }
        let bytes = recorder.save();
        assert!(blocks(&bytes).len() > 1 && resumed.save() == bytes);
        // Nothing has run, so the head holds every command with its tick, source and tag.
        assert!(seek(&bytes, with_notes(), Tick(2_999)).unwrap().head() == recorder.head());
    }
}

#[test]
fn a_frame_of_35_movers_costs_under_185_bytes() {
    let mut recorder = garrisons(15, 1, Settings::default()).recorded();
    let (frames, mut dice) = (1_200, Dice(1));
    for frame_number in 0..frames {
        let (seconds, mut frame) = (f64::from(frame_number) / 60.0, Frame::new());
        for mover in 0..35_u32 {
            // Each circles at a walk or a drive, over rough ground, with a centimetre of jitter.
            let angle = f64::from(mover) + seconds * if mover % 2 == 0 { 1.4 } else { 11.0 } / 300.0;
            let mut jitter = || dice.below(21) as f64 / 1000.0;
            let at = [
                300.0 * angle.cos() + jitter(),
                9.0 * (angle * 7.0).sin() + jitter(),
                300.0 * angle.sin() + jitter(),
            ];
            match mover.checked_sub(20) {
                None => frame.observe(Observe::at(format!("игрок-{mover}"), at)),
                Some(force) => {
                    frame.report(Report::new(u64::from(force)).token(1).at(at).heading(angle.to_degrees()))
                }
            };
        }
        recorder.submit(frame).unwrap();
        run(&mut recorder, Tick(1 + (seconds * 1000.0) as u64), Budget::UNLIMITED);
    }
    let bytes = recorder.save();
    let each = blocks(&bytes).iter().sum::<usize>() / frames as usize;
    println!("{each} bytes a frame");
    assert!(each <= 185);
    assert_eq!(verify(&bytes, standard(), Budget::UNLIMITED).unwrap().divergence, None);
}

#[test]
fn a_journal_cannot_expand_more_than_128_times() {
    let mut recorder = notebook(Settings::default()).recorded();
    for _ in 0..1_000 {
        recorder.submit(Jot(1, vec![5; 2_000])).unwrap();
    }
    let bytes = recorder.save();
    assert!((2_000_000 / 128..2_000_000 / 120).contains(&blocks(&bytes).iter().sum::<usize>()));
    assert_eq!(verify(&bytes, with_notes(), Budget::UNLIMITED).unwrap().divergence, None);

    let without_padding = altered(&bytes, "the journal", |block| block.truncate(block.len() / 2));
    assert!(matches!(
        World::resume(&without_padding, with_notes()),
        Err(ReplayError::Open(OpenError::Damaged(_)))
    ));
}

#[test]
fn bodies_that_move_smoothly_cost_under_a_byte_each_however_they_are_sent() {
    for apart in [false, true] {
        let (mut recorder, frames) = (garrisons(15, 1, Settings::default()).recorded(), 900_u32);
        for number in 0..frames {
            let mut frame = Frame::new();
            // One of them is missing from each frame, a different one each second.
            for body in (0..40).filter(|&body| body != number / 30 % 40) {
                let metres = f64::from(number) / 30.0 * (1.0 + f64::from(body) / 7.0);
                let observe = Observe::at(format!("body-{body}"), [metres * 0.6, 0.0, -metres * 0.8]);
                if apart { _ = recorder.submit(observe).unwrap() } else { _ = frame.observe(observe) }
            }
            recorder.submit(frame).unwrap();
            run(&mut recorder, Tick(u64::from(number) * 1000 / 30 + 1), Budget::UNLIMITED);
        }
        let bytes = recorder.save();
        assert!(blocks(&bytes).iter().sum::<usize>() < 39 * frames as usize, "{:?}", blocks(&bytes));
        assert_eq!(verify(&bytes, standard(), Budget::UNLIMITED).unwrap().divergence, None);
    }
}
