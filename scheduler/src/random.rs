//! Random draws that depend on a key, and not on what else was drawn.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// A stream of draws that is a pure function of its key, so it need not be saved, and one system's
/// draws never shift another's. It is not for secrets.
///
/// The stream is ChaCha8 with a zero nonce. Its key is four little-endian words: the seed, the 64-bit
/// FNV-1a hash of the system's name, the entity and the occurrence.
///
/// ```
/// use farfield_scheduler::Random;
///
/// let roll = |battle| Random::new(42, "ambush", 7, battle).range(1, 6);
/// assert_eq!(roll(3), roll(3));
/// assert!((1..=6).contains(&roll(4)));
/// ```
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for the `occurrence`th time that `system` draws for `entity`.
    pub fn new(seed: u64, system: &str, entity: u64, occurrence: u64) -> Self {
        let system = system.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip([seed, system, entity, occurrence]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        Self(ChaCha8Rng::from_seed(key))
    }

    /// The next 64 bits.
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..n`, each equally likely; 0 if `n` is 0.
    pub fn below(&mut self, n: u64) -> u64 {
        loop {
            // Lemire's method: without the 2⁶⁴ mod n lowest remainders, each result has as many words.
            let product = u128::from(self.word()) * u128::from(n);
            let low = product as u64;
            if low >= n || low >= n.wrapping_neg() % n {
                return (product >> 64) as u64;
            }
        }
    }

    /// A number in `lo..=hi`, each equally likely; `lo` if `hi` is less.
    pub fn range(&mut self, lo: i64, hi: i64) -> i64 {
        let offset = match hi.max(lo).abs_diff(lo).checked_add(1) {
            Some(count) => self.below(count),
            None => self.word(),
        };
        lo.wrapping_add_unsigned(offset)
    }

    /// True `num` times in `den`; never if `den` is 0.
    pub fn chance(&mut self, num: u64, den: u64) -> bool {
        self.below(den) < num.min(den)
    }

    /// An index, as likely as its share of the weights; `None` if they add up to 0.
    pub fn weighted(&mut self, weights: &[u64]) -> Option<usize> {
        let total: u128 = weights.iter().copied().map(u128::from).sum();
        let draw = match u64::try_from(total) {
            Ok(total) => u128::from(self.below(total)),
            Err(_) => self.below_wide(total),
        };
        let mut sum = 0;
        weights.iter().position(|&weight| {
            sum += u128::from(weight);
            draw < sum
        })
    }

    fn below_wide(&mut self, n: u128) -> u128 {
        loop {
            let draw = (u128::from(self.word()) << 64 | u128::from(self.word())) >> n.leading_zeros();
            if draw < n {
                return draw;
            }
        }
    }
}
