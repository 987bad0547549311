//! Save slots in one SQLite file, with generations to fall back on and a journal of commands.

mod archive;
mod background;
mod commit;
mod database;
mod error;
mod generation;
mod prune;
mod recover;
mod slot;

use std::{collections::BTreeMap, fmt, ops::ControlFlow, path::Path};

use commit::{Baseline, Content};
pub use database::is_store;
use error::Sql;
pub use error::StoreError;
use farfield_core::{Command, Mechanics, Tick, World};
use generation::{About, Stored};
use rusqlite::{Connection, Transaction, TransactionBehavior};
use slot::Slot;

use crate::{
    MAX_WORK, OpenError, Reader, Recorder, ReplayError, Rerun, WorldExt,
    envelope::{Envelope, Writer},
    journal::Journal,
    parts::{self, Source},
    past::Past,
    state,
};

/// What a commit did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Commit {
    /// The new generation. Numbers rise, and no two in a store are the same.
    pub generation: u64,
    /// Chunks of the present world that it had to encode.
    pub chunks_encoded: u64,
    /// Parts that it stored.
    pub parts_written: u64,
    /// Their size.
    pub bytes_written: u64,
    /// Parts that it shares with the generation before.
    pub parts_shared: u64,
    /// Facts that the world had dropped before any commit saw them, which the archive therefore
    /// lacks. Commit more often, or raise the setting `history_kb`.
    pub facts_missed: u64,
}

/// One commit to a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generation {
    /// Its number.
    pub number: u64,
    /// The tick of its world.
    pub tick: Tick,
    /// How many jobs that had run.
    pub jobs: u64,
    /// Whether it holds a recording.
    pub recorded: bool,
    /// The version of the rules that it was made under.
    pub rules: u32,
}

/// A slot's world, and what it took to get it back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Restored<H> {
    /// The world, in the form that the call gives it.
    pub world: H,
    /// The generation that it came from.
    pub generation: u64,
    /// How many commands it was then given from the journal.
    pub commands: u64,
    /// What was found damaged and passed over. Tell the player.
    pub damage: Vec<String>,
    /// Whether it has all that was acknowledged. It can be so in spite of damage, if the journal
    /// made up for it.
    pub complete: bool,
}

/// A world at one moment, to be committed later or on another thread.
#[derive(Clone, Debug)]
pub struct Snapshot {
    name: String,
    seen: Option<Slot>,
    world: World,
}

#[derive(Default)]
struct Known {
    /// The slot's row when this handle's world and the slot last agreed.
    seen: Option<Slot>,
    baseline: Option<Baseline>,
    /// How many commands the world's handlers had submitted by its last commit.
    answers: u64,
}

/// A handle on a store. Any number may be open at once, in any threads and processes.
///
/// A call that returns `Ok` is on disk. One that fails, or is cut off by a crash, is there whole or not at all.
///
/// ```
/// # use farfield_core::*;
/// use farfield_replay::store::Store;
/// # let path = std::env::temp_dir().join(format!("doc-{}.store", std::process::id()));
///
/// let mut world = World::new(7, Settings::default())?;
/// let mut store = Store::open(&path)?;
/// store.commit("autosave", &world)?;
/// store.submit("autosave", &mut world, [Command::observe("player", [0.0, 400.0])])?;
/// drop(store); // or a crash
///
/// let restored = Store::open(&path)?.load("autosave", Mechanics::standard())?;
/// assert_eq!(restored.world.pending_commands().count(), 1);
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Store {
    db: Connection,
    known: BTreeMap<String, Known>,
    background: background::Background,
    max_work: u64,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("path", &self.db.path()).finish_non_exhaustive()
    }
}

fn begin_writing(db: &mut Connection) -> Result<Transaction<'_>, OpenError> {
    db.transaction_with_behavior(TransactionBehavior::Immediate).sql()
}

impl Store {
    /// Opens a store, or makes one where there is no file. Any other file is refused and left alone.
    /// A store that is write-protected opens as by [`open_to_read`](Store::open_to_read).
    pub fn open(path: impl AsRef<Path>) -> Result<Store, StoreError> {
        database::open(path.as_ref()).map(Store::over)
    }

    /// Opens a store that exists, only to read it. If it or its folder is read-only, no file is made or changed.
    pub fn open_to_read(path: impl AsRef<Path>) -> Result<Store, StoreError> {
        database::open_to_read(path.as_ref()).map(Store::over)
    }

    fn over(db: Connection) -> Store {
        Store { db, known: BTreeMap::new(), background: Default::default(), max_work: MAX_WORK }
    }

    /// Limits the work of running a world on through a slot's journal, in place of [`MAX_WORK`].
    /// Past it, [`export_generation`](Store::export_generation) still gives what was committed.
    #[must_use]
    pub fn max_work(self, max_work: u64) -> Store {
        Store { max_work, ..self }
    }

    /// The names of its slots, the one last committed to first.
    pub fn slots(&self) -> Result<Vec<String>, StoreError> {
        let query =
            "SELECT name FROM slot ORDER BY (SELECT max(id) FROM generation WHERE slot = slot.id) DESC";
        let mut query = self.db.prepare_cached(query).sql()?;
        Ok(query.query_map([], |row| row.get(0)).and_then(Iterator::collect).sql()?)
    }

    /// A slot's generations, newest first. One whose description is damaged is left out.
    pub fn generations(&mut self, slot: &str) -> Result<Vec<Generation>, StoreError> {
        self.settle();
        let (tx, mut list) = (self.db.transaction().sql()?, Vec::new());
        for number in Slot::named(&tx, slot)?.generations(&tx)? {
            let About { now: tick, jobs, recorded, rules, .. } = match About::read(&tx, number) {
                Err(OpenError::Damaged(_)) => continue,
                about => about?,
            };
            list.push(Generation { number: number as u64, tick, jobs, recorded, rules });
        }
        Ok(list)
    }

    /// Makes a world, with any recording, the latest generation of a slot, which need not exist yet.
    ///
    /// The handle keeps a snapshot of what it last committed or loaded, and encodes only the chunks
    /// that may differ from that. Generations beyond those that the store [`keeps`](Store::keeps) are dropped.
    pub fn commit(&mut self, slot: &str, world: &World) -> Result<Commit, StoreError> {
        self.write(slot, None, Content::Live(world))
    }

    /// A cheap copy of a world, which notes how far this handle's journal for the slot has got.
    /// Commands that are submitted while it is being written are still recovered.
    ///
    /// ```
    /// # use farfield_core::*;
    /// # use farfield_replay::store::Store;
    /// # let path = std::env::temp_dir().join(format!("doc-thread-{}.store", std::process::id()));
    /// # let world = World::new(7, Settings::default())?;
    /// let (store, mut writer) = (Store::open(&path)?, Store::open(&path)?);
    /// let snapshot = store.snapshot("autosave", &world);
    /// let saving = std::thread::spawn(move || writer.commit_snapshot(snapshot));
    /// // The game goes on.
    /// saving.join().expect("the thread does not panic")?;
    /// # drop(store);
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self, slot: &str, world: &World) -> Snapshot {
        let seen = self.known.get(slot).and_then(|known| known.seen);
        Snapshot { name: slot.into(), seen, world: world.clone() }
    }

    /// Commits a snapshot that any handle on this store took. It is refused if that handle had
    /// loaded or committed to the slot, and the slot has since been given something later.
    pub fn commit_snapshot(&mut self, snapshot: Snapshot) -> Result<Commit, StoreError> {
        self.write(&snapshot.name, snapshot.seen, Content::Live(&snapshot.world))
    }

    /// Commits what an envelope holds, once it has been validated.
    pub fn import(
        &mut self,
        slot: &str,
        envelope: &[u8],
        mechanics: Mechanics,
    ) -> Result<Commit, StoreError> {
        let source = Envelope::open(envelope)?;
        let world = state::read(&source, parts::Era::Present, mechanics)?;
        let commit = self.write(slot, None, Content::Imported(&world, &source))?;
        // Its chunks may have been cut by another writer's rule.
        self.known.entry(slot.into()).or_default().baseline = None;
        Ok(commit)
    }

    fn write(&mut self, name: &str, seen: Option<Slot>, content: Content<'_>) -> Result<Commit, StoreError> {
        self.settle();
        let tx = begin_writing(&mut self.db)?;
        let mut slot = Slot::find(&tx, name)?.map_or_else(|| Slot::create(&tx, name), Ok)?;
        if let Some(seen) = seen {
            let latest = slot.generations(&tx)?.first().and_then(|&number| About::read(&tx, number).ok());
            let (Content::Live(world) | Content::Imported(world, _)) = content;
            let overtaken = |latest: About| (latest.position, latest.horizon) > (seen.tip, world.horizon());
            if (seen.id, seen.line) != (slot.id, slot.line) || latest.is_some_and(overtaken) {
                return Err(StoreError::OutOfStep(name.into()));
            }
        } else {
            slot.line += 1;
        }
        let known = self.known.entry(name.into()).or_default();
        let position = seen.unwrap_or(slot).tip;
        let (commit, baseline) = commit::write(&tx, (slot, position), known.baseline.as_ref(), content)?;
        slot.latest = baseline.number;
        slot.update(&tx)?;
        tx.commit().sql()?;
        if let Content::Live(world) = content
            && let Some(past) = world.recording::<Past>()
        {
            past.journal.committed();
        }
        let (Content::Live(world) | Content::Imported(world, _)) = content;
        *known = Known {
            answers: world.answers().unwrap_or(0),
            seen: if seen.is_some() { known.seen } else { Some(slot) },
            baseline: Some(baseline),
        };
        // The commit stands whatever becomes of this, and the next one tries again.
        let _ = prune::keep_to_limit(&mut self.db, name);
        Ok(commit)
    }

    /// Submits commands to a world once they are in the slot's journal, and returns their ticks.
    /// All are taken or none. It waits for the disk once, so give it a frame's commands together.
    ///
    /// The world must be the one that this handle last committed to the slot or loaded from it. If its
    /// [handlers](World::on) have submitted anything since, which the journal lacks, it commits the whole world instead.
    pub fn submit(
        &mut self,
        slot: &str,
        world: &mut World,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<Vec<Tick>, StoreError> {
        self.settle();
        let commands: Vec<_> = commands.into_iter().collect();
        let known = self.known.get(slot);
        let is_behind = |answers| known.map(|it| it.answers) != Some(answers) || world.backlog() > 0;
        if world.answers().is_some_and(is_behind) {
            let seen = known.and_then(|it| it.seen);
            if seen != Some(Slot::named(&self.db, slot)?) {
                return Err(StoreError::OutOfStep(slot.into()));
            }
            let mut next = world.clone();
            let ticks = commands.into_iter().map(|command| next.submit(command)).collect::<Result<_, _>>()?;
            self.commit(slot, &next)?;
            *world = next;
            return Ok(ticks);
        }
        let (mut trial, mut journal) = (world.clone().unrecorded(), Journal::default());
        for command in &commands {
            let tick = trial.submit(command.clone())?;
            journal.push(trial.next_tick(), tick, command);
        }
        drop(trial);

        let tx = begin_writing(&mut self.db)?;
        let mut row = Slot::named(&tx, slot)?;
        let known = self.known.get_mut(slot).filter(|known| known.seen == Some(row));
        let known = known.ok_or_else(|| StoreError::OutOfStep(slot.into()))?;
        recover::append(&tx, &mut row, &journal)?;
        tx.commit().sql()?;
        known.seen = Some(row);
        commands.into_iter().map(|command| Ok(world.resubmit(command)?)).collect()
    }

    /// A slot's latest generation that is whole, run on through the commands in its journal.
    ///
    /// The facts of that run are there to be drained, unless they came to `max_undrained_facts`.
    /// After damage, commit before submitting.
    pub fn load(&mut self, slot: &str, mechanics: Mechanics) -> Result<Restored<World>, StoreError> {
        self.restore(slot, &mechanics, read_world)
    }

    /// [`load`](Store::load), going on with the slot's recording as [`WorldExt::resume`] does.
    /// Its journal stays on disk.
    pub fn resume(&mut self, slot: &str, mechanics: Mechanics) -> Result<Restored<Recorder>, StoreError> {
        let read = |source: &dyn Source, mechanics| Ok(Past::resume(source, mechanics, true)?.in_store());
        let Restored { world, generation, commands, damage, complete } =
            self.restore(slot, &mechanics, read)?;
        Ok(Restored { world: Recorder(world), generation, commands, damage, complete })
    }

    /// Opens a player's game as [`World::load`](WorldExt::load) does. With `record` it is [`resume`](Store::resume), but where
    /// that refuses a recording, this starts a new one.
    pub fn play(
        &mut self,
        slot: &str,
        mechanics: Mechanics,
        record: bool,
    ) -> Result<Restored<World>, StoreError> {
        let read =
            |source: &dyn Source, mechanics: Mechanics| match Past::resume(source, mechanics.clone(), true) {
                Err(ReplayError::OtherRules { .. } | ReplayError::OlderFamily(_)) => {
                    Ok(read_world(source, mechanics)?.recorded().in_store())
                }
                resumed => Ok(resumed?.in_store()),
            };
        self.restore(slot, &mechanics, if record { read } else { read_world })
    }

    fn restore(
        &mut self,
        name: &str,
        mechanics: &Mechanics,
        read: fn(&dyn Source, Mechanics) -> Result<World, ReplayError>,
    ) -> Result<Restored<World>, StoreError> {
        self.settle();
        let tx = self.db.transaction().sql()?;
        let slot = Slot::named(&tx, name)?;
        let (restored, baseline) = recover::restore(&tx, slot, (mechanics, self.max_work), read)?;
        let seen = restored.damage.is_empty().then_some(slot);
        self.known.insert(name.into(), Known { answers: 0, seen, baseline: Some(baseline) });
        Ok(restored)
    }

    /// What [`load`](Store::load) would give, as an envelope, with its recording if it has one.
    /// The archive stays behind, and so does a recording that this build cannot add the journal to.
    pub fn export(&mut self, slot: &str, mechanics: Mechanics) -> Result<Restored<Vec<u8>>, StoreError> {
        self.settle();
        let tx = self.db.transaction().sql()?;
        let slot = Slot::named(&tx, slot)?;
        let (restored, Baseline { number, .. }) =
            recover::restore(&tx, slot, (&mechanics, self.max_work), read_world)?;
        let (Restored { world, generation, commands, damage, complete }, stored) =
            (restored, Stored::open(&tx, slot, number)?);
        let world = if commands == 0 && damage.is_empty() {
            envelope_of(&stored)?
        } else if stored.about.recorded {
            let read = |source: &dyn Source, mechanics| Past::resume(source, mechanics, false);
            match recover::restore(&tx, slot, (&mechanics, self.max_work), read) {
                Err(error) if error.is_unsupported() => crate::save(&world),
                recorded => recorded?.0.world.save(),
            }
        } else {
            crate::save(&world)
        };
        Ok(Restored { world, generation, commands, damage, complete })
    }

    /// [`rerun_within`](crate::rerun_within) on a slot's recording, which stays as it is. The facts are
    /// compared with the archive's too, and the new recording is given the commands in the journal.
    pub fn rerun(
        &mut self,
        slot: &str,
        mechanics: Mechanics,
        mut progress: impl FnMut(&World, Tick) -> ControlFlow<()>,
    ) -> Result<Restored<Rerun>, StoreError> {
        self.settle();
        let (tx, max_work, mut made) = (self.db.transaction().sql()?, self.max_work, None);
        let read = |source: &dyn Source, mechanics| {
            Ok(made.insert(Rerun::of(source, mechanics, max_work, &mut progress)?).world.clone())
        };
        let (Restored { mut world, generation, commands, damage, complete }, _) =
            recover::restore(&tx, Slot::named(&tx, slot)?, (&mechanics, max_work), read)?;
        while world.next_fact().is_some() {}
        let world = Rerun { world, ..made.expect("what was restored has been read") };
        Ok(Restored { world, generation, commands, damage, complete })
    }

    /// One generation as an envelope, just as it was committed.
    pub fn export_generation(&mut self, slot: &str, generation: u64) -> Result<Vec<u8>, StoreError> {
        self.settle();
        let tx = self.db.transaction().sql()?;
        let slot = Slot::named(&tx, slot)?;
        let number = slot.generations(&tx)?.into_iter().find(|&number| number as u64 == generation);
        Ok(envelope_of(&Stored::open(&tx, slot, number.ok_or(StoreError::NoSuchGeneration(generation))?)?)?)
    }

    /// A lazy reader of a slot's latest generation and its archive. Later commits do not disturb it.
    pub fn reader(&mut self, slot: &str, mechanics: Mechanics) -> Result<Reader<'_>, StoreError> {
        self.settle();
        let view = self.db.unchecked_transaction().sql()?;
        let slot = Slot::named(&view, slot)?;
        let latest = slot.generations(&view)?.first().copied().ok_or(StoreError::NoSuchGeneration(1))?;
        let mut stored = Stored::open(&self.db, slot, latest)?;
        stored.view = Some(view);
        Ok(Reader::over(stored, mechanics))
    }
}

fn read_world(source: &dyn Source, mechanics: Mechanics) -> Result<World, ReplayError> {
    Ok(state::read_present(crate::Threads::ONE, source, mechanics)?)
}

fn envelope_of(stored: &Stored<'_>) -> Result<Vec<u8>, OpenError> {
    let mut writer = Writer::new();
    parts::copy(stored, &|_| true, &mut writer)?;
    Ok(writer.finish(stored.rules()))
}
