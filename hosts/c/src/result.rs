//! Error codes, their messages, and the guard that keeps a panic from crossing into C.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
};

use farfield::{Refusal, SubmitError, replay::ReplayError, scenario::ScenarioError};

/// `FARFIELD_OK` or a negative error. Later versions may add errors.
pub type FarfieldResult = i32;

/// The call did what it was asked.
pub const FARFIELD_OK: FarfieldResult = 0;
/// No error: `farfield_next_fact` has no more to give.
pub const FARFIELD_NO_FACT: FarfieldResult = 1;
/// A pointer is NULL.
pub const FARFIELD_ERROR_NULL: FarfieldResult = -1;
/// An array has too little room, or a struct's size is too small.
pub const FARFIELD_ERROR_SHORT_BUFFER: FarfieldResult = -2;
/// A scenario, a command, a setting or an argument is malformed, or a file cannot be read.
pub const FARFIELD_ERROR_INVALID: FarfieldResult = -3;
/// The world has no such record.
pub const FARFIELD_ERROR_NOT_FOUND: FarfieldResult = -4;
/// A command is for a tick that the world has been advanced to already.
pub const FARFIELD_ERROR_LATE: FarfieldResult = -5;
/// `max_commands` commands are waiting. Advance the world.
pub const FARFIELD_ERROR_FULL: FarfieldResult = -6;
/// The bytes are not a save, or were cut short or altered.
pub const FARFIELD_ERROR_DAMAGED: FarfieldResult = -7;
/// A save, a flag or a field needs another version of the library.
pub const FARFIELD_ERROR_VERSION: FarfieldResult = -8;
/// A bug in Farfield. A world that was being changed gives this from then on, and can only be freed.
pub const FARFIELD_ERROR_PANIC: FarfieldResult = -9;
/// A file or a store cannot be read or written, or another writer has taken its slot.
pub const FARFIELD_ERROR_IO: FarfieldResult = -10;

pub(crate) struct Failure {
    code: FarfieldResult,
    message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub(crate) fn new(code: FarfieldResult, message: impl Display) -> Failure {
        Failure { code, message: message.to_string() }
    }

    #[cold]
    fn publish(self) -> FarfieldResult {
        let message = CString::new(self.message.replace('\0', "\\0")).unwrap_or_default();
        // A call from a thread's own destructors finds this gone, and then has only the code.
        let _ = LAST_ERROR.try_with(|last| last.replace(Some(message)));
        self.code
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        let code =
            if refusal.missing().is_some() { FARFIELD_ERROR_NOT_FOUND } else { FARFIELD_ERROR_INVALID };
        Failure::new(code, refusal)
    }
}

impl From<ScenarioError> for Failure {
    fn from(error: ScenarioError) -> Failure {
        Failure::new(FARFIELD_ERROR_INVALID, error.to_string().trim_start_matches("error: "))
    }
}

impl From<SubmitError> for Failure {
    fn from(error: SubmitError) -> Failure {
        let code = match error {
            SubmitError::Late { .. } => FARFIELD_ERROR_LATE,
            SubmitError::Full(_) => FARFIELD_ERROR_FULL,
            _ => FARFIELD_ERROR_INVALID,
        };
        Failure::new(code, error)
    }
}

impl From<ReplayError> for Failure {
    fn from(error: ReplayError) -> Failure {
        Failure::new(
            if error.is_unsupported() { FARFIELD_ERROR_VERSION } else { FARFIELD_ERROR_DAMAGED },
            error,
        )
    }
}

#[cfg(feature = "store")]
impl From<farfield::replay::store::StoreError> for Failure {
    fn from(error: farfield::replay::store::StoreError) -> Failure {
        use farfield::replay::store::StoreError::{BadName, NoSuchGeneration, NoSuchSlot, Submit};
        let code = match error {
            Submit(error) => return error.into(),
            NoSuchSlot(_) | NoSuchGeneration(_) => FARFIELD_ERROR_NOT_FOUND,
            BadName => FARFIELD_ERROR_INVALID,
            _ if error.is_unsupported() => FARFIELD_ERROR_VERSION,
            _ if error.is_damaged() => FARFIELD_ERROR_DAMAGED,
            _ => FARFIELD_ERROR_IO,
        };
        Failure::new(code, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

/// The body of every exported function runs in here.
#[inline]
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> FarfieldResult {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => FARFIELD_OK,
        Ok(Err(failure)) => failure.publish(),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Failure::new(FARFIELD_ERROR_PANIC, format_args!("a bug in Farfield: {cause}")).publish()
        }
    }
}

/// This thread's last error in words, or "". It is lent until the next call that fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_last_error() -> *const c_char {
    let last = LAST_ERROR.try_with(|last| last.borrow().as_ref().map(|message| message.as_ptr()));
    last.ok().flatten().unwrap_or(c"".as_ptr())
}
