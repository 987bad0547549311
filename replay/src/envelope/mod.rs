//! The envelope: a header, parts with the pages that list them, and a root that lists the pages.

pub(crate) mod index;
#[doc(hidden)]
pub mod raw;
mod read;
mod write;

use farfield_core::{Mechanics, World};
pub(crate) use read::{Envelope, Stream};
pub(crate) use write::Writer;

use crate::{OpenError, Threads, parts::Source};

/// The version of the envelope's layout that this build writes, and the latest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// A world as an envelope, with its recording if it is recorded. The same world always gives the same bytes.
///
/// ```
/// # use farfield_core::*;
/// let world = World::new(7, Settings::default().agent_budget(40))?;
/// let bytes = farfield_replay::save(&world);
/// assert_eq!(farfield_replay::load(&bytes)?.checksum(), world.checksum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save(world: &World) -> Vec<u8> {
    Threads::ONE.save(world)
}

/// The world in an envelope, or a recording's present state. It has the standard mechanics and the
/// campaign's, which do nothing in a world that defines nothing of theirs.
pub fn load(bytes: &[u8]) -> Result<World, OpenError> {
    load_with(bytes, farfield_campaign::mechanics())
}

/// [`load`] with these mechanics. Every hash, reference and invariant is checked first.
pub fn load_with(bytes: &[u8], mechanics: Mechanics) -> Result<World, OpenError> {
    Threads::ONE.load(bytes, mechanics)
}

/// Whether bytes start as an envelope does. The first eight are enough.
#[doc(hidden)]
pub fn is_envelope(bytes: &[u8]) -> bool {
    bytes.starts_with(&index::MAGIC)
}

/// Whether an envelope holds a recording. Only its header and root are checked.
pub fn is_recording(bytes: &[u8]) -> Result<bool, OpenError> {
    Ok(Envelope::open(bytes)?.is_recording())
}
