//! Files: those that a game keeps in an archive of its own, and those that it writes.

use std::{
    ffi::{CString, c_char, c_void},
    io, ptr,
};

use farfield::scenario::Reader;

use crate::{FARFIELD_OK, FarfieldResult, boundary};

/// Points `*data` and `*length` at the bytes of a file and gives `FARFIELD_OK`, or gives anything else if there is no such
/// file. The bytes must last until it is called again, or the call that it serves returns. The path has `/` between its
/// parts. It must not use the world.
pub type FarfieldReadFile = Option<
    unsafe extern "C" fn(
        path: *const c_char,
        context: *mut c_void,
        data: *mut *const u8,
        length: *mut usize,
    ) -> FarfieldResult,
>;

/// A game's reader with the address of its context, or nothing for the disk.
#[derive(Clone, Copy)]
pub(crate) struct Files(FarfieldReadFile, usize);

impl Files {
    pub(crate) fn new(read: FarfieldReadFile, context: *mut c_void) -> Files {
        Files(read, context.expose_provenance())
    }

    pub(crate) fn serve(self, reader: Reader) -> Reader {
        let Files(Some(read), context) = self else { return reader };
        reader.read_files_with(move |path| {
            let (path, mut data, mut length) = (CString::new(path)?, ptr::null(), 0);
            // SAFETY: the terms of `FarfieldReadFile`.
            let bytes = unsafe {
                let result =
                    read(path.as_ptr(), ptr::with_exposed_provenance_mut(context), &mut data, &mut length);
                (result == FARFIELD_OK).then(|| boundary::bytes(data, length, "data").ok()).flatten()
            };
            bytes
                .map(Vec::from)
                .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the game has no such file"))
        })
    }
}

/// Replaces a file, such as a save, and returns once the new one is on disk. Whatever happens, the path holds the old bytes
/// or the new, whole. Since version 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_write_file(
    path: *const c_char,
    data: *const u8,
    length: usize,
) -> FarfieldResult {
    crate::result::guard(|| {
        // SAFETY: the header's terms.
        let (path, bytes) =
            unsafe { (boundary::text(path, "path")?, boundary::bytes(data, length, "data")?) };
        #[cfg(not(target_family = "wasm"))]
        let written = farfield::replay::file::write(path, bytes);
        #[cfg(target_family = "wasm")]
        let written = std::fs::write(path, bytes);
        written.map_err(|error| crate::result::Failure::new(crate::FARFIELD_ERROR_IO, error))
    })
}
