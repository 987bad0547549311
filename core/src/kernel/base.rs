//! What every world has, whatever it simulates: ids and names, `define`, `remove` and `set`.

use alloc::{sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    define::{Define, Defined},
    failure::{JobFailed, Rejected},
    ids::{Label, Retired},
    revise::{Revise, Revised},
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

pub(crate) struct Base;

impl Mechanic for Base {
    const NAME: &'static str = "world";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        // A transaction knows these four by their positions.
        mechanic
            .family::<Chosen<false>>()
            .family::<Chosen<true>>()
            .family::<Agenda<false>>()
            .family::<Agenda<true>>();
        mechanic.family::<Label>().family::<Retired>().family::<Drawn>().settings(&KERNEL_SETTINGS);
        mechanic.family::<Played<false>>().family::<Played<true>>().command::<Revise>().fact::<Revised>();
        mechanic.command::<Define>().command::<Remove>().command::<Set>();
        mechanic.fact::<Defined>().fact::<Removed>().fact::<Rejected>().fact::<JobFailed>();
    }
}

/// A setting that a command has given a value, which a revision leaves as it is.
#[derive(Clone, Serialize, Deserialize)]
struct Played<const PRESENCE: bool>;

impl<const PRESENCE: bool> Record for Played<PRESENCE> {
    const FAMILY: &'static str =
        if PRESENCE { "world.played_presence_setting" } else { "world.played_setting" };
    const LAYER: Layer = if PRESENCE { Layer::Presence } else { Layer::World };
    const ROLE: Role = Role::Apart;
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
            Retired::run_of(self, id).is_none(),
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
            let [before, after] =
                [id.0.checked_sub(1), id.0.checked_add(1)].map(|next| Retired::run_of(self, Id(next?)));
            before.into_iter().for_each(|(_, last)| _ = self.remove::<Retired>(last));
            let (first, last) = (before.map_or(id, |run| run.0), after.map_or(id, |run| run.1));
            self.put(last, Retired { below: last.0 - first.0 })?;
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
    fn parse(&self, mechanics: &Mechanics) -> Result<Vec<(&str, usize, &'static Setting, u64)>, Refusal> {
        let parse = |(key, text)| {
            let (mechanic, setting) = mechanics.setting(key).ok_or_else(|| unregistered("setting", key))?;
            Ok((key, mechanic, setting, setting.parse(text)?))
        };
        self.0.iter().map(parse).collect()
    }

    /// Gives the settings their values, and says which have changed. Those `of_content` give way to those of play.
    pub(super) fn change(&self, tx: &mut Transaction<'_>, of_content: bool) -> Result<Vec<&str>, Refusal> {
        let (mechanics, mut changed, mut keys) = (tx.mechanics, Vec::new(), Vec::new());
        for (key, mechanic, setting, value) in self.parse(mechanics)? {
            let choose = if setting.layer() == Layer::World { choose::<false> } else { choose::<true> };
            if choose(tx, (setting, key), value, of_content)? {
                tx.state.tally.uses(mechanic);
                changed.push(setting);
                keys.push(key);
            }
        }
        let mut hooks = mechanics.0.mechanics.iter().filter(|_| !changed.is_empty());
        hooks.try_for_each(|mechanic| (mechanic.settings_changed)(tx, &changed)).map(|()| keys)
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
        self.change(tx, false).map(drop)
    }
}

fn choose<const PRESENCE: bool>(
    tx: &mut Transaction<'_>,
    (setting, key): (&'static Setting, &str),
    value: u64,
    of_content: bool,
) -> Result<bool, Refusal> {
    let (id, key) = setting.filed(key);
    match tx.get::<Played<PRESENCE>>(id) {
        Some(_) if of_content => return Ok(false),
        None if !of_content => tx.put(id, Played::<PRESENCE>)?,
        _ => {}
    }
    if value == tx.get::<Chosen<PRESENCE>>(id).map_or(setting.default_value(), |chosen| chosen.value) {
        return Ok(false);
    } else if value == setting.default_value() {
        return Ok(tx.remove::<Chosen<PRESENCE>>(id));
    }
    tx.put(id, Chosen::<PRESENCE> { key: key.into(), value }).map(|()| true)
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
