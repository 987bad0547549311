//! What each command prints for a person.

mod campaign;
mod layout;
mod records;
mod retuning;
mod story;

use std::path::Path;

use farfield_core::{Fact, Force, World};
use farfield_replay::{RULES_VERSION, Rerun, Verification};
use farfield_scenario::Scenario;

pub(crate) use self::campaign::of_chain;
use self::layout::{counted, number, some_of, table};
pub(crate) use self::{
    retuning::of_retuning,
    story::{Story, stops},
};
use crate::{args::Run, store::Listing, terminal::one_line};

/// The rows of a list that is cut.
const MOST_ROWS: usize = 25;

pub(crate) fn of_run(options: &Run, world: &World, story: &Story) -> String {
    let hauls = |force: &Force| force.voyage().is_some() || force.capacity().is_some() || force.is_trader();
    let saved = options.save.iter().map(|path| ("saved", path.display().to_string()));
    [
        format!("{}: ran to {} with seed {}\n", one_line(options.file.display()), world.now(), world.seed()),
        story.timeline(),
        campaign::polities(world, MOST_ROWS),
        records::settlements(world, MOST_ROWS),
        records::forces(world, "Caravans", world.forces().filter(hauls), MOST_ROWS),
        story.shortages(world),
        story.problems(),
        summary(world, [("facts", story.facts())].into_iter().chain(saved)),
    ]
    .concat()
}

pub(crate) fn of_replay(file: &Path, verdict: &Verification) -> String {
    let (tick, agreed) = (verdict.world.now(), counted(verdict.agreed as u64, "checkpoint"));
    let outcome = match verdict.divergence {
        None => format!("replayed to {tick}, the same as recorded at {agreed}"),
        Some(_) => format!("diverged by {tick}, after {agreed} agreed"),
    };
    format!("{}: {outcome}\n{}", one_line(file.display()), summary(&verdict.world, []))
}

pub(crate) fn of_rerun(old: &Path, new: &Path, rerun: &Rerun) -> String {
    let (name, end) = (one_line(old.display()), rerun.world.now());
    let mut text = format!(
        "{name}: recorded under rules {}, and run again to {end} under rules {RULES_VERSION}\n\n",
        rerun.rules
    );
    if rerun.history_dropped {
        text += &match &rerun.compared {
            Some(ticks) => format!(
                "It had dropped facts from before {}, so a change there cannot be seen.\n",
                ticks.start()
            ),
            None => "It had dropped its facts, so a change cannot be seen.\n".into(),
        };
    }
    text += &match (&rerun.change, &rerun.compared) {
        (Some(change), _) => {
            let show = |fact: &Fact| one_line(change.world_for(fact).show(fact));
            let [old, new] =
                [&change.old, &change.new].map(|it| it.as_ref().map_or("no more facts".into(), show));
            format!("The facts first differ at {}:\n  old  {old}\n  new  {new}\n", change.tick)
        }
        (None, Some(ticks)) => format!("No fact differs from {} to {}.\n", ticks.start(), ticks.end()),
        (None, None) => String::new(),
    };
    text + &summary(&rerun.world, [("saved", new.display().to_string())])
}

pub(crate) fn of_state(file: &Path, world: &World, all: bool) -> String {
    let most = if all { usize::MAX } else { MOST_ROWS };
    [
        format!("{}: at {} with seed {}\n", one_line(file.display()), world.now(), world.seed()),
        campaign::polities(world, most),
        records::settlements(world, most),
        records::forces(world, "Forces", world.forces(), most),
        records::routes(world, most),
        summary(world, [("pending", counted(world.pending_commands().count() as u64, "command"))]),
    ]
    .concat()
}

pub(crate) fn of_store(file: &Path, listing: &Listing) -> String {
    let keeps = listing.keeps.map_or("every generation".into(), |keep| {
        format!("the last {} of each slot", counted(keep.get(), "generation"))
    });
    let dropped =
        |count, what| if count > 0 { format!("; {} dropped", counted(count, what)) } else { String::new() };
    let pruned = dropped(listing.pruned, "generation") + &dropped(listing.pruned_facts, "archived fact");
    let rows = listing.slots.iter().flat_map(|(slot, generations)| {
        generations.iter().map(|it| {
            let holds = if it.recorded { "recording" } else { "state" }.into();
            vec![
                slot.clone(),
                it.number.to_string(),
                it.tick.to_string(),
                number(it.jobs),
                it.rules.to_string(),
                holds,
            ]
        })
    });
    let rows = table(&["slot", ">generation", ">at", ">jobs", ">rules", "holds"], rows);
    format!("{}: keeps {keeps}{pruned}\n\n{rows}", one_line(file.display()))
}

pub(crate) fn of_check(file: &Path, scenario: &Scenario) -> String {
    let end = scenario.until().map_or("no end of its own".into(), |until| format!("until {until}"));
    let commands = counted(scenario.commands().len() as u64, "command");
    format!("{}: valid; seed {}, {commands}, {end}\n", one_line(file.display()), scenario.seed())
}

fn summary(world: &World, more: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let status = world.status();
    let kinds = some_of(status.kinds.iter().map(|(kind, count)| format!("{} {kind}", number(*count))), 6);
    let mut lines = vec![("forces", if status.forces > 0 { kinds } else { "none".into() })];
    if status.observers + status.peak_agents + status.physical + status.refusals + status.parked > 0 {
        let parked =
            if status.parked > 0 { format!(", {} parked", number(status.parked)) } else { String::new() };
        let stage = format!(
            "{}{parked}; {} of {} agents{}, peak {}; {}, {} late",
            counted(status.physical, "force"),
            status.active_agents,
            status.agent_budget,
            if status.over_budget { " (over budget)" } else { "" },
            status.peak_agents,
            counted(status.refusals, "refusal"),
            number(status.late),
        );
        lines.push(("physical", stage));
    }
    if world.settlements().next().is_some() {
        let named = world.persons().filter(|person| person.place.is_some()).count() as u64;
        let in_cohorts: u64 = world.cohorts().map(|cohort| u64::from(cohort.count)).sum();
        let [all, named, in_cohorts] = [world.totals().people, named, in_cohorts].map(number);
        lines.push(("people", format!("{all}: {named} named, {in_cohorts} in cohorts")));
    }
    lines.push(("jobs", number(world.jobs_run())));
    lines.extend(more);
    lines.extend([
        ("checksum", world.checksum().to_string()),
        ("world checksum", world.world_checksum().to_string()),
    ]);
    let lines = lines.iter().map(|(label, value)| format!("{label:<14}  {}\n", one_line(value)));
    format!("\n{}", lines.collect::<String>())
}
