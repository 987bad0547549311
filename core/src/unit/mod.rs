//! Types of unit, and what forces are made of.

mod makeup;
mod spec;
mod troops;

pub(crate) use makeup::{Makeup, can_ride, dissolve};
pub(crate) use spec::{UnitRow, counts};
pub use spec::{UnitSpec, UnitType, Weapon};
pub use troops::apportion;
pub(crate) use troops::{Part, Troops};

use crate::{
    Id, State, Totals,
    kernel::shared::is_counted,
    mechanic::{Mechanic, Outcome, Registrar, Transaction},
    require,
};

/// The records that have a make-up.
pub(crate) fn made_up(state: &State) -> impl Iterator<Item = Id> {
    state.all::<makeup::Made>().map(|(id, _)| id)
}

pub(crate) struct UnitTypes;

impl Mechanic for UnitTypes {
    const NAME: &'static str = "ff_unit";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<UnitRow>().family::<makeup::MakeupRow>().family::<makeup::Made>();
        mechanic.definition::<UnitSpec>();
    }

    fn validate(state: &State) -> Outcome {
        let stored = state.all::<makeup::MakeupRow>().map(|(id, row)| (id, row.users));
        let sound = is_counted(stored, state.all::<makeup::Made>().map(|(_, made)| made.makeup));
        require!(sound, "malformed", "a make-up miscounts its forces");
        Ok(())
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, taken: &mut Totals) -> Outcome {
        taken.units.add_all(&dissolve(tx, id));
        Ok(())
    }
}
