//! Finds parts in an envelope, and reads no more of it than they need.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    io::{self, Read, Seek, SeekFrom},
};

use super::{
    FORMAT_VERSION,
    index::{self, ENTRY_BYTES, HEADER_BYTES, Header, MAGIC, PAGE_ENTRIES},
};
use crate::{
    OpenError,
    parts::{Entry, Section, Source, Wanted},
};

/// Where an envelope's bytes are.
pub(crate) trait Medium {
    fn length(&self) -> u64;

    fn bytes_read(&self) -> u64 {
        0
    }

    fn whole(&self) -> Option<&[u8]> {
        None
    }

    /// Only ranges within [`length`](Medium::length) are asked for.
    fn range(&self, at: u64, length: u64) -> Result<Cow<'_, [u8]>, OpenError>;
}

impl Medium for &[u8] {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn whole(&self) -> Option<&[u8]> {
        Some(self)
    }

    fn range(&self, at: u64, length: u64) -> Result<Cow<'_, [u8]>, OpenError> {
        Ok(Cow::Borrowed(&self[at as usize..][..length as usize]))
    }
}

/// An envelope that runs from where a stream stood to its end.
pub(crate) struct Stream<R> {
    inner: RefCell<R>,
    start: u64,
    length: u64,
    read: Cell<u64>,
}

impl<R: Read + Seek> Stream<R> {
    pub(crate) fn new(mut inner: R) -> io::Result<Stream<R>> {
        let start = inner.stream_position()?;
        let length = inner.seek(SeekFrom::End(0))?.saturating_sub(start);
        Ok(Stream { inner: RefCell::new(inner), start, length, read: Cell::new(0) })
    }
}

impl<R: Read + Seek> Medium for Stream<R> {
    fn length(&self) -> u64 {
        self.length
    }

    fn bytes_read(&self) -> u64 {
        self.read.get()
    }

    fn range(&self, at: u64, length: u64) -> Result<Cow<'_, [u8]>, OpenError> {
        let (mut inner, mut bytes) = (self.inner.borrow_mut(), Vec::new());
        let size = usize::try_from(length).unwrap_or(usize::MAX);
        bytes.try_reserve_exact(size).map_err(io::Error::from)?;
        bytes.resize(size, 0);
        inner.seek(SeekFrom::Start(self.start + at))?;
        inner.read_exact(&mut bytes)?;
        self.read.set(self.read.get() + length);
        Ok(Cow::Owned(bytes))
    }
}

struct Page {
    /// Its parts fill the bytes from here to the page itself.
    from: u64,
    entry: Entry,
}

/// An envelope whose header and root have been checked.
///
/// Parts and pages must tile the bytes between the two. So every byte is under a hash, and no byte
/// can be made to count twice.
pub(crate) struct Envelope<M> {
    medium: M,
    rules: u32,
    sections: Vec<Section>,
    pages: Vec<Vec<Page>>,
}

impl<M: Medium> Envelope<M> {
    pub(crate) fn open(medium: M) -> Result<Envelope<M>, OpenError> {
        let size = medium.length();
        let front = medium.range(0, size.min(HEADER_BYTES as u64))?;
        if !front.iter().zip(&MAGIC).all(|(a, b)| a == b) {
            return Err(OpenError::NotAnEnvelope);
        }
        // Only the magic and this field are the same in every format.
        match front.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).map(|le| u32::from_le_bytes(*le)) {
            Some(0) => return Err(OpenError::damaged("there is no format 0")),
            Some(1..=FORMAT_VERSION) | None => {}
            Some(found) => return Err(OpenError::NewerFormat { found, known: FORMAT_VERSION }),
        }
        let header = Header::read(&front)
            .ok_or_else(|| OpenError::damaged(format_args!("it is cut short, to {size} bytes")))?;
        let [root_at, length] = [header.root, header.length].map(u64::from_le_bytes);
        if length != size {
            return Err(OpenError::damaged(format_args!("it has {size} bytes, and should have {length}")));
        }
        if !(HEADER_BYTES as u64..size).contains(&root_at) {
            return Err(OpenError::damaged("its index is out of place"));
        }
        let root = medium.range(root_at, size - root_at)?;
        if Header::seal(&front, &root) != header.hash {
            return Err(OpenError::damaged("its header and index do not match their hash"));
        }
        let (sections, pages) =
            read_root(&root, root_at).ok_or_else(|| OpenError::damaged("its index does not decode"))?;
        Section::check_all(&sections)?;
        let rules = u32::from_le_bytes(header.rules);
        Ok(Envelope { medium, rules, sections, pages })
    }
}

fn read_root(mut root: &[u8], root_at: u64) -> Option<(Vec<Section>, Vec<Vec<Page>>)> {
    let (mut sections, mut all, mut end) = (Vec::new(), Vec::new(), HEADER_BYTES as u64);
    while !root.is_empty() {
        let (section, count) = index::take_section(&mut root)?;
        let mut pages = Vec::new();
        for _ in 0..count {
            let entry = index::take_entry(&mut root)?;
            (entry.at >= end && entry.length <= (PAGE_ENTRIES * ENTRY_BYTES) as u64).then_some(())?;
            pages.push(Page { from: end, entry });
            end = entry.at.checked_add(entry.length)?;
        }
        sections.push(section);
        all.push(pages);
    }
    (end == root_at).then_some((sections, all))
}

fn read_page(section: &Section, page: &Page, mut bytes: &[u8]) -> Option<Vec<Entry>> {
    let (mut entries, mut end) = (Vec::new(), page.from);
    while !bytes.is_empty() {
        let entry = index::take_entry(&mut bytes).filter(|entry| entry.at == end)?;
        end = end.checked_add(entry.length)?;
        entries.push(entry);
    }
    let summary =
        entries.iter().map(|entry| entry.summary).reduce(|all, next| all.joined(next, section.kind));
    (end == page.entry.at && summary == Some(page.entry.summary)).then_some(entries)
}

impl<M: Medium> Source for Envelope<M> {
    fn rules(&self) -> u32 {
        self.rules
    }

    fn sections(&self) -> &[Section] {
        &self.sections
    }

    fn entries(&self, section: usize, wanted: Wanted) -> Result<Vec<Entry>, OpenError> {
        let (section, pages, mut found) = (&self.sections[section], &self.pages[section], Vec::new());
        for page in pages.iter().filter(|page| wanted.passes(page.entry.summary)) {
            let entries = read_page(section, page, &self.body(section, &page.entry)?)
                .ok_or_else(|| OpenError::damaged(format_args!("the index of {section} does not decode")))?;
            found.extend(entries.into_iter().filter(|entry| wanted.passes(entry.summary)));
        }
        Ok(found)
    }

    fn bytes_read(&self) -> u64 {
        self.medium.bytes_read()
    }

    fn whole(&self) -> Option<&[u8]> {
        self.medium.whole()
    }

    fn fetch(&self, entry: &Entry) -> Result<Cow<'_, [u8]>, OpenError> {
        self.medium.range(entry.at, entry.length)
    }
}
