//! What JavaScript needs besides the C API: memory for its arguments, and functions to point at.

use std::{
    ffi::{c_char, c_void},
    ptr,
};

use crate::{FarfieldFact, FarfieldHandler, FarfieldReadFile, FarfieldResult, FarfieldWorld};

#[allow(improper_ctypes, reason = "JavaScript never looks inside a world")]
#[link(wasm_import_module = "farfield")]
unsafe extern "C" {
    fn handle(world: *mut FarfieldWorld, fact: *const FarfieldFact, context: *mut c_void);
    fn read_file(
        path: *const c_char,
        context: *mut c_void,
        data: *mut *const u8,
        length: *mut usize,
    ) -> FarfieldResult;
}

#[unsafe(no_mangle)]
extern "C" fn farfield_wasm_handler() -> FarfieldHandler {
    Some(handle)
}

#[unsafe(no_mangle)]
extern "C" fn farfield_wasm_reader() -> FarfieldReadFile {
    Some(read_file)
}

/// So many words of 8 bytes, all 0.
#[unsafe(no_mangle)]
extern "C" fn farfield_wasm_alloc(words: usize) -> *mut u64 {
    Box::into_raw(vec![0_u64; words].into_boxed_slice()).cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn farfield_wasm_free(start: *mut u64, words: usize) {
    // SAFETY: `farfield_wasm_alloc` gave it for so many words, and it is freed once.
    drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(start, words)) });
}
