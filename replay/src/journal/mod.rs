//! The commands of a recording, in the order of submission, in blocks that each decode alone.

mod block;
mod coder;
mod first_form;
mod form;
mod tracks;
mod words;

use std::sync::Arc;

use block::Block;
use farfield_core::{Command, Mechanics, Tick};

use crate::{
    OpenError,
    parts::{Entry, Era, Kind, Part, Section, Sink, Source},
};

/// A command as it was submitted.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    /// The first tick beyond the horizon at the time. A replay submits it at the same point, and so
    /// never holds more pending commands than the live run did.
    pub(crate) next_tick: Tick,
    /// Stamped with its tick.
    pub(crate) command: Command,
}

/// All of a command but its action.
struct Stamp<'a> {
    name: &'a str,
    source: u32,
    next_tick: Tick,
    tick: Tick,
    tag: Option<u64>,
    /// Whether its block ends with it.
    is_last: bool,
}

fn undecodable() -> OpenError {
    OpenError::damaged("the journal does not decode")
}

/// A journal that is being written. A clone shares its finished blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    sealed: Arc<Vec<Arc<Block>>>,
    /// Whether finished blocks leave memory once a store has them.
    pub(crate) in_store: bool,
    open: Option<Arc<form::Writer>>,
    /// The next tick of its last command.
    pub(crate) latest: Tick,
}

impl Journal {
    /// Goes on with a saved journal, whose last block is written again as far as it went.
    pub(crate) fn resume(
        source: &dyn Source,
        in_store: bool,
        mechanics: &Mechanics,
    ) -> Result<Journal, OpenError> {
        let (mut sealed, mut last) = (Vec::new(), None::<Part>);
        source.each(&|section| section.kind == Kind::Journal, &mut |_, entry, bytes| {
            let before = last.replace(Part { entry: *entry, bytes: bytes.into() });
            sealed.extend(before.map(|it| Block::new(it.entry, (!in_store).then_some(it.bytes))));
            Ok(())
        })?;
        let mut journal = Journal { sealed: sealed.into(), ..Journal::default() };
        let mut commands = Submissions::new(last.into_iter().collect(), mechanics.clone());
        while let Some(Submission { next_tick, command }) = commands.take()? {
            journal.push(next_tick, command.tick().unwrap_or(next_tick), &command);
        }
        Ok(journal)
    }

    pub(crate) fn push(&mut self, next_tick: Tick, tick: Tick, command: &Command) {
        let open = Arc::make_mut(self.open.get_or_insert_default());
        open.push(next_tick, tick, command);
        self.latest = next_tick;
        if open.is_full() {
            self.seal();
        }
    }

    /// Ends the open block, and says how many blocks there then are.
    pub(crate) fn seal(&mut self) -> usize {
        if let Some(open) = self.open.take() {
            Arc::make_mut(&mut self.sealed).push(Block::held(Part::new(open.summary, &open.bytes())));
        }
        self.sealed.len()
    }

    /// About how many bytes it has from this block on.
    pub(crate) fn bytes_from(&self, block: usize) -> u64 {
        let open = self.open.as_ref().map_or(0, |open| open.len() as u64);
        self.sealed[block..].iter().map(|block| block.entry.length).sum::<u64>() + open
    }

    pub(crate) fn drop_first(&mut self, blocks: usize) {
        Arc::make_mut(&mut self.sealed).drain(..blocks);
    }

    pub(crate) fn write(&self, sink: &mut dyn Sink) {
        sink.section(Section::of(Era::Start, Kind::Journal));
        for block in self.sealed.iter() {
            match block.bytes() {
                Some(bytes) => sink.part(block.entry, &bytes),
                None => sink.stored_part(block.entry),
            }
        }
        if let Some((open, bytes)) = self.open.as_ref().map(|open| (open, open.bytes())) {
            sink.part(Entry::new(open.summary, &bytes), &bytes);
        }
    }
}

#[cfg(feature = "store")]
impl Journal {
    /// Its blocks become its own, so that a snapshot from before keeps its bytes.
    pub(crate) fn move_to_store(&mut self) {
        let own = self.sealed.iter().map(|block| Block::new(block.entry, block.bytes())).collect();
        (self.sealed, self.in_store) = (Arc::new(own), true);
    }

    /// Called once a store has every block.
    pub(crate) fn committed(&self) {
        self.sealed.iter().filter(|_| self.in_store).for_each(|block| block.release());
    }
}

pub(crate) fn read_blocks(source: &dyn Source) -> Result<Vec<Part>, OpenError> {
    let mut blocks = Vec::new();
    source.each(&|section| section.kind == Kind::Journal, &mut |_, entry, bytes| {
        blocks.push(Part { entry: *entry, bytes: bytes.into() });
        Ok(())
    })?;
    Ok(blocks)
}

#[derive(Clone, Debug)]
enum Reader {
    First(first_form::Reader),
    Second(Box<form::Reader>),
}

/// Reads the commands of blocks, one at a time.
#[derive(Clone, Debug)]
pub(crate) struct Submissions {
    blocks: Arc<[Part]>,
    mechanics: Mechanics,
    block: usize,
    reader: Option<Reader>,
    action: Vec<u8>,
}

impl Submissions {
    pub(crate) fn new(blocks: Arc<[Part]>, mechanics: Mechanics) -> Submissions {
        Submissions { blocks, mechanics, block: 0, reader: None, action: Vec::new() }
    }

    pub(crate) fn take(&mut self) -> Result<Option<Submission>, OpenError> {
        let Some(Part { bytes, .. }) = self.blocks.get(self.block) else { return Ok(None) };
        let reader = match (&mut self.reader, bytes.first()) {
            (Some(reader), _) => reader,
            (none, Some(&form::MARK)) => {
                none.insert(Reader::Second(form::Reader::new(bytes).ok_or_else(undecodable)?.into()))
            }
            (none, _) => none.insert(Reader::First(first_form::Reader::default())),
        };
        self.action.clear();
        let stamp = match reader {
            Reader::First(reader) => reader.take(bytes, &mut self.action),
            Reader::Second(reader) => reader.take(bytes, &mut self.action),
        };
        let Stamp { name, source, next_tick, tick, tag, is_last } =
            stamp.filter(|stamp| stamp.tick <= Tick::MAX).ok_or_else(undecodable)?;
        let command = Command::decode(name, &self.action, &self.mechanics)
            .map_err(|refusal| farfield_core::LoadError::from(refusal.within("in the journal")))?;
        let command = tag.into_iter().fold(command.at(tick).from_source(source), Command::tagged);
        if is_last {
            (self.block, self.reader) = (self.block + 1, None);
        }
        Ok(Some(Submission { next_tick, command }))
    }
}
