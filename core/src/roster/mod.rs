//! Forces, routes and settlements as hosts see them: the definitions, commands and views that span
//! several mechanics.

mod fields;
mod force_definition;
mod force_spec;
mod force_view;
mod ground_queries;
mod queries;
mod revision;
mod settlement_spec;
mod status;
mod troop_view;
mod update;
mod view;

pub use fields::{Field, Setter};
pub use force_spec::ForceSpec;
pub use force_view::{Force, Voyage};
pub use ground_queries::Itinerary;
pub use settlement_spec::SettlementSpec;
pub use status::Status;
pub use update::{KindChanged, Place, Update};
pub use view::{Cohort, Person, Route, Settlement};

use crate::{
    force::row::ForceRow,
    mechanic::{Mechanic, Registrar},
};

pub(crate) struct Roster;

impl Mechanic for Roster {
    const NAME: &'static str = "roster";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.definition::<SettlementSpec>().definition::<crate::RouteSpec>().definition::<ForceSpec>();
        mechanic.command::<Update>().command::<Place>();
        mechanic.family::<update::Given>().on_revise::<ForceRow>(revision::prepare);
    }
}
