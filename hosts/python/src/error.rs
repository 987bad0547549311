//! The engine's errors as the exceptions of `farfield.errors`.

use std::io;

use farfield::{
    OpenError, Refusal, SubmitError,
    replay::{ReplayError, file::FileError, store::StoreError, tuning::TuningError},
    scenario::{ScenarioError, json},
};
use pyo3::{PyErr, import_exception};

import_exception!(farfield.errors, DamagedSaveError);
import_exception!(farfield.errors, DivergenceError);
import_exception!(farfield.errors, FarfieldError);
import_exception!(farfield.errors, InputError);
import_exception!(farfield.errors, LateCommandError);
import_exception!(farfield.errors, UnknownIdError);
import_exception!(farfield.errors, UnknownSlotError);
import_exception!(farfield.errors, UnsupportedSaveError);

/// It can be made while the interpreter is left to other threads.
pub(crate) struct Raised(PyErr);

pub(crate) type Outcome<T> = Result<T, Raised>;

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> PyErr {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Raised {
        Raised(error)
    }
}

impl From<Refusal> for Raised {
    fn from(refusal: Refusal) -> Raised {
        let raise = if refusal.missing().is_some() { UnknownIdError::new_err } else { InputError::new_err };
        Raised(raise(refusal.to_string()))
    }
}

impl From<ScenarioError> for Raised {
    fn from(error: ScenarioError) -> Raised {
        Raised(InputError::new_err(error.to_string().trim_start_matches("error: ").to_owned()))
    }
}

pub(crate) fn without_places(error: ScenarioError) -> Raised {
    Raised(InputError::new_err(json::without_places(&error)))
}

/// PyO3 picks the subclass of `OSError` by the kind.
impl From<FileError> for Raised {
    fn from(error: FileError) -> Raised {
        Raised(io::Error::new(error.kind(), error.to_string()).into())
    }
}

impl From<SubmitError> for Raised {
    fn from(error: SubmitError) -> Raised {
        let raise = match error {
            SubmitError::Late { .. } => LateCommandError::new_err,
            SubmitError::Full(_) => FarfieldError::new_err,
            _ => InputError::new_err,
        };
        Raised(raise(error.to_string()))
    }
}

impl From<ReplayError> for Raised {
    fn from(error: ReplayError) -> Raised {
        let raise = match error {
            _ if error.is_unsupported() => UnsupportedSaveError::new_err,
            ReplayError::Open(_) => DamagedSaveError::new_err,
            ReplayError::Refused { .. } => DivergenceError::new_err,
            _ => InputError::new_err,
        };
        Raised(raise(error.to_string()))
    }
}

impl From<OpenError> for Raised {
    fn from(error: OpenError) -> Raised {
        ReplayError::from(error).into()
    }
}

impl From<StoreError> for Raised {
    fn from(error: StoreError) -> Raised {
        let raise = match error {
            StoreError::Submit(error) => return error.into(),
            StoreError::Io(ref cause) => {
                return Raised(io::Error::new(cause.kind(), error.to_string()).into());
            }
            StoreError::NoSuchSlot(_) => UnknownSlotError::new_err,
            StoreError::BadName => InputError::new_err,
            _ if error.is_unsupported() => UnsupportedSaveError::new_err,
            _ if error.is_damaged() => DamagedSaveError::new_err,
            _ => FarfieldError::new_err,
        };
        Raised(raise(error.to_string()))
    }
}

impl From<TuningError> for Raised {
    fn from(error: TuningError) -> Raised {
        match error {
            TuningError::Replay(error) => error.into(),
            _ => Raised(InputError::new_err(error.to_string())),
        }
    }
}
