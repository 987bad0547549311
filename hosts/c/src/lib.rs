//! The C API of Farfield. `include/farfield.h` is generated from this crate, and starts with the terms
//! that every function puts on its pointers. Rust programs use the `farfield` crate.

// The header lists them in this order.
mod boundary;
mod result;

mod files;
mod world;

mod command;
mod time;

mod fact;
mod handler;
mod query;
mod tree;

/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(feature = "store")]
mod store;

use std::ffi::c_char;

#[cfg(feature = "store")]
pub use self::store::*;
pub use self::{command::*, fact::*, files::*, handler::*, query::*, result::*, time::*, tree::*, world::*};

/// The version of this API. It rises when something is added; nothing is ever changed or taken away.
pub const FARFIELD_API_VERSION: u32 = 2;

/// A record's id: a number below 2^62 that you chose, or what `farfield_id` gives for a name.
pub type FarfieldId = u64;

/// The library's release, as in "0.2.0". It is lent for as long as the library is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Checks that the library has all that your header promises. Pass `FARFIELD_API_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_check_version(api_version: u32) -> FarfieldResult {
    guard(|| match api_version {
        1..=FARFIELD_API_VERSION => Ok(()),
        _ => Err(Failure::new(
            FARFIELD_ERROR_VERSION,
            format_args!(
                "the program needs API version {api_version}, and the library has {FARFIELD_API_VERSION}"
            ),
        )),
    })
}
