//! Every read and write of the caller's memory. Each constructor trusts what the header asks of a
//! pointer, and checks all that can be checked.

use std::{
    ffi::{CStr, c_char},
    marker::PhantomData,
    ptr, slice,
};

use crate::{
    FARFIELD_ERROR_INVALID, FARFIELD_ERROR_NULL, FARFIELD_ERROR_SHORT_BUFFER, FARFIELD_ERROR_VERSION,
    result::{Failure, Outcome},
};

/// A struct that later versions may lengthen.
///
/// # Safety
///
/// Any bytes must be a valid value of it, and it must have no padding.
pub(crate) unsafe trait Growing: Copy {
    /// Its size in the first version of the API, which is the least that a caller may pass.
    const FIRST_SIZE: usize;
}

#[inline]
pub(crate) fn present<T>(pointer: *const T, name: &str) -> Outcome {
    if pointer.is_null() {
        Err(Failure::new(FARFIELD_ERROR_NULL, format_args!("{name} is NULL")))
    } else {
        Ok(())
    }
}

#[inline]
fn check_array<T>(pointer: *const T, count: usize, size: usize, least: usize, name: &str) -> Outcome {
    if count == 0 {
        return Ok(());
    }
    present(pointer, name)?;
    if size < least {
        let message =
            format_args!("{name}: the struct takes at least {least} bytes, and its size is given as {size}");
        return Err(Failure::new(FARFIELD_ERROR_SHORT_BUFFER, message));
    }
    match count.checked_mul(size).is_some_and(|bytes| isize::try_from(bytes).is_ok()) {
        true => Ok(()),
        false => Err(Failure::new(
            FARFIELD_ERROR_INVALID,
            format_args!("{name}: {count} items do not fit in memory"),
        )),
    }
}

pub(crate) fn known_flags(flags: u32, known: u32, name: &str) -> Outcome {
    match flags & !known {
        0 => Ok(()),
        rest => Err(Failure::new(FARFIELD_ERROR_VERSION, format_args!("{name}: unknown flags {rest:#x}"))),
    }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    present(pointer, name)?;
    // SAFETY: it is not null, and the caller ends it with a NUL.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|error| Failure::new(FARFIELD_ERROR_INVALID, format_args!("{name} is not UTF-8: {error}")))
}

pub(crate) unsafe fn bytes<'a>(pointer: *const u8, length: usize, name: &str) -> Outcome<&'a [u8]> {
    check_array(pointer, length, 1, 1, name)?;
    // SAFETY: it is not null, and the caller has so many bytes there.
    Ok(if length == 0 { &[] } else { unsafe { slice::from_raw_parts(pointer, length) } })
}

/// The caller's structs, as this version knows them. None need be aligned.
#[inline]
pub(crate) unsafe fn structs<T: Growing>(
    pointer: *const T,
    count: usize,
    size: usize,
    name: &'static str,
) -> Outcome<impl Iterator<Item = Outcome<T>>> {
    check_array(pointer, count, size, T::FIRST_SIZE, name)?;
    Ok((0..count).map(move |index| {
        // SAFETY: the caller has `count` structs of `size` bytes, and any bytes are a `T`.
        unsafe {
            let item = pointer.byte_add(index * size);
            if size == size_of::<T>() {
                return Ok(item.read_unaligned());
            }
            let given = slice::from_raw_parts(item.cast::<u8>(), size);
            let (known, later) = given.split_at(size.min(size_of::<T>()));
            if later.iter().any(|&byte| byte != 0) {
                let message = format_args!("{name}: a field is set that this version does not have");
                return Err(Failure::new(FARFIELD_ERROR_VERSION, message));
            }
            let mut value = std::mem::zeroed::<T>();
            ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut value).cast(), known.len());
            Ok(value)
        }
    }))
}

/// Room for results, checked before the call does anything.
pub(crate) struct Out<T> {
    start: *mut u8,
    capacity: usize,
    size: usize,
    item: PhantomData<T>,
}

impl<T: Copy> Out<T> {
    #[inline]
    unsafe fn checked(
        pointer: *mut T,
        capacity: usize,
        size: usize,
        least: usize,
        name: &str,
    ) -> Outcome<Self> {
        check_array(pointer, capacity, size, least, name)?;
        Ok(Out { start: pointer.cast(), capacity, size, item: PhantomData })
    }

    /// For a type whose size is fixed.
    #[inline]
    pub(crate) unsafe fn plain(pointer: *mut T, capacity: usize, name: &str) -> Outcome<Self> {
        // SAFETY: the terms are the caller's.
        unsafe { Out::checked(pointer, capacity, size_of::<T>(), size_of::<T>(), name) }
    }

    #[inline]
    pub(crate) unsafe fn sized(pointer: *mut T, capacity: usize, size: usize, name: &str) -> Outcome<Self>
    where
        T: Growing,
    {
        // SAFETY: the terms are the caller's.
        unsafe { Out::checked(pointer, capacity, size, T::FIRST_SIZE, name) }
    }

    /// What is past the capacity is left out.
    #[inline]
    pub(crate) fn put(&self, index: usize, value: T) {
        if index >= self.capacity {
            return;
        }
        // SAFETY: the constructor was promised `capacity` items of `size` bytes.
        unsafe {
            let item = self.start.add(index * self.size);
            if self.size == size_of::<T>() {
                return item.cast::<T>().write_unaligned(value);
            }
            item.write_bytes(0, self.size);
            ptr::copy_nonoverlapping((&raw const value).cast(), item, self.size.min(size_of::<T>()));
        }
    }

    #[inline]
    pub(crate) fn holds(&self, needed: usize, name: &str) -> Outcome {
        if needed <= self.capacity {
            return Ok(());
        }
        let message = format_args!("{name} has room for {}, and needs room for {needed}", self.capacity);
        Err(Failure::new(FARFIELD_ERROR_SHORT_BUFFER, message))
    }
}

impl Out<c_char> {
    /// Writes text and a NUL, or nothing.
    pub(crate) fn put_text(&self, text: &str, name: &str) -> Outcome {
        self.holds(text.len() + 1, name)?;
        text.bytes().chain([0]).enumerate().for_each(|(index, byte)| self.put(index, byte as c_char));
        Ok(())
    }
}

/// The capacity of a result that the caller may decline with a null pointer.
#[inline]
pub(crate) fn wanted<T>(pointer: *mut T) -> usize {
    usize::from(!pointer.is_null())
}

/// `flag` if the condition holds.
#[inline]
pub(crate) fn flag(condition: bool, flag: u32) -> u32 {
    if condition { flag } else { 0 }
}
