//! Lists of records, at the top level or in a `define` command.

use farfield_campaign::AllegianceSpec;
use farfield_core::{
    CohortSpec, DetailsSpec, Field, ForceSpec, GoodSpec, Goods, KindSpec, LocationSpec, Mechanics, Name,
    PersonSpec, Point, PolitySpec, RecipeSpec, Records, RelationSpec, RoadsSpec, RouteSpec, Setter,
    SettlementSpec, Span, mechanic::Definition,
};

use super::{
    Context,
    catalogue::{Family, HOLDERS, RECORDS},
    commands, derived,
    fields::{Build, Fields},
    ground, live, presence, scatter, tracks, troops,
    values::{self, Read, amounts, count, flag, metres, name, span, speed},
};
use crate::{document::Node, limits};

pub(super) fn batch(fields: &mut Fields) -> Records {
    let mut records = Records::new();
    let all = &mut records;
    each(fields, all, |fields, _| presence::pool(fields));
    each(fields, all, |fields, _| kind(fields));
    each(fields, all, |fields, _| presence::profile(fields));
    each(fields, all, |fields, _| presence::class(fields));
    each(fields, all, |fields, _| troops::unit(fields));
    each(fields, all, |fields, _| troops::meter(fields));
    each(fields, all, |fields, _| good(fields));
    each(fields, all, |fields, _| recipe(fields));
    each(fields, all, |fields, _| location(fields));
    each(fields, all, polity);
    each(fields, all, |fields, _| relation(fields));
    each(fields, all, settlement);
    each(fields, all, |fields, _| ground::road(fields));
    each(fields, all, ground::zone);
    each(fields, all, |fields, _| route(fields));
    each(fields, all, force);
    each(fields, all, person);
    each(fields, all, |fields, _| cohort(fields));
    let cx = fields.cx;
    for node in tables(fields, "scatter") {
        Fields::read(cx, "scatter", node, |fields| scatter::read(fields, all));
    }
    // A scenario's roads come from its map.
    if cx.live {
        each(fields, all, |fields, _| live::roads(fields));
    }
    for (kind, owns_id) in listed(cx.mechanics) {
        if !fields.known().contains(&kind) {
            let family = if owns_id { Family::Foreign(kind) } else { Family::Content(kind) };
            tables(fields, kind).iter().for_each(|node| derived::definition(cx, family, node, all));
        }
    }
    records
}

/// The kinds of definition that a scenario has lists of. Its map gives the roads, and each record its own details.
pub(crate) fn listed(mechanics: &Mechanics) -> impl Iterator<Item = (&'static str, bool)> {
    mechanics
        .definitions()
        .filter(|(kind, _)| ![RoadsSpec::KIND, super::shown(mechanics, DetailsSpec::KIND)].contains(kind))
}

/// The tables under a key, written as `[[key]]`.
pub(super) fn tables<'a>(fields: &mut Fields<'a>, key: &'static str) -> &'a [Node<'a>] {
    let help = || format!("write [[{key}]] in TOML, or \"{key}\": [{{…}}] in JSON");
    fields.get(key, |node| values::list(node).map_err(|fault| fault.help(help()))).unwrap_or_default()
}

fn each<D: Definition>(
    fields: &mut Fields,
    records: &mut Records,
    read: impl Fn(&mut Fields, &mut Records) -> Option<D>,
) {
    tables(fields, super::shown(fields.cx.mechanics, D::KIND))
        .iter()
        .for_each(|node| one(fields.cx, node, records, &read));
}

pub(super) fn one<D: Definition>(
    cx: &Context,
    node: &Node,
    records: &mut Records,
    read: impl Fn(&mut Fields, &mut Records) -> Option<D>,
) {
    let noun = super::shown(cx.mechanics, D::KIND);
    let Some(spec) = Fields::read(cx, noun, node, |fields| read(fields, records)) else { return };
    match spec.check() {
        Ok(()) => records.push(spec),
        // It may only lack what the map would have given it.
        Err(_) if cx.atlas.is_broken() => {}
        Err(refusal) => cx.error(|| node.fault(format!("{noun} {}: {refusal}", spec.name().quoted()))),
    }
}

pub(super) fn id(fields: &mut Fields, family: Family) -> Option<Name> {
    let cx = fields.cx;
    fields.need("id", |node| name(node).inspect(|id| cx.define(family, id, node.at)))
}

/// A record without an id is still read, for its other faults. Nothing is made of it.
pub(super) fn or_unnamed(id: Option<Name>) -> Name {
    id.unwrap_or_else(|| 0.into())
}

fn kind(fields: &mut Fields) -> Option<KindSpec> {
    let kind = KindSpec::new(&or_unnamed(id(fields, Family::Kind)).to_string())
        .maybe(fields.get("speed", speed), KindSpec::speed)
        .maybe(fields.get("rank", |node| values::whole(node, 0, u8::MAX)), KindSpec::rank)
        .maybe(fields.get("patrols", flag), KindSpec::patrols)
        .maybe(fields.get("eliminate_when_reached", flag), KindSpec::eliminate_when_reached)
        .maybe(fields.get("radio", flag), KindSpec::radio)
        .maybe(fields.reference("pool", "is in pool", &[Family::Pool]), KindSpec::pool);
    Some(ground::gait(fields, kind))
}

fn good(fields: &mut Fields) -> Option<GoodSpec> {
    let id = id(fields, Family::Good);
    let (empty, full) = (fields.need("price_empty", count), fields.need("price_full", count));
    if full? > empty? {
        return fields.refuse("price_full", "cannot cost more where a store is full than where it is empty");
    }
    Some(GoodSpec::new(id?, empty?, full?))
}

pub(super) fn interval(node: &Node) -> Read<Span> {
    span(node)
        .and_then(|span| if span > Span::ZERO { Ok(span) } else { Err(node.expected("at least \"1ms\"")) })
}

pub(super) fn positive(node: &Node) -> Read<u32> {
    values::whole(node, 1, u32::MAX)
}

fn recipe(fields: &mut Fields) -> Option<RecipeSpec> {
    let id = or_unnamed(id(fields, Family::Recipe));
    let recipe = RecipeSpec::new(id, fields.need("every", interval).unwrap_or_default())
        .each(fields.get("takes", amounts), RecipeSpec::takes)
        .each(fields.get("makes", amounts), RecipeSpec::makes)
        .maybe(fields.get("per_people", positive), RecipeSpec::per_people);
    Some(recipe)
}

fn location(fields: &mut Fields) -> Option<LocationSpec> {
    let location = LocationSpec::new(or_unnamed(id(fields, Family::Location)));
    Some(location.maybe(fields.get("world", name), LocationSpec::world))
}

fn polity(fields: &mut Fields, records: &mut Records) -> Option<PolitySpec> {
    let id = or_unnamed(id(fields, Family::Polity));
    troops::details(fields, DetailsSpec::new(&id), records);
    Some(PolitySpec::new(id))
}

fn relation(fields: &mut Fields) -> Option<RelationSpec> {
    let (cx, title) = (fields.cx, fields.title());
    let polity = |node: &Node| {
        name(node).inspect(|it| cx.refer(&title, "is with polity", &[Family::Polity], it, node.at))
    };
    let between = fields.need("between", |node| match values::list(node) {
        Ok([a, b]) => Ok((polity(a)?, polity(b)?)),
        _ => Err(node.expected("a list of two polities")),
    });
    let (stance, (a, b)) = (fields.need("stance", values::stance), between?);
    Some(RelationSpec::new(a, b, stance?))
}

fn settlement(fields: &mut Fields, records: &mut Records) -> Option<SettlementSpec> {
    let (cx, title, id) = (fields.cx, fields.title(), or_unnamed(id(fields, Family::Settlement)));
    let works = fields.get("works", |node| {
        let work = |entry: &crate::document::Entry| {
            let recipe = values::name_from(&entry.key, entry.at)?;
            cx.refer(&title, "works recipe", &[Family::Recipe], &recipe, entry.at);
            Ok((recipe, count(&entry.node)?))
        };
        values::table(node)?.iter().map(work).collect()
    });
    troops::details(fields, DetailsSpec::new(&id), records);
    troops::capture(fields, &id, records);
    members(fields, &id, records);
    let settlement =
        SettlementSpec::new(id, fields.need("at", |node| cx.site(node, false)).unwrap_or_default())
            .maybe(fields.get("location", name), SettlementSpec::location)
            .maybe(fields.get("population", count), SettlementSpec::population)
            .maybe(fields.reference("polity", "belongs to polity", &[Family::Polity]), SettlementSpec::polity)
            .maybe(fields.get("tier", name), SettlementSpec::tier)
            .maybe(fields.reference("founded_by", "was founded by", RECORDS), SettlementSpec::founded_by)
            .each(fields.get("stock", amounts), SettlementSpec::stock)
            .each(fields.get("storage", amounts), SettlementSpec::storage)
            .each(works, SettlementSpec::works);
    Some(settlement)
}

fn route(fields: &mut Fields) -> Option<RouteSpec> {
    let (cx, id) = (fields.cx, or_unnamed(id(fields, Family::Route)));
    let looped = fields.get("loop", flag);
    for [first, second] in [["points", "via"], ["points", "gpx"], ["via", "gpx"]] {
        fields.exclusive(first, second);
    }
    let via = fields.get("via", |node| cx.via(node, looped == Some(true)));
    let points =
        fields.get("points", |node| cx.points(node)).or(via).or(tracks::points(fields)).unwrap_or_default();
    let location = fields.get("location", name);
    let stretches: Vec<_> = tables(fields, "stretches")
        .iter()
        .filter_map(|node| Fields::read(cx, "stretch", node, stretch))
        .collect();

    let route = if ["from", "to", "duration", "stretches"].iter().any(|key| fields.has(key)) {
        let from = fields.need_reference("from", "starts at settlement", &[Family::Settlement]);
        let to = fields.need_reference("to", "ends at settlement", &[Family::Settlement]);
        let duration = match fields.has("stretches") {
            true => fields
                .get("duration", interval)
                .or(Some(stretches.iter().fold(Span::ZERO, |sum, it| sum + it.2))),
            false => fields.need("duration", interval),
        };
        let route = RouteSpec::between(id, from?, to?, duration?)
            .through(points)
            .maybe(location, RouteSpec::location);
        stretches
            .into_iter()
            .fold(route, |route, (location, points, time)| route.stretch(location, points, time))
    } else {
        // They are absent, but a misspelt one must still be recognised.
        for key in ["from", "to", "duration"] {
            fields.get(key, Ok);
        }
        let Some(line) = ["points", "via", "gpx"].into_iter().find_map(|key| fields.node.get(key)) else {
            fields.need("points", Ok);
            return None;
        };
        RouteSpec::new(id, points).maybe(location.or_else(|| cx.location_of(line)), RouteSpec::location)
    };
    Some(route.when(looped, RouteSpec::looped))
}

fn stretch(fields: &mut Fields) -> Option<(Option<Name>, Vec<Point>, Span)> {
    let cx = fields.cx;
    let (location, points) = (fields.get("location", name), fields.need("points", |node| cx.points(node)));
    let duration = fields.need("duration", interval);
    Some((location, points?, duration?))
}

pub(super) fn force(fields: &mut Fields, records: &mut Records) -> Option<ForceSpec> {
    let (cx, title, id) = (fields.cx, fields.title(), or_unnamed(id(fields, Family::Force)));
    let kind = or_unnamed(fields.need_reference("kind", "is of kind", &[Family::Kind]));
    let members = members(fields, &id, records);
    let has_units = fields.has("units");
    let strength = match () {
        () if has_units => fields.get("strength", count),
        () if fields.has("members") => fields.get("strength", positive).or(Some(members)),
        () => fields.need("strength", positive),
    };
    let (is_empty, strength) = (has_units && strength == Some(0), strength.unwrap_or(0));
    troops::refill(fields, &id, records);
    if strength < members && (strength > 0 || !has_units) {
        fields.refuse::<()>("strength", &format!("has {members} members, which is more than its strength"));
    }
    fields.exclusive("route", "at");
    let route = fields.reference("route", "follows route", &[Family::Route]);
    if fields.has("offset_m") && fields.has("at") {
        fields.refuse::<()>("offset_m", "has an offset, but no route to be along");
    }
    let polity = fields.reference("polity", "serves polity", &[Family::Polity]);
    records.extend(polity.map(|polity| AllegianceSpec::new(&id, polity)));
    let force = ForceSpec::new(id, &kind.to_string(), strength)
        .maybe(commands::order(fields, route.clone(), true), ForceSpec::order)
        .maybe(route, ForceSpec::route)
        .abandoned(is_empty)
        .maybe(fields.get("at", |node| cx.spot(&title, node)), ForceSpec::at)
        .maybe(fields.get("offset_m", metres), ForceSpec::offset_m);
    Some(Field::ALL.iter().fold(force, |force, field| with_field(fields, force, field)))
}

fn with_field(fields: &mut Fields, force: ForceSpec, &Field { key, set, .. }: &Field) -> ForceSpec {
    let (cx, title) = (fields.cx, fields.title());
    match set {
        Setter::Flag(set) => force.maybe(fields.get(key, flag), set),
        Setter::Whole(set) => force.maybe(fields.get(key, values::importance), set),
        Setter::Units(set) => force.maybe(fields.get(key, |it| values::whole(it, 0, Goods::MAX_UNITS)), set),
        Setter::Speed(set) => force.maybe(fields.get(key, speed), set),
        Setter::Degrees(set) => force.maybe(fields.get(key, values::degrees), set),
        Setter::Text(set) => force.maybe(fields.get(key, values::text), set),
        Setter::Position(set) => force.maybe(fields.get(key, |node| cx.spot(&title, node)), set),
        Setter::Location(set) => force.maybe(fields.get(key, name), set),
        Setter::Profile(set) => force.maybe(fields.reference(key, "has profile", &[Family::Profile]), set),
        Setter::Fleet(set) => {
            force.maybe(fields.get(key, name).inspect(|it| cx.introduce(Family::Fleet, it)), set)
        }
        Setter::Amounts(set) => force.each(fields.get(key, amounts), set),
        Setter::Makeup(set) => force.each(troops::units(fields, key), set),
        Setter::Levels(set) => force.each(troops::levels(fields, key), set),
    }
}

/// Adds a person for each name under `members`, and returns how many there are.
fn members(fields: &mut Fields, place: &Name, records: &mut Records) -> u32 {
    let (cx, mut added) = (fields.cx, 0);
    let mut add = |person: Name, at| {
        cx.define(Family::Person, &person, at);
        records.push(PersonSpec::new(person, place));
        added += 1;
    };
    fields.get("members", |node| {
        for item in values::list(node)? {
            let range = values::text(item).ok().and_then(numbered);
            let more = range.map_or(1, |(_, first, last, ..)| last.saturating_sub(first).saturating_add(1));
            cx.members.set(cx.members.get().saturating_add(more));
            if cx.members.get() > limits::MEMBERS as u64 {
                return Err(item.fault(format!("the scenario has over {} members", limits::MEMBERS)));
            }
            match range {
                Some((_, first, last, ..)) if first > last => {
                    return Err(item.fault("this range runs backwards"));
                }
                Some((before, first, last, width, after)) => {
                    for number in first..=last {
                        add(
                            values::name_from(&format!("{before}{number:0width$}{after}"), item.at)?,
                            item.at,
                        );
                    }
                }
                None => add(name(item)?, item.at),
            }
        }
        Ok(())
    });
    added
}

/// The parts of a name with a range in it, as in `carter-{1..12}`. `{01..12}` has a width of 2.
fn numbered(text: &str) -> Option<(&str, u64, u64, usize, &str)> {
    let (before, rest) = text.split_once('{')?;
    let (range, after) = rest.split_once('}')?;
    let (first, last) = range.split_once("..")?;
    let width = first.len().min(Name::MAX_BYTES + 1);
    Some((before, first.parse().ok()?, last.parse().ok()?, width, after))
}

fn person(fields: &mut Fields, records: &mut Records) -> Option<PersonSpec> {
    let (id, place) =
        (or_unnamed(id(fields, Family::Person)), fields.need_reference("place", "is in", HOLDERS));
    let unit = fields.reference("unit", "is of unit", &[Family::Unit]);
    troops::details(fields, DetailsSpec::new(&id), records);
    Some(PersonSpec::new(id, place?).maybe(unit, PersonSpec::unit))
}

fn cohort(fields: &mut Fields) -> Option<CohortSpec> {
    let (id, place) = (id(fields, Family::Cohort), fields.need_reference("place", "is in", HOLDERS));
    let count = fields.need("count", count);
    Some(CohortSpec::new(id?, place?, count?))
}
