//! The tables that say who is on stage for whom: profiles, pools, classes of observer and pinned areas.

use std::{cell::RefCell, collections::HashSet};

use farfield_core::{ClassSpec, Command, Name, PinArea, PoolSpec, ProfileSpec};

use super::{
    catalogue::Family,
    fields::{Build, Fields},
    records::{id, or_unnamed},
    values::{self, count, flag, metres, name, span},
};
use crate::{
    diagnostic::Fault,
    document::{Entry, Node},
};

pub(super) fn profile(fields: &mut Fields) -> Option<ProfileSpec> {
    let (cx, title, id) = (fields.cx, fields.title(), or_unnamed(id(fields, Family::Profile)));
    let named = RefCell::new(HashSet::new());
    let class = |class: Name, at| {
        cx.refer(&title, "names class", &[Family::Class], &class, at);
        match named.borrow_mut().insert(class.id()) {
            true => Ok(class),
            false => Err(Fault::new(at, format!("class {} is named twice", class.quoted()))),
        }
    };
    let classes =
        |node: &Node| values::names(node)?.into_iter().map(|it| Ok((class(it, node.at)?, ()))).collect();
    let radii = |entry: &Entry| match values::list(&entry.node) {
        Ok([spawn, despawn]) => Ok((
            class(values::name_from(&entry.key, entry.at)?, entry.at)?,
            (metres(spawn)?, metres(despawn)?),
        )),
        _ => Err(entry.node.expected("[spawn_m, despawn_m]")),
    };
    let base = match fields.get("standby_m", metres) {
        Some(radius) => ProfileSpec::standby(id, radius),
        None => ProfileSpec::new(id),
    };
    let profile = base
        .maybe(fields.get("spawn_m", metres), ProfileSpec::spawn_m)
        .maybe(fields.get("despawn_m", metres), ProfileSpec::despawn_m)
        .maybe(fields.get("dwell", span), ProfileSpec::dwell)
        .maybe(fields.get("budgeted", flag), ProfileSpec::budgeted)
        .maybe(fields.get("spherical", flag), ProfileSpec::spherical)
        .maybe(fields.get("freeze", flag), ProfileSpec::freeze)
        .maybe(fields.get("agents_per_force", count), ProfileSpec::agents_per_force)
        .each(fields.get("reacts_to", classes), |profile, class, ()| profile.reacts_to(class))
        .each(
            fields.get("reacts_within", |node| values::table(node)?.iter().map(radii).collect()),
            |profile, class, (spawn, despawn)| profile.reacts_within(class, spawn, despawn),
        )
        .each(fields.get("ignores", classes), |profile, class, ()| profile.ignores(class));
    Some(profile)
}

pub(super) fn pool(fields: &mut Fields) -> Option<PoolSpec> {
    let (id, agents) = (id(fields, Family::Pool), fields.need("agent_budget", count));
    Some(PoolSpec::new(id?, agents?))
}

pub(super) fn class(fields: &mut Fields) -> Option<ClassSpec> {
    let class = ClassSpec::new(or_unnamed(id(fields, Family::Class)))
        .maybe(fields.get("spawn_m", metres), ClassSpec::spawn_m)
        .maybe(fields.get("despawn_m", metres), ClassSpec::despawn_m)
        .maybe(fields.get("opt_in", flag), ClassSpec::opt_in);
    Some(class)
}

pub(super) fn pin_area(fields: &mut Fields) -> Option<Command> {
    let (cx, title, id) = (fields.cx, fields.title(), id(fields, Family::Area));
    let (at, radius) = (fields.need("at", |node| cx.spot(&title, node)), fields.need("radius_m", metres));
    let location = fields.get("location", name);
    Some(PinArea::new(id?, at?, radius?).maybe(location, PinArea::location).into())
}

pub(super) fn unpin_area(fields: &mut Fields) -> Option<Command> {
    fields.need_reference("id", "is for", &[Family::Area]).map(Command::unpin_area)
}
