//! Asking for memory before it is needed. In a large world a miss costs as much as a thousand instructions.
//!
//! Most of that is finding the address, and a processor overlaps only those searches that are a few instructions
//! apart. So callers work out many addresses first, and then ask for them in a loop that does nothing else.

/// Starts to bring the first line of a value into the cache, and does not wait.
#[inline(always)]
pub(crate) fn prefetch_start<T>(value: &T) {
    branches::prefetch_read_data::<T, 0>(value);
}

/// The same for a place in a list, or past its end.
#[inline(always)]
pub(crate) fn prefetch_item<T>(list: &[T], at: usize) {
    branches::prefetch_read_data::<T, 0>(list.as_ptr().wrapping_add(at));
}

/// The same for the whole of a value, or two kilobytes.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (core::ptr::from_ref(value).cast::<u8>(), size_of_val(value).min(2048));
    let line = |offset| branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    (0..size).step_by(64).for_each(line);
    if size > 8 {
        line(size - 1);
    }
}
