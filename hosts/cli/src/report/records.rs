//! The tables of forces, routes and settlements.

use std::{cmp::Reverse, collections::BTreeMap};

use farfield_core::{Force, Id, Millimetres, Settlement, State};

use super::layout::{by_name, goods, natural, number, position, roughly, table};

fn section(title: &str, total: usize, most: usize, table: String) -> String {
    match total {
        0 => String::new(),
        _ if total <= most => format!("\n{title}\n{table}"),
        _ => format!(
            "\n{title}\n{table}  and {} more; `farfield inspect --all` lists them\n",
            number((total - most) as u64)
        ),
    }
}

fn location(state: &State, id: Id) -> String {
    if id == Id::DEFAULT_LOCATION { String::new() } else { state.name(id).to_string() }
}

fn presence(force: Force) -> &'static str {
    match () {
        () if force.is_eliminated() => "eliminated",
        () if force.is_physical() && !force.pins().is_empty() => "physical, pinned",
        () if force.is_physical() => "physical",
        () if force.is_parked() => "parked",
        () if force.is_waiting() => "waiting",
        () => "dormant",
    }
}

fn doing(state: &State, force: Force) -> String {
    let here = || state.settlements_near(force.address(), force.position(), Millimetres(0)).first().copied();
    if let Some(carrier) = force.carrier() {
        return format!("in {}", state.name(carrier));
    }
    if let Some((index, step)) = force.steps().find(|(index, _)| Some(*index) == force.step()) {
        return format!("step {index}: {step}");
    }
    match (force.voyage(), force.route(), force.target()) {
        _ if force.is_eliminated() => String::new(),
        _ if force.is_abandoned() => "abandoned".into(),
        (Some(voyage), ..) => format!("to {}, due {}", state.name(voyage.to), roughly(voyage.arrives)),
        (_, Some(route), _) => format!("on {}", state.name(route)),
        (_, _, Some(target)) => format!("{} {}", force.duty().name(), position(target)),
        _ => here().map_or(force.duty().name().into(), |settlement| format!("at {}", state.name(settlement))),
    }
}

/// The physical come first, so that a cut list keeps them.
pub(super) fn forces<'a>(
    state: &State,
    title: &str,
    forces: impl Iterator<Item = Force<'a>>,
    most: usize,
) -> String {
    let mut forces: Vec<_> = forces.collect();
    forces.sort_by_cached_key(|force| (Reverse(force.is_physical()), natural(&force.name())));
    let row = |&force: &Force| {
        vec![
            force.name().to_string(),
            force.kind().into(),
            number(force.strength()),
            if force.casualties() > 0 { number(force.casualties()) } else { String::new() },
            presence(force).into(),
            location(state, force.address().location),
            position(force.position()),
            doing(state, force),
            goods(state, &force.units()),
            goods(state, &force.cargo()),
            force
                .meters()
                .iter()
                .map(|(id, level)| format!("{} {}", state.name(*id), level.get()))
                .collect::<Vec<_>>()
                .join(", "),
        ]
    };
    let headings = [
        "force",
        "kind",
        ">strength",
        ">lost",
        "presence",
        "location",
        "x, z",
        "doing",
        "units",
        "cargo",
        "meters",
    ];
    section(title, forces.len(), most, table(&headings, forces.iter().take(most).map(row)))
}

pub(super) fn routes(state: &State, most: usize) -> String {
    let routes = by_name(state, state.routes().map(|route| (route.id, route)));
    let rows = routes.iter().take(most).map(|(name, _, route)| {
        let shape = match route.between {
            Some((from, to, time)) => format!("{} to {} in {time}", state.name(from), state.name(to)),
            None => format!(
                "{}, {} points",
                if route.path.is_loop() { "loop" } else { "open" },
                route.path.points().len()
            ),
        };
        vec![
            name.to_string(),
            format!("{} m", number((route.length.0 + 500) / 1000)),
            location(state, route.location),
            shape,
        ]
    });
    section("Routes", routes.len(), most, table(&["route", ">length", "location", "way"], rows))
}

/// Goods beyond this many would make a column each too wide, so they are listed in one.
const GOOD_COLUMNS: usize = 8;

pub(super) fn settlements(state: &State, most: usize) -> String {
    let settlements = by_name(state, state.settlements().map(|it| (it.id(), it)));
    let shown = &settlements[..settlements.len().min(most)];
    let mut traded = BTreeMap::new();
    for (_, _, settlement) in shown {
        let stock = settlement.stock();
        traded.extend(
            stock.iter().chain(settlement.storage()).map(|(good, _)| (state.name(good).to_string(), good)),
        );
    }
    let stock = |settlement: &Settlement| -> Vec<String> {
        let stock = settlement.stock();
        let cell = |&good: &Id| match (stock.get(good), settlement.price(good)) {
            (units, Some(price)) => format!("{} @ {price:<3}", number(units)),
            (0, None) => String::new(),
            (units, None) => number(units),
        };
        if traded.len() > GOOD_COLUMNS {
            vec![goods(state, &stock)]
        } else {
            traded.values().map(cell).collect()
        }
    };
    let rows = shown.iter().map(|(name, id, settlement)| {
        let (label, named) =
            (|id: Option<Id>| id.map(|id| state.name(id).to_string()), state.persons_in(*id).count());
        let head = [
            name.to_string(),
            label(settlement.tier()).unwrap_or_default(),
            label(settlement.polity()).unwrap_or_default(),
            location(state, settlement.address().location),
            number(settlement.population()),
            if named > 0 { number(named as u64) } else { String::new() },
        ];
        head.into_iter().chain(stock(settlement)).collect()
    });
    let columns: Vec<String> = match traded.len() > GOOD_COLUMNS {
        true => vec!["stock".into()],
        false => traded.keys().map(|good| format!(">{}", crate::terminal::one_line(good))).collect(),
    };
    let fixed = ["settlement", "tier", "polity", "location", ">people", ">named"];
    let headings: Vec<&str> = fixed.into_iter().chain(columns.iter().map(String::as_str)).collect();
    let priced = shown.iter().any(|(_, _, settlement)| settlement.storage().next().is_some());
    let title =
        if priced && traded.len() <= GOOD_COLUMNS { "Settlements (stock @ price)" } else { "Settlements" };
    section(title, settlements.len(), most, table(&headings, rows))
}
