//! Polities, what became of them, and chains of facts.

use farfield_campaign::Campaign;
use farfield_core::{Fact, Span, Stance, State, Tick, Value};

use super::layout::{by_name, number, roughly, some_of, table};
use crate::{json, terminal::one_line};

/// It is left out for a world in which no settlement has changed hands and nobody is at war.
pub(super) fn polities(state: &State, most: usize) -> String {
    let campaign = Campaign::of(state);
    let won = |id: &_| campaign.changed_hands(*id).is_some();
    if !state.settlements().any(|it| won(&it.id())) && state.relations().all(|it| it.stance != Stance::War) {
        return String::new();
    }
    let names =
        |ids: Vec<_>| some_of(by_name(state, ids.into_iter().map(|id| (id, ()))).iter().map(|it| &it.0), 4);
    let rows =
        by_name(state, state.polities().map(|id| (id, ()))).into_iter().take(most).map(|(name, id, ())| {
            let held: Vec<_> = state.settlements_of(id).collect();
            let people: u64 =
                held.iter().filter_map(|&id| state.settlement(id)).map(|it| u64::from(it.population())).sum();
            vec![
                name.to_string(),
                number(held.len() as u64),
                number(people),
                names(state.related(id, Stance::War)),
                names(held.into_iter().filter(won).collect()),
            ]
        });
    format!("\nPolities\n{}", table(&["polity", ">settlements", ">people", "at war with", "has won"], rows))
}

/// A fact's own fields as `key value`, with times as a person reads them and no lists of points.
fn particulars(state: &State, fact: &Fact) -> String {
    let Value::Fields(fields) = fact.fields() else { return String::new() };
    let shown = fields
        .iter()
        .filter(|(key, value)| !matches!(*key, "remaining_route" | "looped") && *value != Value::None);
    let each = shown.map(|(key, value)| match (*key, value) {
        ("assault" | "arrives" | "ready" | "rallies" | "due", &Value::Integer(tick)) => {
            format!("{key} {}", when(Tick(tick as u64)))
        }
        _ => {
            let text = serde_json::to_string(&json::Named(Some(state), value)).unwrap_or_default();
            format!("{key} {}", text.replace('"', ""))
        }
    });
    each.collect::<Vec<_>>().join(", ")
}

/// In a history of years, the day is enough.
fn when(tick: Tick) -> Tick {
    if tick < Tick::from_days(365) { roughly(tick) } else { Tick(tick.0 - tick.0 % Span::from_days(1).0) }
}

pub(crate) fn of_chain(state: &State, heading: &str, chain: &[Fact]) -> String {
    let rows = chain.iter().map(|fact| {
        let subject = state.subject_of(fact).to_string();
        vec![
            when(fact.tick()).to_string(),
            fact.id().to_string(),
            subject,
            fact.name().into(),
            particulars(state, fact),
        ]
    });
    let facts =
        if chain.is_empty() { String::new() } else { table(&[">time", ">n", "id", "fact", ""], rows) };
    format!("{}\n{facts}", one_line(heading))
}
