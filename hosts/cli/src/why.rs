//! `farfield why`: a chain of facts, each the cause of the one above it.

use std::{collections::BTreeSet, path::Path};

use farfield_campaign::Campaign;
use farfield_core::{Fact, FactId, Id, Mechanics, Value, World};
use farfield_replay::{OpenError, Reader};

use crate::{failure::Failure, json, report, saves, terminal};

/// What was asked, in words, and the fact at which the answer starts.
fn question(world: &World, asked: &str) -> Result<(String, Option<FactId>), String> {
    let asked = &*farfield_scenario::json::name_in(world, asked).to_string();
    let (id, history, campaign) = (Id::named(asked), world.history(), Campaign::of(world));
    Ok(match (campaign.changed_hands(id), asked.parse::<FactId>()) {
        (Some(change), _) => (format!("why {asked} changed hands"), Some(change)),
        _ if world.settlement(id).is_some() => (format!("{asked} has never changed hands"), None),
        _ if world.exists(id) => (format!("why {asked} is as it is"), world.citations(id).first().copied()),
        (_, Ok(fact)) if (1..=history.count(fact.layer())).contains(&fact.number()) => {
            (format!("why {fact} happened"), Some(fact))
        }
        _ => return Err(format!("has no record or fact {asked:?}")),
    })
}

/// Goes on with a chain through a slot's archive. A forged one may hold a circle.
fn follow(reader: &Reader<'_>, from: FactId, chain: &mut Vec<Fact>) -> Result<(), OpenError> {
    let (mut seen, mut next) = (BTreeSet::new(), Some(from));
    while let Some(fact) = next.filter(|&id| seen.insert(id)).map_or(Ok(None), |id| reader.fact(id))? {
        next = fact.cause();
        chain.push(fact);
    }
    Ok(())
}

pub(crate) fn why(file: &Path, asked: &str, json: bool, mechanics: Mechanics) -> Result<(), Failure> {
    let world = saves::world(file, mechanics)?;
    let (mut title, first) =
        question(&world, asked).map_err(|fault| Failure::Input(format!("{} {fault}", file.display())))?;
    let mut chain: Vec<_> = first.into_iter().flat_map(|first| world.history().chain(first)).collect();
    let missing = |chain: &[Fact]| chain.last().map_or(first, Fact::cause);
    if let Some((from, (store, slot))) = missing(&chain).zip(saves::slot_of(file)) {
        let followed = saves::from_store(&store, |store| {
            Ok(store
                .reader(slot, world.mechanics().clone())
                .and_then(|it| Ok(follow(&it, from, &mut chain)?)))
        })?;
        if let Err(error) = followed {
            let why = format!("{}: its archive cannot be read: {error}", store.display());
            terminal::tell(format_args!("warning: {}", terminal::one_line(&why)));
        }
    }
    let dropped = missing(&chain);
    if let Some(dropped) = dropped {
        title += &format!(", back to {dropped}, which the save no longer keeps");
    }
    if !json {
        return terminal::print(&report::of_chain(&world, &title, &chain));
    }
    let facts = Value::List(chain.iter().map(|fact| json::fact(&world, fact)).collect());
    let fields = vec![("title", Value::Text(title)), ("chain", facts), ("dropped", Value::of(&dropped))];
    terminal::print_json(&world, Value::Fields(fields))
}
