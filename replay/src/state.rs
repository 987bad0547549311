//! A world to parts, and back.

use std::ops::RangeInclusive;

use farfield_core::{
    Id, Layer, Mechanics, World,
    save::{Chunk, Family, Loader, Segment},
};

use crate::{
    OpenError, Threads,
    parts::{Entry, Era, Kind, Section, Sink, Source, Summary, Wanted},
};

pub(crate) const LAYERS: [Layer; 2] = [Layer::World, Layer::Presence];

const CHUNKS_A_TASK: usize = if cfg!(debug_assertions) { 2 } else { 16 };

pub(crate) fn write(world: &World, era: Era, sink: &mut dyn Sink) {
    write_on(Threads::ONE, world, era, sink);
}

fn each_chunk(family: Family<'_>, ids: &RangeInclusive<Id>, mut each: impl FnMut(Entry, &[u8])) {
    let (mut chunk, mut from) = (Chunk::default(), Some(*ids.start()));
    while from.is_some_and(|from| family.chunk(from, &mut chunk) && ids.contains(chunk.ids().start())) {
        each(chunk_entry(&chunk), chunk.bytes());
        from = chunk.next();
    }
}

pub(crate) fn write_on(threads: Threads, world: &World, era: Era, sink: &mut dyn Sink) {
    write_head(world, era, sink);
    for family in world.families() {
        sink.section(family_section(family, era));
        let shares = family.shares(threads.tasks_for(family.records()));
        if let [all] = &shares[..] {
            each_chunk(family, all, |entry, bytes| sink.part(entry, bytes));
            continue;
        }
        let encode = |share: usize| {
            let mut parts = Vec::new();
            each_chunk(family, &shares[share], |entry, bytes| parts.push((entry, bytes.to_vec())));
            parts
        };
        threads.in_order(shares.len(), encode, |parts| {
            parts.iter().for_each(|(entry, bytes)| sink.part(*entry, bytes));
            true
        });
    }
    for layer in LAYERS {
        sink.section(Section::of(era, Kind::history(layer)));
        segments(world, layer).for_each(|segment| write_segment(segment, sink));
    }
}

pub(crate) fn write_head(world: &World, era: Era, sink: &mut dyn Sink) {
    let head = world.head();
    sink.section(Section::of(era, Kind::Head));
    sink.part(Entry::new(Summary::default(), &head), &head);
}

pub(crate) fn family_section(family: Family<'_>, era: Era) -> Section {
    Section { era, kind: Kind::Records, name: family.name().into(), version: family.version() }
}

pub(crate) fn chunk_entry(chunk: &Chunk) -> Entry {
    let bits = chunk.locations().iter().map(|&location| Summary::location_bits(location));
    let extent = bits.fold([0; 2], |filter, bits| [filter[0] | bits[0], filter[1] | bits[1]]);
    let keys = [chunk.ids().start().0, chunk.ids().end().0];
    Entry::new(Summary { keys, count: chunk.records() as u64, extent }, chunk.bytes())
}

pub(crate) fn segments(world: &World, layer: Layer) -> impl Iterator<Item = &Segment> {
    world.history().segments().filter(move |segment| segment.layer() == layer)
}

pub(crate) fn write_segment(segment: &Segment, sink: &mut dyn Sink) {
    let (mut bytes, numbers, ticks) = (Vec::new(), segment.numbers(), segment.ticks());
    segment.encode(&mut bytes);
    let summary = Summary {
        keys: [numbers.start, numbers.end - 1],
        count: numbers.end - numbers.start,
        extent: [ticks.start().0, ticks.end().0],
    };
    sink.part(Entry::new(summary, &bytes), &bytes);
}

/// Gives a world only once every one of its parts has been validated.
pub(crate) fn read(source: &dyn Source, era: Era, mechanics: Mechanics) -> Result<World, OpenError> {
    read_on(Threads::ONE, source, era, mechanics)
}

fn read_on(
    threads: Threads,
    source: &dyn Source,
    era: Era,
    mechanics: Mechanics,
) -> Result<World, OpenError> {
    let mut loader = Loader::new(mechanics.clone(), &source.only(era, Kind::Head)?)?;
    let records = |section: &Section| section.era == era && section.kind == Kind::Records;
    for (position, section) in source.sections().iter().enumerate().filter(|(_, section)| records(section)) {
        let entries = source.entries(position, Wanted::All)?;
        let decode = |entry: &Entry, bytes: &[u8]| {
            entry.check(section, bytes)?;
            Ok::<_, OpenError>(mechanics.decode_chunk(&section.name, section.version, bytes)?)
        };
        let Some(whole) = source.whole().filter(|_| threads != Threads::ONE) else {
            for entry in &entries {
                loader.add(decode(entry, &source.fetch(entry)?)?)?;
            }
            continue;
        };
        let (batches, mut result) = (entries.chunks(CHUNKS_A_TASK).collect::<Vec<_>>(), Ok(()));
        let bytes = |entry: &Entry| &whole[entry.at as usize..][..entry.length as usize];
        let batch =
            |at: usize| batches[at].iter().map(|entry| decode(entry, bytes(entry))).collect::<Vec<_>>();
        threads.in_order(batches.len(), batch, |chunks| {
            result = chunks.into_iter().try_for_each(|chunk| Ok::<_, OpenError>(loader.add(chunk?)?));
            result.is_ok()
        });
        result?;
    }
    let history = |section: &Section| {
        section.era == era && matches!(section.kind, Kind::WorldHistory | Kind::PresenceHistory)
    };
    source.each(&history, &mut |_, _, bytes| Ok(loader.segment(bytes)?))?;
    Ok(loader.finish_with(&threads)?)
}

/// The present state, once the hashes of any recording beside it have been checked too.
pub(crate) fn read_present(
    threads: Threads,
    source: &dyn Source,
    mechanics: Mechanics,
) -> Result<World, OpenError> {
    source.each(&|section| section.era == Era::Start, &mut |_, _, _| Ok(()))?;
    read_on(threads, source, Era::Present, mechanics)
}
