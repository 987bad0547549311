//! War, truce, alliance and access for trade: the rules by which polities change their stances.
//!
//! The stances themselves are the standard ones, so a host's `relate`, which no rule binds, has the same
//! effects on fights, sieges and caravans.

use alloc::collections::BTreeSet;

use farfield_core::{
    Command, FactId, Id, Mechanics, Name, Phase, Span, Stance, State,
    fact::Related,
    mechanic::{Action, Mechanic, Outcome, Record, Registrar, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::{declare, season::next_season};

pub(crate) struct Diplomacy;

/// The truce with this polity runs out.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EndTruce {
    with: Id,
}

impl Mechanic for Diplomacy {
    const NAME: &'static str = "diplomacy";
    const BOUNDED: bool = true;
    type Job = EndTruce;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Guests>().command::<Treat>().fact::<Declared>();
        mechanic.on::<Related>(|tx, _, id, related| {
            for (polity, other) in [(id, related.with), (related.with, id)] {
                tx.cancel::<Diplomacy>(polity, |job| job.with == other);
                if related.stance == Stance::War && is_guest(tx, polity, other) {
                    tx.modify(polity, |Guests(guests)| guests.remove(&other))?;
                }
            }
            Ok(())
        });
    }

    fn run(tx: &mut Transaction<'_>, id: Id, EndTruce { with }: EndTruce) -> Outcome {
        match tx.stance(id, with) {
            (Stance::Truce, truce) => tx.issue_for(truce, Command::relate(id, with, Stance::Neutral)),
            _ => Ok(()),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: EndTruce) -> Outcome {
        tx.schedule::<Diplomacy>(next_season(tx), Phase::POLITICS, id, &job)
    }
}

/// The polities whose caravans a polity lets in.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Guests(BTreeSet<Id>);

impl Record for Guests {
    const FAMILY: &'static str = "diplomacy.guests";
}

fn is_guest(state: &State, host: Id, guest: Id) -> bool {
    state.get::<Guests>(host).is_some_and(|guests| guests.0.contains(&guest))
}

/// Whether the caravans of `guest` may set out for the settlements of `host`.
pub(crate) fn has_access(state: &State, guest: Id, host: Id) -> bool {
    guest == host
        || match state.stance(guest, host).0 {
            Stance::Alliance => true,
            Stance::War => false,
            _ => is_guest(state, host, guest),
        }
}

/// What one polity declares to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Terms {
    /// War on a neutral. Those of its allies that are neutral toward the attacker join it.
    War,
    /// A war stops, and cannot be declared again for this long. The two are then neutral.
    Truce(Span),
    /// An alliance with a neutral.
    Alliance,
    /// A war or an alliance ends.
    Neutrality,
    /// The other's caravans may trade in its settlements, until there is war.
    Access,
    /// They may no longer. Those on their way go on.
    NoAccess,
}

facts! {
    /// A polity declared terms to another. A `related` fact follows if their stance changes.
    Declared "declared" {
        /// The other polity.
        with: Id,
        /// The terms.
        terms: Terms,
    }
}

/// One polity's declaration to another. Whether the other would agree is for whoever sends it to judge.
///
/// ```
/// use farfield_campaign::{Terms, Treat};
/// use farfield_core::{Command, Span};
/// let truce: Command = Treat::new("north", "south", Terms::Truce(Span::from_days(700))).into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Treat {
    /// The polity that declares.
    id: Name,
    /// The other polity.
    with: Name,
    /// What it declares.
    terms: Terms,
}

impl Treat {
    /// These terms, from `polity` to `with`. They are refused as `wrong_stance` unless they can follow
    /// from how the two stand.
    pub fn new(polity: impl Into<Name>, with: impl Into<Name>, terms: Terms) -> Treat {
        Treat { id: polity.into(), with: with.into(), terms }
    }
}

fn call_allies(tx: &mut Transaction<'_>, attacker: Id, defender: Id, war: FactId) -> Outcome {
    for ally in tx.related(defender, Stance::Alliance) {
        if tx.stance(ally, attacker).0 == Stance::Neutral {
            let declared = tx.record(ally, Some(war), &Declared { with: attacker, terms: Terms::War })?;
            tx.issue_for(Some(declared), Command::relate(ally, attacker, Stance::War))?;
        }
    }
    Ok(())
}

impl Action for Treat {
    const NAME: &'static str = "treat";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(self.id.id() != self.with.id(), "malformed", "it takes two different polities");
        if let Terms::Truce(length) = self.terms {
            declare::check_interval("a truce", length)?;
        }
        self.with.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        use Stance::{Alliance, Neutral, Truce, War};
        let (id, with, terms) =
            (declare::polity(tx, &self.id)?, declare::polity(tx, &self.with)?, self.terms);
        let (from, to): (&[Stance], _) = match terms {
            Terms::War => (&[Neutral], Some(War)),
            Terms::Truce(_) => (&[War], Some(Truce)),
            Terms::Alliance => (&[Neutral], Some(Alliance)),
            Terms::Neutrality => (&[War, Alliance], Some(Neutral)),
            Terms::Access | Terms::NoAccess => (&[Neutral, Truce, Alliance], None),
        };
        let (stance, pair) = (tx.stance(id, with).0, [self.id.quoted(), self.with.quoted()].join(" and "));
        require!(
            from.contains(&stance),
            "wrong_stance",
            "the stance of {pair} is {stance:?}, and not one of {from:?}"
        );
        let declared = tx.record(id, None, &Declared { with, terms })?;
        let related = tx.next_fact();
        to.map_or(Ok(()), |stance| tx.issue_for(Some(declared), Command::relate(id, with, stance)))?;
        match terms {
            Terms::War => call_allies(tx, id, with, related),
            Terms::Truce(length) => {
                tx.schedule::<Diplomacy>(tx.now() + length, Phase::POLITICS, id, &EndTruce { with })
            }
            Terms::Access => tx.modify(id, |Guests(guests)| guests.insert(with)).map(drop),
            Terms::NoAccess => tx.modify(id, |Guests(guests)| guests.remove(&with)).map(drop),
            Terms::Alliance | Terms::Neutrality => Ok(()),
        }
    }
}
