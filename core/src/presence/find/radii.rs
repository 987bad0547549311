//! The radii that matter about an eye, and the shells between them.

use super::candidates::{Ring, Shell};
use crate::{
    Millimetres,
    presence::rules::{Bands, Distance},
};

/// A candidate's shell is the radii that it is within, as these bits.
pub(super) const IN_REACH: u8 = 1;
pub(super) const IN_SPAWN: u8 = 2;
/// Or else it is physical, and matters only once it leaves the despawn band.
pub(super) const KEPT: u8 = 4;

/// The distances that matter to an outlook.
#[derive(Clone, Copy, Debug)]
pub(super) struct Radii {
    pub(super) bands: Bands,
    pub(super) reach: Millimetres,
    pub(super) sight: Millimetres,
    pub(super) spherical: bool,
}

impl Radii {
    /// Every force this near is a candidate. One that is farther off is only if it is physical.
    pub(super) fn wanted(self) -> u64 {
        self.bands.spawn.max(self.reach).max(self.sight).0
    }

    pub(super) fn widest(self) -> Millimetres {
        Millimetres(self.wanted()).max(self.bands.despawn)
    }

    /// The least that an eye may stray from the centre of its watch.
    pub(super) fn slack(self) -> u64 {
        self.bands.spawn.0.clamp(300_000, 1 << 42)
    }

    pub(super) fn shells(self) -> [Shell; 5] {
        [0, 1, 2, 3, KEPT].map(|shell| {
            let radii = [(self.reach, IN_REACH), (self.bands.spawn, IN_SPAWN)].into_iter();
            let side = |within: bool| {
                radii.clone().filter(move |(_, bit)| (shell & bit != 0) == within).map(|it| it.0)
            };
            let ring = match shell {
                KEPT => Ring::new(None, Some(self.bands.despawn)),
                _ => Ring::new(side(false).max(), side(true).min()),
            };
            Shell { number: shell, ring, kept: shell == KEPT }
        })
    }

    #[inline]
    pub(super) fn shell_of(self, distance: Distance, old: u8) -> u8 {
        let bit = |radius: Millimetres, bit: u8| if distance <= radius.into() { bit } else { 0 };
        match old & bit(self.bands.despawn, KEPT) {
            0 => bit(self.reach, IN_REACH) | bit(self.bands.spawn, IN_SPAWN),
            kept => kept,
        }
    }
}
