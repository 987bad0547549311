//! The mechanics of a world, with their types erased so that [`World`](crate::World) can dispatch.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::{any::Any, fmt, marker::PhantomData};

use farfield_scheduler::{Budget, Phase, Tick};

use super::{
    agenda::Planned,
    command::{Action, AnyAction},
    fact::{Event, EventKind, FactId, KindOf},
    mechanic::{Lookout, Mechanic, Plan},
    settings::Setting,
    state::State,
    table::{AnyTable, Change, Record, Role, Table},
    transaction::Transaction,
    written,
};
use crate::{
    Id, Refusal, Totals, Value,
    base::{Definition, DefinitionKind},
    codec::{self, code},
};

/// Maps the code of a name to a position in a list, in about one probe.
#[derive(Clone, Debug)]
pub(crate) struct Codes {
    slots: [(u32, u16); Codes::SLOTS],
    len: u16,
}

impl Codes {
    const SLOTS: usize = 512;
    const FREE: u16 = u16::MAX;

    fn new() -> Codes {
        Codes { slots: [(0, Codes::FREE); Codes::SLOTS], len: 0 }
    }

    #[inline]
    fn slot(&self, code: u32) -> usize {
        let mut at = code as usize % Codes::SLOTS;
        while self.slots[at].0 != code && self.slots[at].1 != Codes::FREE {
            at = (at + 1) % Codes::SLOTS;
        }
        at
    }

    /// A position past the end of any list if the code is not known.
    #[inline]
    pub(crate) fn position(&self, code: u32) -> usize {
        self.slots[self.slot(code)].1.into()
    }

    fn add(&mut self, what: &str, name: &str, limit: u16) -> Result<(), Refusal> {
        let at = self.slot(code(name));
        crate::require!(self.slots[at].1 == Codes::FREE, "name_taken", "the {what} name {name:?} is taken");
        crate::require!(self.len < limit, "too_many", "{name:?} is past the limit of {limit} for a {what}");
        self.slots[at] = (code(name), self.len);
        self.len += 1;
        Ok(())
    }
}

pub(crate) trait AnyIndex: Any + Send + Sync {
    fn snapshot(&self) -> Box<dyn AnyIndex>;
}

impl<T: Clone + Send + Sync + 'static> AnyIndex for T {
    fn snapshot(&self) -> Box<dyn AnyIndex> {
        Box::new(self.clone())
    }
}

type Outcome = Result<(), Refusal>;
pub(crate) type Listener<E> = fn(&mut Transaction<'_>, FactId, Id, &E) -> Outcome;
type Watcher = Arc<dyn Fn(&mut dyn Any, &State) + Send + Sync>;
type Look = fn(&mut dyn Any, &State, Tick, &mut Budget, &mut Vec<Planned>, &mut Vec<u8>) -> bool;

#[derive(Clone)]
pub(crate) struct MechanicEntry {
    pub(crate) name: &'static str,
    pub(crate) run: fn(&mut Transaction<'_>, Id, &[u8]) -> Outcome,
    pub(crate) retry: fn(&mut Transaction<'_>, Id, &[u8]) -> Outcome,
    pub(crate) describe: fn(&[u8]) -> Option<Value>,
    pub(crate) index: fn(&State) -> Box<dyn AnyIndex>,
    pub(crate) validate: fn(&State) -> Outcome,
    pub(crate) explain: fn(&State, Id, &mut Vec<String>),
    pub(crate) removing: fn(&mut Transaction<'_>, Id, &mut Totals) -> Outcome,
    pub(crate) names: fn(&State, Id) -> Option<Id>,
    pub(crate) settings_changed: fn(&mut Transaction<'_>, &[&Setting]) -> Outcome,
}

#[derive(Clone)]
pub(crate) struct FamilyEntry {
    pub(crate) mechanic: usize,
    pub(crate) empty: Arc<dyn AnyTable>,
    pub(crate) watchers: Vec<(usize, Watcher)>,
}

#[derive(Clone)]
pub(crate) struct EventEntry {
    pub(crate) mechanic: usize,
    pub(crate) kind: &'static EventKind,
    /// Each is a mechanic, and its [`Listener`] of the event's type.
    pub(crate) listeners: Vec<(usize, Arc<dyn Any + Send + Sync>)>,
}

#[derive(Clone)]
pub(crate) struct ActionEntry {
    pub(crate) mechanic: usize,
    pub(crate) name: &'static str,
    pub(crate) decode: fn(&[u8]) -> Option<Arc<dyn AnyAction>>,
    pub(crate) read: written::ReadCommand,
}

#[derive(Clone)]
pub(crate) struct LookoutEntry {
    pub(crate) mechanic: usize,
    pub(crate) phase: Phase,
    pub(crate) next: fn(&dyn Any, &State, Tick) -> Option<Tick>,
    pub(crate) look: Look,
}

#[derive(Clone)]
pub(crate) struct Registry {
    pub(crate) mechanics: Vec<MechanicEntry>,
    pub(crate) families: Vec<FamilyEntry>,
    /// The positions of the families that own ids.
    pub(crate) owners: Vec<usize>,
    pub(crate) events: Vec<EventEntry>,
    pub(crate) actions: Vec<ActionEntry>,
    pub(crate) lookouts: Vec<LookoutEntry>,
    /// In the order in which a batch publishes them.
    pub(crate) definitions: Vec<DefinitionKind>,
    pub(crate) settings: Vec<(usize, &'static Setting)>,
    pub(crate) mechanic_codes: Codes,
    pub(crate) family_codes: Codes,
    event_codes: Codes,
    action_codes: Codes,
    definition_codes: Codes,
    setting_codes: Codes,
}

/// The mechanics that a world is made or loaded with. Cloning it is cheap.
#[derive(Clone)]
pub struct Mechanics(pub(crate) Arc<Registry>);

impl Mechanics {
    pub(crate) fn none() -> Mechanics {
        Mechanics(Arc::new(Registry {
            mechanics: Vec::new(),
            families: Vec::new(),
            owners: Vec::new(),
            events: Vec::new(),
            actions: Vec::new(),
            lookouts: Vec::new(),
            definitions: Vec::new(),
            settings: Vec::new(),
            mechanic_codes: Codes::new(),
            family_codes: Codes::new(),
            event_codes: Codes::new(),
            action_codes: Codes::new(),
            definition_codes: Codes::new(),
            setting_codes: Codes::new(),
        }))
    }

    /// Adds a mechanic, after those whose records it watches or whose facts it hears.
    ///
    /// Listeners run in the order in which their mechanics were added, and a save names only those that have
    /// changed its world. So make and load every world with the same mechanics, in the same order.
    ///
    /// It is refused if a name is taken, or past 128 mechanics or 400 of any other kind of thing.
    pub fn with<M: Mechanic>(mut self) -> Result<Mechanics, Refusal> {
        let registry = Arc::make_mut(&mut self.0);
        registry.mechanic_codes.add("mechanic", M::NAME, 128)?;
        fn job<M: Mechanic>(bytes: &[u8]) -> Result<M::Job, Refusal> {
            codec::decode(bytes).ok_or_else(|| Refusal::malformed("the job does not decode"))
        }
        registry.mechanics.push(MechanicEntry {
            name: M::NAME,
            run: |tx, id, bytes| M::run(tx, id, job::<M>(bytes)?),
            retry: |tx, id, bytes| M::retry(tx, id, job::<M>(bytes)?),
            describe: |bytes| codec::decode_canonical::<M::Job>(bytes).map(|job| Value::of(&job)),
            index: |state| Box::new(M::index(state)),
            validate: M::validate,
            explain: M::explain,
            removing: M::removing,
            names: M::names,
            settings_changed: M::settings_changed,
        });
        let position = registry.mechanics.len() - 1;
        let mut registrar = Registrar { registry, position, fault: None, mechanic: PhantomData::<M> };
        M::register(&mut registrar);
        match registrar.fault {
            Some(fault) => Err(fault.within(format_args!("mechanic {}", M::NAME))),
            None => Ok(self),
        }
    }

    /// Every setting, in the order of registration.
    pub fn settings(&self) -> impl Iterator<Item = &'static Setting> + '_ {
        self.0.settings.iter().map(|entry| entry.1)
    }

    /// Refuses a name that no kind of fact has, so that a host does not wait for a misspelt one.
    #[doc(hidden)]
    pub fn check_fact(&self, name: &str) -> Result<(), Refusal> {
        match self.event(code(name)).filter(|event| event.kind.name == name) {
            Some(_) => Ok(()),
            None => Err(Refusal::malformed(format_args!("no kind of fact is named \"{name:.80}\""))),
        }
    }

    pub(crate) fn setting(&self, key: &str) -> Option<(usize, &'static Setting)> {
        self.0
            .settings
            .get(self.0.setting_codes.position(code(key)))
            .copied()
            .filter(|entry| entry.1.key() == key)
    }

    #[inline]
    pub(crate) fn mechanic(&self, code: u32) -> Option<&MechanicEntry> {
        self.0.mechanics.get(self.0.mechanic_codes.position(code))
    }

    #[inline]
    pub(crate) fn event(&self, code: u32) -> Option<&EventEntry> {
        self.0.events.get(self.0.event_codes.position(code))
    }

    #[inline]
    pub(crate) fn action(&self, code: u32) -> Option<&ActionEntry> {
        self.0.actions.get(self.0.action_codes.position(code))
    }

    pub(crate) fn family(&self, name: &str) -> Option<usize> {
        let position = self.0.family_codes.position(code(name));
        (self.0.families.get(position)?.empty.about().family == name).then_some(position)
    }
}

impl fmt::Debug for Mechanics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.mechanics.iter().map(|mechanic| mechanic.name)).finish()
    }
}

/// Takes a mechanic's declarations. The first fault is reported by [`Mechanics::with`].
pub struct Registrar<'a, M> {
    registry: &'a mut Registry,
    position: usize,
    fault: Option<Refusal>,
    mechanic: PhantomData<M>,
}

const LIMIT: u16 = 400;

impl<M: Mechanic> Registrar<'_, M> {
    fn declare(&mut self, add: impl FnOnce(&mut Registry, usize) -> Outcome) -> &mut Self {
        if self.fault.is_none() {
            self.fault = add(self.registry, self.position).err();
        }
        self
    }

    /// Declares a family, whose name must be the mechanic's, a dot and one of its own.
    pub fn family<R: Record>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            let prefixed = R::FAMILY.split_once('.').is_some_and(|(prefix, _)| prefix == M::NAME);
            crate::require!(prefixed, "malformed", "family {:?} must start with \"{}.\"", R::FAMILY, M::NAME);
            registry.family_codes.add("family", R::FAMILY, LIMIT)?;
            registry.owners.extend((R::ROLE == Role::Owner).then_some(registry.families.len()));
            registry.families.push(FamilyEntry {
                mechanic,
                empty: Arc::new(Table::<R>::new()),
                watchers: Vec::new(),
            });
            Ok(())
        })
    }

    /// Declares a command.
    pub fn command<A: Action>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            registry.action_codes.add("command", A::NAME, LIMIT)?;
            let decode =
                |bytes: &[u8]| Some(Arc::new(codec::decode_canonical::<A>(bytes)?) as Arc<dyn AnyAction>);
            registry.actions.push(ActionEntry {
                mechanic,
                name: A::NAME,
                decode,
                read: written::command::<A>,
            });
            Ok(())
        })
    }

    /// Declares something that [`Records`](crate::Records) can hold.
    pub fn definition<D: Definition>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            registry.definition_codes.add("definition", D::KIND, LIMIT)?;
            let at =
                registry.definitions.partition_point(|kind| (kind.stage, kind.name) < (D::STAGE, D::KIND));
            registry.definitions.insert(at, DefinitionKind::of::<D>(mechanic));
            Ok(())
        })
    }

    /// Calls `listener` with the id of each new `D`, whichever mechanic declares it, once its batch is
    /// valid and on record. A refusal fails the batch.
    pub fn on_defined<D: Definition>(
        &mut self,
        listener: fn(&mut Transaction<'_>, Id) -> Outcome,
    ) -> &mut Self {
        self.declare(|registry, _| {
            let kind = registry.definitions.iter_mut().find(|kind| kind.name == D::KIND);
            kind.ok_or_else(|| unregistered("kind of record", D::KIND))?.published.push(listener);
            Ok(())
        })
    }

    /// Declares a kind of fact.
    pub fn fact<E: Event>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            registry.event_codes.add("fact", E::NAME, LIMIT)?;
            registry.events.push(EventEntry { mechanic, kind: KindOf::<E>::KIND, listeners: Vec::new() });
            Ok(())
        })
    }

    /// Declares settings.
    pub fn settings(&mut self, settings: &[&'static Setting]) -> &mut Self {
        self.declare(|registry, mechanic| {
            settings.iter().try_for_each(|setting| {
                registry.setting_codes.add("setting", setting.key(), LIMIT)?;
                registry.settings.push((mechanic, setting));
                Ok(())
            })
        })
    }

    /// Calls `listener` with each fact of this kind, inside the transaction that records it. Its
    /// arguments are that transaction, the fact's number, its subject and what it says. A refusal fails
    /// the transaction.
    pub fn on<E: Event>(&mut self, listener: Listener<E>) -> &mut Self {
        self.declare(|registry, mechanic| {
            let entry = registry.events.get_mut(registry.event_codes.position(code(E::NAME)));
            entry
                .ok_or_else(|| unregistered("fact", E::NAME))?
                .listeners
                .push((mechanic, Arc::new(listener)));
            Ok(())
        })
    }

    /// Calls `watcher` with each change to this family once its transaction has succeeded, to keep
    /// the index in step. So handlers see the index as it was when their job began.
    pub fn watch<R: Record>(
        &mut self,
        watcher: impl Fn(&mut M::Index, &State, Change<'_, R>) + Send + Sync + 'static,
    ) -> &mut Self {
        self.declare(|registry, mechanic| {
            let entry = registry.families.get_mut(registry.family_codes.position(code(R::FAMILY)));
            let each_change = move |index: &mut dyn Any, state: &State| {
                if let (Some(index), Some(table)) = (index.downcast_mut(), state.table::<R>()) {
                    table.changes().for_each(|change| watcher(index, state, change));
                }
            };
            entry
                .ok_or_else(|| unregistered("family", R::FAMILY))?
                .watchers
                .push((mechanic, Arc::new(each_change)));
            Ok(())
        })
    }

    /// Declares that the mechanic looks for work.
    pub fn lookout(&mut self) -> &mut Self
    where
        M: Lookout,
    {
        self.declare(|registry, mechanic| {
            let free = registry.lookouts.iter().all(|other| other.phase != M::PHASE);
            let usable = free && M::PHASE > Phase::COMMAND && M::PHASE < Phase::LAST;
            crate::require!(usable, "name_taken", "phase {} is not free for a lookout", M::PHASE);
            registry.lookouts.push(LookoutEntry {
                mechanic,
                phase: M::PHASE,
                next: |index, state, from| M::next(index.downcast_ref()?, state, from),
                look: |index, state, now, budget, jobs, scratch| {
                    let mut plan = Plan { jobs, scratch, mechanic: PhantomData };
                    index.downcast_mut().is_none_or(|index| M::look(index, state, now, budget, &mut plan))
                },
            });
            Ok(())
        })
    }
}

pub(crate) fn unregistered(what: &str, name: &str) -> Refusal {
    Refusal::new("unregistered", format_args!("no registered mechanic declares the {what} {name:?}"))
}
