//! What the host tells presence: what is pinned, and how physical forces fare.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    DormancyReason, Pinned, Unpinned,
    flip::{self, call_review},
    observer::{Observe, ObserverRow, Unobserve},
    profile::Profile,
    records::{LastReport, Pins, PresenceRow},
    settings::{HOLD_REVIEWS, MAX_PINS, SIGHT},
    skip,
};
use crate::{
    Command, Duty, Heading, Layer, Mechanics, Millimetres, Name, Point, Refusal, Spot, State, codec,
    force::{duty, interruption::HeldErrand, motion, pause, ride, row::ForceRow},
    mechanic::{Action, Transaction},
    require,
};

type Outcome = Result<(), Refusal>;

/// Implements [`Action`] for a command of the presence layer.
macro_rules! presence_action {
    ($action:ty, $name:literal $(, subject = $subject:ident)? $(, check = $check:ident)?) => {
        impl Action for $action {
            const NAME: &'static str = $name;

            fn layer(&self) -> Layer {
                Layer::Presence
            }

            $(fn subject(&self) -> Option<&Name> {
                Some(&self.$subject)
            })?

            $(fn check(&self, _: &Mechanics) -> Outcome {
                self.$check()
            })?

            fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
                self.run(tx)
            }
        }
    };
}

pub(super) use presence_action;

/// The presence of a force that is physical under this token.
fn on_stage(state: &State, force: &Name, token: Option<u32>) -> Result<PresenceRow, Refusal> {
    duty::live(state, force)?;
    let presence_row = PresenceRow::of(state, force.id());
    require!(presence_row.physical, "dormant", "force {} is dormant", force.quoted());
    let (token, current) = (token.unwrap_or(presence_row.token), presence_row.token);
    require!(token == current, "stale_token", "force {} is on token {current}, not {token}", force.quoted());
    Ok(presence_row)
}

/// The host's word on a physical force.
///
/// Once it gives a position, the force is where the host last said, and its progress along its way follows from
/// the positions. When it goes dormant, it takes up its order from there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    id: Name,
    token: Option<u32>,
    at: Option<Point>,
    heading: Option<Heading>,
    next_point: Option<u32>,
    arrived: bool,
    in_combat: Option<bool>,
    has_player: Option<bool>,
}

presence_action!(Report, "report", subject = id, check = check_form);

impl Report {
    /// A report that says nothing yet.
    pub fn new(force: impl Into<Name>) -> Report {
        let id = force.into();
        Report {
            id,
            token: None,
            at: None,
            heading: None,
            next_point: None,
            arrived: false,
            in_combat: None,
            has_player: None,
        }
    }

    /// The token that the agents were spawned with. Without one, the report is for the current one.
    #[must_use]
    pub fn token(self, token: u32) -> Report {
        Report { token: Some(token), ..self }
    }

    /// Where it is.
    #[must_use]
    pub fn at(self, at: impl Into<Point>) -> Report {
        Report { at: Some(at.into()), ..self }
    }

    /// Which way it faces, in degrees clockwise from north. A force that the ledger is still moving
    /// faces the way that it goes.
    #[must_use]
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes degrees")]
    pub fn heading(self, degrees: f64) -> Report {
        Report { heading: Some(Heading::from_degrees(degrees)), ..self }
    }

    /// The point of its whole route, counted from 0, that it is making for.
    #[must_use]
    pub fn next_point(self, index: u32) -> Report {
        Report { next_point: Some(index), ..self }
    }

    /// It has reached the end of its way. A position within 5 m of that end says as much.
    #[must_use]
    pub fn arrived(self) -> Report {
        Report { arrived: true, ..self }
    }

    /// While it is in combat it is neither released nor evicted. The mark lapses 5 minutes after its last report.
    #[must_use]
    pub fn in_combat(self, in_combat: bool) -> Report {
        Report { in_combat: Some(in_combat), ..self }
    }

    /// While it holds a player it is neither released nor evicted.
    #[must_use]
    pub fn has_player(self, has_player: bool) -> Report {
        Report { has_player: Some(has_player), ..self }
    }

    fn says_where(&self) -> bool {
        self.at.is_some() || self.next_point.is_some() || self.arrived
    }

    fn check_form(&self) -> Outcome {
        self.id.check()?;
        self.at.map_or(Ok(()), Point::check).and(self.heading.map_or(Ok(()), Heading::check))
    }

    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, old) = (self.id.id(), on_stage(tx, &self.id, self.token)?);
        // A passenger is where its carrier is, whatever is said of it.
        if self.says_where() && ride::carrier_of(tx, id).is_some() {
            return Report { at: None, next_point: None, arrived: false, ..self.clone() }.run(tx);
        }
        if self.says_where() {
            duty::free(tx, &self.id)?;
        }
        if self.at.is_some() || (self.heading.is_some() && pause::is_driven(tx, id)) {
            pause::drive(tx, id, self.at, self.heading)?;
        }
        self.next_point.map_or(Ok(()), |point| pause::make_for(tx, id, point))?;
        if self.arrived {
            crate::force::plan::disturb(tx, id)?;
            let row = motion::row_of(tx, id)?;
            // Its positions may have said so already.
            if !(row.paused && row.duty == Duty::Hold && tx.get::<HeldErrand>(id).is_none()) {
                duty::arrive(tx, id, row)?;
            }
        }
        if self.at.is_some() && tx.setting(&HOLD_REVIEWS) != 0 {
            skip::borrow(tx, id)?;
        }
        let flags = (self.in_combat.unwrap_or(old.in_combat), self.has_player.unwrap_or(old.has_player));
        if flags.0 {
            tx.put(id, LastReport(tx.now()))?;
        }
        if flags == (old.in_combat, old.has_player) {
            return Ok(());
        }
        flip::amend(tx, id, |presence_row| (presence_row.in_combat, presence_row.has_player) = flags)
    }
}

/// One frame's observers and reports as one command. Each stands or is rejected on its own.
///
/// ```
/// use farfield_core::{Frame, Observe, Report};
/// let mut frame = Frame::new();
/// frame.observe(Observe::at("player", [10.0, 20.0]));
/// frame.report(Report::new(7).token(1).at([300.0, 0.0, 45.5]));
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    observers: Vec<Observe>,
    reports: Vec<Report>,
}

presence_action!(Frame, "frame", check = check_form);

impl Frame {
    /// An empty frame.
    pub fn new() -> Frame {
        Frame::default()
    }

    /// Empties it, and keeps its room.
    pub fn clear(&mut self) {
        self.observers.clear();
        self.reports.clear();
    }

    /// Adds an observer's position. Observers are placed before any report is taken.
    pub fn observe(&mut self, observe: Observe) -> &mut Frame {
        self.observers.push(observe);
        self
    }

    /// Adds a report.
    pub fn report(&mut self, report: Report) -> &mut Frame {
        self.reports.push(report);
        self
    }

    fn check_form(&self) -> Outcome {
        self.observers.iter().try_for_each(Observe::check_form)?;
        self.reports.iter().try_for_each(Report::check_form)
    }

    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        fn each(tx: &mut Transaction<'_>, parts: &[impl Action]) {
            for part in parts {
                if let Err(refusal) = tx.attempt(|tx| part.apply(tx)) {
                    tx.reject(part.subject(), &refusal);
                }
            }
        }
        each(tx, &self.observers);
        each(tx, &self.reports);
        Ok(())
    }
}

/// What an entry of a command is about: a sort of entry, and an observer or a force.
pub type EntryKey = (u8, u64);

impl Command {
    /// The bytes of [`encode`](Command::encode), with where each entry of them ends. A journal codes an entry against the
    /// last of the same key, so a frame has one for each of its positions.
    #[doc(hidden)]
    pub fn encode_entries(&self, out: &mut Vec<u8>, ends: &mut Vec<(EntryKey, usize)>) {
        fn list(sort: u8, all: &[impl Action], out: &mut Vec<u8>, ends: &mut Vec<(EntryKey, usize)>) {
            codec::encode(&all.len(), out);
            ends.push(((sort, 0), out.len()));
            for entry in all {
                codec::encode(entry, out);
                ends.push(((sort + 1, entry.subject().map_or(0, |it| it.id().0)), out.len()));
            }
        }
        if let Some(Frame { observers, reports }) = self.action() {
            list(1, observers, out, ends);
            return list(3, reports, out, ends);
        }
        self.encode(out);
        let moves = self.action::<Report>().is_some() || self.action::<Observe>().is_some();
        ends.push(((0, self.subject().filter(|_| moves).map_or(0, |it| it.id().0)), out.len()));
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SpawnFailed {
    id: Name,
    token: Option<u32>,
}

presence_action!(SpawnFailed, "spawn_failed", subject = id);

impl SpawnFailed {
    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        on_stage(tx, &self.id, self.token)?;
        let carrier = ride::outermost(tx, self.id.id());
        [carrier].into_iter().chain(ride::aboard(tx, carrier)).try_for_each(|id| {
            match PresenceRow::of(tx, id) {
                old if old.physical => flip::dematerialise(tx, id, old, DormancyReason::SpawnFailed),
                _ => Ok(()),
            }
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pin<const HOLD: bool> {
    id: Name,
    owner: String,
}

presence_action!(Pin<true>, "pin", subject = id, check = check_form);
presence_action!(Pin<false>, "unpin", subject = id, check = check_form);

impl<const HOLD: bool> Pin<HOLD> {
    fn check_form(&self) -> Outcome {
        require!(
            (1..=Name::MAX_BYTES).contains(&self.owner.len()),
            "malformed",
            "an owner takes 1 to {} bytes",
            Name::MAX_BYTES
        );
        Ok(())
    }

    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        duty::live(tx, &self.id)?;
        let (id, owner) = (self.id.id(), self.owner.clone());
        let mut pins = tx.get::<Pins>(id).cloned().unwrap_or_default();
        match (pins.0.binary_search(&owner), HOLD) {
            // Pinning twice is holding once, so that a host may repeat its pins after a load.
            (Ok(_), true) => return Ok(()),
            (Err(at), true) => {
                tx.room_for_one(pins.0.len(), &MAX_PINS)?;
                pins.0.insert(at, owner.clone());
                call_review(tx)?;
            }
            (Ok(at), false) => drop(pins.0.remove(at)),
            (Err(_), false) => {
                return Err(Refusal::new(
                    "not_pinned",
                    format_args!("{owner:?} has no pin on {}", self.id.quoted()),
                ));
            }
        }
        flip::amend(tx, id, |presence_row| presence_row.pinned = !pins.0.is_empty())?;
        tx.modify(id, |stored: &mut Pins| *stored = pins)?;
        if HOLD { tx.record(id, None, &Pinned { owner }) } else { tx.record(id, None, &Unpinned { owner }) }
            .map(drop)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Restage {}

presence_action!(Restage, "restage");

impl Restage {
    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        for observer in tx.all::<ObserverRow>().map(|(id, _)| id).collect::<Vec<_>>() {
            tx.remove::<ObserverRow>(observer);
        }
        let flipped = tx
            .all::<PresenceRow>()
            .filter(|(_, presence_row)| presence_row.physical || presence_row.flipped.is_some());
        for id in flipped.map(|(id, _)| id).collect::<Vec<_>>() {
            match PresenceRow::of(tx, id) {
                old if old.physical => flip::dematerialise(tx, id, old, DormancyReason::Restaged)?,
                _ => flip::amend(tx, id, |presence_row| {
                    (presence_row.flipped, presence_row.failed) = (None, false)
                })?,
            }
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StandbyClear {
    location: Option<Name>,
}

presence_action!(StandbyClear, "standby_clear", check = check_form);

impl StandbyClear {
    fn check_form(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check)
    }

    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        let here = |row: &ForceRow| {
            row.is_live() && self.location.as_ref().is_none_or(|location| location.id() == row.location)
        };
        let freezing = tx.all::<PresenceRow>().filter(|(id, presence_row)| {
            Profile::freezes(tx, presence_row.profile) && tx.get(*id).is_some_and(here)
        });
        for id in freezing.map(|(id, _)| id).collect::<Vec<_>>() {
            let old = PresenceRow::of(tx, id);
            if old.physical {
                flip::amend(tx, id, |presence_row| presence_row.cleared = true)?;
            } else {
                let late = super::verdict::Verdicts(tx).nearest_observer(id)
                    <= Millimetres(tx.setting(&SIGHT)).into();
                flip::materialise(tx, id, old, PresenceRow { cleared: true, ..old }, late)?;
            }
        }
        Ok(())
    }
}

impl Command {
    /// Puts an observer here, adding it if it is new. [`Observe`] can say more.
    pub fn observe(observer: impl Into<Name>, at: impl Into<Spot>) -> Command {
        Observe::at(observer, at).into()
    }

    /// Takes an observer away. It may join again later.
    pub fn unobserve(observer: impl Into<Name>) -> Command {
        Command::new(Unobserve { id: observer.into() })
    }

    /// The host could not spawn a force. It goes dormant with nothing lost, and is tried again after its dwell.
    pub fn spawn_failed(force: impl Into<Name>, token: Option<u32>) -> Command {
        Command::new(SpawnFailed { id: force.into(), token })
    }

    /// Keeps a force physical wherever the observers are, while any owner holds it.
    pub fn pin(force: impl Into<Name>, owner: &str) -> Command {
        Command::new(Pin::<true> { id: force.into(), owner: owner.into() })
    }

    /// Lets go of one owner's pin.
    pub fn unpin(force: impl Into<Name>, owner: &str) -> Command {
        Command::new(Pin::<false> { id: force.into(), owner: owner.into() })
    }

    /// The host's scene is gone, as after a load. Observers leave, every force goes dormant where it
    /// stands, and the next review spawns what is wanted then.
    pub fn restage() -> Command {
        Command::new(Restage {})
    }

    /// Retrieves every parked force, in one location or in all, and keeps all that could park there
    /// physical until an [`Update`](crate::Update) gives each its profile again.
    pub fn standby_clear(location: Option<Name>) -> Command {
        Command::new(StandbyClear { location })
    }
}
