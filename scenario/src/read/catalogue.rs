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
    Class,
    Pool,
    Area,
    Road,
    Zone,
    Closure,
    Unit,
    Meter,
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
    /// Another mechanic's records.
    Foreign(&'static str),
    /// Another mechanic's definitions with names of their own.
    Content(&'static str),
    /// Any name in another mechanic's command, which may make a record of it.
    Mentioned,
}

use Family::*;

pub(super) const HOLDERS: &[Family] = &[Settlement, Force];
pub(super) const FORCES: &[Family] = &[Force, Fleet];
/// All that is a record. A fleet is one too, for its timers.
pub(super) const RECORDS: &[Family] = &[Location, Polity, Settlement, Route, Force, Person, Cohort, Fleet];

/// What `remove` takes.
pub(super) const REMOVABLE: &[Family] =
    &[Location, Polity, Settlement, Route, Force, Person, Cohort, Fleet, Zone, Road];

impl Family {
    pub fn noun(self) -> &'static str {
        match self {
            Kind => "kind",
            Profile => "profile",
            Class => "class",
            Pool => "pool",
            Area => "area",
            Road => "road",
            Zone => "zone",
            Closure => "closure",
            Unit => "unit",
            Meter => "meter",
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
            Foreign(noun) | Content(noun) => noun,
            Mentioned => "record",
        }
    }

    fn namespace(self) -> Option<Family> {
        matches!(
            self,
            Kind | Profile
                | Class
                | Pool
                | Area
                | Road
                | Zone
                | Closure
                | Unit
                | Meter
                | Good
                | Recipe
                | Observer
                | Fleet
                | Content(_)
        )
        .then_some(self)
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
    /// The families with names of their own that have definitions.
    namespaces: Vec<Family>,
    followed: HashSet<Id>,
}

impl Catalogue {
    /// Notes a top-level record. If its id is taken, gives the family and offset of the other.
    pub fn define(&mut self, family: Family, name: &Name, at: usize) -> Option<(Family, usize)> {
        self.namespaces.extend(family.namespace().filter(|it| !self.namespaces.contains(it)));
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
        self.followed.extend((reference.to == [Route]).then_some(reference.name.id()));
        // The forces of a scatter all make the same references, and one report of each is enough.
        let repeated = self
            .references
            .iter()
            .rev()
            .take(8)
            .any(|it| (it.at, &it.name) == (reference.at, &reference.name));
        if !repeated && !self.resolves(&reference) {
            self.references.push(reference);
        }
    }

    /// Where the top-level record with this id is, of this kind if there are several.
    pub fn position(&self, id: Id, message: &str) -> Option<usize> {
        let apart = self.namespaces.iter().copied().find(|it| message.split(' ').next() == Some(it.noun()));
        self.first.get(&(apart, id)).map(|defined| defined.at)
    }

    /// Whether anything may follow this route.
    pub fn is_used(&self, route: Id) -> bool {
        self.followed.contains(&route) || self.later.contains(&(Mentioned, route))
    }

    fn resolves(&self, Reference { to, name, later, .. }: &Reference) -> bool {
        let foreign = || self.first.get(&(None, name.id())).is_some_and(|it| matches!(it.family, Foreign(_)));
        if (*later && self.later.contains(&(Mentioned, name.id()))) || (to.starts_with(RECORDS) && foreign())
        {
            return true;
        }
        to.iter().any(|&family| {
            self.first.get(&(family.namespace(), name.id())).is_some_and(|defined| defined.family == family)
                || ((*later || family == Fleet) && self.later.contains(&(family, name.id())))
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
            _ if self.later.contains(&(Fleet, name.id())) => "is a fleet".into(),
            _ => "is not defined".into(),
        };
        let outcome = if *later { ", so it will be rejected" } else { "" };
        let fault = Fault::new(*at, format!("{from} {link} {}, which {state}{outcome}", name.quoted()));
        let defined =
            self.first.values().filter(|it| to.contains(&it.family)).filter_map(|it| it.name.text());
        let mut known: Vec<&str> = defined.collect();
        standard_kinds().filter(|_| to.contains(&Kind)).for_each(|kind| known.push(kind));
        let fault = match to {
            [Kind] => {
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
