//! `farfield store`: a store's generations, and how many of them it keeps.

use std::num::NonZero;

use farfield_core::{Tick, Value};
use farfield_replay::store::{Generation, Store, StoreError};

use crate::{args, failure::Failure, json, report, saves, terminal};

pub(crate) struct Listing {
    pub keeps: Option<NonZero<u32>>,
    pub slots: Vec<(String, Vec<Generation>)>,
    pub pruned: u64,
    pub pruned_facts: u64,
}

pub(crate) fn run(options: &args::Store) -> Result<(), Failure> {
    let path = &options.store;
    let Some((file, slot)) = saves::slot_of(path) else {
        return Err(Failure::Input(format!("{} is not a store, or a slot of one", path.display())));
    };
    let slot = (file != *path).then_some(slot);
    if slot.is_some() && options.keep.is_some() {
        let file = file.display();
        return Err(Failure::Input(format!("--keep holds for every slot, so name only the store: {file}")));
    }
    // To read it comes first, since opening it to write would make a store where there is none.
    let listing = saves::from_store(&file, |reader| {
        let names = slot.map_or_else(|| reader.slots(), |slot| Ok(vec![slot.into()]))?;
        match options.keep.is_some() || options.prune.is_some() || options.prune_history.is_some() {
            true => list(&mut Store::open(&file)?, names, options),
            false => list(reader, names, options),
        }
    })?;
    match options.json {
        true => terminal::stream_json(&json::Named(None, &Value::Fields(json::store(&listing)))),
        false => terminal::print(&report::of_store(&file, &listing)),
    }
}

fn list(store: &mut Store, names: Vec<String>, options: &args::Store) -> Result<Listing, StoreError> {
    options.keep.map_or(Ok(()), |args::Keep(keep)| store.keep(keep))?;
    let mut listing = Listing { keeps: store.keeps()?, slots: Vec::new(), pruned: 0, pruned_facts: 0 };
    for name in names {
        listing.pruned += options.prune.map_or(Ok(0), |keep| store.prune(&name, keep.get()))? as u64;
        let generations = store.generations(&name)?;
        if let Some((kept, latest)) = options.prune_history.zip(generations.first()) {
            listing.pruned_facts +=
                store.prune_history_before(&name, Tick(latest.tick.0.saturating_sub(kept.0)))?;
        }
        listing.slots.push((name, generations));
    }
    Ok(listing)
}
