//! The steps `load` and `unload`.

use super::{CargoDeposited, CargoLoaded, settlement_at};
use crate::{
    Goods, Id, Refusal,
    economy::{self, Economy},
    force::{motion::row_of, plan::Handling},
    mechanic::{Outcome, Transaction},
};

/// Moves as much of what is asked for as there is and as fits, good by good in order of id.
pub(super) fn handle(
    tx: &mut Transaction<'_>,
    id: Id,
    &Handling { loads, ref goods, cause }: &Handling,
) -> Outcome {
    let nowhere = || Refusal::new("not_there", "no settlement is within gate_m");
    let settlement = settlement_at(tx, &row_of(tx, id)?).ok_or_else(nowhere)?;
    let asked = goods.as_ref().map(|goods| goods.goods(tx)).transpose()?;
    economy::book(tx, settlement)?;
    let (from, to) = if loads { (settlement, id) } else { (id, settlement) };
    let (held, mut cargo) = (economy::stock(tx, to), Goods::default());
    let capacity = economy::capacity(tx, to).unwrap_or(u64::MAX);
    let (mut room, mut kinds) =
        (capacity.saturating_sub(held.units()), Goods::MAX_KINDS.saturating_sub(held.iter().len()));
    for (good, units) in economy::stock(tx, from).iter() {
        let storage = tx.get::<Economy>(to).and_then(|economy| economy.stores.get(&good)?.storage);
        let fits = storage.unwrap_or(Goods::MAX_UNITS).saturating_sub(held.get(good)).min(room);
        let units = asked.as_ref().map_or(units, |asked| asked.get(good).min(units)).min(fits);
        let is_new = units > 0 && held.get(good) == 0;
        if !is_new || kinds > 0 {
            cargo.set(good, units);
            (room, kinds) = (room - units, kinds - usize::from(is_new));
        }
    }
    economy::shift(tx, from, to, &cargo, tx.next_fact())?;
    match loads {
        true => tx.record(id, Some(cause), &CargoLoaded { cargo, from }),
        false => tx.record(id, Some(cause), &CargoDeposited { cargo, to }),
    }
    .map(drop)
}
