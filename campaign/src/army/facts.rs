//! The facts of armies and sieges.

use alloc::string::String;

use farfield_core::{Id, Tick};

facts! {
    /// A settlement called up an army. The army's `mustered` fact cites this.
    Raised "raised" {
        /// The levy.
        levy: Id,
        /// How many.
        count: u32,
    }

    /// An army set out for a settlement. If that is an enemy's, this cites the fact that began the war.
    Marched "marched" {
        /// The settlement.
        to: Id,
    }

    /// An army is on its way to a settlement, to disband there.
    Recalled "recalled" {
        /// The settlement.
        to: Id,
    }

    /// An army's people and goods go back into a settlement.
    Disbanded "disbanded" {
        /// The settlement.
        into: Id,
        /// How many there are.
        people: u32,
    }

    /// An army had too little for a meal. Its `casualties` cite this.
    WentHungry "went_hungry" {
        /// The units that it needed.
        needed: u64,
        /// The units that it had.
        had: u64,
    }

    /// A settlement is besieged: its works make nothing, and no caravan sets out for it.
    SiegeBegan "siege_began" {
        /// The army.
        army: Id,
        /// The army's polity.
        polity: Id,
        /// When the assault is due.
        assault: Tick,
    }

    /// A siege is over.
    SiegeEnded "siege_ended" {
        /// `taken`, `repulsed`, `left`, `peace` or `changed_hands`.
        reason: String,
    }

    /// A besieged settlement was assaulted.
    Stormed "stormed" {
        /// How many attacked.
        attackers: u32,
        /// How many defended.
        defenders: u32,
        /// Whether it fell.
        taken: bool,
    }

    /// A besieged settlement gave up. It cites the famine.
    Surrendered "surrendered" {
        /// The polity of the besiegers.
        to: Id,
    }

    /// A settlement was given away by command.
    Ceded "ceded" {
        /// The polity that gets it.
        to: Id,
    }
}
