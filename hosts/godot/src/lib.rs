//! The Farfield add-on for Godot 4. Doc comments on its classes are the editor's help pages.

mod content;
mod force;
mod frame;
mod observer;
mod settings;
mod space;
mod store;
mod variant;
mod world;

use godot::prelude::*;

struct Farfield;

// SAFETY: this is the library's one entry point, and the library has no other unsafe code.
#[gdextension(entry_symbol = farfield_init)]
unsafe impl ExtensionLibrary for Farfield {}
