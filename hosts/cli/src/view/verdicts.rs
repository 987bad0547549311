//! Asks the engine why each force is or is not on stage, so that the page needs no rules.

use std::collections::BTreeMap;

use farfield_core::{Id, Millimetres, Span, Tick, World, explanation::Reason, sketch};
use serde_json::{Value, json};

/// The most times in a run that the forces about the observers are judged. A day has fewer reviews.
const MOST_ROUNDS: u64 = 50_000;

pub(super) struct Verdicts {
    /// The time between two rounds, which is a whole number of reviews.
    pub every: Span,
    /// The forces that are anything but dormant and out of band, and whether each was refused.
    watched: BTreeMap<Id, bool>,
    widest_band: Millimetres,
    next_round: Option<Tick>,
}

impl Verdicts {
    pub fn new(world: &World, length: Span) -> Verdicts {
        let review = super::setting(world, "review_every").max(1);
        let every = Span(review * (length.0 / review).div_ceil(MOST_ROUNDS).max(1));
        Verdicts { every, watched: BTreeMap::new(), widest_band: Millimetres(0), next_round: None }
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
        let is_round = now.0.is_multiple_of(self.every.0);
        // A refusal names no distance, and is slow to work out.
        let is_due = |is_refused: bool| if is_refused { has_stage_changed } else { is_round };
        ids.extend(self.watched.iter().filter(|it| is_due(*it.1)).map(|it| it.0));
        for observer in world.observers().filter(|_| is_round) {
            let near =
                world.forces_near(world.address(observer.location.id()), observer.at, self.widest_band);
            ids.extend(near.into_iter().filter(|id| !self.watched.contains_key(id)));
        }
        ids.sort_unstable();
        ids.dedup();
        let has_rounds = world.observers().next().is_some();
        self.next_round = has_rounds.then(|| Tick((now.0 / self.every.0 + 1) * self.every.0));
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
