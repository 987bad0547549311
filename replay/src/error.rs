//! Why a save does not open, and why it does not replay.

use std::{fmt, io};

use farfield_core::{LoadError, SubmitError, Tick};

/// Why bytes did not give a world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// They do not start as an envelope does.
    #[error("this is not a Farfield save")]
    NotAnEnvelope,
    /// They were cut short or altered.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// They were written in a later format.
    #[error("the save is in format {found}, and this build reads up to format {known}; update Farfield")]
    NewerFormat {
        /// The save's format.
        found: u32,
        /// The latest that this build reads.
        known: u32,
    },
    /// They need a mechanic, or a version of one, that is not registered.
    #[error("{0}")]
    Mechanics(LoadError),
    /// They could not be read.
    #[error("the save cannot be read: {0}")]
    Io(#[from] io::Error),
}

impl OpenError {
    /// Whether the save may be sound, and needs a later build or other mechanics.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, OpenError::NewerFormat { .. } | OpenError::Mechanics(_))
    }

    pub(crate) fn damaged(why: impl fmt::Display) -> OpenError {
        OpenError::Damaged(why.to_string())
    }
}

impl From<LoadError> for OpenError {
    fn from(error: LoadError) -> OpenError {
        match error {
            LoadError::Damaged(why) => OpenError::Damaged(why),
            other => OpenError::Mechanics(other),
        }
    }
}

const WAY_FORWARD: &str = "its state still opens, but it cannot be replayed until \
    `farfield replay OLD --save NEW` has recorded it anew";

/// Why a save was not re-run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It does not open.
    #[error(transparent)]
    Open(#[from] OpenError),
    /// It is a plain envelope.
    #[error("the save holds a state but no recording, so there is nothing to replay")]
    NotRecorded,
    /// The same commands would now give other facts.
    #[error(
        "the recording was made under rules version {recorded}, and this build runs version {current}; \
         {WAY_FORWARD}"
    )]
    OtherRules {
        /// The recording's rules.
        recorded: u32,
        /// This build's.
        current: u32,
    },
    /// A family's stored form has changed, and every checksum with it.
    #[error("the recording was made with an earlier version of {0}; {WAY_FORWARD}")]
    OlderFamily(String),
    /// The world would not take a command that the recorded one took.
    #[error("the replay refuses a recorded {name:?} command: {error}")]
    Refused {
        /// The kind of command.
        name: &'static str,
        /// Why.
        error: SubmitError,
    },
    /// The tick is before the recording's start or after its end.
    #[error("the recording runs from {start} to {end}, which leaves out {tick}")]
    OutOfRange {
        /// The tick asked for.
        tick: Tick,
        /// The first that can be.
        start: Tick,
        /// The last.
        end: Tick,
    },
    /// Running it again takes more work than is allowed; see [`MAX_WORK`](crate::MAX_WORK).
    #[error("running the save again takes more than the limit of {limit} jobs and steps of reviews")]
    TooLong {
        /// The limit.
        limit: u64,
    },
    /// The game's [handlers](farfield_core::World::on) cannot be added to it.
    #[error("{0}")]
    Handlers(farfield_core::Refusal),
    /// The progress callback asked to stop.
    #[error("the replay was cancelled")]
    Cancelled,
}

impl ReplayError {
    /// Whether the save may be sound, and needs another build or other mechanics.
    pub fn is_unsupported(&self) -> bool {
        match self {
            ReplayError::Open(error) => error.is_unsupported(),
            other => matches!(other, ReplayError::OtherRules { .. } | ReplayError::OlderFamily(_)),
        }
    }
}
