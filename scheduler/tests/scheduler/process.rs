//! Processes, against stepping through every tick.

use farfield_scheduler::{Exponential, Linear, Periodic, ProcessError, Random, Span, Tick, Wave};

const WAVES: [Wave; 4] = [Wave::Triangle, Wave::Smooth, Wave::Sawtooth, Wave::Square];

/// Compares both crossings with a scan of the next 300 ticks. One that lies further on must be a crossing.
macro_rules! check_crossings {
    ($process:expr, $threshold:expr, $from:expr) => {
        let (process, threshold, from) = ($process, $threshold, $from);
        let up = (process.first_at_least(threshold, from), threshold..=i64::MAX);
        let down = (process.first_at_most(threshold, from), i64::MIN..=threshold);
        for (found, wanted) in [up, down] {
            let holds = |tick: Tick| tick <= Tick::MAX && wanted.contains(&process.value_at(tick));
            let sound = match ((0..300).map(|ms| from + Span(ms)).find(|&tick| holds(tick)), found) {
                (Some(scanned), _) => found == Some(scanned),
                (None, Some(tick)) => tick > from && holds(tick) && !holds(Tick(tick.0 - 1)),
                (None, None) => from > Tick::MAX || !holds(Tick::MAX),
            };
            assert!(sound, "{process:?} in {wanted:?} from {from:?}: {found:?}");
        }
    };
}

/// Small numbers, the extremes, and every magnitude between.
fn any(random: &mut Random) -> i64 {
    match random.below(8) {
        0 => [i64::MIN, i64::MAX, 0][random.below(3) as usize],
        1..4 => random.word() as i64 >> random.below(64),
        _ => random.range(-60, 60),
    }
}

fn any_span(random: &mut Random) -> Span {
    Span(any(random).unsigned_abs().clamp(1, Span::MAX.0))
}

fn any_tick(random: &mut Random) -> Tick {
    let tick = any(random).unsigned_abs();
    Tick(if random.chance(1, 20) { Tick::MAX.0 - random.below(50) } else { tick })
}

#[test]
fn crossings_agree_with_values() {
    let r = &mut Random::new(1, "crossings", 0, 0);
    for _ in 0..3000 {
        let linear = Linear::new(any_tick(r), any(r), any(r), any_span(r)).unwrap();
        check_crossings!(linear, any(r), any_tick(r));

        let ratio = (any(r).unsigned_abs().max(1), any(r).unsigned_abs().max(1));
        let exponential = Exponential::new(any_tick(r), any(r), ratio, any_span(r)).unwrap();
        check_crossings!(exponential, any(r), any_tick(r));

        let periodic = Periodic::new(any_span(r), Span(r.word())).unwrap();
        check_crossings!(periodic.with_wave(WAVES[r.below(4) as usize], any(r), any(r)), any(r), any_tick(r));
    }
}

#[test]
fn linear_matches_an_accumulator_and_never_drifts() {
    for amount in -12..=12 {
        let linear = Linear::new(Tick(5), 3, amount, Span(7)).unwrap();
        assert_eq!(linear.value_at(Tick(0)), 3);
        let (mut value, mut sevenths) = (3, 0);
        for tick in 5..200 {
            assert_eq!(linear.value_at(Tick(tick)), value);
            sevenths += amount;
            while !(0..7).contains(&sevenths) {
                (value, sevenths) = (value + sevenths.signum(), sevenths - 7 * sevenths.signum());
            }
        }
        assert_eq!(linear.value_at(Tick(5 + 7_000_000_000_000)), 3 + amount * 1_000_000_000_000);
    }
}

#[test]
fn exponential_matches_eighty_digit_arithmetic() {
    let cases = [
        (1_000_000_000_000_000, (1, 2), 3_600_000, 1_234_567, 788_435_544_078_649),
        (1_000_000_000_000, (2, 1), 1_000, 12_345, 5_202_538_424_478_882),
        (1_000_000_000_000, (101, 100), 86_400_000, 31_536_000_000, 37_783_434_332_887),
        (-100_000_000_000_000, (9, 10), 60_000, 777_777, -25_518_076_657_257),
        (1_000_000_000, (1_000_000_001, 1_000_000_000), 1_000, 100_000_000_000, 1_105_170_918),
        (1, (3, 1), 10, 300, 205_891_132_094_649),
    ];
    for (start, ratio, per, tick, value) in cases {
        assert_eq!(
            Exponential::new(Tick::ZERO, start, ratio, Span(per)).unwrap().value_at(Tick(tick)),
            value
        );
    }
}

#[test]
fn whole_half_lives_and_doublings_are_exact() {
    let decay = Exponential::halving(Tick::ZERO, 1 << 62, Span(7)).unwrap();
    let growth = Exponential::doubling(Tick::ZERO, -1, Span(7)).unwrap();
    for count in 0..63 {
        assert_eq!(decay.value_at(Tick(7 * count)), 1 << (62 - count));
        assert_eq!(growth.value_at(Tick(7 * count)), -1 << count);
    }
    assert_eq!((decay.value_at(Tick::MAX), growth.value_at(Tick::MAX)), (0, i64::MIN));
}

#[test]
fn exponential_never_turns_back() {
    // The slowest rates and largest values show any rounding, most of all around a power of two.
    let slow = 1 << 46;
    for ratio in [(2, 1), (1, 2), (1 << 20, (1 << 20) + 1), (1_000_001, 1_000_000), (7, 5)] {
        let process = Exponential::new(Tick::ZERO, (1 << 61) - 1, ratio, Span(slow)).unwrap();
        for centre in [2000, slow / 3, slow, 2 * slow] {
            let values = (centre - 2000..centre + 2000).map(|tick| process.value_at(Tick(tick)));
            assert!(values.is_sorted_by(|a, b| if ratio.0 > ratio.1 { a <= b } else { a >= b }));
        }
    }
}

#[test]
fn waves_have_their_shapes() {
    let shapes = [
        [0, 16, 32, 48, 64, 48, 32, 16],
        [0, 10, 32, 54, 64, 54, 32, 10],
        [0, 8, 16, 24, 32, 40, 48, 56],
        [0, 0, 0, 0, 64, 64, 64, 64],
    ];
    for (wave, shape) in WAVES.into_iter().zip(shapes) {
        let periodic = Periodic::new(Span(8), Span(3)).unwrap().with_wave(wave, 0, 64);
        for tick in 0..40 {
            assert_eq!(periodic.value_at(Tick(tick)), shape[(tick as usize + 5) % 8], "{wave:?} at {tick}");
        }
    }
}

#[test]
fn occurrences_fall_on_the_grid() {
    for (period, offset) in [(1, 0), (7, 0), (7, 3), (7, 24)] {
        let periodic = Periodic::new(Span(period), Span(offset)).unwrap();
        for tick in (0..30).chain(Tick::MAX.0 - 30..Tick::MAX.0 + 3) {
            let scan = |from| (from..=Tick::MAX.0).find(|tick| tick % period == offset % period).map(Tick);
            assert_eq!(periodic.next_at_or_after(Tick(tick)), scan(tick));
            assert_eq!(periodic.next_after(Tick(tick)), scan(tick + 1));
        }
    }
}

#[test]
fn processes_survive_a_save_and_bad_ones_are_refused() {
    let all = (
        Linear::new(Tick(1), 2, -3, Span(4)).unwrap(),
        Exponential::new(Tick(1), 2, (3, 5), Span(4)).unwrap(),
        Periodic::new(Span(4), Span(1)).unwrap().with_wave(Wave::Square, -1, 1),
    );
    let bytes = [1, 4, 5, 4, 1, 4, 3, 5, 4, 4, 1, 3, 1, 2];
    assert_eq!(postcard::to_allocvec(&all).unwrap(), bytes);
    assert_eq!(postcard::from_bytes(&bytes), Ok(all));
    for divisor in [3, 6, 7, 8, 9] {
        let mut bytes = bytes;
        bytes[divisor] = 0;
        assert!(postcard::from_bytes::<(Linear, Exponential, Periodic)>(&bytes).is_err());
    }
    assert_eq!(Linear::new(Tick(0), 0, 1, Span::ZERO), Err(ProcessError::Span(Span::ZERO)));
    assert_eq!(Periodic::new(Span(1 << 48), Span::ZERO), Err(ProcessError::Span(Span(1 << 48))));
    assert_eq!(Exponential::new(Tick(0), 1, (0, 1), Span(1)), Err(ProcessError::Ratio));
}

#[test]
fn a_wave_swings_between_its_base_and_its_peak_before_its_first_cycle_too() {
    let tide = Periodic::new(Span(8), Span(6)).unwrap().with_wave(Wave::Triangle, 30, -10);
    let values = [0, 1, 2, 3, 4, 5, 6, 7].map(|tick| tide.value_at(Tick(tick)));
    assert_eq!(values, [10, 0, -10, 0, 10, 20, 30, 20]);
    assert_eq!(tide.next_at_or_after(Tick::ZERO), Some(Tick(6)));
}
