//! The ways in which a command ends early, and their exit codes.

use std::{fmt, io};

use farfield_replay::{ReplayError, tuning::TuningError};
use farfield_scenario::ScenarioError;

pub(crate) enum Failure {
    Diverged(String),
    Input(String),
    /// Bad input, already laid out on several lines.
    Explained(String),
    Damaged(String),
    Unsupported(String),
    /// Whoever reads the output has had enough, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub fn code(&self) -> u8 {
        match self {
            Failure::ClosedPipe => 0,
            Failure::Diverged(_) => 1,
            Failure::Input(_) | Failure::Explained(_) => 2,
            Failure::Damaged(_) => 3,
            Failure::Unsupported(_) => 4,
        }
    }

    pub fn writing(what: impl fmt::Display, error: &io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Input(format!("cannot write {what}: {error}")),
        }
    }
}

impl From<ScenarioError> for Failure {
    fn from(error: ScenarioError) -> Failure {
        Failure::Explained(error.to_string())
    }
}

impl From<TuningError> for Failure {
    fn from(error: TuningError) -> Failure {
        let message = error.to_string();
        match error {
            TuningError::Replay(ReplayError::TooLong { limit }) => {
                Failure::Input(format!("the run takes over {limit} units of work; --max-work N raises that"))
            }
            TuningError::Replay(ReplayError::Refused { .. }) => Failure::Diverged(message),
            TuningError::Replay(error) if error.is_unsupported() => Failure::Unsupported(message),
            TuningError::Replay(ReplayError::Open(_)) => Failure::Damaged(message),
            _ => Failure::Input(message),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Diverged(why)
            | Failure::Input(why)
            | Failure::Damaged(why)
            | Failure::Unsupported(why) => {
                write!(f, "error: {}", crate::terminal::one_line(why))
            }
            Failure::Explained(text) => f.write_str(text),
            Failure::ClosedPipe => Ok(()),
        }
    }
}
