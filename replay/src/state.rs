//! A world to parts, and back.

use farfield_core::{
    Id, Layer, Mechanics, World,
    save::{Chunk, Family, Loader, Segment},
};

use crate::{
    OpenError,
    parts::{Entry, Era, Kind, Section, Sink, Source, Summary},
};

pub(crate) const LAYERS: [Layer; 2] = [Layer::World, Layer::Presence];

pub(crate) fn write(world: &World, era: Era, sink: &mut dyn Sink) {
    write_head(world, era, sink);
    let mut chunk = Chunk::default();
    for family in world.families() {
        sink.section(family_section(family, era));
        let mut from = Some(Id(0));
        while from.is_some_and(|from| family.chunk(from, &mut chunk)) {
            sink.part(chunk_entry(&chunk), chunk.bytes());
            from = chunk.next();
        }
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
    let mut loader = Loader::new(mechanics, &source.only(era, Kind::Head)?)?;
    let of_the_world = |section: &Section| {
        section.era == era
            && matches!(section.kind, Kind::Records | Kind::WorldHistory | Kind::PresenceHistory)
    };
    source.each(&of_the_world, &mut |section, _, bytes| match section.kind {
        Kind::Records => Ok(loader.chunk(&section.name, section.version, bytes)?),
        _ => Ok(loader.segment(bytes)?),
    })?;
    Ok(loader.finish()?)
}

/// The present state, once the hashes of any recording beside it have been checked too.
pub(crate) fn read_present(source: &dyn Source, mechanics: Mechanics) -> Result<World, OpenError> {
    source.each(&|section| section.era == Era::Start, &mut |_, _, _| Ok(()))?;
    read(source, Era::Present, mechanics)
}
