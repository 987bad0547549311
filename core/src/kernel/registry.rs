//! The mechanics of a world, with their types erased so that [`World`](crate::World) can dispatch.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::{
    any::{Any, TypeId},
    fmt,
    marker::PhantomData,
};

use farfield_scheduler::{Budget, Phase, Tick};

use super::{
    agenda::Planned,
    command::{Action, AnyAction},
    fact::{Event, EventKind, FactId, KindOf},
    mechanic::{Lookout, Mechanic, Plan, Signal},
    names::Codes,
    revise::Revision,
    settings::{OF_POOL, Setting},
    state::State,
    table::{AnyTable, Change, Record, Role, Table},
    transaction::Transaction,
    version::{Versions, stored_code},
    written,
};
use crate::{
    Id, Refusal, Totals, Value,
    codec::{self, code},
    kernel::define::{Definition, DefinitionKind},
};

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
pub(crate) type Hearer<S> = fn(&mut Transaction<'_>, Id, &S) -> Outcome;
type Reviser = fn(&mut Transaction<'_>, &mut Revision, Id) -> Outcome;
pub(crate) type Watcher = Arc<dyn Fn(&mut dyn Any, &State) + Send + Sync>;
type Look = fn(&mut dyn Any, &State, Tick, &mut Budget, &mut Vec<Planned>, &mut Vec<u8>) -> bool;

#[derive(Clone)]
pub(crate) struct MechanicEntry {
    pub(crate) name: &'static str,
    /// What its jobs are stored under.
    pub(crate) job_code: u32,
    /// 1, and one more for each upgrade of its jobs and facts, whose bytes checksums cover.
    pub(crate) version: u32,
    pub(crate) upgrade_job: fn(u32, &[u8]) -> Option<Vec<u8>>,
    pub(crate) doing: fn(&State, Id) -> Option<String>,
    pub(crate) run: fn(&mut Transaction<'_>, Id, &[u8]) -> Outcome,
    pub(crate) retry: fn(&mut Transaction<'_>, Id, &[u8]) -> Outcome,
    pub(crate) describe: fn(&[u8]) -> Option<Value>,
    pub(crate) index: fn(&State) -> Box<dyn AnyIndex>,
    pub(crate) validate: fn(&State) -> Outcome,
    pub(crate) explain: fn(&State, Id, &mut Vec<String>),
    pub(crate) removing: fn(&mut Transaction<'_>, Id, &mut Totals) -> Outcome,
    pub(crate) names: fn(&State, Id) -> Option<Id>,
    pub(crate) polity: fn(&State, Id) -> Option<Id>,
    pub(crate) remove_own: fn(&mut Transaction<'_>, &crate::Name) -> Result<bool, Refusal>,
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
    /// The kind under its stored name, and under its plain one.
    kinds: [&'static EventKind; 2],
    /// Each is a mechanic, and its [`Listener`] of the event's type.
    pub(crate) listeners: Vec<(usize, Arc<dyn Any + Send + Sync>)>,
}

/// Reads a stored command of the given version.
type DecodeAction = fn(u32, &[u8]) -> Option<Arc<dyn AnyAction>>;

#[derive(Clone)]
pub(crate) struct ActionEntry {
    pub(crate) mechanic: usize,
    pub(crate) name: &'static str,
    /// The name as users write it.
    pub(crate) shown: &'static str,
    pub(crate) decode: DecodeAction,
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
    /// The code of each.
    pub(crate) family_order: Vec<u32>,
    /// The positions of the families that own ids.
    pub(crate) owners: Vec<usize>,
    pub(crate) events: Vec<EventEntry>,
    pub(crate) actions: Vec<ActionEntry>,
    pub(crate) lookouts: Vec<LookoutEntry>,
    /// Each is a type of signal, a mechanic, and its [`Hearer`] of that.
    pub(crate) hearers: Vec<(TypeId, usize, Arc<dyn Any + Send + Sync>)>,
    /// In the order in which a batch publishes them.
    pub(crate) definitions: Vec<DefinitionKind>,
    /// Each with the position of the family whose records it sees.
    pub(crate) revisers: Vec<(usize, Reviser)>,
    pub(crate) settings: Vec<(usize, &'static Setting)>,
    pub(crate) mechanic_codes: Codes,
    pub(crate) family_codes: Codes,
    pub(crate) event_codes: Codes,
    pub(crate) action_codes: Codes,
    definition_codes: Codes,
    setting_codes: Codes,
}

impl Registry {
    /// Gives each name of ours its plain word, unless a mechanic has taken that.
    fn show_names(&mut self) {
        for event in &mut self.events {
            let [stored, plain] = event.kinds;
            event.kind = if self.event_codes.shown(stored.name) == plain.name { plain } else { stored };
        }
        for (_, setting) in
            self.settings.iter_mut().filter(|it| self.setting_codes.shown(it.1.stored().key()) != it.1.key())
        {
            *setting = setting.stored();
        }
        self.actions.iter_mut().for_each(|action| action.shown = self.action_codes.shown(action.name));
        self.definitions.iter_mut().for_each(|kind| kind.shown = self.definition_codes.shown(kind.name));
    }
}

/// The mechanics that a world is made or loaded with. Cloning it is cheap.
#[derive(Clone)]
pub struct Mechanics(pub(crate) Arc<Registry>);

impl Mechanics {
    pub(crate) fn none() -> Mechanics {
        Mechanics(Arc::new(Registry {
            mechanics: Vec::new(),
            families: Vec::new(),
            family_order: Vec::new(),
            owners: Vec::new(),
            events: Vec::new(),
            actions: Vec::new(),
            lookouts: Vec::new(),
            hearers: Vec::new(),
            definitions: Vec::new(),
            revisers: Vec::new(),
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
        registry.mechanic_codes.add("mechanic", M::NAME, M::JOB_VERSION, 128)?;
        fn job<M: Mechanic>(bytes: &[u8]) -> Result<M::Job, Refusal> {
            codec::decode(bytes).ok_or_else(|| Refusal::malformed("the job does not decode"))
        }
        registry.mechanics.push(MechanicEntry {
            name: M::NAME,
            job_code: stored_code(M::NAME, M::JOB_VERSION),
            version: M::JOB_VERSION,
            upgrade_job: |version, bytes| Versions(M::JOB_VERSION, M::upgrade_job).rewrite(version, bytes),
            doing: M::doing,
            polity: M::polity,
            remove_own: M::remove_own,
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
        registrar.registry.show_names();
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
        match self.facts().find(|known| *known == name) {
            Some(_) => Ok(()),
            None => Err(Refusal::malformed(format_args!("no kind of fact is named \"{name:.80}\""))),
        }
    }

    /// The setting that has this key, as hosts and scenarios write it. Each `pool.ID` is one.
    #[doc(hidden)]
    pub fn find_setting(&self, key: &str) -> Option<&'static Setting> {
        self.setting(key).map(|it| it.1).filter(|it| it.key() == key || *it == &OF_POOL)
    }

    pub(crate) fn setting(&self, key: &str) -> Option<(usize, &'static Setting)> {
        let stored = self.0.settings.get(self.0.setting_codes.position(code(key)));
        stored
            .filter(|entry| entry.1.stored().key() == key)
            .or_else(|| self.0.settings.iter().find(|entry| entry.1.key() == key))
            .copied()
            .or_else(|| key.starts_with(OF_POOL.key()).then_some((0, &OF_POOL)))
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
            registry.family_codes.add("family", R::FAMILY, 1, LIMIT)?;
            registry.owners.extend((R::ROLE == Role::Owner).then_some(registry.families.len()));
            registry.family_order.push(code(R::FAMILY));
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
            registry.action_codes.add("command", A::NAME, A::VERSION, LIMIT)?;
            let decode = |version, bytes: &[u8]| {
                Some(Arc::new(Versions(A::VERSION, A::upgrade).read(version, bytes)?) as Arc<dyn AnyAction>)
            };
            registry.actions.push(ActionEntry {
                mechanic,
                name: A::NAME,
                shown: A::NAME,
                decode,
                read: written::command::<A>,
            });
            Ok(())
        })
    }

    /// Declares something that [`Records`](crate::Records) can hold.
    pub fn definition<D: Definition>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            registry.definition_codes.add("definition", D::KIND, D::VERSION, LIMIT)?;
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

    /// Shows `reviser` each record of a family when a `revise` is about to replace definitions, while the old ones still
    /// hold. It settles what went by those, and leaves the rest for [afterwards](Revision::afterwards).
    pub fn on_revise<R: Record>(&mut self, reviser: Reviser) -> &mut Self {
        self.declare(|registry, _| {
            let family = registry.family_codes.position(code(R::FAMILY));
            registry.families.get(family).ok_or_else(|| unregistered("family", R::FAMILY))?;
            registry.revisers.push((family, reviser));
            Ok(())
        })
    }

    /// Declares a kind of fact.
    pub fn fact<E: Event>(&mut self) -> &mut Self {
        self.declare(|registry, mechanic| {
            registry.event_codes.add("fact", E::NAME, E::VERSION, LIMIT)?;
            registry.mechanics[mechanic].version += E::VERSION - 1;
            let kinds = [KindOf::<E>::STORED, KindOf::<E>::PLAIN];
            registry.events.push(EventEntry { mechanic, kind: kinds[0], kinds, listeners: Vec::new() });
            Ok(())
        })
    }

    /// Declares settings.
    pub fn settings(&mut self, settings: &[&'static Setting]) -> &mut Self {
        self.declare(|registry, mechanic| {
            settings.iter().try_for_each(|setting| {
                registry.setting_codes.add("setting", setting.stored().key(), 1, LIMIT)?;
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

    /// Calls `listener` with each [`Signal`] of this type and the record that it is about, inside the
    /// transaction that sends it. A refusal fails the transaction.
    pub fn hear<S: Signal>(&mut self, listener: Hearer<S>) -> &mut Self {
        self.registry.hearers.push((TypeId::of::<S>(), self.position, Arc::new(listener)));
        self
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
                    table
                        .changes(state.scratch.window.clone())
                        .for_each(|change| watcher(index, state, change));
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
