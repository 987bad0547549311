//! Batches of new records: sorted by id, and published whole or not at all.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Balance, Command, FactId, Goods, Id, Mechanics, Name, Refusal, Value, World,
    codec::{self, Stored},
    kernel::{registry::unregistered, transaction::Batch, written},
    mechanic::{Action, Event, Transaction},
    require,
};

/// The host's description of a new record.
pub trait Definition: Stored {
    /// The stable name of its kind, as in `"force"`.
    const KIND: &'static str;
    /// Lower stages are published first. The standard ones are 10 for content such as kinds, 30 for
    /// places, 50 for routes, 70 for forces and 90 for people.
    const STAGE: u8 = 100;
    /// Whether its id is a record's, unique across families, and not one of a namespace of its own.
    const OWNS_ID: bool = true;

    /// Its id.
    fn name(&self) -> &Name;

    /// Refuses what no state could accept.
    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    /// Writes its records, which may cite `defined`: that fact comes next, so none may be recorded
    /// here. Each record is validated once the whole batch is written, so it may refer to one of a
    /// later stage.
    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Result<(), Refusal>;

    /// Runs once the batch is valid and `defined` is on record.
    fn published(tx: &mut Transaction<'_>, id: Id) -> Result<(), Refusal> {
        let _ = (tx, id);
        Ok(())
    }
}

type Outcome = Result<(), Refusal>;

/// What is known of a kind of definition without its type.
#[derive(Clone)]
pub(crate) struct DefinitionKind {
    pub(crate) name: &'static str,
    pub(crate) mechanic: usize,
    pub(crate) stage: u8,
    pub(crate) owns_id: bool,
    pub(crate) read: written::ReadDefinition,
    check: fn(&[u8]) -> Outcome,
    describe: fn(&[u8]) -> Value,
    publish: fn(&mut Transaction<'_>, &[u8], FactId, &mut Vec<Id>) -> Outcome,
    /// The definition's own hook, and then those of listeners.
    pub(crate) published: Vec<fn(&mut Transaction<'_>, Id) -> Outcome>,
}

fn each<D: Definition>(mut bytes: &[u8], mut visit: impl FnMut(&D) -> Outcome) -> Outcome {
    while !bytes.is_empty() {
        let (definition, rest) = postcard::take_from_bytes::<D>(bytes)
            .map_err(|_| Refusal::malformed(format_args!("a {} does not decode", D::KIND)))?;
        let name = definition.name();
        visit(&definition)
            .map_err(|fault| fault.of(name.id()).within(format_args!("{} {}", D::KIND, name.quoted())))?;
        bytes = rest;
    }
    Ok(())
}

impl DefinitionKind {
    pub(crate) fn of<D: Definition>(mechanic: usize) -> DefinitionKind {
        DefinitionKind {
            name: D::KIND,
            mechanic,
            stage: D::STAGE,
            owns_id: D::OWNS_ID,
            read: written::definition::<D>,
            check: |bytes| {
                each(bytes, |new: &D| {
                    if D::OWNS_ID { new.name().check_new() } else { new.name().check() }?;
                    new.check()
                })
            },
            describe: |bytes| {
                let mut all = Vec::new();
                let _ = each(bytes, |new: &D| {
                    all.push(Value::of(new));
                    Ok(())
                });
                Value::List(all)
            },
            publish: |tx, bytes, defined, ids| {
                let mut batch = Batch::begin(tx);
                each(bytes, |new: &D| {
                    batch.step(tx);
                    ids.push(if D::OWNS_ID { tx.claim(new.name())? } else { new.name().id() });
                    new.publish(tx, defined)
                })
            },
            published: alloc::vec![D::published],
        }
    }
}

#[derive(Clone, Debug, Default)]
struct List {
    entries: Vec<(Id, Range<usize>)>,
    bytes: Vec<u8>,
}

/// Definitions of any kinds, to submit as one [`Command::define`]. The order in which they are added
/// never shows.
///
/// ```
/// use farfield_core::{ForceSpec, Records, RouteSpec};
/// let records = Records::new()
///     .with(ForceSpec::new("north-patrol", "patrol", 4).route("coast"))
///     .with(RouteSpec::new("coast", [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0]]).looped());
/// assert_eq!(records.len(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Records {
    lists: BTreeMap<&'static str, List>,
}

impl Records {
    /// No definitions.
    pub fn new() -> Records {
        Records::default()
    }

    /// Adds a definition.
    pub fn push<D: Definition>(&mut self, definition: D) {
        let list = self.lists.entry(D::KIND).or_default();
        let start = list.bytes.len();
        codec::encode(&definition, &mut list.bytes);
        list.entries.push((definition.name().id(), start..list.bytes.len()));
    }

    /// Adds a definition, in a chain of calls.
    #[must_use]
    pub fn with<D: Definition>(mut self, definition: D) -> Records {
        self.push(definition);
        self
    }

    /// How many definitions it holds.
    pub fn len(&self) -> usize {
        self.lists.values().map(|list| list.entries.len()).sum()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }
}

impl<D: Definition> Extend<D> for Records {
    fn extend<I: IntoIterator<Item = D>>(&mut self, definitions: I) {
        definitions.into_iter().for_each(|definition| self.push(definition));
    }
}

impl<D: Definition> FromIterator<D> for Records {
    fn from_iter<I: IntoIterator<Item = D>>(definitions: I) -> Records {
        let mut records = Records::new();
        records.extend(definitions);
        records
    }
}

/// A batch of records entered the world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Defined {
    /// How many records with ids of their own.
    pub records: u64,
    /// The people who came with them.
    pub people: u64,
    /// The goods that came with them.
    pub goods: Goods,
}

impl Event for Defined {
    const NAME: &'static str = "defined";

    fn account(&self, balance: &mut Balance) {
        balance.made.people += self.people;
        balance.made.goods.add_all(&self.goods);
    }
}

/// For each kind, its definitions end to end in order of id.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Define(BTreeMap<String, Vec<u8>>);

impl From<Records> for Define {
    fn from(records: Records) -> Define {
        let sorted = |(kind, List { mut entries, bytes }): (&str, List)| {
            entries.sort_unstable_by_key(|(id, range)| (*id, &bytes[range.clone()]));
            let mut joined = Vec::with_capacity(bytes.len());
            entries.into_iter().for_each(|(_, range)| joined.extend_from_slice(&bytes[range]));
            (kind.into(), joined)
        };
        Define(records.lists.into_iter().map(sorted).collect())
    }
}

impl Define {
    /// The mechanics whose definitions it holds.
    pub(crate) fn owners(&self, mechanics: &Mechanics) -> Vec<usize> {
        self.lists(mechanics).map(|(kind, _)| kind.mechanic).collect()
    }

    fn lists<'a>(&'a self, mechanics: &'a Mechanics) -> impl Iterator<Item = (&'a DefinitionKind, &'a [u8])> {
        mechanics.0.definitions.iter().filter_map(|kind| Some((kind, &self.0.get(kind.name)?[..])))
    }
}

impl Action for Define {
    const NAME: &'static str = "define";

    fn check(&self, mechanics: &Mechanics) -> Outcome {
        if let Some(name) =
            self.0.keys().find(|name| mechanics.0.definitions.iter().all(|kind| kind.name != *name))
        {
            return Err(unregistered("kind of record", name));
        }
        self.lists(mechanics).try_for_each(|(kind, bytes)| (kind.check)(bytes))
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (start, mut batch) = (tx.savepoint(), Vec::new());
        let fact = tx.next_fact();
        for (kind, bytes) in self.lists(tx.mechanics) {
            let mut ids = Vec::new();
            (kind.publish)(tx, bytes, fact, &mut ids)?;
            batch.push((kind, ids));
        }
        let [before, after] = tx.audit(&start)?;
        let only_adds =
            before.people <= after.people && before.goods.iter().all(|(good, n)| n <= after.goods.get(good));
        require!(only_adds, "not_conserved", "a definition may not take people or goods away");
        let defined = Defined {
            records: batch.iter().filter(|(kind, _)| kind.owns_id).map(|(_, ids)| ids.len() as u64).sum(),
            people: after.people - before.people,
            goods: after.goods.iter().map(|(good, units)| (good, units - before.goods.get(good))).collect(),
        };
        let recorded = tx.record(Id::WORLD, None, &defined)?;
        require!(
            recorded == fact,
            "fact_collision",
            "fact {fact} was taken while the batch was being written"
        );
        for (kind, ids) in batch {
            for id in ids {
                let named = |fault: Refusal, tx: &Transaction<'_>| {
                    fault.of(id).within(format_args!("{} {}", kind.name, tx.quoted(id)))
                };
                kind.published.iter().try_for_each(|hook| hook(tx, id)).map_err(|fault| named(fault, tx))?;
            }
        }
        Ok(())
    }

    fn describe(&self, mechanics: &Mechanics) -> Value {
        Value::Fields(
            self.lists(mechanics).map(|(kind, bytes)| (kind.name, (kind.describe)(bytes))).collect(),
        )
    }
}

impl From<Records> for Command {
    fn from(records: Records) -> Command {
        Command::define(records)
    }
}

impl Command {
    /// Adds records to the world: all of them, or none if any is refused.
    pub fn define(records: Records) -> Command {
        Command::new(Define::from(records))
    }
}

impl Transaction<'_> {
    /// Defines records now, as [`Command::define`] would.
    pub fn define(&mut self, records: Records) -> Outcome {
        self.issue(&Define::from(records))
    }
}

impl World {
    /// Says whether the state as it is now would accept a command, and changes nothing.
    pub fn would_accept(&self, command: &Command) -> Outcome {
        command.check(self.mechanics())?;
        let mut state = self.state.clone();
        command.action.run(&mut Transaction::begin(&mut state, self.mechanics(), command.layer(), None))
    }
}
