//! What every world has, whatever it simulates: ids and names, `define`, `remove` and `set`.

use alloc::{sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    define::{Define, Defined},
    failure::{JobFailed, Rejected},
};
use crate::{
    Balance, Command, Goods, Id, Layer, Mechanics, Name, Refusal, Settings, State, Totals, Units,
    kernel::{
        agenda::Agenda,
        registry::unregistered,
        settings::{Chosen, KERNEL_SETTINGS},
    },
    mechanic::{Action, Event, Mechanic, Record, Registrar, Role, Setting, Transaction},
    require,
};

/// The families of settings are registered first, and then those of jobs.
pub(crate) const SETTING_FAMILIES: usize = 2;
pub(crate) const KERNEL_FAMILIES: usize = 4;

pub(crate) struct Base;

impl Mechanic for Base {
    const NAME: &'static str = "world";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .family::<Chosen<false>>()
            .family::<Chosen<true>>()
            .family::<Agenda<false>>()
            .family::<Agenda<true>>();
        mechanic.family::<Label>().family::<Retired>().family::<Drawn>().settings(&KERNEL_SETTINGS);
        mechanic.command::<Define>().command::<Remove>().command::<Set>();
        mechanic.fact::<Defined>().fact::<Removed>().fact::<Rejected>().fact::<JobFailed>();
    }
}

/// The text of a name. It outlives its record, since history still speaks of it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Label(pub(crate) Arc<str>);

impl Record for Label {
    const FAMILY: &'static str = "world.name";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Result<(), Refusal> {
        let sound = self.0.len() <= Name::MAX_BYTES && id > Id::MAX_NUMBER && Id::named(&self.0) == id;
        require!(sound, "malformed", "the name of {id} is not its own");
        Ok(())
    }
}

/// An id that a host has used and removed.
#[derive(Clone, Serialize, Deserialize)]
struct Retired;

impl Record for Retired {
    const FAMILY: &'static str = "world.retired";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        require!(!state.exists(id), "duplicate_id", "{} is both in use and retired", state.quoted(id));
        Ok(())
    }
}

/// How many ids the engine has drawn.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Drawn(u64);

impl Record for Drawn {
    const FAMILY: &'static str = "world.drawn";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Result<(), Refusal> {
        require!(id == Id::WORLD && self.0 < 1 << 60, "malformed", "the count of drawn ids is out of range");
        Ok(())
    }
}

impl Transaction<'_> {
    /// Keeps a name's text for display, and returns its id. It is world state, so not for what only
    /// presence knows of.
    pub fn remember(&mut self, name: &Name) -> Result<Id, Refusal> {
        match (name.shared_text(), name.text().and_then(|_| self.get::<Label>(name.id()))) {
            (Some(text), None) => self.put(name.id(), Label(Arc::clone(text)))?,
            (Some(text), Some(Label(known))) => {
                require!(text == known, "duplicate_id", "the names {text:?} and {known:?} have the same id");
            }
            (None, _) => {}
        }
        Ok(name.id())
    }

    /// Takes an id that the host chose for a new record. Ids are unique across families, and never reused.
    pub fn claim(&mut self, name: &Name) -> Result<Id, Refusal> {
        let (id, shown) = (name.id(), || name.quoted());
        require!(!self.exists(id), "duplicate_id", "the id {} is in use", shown());
        require!(
            self.get::<Retired>(id).is_none(),
            "duplicate_id",
            "the id {} has been used and removed",
            shown()
        );
        self.remember(name)
    }

    /// Removes a record, its jobs and all that adds to it, and returns what they held. The caller
    /// owes a fact that accounts for that.
    pub(crate) fn retire(&mut self, id: Id) -> Result<Totals, Refusal> {
        self.cancel_all(id);
        // The engine's own ids come from a counter, so need no mark against reuse.
        if id <= Id::MAX_NUMBER || self.get::<Label>(id).is_some() {
            self.put(id, Retired)?;
        }
        Ok(self.remove_whole(id))
    }

    /// Draws an id from the engine's own range.
    pub fn draw_id(&mut self) -> Result<Id, Refusal> {
        self.modify(Id::WORLD, |drawn: &mut Drawn| {
            drawn.0 += 1;
            Id(Id::FIRST_DRAWN.0 + drawn.0 - 1)
        })
    }
}

/// A record was taken out of the world, with what it held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Removed {
    /// The people who went with it.
    pub people: u64,
    /// The goods that went with it.
    pub goods: Goods,
    /// The units that went with it.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "crate::codec::trailing")]
    pub units: Units,
}

impl Event for Removed {
    const NAME: &'static str = "removed";

    fn account(&self, balance: &mut Balance) {
        balance.used.people += self.people;
        balance.used.goods.add_all(&self.goods);
        balance.used.units.add_all(&self.units);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Remove {
    id: Name,
}

impl Action for Remove {
    const NAME: &'static str = "remove";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        let id = self.id.id();
        if !tx.exists(id) {
            for mechanic in &tx.mechanics.0.mechanics {
                if (mechanic.remove_own)(tx, &self.id)? {
                    return Ok(());
                }
            }
            return Err(Refusal::unknown(id, format_args!("{} is not defined", self.id.quoted())));
        }
        let (mechanics, mut held) = (tx.mechanics, Totals::default());
        // A later mechanic builds on earlier ones, so lets go first.
        mechanics.0.mechanics.iter().rev().try_for_each(|mechanic| (mechanic.removing)(tx, id, &mut held))?;
        held.add_all(&tx.retire(id)?);
        tx.record(id, None, &Removed { people: held.people, goods: held.goods, units: held.units }).map(drop)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Set(pub(crate) Settings);

impl Set {
    fn parse(&self, mechanics: &Mechanics) -> Result<Vec<(usize, &'static Setting, u64)>, Refusal> {
        let parse = |(key, text)| {
            let (mechanic, setting) = mechanics.setting(key).ok_or_else(|| unregistered("setting", key))?;
            Ok((mechanic, setting, setting.parse(text)?))
        };
        self.0.iter().map(parse).collect()
    }
}

impl Action for Set {
    const NAME: &'static str = "set";

    fn layer(&self) -> Layer {
        Layer::Presence
    }

    fn check(&self, mechanics: &Mechanics) -> Result<(), Refusal> {
        self.parse(mechanics).map(drop)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        let (mechanics, mut changed) = (tx.mechanics, Vec::new());
        for (mechanic, setting, value) in self.parse(mechanics)? {
            if value != tx.setting(setting) {
                match setting.layer() {
                    Layer::World => choose::<false>(tx, setting, value)?,
                    Layer::Presence => choose::<true>(tx, setting, value)?,
                }
                tx.state.tally.uses(mechanic);
                changed.push(setting);
            }
        }
        let mut hooks = mechanics.0.mechanics.iter().filter(|_| !changed.is_empty());
        hooks.try_for_each(|mechanic| (mechanic.settings_changed)(tx, &changed))
    }
}

fn choose<const PRESENCE: bool>(
    tx: &mut Transaction<'_>,
    setting: &Setting,
    value: u64,
) -> Result<(), Refusal> {
    if value == setting.default_value() {
        tx.remove::<Chosen<PRESENCE>>(setting.id());
        return Ok(());
    }
    tx.put(setting.id(), Chosen::<PRESENCE> { key: setting.stored().key().into(), value })
}

impl Command {
    /// Takes a record out of the world for good, with all that it holds. It is refused while
    /// another record needs it. If no record has the id, it removes the zone or the road that has.
    pub fn remove(id: impl Into<Name>) -> Command {
        Command::new(Remove { id: id.into() })
    }

    /// Gives settings new values.
    pub fn set(settings: Settings) -> Command {
        Command::new(Set(settings))
    }
}
