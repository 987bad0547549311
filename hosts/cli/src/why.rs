//! `farfield why`: a chain of facts, each the cause of the one above it.

use std::path::Path;

use farfield_campaign::Campaign;
use farfield_core::{Fact, FactId, Id, Mechanics, Value, World};

use crate::{failure::Failure, json, report, saves, terminal};

/// What was asked, in words, and the chain that answers it.
fn answer(world: &World, asked: &str) -> Result<(String, Vec<Fact>), String> {
    let (id, history, campaign) = (Id::named(asked), world.history(), Campaign::of(world));
    let (heading, first) = match (campaign.changed_hands(id), asked.parse::<FactId>()) {
        (Some(change), _) => (format!("why {asked} changed hands"), Some(change)),
        _ if world.settlement(id).is_some() => {
            return Ok((format!("{asked} has never changed hands"), Vec::new()));
        }
        _ if world.exists(id) => (format!("why {asked} is as it is"), world.citations(id).first().copied()),
        (_, Ok(fact)) if (1..=history.count(fact.layer())).contains(&fact.number()) => {
            (format!("why {fact} happened"), Some(fact))
        }
        _ => return Err(format!("has no record or fact {asked:?}")),
    };
    let chain: Vec<_> = first.into_iter().flat_map(|first| history.chain(first)).collect();
    match chain.last().map_or(first, Fact::cause) {
        Some(dropped) => Ok((format!("{heading}, back to {dropped}, which the save no longer keeps"), chain)),
        None => Ok((heading, chain)),
    }
}

pub(crate) fn why(file: &Path, asked: &str, json: bool, mechanics: Mechanics) -> Result<(), Failure> {
    let world = saves::world(file, mechanics)?;
    let (heading, chain) =
        answer(&world, asked).map_err(|fault| Failure::Input(format!("{} {fault}", file.display())))?;
    if !json {
        return terminal::print(&report::of_chain(&world, &heading, &chain));
    }
    let facts = chain.iter().map(|fact| json::fact(&world, fact)).collect();
    terminal::print_json(
        &world,
        Value::Fields(vec![("answers", Value::Text(heading)), ("chain", Value::List(facts))]),
    )
}
