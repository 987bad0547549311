//! The facts of a page, in columns.

use std::collections::{BTreeMap, BTreeSet};

use farfield_core::{Fact, FactId, Layer, Mechanics, State, Tick, Value};
use serde_json::json;

use super::timeline::Pool;

/// The most facts of one kind, so that a flood of one cannot crowd out the rest.
const MOST_OF_A_KIND: u64 = 200_000;
/// Longer lists are given as their length.
const MOST_ITEMS: usize = 8;

/// The facts that say a good has run short, which is the word that people search for.
const SHORTAGES: [&str; 3] = ["stock_empty", "famine", "went_hungry"];

#[derive(Default)]
pub(super) struct Facts {
    /// The keys that are times or hold one, by kind of fact.
    times: BTreeMap<&'static str, BTreeSet<String>>,
    texts: Pool,
    counts: BTreeMap<&'static str, u64>,
    last_tick: Tick,
    last_numbers: [u64; 2],
    /// The ticks since the fact before; its layer, and twice the step from that layer's last number; the
    /// texts of its kind, subject and fields; its cause's layer and twice the step back to it, or -1;
    /// and the text of the record that it goes to or comes from, or -1.
    columns: [Vec<i64>; 7],
}

impl Facts {
    pub fn new(mechanics: &Mechanics) -> Facts {
        let schema: serde_json::Value =
            serde_json::from_str(&farfield_scenario::fact_schema(mechanics)).unwrap_or_default();
        let is_time =
            |form: &serde_json::Value| ["/tick\"", "/time\""].iter().any(|it| form.to_string().contains(it));
        let times = |kind| {
            let keys =
                schema["definitions"][format!("fact-{kind}")]["properties"].as_object().into_iter().flatten();
            (kind, keys.filter(|it| is_time(it.1)).map(|it| it.0.clone()).collect())
        };
        Facts { times: mechanics.facts().map(times).collect(), ..Facts::default() }
    }

    pub fn note(&mut self, state: &State, fact: &Fact) {
        let count = self.counts.entry(fact.name()).or_default();
        *count += 1;
        if *count > MOST_OF_A_KIND {
            return;
        }
        let layer = |id: FactId| usize::from(id.layer() == Layer::Presence);
        let (id, mut fields) = (fact.id(), fact.fields());
        let step = id.number() - std::mem::replace(&mut self.last_numbers[layer(id)], id.number());
        let back = |cause: FactId| {
            self.last_numbers[layer(cause)]
                .checked_sub(cause.number())
                .map(|back| back * 2 + layer(cause) as u64)
        };
        let cause = fact.cause().and_then(back).map_or(-1, |back| back as i64);
        let other = ["to", "from", "with", "zone"].into_iter().find_map(|key| match fields.field(key) {
            Some(&Value::Id(other)) => Some(self.texts.number(state.name(other).to_string()) as i64),
            _ => None,
        });
        state.name_ids(&mut fields);
        if let (Value::Fields(all), Some(times)) = (&mut fields, self.times.get(fact.name())) {
            all.iter_mut().filter(|it| times.contains(it.0)).for_each(|it| as_times(&mut it.1));
        }
        let phrase = match SHORTAGES.contains(&fact.name()) {
            true => format!("shortage {}", words(&fields).replacen("good ", "of ", 1)),
            false => words(&fields),
        };
        let texts = [fact.name().into(), state.subject_of(fact).to_string(), phrase];
        let [kind, subject, fields] = texts.map(|text| self.texts.number(text) as i64);
        let ticks = (fact.tick() - std::mem::replace(&mut self.last_tick, fact.tick())).0;
        let row = [
            ticks as i64,
            (step * 2) as i64 + layer(id) as i64,
            kind,
            subject,
            fields,
            cause,
            other.unwrap_or(-1),
        ];
        self.columns.iter_mut().zip(row).for_each(|(column, number)| column.push(number));
    }

    pub fn left_out(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.counts
            .iter()
            .filter(|it| *it.1 > MOST_OF_A_KIND)
            .map(|(kind, count)| (*kind, count - MOST_OF_A_KIND))
    }

    pub fn bytes(&self) -> usize {
        self.texts.bytes + self.columns[0].len() * 27
    }

    /// As JSON.
    pub fn finish(self) -> String {
        let left_out = json!(self.left_out().collect::<Vec<_>>());
        let columns = serde_json::to_string(&self.columns).unwrap_or_default();
        format!("{{\"leftOut\":{left_out},\"texts\":{},\"columns\":{columns}}}", json!(self.texts.finish()))
    }
}

fn as_times(value: &mut Value) {
    match value {
        Value::Integer(tick) => *value = Value::Text(Tick(*tick as u64).to_string()),
        Value::Fields(held) => held.iter_mut().for_each(|it| as_times(&mut it.1)),
        Value::List(held) => held.iter_mut().for_each(as_times),
        _ => {}
    }
}

/// A fact's fields as a phrase. What is empty or false is left unsaid.
fn words(value: &Value) -> String {
    let join =
        |parts: Vec<String>| parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
    match value {
        Value::Bool(flag) => if *flag { "yes" } else { "" }.into(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => ((number * 10.0).round() / 10.0).to_string(),
        Value::Text(text) => text.clone(),
        Value::List(items) if matches!(items[..], [Value::List(_), ..]) || items.len() > MOST_ITEMS => {
            format!("of {}", items.len())
        }
        Value::List(items) if !items.is_empty() => format!("[{}]", join(items.iter().map(words).collect())),
        Value::Map(entries) => {
            join(entries.iter().map(|(key, it)| format!("{} {}", words(it), words(key))).collect())
        }
        Value::Fields(fields) => {
            let field = |(key, value): &(&str, Value)| match (key.replace('_', " "), words(value)) {
                (key, said) if said.is_empty() || (key == "reserve" && said == "0") => String::new(),
                (key, _) if *value == Value::Bool(true) => key,
                (key, said) => format!("{key} {said}"),
            };
            // A row of the list has room for the first few, and positions say least.
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, value)| {
                (matches!(value, Value::List(_) | Value::Number(_)), *key != "late")
            });
            join(fields.into_iter().map(field).collect())
        }
        _ => String::new(),
    }
}
