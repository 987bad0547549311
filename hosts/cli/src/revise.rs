//! `farfield revise`.

use std::{collections::BTreeMap, fmt::Write};

use farfield_core::{Amendment, Budget, Mechanics, Value};
use farfield_replay::overwrite::Run;
use farfield_scenario::Reader;

use crate::{
    args::Revise,
    failure::Failure,
    open_scenario,
    output::{self, Kind},
    saves, terminal,
};

/// How many of one kind a report names.
const NAMED: usize = 12;

pub(crate) fn run(options: &Revise, mechanics: Mechanics) -> Result<(), Failure> {
    let target = options.new.as_deref().filter(|_| !options.dry_run);
    target.map_or(Ok(()), saves::check_place)?;
    let in_place = target.is_some_and(|target| saves::are_one(target, &options.save));
    let mut world = match target {
        Some(target) => {
            let is_replaced = in_place && saves::slot_of(target).is_none();
            saves::resumed(&options.save, is_replaced && !options.overwrite, mechanics)?.0
        }
        None => saves::world(&options.save, mechanics)?,
    };
    let scenario = open_scenario(&options.scenario, &Reader::for_world(&world))?;
    output::check(
        &[(Kind::Save, target)],
        &[scenario.files(), std::slice::from_ref(&options.save)].concat(),
    )?;
    let refused = |why: &str| Failure::Input(format!("{} cannot be revised: {why}", options.save.display()));
    let revision = scenario.revision();
    let changes = world.would_revise(&revision).map_err(|refusal| refused(refusal.message()))?;
    if let Some(target) = target {
        if !changes.is_empty() {
            let tick = world.submit(revision.clone()).map_err(|error| refused(&error.to_string()))?;
            // A backlog that runs first may change what it meets. Facts that the game has yet to drain stay in its save.
            world.advance(tick, Budget::UNLIMITED);
            world.would_revise(&revision).map_err(|refusal| refused(refusal.message()))?;
        }
        if !(options.overwrite || in_place) {
            saves::check_loss(target, &world, world.now(), Run::OfSave)?;
        }
        saves::write(target, &world)?;
    }
    match options.json {
        true => terminal::print_json(&world, Value::Fields(vec![("changes", Value::of(&changes))])),
        false => terminal::print(&report(&changes)),
    }
}

fn report(changes: &[Amendment]) -> String {
    let mut groups = BTreeMap::<_, Vec<String>>::new();
    changes.iter().for_each(|it| groups.entry((it.added, it.kind)).or_default().push(it.id.quoted()));
    let mut text = String::from(if changes.is_empty() { "nothing to change\n" } else { "" });
    for ((added, kind), mut names) in groups {
        names.sort();
        let more = names.len().saturating_sub(NAMED);
        names.truncate(NAMED);
        names.extend((more > 0).then(|| format!("and {more} more")));
        _ = writeln!(text, "{} {kind}: {}", if added { "added" } else { "changed" }, names.join(", "));
    }
    text
}
