//! Lays parts out as an envelope, in one pass.

use super::{
    FORMAT_VERSION,
    index::{self, HEADER_BYTES, Header, MAGIC, PAGE_ENTRIES},
};
use crate::parts::{Entry, Section, Sink};

pub(crate) struct Writer {
    out: Vec<u8>,
    root: Vec<u8>,
    section: Option<Section>,
    /// The section's pages so far, and its parts since the last of them.
    pages: Vec<Entry>,
    parts: Vec<Entry>,
}

impl Writer {
    pub(crate) fn new() -> Writer {
        let out = vec![0; HEADER_BYTES];
        Writer { out, root: Vec::new(), section: None, pages: Vec::new(), parts: Vec::new() }
    }

    fn close_page(&mut self) {
        let (Some(section), at) = (&self.section, self.out.len()) else { return };
        let summaries = self.parts.iter().map(|entry| entry.summary);
        let Some(summary) = summaries.reduce(|all, next| all.joined(next, section.kind)) else { return };
        self.parts.drain(..).for_each(|entry| index::put_entry(&entry, &mut self.out));
        self.pages.push(Entry { at: at as u64, ..Entry::new(summary, &self.out[at..]) });
    }

    fn close_section(&mut self) {
        self.close_page();
        if let Some(section) = self.section.take().filter(|_| !self.pages.is_empty()) {
            index::put_section(&section, self.pages.len(), &mut self.root);
            self.pages.drain(..).for_each(|page| index::put_entry(&page, &mut self.root));
        }
    }

    pub(crate) fn finish(mut self, rules: u32) -> Vec<u8> {
        self.close_section();
        let mut header = Header {
            magic: MAGIC,
            format: FORMAT_VERSION.to_le_bytes(),
            rules: rules.to_le_bytes(),
            root: (self.out.len() as u64).to_le_bytes(),
            length: ((self.out.len() + self.root.len()) as u64).to_le_bytes(),
            hash: [0; 32],
        };
        header.write(&mut self.out);
        header.hash = Header::seal(&self.out, &self.root);
        header.write(&mut self.out);
        self.out.extend_from_slice(&self.root);
        self.out
    }
}

impl Sink for Writer {
    fn section(&mut self, section: Section) {
        self.close_section();
        self.section = Some(section);
    }

    fn part(&mut self, entry: Entry, bytes: &[u8]) {
        self.parts.push(Entry { at: self.out.len() as u64, ..entry });
        self.out.extend_from_slice(bytes);
        if self.parts.len() == PAGE_ENTRIES {
            self.close_page();
        }
    }
}
