//! Segments of history that a slot's world has let go of.
//!
//! A row belongs to the generations from the one that it was *born* in, up to the one that it
//! *died* in by the world going back in time or being replaced.

use farfield_core::{Layer, World, save::Loader};
use rusqlite::Connection;

use super::{
    error::Sql,
    generation::{Listing, read_entry},
    slot::Slot,
};
use crate::{
    OpenError,
    parts::{Entry, Era, Kind, Section, Wanted},
    state::LAYERS,
};

pub(super) fn clamped(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

/// The parts that a generation has in the archive, oldest first.
pub(super) fn find(
    db: &Connection,
    slot: Slot,
    generation: i64,
    kind: Kind,
    wanted: Wanted,
) -> Result<Vec<u64>, OpenError> {
    let (least, ticks, limit) = match wanted {
        Wanted::Key(number) => (number, [0, u64::MAX], 1),
        Wanted::Ticks(first, last) => (0, [first, last], -1),
        Wanted::All | Wanted::Location(_) => (0, [0, u64::MAX], -1),
    };
    let query = "SELECT part FROM archive WHERE slot = ?1 AND kind = ?2 AND last >= ?3
        AND born <= ?4 AND (died IS NULL OR died > ?4) AND last_tick >= ?5 AND first_tick <= ?6
        ORDER BY last LIMIT ?7";
    let values =
        [slot.id, kind as i64, clamped(least), generation, clamped(ticks[0]), clamped(ticks[1]), limit];
    let mut query = db.prepare_cached(query).sql()?;
    query.query_map(values, |row| row.get(0).map(i64::cast_unsigned)).and_then(Iterator::collect).sql()
}

fn segments(listing: &Listing, layer: Layer) -> &[Entry] {
    let section = Section::of(Era::Present, Kind::history(layer));
    listing.iter().find(|(other, _)| *other == section).map_or(&[], |(_, entries)| entries)
}

/// Archives what the generation before kept and `world` no longer does, and counts the facts that
/// came and went between the two. `before` is `None` if it was of another world.
pub(super) fn carry_over(
    db: &Connection,
    (slot, generation): (Slot, i64),
    before: Option<&Listing>,
    (world, listing): (&World, &Listing),
) -> Result<u64, OpenError> {
    let mut missed = 0;
    for layer in LAYERS {
        let (kind, oldest) = (Kind::history(layer), segments(listing, layer).first());
        let kept_from = match oldest {
            Some(oldest) => oldest.summary.keys[0],
            None if world.history().count(layer) == 0 => 1,
            None => {
                Loader::new(world.mechanics().clone(), &world.head())?.open_segments()?[layer as usize]
                    .numbers()
                    .start
            }
        };

        // If both hold the world's oldest fact but in different segments, they do not share a past.
        let old = before.map_or(&[][..], |before| segments(before, layer));
        let archived = find(db, slot, generation, kind, Wanted::Key(kept_from))?;
        let archived = archived.first().and_then(|&id| read_entry(db, id).ok());
        let overlap = archived.iter().chain(old).find(|entry| Wanted::Key(kept_from).passes(entry.summary));
        let forked = overlap.is_some_and(|overlap| {
            overlap.summary.keys[0] != kept_from || oldest.is_some_and(|oldest| oldest.hash != overlap.hash)
        });
        let shared_until = if before.is_none() || forked { 0 } else { kept_from };

        let bury = "UPDATE archive SET died = ? WHERE slot = ? AND kind = ? AND last >= ? AND died IS NULL";
        db.prepare_cached(bury)
            .sql()?
            .execute([generation, slot.id, kind as i64, clamped(shared_until)])
            .sql()?;
        let insert = "INSERT INTO archive (slot, kind, born, part, first, last, first_tick, last_tick)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        let mut insert = db.prepare_cached(insert).sql()?;
        let mut seen_until = old.last().map(|last| last.summary.keys[1]);
        for entry in old.iter().filter(|entry| entry.summary.keys[1] < shared_until) {
            let ([first, last], ticks) = (entry.summary.keys.map(clamped), entry.summary.extent.map(clamped));
            let part = entry.at as i64;
            insert
                .execute([slot.id, kind as i64, generation, part, first, last, ticks[0], ticks[1]])
                .sql()?;
        }
        if seen_until.is_none() {
            let query = "SELECT last FROM archive WHERE slot = ? AND kind = ? AND died IS NULL ORDER BY last DESC LIMIT 1";
            let mut query = db.prepare_cached(query).sql()?;
            let last =
                query.query_map([slot.id, kind as i64], |row| row.get(0)).sql()?.next().transpose().sql()?;
            seen_until = last.map(i64::cast_unsigned);
        }
        missed += (kept_from - 1).saturating_sub(seen_until.filter(|_| shared_until > 0).unwrap_or(0));
    }
    Ok(missed)
}
