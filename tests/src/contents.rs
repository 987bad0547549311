//! What a world holds, as lines that a later release must still give for its save.

use std::collections::BTreeMap;

use farfield::{Id, Tick, Value, World};

/// Its clock and its checksum, and then the count of its records, kept facts and pending commands of each kind, with a hash
/// of their fields.
pub fn contents(world: &World) -> String {
    let mut kinds = BTreeMap::<_, (u64, u64)>::new();
    let mut count = |sort: &'static str, name: &'static str, head: String, fields: Value| {
        let (count, hash) = kinds.entry((sort, name)).or_default();
        // FNV-1a, which no dependency can change.
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (*count, *hash) = (*count + 1, format!("{head} {fields}").bytes().fold(*hash, mix));
    };
    for family in world.families() {
        for id in family.ids_from(Id(0)) {
            count("family", family.name(), id.0.to_string(), family.describe(id).unwrap_or(Value::None));
        }
    }
    for fact in world.history().during(Tick::ZERO..=Tick::MAX) {
        count(
            "fact",
            fact.name(),
            format!("{} {} {}", fact.id(), fact.tick().0, fact.subject().0),
            fact.fields(),
        );
    }
    for command in world.pending_commands() {
        count(
            "command",
            command.name(),
            command.tick().map_or(0, |tick| tick.0).to_string(),
            command.fields(world.mechanics()),
        );
    }
    let clock = format!(
        "tick {} jobs {} undrained {}\nchecksum {}\n",
        world.now().0,
        world.jobs_run(),
        world.undrained_facts(),
        world.checksum()
    );
    kinds.iter().fold(clock, |all, ((sort, name), (count, hash))| {
        all + &format!("{sort} {name} {count} {hash:016x}\n")
    })
}
