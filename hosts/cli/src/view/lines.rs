//! Every road and path of a page, as runs through one pool of points.
//!
//! Ten thousand routes on one map repeat the same roads, so a leg is stored once and a path is a
//! few runs, each a start in the pool and a number of legs, backwards if that is negative.

use std::collections::HashMap;

use farfield_core::{Path, Point};
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Lines {
    pool: Vec<Point>,
    /// Where each leg starts in the pool.
    legs: HashMap<[[i64; 3]; 2], usize>,
    /// Each path's number, by whether it is a loop and then its runs.
    paths: HashMap<Vec<i64>, usize>,
    runs: usize,
}

impl Lines {
    /// The runs of a line, each as its start and its legs.
    pub fn runs(&mut self, points: &[Point]) -> Vec<i64> {
        let (mut runs, mut rest) = (Vec::new(), points);
        if let [only] = points {
            self.pool.push(*only);
            return vec![self.pool.len() as i64 - 1, 0];
        }
        while let [from, to, ..] = *rest {
            let known = |a: Point, b: Point| self.legs.get(&[a.mm(), b.mm()]).copied();
            let (start, legs) = match (known(from, to), known(to, from)) {
                (Some(start), _) => (start, shared(self.pool[start..].iter(), rest)),
                (_, Some(end)) => (end + 1, -shared(self.pool[..end + 2].iter().rev(), rest)),
                _ => {
                    self.pool.extend((self.pool.last() != Some(&from)).then_some(from));
                    self.legs.insert([from.mm(), to.mm()], self.pool.len() - 1);
                    self.pool.push(to);
                    (self.pool.len() - 2, 1)
                }
            };
            match &mut runs[..] {
                [.., first, count] if *count > 0 && legs > 0 && *first + *count == start as i64 => {
                    *count += legs
                }
                _ => runs.extend([start as i64, legs]),
            }
            rest = &rest[legs.unsigned_abs() as usize..];
        }
        runs
    }

    /// The number of a path, which is the same for equal paths.
    pub fn path(&mut self, path: &Path) -> usize {
        let points: Vec<_> = path.points().chain(path.points().take(path.is_loop().into())).collect();
        let (key, next) = ([vec![path.is_loop().into()], self.runs(&points)].concat(), self.paths.len());
        let runs = key.len() / 2;
        *self.paths.entry(key).or_insert_with(|| {
            self.runs += runs;
            next
        })
    }

    /// About what it will take as JSON.
    pub fn bytes(&self) -> usize {
        self.pool.len() * 20 + self.runs * 9
    }

    pub fn finish(self) -> Value {
        let before = || [Point::default()].into_iter().chain(self.pool.iter().copied());
        let steps = |axis: usize| -> Vec<i64> {
            before().zip(&self.pool).map(|(a, b)| b.mm()[axis] - a.mm()[axis]).collect()
        };
        let lengths: Vec<u64> = before().zip(&self.pool).map(|(a, b)| a.leg_length(*b)).collect();
        let mut paths: Vec<_> = self.paths.iter().collect();
        paths.sort_unstable_by_key(|(_, number)| **number);
        let paths: Vec<_> = paths.into_iter().map(|(runs, _)| runs).collect();
        json!({"x": steps(0), "y": steps(1), "z": steps(2), "lengths": lengths, "paths": paths})
    }
}

/// How many legs two lines have in common from their start.
fn shared<'a>(pooled: impl Iterator<Item = &'a Point>, line: &[Point]) -> i64 {
    pooled.zip(line).take_while(|(a, b)| a == b).count() as i64 - 1
}
