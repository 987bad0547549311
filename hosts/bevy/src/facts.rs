//! Facts as messages.

use std::{marker::PhantomData, ops::Deref};

use bevy_ecs::{prelude::*, system::SystemParam};
use farfield::{Fact, mechanic};

/// One fact of any kind. They are written in the order of events. It dereferences to the [`Fact`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct FarfieldFact {
    /// The fact.
    pub fact: Fact,
    /// Its subject's entity, if that was a physical force. It may have been despawned since.
    pub entity: Option<Entity>,
}

impl Deref for FarfieldFact {
    type Target = Fact;

    fn deref(&self) -> &Fact {
        &self.fact
    }
}

/// Reads the facts of one kind, which may be any mechanic's.
///
/// ```
/// use bevy_farfield::{farfield::fact::Arrived, prelude::*, to_vec3};
///
/// fn greet(mut arrivals: FactReader<Arrived>) {
///     for (fact, arrived) in arrivals.read() {
///         println!("{} is at {}", fact.subject(), to_vec3(arrived.at));
///     }
/// }
/// # bevy_ecs::system::assert_is_system(greet);
/// ```
#[derive(SystemParam)]
pub struct FactReader<'w, 's, E: mechanic::Event> {
    messages: MessageReader<'w, 's, FarfieldFact>,
    kind: PhantomData<fn() -> E>,
}

impl<E: mechanic::Event> FactReader<'_, '_, E> {
    /// Those that this system has not read yet, each with what it says.
    pub fn read(&mut self) -> impl Iterator<Item = (&FarfieldFact, E)> {
        self.messages.read().filter_map(|message| Some((message, message.get()?)))
    }
}
