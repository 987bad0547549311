//! Writing and reading one block.

use std::{collections::HashMap, ops::Range};

use farfield_core::{Command, Tick, save::EntryKey};

use super::{
    Stamp,
    coder::{Coder, Decoder, Encoder, Numbers, Odds},
    tracks::Tracks,
    words,
};
use crate::{
    parts::Summary,
    varint::{self, unzigzag, zigzag},
};

/// No block of the first form starts with it.
pub(super) const MARK: u8 = 8;
/// A block gives at most this many bytes of commands for each byte of its own, and is padded until it does.
const MAX_EXPANSION: usize = 128;
/// A longer entry is stored as it is.
const MOST_BYTES: usize = 1 << 14;

/// One source's commands of one kind.
#[derive(Clone, Debug)]
struct Channel {
    name: Box<str>,
    source: u32,
    /// Those of its last command, and of its last entry.
    entries: u64,
    track: usize,
}

/// What comes before a command's entries.
#[derive(Default)]
struct Head {
    channel: u64,
    next_tick: u64,
    tick: u64,
    tag: Option<u64>,
    /// How many more entries it has than its channel's last command, in zigzag.
    more: u64,
}

/// What the writer and the reader of a block both know of the commands so far in it.
#[derive(Clone, Debug, Default)]
struct Model {
    channels: Vec<Channel>,
    next_tick: u64,
    tag: u64,
    /// The bytes of its actions, and one for each entry.
    expanded: usize,
    numbers: [Numbers; 5],
    tagged: Odds,
    verbatim: Odds,
    tracks: Tracks,
}

impl Model {
    fn head(&mut self, coder: &mut impl Coder, head: Head) -> Option<Head> {
        let [channel, step, later, tag, more] = &mut self.numbers;
        let channel = channel.code(coder, head.channel);
        self.next_tick =
            self.next_tick.checked_add(step.code(coder, head.next_tick.wrapping_sub(self.next_tick)))?;
        let tick = self.next_tick.checked_add(later.code(coder, head.tick - head.next_tick))?;
        let tag = coder.bit(&mut self.tagged, head.tag.is_some()).then(|| {
            let step = tag.code(coder, zigzag(head.tag.unwrap_or(0).wrapping_sub(self.tag)));
            self.tag = self.tag.wrapping_add(unzigzag(step));
            self.tag
        });
        Some(Head { channel, next_tick: self.next_tick, tick, tag, more: more.code(coder, head.more) })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Writer {
    model: Model,
    /// Its first and latest next ticks, and its number of commands.
    pub(super) summary: Summary,
    coder: Encoder,
    /// The names of channels, and entries that are stored as they are.
    plain: Vec<u8>,
    tracks: HashMap<(usize, EntryKey), usize>,
    // Buffers.
    action: Vec<u8>,
    entries: Vec<(EntryKey, usize)>,
    words: Vec<u64>,
}

impl Writer {
    pub(super) fn push(&mut self, next_tick: Tick, tick: Tick, command: &Command) {
        let Writer { model, summary, coder, plain, tracks, action, entries, words } = self;
        action.clear();
        entries.clear();
        command.encode_entries(action, entries);
        let (name, source) = (command.stored_name(), command.source());
        let known = model.channels.iter().position(|other| other.source == source && *other.name == *name);
        let at = known.unwrap_or(model.channels.len());
        if known.is_none() {
            varint::put_bytes(name.as_bytes(), plain);
            varint::put(source.into(), plain);
            model.channels.push(Channel { name: name.into(), source, entries: 1, track: 0 });
        }
        let more = zigzag((entries.len() as u64).wrapping_sub(model.channels[at].entries));
        model.head(
            coder,
            Head { channel: at as u64, next_tick: next_tick.0, tick: tick.0, tag: command.tag(), more },
        );
        let (channel, mut start) = (&mut model.channels[at], 0);
        channel.entries = entries.len() as u64;
        for &(key, end) in &*entries {
            let entry = &action[std::mem::replace(&mut start, end)..end];
            let mut bytes = if entry.len() <= MOST_BYTES { entry } else { &[] };
            words.clear();
            words.extend(std::iter::from_fn(|| words::take(&mut bytes)));
            let track = tracks.get(&(at, key)).copied().unwrap_or(model.tracks.len());
            if coder.bit(&mut model.verbatim, !model.tracks.has_room(track, words.len())) {
                varint::put_bytes(entry, plain);
                continue;
            }
            if track == model.tracks.len() {
                tracks.insert((at, key), track);
            }
            model.tracks.code(coder, [std::mem::replace(&mut channel.track, track), track], words);
        }
        model.expanded += action.len() + entries.len();
        summary.keys = [if summary.count == 0 { next_tick.0 } else { summary.keys[0] }, next_tick.0];
        summary.count += 1;
    }

    /// About the length of its bytes.
    pub(super) fn len(&self) -> usize {
        (self.plain.len() + self.coder.len()).max(self.model.expanded / MAX_EXPANSION)
    }

    /// Whether it should end here. Each track starts afresh in the next block, so one with many is longer.
    pub(super) fn is_full(&self) -> bool {
        self.len() >= (256 * self.tracks.len()).max(1 << 16)
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![MARK];
        varint::put(self.summary.count, &mut bytes);
        varint::put_bytes(&self.plain, &mut bytes);
        varint::put_bytes(&self.coder.bytes(), &mut bytes);
        bytes.resize(bytes.len().max(self.model.expanded.div_ceil(MAX_EXPANSION)), 0);
        bytes
    }
}

#[derive(Clone, Debug)]
pub(super) struct Reader {
    model: Model,
    coder: Decoder,
    /// What is left of the plain bytes, and of the commands.
    plain: Range<usize>,
    commands: u64,
    words: Vec<u64>,
}

impl Reader {
    pub(super) fn new(block: &[u8]) -> Option<Reader> {
        let mut input = block.get(1..)?;
        let (commands, plain) = (varint::take(&mut input)?, varint::take_bytes(&mut input)?);
        let end = block.len() - input.len();
        let coder = Decoder::new(varint::take_bytes(&mut input)?)?;
        let (model, plain) = (Model::default(), end - plain.len()..end);
        input.iter().all(|&padding| padding == 0).then_some(Reader {
            model,
            coder,
            plain,
            commands,
            words: Vec::new(),
        })
    }

    /// Reads the next command, and leaves its action in `action`.
    pub(super) fn take(&mut self, block: &[u8], action: &mut Vec<u8>) -> Option<Stamp<'_>> {
        let mut plain = block.get(self.plain.clone())?;
        let (model, coder, words) = (&mut self.model, &mut self.coder, &mut self.words);
        let Head { channel, next_tick, tick, tag, more } = model.head(coder, Head::default())?;
        if channel == model.channels.len() as u64 {
            let name = str::from_utf8(varint::take_bytes(&mut plain)?).ok()?.into();
            let source = u32::try_from(varint::take(&mut plain)?).ok()?;
            model.channels.push(Channel { name, source, entries: 1, track: 0 });
        }
        let channel = model.channels.get_mut(usize::try_from(channel).ok()?)?;
        channel.entries =
            Some(channel.entries.wrapping_add(unzigzag(more))).filter(|&entries| entries > 0)?;
        for _ in 0..channel.entries {
            let start = action.len();
            if coder.bit(&mut model.verbatim, false) {
                action.extend_from_slice(varint::take_bytes(&mut plain)?);
            } else {
                words.clear();
                channel.track = model.tracks.code(coder, [channel.track, 0], words)?;
                words.iter().try_for_each(|&word| words::put(word, action))?;
            }
            model.expanded += action.len() - start + 1;
            (model.expanded <= block.len().saturating_mul(MAX_EXPANSION)).then_some(())?;
        }
        (self.plain.start, self.commands) = (self.plain.end - plain.len(), self.commands.checked_sub(1)?);
        let (is_last, left) = (self.commands == 0, coder.left()? + plain.len());
        let (next_tick, tick) = (Tick(next_tick), Tick(tick));
        (!is_last || left == 0).then_some(Stamp {
            name: &channel.name,
            source: channel.source,
            next_tick,
            tick,
            tag,
            is_last,
        })
    }
}
