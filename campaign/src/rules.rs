//! The campaign's named rules, each a pure function of its arguments and its draws.

pub use farfield_core::rules::apportion;

use farfield_core::{Span, mechanic::Random};

use crate::arms::Law;

/// Expected losses are followed in these parts of a head.
pub const HEAD: u128 = 1 << 20;

/// The losses that a force is expected to cause in one round, in parts of a [`HEAD`].
///
/// Each of its `strength` who can fight puts one enemy out in `kill_time`. Under the square law all of
/// them can. Under the linear law a side of `side` brings only as many to bear as there are `enemies`.
///
/// ```
/// use farfield_campaign::{Law, rules::{HEAD, fire}};
/// use farfield_core::Span;
/// let (round, kill_time) = (Span::from_secs(10), Span::from_secs(100));
/// assert_eq!(fire(Law::Square, 60, 60, 20, round, kill_time), 6 * HEAD);
/// assert_eq!(fire(Law::Linear, 60, 60, 20, round, kill_time), 2 * HEAD);
/// ```
pub fn fire(law: Law, strength: u32, side: u64, enemies: u64, round: Span, kill_time: Span) -> u128 {
    let all = u128::from(strength) * HEAD;
    let fighting = match law {
        Law::Linear if enemies < side => all * u128::from(enemies) / u128::from(side),
        Law::Linear | Law::Square => all,
    };
    (fighting * u128::from(round.0) / u128::from(kill_time.0.max(1))).min(HEAD << 32)
}

/// Whole losses whose mean is `expected` parts of a [`HEAD`], and whose variance is near that mean.
pub fn losses(expected: u128, random: &mut Random) -> u32 {
    let expected = expected.min(HEAD * u128::from(u32::MAX)) as u64;
    let head = HEAD as u64;
    if expected < 64 * head {
        let trials = 8 + 4 * (expected / head);
        return (0..trials).filter(|_| random.chance(expected, trials * head)).count() as u32;
    }
    // The count of set bits in a word has a mean of 32 and a deviation of 4.
    let step = (u128::from(expected) * HEAD).isqrt() as u64 / 4;
    let drawn = expected + step * u64::from(random.word().count_ones()) - step * 32;
    ((drawn + random.below(head)) / head).min(u32::MAX.into()) as u32
}

/// Whether a force that came with `began` and has `strength` left has lost `percent` of that.
pub fn breaks(began: u32, strength: u32, percent: u32) -> bool {
    u64::from(began.saturating_sub(strength)) * 100 >= u64::from(began) * u64::from(percent)
}

/// `count · parts / whole`, rounded up or down by chance so that small numbers keep their mean.
pub fn portion(count: u32, parts: u128, whole: u128, random: &mut Random) -> u32 {
    let exact = (u128::from(count) * HEAD).saturating_mul(parts.min(whole)) / whole.max(1);
    ((exact + u128::from(random.below(HEAD as u64))) / HEAD).min(count.into()) as u32
}

/// The units that `people` eat in one meal or season at `ration` for every thousand, rounded up.
pub fn rations(people: u32, ration: u32) -> u64 {
    (u64::from(people) * u64::from(ration)).div_ceil(1000)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    const DRAWS: u64 = 4_000;

    /// The mean and the variance of many draws, in hundredths.
    fn moments(draw: impl Fn(&mut Random) -> u32) -> [u64; 2] {
        let draws: Vec<_> = (0..DRAWS).map(|n| u64::from(draw(&mut Random::new(1, "rules", n, 0)))).collect();
        let (sum, squares) = (draws.iter().sum::<u64>(), draws.iter().map(|n| n * n).sum::<u64>());
        [100 * sum / DRAWS, 100 * (DRAWS * squares - sum * sum) / (DRAWS * DRAWS)]
    }

    #[test]
    fn hand_to_hand_only_the_larger_side_is_held_back() {
        let fire = |law, enemies| fire(law, 30, 60, enemies, Span(10), Span(100));
        assert_eq!([20, 60, 90].map(|enemies| fire(Law::Linear, enemies)), [HEAD, 3 * HEAD, 3 * HEAD]);
        assert_eq!(fire(Law::Square, 20), 3 * HEAD);
        assert_eq!(super::fire(Law::Square, u32::MAX, 1, 1, Span::MAX, Span::ZERO), HEAD << 32);
    }

    #[test]
    fn losses_have_the_expected_mean_and_about_that_variance() {
        for hundredths in [25, 350, 6_350, 6_450, 1_000_050] {
            let [mean, variance] = moments(|random| losses(HEAD * u128::from(hundredths) / 100, random));
            // Four standard errors.
            assert!(mean.abs_diff(hundredths) <= 1 + 4 * (100 * hundredths / DRAWS + 1).isqrt(), "{mean}");
            assert!((hundredths * 7 / 10..hundredths * 11 / 10).contains(&variance), "{variance}");
        }
    }

    #[test]
    fn a_force_breaks_on_the_loss_that_reaches_its_share() {
        assert_eq!([8, 7, 11].map(|strength| breaks(10, strength, 30)), [false, true, false]);
    }

    #[test]
    fn a_portion_keeps_its_mean_and_is_never_more_than_all() {
        assert!(moments(|random| portion(7, 1, 3, random))[0].abs_diff(233) <= 3);
        assert_eq!(moments(|random| portion(7, 5, 3, random)), [700, 0]);
    }

    #[test]
    fn shares_add_up_and_rations_round_up() {
        assert_eq!(apportion(10, &[100, 100, 50]), [4, 4, 2]);
        assert_eq!(apportion(7, &[1, 0, 1, 1]), [2, 0, 2, 3]);
        assert_eq!(apportion(7, &[0, 0]), [0, 0]);
        assert_eq!([0, 500, 501].map(|people| rations(people, 4)), [0, 2, 3]);
    }
}
