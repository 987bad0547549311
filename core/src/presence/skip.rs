//! While reviews are held, the host is skipping time and moves nobody. So the ledger moves the forces that the
//! host was driving, and says where they have got to when the skip ends.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::records::PresenceRow;
use crate::{
    Id, Layer, Point, State,
    force::{
        Placed, duty, pause,
        row::{ForceRow, Paused},
    },
    mechanic::{Outcome, Record, Transaction},
    require,
};

/// Where the host last had a force that the ledger is moving for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Borrowed(Point);

impl Record for Borrowed {
    const FAMILY: &'static str = "presence.borrowed";
    const LAYER: Layer = Layer::Presence;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        require!(PresenceRow::of(state, id).physical, "malformed", "{} is not on stage", state.quoted(id));
        Ok(())
    }
}

pub(super) fn begin(tx: &mut Transaction<'_>) -> Outcome {
    let driven: Vec<_> = tx.all::<Paused>().filter(|(_, paused)| paused.driven).map(|(id, _)| id).collect();
    driven.into_iter().try_for_each(|id| borrow(tx, id))
}

/// Has the ledger move a driven force on from where it is.
pub(super) fn borrow(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.put(id, Borrowed(duty::live(tx, &id.into())?.position(tx, tx.now())))?;
    pause::release(tx, id)
}

pub(super) fn end(tx: &mut Transaction<'_>) -> Outcome {
    for (id, Borrowed(left)) in tx.all::<Borrowed>().map(|(id, it)| (id, *it)).collect::<Vec<_>>() {
        tx.remove::<Borrowed>(id);
        let now = tx
            .get::<ForceRow>(id)
            .map(|row| Placed { at: row.position(tx, tx.now()), location: row.location });
        if let Some(placed) = now.filter(|placed| placed.at != left) {
            let placed = tx.record(id, None, &placed)?;
            duty::record_order(tx, id, Some(placed))?;
        }
    }
    Ok(())
}

/// A force that has left the stage has no agents to catch up with it.
pub(super) fn forget(tx: &mut Transaction<'_>, id: Id) {
    if tx.get::<Borrowed>(id).is_some() {
        tx.remove::<Borrowed>(id);
    }
}
