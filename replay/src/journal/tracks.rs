//! Codes each entry of a command against the last of the same observer or force.
//!
//! Each word is expected to change as it did last time, so a body that moves smoothly costs a bit or two for each axis, and
//! a word that keeps still costs nothing.

use super::coder::{Coder, Numbers, Odds};
use crate::varint::{unzigzag, zigzag};

/// The most words that the tracks of one block hold, which is enough for 10,000 bodies.
const MOST_SLOTS: usize = 1 << 17;
/// A word that has been guessed so often in a row is *quiet*.
const QUIET: u8 = 32;
/// The `heat` of a word that has no history.
const FRESH: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
struct Slot {
    word: u64,
    step: u64,
    /// Four times the recent length of its misses, in bits.
    heat: u8,
    /// Its last miss that was not 0, or only the sign of a large one.
    last: u8,
    /// How many guesses have been right since.
    rest: u8,
}

impl Slot {
    const NEW: Slot = Slot { word: 0, step: 0, heat: FRESH, last: 0, rest: 0 };

    #[inline]
    fn guess(self) -> u64 {
        self.word.wrapping_add(self.step)
    }

    #[inline]
    fn context(self) -> usize {
        let heat = if self.heat == FRESH { 7 } else { (u8::BITS - (self.heat / 2).leading_zeros()).min(6) };
        let rest = (u8::BITS - self.rest.leading_zeros()).min(3);
        (heat as usize * 8 + usize::from(self.last)) * 4 + rest as usize
    }

    #[inline]
    fn learn(self, word: u64, miss: u64) -> Slot {
        let length = (u64::BITS - miss.leading_zeros()).min(60) as u16;
        match self.heat {
            FRESH => Slot {
                word,
                step: 0,
                heat: 4 * length as u8,
                last: 7,
                rest: if miss == 0 { QUIET } else { 0 },
            },
            heat => Slot {
                word,
                step: word.wrapping_sub(self.word),
                heat: ((3 * u16::from(heat)) / 4 + length) as u8,
                last: match miss {
                    0 => self.last,
                    1..=4 => miss as u8,
                    _ => 6 - (miss & 1) as u8,
                },
                rest: if miss == 0 { (self.rest + 1).min(QUIET) } else { 0 },
            },
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Track {
    start: usize,
    count: usize,
    room: usize,
    /// The track that came after it last time.
    next: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Tracks {
    all: Vec<Track>,
    slots: Vec<Slot>,
    /// Whether an entry is unusual, by whether the last was; and then whether it is out of turn, and whether it is restless.
    odds: [Odds; 4],
    was_unusual: bool,
    track: Numbers,
    count: Numbers,
    misses: Vec<Numbers>,
}

impl Default for Tracks {
    /// Track 0 has no words, and comes before the first of each channel.
    fn default() -> Tracks {
        let (odds, track, count) = Default::default();
        let (all, misses) = (vec![Track::default()], vec![Numbers::default(); 256]);
        Tracks { all, slots: Vec::new(), odds, was_unusual: false, track, count, misses }
    }
}

impl Tracks {
    /// The number that a new track would have.
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn has_room(&self, track: usize, words: usize) -> bool {
        let room = self.all.get(track).map_or(0, |track| track.room);
        words > 0 && (words <= room || words.max(2 * room) <= MOST_SLOTS - self.slots.len())
    }

    /// Codes an entry that follows one of the track `before`, and gives its own track. A reader passes no words and gets them.
    #[inline]
    pub(super) fn code(
        &mut self,
        coder: &mut impl Coder,
        [before, mut track]: [usize; 2],
        words: &mut Vec<u64>,
    ) -> Option<usize> {
        let is_still = |(slot, &word): (&Slot, &u64)| slot.rest < QUIET || slot.guess() == word;
        let is_calm =
            |it: &Track| it.count == words.len() && self.slots[it.start..].iter().zip(&*words).all(is_still);
        let usual = self.all[before].next;
        let (mut jumps, mut is_restless) = (track != usual, !self.all.get(track).is_some_and(is_calm));
        self.was_unusual = coder.bit(&mut self.odds[usize::from(self.was_unusual)], jumps || is_restless);
        jumps = self.was_unusual && coder.bit(&mut self.odds[2], jumps);
        is_restless = self.was_unusual && coder.bit(&mut self.odds[3], is_restless);
        track = match jumps {
            true => self
                .len()
                .checked_sub(usize::try_from(self.track.code(coder, (self.len() - track) as u64)).ok()?)?,
            false => usual,
        };
        self.all[before].next = track;
        if is_restless {
            let count = usize::try_from(self.count.code(coder, words.len() as u64)).ok()?;
            self.has_room(track, count).then(|| self.resize([before, track], count))?;
        }
        let Track { start, count, .. } = *self.all.get(track).filter(|_| track > 0)?;
        words.resize(count, 0);
        for (slot, word) in self.slots[start..].iter_mut().zip(words) {
            let miss = match is_restless || slot.rest < QUIET {
                true => self.misses[slot.context()].code(coder, zigzag(word.wrapping_sub(slot.guess()))),
                false => 0,
            };
            *word = slot.guess().wrapping_add(unzigzag(miss));
            *slot = slot.learn(*word, miss);
        }
        Some(track)
    }

    /// Words that a track gains start as those of the entry before.
    fn resize(&mut self, [before, track]: [usize; 2], count: usize) {
        if track == self.len() {
            self.all.push(Track { next: track, ..Track::default() });
        }
        let (model, mut it) = (self.all[before], self.all[track]);
        if count > it.room {
            let start = self.slots.len();
            self.slots.extend_from_within(it.start..it.start + it.count);
            (it.start, it.room) = (start, count.max(2 * it.room));
            self.slots.resize(start + it.room, Slot::NEW);
        }
        for at in it.count..count {
            let word = if at < model.count { self.slots[model.start + at].word } else { 0 };
            self.slots[it.start + at] = Slot { word, ..Slot::NEW };
        }
        self.all[track] = Track { count, ..it };
    }
}
