//! Units and meters, the keys that give them to records, and the commands that change them.

use farfield_campaign::{CaptureSpec, RefillSpec};
use farfield_core::{
    Command, DetailsSpec, Goods, Level, Losses, MeterChange, MeterSpec, Moves, Muster, Name, Records,
    Reinforcements, Span, Split, UnitSpec, mechanic::Definition,
};

use super::{
    Context,
    catalogue::{Family, REMOVABLE},
    commands::{force, subject},
    fields::{Build, Fields, Title},
    records::{id, interval, or_unnamed, positive},
    values::{self, Read, amounts, count, flag, label, metres, name, names, span, speed},
};
use crate::document::{Entry, Node};

pub(super) fn unit(fields: &mut Fields) -> Option<UnitSpec> {
    let (cx, title) = (fields.cx, fields.title());
    let ways: Vec<_> = Moves::ALL.iter().map(|&moves| (moves.name(), moves)).collect();
    let unit = UnitSpec::new(&or_unnamed(id(fields, Family::Unit)).to_string())
        .maybe(fields.get("crew", count), UnitSpec::crew)
        .maybe(fields.get("vehicle", flag), UnitSpec::vehicle)
        .maybe(fields.get("seats", count), UnitSpec::seats)
        .maybe(fields.get("capacity", |it| values::whole(it, 0, Goods::MAX_UNITS)), UnitSpec::capacity)
        .maybe(fields.get("speed", speed), UnitSpec::speed)
        .maybe(fields.get("moves", |node| values::one_of(node, &ways)), UnitSpec::moves)
        .maybe(fields.get("agents", count), UnitSpec::agents)
        .maybe(fields.get("target", label).as_deref(), UnitSpec::target);
    let help = "write it as in weapons = [{ against = \"soft\", range_m = 300, kill_time = \"10m\" }]";
    let Some(nodes) = fields.get("weapons", |node| values::list(node).map_err(|fault| fault.help(help)))
    else {
        return Some(unit);
    };
    let read = |(index, node)| Fields::read_part(cx, title.part("weapons", Some(index)), node, weapon);
    let weapons: Vec<_> = nodes.iter().enumerate().map(read).collect();
    weapons
        .into_iter()
        .try_fold(unit.unarmed(), |unit, it| it.map(|(at, range, time)| unit.weapon(&at, range, time)))
}

fn weapon(fields: &mut Fields) -> Option<(String, f64, Span)> {
    let (against, range) = (fields.need("against", label), fields.need("range_m", metres));
    let time = fields.need("kill_time", interval);
    Some((against?, range?, time?))
}

fn level(node: &Node) -> Read<f64> {
    values::number(node, "a number", -Level::MAX.get(), Level::MAX.get())
}

pub(super) fn meter(fields: &mut Fields) -> Option<MeterSpec> {
    let marks =
        |node: &Node| values::list(node).unwrap_or(std::slice::from_ref(node)).iter().map(level).collect();
    let meter = MeterSpec::new(or_unnamed(id(fields, Family::Meter)))
        .maybe(fields.get("min", level), MeterSpec::min)
        .maybe(fields.get("max", level), MeterSpec::max)
        .maybe(fields.get("per_hour", level), MeterSpec::per_hour)
        .maybe(fields.get("per_km", level), MeterSpec::per_km)
        .maybe(fields.get::<Vec<_>>("marks", marks), MeterSpec::marks);
    Some(meter)
}

/// A table whose keys name definitions of one family.
fn by_name<T>(
    (cx, title): (&Context, &Title),
    (link, family, example): (&'static str, &'static [Family], &str),
    node: &Node,
    value: impl Fn(&Node) -> Read<T>,
) -> Read<Vec<(Name, T)>> {
    let each = |entry: &Entry| {
        let name = values::name_from(&entry.key, entry.at)?;
        cx.refer(title, link, family, &name, entry.at);
        Ok((name, value(&entry.node)?))
    };
    values::table(node)
        .map_err(|fault| fault.help(format!("write it as in {example}")))?
        .iter()
        .map(each)
        .collect()
}

pub(super) fn units(fields: &mut Fields, key: &'static str) -> Option<Vec<(Name, u64)>> {
    let (cx, title, about) =
        (fields.cx, fields.title(), ("has unit", &[Family::Unit][..], "{ rifleman = 8 }"));
    fields.get(key, |node| by_name((cx, &title), about, node, |it| count(it).map(u64::from)))
}

pub(super) fn levels(fields: &mut Fields, key: &'static str) -> Option<Vec<(Name, f64)>> {
    let (cx, title, about) =
        (fields.cx, fields.title(), ("has meter", &[Family::Meter][..], "{ fuel = 80 }"));
    fields.get(key, |node| by_name((cx, &title), about, node, level))
}

/// The keys `meters` and `data` of anything but a force.
pub(super) fn details(fields: &mut Fields, empty: DetailsSpec, records: &mut Records) {
    let details = empty
        .each(levels(fields, "meters"), DetailsSpec::meter)
        .maybe(fields.get("data", values::text), DetailsSpec::data);
    records.extend((fields.has("meters") || fields.has("data")).then_some(details));
}

/// A table under a key that makes a definition of its own.
fn part<D: Definition>(
    fields: &mut Fields,
    key: &'static str,
    records: &mut Records,
    read: impl FnOnce(&mut Fields) -> Option<D>,
) {
    let (cx, title) = (fields.cx, fields.title().part(key, None));
    let checked = |fields: &mut Fields| {
        let spec = read(fields)?;
        spec.check()
            .map_or_else(|refusal| fields.refuse("", &format!("is refused: {refusal}")), |()| Some(spec))
    };
    records.extend(fields.get(key, Ok).and_then(|node| Fields::read_part(cx, title, node, checked)));
}

pub(super) fn refill(fields: &mut Fields, force: &Name, records: &mut Records) {
    part(fields, "refill", records, |fields| {
        let from = fields.need_reference("from", "takes people from", &[Family::Settlement]);
        let (to, count, every) =
            (fields.need("to", positive), fields.need("count", positive), fields.need("every", interval));
        Some(RefillSpec::new(force, from?, to?, count?, every?))
    });
}

pub(super) fn capture(fields: &mut Fields, settlement: &Name, records: &mut Records) {
    part(fields, "capture", records, |fields| {
        let (radius, time) = (fields.need("radius_m", metres), fields.need("time", span));
        Some(CaptureSpec::new(settlement, radius?, time?))
    });
}

/// The key `count`, which is needed unless one of the `others` is there.
fn heads(fields: &mut Fields, others: &[&str]) -> Option<u32> {
    match others.iter().any(|key| fields.has(key)) {
        true => fields.get("count", count).or(Some(0)),
        false => fields.need("count", count),
    }
}

fn muster<const LOSS: bool>(fields: &mut Fields) -> Option<Muster<LOSS>> {
    let (id, who) = (force(fields), fields.get("who", names).unwrap_or_default());
    who.iter().filter(|_| !LOSS).for_each(|person| fields.cx.introduce(Family::Person, person));
    let (count, units) = (heads(fields, &["who", "units", "crews"]), units(fields, "units"));
    Some(who.into_iter().fold(Muster::new(id?).count(count?).each(units, Muster::units), Muster::who))
}

pub(super) fn casualties(fields: &mut Fields) -> Option<Command> {
    let (losses, crews) = (muster(fields), units(fields, "crews"));
    Some(losses?.each(crews, Losses::crews).into())
}

pub(super) fn reinforce(fields: &mut Fields) -> Option<Command> {
    muster(fields).map(|it: Reinforcements| it.into())
}

pub(super) fn board(fields: &mut Fields) -> Option<Command> {
    let (id, carrier) = (force(fields), fields.need_reference("carrier", "names carrier", &[Family::Force]));
    Some(Command::board(id?, carrier?))
}

pub(super) fn split(fields: &mut Fields) -> Option<Command> {
    let (id, into) =
        (force(fields), fields.need("into", name).inspect(|it| fields.cx.introduce(Family::Force, it)));
    let (count, units) = (heads(fields, &["who", "units"]), units(fields, "units"));
    let (who, cargo) = (fields.get("who", names).unwrap_or_default(), fields.get("cargo", amounts));
    let split = Split::new(id?, into?).count(count?).each(units, Split::units).each(cargo, Split::cargo);
    Some(who.into_iter().fold(split, Split::who).into())
}

pub(super) fn merge(fields: &mut Fields) -> Option<Command> {
    let (id, into) = (force(fields), fields.need_reference("into", "names force", &[Family::Force]));
    Some(Command::merge(id?, into?))
}

pub(super) fn change_meter(fields: &mut Fields) -> Option<Command> {
    let (id, meter) =
        (subject(fields, REMOVABLE), fields.need_reference("name", "names meter", &[Family::Meter]));
    fields.exclusive("set", "add");
    let change = MeterChange::new(or_unnamed(id), or_unnamed(meter))
        .when(fields.get("zone", flag), MeterChange::zone)
        .maybe(fields.get("set", level), MeterChange::set)
        .maybe(fields.get("add", level), MeterChange::add)
        .maybe(fields.get("per_hour", level), MeterChange::per_hour);
    match ["set", "add", "per_hour"].iter().any(|key| fields.has(key)) || fields.has_unknown_key() {
        true => Some(change.into()),
        false => fields.refuse("name", "needs \"set\", \"add\" or \"per_hour\""),
    }
}
