//! Definitions, commands and facts of any mechanic, read from a format that people write.

use erased_serde::Deserializer as Erased;
use serde::{Deserializer, de::Error};

use super::registry::{Mechanics, unregistered};
use crate::{
    Command, Name, Records, Refusal, Value,
    mechanic::{Action, Definition, Event},
};

type Read<T> = Result<T, erased_serde::Error>;
pub(crate) type ReadDefinition = fn(&mut dyn Erased<'_>, &mut Records) -> Read<Result<Name, Refusal>>;
pub(crate) type ReadCommand = fn(&mut dyn Erased<'_>) -> Read<Command>;

pub(crate) type ReadFact = fn(&mut dyn Erased<'_>) -> Read<Value>;

pub(crate) fn fact<E: Event>(from: &mut dyn Erased<'_>) -> Read<Value> {
    E::deserialize(from).map(|fact| Value::of(&fact))
}

pub(crate) fn definition<D: Definition>(
    from: &mut dyn Erased<'_>,
    into: &mut Records,
) -> Read<Result<Name, Refusal>> {
    let definition = D::deserialize(from)?;
    let name = definition.name().clone();
    Ok(definition.check().map(|()| into.push(definition)).map(|()| name))
}

pub(crate) fn command<A: Action>(from: &mut dyn Erased<'_>) -> Read<Command> {
    A::deserialize(from).map(Command::new)
}

impl Mechanics {
    /// Each kind of definition, as in `"force"`, and whether its ids are those of records.
    #[doc(hidden)]
    pub fn definitions(&self) -> impl Iterator<Item = (&'static str, bool)> + '_ {
        self.0.definitions.iter().map(|kind| (kind.shown, kind.owns_id))
    }

    /// The name of each kind of command.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.0.actions.iter().map(|action| action.shown)
    }

    /// The name of each kind of fact.
    pub fn facts(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.0.events.iter().map(|event| event.kind.name)
    }

    /// Reads the fields of a fact as serde derives them, and gives them as [`Fact::fields`](crate::Fact::fields) would.
    #[doc(hidden)]
    pub fn read_fact<'de, D: Deserializer<'de>>(&self, name: &str, from: D) -> Option<Value> {
        let event = self.0.events.iter().find(|event| event.kind.name == name)?;
        (event.kind.read)(&mut <dyn Erased>::erase(from)).ok()
    }

    /// Reads a definition of this kind as serde derives it, checks its shape, and adds it to `records`.
    #[doc(hidden)]
    pub fn read_definition<'de, D: Deserializer<'de>>(
        &self,
        kind: &str,
        from: D,
        records: &mut Records,
    ) -> Result<Result<Name, Refusal>, D::Error> {
        match self.0.definitions.iter().find(|known| known.shown == kind) {
            Some(known) => (known.read)(&mut <dyn Erased>::erase(from), records).map_err(D::Error::custom),
            None => Ok(Err(unregistered("kind of record", kind))),
        }
    }

    /// Reads a command with this name as serde derives its action.
    #[doc(hidden)]
    pub fn read_command<'de, D: Deserializer<'de>>(&self, name: &str, from: D) -> Result<Command, D::Error> {
        match self.0.actions.iter().find(|action| action.shown == name) {
            Some(action) => (action.read)(&mut <dyn Erased>::erase(from)).map_err(D::Error::custom),
            None => Err(D::Error::custom(unregistered("command", name))),
        }
    }
}
