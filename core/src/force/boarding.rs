//! Boarding a carrier, and leaving it.

use serde::{Deserialize, Serialize};

use super::{
    Boarded, Dismounted, Duty, Forces, GATE, Interruption, MAX_FLEET,
    duty::{self, live},
    errand::Errand,
    interruption::HeldErrand,
    motion::{self, row_of},
    pause, plan,
    ride::{self, MAX_DEPTH},
    row::{ForceRow, Motion},
};
use crate::{
    Command, FactId, Id, Mechanics, Millimetres, Name, Stance, State,
    mechanic::{Action, Outcome, Transaction},
    place::RelationRow,
    require,
};

/// Refuses two live forces unless they are within `gate_m` of each other.
pub(crate) fn check_near(state: &State, [a, b]: [&Name; 2]) -> Outcome {
    let (ours, theirs, gate) = (live(state, a)?, live(state, b)?, Millimetres(state.setting(&GATE)));
    let (first, second) = (|| a.quoted(), || b.quoted());
    require!(
        ours.location == theirs.location,
        "other_location",
        "{} and {} are in different locations",
        first(),
        second()
    );
    let apart = ours.position(state, state.now()).ground_distance(theirs.position(state, state.now()));
    let (metres, most) = (apart.metres(), gate.metres());
    require!(apart <= gate, "not_there", "{} is {metres} m from {}, and gate_m is {most}", first(), second());
    Ok(())
}

/// Refuses two forces that are at war, unless one is abandoned.
pub(crate) fn check_peace(state: &State, pair: [Id; 2]) -> Outcome {
    let [a, b] = pair
        .map(|id| state.get::<ForceRow>(id).filter(|row| row.strength > 0).and_then(|_| state.polity_of(id)));
    let at_war = a.zip(b).is_some_and(|(a, b)| a != b && RelationRow::stance(state, a, b).0 == Stance::War);
    require!(!at_war, "hostile", "{} and {} are at war", state.quoted(pair[0]), state.quoted(pair[1]));
    Ok(())
}

/// The seats that a force has for passengers, and the people who take them.
fn seating(state: &State, id: Id) -> (u64, u64) {
    let seats = state
        .get::<ForceRow>(id)
        .and_then(|row| Some(row.makeup(id, state)?.spare_seats(state, row.strength)));
    (seats.unwrap_or(0), ride::people(state, &ride::aboard(state, id)))
}

pub(crate) fn free_seats(state: &State, id: Id) -> u64 {
    let (seats, taken) = seating(state, id);
    seats.saturating_sub(taken)
}

/// Refuses a change that has left anyone in a force, or in a carrier of it, without a seat.
#[inline]
pub(crate) fn check_seats(state: &State, id: Id) -> Outcome {
    if state.count::<ride::Cabin>() == 0 {
        return Ok(());
    }
    ride::outward(state, id).try_for_each(|carrier| {
        let ((seats, people), shown) = (seating(state, carrier), || state.quoted(carrier));
        require!(people <= seats, "no_seats", "{} has {seats} seats for passengers, not {people}", shown());
        Ok(())
    })
}

/// Turns out those passengers of a force, and of each carrier of it, that have no seats: the highest ids first.
pub(crate) fn set_down_unseated(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    for carrier in ride::outward(tx, id).collect::<alloc::vec::Vec<_>>() {
        while let Some(&last) = ride::passengers(tx, carrier).last() {
            let (seats, people) = seating(tx, carrier);
            if people <= seats && can_carry(tx, carrier) {
                break;
            }
            turn_out(tx, last, cause)?;
        }
    }
    Ok(())
}

/// Has a passenger leave its carrier: for the carrier of that, where it has a seat already, or else for the ground.
fn turn_out(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let Some(carrier) = ride::outward(tx, id).nth(2) else { return set_down(tx, id, cause) };
    stow(tx, id, carrier)?;
    tx.record(id, cause, &Boarded { carrier }).map(drop)
}

/// Turns out all the passengers of a force that is about to be no more.
#[inline]
pub(super) fn evacuate(tx: &mut Transaction<'_>, carrier: Id, cause: Option<FactId>) -> Outcome {
    ride::passengers(tx, carrier).to_vec().into_iter().try_for_each(|id| turn_out(tx, id, cause))
}

fn can_carry(state: &State, id: Id) -> bool {
    let row = state.get::<ForceRow>(id).filter(|row| row.strength > 0);
    row.and_then(|row| row.makeup(id, state)).is_some_and(|makeup| makeup.seats(state) > 0)
}

fn depth_below(state: &State, id: Id) -> usize {
    ride::passengers(state, id).iter().map(|&passenger| 1 + depth_below(state, passenger)).max().unwrap_or(0)
}

/// Puts a force aboard, wherever it is in the carrier's location, with no fact and no look at the seats.
pub(crate) fn stow(tx: &mut Transaction<'_>, id: Id, carrier: Id) -> Outcome {
    let (shown, other) = (|| tx.quoted(id), || tx.quoted(carrier));
    require!(ride::outward(tx, carrier).all(|it| it != id), "ring", "{} would carry itself", shown());
    let depth = ride::outward(tx, carrier).count() + depth_below(tx, id);
    require!(
        depth <= MAX_DEPTH,
        "too_deep",
        "aboard {}, carriers would nest more than {MAX_DEPTH} deep",
        other()
    );
    tx.room_for_one(ride::passengers(tx, carrier).len(), &MAX_FLEET)?;
    pause::release(tx, id)?;
    plan::own_speed_set(tx, id)?;
    // Each change of its course must now be a job, so that its passengers hear of it.
    plan::disturb(tx, carrier)?;

    let row = row_of(tx, id)?;
    let errand = match HeldErrand::errand_of(tx, id, &row) {
        errand if errand.course.is_none() || plan::is_boarding(tx, id, carrier) => {
            Errand { by_road: errand.by_road, ..Errand::new(tx, Duty::Hold, None, errand.cause) }
        }
        errand => errand,
    };
    row.carrier().map_or(Ok(()), |old| ride::list(tx, old, id, false))?;
    ride::list(tx, carrier, id, true)?;
    tx.cancel::<Forces>(id, |_| true);
    tx.put(id, HeldErrand { by: Some(Interruption::Ride), errand })?;
    motion::store(tx, id, ForceRow { motion: Motion::Carried(carrier), duty: Duty::Hold, ..row })?;
    ride::set_parked(tx, id, tx.is_frozen(carrier))
}

/// Has a force that is near enough board a carrier.
pub(crate) fn board(tx: &mut Transaction<'_>, id: Id, carrier: Id, cause: Option<FactId>) -> Outcome {
    duty::free(tx, &tx.name(id))?;
    duty::crewed(tx, &tx.name(carrier))?;
    check_peace(tx, [id, carrier])?;
    require!(can_carry(tx, carrier), "no_seats", "{} has no seats", tx.quoted(carrier));
    if ride::carrier_of(tx, id) == Some(carrier) {
        return Ok(());
    }
    stow(tx, id, carrier)?;
    check_seats(tx, carrier)?;
    plan::boarded(tx, id, carrier);
    tx.record(id, cause, &Boarded { carrier }).map(drop)
}

/// Takes a row out of its carrier, and stands it where that is.
pub(super) fn unstow(tx: &mut Transaction<'_>, id: Id, row: &mut ForceRow) -> Outcome {
    let Some(carrier) = row.carrier() else { return Ok(()) };
    row.motion = Motion::Still { at: row.position(tx, tx.now()), heading: row.heading(tx) };
    ride::list(tx, carrier, id, false)
}

/// Sets a passenger down where its carrier is. It takes up its order from there.
pub(crate) fn set_down(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let mut row = row_of(tx, id)?;
    let (Some(carrier), at) = (row.carrier(), row.position(tx, tx.now())) else { return Ok(()) };
    unstow(tx, id, &mut row)?;
    ride::set_parked(tx, id, false)?;
    motion::store(tx, id, row.clone())?;
    // Its way was found from somewhere else.
    let has_goal = |errand: &Errand| {
        let course =
            errand.course.as_ref().filter(|course| course.route().is_none() && errand.post.is_none());
        course.and_then(|course| course.way.path(tx)).is_some_and(|path| !path.is_loop())
    };
    if let Some(HeldErrand { by, errand }) = tx.get::<HeldErrand>(id).filter(|aside| has_goal(&aside.errand))
    {
        let errand = Errand { course: Some(errand.anew(tx, &row)?), clock: tx.now(), ..errand.clone() };
        tx.put(id, HeldErrand { by: *by, errand })?;
    }
    let dismounted = tx.record(id, cause, &Dismounted { carrier, at })?;
    let waits = tx.get::<HeldErrand>(id).is_some_and(|aside| aside.by == Some(Interruption::Ride));
    if waits { tx.resume(id, dismounted) } else { Ok(()) }
}

/// Sets down all of a carrier's own passengers.
#[inline]
pub(crate) fn unload(tx: &mut Transaction<'_>, carrier: Id, cause: Option<FactId>) -> Outcome {
    ride::passengers(tx, carrier).to_vec().into_iter().try_for_each(|id| set_down(tx, id, cause))
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Board {
    id: Name,
    carrier: Name,
}

impl Action for Board {
    const NAME: &'static str = "ff_board";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.carrier.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        check_near(tx, [&self.id, &self.carrier])?;
        board(tx, self.id.id(), self.carrier.id(), None)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dismount {
    id: Name,
}

impl Action for Dismount {
    const NAME: &'static str = "ff_dismount";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, rides) = (self.id.id(), live(tx, &self.id)?.carrier().is_some());
        let carries = !ride::passengers(tx, id).is_empty();
        require!(rides || carries, "not_aboard", "{} is no passenger, and has none", self.id.quoted());
        if rides { set_down(tx, id, None) } else { unload(tx, id, None) }
    }
}

impl Command {
    /// A force boards another that is within `gate_m`, if all its people have seats. It keeps its id, its people and its
    /// order, which waits until it is set down.
    pub fn board(force: impl Into<Name>, carrier: impl Into<Name>) -> Command {
        Command::new(Board { id: force.into(), carrier: carrier.into() })
    }

    /// A passenger is set down where its carrier is, with any passengers of its own still aboard. Any other force sets
    /// down all that it has.
    pub fn dismount(passenger_or_carrier: impl Into<Name>) -> Command {
        Command::new(Dismount { id: passenger_or_carrier.into() })
    }
}
