//! The hash of a family: its records' blake3 hashes, added up.
//!
//! Most records fit one block, which `blake3` hashes alone, waiting on each step for the last. Here
//! several go through the same function side by side, in loops that compile to vector instructions. With the
//! library alone, the benchmark's checksum takes a third longer.

use alloc::vec::Vec;

const LANES: usize = 8;
const BLOCK: usize = 64;

/// The constants of BLAKE3: its first words, and the flags of a block that is a whole input.
const IV: [u32; 8] =
    [0x6a09_e667, 0xbb67_ae85, 0x3c6e_f372, 0xa54f_f53a, 0x510e_527f, 0x9b05_688c, 0x1f83_d9ab, 0x5be0_cd19];
const WHOLE_INPUT: u32 = 0b1011;
const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];

/// Hashes added modulo 2²⁵⁶, so that order does not matter and one can be taken out again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum([u128; 2]);

impl Sum {
    fn of(hash: &[u8; 32]) -> Sum {
        let (halves, _) = hash.as_chunks();
        Sum([u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1])])
    }

    pub(super) fn add(&mut self, other: Sum) {
        let (low, carry) = self.0[0].overflowing_add(other.0[0]);
        self.0 = [low, self.0[1].wrapping_add(other.0[1]).wrapping_add(carry.into())];
    }

    pub(super) fn subtract(&mut self, other: Sum) {
        let (low, borrow) = self.0[0].overflowing_sub(other.0[0]);
        self.0 = [low, self.0[1].wrapping_sub(other.0[1]).wrapping_sub(borrow.into())];
    }

    pub(super) fn bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        bytes[..16].copy_from_slice(&self.0[0].to_le_bytes());
        bytes[16..].copy_from_slice(&self.0[1].to_le_bytes());
        bytes
    }
}

/// Adds up the hashes of inputs.
#[derive(Default)]
pub(super) struct Adder {
    sum: Sum,
    /// The inputs that wait for their lanes to fill, each padded to a block.
    blocks: Vec<u8>,
    lengths: [u32; LANES],
}

impl Adder {
    /// Takes the input that `write` appends.
    #[inline]
    pub(super) fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.blocks.len();
        write(&mut self.blocks);
        self.take_from(start);
    }

    fn take_from(&mut self, start: usize) {
        let length = self.blocks.len() - start;
        if length > BLOCK {
            self.sum.add(Sum::of(blake3::hash(&self.blocks[start..]).as_bytes()));
            return self.blocks.truncate(start);
        }
        self.lengths[start / BLOCK] = length as u32;
        self.blocks.extend_from_slice(&[0; BLOCK]);
        self.blocks.truncate(start + BLOCK);
        if let Some(blocks) = self.blocks.as_chunks().0.first_chunk() {
            let hashes = hash_lanes(blocks, &self.lengths);
            for lane in 0..LANES {
                let half = |words: &[[u32; LANES]]| {
                    words.iter().rfold(0, |half, word| half << 32 | u128::from(word[lane]))
                };
                self.sum.add(Sum([half(&hashes[..4]), half(&hashes[4..])]));
            }
            self.blocks.clear();
        }
    }

    pub(super) fn finish(mut self) -> Sum {
        for (block, length) in self.blocks.chunks(BLOCK).zip(self.lengths) {
            self.sum.add(Sum::of(blake3::hash(&block[..length as usize]).as_bytes()));
        }
        self.sum
    }
}

#[inline(always)]
fn mix(state: &mut [u32; 16], [a, b, c, d]: [usize; 4], x: u32, y: u32) {
    state[a] = state[a].wrapping_add(state[b]).wrapping_add(x);
    state[d] = (state[d] ^ state[a]).rotate_right(16);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_right(12);
    state[a] = state[a].wrapping_add(state[b]).wrapping_add(y);
    state[d] = (state[d] ^ state[a]).rotate_right(8);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_right(7);
}

/// One of the seven rounds, which leaves the words in the order of the next.
#[inline(always)]
fn round(state: &mut [u32; 16], words: &mut [u32; 16]) {
    let old = *words;
    mix(state, [0, 4, 8, 12], old[0], old[1]);
    mix(state, [1, 5, 9, 13], old[2], old[3]);
    mix(state, [2, 6, 10, 14], old[4], old[5]);
    mix(state, [3, 7, 11, 15], old[6], old[7]);
    mix(state, [0, 5, 10, 15], old[8], old[9]);
    mix(state, [1, 6, 11, 12], old[10], old[11]);
    mix(state, [2, 7, 8, 13], old[12], old[13]);
    mix(state, [3, 4, 9, 14], old[14], old[15]);
    for (word, from) in words.iter_mut().zip(PERMUTATION) {
        *word = old[from];
    }
}

/// Each word of the hash of each block, which holds an input of that length and then zeros.
#[inline(never)]
fn hash_lanes(blocks: &[[u8; BLOCK]; LANES], lengths: &[u32; LANES]) -> [[u32; LANES]; 8] {
    let (mut inputs, mut hashes) = ([[0; LANES]; 16], [[0; LANES]; 8]);
    for (lane, block) in blocks.iter().enumerate() {
        for (word, bytes) in inputs.iter_mut().zip(block.as_chunks().0) {
            word[lane] = u32::from_le_bytes(*bytes);
        }
    }
    for lane in 0..LANES {
        let (state, words) = (&mut [0; 16], &mut [0; 16]);
        for at in 0..16 {
            (state[at], words[at]) = (IV[at % 8], inputs[at][lane]);
        }
        (state[12], state[13], state[14], state[15]) = (0, 0, lengths[lane], WHOLE_INPUT);
        // Only an innermost loop becomes vector instructions, so the rounds are written out.
        round(state, words);
        round(state, words);
        round(state, words);
        round(state, words);
        round(state, words);
        round(state, words);
        round(state, words);
        for (at, hash) in hashes.iter_mut().enumerate() {
            hash[lane] = state[at] ^ state[at + 8];
        }
    }
    hashes
}

#[cfg(test)]
mod tests {
    use farfield_scheduler::Random;

    use super::*;

    #[test]
    fn inputs_of_any_length_and_number_add_up_to_their_blake3_hashes() {
        let mut random = Random::new(1, "sums", 0, 0);
        for count in 0..100 {
            let (mut adder, mut expected) = (Adder::default(), Sum::default());
            for _ in 0..count {
                let input: Vec<_> = (0..random.below(80)).map(|_| random.below(256) as u8).collect();
                adder.add(|bytes| bytes.extend(&input));
                expected.add(Sum::of(blake3::hash(&input).as_bytes()));
            }
            assert_eq!(adder.finish(), expected);
        }
    }
}
