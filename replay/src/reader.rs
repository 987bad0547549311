//! Reading a little of a save without loading it.

use std::{
    fmt,
    io::{Cursor, Read, Seek},
    ops::RangeInclusive,
};

use farfield_core::{
    Fact, FactId, Id, Mechanics, Name, Tick, Value,
    mechanic::Role,
    save::{Loader, Row, Segment},
};

use crate::{
    OpenError,
    envelope::{Envelope, Stream},
    parts::{Entry, Era, Kind, Section, Source, Wanted},
    state::LAYERS,
};

const NAMES: &str = "world.name";

/// All that a save keeps under one id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedRecord {
    /// The id as the host wrote it.
    pub name: Name,
    /// The record and each part that adds to it, with the name of its family.
    pub parts: Vec<(String, Value)>,
}

/// A record that is in the location asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Its family, as in `"force.force"`.
    pub family: String,
    /// Its id, which [`Reader::name`] turns into what the host wrote.
    pub id: Id,
    /// Its fields.
    pub value: Value,
}

/// Fetches records and facts from a save's present state, reading only the parts that hold them.
///
/// Every part is checked against its hash as it is read. References between records are not
/// checked, since that takes the whole world.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// let mut world = World::new(1, Settings::default())?;
/// world.submit(Command::define(Records::new().with(ForceSpec::new("guards", "garrison", 6).at([0.0, 0.0]))))?;
/// world.advance(Tick::from_secs(1), Budget::UNLIMITED);
///
/// let bytes = save(&world);
/// let reader = Reader::from_bytes(&bytes, Mechanics::standard())?;
/// let guards = reader.record("guards")?.expect("they were defined");
/// assert_eq!(guards.parts[0].1.field("strength"), Some(&Value::Integer(6)));
/// assert_eq!(reader.history(Tick::ZERO..=Tick::MAX)?[0].name(), "defined");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader<'a> {
    source: Box<dyn Source + 'a>,
    mechanics: Mechanics,
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("bytes_read", &self.bytes_read()).finish_non_exhaustive()
    }
}

impl<'a> Reader<'a> {
    /// Reads the header and root of the envelope that runs from the stream's position to its end.
    pub fn new(stream: impl Read + Seek + 'a, mechanics: Mechanics) -> Result<Reader<'a>, OpenError> {
        Ok(Reader::over(Envelope::open(Stream::new(stream)?)?, mechanics))
    }

    /// The same for an envelope in memory.
    pub fn from_bytes(bytes: &'a [u8], mechanics: Mechanics) -> Result<Reader<'a>, OpenError> {
        Reader::new(Cursor::new(bytes), mechanics)
    }

    pub(crate) fn over(source: impl Source + 'a, mechanics: Mechanics) -> Reader<'a> {
        Reader { source: Box::new(source), mechanics }
    }

    /// How many bytes it has read since it was opened.
    pub fn bytes_read(&self) -> u64 {
        self.source.bytes_read()
    }

    /// The version of the rules that the save was made under.
    pub fn rules_version(&self) -> u32 {
        self.source.rules()
    }

    /// Whether the save holds a recording.
    pub fn is_recording(&self) -> bool {
        self.source.is_recording()
    }

    /// The tick of the saved state.
    pub fn now(&self) -> Result<Tick, OpenError> {
        Ok(self.head()?.now())
    }

    /// An id as the host wrote it.
    pub fn name(&self, id: Id) -> Result<Name, OpenError> {
        for (position, _) in self.families().filter(|(_, section)| section.name == NAMES) {
            if let Some(Value::Text(text)) = self.value(position, id)? {
                return Ok(text.into());
            }
        }
        Ok(id.into())
    }

    /// The record that owns this id and all that adds to it, as [`State::describe`](farfield_core::State::describe)
    /// gives them, in order of family.
    pub fn record(&self, id: impl Into<Id>) -> Result<Option<SavedRecord>, OpenError> {
        let (id, mut parts) = (id.into(), Vec::new());
        let by_id = |section: &Section| self.mechanics.role(&section.name) != Some(Role::Apart);
        for (position, section) in self.families().filter(|(_, section)| by_id(section)) {
            parts.extend(self.value(position, id)?.map(|value| (section.name.clone(), value)));
        }
        if parts.is_empty() { Ok(None) } else { Ok(Some(SavedRecord { name: self.name(id)?, parts })) }
    }

    /// The records in a location, in order of family and id. Only chunks that may hold one are read.
    pub fn location(&self, location: impl Into<Id>) -> Result<Vec<Found>, OpenError> {
        let (location, mut found) = (location.into(), Vec::new());
        for (position, section) in self.families() {
            for entry in self.source.entries(position, Wanted::Location(location))? {
                let here =
                    self.rows(section, &entry)?.into_iter().filter(|row| row.location == Some(location));
                found.extend(here.map(|row| Found {
                    family: section.name.clone(),
                    id: row.id,
                    value: row.value,
                }));
            }
        }
        Ok(found)
    }

    /// The saved facts of these ticks, in the order of events. A store's archive is included.
    pub fn history(&self, ticks: RangeInclusive<Tick>) -> Result<Vec<Fact>, OpenError> {
        let wanted = Wanted::Ticks(ticks.start().0, ticks.end().0);
        let mut facts = self.facts(wanted, |fact| ticks.contains(&fact.tick()))?;
        facts.sort_by_key(Fact::order);
        Ok(facts)
    }

    /// The fact with this number, if it is saved or archived.
    pub fn fact(&self, id: FactId) -> Result<Option<Fact>, OpenError> {
        Ok(self.facts(Wanted::Key(id.number()), |fact| fact.id() == id)?.pop())
    }

    fn head(&self) -> Result<Loader, OpenError> {
        Ok(Loader::new(self.mechanics.clone(), &self.source.only(Era::Present, Kind::Head)?)?)
    }

    fn families(&self) -> impl Iterator<Item = (usize, &Section)> {
        let sections = self.source.sections().iter().enumerate();
        sections.filter(|(_, section)| (section.era, section.kind) == (Era::Present, Kind::Records))
    }

    fn rows(&self, section: &Section, entry: &Entry) -> Result<Vec<Row>, OpenError> {
        let rows =
            self.mechanics.read_chunk(&section.name, section.version, &self.source.body(section, entry)?)?;
        if [rows.first(), rows.last()].map(|row| row.map(|row| row.id.0)) != entry.summary.keys.map(Some) {
            return Err(OpenError::damaged(format_args!("the index of {section} does not match them")));
        }
        Ok(rows)
    }

    fn value(&self, position: usize, id: Id) -> Result<Option<Value>, OpenError> {
        let Some(entry) = self.source.entries(position, Wanted::Key(id.0))?.pop() else { return Ok(None) };
        let rows = self.rows(&self.source.sections()[position], &entry)?;
        Ok(rows.into_iter().find(|row| row.id == id).map(|row| row.value))
    }

    fn facts(&self, wanted: Wanted, keep: impl Fn(&Fact) -> bool) -> Result<Vec<Fact>, OpenError> {
        let mut facts = Vec::new();
        for (layer, open) in LAYERS.into_iter().zip(self.head()?.open_segments()?) {
            let section = Section::of(Era::Present, Kind::history(layer));
            let mut entries = self.source.archived(section.kind, wanted)?;
            if let Some(position) = self.source.sections().iter().position(|other| *other == section) {
                entries.extend(self.source.entries(position, wanted)?);
            }
            for entry in entries {
                let segment = Segment::decode(&self.source.body(&section, &entry)?, &self.mechanics)?;
                facts.extend(segment.facts(&self.mechanics).filter(&keep));
            }
            facts.extend(open.facts(&self.mechanics).filter(&keep));
        }
        Ok(facts)
    }
}
