//! A world as parts that an envelope or a store can hold, and the way back.
//!
//! The parts are a *head*, the *chunks* of each family, and the sealed *segments* of history.
//! The same world always gives the same parts.
//!
//! ```
//! use farfield_core::{save::Loader, *};
//! # let mut world = World::new(1, Settings::default().agent_budget(9))?;
//! let mut loader = Loader::new(Mechanics::standard(), &world.head())?;
//! for family in world.families() {
//!     let mut chunk = save::Chunk::default();
//!     let mut from = Some(Id(0));
//!     while from.is_some_and(|from| family.chunk(from, &mut chunk)) {
//!         loader.chunk(family.name(), family.version(), chunk.bytes())?;
//!         from = chunk.next();
//!     }
//! }
//! assert_eq!(loader.finish()?.checksum(), world.checksum());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod head;
mod load;

pub use load::{Decoded, Loader, Workers};

pub use crate::kernel::{
    family::{Chunk, Family, Row},
    recording::RecordingSink,
    segment::Segment,
};
pub use crate::presence::EntryKey;

/// The version of the rules. It rises when the same commands would give other facts.
pub const RULES_VERSION: u32 = 2;
