//! Batches of new records: sorted by id, and published whole or not at all.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Balance, Command, FactId, Goods, Id, Mechanics, Name, Refusal, State, Units, Value, World,
    codec::{self, Stored},
    kernel::{
        draft::{Strides, at_once},
        names::plain,
        registry::unregistered,
        revise::{self, Fate},
        transaction::Batch,
        version::{OldRecord, Versions, stored_name},
        written,
    },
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

    /// Raise it when the stored form changes, and implement [`upgrade`](Definition::upgrade).
    const VERSION: u32 = 1;

    /// Reads a definition from a `define` that was saved or recorded at an earlier `version`.
    fn upgrade(version: u32, old: &mut OldRecord<'_>) -> Option<Self> {
        let _ = (version, old);
        None
    }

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

    /// Whether a `revise` must not publish it, since it is a record that the world has or has had. Any other is tried: if it
    /// [makes way](Transaction::vacate) for itself it replaces what is there, and if it is refused as `duplicate_id`, that stays.
    fn is_played(&self, state: &State) -> bool {
        Self::OWNS_ID && state.has_had(self.name().id())
    }

    /// Runs at the end of a `revise` for one that has not been published, to give its record what play cannot have changed.
    /// It says whether it has changed anything.
    fn amend(&self, tx: &mut Transaction<'_>) -> Result<bool, Refusal> {
        let _ = tx;
        Ok(false)
    }

    /// Runs once the batch is valid and `defined` is on record.
    fn published(tx: &mut Transaction<'_>, id: Id) -> Result<(), Refusal> {
        let _ = (tx, id);
        Ok(())
    }
}

type Outcome = Result<(), Refusal>;
type Take<T> = fn(&mut Transaction<'_>, &mut Written<'_>) -> Result<T, Refusal>;

/// What is known of a kind of definition without its type.
#[derive(Clone)]
pub(crate) struct DefinitionKind {
    pub(crate) name: &'static str,
    /// The name as users write it.
    pub(crate) shown: &'static str,
    version: u32,
    pub(crate) mechanic: usize,
    pub(crate) stage: u8,
    pub(crate) owns_id: bool,
    pub(crate) read: written::ReadDefinition,
    check: fn(Written<'_>) -> Outcome,
    describe: fn(Written<'_>) -> Value,
    // Each of these takes one definition from the front.
    publish: fn(&mut Transaction<'_>, &mut Written<'_>, FactId) -> Result<Id, Refusal>,
    pub(super) fate: Take<(Name, Fate)>,
    pub(super) amend: Take<Option<Name>>,
    /// The definition's own hook, and then those of listeners.
    pub(crate) published: Vec<fn(&mut Transaction<'_>, Id) -> Outcome>,
}

/// Definitions of one kind end to end, and their version.
pub(super) type Written<'a> = (&'a [u8], u32);

fn next<D: Definition, T>(
    (bytes, version): &mut Written<'_>,
    visit: impl FnOnce(&D) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let (kind, left) = (plain(D::KIND), bytes.len());
    let definition = Versions(D::VERSION, D::upgrade).take(*version, bytes).filter(|_| bytes.len() < left);
    let definition =
        definition.ok_or_else(|| Refusal::malformed(format_args!("a {kind} does not decode")))?;
    let name = definition.name();
    visit(&definition).map_err(|fault| fault.of(name.id()).within(format_args!("{kind} {}", name.quoted())))
}

fn each<D: Definition>(mut written: Written<'_>, mut visit: impl FnMut(&D) -> Outcome) -> Outcome {
    while !written.0.is_empty() {
        next(&mut written, &mut visit)?;
    }
    Ok(())
}

impl DefinitionKind {
    pub(crate) fn of<D: Definition>(mechanic: usize) -> DefinitionKind {
        DefinitionKind {
            name: D::KIND,
            shown: D::KIND,
            version: D::VERSION,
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
            publish: |tx, written, defined| {
                next(written, |new: &D| {
                    let id = new.name().id();
                    if D::OWNS_ID && !(tx.formers.is_some() && tx.exists(id) && !new.is_played(tx)) {
                        tx.claim(new.name())?;
                    }
                    new.publish(tx, defined).map(|()| id)
                })
            },
            fate: |tx, written| next(written, |new: &D| Ok((new.name().clone(), revise::fate(tx, new)?))),
            amend: |tx, written| next(written, |new: &D| Ok(new.amend(tx)?.then(|| new.name().clone()))),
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
    /// By kind and version.
    lists: BTreeMap<(&'static str, u32), List>,
}

impl Records {
    /// No definitions.
    pub fn new() -> Records {
        Records::default()
    }

    /// Adds a definition.
    pub fn push<D: Definition>(&mut self, definition: D) {
        let list = self.lists.entry((D::KIND, D::VERSION)).or_default();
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
    /// The units that came with them.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "codec::trailing")]
    pub units: Units,
}

impl Event for Defined {
    const NAME: &'static str = "defined";

    fn account(&self, balance: &mut Balance) {
        balance.made.people += self.people;
        balance.made.goods.add_all(&self.goods);
        balance.made.units.add_all(&self.units);
    }
}

/// By the stored name of each kind, its definitions end to end in order of id.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Define(BTreeMap<String, Vec<u8>>);

impl From<Records> for Define {
    fn from(records: Records) -> Define {
        let sorted = |((kind, version), List { mut entries, bytes })| {
            entries.sort_unstable_by_key(|(id, range)| (*id, &bytes[range.clone()]));
            let mut joined = Vec::with_capacity(bytes.len());
            entries.into_iter().for_each(|(_, range)| joined.extend_from_slice(&bytes[range]));
            (stored_name(kind, version).into_owned(), joined)
        };
        Define(records.lists.into_iter().map(sorted).collect())
    }
}

impl Define {
    /// The mechanics whose definitions it holds.
    pub(crate) fn owners(&self, mechanics: &Mechanics) -> Vec<usize> {
        self.lists(mechanics).map(|(kind, _)| kind.mechanic).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub(super) async fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        publish_all(tx, self.lists(tx.mechanics).collect(), false).await
    }

    pub(super) fn lists<'a>(
        &'a self,
        mechanics: &'a Mechanics,
    ) -> impl Iterator<Item = (&'a DefinitionKind, Written<'a>)> {
        let versions =
            mechanics.0.definitions.iter().flat_map(|kind| (1..=kind.version).map(move |it| (kind, it)));
        versions.filter_map(|(kind, version)| {
            Some((kind, (&self.0.get(&*stored_name(kind.name, version))?[..], version)))
        })
    }
}

impl Action for Define {
    const NAME: &'static str = "define";

    fn check(&self, mechanics: &Mechanics) -> Outcome {
        let known = |name: &str| {
            self.lists(mechanics).any(|(kind, (_, version))| stored_name(kind.name, version) == name)
        };
        if let Some(name) = self.0.keys().find(|name| !known(name)) {
            return Err(unregistered("kind of record", name));
        }
        self.lists(mechanics).try_for_each(|(kind, bytes)| (kind.check)(bytes))
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        at_once(self.run(tx))
    }

    fn describe(&self, mechanics: &Mechanics) -> Value {
        Value::Fields(
            self.lists(mechanics).map(|(kind, bytes)| (kind.shown, (kind.describe)(bytes))).collect(),
        )
    }
}

/// Writes a batch, validates it, records `defined` and runs the hooks. One that `replaces` is a revision's.
pub(super) async fn publish_all(
    tx: &mut Transaction<'_>,
    lists: Vec<(&DefinitionKind, Written<'_>)>,
    replaces: bool,
) -> Outcome {
    let (start, fact, mut strides, mut all) =
        (tx.savepoint(), tx.next_fact(), Strides::default(), Vec::new());
    for (kind, mut written) in lists {
        let (mut batch, mut ids) = (Batch::begin(tx), Vec::new());
        while !written.0.is_empty() {
            batch.step(tx);
            tx.formers = replaces.then(Vec::new);
            let id = (kind.publish)(tx, &mut written, fact);
            tx.formers = None;
            ids.push(id?);
            strides.step().await;
        }
        all.push((kind, ids));
    }
    let [before, after] = tx.audit(&start).await?;
    let gains = |before: &Goods, after: &Goods| {
        let only_adds = before.iter().all(|(id, count)| count <= after.get(id));
        only_adds.then(|| after.iter().map(|(id, count)| (id, count - before.get(id))).collect())
    };
    let people = after.people.checked_sub(before.people);
    let (Some(people), Some(goods), Some(units)) =
        (people, gains(&before.goods, &after.goods), gains(&before.units, &after.units))
    else {
        return Err(Refusal::new("not_conserved", "a definition may not take people or goods away"));
    };
    let records = all.iter().filter(|(kind, _)| kind.owns_id).map(|(_, ids)| ids.len() as u64).sum();
    let recorded = tx.record(Id::WORLD, None, &Defined { records, people, goods, units })?;
    require!(recorded == fact, "fact_collision", "fact {fact} was taken while the batch was being written");
    for (kind, ids) in all {
        for id in ids {
            let named = |fault: Refusal, tx: &Transaction<'_>| {
                fault.of(id).within(format_args!("{} {}", kind.shown, tx.quoted(id)))
            };
            kind.published.iter().try_for_each(|hook| hook(tx, id)).map_err(|fault| named(fault, tx))?;
            strides.step().await;
        }
    }
    Ok(())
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
