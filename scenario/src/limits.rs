//! The most that a scenario may hold. Its map has [limits of its own](crate::map::limits).

/// Bytes in the file and its packs together.
pub const BYTES: usize = 128 << 20;
/// Lines and values together, counted as the line ends, commas, `=`, `:`, `[` and `{` in the file.
pub const ITEMS: usize = 24_000_000;
/// Levels of lists and tables.
pub const NESTING: usize = 16;
/// Names in all lists of `members`, once their ranges are expanded.
pub const MEMBERS: usize = 2_000_000;
/// Points in all routes that `via` finds.
pub const VIA_POINTS: usize = 50_000_000;
/// Different pairs of stops in all `via` lists, times the points of the road network.
pub const VIA_WORK: u64 = 10_000_000_000;
/// Packs.
pub const PACKS: usize = 256;
/// Levels of packs that name packs.
pub const PACK_DEPTH: usize = 16;
/// Forces that all scatters make. Their beats may have [`VIA_POINTS`] points.
pub const SCATTERED: usize = 1_000_000;
/// Bytes of text, such as `data`, that scatters copy to all their forces. Each good of `cargo` counts 32 more.
pub const SCATTERED_BYTES: u64 = 256 << 20;
/// Points in all routes that are taken from GPX files.
pub const GPX_POINTS: usize = 50_000_000;
/// Positions of all recorded observers.
pub const FIXES: usize = 2_000_000;
/// Errors that are reported in full, and likewise warnings. The rest are counted.
pub const DIAGNOSTICS: usize = 20;
