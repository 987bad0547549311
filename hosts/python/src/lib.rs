//! `farfield._native`: the engine, with JSON in and out. The package's Python files give it its manners.

mod arrays;
mod error;
mod store;
mod study;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        store::Slots,
        study::{check_settings, figures, is_recording, is_save, parse_time, replay, run_retuned},
        world::Engine,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
