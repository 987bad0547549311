//! The `[[command]]` tables: one function for each `do`.

use farfield_core::{
    Command, Depart, Duty, Mechanics, Name, Observe, Order, Place, Report, Tick, Timer, Transfer, Update,
};

use super::{
    catalogue::{FORCES, Family, HOLDERS, RECORDS, REMOVABLE},
    derived,
    fields::{Build, Fields},
    ground, presence, records, shown, steps, tracks, troops,
    values::{self, amounts, count, flag, label, name, name_or_none, names, span, speed},
};
use crate::document::Value;

/// The speed of an observer on a route, unless it is given one.
const WALK: f64 = 1.4;

type Verb = fn(&mut Fields) -> Option<Command>;

const VERBS: [(&str, Verb); 33] = [
    ("define", |fields| Some(Command::define(records::batch(fields)))),
    ("ff_revise", revise),
    ("order", give_order),
    ("casualties", troops::casualties),
    ("reinforce", troops::reinforce),
    ("update", update),
    ("place", place),
    ("report", report),
    ("spawn_failed", spawn_failed),
    ("pin", |fields| pin(fields).map(|(id, owner)| Command::pin(id, &owner))),
    ("unpin", |fields| pin(fields).map(|(id, owner)| Command::unpin(id, &owner))),
    ("pin_area", presence::pin_area),
    ("unpin_area", presence::unpin_area),
    ("observe", observe),
    ("unobserve", unobserve),
    ("set", set),
    ("remove", |fields| subject(fields, REMOVABLE).map(Command::remove)),
    ("depart", depart),
    ("transfer", transfer),
    ("standby_clear", |fields| Some(Command::standby_clear(fields.get("location", name)))),
    ("restage", |_| Some(Command::restage())),
    ("timer", timer),
    ("cancel_timer", cancel_timer),
    ("relate", relate),
    ("ff_board", troops::board),
    ("ff_dismount", |fields| force(fields).map(Command::dismount)),
    ("ff_split", troops::split),
    ("ff_merge", troops::merge),
    ("ff_meter", troops::change_meter),
    ("ff_close_road", ground::close_road),
    ("ff_open_road", |fields| subject(fields, &[Family::Closure]).map(Command::open_road)),
    ("ff_remove_road", |fields| subject(fields, &[Family::Road]).map(Command::remove_road)),
    ("ff_remove_zone", |fields| subject(fields, &[Family::Zone]).map(Command::remove_zone)),
];

pub(super) fn command(fields: &mut Fields) -> Option<Command> {
    let time = fields.need("time", values::tick);
    Some(untimed(fields)?.at(time?))
}

/// Moves a command that is timed from another, which runs at `start`.
pub(super) fn after(start: Tick, later: Command) -> Command {
    let offset = later.tick().unwrap_or(Tick::ZERO);
    later.at(Tick(start.0.saturating_add(offset.0)))
}

pub(super) fn untimed(fields: &mut Fields) -> Option<Command> {
    let (cx, asked) = (fields.cx, fields.node.get("do").and_then(|node| values::text(node).ok()));
    if let Some((_, verb)) = VERBS.iter().find(|(name, _)| Some(shown(cx.mechanics, name)) == asked) {
        fields.get("do", Ok);
        return verb(fields);
    }
    let all: Vec<_> =
        verbs(cx.mechanics).chain(foreign_verbs(cx.mechanics)).map(|name| (name, name)).collect();
    let verb = fields.need("do", |node| values::one_of(node, &all));
    fields.abandon();
    derived::command(cx, verb?, fields.node)
}

fn verbs(mechanics: &Mechanics) -> impl Iterator<Item = &'static str> {
    VERBS.iter().map(|verb| shown(mechanics, verb.0))
}

/// The commands that have no reader here. A frame is only a host's way to send many at once.
pub(crate) fn foreign_verbs(mechanics: &Mechanics) -> impl Iterator<Item = &'static str> {
    mechanics.commands().filter(|name| *name != "frame" && verbs(mechanics).all(|verb| verb != *name))
}

pub(super) fn subject(fields: &mut Fields, families: &'static [Family]) -> Option<Name> {
    fields.need_reference("id", "is for", families)
}

pub(super) fn force(fields: &mut Fields) -> Option<Name> {
    subject(fields, &[Family::Force])
}

/// A duty or steps, and a label. A new force may start on a route whatever it does.
pub(super) fn order(fields: &mut Fields, route: Option<Name>, new_force: bool) -> Option<Order> {
    let (plan, label) = (steps::plan(fields), fields.get("label", label));
    let order = if fields.has("steps") {
        for key in ["duty", "to"].into_iter().chain((!new_force).then_some("route")) {
            fields.get(key, Ok);
            fields.exclusive("steps", key);
        }
        let by_road = fields.get("by_road", flag);
        plan?.when(by_road, Order::by_road)
    } else {
        match duty(fields, route, new_force) {
            None if label.is_some() && fields.is_sound() && new_force => {
                fields.refuse("label", "has no \"steps\", \"duty\" or \"to\" to label")
            }
            order => order,
        }?
    };
    Some(order.maybe(label.as_deref(), Order::label))
}

/// The keys `duty`, `to` and `by_road`.
fn duty(fields: &mut Fields, route: Option<Name>, new_force: bool) -> Option<Order> {
    use Duty::{Hold, MoveTo, PatrolRoute};
    const NOWHERE: &str = "has no \"to\" to go to by road";
    let (cx, title) = (fields.cx, fields.title());
    let duties: Vec<_> = Duty::ALL.iter().map(|&duty| (duty.name(), duty)).collect();
    let duty = fields.get("duty", |node| values::one_of(node, &duties));
    let (to, by_road) = (fields.get("to", |node| cx.spot(&title, node)), fields.get("by_road", flag));
    let (has_route, has_target) = (fields.has("route"), fields.has("to"));
    let duty = match duty {
        _ if fields.has("duty") => duty?,
        _ if has_target => MoveTo,
        _ if new_force && by_road == Some(true) => return fields.refuse("by_road", NOWHERE),
        _ if new_force => return None,
        _ if has_route => PatrolRoute,
        _ => return fields.need("duty", |_| Ok(Order::hold())),
    };
    let travels = duty.takes_target();
    let misfit =
        |key, verb| fields.refuse(key, &format!("has the duty {}, which {verb} {key:?}", duty.name()));
    let order = match duty {
        _ if has_target && !travels => misfit("to", "takes no"),
        _ if has_route && duty != PatrolRoute && !new_force => misfit("route", "takes no"),
        Hold if by_road == Some(true) => misfit("by_road", "takes no"),
        // It starts on its route, so it has no way to go there.
        PatrolRoute if new_force && by_road == Some(true) => fields.refuse("by_road", NOWHERE),
        PatrolRoute if !has_route => misfit("route", "needs the key"),
        _ if travels && !has_target => misfit("to", "needs the key"),
        PatrolRoute => route.map(Order::patrol),
        _ if travels => to.map(|to| Order::new(duty, None, Some(to))),
        _ => Some(Order::new(duty, None, None)),
    };
    Some(order?.when(by_road, Order::by_road))
}

fn give_order(fields: &mut Fields) -> Option<Command> {
    let (id, route) = (force(fields), fields.reference("route", "names route", &[Family::Route]));
    let (order, append) = (order(fields, route, false), fields.get("append", flag));
    Some(Command::order(id?, order?.when(append, Order::append)))
}

fn update(fields: &mut Fields) -> Option<Command> {
    let (cx, title) = (fields.cx, fields.title());
    let profile = fields.get("profile", |node| {
        let profile = name_or_none(node)?;
        Ok(profile.inspect(|it| cx.refer(&title, "names profile", &[Family::Profile], it, node.at)))
    });
    let fleet = fields.get("fleet", name_or_none);
    fleet.iter().flatten().for_each(|fleet| cx.introduce(Family::Fleet, fleet));
    let is_data_alone = values::table(fields.node).is_ok_and(|all| {
        fields.has("data") && all.iter().all(|it| ["time", "do", "id", "data"].contains(&&*it.key))
    });
    let update =
        Update::new(subject(fields, if is_data_alone { REMOVABLE } else { FORCES }).unwrap_or(0.into()))
            .maybe(fields.get("importance", values::importance), Update::importance)
            .maybe(fields.get("speed", speed), Update::speed)
            .maybe(fields.get("data", values::text), Update::data)
            .maybe(fields.get("home", |node| cx.spot(&title, node)), Update::home)
            .maybe(fields.reference("kind", "names kind", &[Family::Kind]), |update, kind| {
                update.kind(&kind.to_string())
            })
            .maybe(profile, |update, profile| update.no_profile().maybe(profile, Update::profile))
            .maybe(fleet, |update, fleet| update.no_fleet().maybe(fleet, Update::fleet));
    Some(update.into())
}

fn place(fields: &mut Fields) -> Option<Command> {
    let (cx, title, id) = (fields.cx, fields.title(), subject(fields, FORCES));
    let (at, location) = (fields.need("at", |node| cx.spot(&title, node)), fields.get("location", name));
    Some(Place::new(id?, at?).maybe(location, Place::location).into())
}

pub(super) fn report(fields: &mut Fields) -> Option<Command> {
    let cx = fields.cx;
    let report = Report::new(force(fields).unwrap_or(0.into()))
        .maybe(fields.get("token", count), Report::token)
        .maybe(fields.get("at", |node| cx.point(node)), Report::at)
        .maybe(fields.get("heading", values::degrees), Report::heading)
        .maybe(fields.get("next_point", count), Report::next_point)
        .when(fields.get("arrived", flag), Report::arrived)
        .maybe(fields.get("in_combat", flag), Report::in_combat)
        .maybe(fields.get("has_player", flag), Report::has_player);
    Some(report.into())
}

fn spawn_failed(fields: &mut Fields) -> Option<Command> {
    let (id, token) = (force(fields), fields.get("token", count));
    Some(Command::spawn_failed(id?, token))
}

fn pin(fields: &mut Fields) -> Option<(Name, String)> {
    force(fields).zip(fields.need("owner", label))
}

/// A top-level observer, or an `observe` command.
pub(super) fn observe(fields: &mut Fields) -> Option<Command> {
    let (cx, title, id) = (fields.cx, fields.title(), records::id(fields, Family::Observer));
    for [first, second] in [
        ["at", "route"],
        ["at", "gpx"],
        ["route", "gpx"],
        ["gpx", "speed"],
        ["gpx", "velocity"],
        ["route", "velocity"],
    ] {
        fields.exclusive(first, second);
    }
    let route = fields.reference("route", "follows route", &[Family::Route]);
    let (speed, location) = (fields.get("speed", speed), fields.get("location", name));
    let class = fields.reference("class", "is of class", &[Family::Class]);
    let velocity = fields.get("velocity", values::coordinates);
    let command = |observe: Observe| {
        Command::from(observe.maybe(location.clone(), Observe::location).maybe(class.clone(), Observe::class))
    };
    let recorded = tracks::recorded(fields, id.clone(), command);
    let observe = if fields.has("gpx") {
        fields.get("at", Ok);
        return recorded;
    } else if fields.has("route") {
        fields.get("at", Ok);
        Observe::following(id?, route?, speed.unwrap_or(WALK))
    } else {
        let at = fields.need("at", |node| cx.spot(&title, node))?;
        if speed.is_some() {
            return fields.refuse("speed", "has a speed, but no route to follow");
        }
        Observe::at(id?, at)
    };
    Some(command(observe.maybe(velocity, Observe::velocity)))
}

/// An observer is in one location at a time, so naming it is allowed and adds nothing.
fn unobserve(fields: &mut Fields) -> Option<Command> {
    fields.get("location", name);
    subject(fields, &[Family::Observer]).map(Command::unobserve)
}

fn set(fields: &mut Fields) -> Option<Command> {
    let entries = fields.need("settings", values::table)?;
    Some(Command::set(fields.cx.settings(entries)))
}

fn revise(fields: &mut Fields) -> Option<Command> {
    let settings = fields.cx.settings(fields.get("settings", values::table).unwrap_or_default());
    Some(Command::revise(records::batch(fields), settings))
}

fn depart(fields: &mut Fields) -> Option<Command> {
    let (id, route) = (force(fields), fields.need_reference("route", "names route", &[Family::Route]));
    let cargo = fields.get("cargo", amounts);
    Some(Depart::new(id?, route?).each(cargo, Depart::cargo).into())
}

fn transfer(fields: &mut Fields) -> Option<Command> {
    let (id, to) = (subject(fields, HOLDERS), fields.need_reference("to", "gives to", HOLDERS));
    let people = fields.get("people", |node| match node.value {
        Value::List(_) | Value::Text(_) => names(node).map(|who| (0, who)),
        _ => count(node).map(|count| (count, Vec::new())),
    });
    let ((count, people), who) = (people.unwrap_or_default(), fields.get("who", names).unwrap_or_default());
    let goods = match fields.has("people") || fields.has("who") {
        true => fields.get("goods", amounts),
        false => fields.need("goods", amounts),
    };
    let transfer = Transfer::new(id?, to?).each(goods, Transfer::goods).people(count);
    Some(people.into_iter().chain(who).fold(transfer, Transfer::who).into())
}

fn timer(fields: &mut Fields) -> Option<Command> {
    let (id, name, every) = (subject(fields, RECORDS), fields.need("name", label), fields.get("every", span));
    let after = if fields.has("every") { fields.get("after", span) } else { fields.need("after", span) };
    Some(match every {
        Some(every) => Timer::every(id?, &name?, every).maybe(after, Timer::first_after).into(),
        None => Timer::once(id?, &name?, after?).into(),
    })
}

fn cancel_timer(fields: &mut Fields) -> Option<Command> {
    let (id, name) = (subject(fields, RECORDS), fields.need("name", label));
    Some(Command::cancel_timer(id?, &name?))
}

fn relate(fields: &mut Fields) -> Option<Command> {
    let id = subject(fields, &[Family::Polity]);
    let with = fields.need_reference("with", "names polity", &[Family::Polity]);
    let stance = fields.need("stance", values::stance);
    Some(Command::relate(id?, with?, stance?))
}
