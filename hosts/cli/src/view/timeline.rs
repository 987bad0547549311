//! One record's states, in the form that `page/recording.js` reads.

use std::{collections::HashMap, fmt::Write};

use farfield_core::{
    Tick,
    sketch::{Course, Motion},
};

use super::lines::Lines;

/// Texts by number. Most recur, so each is written once.
#[derive(Default)]
pub(super) struct Pool {
    numbers: HashMap<String, usize>,
    pub bytes: usize,
}

impl Pool {
    pub fn number(&mut self, text: String) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.bytes += text.len() + 3;
            next
        })
    }

    pub fn finish(self) -> Vec<String> {
        let mut texts: Vec<_> = self.numbers.into_iter().collect();
        texts.sort_unstable_by_key(|(_, number)| *number);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}

/// What a record is from some tick on.
#[derive(PartialEq)]
pub(super) struct Phase {
    /// The number of its other fields, as JSON.
    pub look: usize,
    pub motion: Option<Motion>,
}

/// A flat list of numbers. Each state is the ticks since the one before, its look or -1 if the
/// record is gone, and a count of numbers with its new motion.
#[derive(Default)]
pub(super) struct Timeline {
    pub name: String,
    pub numbers: String,
    tick: Tick,
    last: Option<Phase>,
    /// Where it last stood. The next such place is written as the step from there.
    stood: [i64; 3],
}

impl Timeline {
    pub fn is_there(&self) -> bool {
        self.last.is_some()
    }

    /// Adds a state unless it is the same as the last, and returns how many bytes that took.
    pub fn add(&mut self, now: Tick, phase: Option<Phase>, lines: &mut Lines) -> usize {
        if phase == self.last {
            return 0;
        }
        let last = self.last.as_ref().and_then(|last| last.motion.as_ref());
        let motion =
            match phase.as_ref().and_then(|phase| phase.motion.as_ref()).filter(|&it| Some(it) != last) {
                None => Vec::new(),
                Some(Motion::Still(at)) => {
                    let before = std::mem::replace(&mut self.stood, at.mm());
                    (0..3).map(|axis| at.mm()[axis] - before[axis]).collect()
                }
                Some(Motion::Along(course)) => numbers(course, now, lines),
            };
        let look = phase.as_ref().map_or(-1, |phase| phase.look as i64);
        let before = self.numbers.len();
        for number in [(now - self.tick).0 as i64, look, motion.len() as i64].into_iter().chain(motion) {
            let comma = if self.numbers.is_empty() { "" } else { "," };
            // Writing to a string cannot fail.
            let _ = write!(self.numbers, "{comma}{number}");
        }
        (self.tick, self.last) = (now, phase);
        self.numbers.len() - before
    }
}

fn numbers(course: &Course, now: Tick, lines: &mut Lines) -> Vec<i64> {
    let (mm, ms) = course.rate;
    let mut numbers = vec![
        lines.path(&course.path) as i64,
        course.offset,
        (now - course.since).0 as i64,
        mm as i64,
        ms as i64,
    ];
    if let Some((from, point)) = course.lead {
        let to = course.path.points().nth(point as usize).unwrap_or(from);
        let legs = course.path.points().zip(course.path.points().skip(1)).take(point as usize);
        numbers.extend(from.mm().into_iter().chain(to.mm()));
        numbers.extend([from.leg_length(to), legs.map(|(a, b)| a.leg_length(b)).sum()].map(|mm| mm as i64));
    }
    numbers
}
