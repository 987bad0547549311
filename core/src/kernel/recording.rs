//! The recording that a world may carry. The kernel says what happens, and the replay crate keeps it.

use alloc::boxed::Box;
use core::any::Any;

use farfield_scheduler::Tick;

use super::{command::Command, world::World};

/// Hears of a world's commands, and sees it at the end of ticks of its own choosing. It cannot change
/// the world, so no result depends on it.
pub trait RecordingSink: Any + Send + Sync {
    /// A command has been taken for `tick`, when `next_tick` was the first that could still be given one.
    fn submitted(&mut self, next_tick: Tick, tick: Tick, command: &Command);

    /// The `next_tick` of the last command that it has heard of.
    fn latest(&self) -> Tick;

    /// The next tick at whose end it wants to see the world.
    fn next_stop(&self, world: &World) -> Option<Tick>;

    /// The world has finished that tick.
    fn stopped(&mut self, world: &World);

    /// A copy, for a clone of the world.
    fn copy(&self) -> Box<dyn RecordingSink>;
}

impl Clone for Box<dyn RecordingSink> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

impl World {
    /// Whether it carries a recording, which its saves and its clones then have too.
    #[inline]
    pub fn is_recorded(&self) -> bool {
        self.recording.is_some()
    }

    /// The same world, with any recording dropped.
    #[must_use]
    pub fn unrecorded(mut self) -> World {
        self.recording = None;
        self
    }

    /// Replaces its recording.
    #[doc(hidden)]
    pub fn record_to(&mut self, sink: impl RecordingSink) {
        self.recording = Some(Box::new(sink));
    }

    /// Its recording, if that is of this type.
    #[doc(hidden)]
    pub fn recording<S: RecordingSink>(&self) -> Option<&S> {
        (self.recording.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The same, to change.
    #[doc(hidden)]
    pub fn recording_mut<S: RecordingSink>(&mut self) -> Option<&mut S> {
        (self.recording.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    #[inline]
    pub(super) fn next_stop(&self) -> Option<Tick> {
        self.recording.as_ref()?.next_stop(self)
    }

    pub(super) fn stopped(&mut self) {
        if let Some(mut recording) = self.recording.take() {
            recording.stopped(self);
            self.recording = Some(recording);
        }
    }
}
