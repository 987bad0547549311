//! From saved parts to a world that has been validated.

use alloc::{boxed::Box, collections::VecDeque, sync::Arc, vec::Vec};
use core::{any::Any, cmp::Reverse, fmt};

use farfield_scheduler::{Phase, Tick};
use spin::Once;

use super::{
    Family, Row, Segment,
    head::{Head, SavedCommand, SavedLog},
};
use crate::{
    Command, Id, Layer, LoadError, Mechanics, Refusal, State, SubmitError, World, codec,
    kernel::{
        agenda::{Cursor, Planned},
        history::Log,
        settings::Caps,
        table::Role,
        transaction::Transaction,
        version::stored_name,
    },
    require,
};

impl State {
    /// Checks every reference and invariant, as loading does.
    pub fn validate(&self) -> Result<(), Refusal> {
        self.validate_records(&Alone)?;
        self.mechanics.0.mechanics.iter().try_for_each(|mechanic| (mechanic.validate)(self))
    }

    fn validate_records(&self, workers: &dyn Workers) -> Result<(), Refusal> {
        for table in self.tables.0.iter().filter(|table| table.len() > 0) {
            let shares = Family { table: &**table }.shares(workers.size_for(table.len()));
            let validate = |share: usize| table.validate(shares[share].clone(), self);
            let results: Vec<_> = shares.iter().map(|_| Once::new()).collect();
            workers.each(shares.len(), &|share| _ = results[share].call_once(|| validate(share)));
            // The first fault in order of id, whichever thread met its own first.
            for (share, result) in results.into_iter().enumerate() {
                let result = result.try_into_inner().unwrap_or_else(|| validate(share));
                result.map_err(|refusal| refusal.within(table.about().family))?;
            }
        }
        // The largest family is searched and never walked.
        let mut owners: Vec<_> =
            self.tables.0.iter().filter(|table| table.about().role == Role::Owner).collect();
        owners.sort_by_key(|table| Reverse(table.len()));
        for (rank, table) in owners.iter().enumerate().skip(1) {
            let shared =
                table.ids_from(Id(0)).find(|&id| owners[..rank].iter().any(|other| other.contains(id)));
            require!(
                shared.is_none(),
                "duplicate_id",
                "two records have the id {}",
                shared.unwrap_or(Id::WORLD)
            );
        }
        Ok(())
    }
}

/// Threads that a [`Loader`] may share its work among. No result depends on them.
pub trait Workers {
    /// How many threads are worth starting for so many records.
    fn size_for(&self, records: usize) -> usize;

    /// Calls `work` with each number below `count`, in any order and on any threads.
    fn each(&self, count: usize, work: &(dyn Fn(usize) + Sync));
}

struct Alone;

impl Workers for Alone {
    fn size_for(&self, _: usize) -> usize {
        1
    }

    fn each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(work);
    }
}

/// The records of one chunk, on their way to [`Loader::add`].
#[derive(Debug)]
pub struct Decoded {
    family: &'static str,
    records: Box<dyn Any + Send>,
    /// Its version and bytes, if that version is an earlier one.
    old: Option<(u32, Vec<u8>)>,
}

impl Mechanics {
    /// Decodes one chunk for a [`Loader`], on any thread.
    #[doc(hidden)]
    pub fn decode_chunk(&self, family: &str, version: u32, bytes: &[u8]) -> Result<Decoded, LoadError> {
        let table = &self.0.families[self.saved_family(family)?].empty;
        let old = (version < table.about().version).then(|| (version, bytes.to_vec()));
        Ok(Decoded { family: table.about().family, records: table.decode(version, bytes)?, old })
    }

    /// Decodes one chunk on its own.
    #[doc(hidden)]
    pub fn read_chunk(&self, family: &str, version: u32, bytes: &[u8]) -> Result<Vec<Row>, LoadError> {
        self.0.families[self.saved_family(family)?].empty.read(version, bytes)
    }

    /// What the keys of a registered family mean.
    #[doc(hidden)]
    pub fn role(&self, family: &str) -> Option<Role> {
        self.family(family).map(|position| self.0.families[position].empty.about().role)
    }

    /// The position of a mechanic that a head lists, and its name if it has been upgraded since.
    fn saved_mechanic(&self, saved: &str) -> Result<(usize, Option<&'static str>), LoadError> {
        for (position, known) in self.0.mechanics.iter().enumerate() {
            if let Some(version) =
                (1..=known.version).find(|&version| stored_name(known.name, version) == saved)
            {
                return Ok((position, (version < known.version).then_some(known.name)));
            }
        }
        let name = saved.rsplit_once('@').map_or(saved, |(name, _)| name);
        Err(match self.0.mechanics.iter().any(|known| known.name == name) {
            true => LoadError::Unregistered(alloc::format!("it needs {saved:?}")),
            false => LoadError::MissingMechanic(name.into()),
        })
    }

    fn saved_family(&self, family: &str) -> Result<usize, LoadError> {
        self.family(family).ok_or_else(|| match family.split_once('.') {
            Some((mechanic, _)) if self.mechanic(codec::code(mechanic)).is_none() => {
                LoadError::MissingMechanic(mechanic.into())
            }
            _ => LoadError::UnknownFamily(family.into()),
        })
    }
}

/// Gathers saved parts, and gives a world only once all of them have been validated.
pub struct Loader {
    head: Head,
    state: State,
    sealed: [VecDeque<Arc<Segment>>; 2],
    /// The chunks of earlier versions, each with its family's position.
    old: Vec<(usize, (u32, Vec<u8>))>,
    upgraded: Option<&'static str>,
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("state", &self.state).finish_non_exhaustive()
    }
}

impl Loader {
    /// Starts from the bytes of [`World::head`].
    pub fn new(mechanics: Mechanics, head: &[u8]) -> Result<Loader, LoadError> {
        let head =
            codec::decode_canonical::<Head>(head).filter(|head| head.mechanics.is_sorted_by(|a, b| a < b));
        let head = head.ok_or_else(|| LoadError::damaged("the head of the save does not decode"))?;
        let mut state = State::empty(mechanics, head.seed);
        let mut upgraded = None;
        for name in &head.mechanics {
            let (position, older) = state.mechanics.saved_mechanic(name)?;
            upgraded = upgraded.or(older);
            state.tally.uses(position);
        }
        (state.cursor, state.tally.spawned) = (head.cursor, head.spawned);
        Ok(Loader { head, state, sealed: Default::default(), old: Vec::new(), upgraded })
    }

    /// The tick of the saved world's cursor.
    pub fn now(&self) -> Tick {
        self.state.now()
    }

    /// The facts of each layer since its last sealed segment.
    pub fn open_segments(&self) -> Result<[Segment; 2], LoadError> {
        let open = |layer: Layer| {
            let segment = Segment::decode(&self.head.logs[layer as usize].open, &self.state.mechanics)?;
            (segment.layer() == layer)
                .then_some(segment)
                .ok_or_else(|| LoadError::damaged("the layers are mixed up"))
        };
        Ok([open(Layer::World)?, open(Layer::Presence)?])
    }

    /// Adds a chunk. Each family's must come in order.
    pub fn chunk(&mut self, family: &str, version: u32, bytes: &[u8]) -> Result<(), LoadError> {
        self.add(self.state.mechanics.decode_chunk(family, version, bytes)?)
    }

    /// The same for a chunk that has been decoded already.
    pub fn add(&mut self, Decoded { family, records, old }: Decoded) -> Result<(), LoadError> {
        let position = self.state.mechanics.saved_family(family)?;
        self.old.extend(old.map(|old| (position, old)));
        self.state.filled.insert(codec::code(family));
        self.state.tables.0[position].load(records)
    }

    /// Adds a sealed segment, from the bytes of [`Segment::encode`]. Each layer's must come in order.
    pub fn segment(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        let segment = Segment::decode(bytes, &self.state.mechanics)?;
        self.sealed[segment.layer() as usize].push_back(Arc::new(segment));
        Ok(())
    }

    /// Validates the whole and builds its indexes.
    pub fn finish(self) -> Result<World, LoadError> {
        self.finish_with(&Alone)
    }

    /// The same, with the records validated by these workers.
    pub fn finish_with(mut self, workers: &dyn Workers) -> Result<World, LoadError> {
        for (layer, open) in self.open_segments()?.into_iter().enumerate() {
            let SavedLog { chain, unread, .. } = self.head.logs[layer];
            let log = Log::join(core::mem::take(&mut self.sealed[layer]), open, chain, unread);
            let log = log.filter(|log| *log.open.ticks().end() <= self.state.now());
            self.state.logs[layer] = log.ok_or_else(|| LoadError::damaged("the history has a gap"))?;
        }
        if self.upgraded.is_some() {
            self.state.upgrade_jobs::<false>().and_then(|()| self.state.upgrade_jobs::<true>())?;
            self.head.plan.iter_mut().try_for_each(|job| job.payload.upgrade(&self.state.mechanics))?;
        }
        let mut world = World { upgraded: self.upgraded, ..Loader::publish(self.head, self.state, workers)? };
        if !self.old.is_empty() {
            // In the order of registration, so that a mechanic finds those that it builds on finished.
            self.old.sort_by_key(|(position, _)| *position);
            self.old
                .iter()
                .try_for_each(|(position, old)| Loader::finish_upgrade(&mut world, *position, old))?;
            world.validate()?;
        }
        Ok(world)
    }

    fn finish_upgrade(
        world: &mut World,
        family: usize,
        (version, chunk): &(u32, Vec<u8>),
    ) -> Result<(), Refusal> {
        // A world that stands at one of its caps must open too.
        let caps = core::mem::replace(&mut world.state.caps, Caps::LIFTED);
        let marks = world.logs.each_ref().map(|log| log.open.mark());
        let mut tx = Transaction::begin(&mut world.state, &world.mechanics, Layer::World, None);
        world.mechanics.0.families[family].empty.after_upgrade(&mut tx, *version, chunk)?;
        tx.state.logs.iter_mut().zip(marks).for_each(|(log, mark)| log.open.undo_to(mark));
        tx.state.caps = caps;
        tx.commit();
        Ok(())
    }

    fn publish(head: Head, mut state: State, workers: &dyn Workers) -> Result<World, Refusal> {
        let cursor = head.cursor;
        let clock = head
            .horizon
            .map_or(cursor == Cursor::START, |horizon| cursor.tick <= horizon && horizon <= Tick::MAX);
        require!(clock, "malformed", "the cursor is beyond the horizon");
        let ahead =
            |job: &Planned| job.phase > Phase::COMMAND && cursor.is_before(cursor.tick, job.phase, job.id);
        let planned = head.plan.iter().all(ahead) && head.plan.is_sorted_by_key(|job| (job.phase, job.id));
        require!(
            planned && (head.plan.is_empty() || head.horizon.is_some()),
            "malformed",
            "jobs are out of order"
        );
        head.plan.iter().try_for_each(|job| job.payload.validate(&state))?;

        // Each force looks for its route, so it pays to remember where those are.
        state.subject = Some(Id::WORLD);
        state.validate_records(workers)?;
        state.requeue::<false>()?;
        state.requeue::<true>()?;
        state.reindex(u128::MAX);
        state.mechanics.0.mechanics.iter().try_for_each(|mechanic| (mechanic.validate)(&state))?;
        state.subject = None;

        let mut world = World::around(state);
        (world.horizon, world.jobs_run) = (head.horizon, head.jobs_run);
        world.plan = head.plan.into_iter().rev().collect();
        let in_order = head.commands.is_sorted_by_key(|command| (command.tick, command.source));
        for SavedCommand { tick, source, tag, name, action } in head.commands {
            let ahead = cursor.is_before(tick, Phase::COMMAND, Id(source.into()));
            require!(ahead && in_order, "malformed", "commands are out of order");
            let command = Command { source, tag, ..Command::decode(&name, &action, &world.mechanics)? };
            world.enqueue(tick, command).map_err(|error| match error {
                SubmitError::Malformed(refusal) => refusal,
                other => Refusal::malformed(other),
            })?;
        }
        Ok(world)
    }
}
