//! A deterministic job queue, keyed randomness, and quantities that change without being stepped.
//!
//! The crate reads no clock, uses no floats and needs only `alloc`, so the same calls give the same
//! results on every platform.
//!
//! ```
//! use farfield_scheduler::{Budget, Phase, Queue, Span, Tick};
//!
//! let mut queue = Queue::new();
//! queue.schedule(Tick::from_hours(6), Phase::ECONOMY, 7, "harvest")?;
//!
//! let progress = queue.run((Tick::from_days(3), Phase::LAST), Budget::jobs(100), |queue, key, job| {
//!     queue.schedule(key.due + Span::from_days(1), key.phase, key.entity, job).unwrap();
//! });
//! assert_eq!((progress.jobs, progress.backlog), (3, false));
//! # Ok::<(), farfield_scheduler::ScheduleError>(())
//! ```
//!
//! # Ordering guarantees
//!
//! 1. Jobs run by due tick, then phase, then entity, then in the order they were scheduled.
//! 2. Keys run strictly increasing. The *cursor* marks how far the queue has run, and never goes back.
//! 3. A job whose key would not be after the cursor moves to the tick after the cursor's, and keeps
//!    its phase and entity.
//! 4. A budget decides where [`Queue::run`] pauses, never what runs or in what order.
//! 5. A clone, or a queue saved and loaded between any two jobs, goes on as the original would.
//! 6. A cancelled job leaves no trace in the order of the others, or in a save.

#![no_std]
#![deny(clippy::float_arithmetic, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

extern crate alloc;

mod budget;
mod key;
mod process;
mod queue;
mod random;
mod time;

pub use budget::Budget;
pub use key::{JobKey, Phase};
pub use process::{Exponential, Gauge, Linear, Periodic, ProcessError, Wave};
pub use queue::{Progress, Queue, ScheduleError};
pub use random::Random;
pub use time::{ParseTimeError, Span, Tick};
