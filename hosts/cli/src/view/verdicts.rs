//! Asks the engine why each force is or is not on stage, so that the page needs no rules.

use std::collections::BTreeMap;

use farfield_core::{Id, Millimetres, Span, Tick, World, explanation::Reason, sketch};
use serde_json::{Value, json};

/// About the most verdicts that rounds may take in a run, each of which is some microseconds. Rounds are left out to keep to it.
const ALLOWANCE: u64 = 2_000_000;
/// What a round counts for besides its forces, and likewise the search about each observer.
const OVERHEAD: u64 = 8;

pub(super) struct Verdicts {
    review: Span,
    length: Span,
    /// The ticks at which all forces about the observers were judged.
    rounds: Vec<Tick>,
    /// The forces that are anything but dormant and out of band, and whether each was refused.
    watched: BTreeMap<Id, bool>,
    /// Whether the stage has changed since the refused were judged.
    are_stale: bool,
    /// The tick up to which the allowance is spent.
    spent_until: Tick,
    widest_band: Millimetres,
    next_round: Option<Tick>,
}

impl Verdicts {
    pub fn new(world: &World, length: Span) -> Verdicts {
        Verdicts {
            review: Span(super::setting(world, "review_every").max(1)),
            length,
            rounds: Vec::new(),
            watched: BTreeMap::new(),
            are_stale: false,
            spent_until: Tick::ZERO,
            widest_band: Millimetres(0),
            next_round: None,
        }
    }

    /// The ticks from each round to the next, and to the first from tick 0.
    pub fn rounds(&self) -> Vec<u64> {
        let before = [Tick::ZERO].into_iter().chain(self.rounds.iter().copied());
        self.rounds.iter().zip(before).map(|(&round, before)| (round - before).0).collect()
    }

    pub fn next_round(&self) -> Option<Tick> {
        self.next_round
    }

    pub fn rules_changed(&mut self, world: &World) {
        self.widest_band = sketch::bands(world).iter().map(|it| it.2.spawn).max().unwrap_or_default();
    }

    /// The verdicts that may be new, now that these records have changed. `None` is out of band.
    pub fn judge(
        &mut self,
        world: &World,
        changed: &[Id],
        has_stage_changed: bool,
    ) -> Vec<(Id, Option<Value>)> {
        let (now, mut ids) = (world.now(), changed.to_vec());
        self.are_stale |= has_stage_changed;
        // A hundredth of the allowance may be spent ahead, so that a short crowd costs no round.
        let may_spend = self.spent_until <= now + Span(self.length.0 / 100);
        let is_round = may_spend && now.0.is_multiple_of(self.review.0) && self.rounds.last() != Some(&now);
        // A refusal names no distance, and is slow to work out.
        let has_refused = may_spend && std::mem::take(&mut self.are_stale);
        if is_round || has_refused {
            let is_due = |is_refused: bool| if is_refused { has_refused } else { is_round };
            ids.extend(self.watched.iter().filter(|it| is_due(*it.1)).map(|it| it.0));
            let mut work = OVERHEAD + (ids.len() - changed.len() + self.watched.len() / 64) as u64;
            for observer in world.observers().filter(|_| is_round) {
                let near =
                    world.forces_near(world.address(observer.location.id()), observer.at, self.widest_band);
                work += OVERHEAD + near.len() as u64;
                ids.extend(near.into_iter().filter(|id| !self.watched.contains_key(id)));
            }
            let time = u128::from(work) * u128::from(self.length.0) / u128::from(ALLOWANCE);
            self.spent_until = self.spent_until.max(now) + Span(time as u64);
            self.rounds.extend(is_round.then_some(now));
        }
        ids.sort_unstable();
        ids.dedup();
        let earliest = now.0.max(self.spent_until.0.saturating_sub(self.length.0 / 100 + 1));
        self.next_round = Some(Tick((earliest / self.review.0 + 1) * self.review.0));
        ids.into_iter().map(|id| (id, self.look(world, id))).collect()
    }

    /// Its sentence, in two parts if a distance stands between them, with whom that is measured between.
    fn look(&mut self, world: &World, id: Id) -> Option<Value> {
        const GAP: Millimetres = Millimetres(987_654_321_012_345);
        self.watched.remove(&id);
        let mut verdict = world.verdict(id).filter(|it| it.reason != Reason::OutOfBand)?;
        if verdict.reason != Reason::Eliminated {
            self.watched.insert(id, matches!(verdict.reason, Reason::Refused { .. }));
        }
        verdict.nearest.iter_mut().for_each(|nearest| nearest.distance = GAP);
        let sentence = verdict.to_string();
        let parts = Vec::from_iter(sentence.splitn(2, &GAP.metres().to_string()).map(String::from));
        let nearest = verdict.nearest.as_ref().filter(|_| parts.len() > 1);
        Some(json!({
            "why": parts,
            "observer": nearest.map(|it| it.observer.to_string()),
            "member": nearest.and_then(|it| it.member.as_ref()).map(ToString::to_string),
            "ahead": nearest.is_some_and(|it| it.ahead),
        }))
    }
}
