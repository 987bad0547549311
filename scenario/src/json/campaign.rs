//! Fights, armies, towns and polities, each with the keys that it has in JSON.

use std::collections::BTreeMap;

use farfield_campaign::{Campaign, Fight};
use farfield_core::{Force, Id, Relation, Settlement, State, Value};

use super::views::details;

fn of_fight(fight: Fight) -> Value {
    let forces = BTreeMap::from_iter(fight.forces);
    Value::Fields(
        fields! { id: fight.id, forces: forces, rounds: fight.rounds, handed_over: fight.handed_over },
    )
}

pub(super) fn fights(state: &State) -> Value {
    Value::List(Campaign::of(state).fights().map(of_fight).collect())
}

pub(super) fn fight(state: &State, force: Force) -> Value {
    Campaign::of(state).fight_of(force.id()).map_or(Value::None, of_fight)
}

pub(super) fn army(state: &State, force: Force) -> Value {
    Campaign::of(state).army(force.id()).map_or(Value::None, |army| {
        Value::Fields(
            fields! { levy: army.levy, home: army.home, commander: army.commander, goal: army.goal },
        )
    })
}

pub(super) fn town(state: &State, settlement: Settlement) -> Value {
    let (campaign, id) = (Campaign::of(state), settlement.id());
    let mut all = fields! {
        storage: BTreeMap::from_iter(settlement.storage()),
        founded_by: settlement.founded_by(),
        building: campaign.building(id),
        famine: campaign.in_famine(id),
        changed_hands: campaign.changed_hands(id),
        inbound: Vec::from_iter(state.bound_for(id)),
    };
    let works =
        state.works(id).map(|it| fields! { recipe: it.recipe, count: it.count, productive: it.productive });
    let siege =
        campaign.siege(id).map(|it| fields! { polity: it.polity, armies: it.armies, assault: it.assault });
    let capture = campaign.capture(id).map(|(polity, due)| fields! { polity: polity, due: due });
    all.extend([
        ("works", Value::List(works.map(Value::Fields).collect())),
        ("siege", siege.map_or(Value::None, Value::Fields)),
        ("capture", capture.map_or(Value::None, Value::Fields)),
    ]);
    Value::Fields(all)
}

pub(super) fn relation(relation: Relation) -> Value {
    Value::Fields(fields! { between: relation.between, stance: relation.stance, cause: relation.cause })
}

pub(super) fn polity(state: &State, id: Id) -> Value {
    let other = |it: Relation| {
        it.between.contains(&id).then(|| (it.between[usize::from(it.between[0] == id)], it.stance))
    };
    let own = fields! {
        id: id,
        settlements: Vec::from_iter(state.settlements_of(id)),
        armies: Campaign::of(state).armies(id),
        stances: BTreeMap::from_iter(state.relations().filter_map(other)),
    };
    Value::Fields([own, details(state, id)].concat())
}
