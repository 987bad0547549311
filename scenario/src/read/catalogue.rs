//! Every id that a scenario defines and every one that it refers to, to find duplicates and
//! dangling references all at once.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use farfield_core::{Id, Name, standard_kinds};

use super::fields::Title;
use crate::diagnostic::{Fault, Log, similar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Kind,
    Profile,
    Good,
    Recipe,
    Observer,
    Fleet,
    Location,
    Polity,
    Settlement,
    Route,
    Force,
    Person,
    Cohort,
}

use Family::*;

pub(super) const HOLDERS: &[Family] = &[Settlement, Force];
pub(super) const FORCES: &[Family] = &[Force, Fleet];
/// The families whose ids must differ from each other's.
pub(super) const RECORDS: &[Family] = &[Location, Polity, Settlement, Route, Force, Person, Cohort];

impl Family {
    pub fn noun(self) -> &'static str {
        match self {
            Kind => "kind",
            Profile => "profile",
            Good => "good",
            Recipe => "recipe",
            Observer => "observer",
            Fleet => "fleet",
            Location => "location",
            Polity => "polity",
            Settlement => "settlement",
            Route => "route",
            Force => "force",
            Person => "person",
            Cohort => "cohort",
        }
    }

    fn namespace(self) -> Option<Family> {
        (!RECORDS.contains(&self)).then_some(self)
    }
}

struct Defined {
    family: Family,
    name: Name,
    at: usize,
}

pub(super) struct Reference {
    pub from: Title,
    pub link: &'static str,
    pub to: &'static [Family],
    pub name: Name,
    pub at: usize,
    /// Whether a command makes it, so that the engine judges it only when that runs.
    pub later: bool,
}

#[derive(Default)]
pub(super) struct Catalogue {
    first: HashMap<(Option<Family>, Id), Defined>,
    later: HashSet<(Family, Id)>,
    references: Vec<Reference>,
}

impl Catalogue {
    /// Notes a top-level record. If its id is taken, gives the family and offset of the other.
    pub fn define(&mut self, family: Family, name: &Name, at: usize) -> Option<(Family, usize)> {
        match self.first.entry((family.namespace(), name.id())) {
            Entry::Occupied(other) => Some((other.get().family, other.get().at)),
            Entry::Vacant(slot) => {
                slot.insert(Defined { family, name: name.clone(), at });
                None
            }
        }
    }

    /// Notes what commands may refer to, and top-level records may not.
    pub fn define_later(&mut self, family: Family, name: &Name) {
        self.later.insert((family, name.id()));
    }

    pub fn refer(&mut self, reference: Reference) {
        if !self.resolves(&reference) {
            self.references.push(reference);
        }
    }

    /// Where the top-level record with this id is, of this kind if there are several.
    pub fn position(&self, id: Id, message: &str) -> Option<usize> {
        let apart =
            [Kind, Profile, Good, Recipe].into_iter().find(|family| message.starts_with(family.noun()));
        self.first.get(&(apart, id)).map(|defined| defined.at)
    }

    fn resolves(&self, Reference { to, name, later, .. }: &Reference) -> bool {
        to.iter().any(|&family| {
            self.first.get(&(family.namespace(), name.id())).is_some_and(|defined| defined.family == family)
                || (*later && self.later.contains(&(family, name.id())))
                || (family == Kind && standard_kinds().any(|kind| Some(kind) == name.text()))
        })
    }

    /// A dangling reference is an error at the top level, and a warning in a command. `places` are
    /// the other names that a position could have meant.
    pub fn report_dangling(&self, places: &[&str], errors: &mut Log, warnings: &mut Log) {
        for reference in self.references.iter().filter(|reference| !self.resolves(reference)) {
            let fault = || self.dangling(reference, places);
            if reference.later { warnings.add(fault) } else { errors.add(fault) }
        }
    }

    fn dangling(&self, reference: &Reference, places: &[&str]) -> Fault {
        let Reference { from, link, to, name, at, later } = reference;
        let state = match self.first.get(&(None, name.id())) {
            Some(other) if to[0].namespace().is_none() => format!("is a {}", other.family.noun()),
            _ if to.iter().any(|&family| self.later.contains(&(family, name.id()))) => {
                "is only defined later, by a command".into()
            }
            _ => "is not defined".into(),
        };
        let outcome = if *later { ", so it will be rejected" } else { "" };
        let fault = Fault::new(*at, format!("{from} {link} {}, which {state}{outcome}", name.quoted()));
        let defined =
            self.first.values().filter(|it| to.contains(&it.family)).filter_map(|it| it.name.text());
        let mut known: Vec<&str> = defined.collect();
        let fault = match to {
            [Kind] => {
                standard_kinds().for_each(|kind| known.push(kind));
                let standard = standard_kinds().collect::<Vec<_>>().join(", ");
                fault.help(format!("define it as a kind, or use one of {standard}"))
            }
            [Settlement] if link.ends_with("place") => {
                known.extend(places);
                fault
            }
            _ => fault,
        };
        fault.suggest(name.text().and_then(|text| similar(text, known)))
    }
}
