//! Bringing a played world up to a new version of its content.
//!
//! Each definition is tried, to learn whether it is new, changed or as it was. Every mechanic then sees each of its records
//! while the old forms still hold, and says what must follow once the new ones do.

use alloc::{boxed::Box, collections::BTreeSet, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};

use super::{
    base::Set,
    define::{Define, DefinitionKind, Written, publish_all},
    draft::{Strides, at_once, pause},
    names::plain,
    transaction::Batch,
};
use crate::{
    Command, Id, Mechanics, Name, Records, Refusal, Settings, State, Value, World, codec,
    mechanic::{Action, Definition, Event, Outcome, Record, Transaction},
    require,
};

type Sequel = Box<dyn FnOnce(&mut Transaction<'_>) -> Outcome + Send>;

/// A `revise` that is about to replace definitions, as a [mechanic sees it](super::registry::Registrar::on_revise).
pub struct Revision {
    changed: BTreeSet<(&'static str, Id)>,
    /// The record that is being shown.
    record: Id,
    sequels: Vec<(Id, Sequel)>,
}

impl fmt::Debug for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Revision").field("changed", &self.changed).finish_non_exhaustive()
    }
}

impl Revision {
    /// Whether it changes this definition, or adds it.
    pub fn changes<D: Definition>(&self, id: Id) -> bool {
        self.changed.contains(&(D::KIND, id))
    }

    /// Whether it changes or adds any of this kind.
    pub fn changes_any<D: Definition>(&self) -> bool {
        self.changed.range((D::KIND, Id(0))..=(D::KIND, Id(u64::MAX))).next().is_some()
    }

    /// Has something done once the new definitions are in place. If that is refused, so is the revision.
    pub fn afterwards(&mut self, work: impl FnOnce(&mut Transaction<'_>) -> Outcome + Send + 'static) {
        self.sequels.push((self.record, Box::new(work)));
    }
}

/// A record that a definition has made way for its own, as it was.
#[derive(Debug)]
pub(crate) struct Former {
    id: Id,
    bytes: Vec<u8>,
    encode: fn(&State, Id) -> Vec<u8>,
}

impl Transaction<'_> {
    /// Makes way for a record of a [definition](Definition::publish). If there is one already, a `define` is refused with
    /// "`what` is defined already", and a `revise` takes it away.
    pub fn vacate<R: Record>(&mut self, id: Id, what: &str) -> Outcome {
        let encode =
            |state: &State, id| state.get::<R>(id).map_or(Vec::new(), |it| codec::to_bytes(&(0, it)));
        let Some(formers) = &mut self.formers else {
            require!(self.get::<R>(id).is_none(), "duplicate_id", "{what} is defined already");
            return Ok(());
        };
        formers.push(Former { id, bytes: encode(self.state, id), encode });
        self.remove::<R>(id);
        Ok(())
    }
}

/// What a revision does with a definition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// The world has its record, or has had it.
    Played,
    Same,
    /// A new record.
    Record,
    /// Something of a new record, such as the polity that it serves.
    Part,
    Added,
    Changed,
}

/// Tries a definition, and changes nothing.
pub(super) fn fate<D: Definition>(tx: &mut Transaction<'_>, new: &D) -> Result<Fate, Refusal> {
    let id = new.name().id();
    let owner = tx.family_of(id).filter(|_| D::OWNS_ID).and_then(|family| family.rsplit('.').next());
    if let Some(other) =
        owner.filter(|&it| it != plain(D::KIND) && tx.mechanics.definitions().any(|kind| kind.0 == it))
    {
        return Err(Refusal::new("duplicate_id", format_args!("the world has a {other} with that id")));
    }
    if new.is_played(tx) {
        return Ok(Fate::Played);
    } else if D::OWNS_ID && !tx.exists(id) {
        return Ok(Fate::Record);
    }
    let (start, capped, defined) = (tx.savepoint(), tx.capped.take(), tx.next_fact());
    tx.formers = Some(Vec::new());
    let (outcome, formers) = (new.publish(tx, defined), tx.formers.take().unwrap_or_default());
    let is_same = outcome.is_ok() && formers.iter().all(|it| (it.encode)(tx, it.id) == it.bytes);
    tx.roll_back(&start);
    tx.capped = capped;
    // One that is refused may only lack what the revision will have added by its turn.
    Ok(match outcome {
        _ if formers.iter().any(|it| !it.bytes.is_empty()) => {
            if is_same {
                Fate::Same
            } else {
                Fate::Changed
            }
        }
        Err(refusal) if refusal.code() == "duplicate_id" => Fate::Played,
        Err(_) if formers.is_empty() => Fate::Part,
        _ => Fate::Added,
    })
}

/// One thing that a revision adds or changes. It prints as `added force "guards"`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Amendment {
    /// Its kind as a scenario has it, or `setting`.
    pub kind: &'static str,
    /// Its id or key.
    pub id: Name,
    /// Whether it is new.
    pub added: bool,
}

impl fmt::Display for Amendment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", if self.added { "added" } else { "changed" }, self.kind, self.id.quoted())
    }
}

/// A `revise` has added or changed something other than a setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revised {
    /// How many records and definitions are new.
    pub added: u64,
    /// How many have a new form.
    pub changed: u64,
}

impl Event for Revised {
    const NAME: &'static str = "ff_revised";
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Revise {
    pub(super) settings: Set,
    pub(super) content: Define,
}

/// Definitions of one kind end to end, with their version.
type List<'a> = (&'a DefinitionKind, Vec<u8>, u32);

impl Revise {
    pub(super) async fn run(&self, tx: &mut Transaction<'_>) -> Result<Vec<Amendment>, Refusal> {
        let (start, mechanics, mut strides) = (tx.savepoint(), tx.mechanics, Strides::default());
        let settings = self.settings.change(tx, true)?;
        let (mut list, mut revision) =
            (Vec::new(), Revision { changed: BTreeSet::new(), record: Id::WORLD, sequels: Vec::new() });
        let (mut fresh, mut played) = (Vec::<List>::new(), Vec::<List>::new());
        for (kind, mut written) in self.content.lists(mechanics) {
            let [mut of_fresh, mut of_played] = [Vec::new(), Vec::new()];
            while let bytes @ [_, ..] = written.0 {
                let (id, fate) = (kind.fate)(tx, &mut written)?;
                let bytes = &bytes[..bytes.len() - written.0.len()];
                match fate {
                    Fate::Same => {}
                    Fate::Played => of_played.extend(bytes),
                    _ => of_fresh.extend(bytes),
                }
                if matches!(fate, Fate::Added | Fate::Changed) {
                    let is_first = revision.changed.insert((kind.name, id.id()));
                    require!(is_first, "duplicate_id", "{} {} is given twice", kind.shown, id.quoted());
                }
                if matches!(fate, Fate::Record | Fate::Added | Fate::Changed) {
                    list.push(Amendment { kind: kind.shown, id, added: fate != Fate::Changed });
                }
                strides.step().await;
            }
            fresh.extend((!of_fresh.is_empty()).then_some((kind, of_fresh, written.1)));
            played.push((kind, of_played, written.1));
        }

        let mut batch = Batch::begin(tx);
        for &(family, show) in if revision.changed.is_empty() { &[][..] } else { &mechanics.0.revisers } {
            let mut next = Some(Id(0));
            while let Some(id) = next.and_then(|from| tx.tables.0[family].ids_from(from).next()) {
                (revision.record, next) = (id, id.0.checked_add(1).map(Id));
                show(tx, &mut revision, id).map_err(|refusal| in_the_way(tx, id, refusal))?;
                batch.step(tx);
                strides.step().await;
            }
        }
        if !fresh.is_empty() {
            let lists = fresh.iter().map(|(kind, bytes, version)| (*kind, (&bytes[..], *version))).collect();
            publish_all(tx, lists, true).await?;
        }
        let mut batch = Batch::begin(tx);
        for (id, sequel) in revision.sequels {
            sequel(tx).map_err(|refusal| in_the_way(tx, id, refusal))?;
            batch.step(tx);
            // One may find a way by road.
            pause().await;
        }
        for (kind, bytes, version) in &played {
            let mut written: Written = (bytes, *version);
            while !written.0.is_empty() {
                let amended = (kind.amend)(tx, &mut written)?;
                list.extend(amended.map(|id| Amendment { kind: kind.shown, id, added: false }));
                strides.step().await;
            }
        }
        if !(list.is_empty() && fresh.is_empty()) {
            let added = list.iter().filter(|it| it.added).count() as u64;
            tx.record(Id::WORLD, None, &Revised { added, changed: list.len() as u64 - added })?;
            tx.audit(&start).await?;
        }
        // Indexes take a route or a kind to be what it was when they filed a force by it.
        tx.state.scratch.is_outdated |= !revision.changed.is_empty();
        let settings =
            settings.into_iter().map(|key| Amendment { kind: "setting", id: key.into(), added: false });
        Ok(settings.chain(list).collect())
    }
}

fn in_the_way(state: &State, id: Id, refusal: Refusal) -> Refusal {
    refusal.of(id).within(format_args!("{} stands in the way", state.quoted(id)))
}

impl Action for Revise {
    const NAME: &'static str = "ff_revise";

    fn check(&self, mechanics: &Mechanics) -> Outcome {
        self.settings.check(mechanics).and_then(|()| self.content.check(mechanics))
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        at_once(self.run(tx)).map(drop)
    }

    fn describe(&self, mechanics: &Mechanics) -> Value {
        Value::Fields(alloc::vec![
            ("settings", Value::of(&self.settings)),
            ("records", self.content.describe(mechanics))
        ])
    }
}

impl Command {
    /// Brings a played world up to a new version of its content, whole or not at all. Definitions take their new form and
    /// records with new ids are added. A setting changes unless a `set` has given it a value.
    ///
    /// ```
    /// use farfield_core::*;
    ///
    /// let content = |speed| Records::new().with(KindSpec::new("scout").speed(speed)).with(ForceSpec::new("eyes", "scout", 2).at([0.0, 0.0]));
    /// let mut world = World::new(1, Settings::default())?;
    /// world.submit(Command::define(content(2.0)))?;
    /// world.advance(Tick::from_mins(5), Budget::UNLIMITED);
    ///
    /// let patch = Command::revise(content(3.0), Settings::default());
    /// assert_eq!(world.would_revise(&patch)?[0].to_string(), "changed kind \"scout\"");
    /// world.submit(patch)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn revise(records: Records, settings: Settings) -> Command {
        Command::new(Revise { settings: Set(settings), content: records.into() })
    }

    /// The same with the records of a `define`, or with none.
    #[doc(hidden)]
    pub fn revision_of(define: Option<&Command>, settings: Settings) -> Command {
        let content = define.and_then(Command::action::<Define>).cloned();
        Command::new(Revise {
            settings: Set(settings),
            content: content.unwrap_or_else(|| Records::new().into()),
        })
    }

    /// This `set` or `revise` without its values for the keys of `held`, and how many those were. Any other is as it was.
    #[doc(hidden)]
    pub fn without_settings(self, held: &Settings) -> (Command, u64) {
        let (revise, set) = (self.action::<Revise>(), self.action::<Set>());
        let Some(Set(given)) = revise.map(|it| &it.settings).or(set) else { return (self, 0) };
        let (dropped, kept): (Vec<_>, Vec<_>) = given.iter().partition(|(key, _)| held.get(key).is_some());
        let settings =
            Set(kept.into_iter().fold(Settings::default(), |all, (key, value)| all.set(key, value)));
        let Command { action, .. } = match revise {
            Some(revise) => Command::new(Revise { settings, content: revise.content.clone() }),
            None => Command::new(settings),
        };
        (Command { action, ..self }, dropped.len() as u64)
    }
}

impl World {
    /// What a [`revise`](Command::revise) would add and change after the commands that are waiting for the next tick, or why
    /// it would be refused. It changes nothing.
    pub fn would_revise(&self, command: &Command) -> Result<Vec<Amendment>, Refusal> {
        let revise =
            command.action::<Revise>().ok_or_else(|| Refusal::malformed("it is no revise command"))?;
        command.check(self.mechanics())?;
        let mut state = self.state.clone();
        for earlier in self.pending_commands().take_while(|it| it.tick <= Some(self.next_tick())) {
            let mut tx = Transaction::begin(&mut state, self.mechanics(), earlier.layer(), None);
            _ = tx.attempt(|tx| earlier.action.run(tx));
            tx.commit();
        }
        let mut tx = Transaction::begin(&mut state, self.mechanics(), command.layer(), None);
        let outcome = at_once(revise.run(&mut tx));
        outcome.map_err(|refusal| Refusal::new(refusal.code(), tx.with_names(refusal.message())))
    }
}
