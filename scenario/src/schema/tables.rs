//! Every key of a scenario, with the form of its value and the line that an editor shows for it.

pub(super) type Key = (&'static str, &'static str, &'static str);
type Keys = &'static [Key];

const ID: Key = ("id", "id", "A name, or a whole number");
const LOCATION: Key = ("location", "id", "The location; by default that of its route or settlement");
const AT: Key = ("at", "position", "[x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement");
const SPEED: Key = ("speed", "amount", "Metres a second");
const HEADING: Key = ("heading", "number", "Degrees clockwise from north");
const IMPORTANCE: Key = ("importance", "whole", "Higher becomes physical first");
const RADIO: Key = ("radio", "flag", "Whether it has a radio");
const REACHED: Key =
    ("eliminate_when_reached", "flag", "Eliminated if an observer reaches it while it is refused");
const DATA: Key = ("data", "text", "Text for the host");
const DETAILS: Keys = &[("meters", "levels", "Its meters, each with its value"), DATA];
const UNITS: Key = ("units", "amounts", "How many of each type of unit, with their people");
const MEMBERS: Key = ("members", "ids", "New named persons; \"carter-{1..12}\" stands for twelve");
const STANCE: Key = ("stance", "neutral|war|truce|alliance", "How they stand to each other");
const TOKEN: Key = ("token", "count", "By default the force's current one");
const WHO: Key = ("who", "ids", "Named persons among them");
const SUBJECT: Key = ("id", "id", "The record that it is for");
const BY_ROAD: Key = ("by_road", "flag", "Go there by the map's roads");
const ROUTE: Key = ("route", "id", "The route to follow");
const PLACE: Key = ("place", "id", "The settlement or force that it is in");

pub(super) const TOP: Keys = &[
    ("$schema", "text", "This schema, for editors"),
    ("packs", "texts", "Files that this one builds on, each overriding those before it"),
    ("seed", "id", "The seed of all chance"),
    ("until", "time", "The last tick of a run"),
    ("settings", "settings", "The world's settings"),
];

pub(super) const MAP: Keys = &[
    ("roads", "text", "A GeoJSON file"),
    ("places", "text", "A CSV file of named positions, a GeoJSON file of points or a GPX file of waypoints"),
    ("forces", "text", "A CSV file with a force on each row"),
    ("crs", "lonlat|wgs84|metres|meters", "What the files' coordinates are"),
    ("origin", "origin", "The [longitude, latitude] of [0, 0]"),
    ("encoding", "encodings", "Of files that are not UTF-8 and do not say, such as windows-1252"),
    ("place_columns", "place-columns", "The heading of each column of places that has an unusual one"),
    ("force_columns", "force-columns", "The heading of each column of forces that has an unusual one"),
    ("oneway", "flag", "Obey the roads' oneway property"),
    ("road_class", "text", "The property that names a road's class; by default highway, or else class"),
    ("location", "id", "The location that has these roads"),
];

const GPX: Key = ("gpx", "text", "A GPX file");
const TRACK: Key = ("track", "id", "Which of the file's tracks, by name or by number from 1");

pub(super) const OBSERVER: Keys = &[
    ID,
    AT,
    ROUTE,
    SPEED,
    LOCATION,
    ("class", "id", "Its class of observer"),
    ("velocity", "position", "Metres a second along each axis, for look-ahead"),
    GPX,
    TRACK,
    ("every", "time", "The time between positions along a recorded track"),
];

pub(super) const STRETCH: Keys =
    &[LOCATION, ("points", "positions", "Its line"), ("duration", "time", "How long it takes")];

const ORDER: Keys = &[
    ("duty", "duty", "What it does"),
    ("to", "position", "The target of move_to or search"),
    BY_ROAD,
    ("steps", "steps", "A plan, in place of a duty"),
    ("repeat", "times", "Go through the steps for ever, or so many times in all"),
    ("label", "id", "A word for the order, which the facts of its end repeat"),
];

pub(super) const STEP: Keys = &[
    ("to", "position", "Go there"),
    ("wait", "time", "Stand for so long"),
    ("wait_until", "time-of-day", "Stand until the clock next shows this"),
    ("route", "id", "Follow this route"),
    ("search", "position", "Go there and walk about"),
    ("follow", "id", "Take the way that this force takes"),
    ("chase", "id", "Head for where this force can be met"),
    ("load", "goods", "Take these goods, or all, from the settlement that it is at"),
    ("unload", "goods", "Leave these goods, or all, at the settlement that it is at"),
    ("board", "id", "Go to this force, and ride in it until it is set down"),
    ("dismount", "true", "Set down all its passengers"),
    ("return", "true", "Go home"),
    BY_ROAD,
    ("speed", "amount", "Metres a second for this step, with to or return"),
    ("laps", "count", "End a route that is a loop after so many laps"),
    ("for", "time", "End a route, a search or a following after so long; a chase or a boarding then fails"),
    ("gap_m", "amount", "How far behind it follows. Default: 30"),
    ("within_m", "amount", "How near a chase must come. Default: 50"),
];

/// What a force and a scatter of forces share, besides every [`Field`](farfield_core::Field).
const TRAITS: Keys = &[
    ("kind", "kind", "A standard kind, or one that is defined"),
    ("polity", "id", "The polity that it serves, and so whom it fights"),
    ("refill", "refill", "The settlement that makes up its strength"),
];

const FORCE: Keys = &[
    ID,
    ("strength", "count", "Heads, unless it has units"),
    AT,
    ROUTE,
    ("offset_m", "amount", "How far along its route it starts"),
    MEMBERS,
];

const SCATTER: Keys = &[
    ("id", "id", "The forces are named ID-1, ID-2 and so on"),
    ("count", "count", "How many forces"),
    ("strength", "counts", "Heads, or [least, most]"),
    ("over", "roads|places|area", "Where they start"),
    ("near", "position", "The middle of the area that they start in"),
    ("within_m", "amount", "The radius of that area"),
    ("beat_m", "amount", "Each patrols up to this length of road, there and back"),
];

const LINE: Keys = &[
    ID,
    LOCATION,
    ("points", "positions", "Its line"),
    ("via", "positions", "Stops, joined by the shortest roads"),
    GPX,
    TRACK,
    ("loop", "flag", "It closes from its last point to its first"),
    ("from", "id", "The settlement at one end"),
    ("to", "id", "The settlement at the other"),
    ("duration", "time", "How long a journey on it takes"),
    ("stretches", "stretches", "Its parts, if it crosses locations"),
];

const SETTLEMENT: Keys = &[
    ID,
    AT,
    LOCATION,
    MEMBERS,
    ("population", "count", "Heads, named or not"),
    ("polity", "id", "The polity that holds it"),
    ("tier", "id", "Its tier"),
    ("founded_by", "id", "The record that founded it"),
    ("stock", "amounts", "What it has"),
    ("storage", "amounts", "The size of each store; only a stored good has a price"),
    ("works", "amounts", "How many works of each recipe"),
    ("capture", "capture", "How armed enemies take it by standing in it"),
];

pub(super) const REFILL: Keys = &[
    ("from", "id", "The settlement, which it must be within camp_m of"),
    ("to", "count", "The strength that it refills to"),
    ("count", "count", "The most people that it takes at a time"),
    ("every", "time", "How often it takes them"),
];

pub(super) const CAPTURE: Keys = &[
    ("radius_m", "amount", "How near armed enemies must be, with no armed defender"),
    ("time", "time", "For how long"),
];

const UNIT: Keys = &[
    ID,
    ("crew", "count", "The people who make up or work one. Default: 1"),
    ("vehicle", "flag", "It is a thing apart from its crew, and outlasts them"),
    ("seats", "count", "Its room for other people"),
    ("capacity", "count", "Its room for goods"),
    ("speed", "amount", "Metres a second; by default the kind's"),
    ("moves", "land|water|air", "What it moves through; by default the kind's"),
    ("agents", "count", "What one takes of the agent budget; by default its crew"),
    ("target", "id", "What it counts as under fire: any word. Default: soft"),
    ("weapons", "weapons", "By default the kind's arms, against soft. An empty list is unarmed"),
];

pub(super) const WEAPON: Keys = &[
    ("against", "id", "The target that it harms"),
    ("range_m", "amount", "The ground distance within which it fires"),
    ("kill_time", "time", "The mean time that it takes to put one such unit out"),
];

const METER: Keys = &[
    ID,
    ("min", "number", "Its lowest value. Default: 0"),
    ("max", "number", "Its highest value. Default: 1000000000"),
    ("per_hour", "number", "How it changes with time"),
    ("per_km", "number", "How it changes with the distance that a force covers"),
    ("marks", "numbers", "The values at which it gives meter_crossed"),
];

const KIND: Keys = &[
    ID,
    SPEED,
    ("rank", "count", "Lower becomes physical first"),
    ("patrols", "flag", "Whether it follows its route without an order"),
    REACHED,
    RADIO,
    ("moves", "land|water|air", "What it moves through, for zones that block. Default: land"),
    ("by_road", "flag", "All its journeys go by road where one serves"),
    ("road_speeds", "speeds", "Metres a second on each class of road; at 0 it does not use that class"),
    ("pool", "id", "The pool that its agents count toward"),
];

const ROAD: Keys = &[
    ID,
    LOCATION,
    ("points", "positions", "Its line. It joins other roads where they share a point"),
    ("class", "id", "Its class. A zone does not block a bridge or a ferry"),
    ("oneway", "flag", "It runs only from its first point to its last"),
];

const ZONE: Keys = &[
    ID,
    LOCATION,
    ("points", "positions", "The corners of a polygon"),
    ("at", "position", "The middle of a circle"),
    ("radius_m", "amount", "The radius of that circle"),
    ("file", "text", "A GeoJSON file of polygons, in the map's coordinates"),
    ("watch", "flag-or-ids", "Every force, or these kinds and polities, give zone_entered and zone_left"),
    ("blocks", "ids", "Kinds that never enter it, and land, water or air for all that move so"),
];

const PROFILE: Keys = &[
    ID,
    ("standby_m", "amount", "Standby with this radius"),
    ("spawn_m", "amount", "Its spawn radius"),
    ("despawn_m", "amount", "Its despawn radius"),
    ("dwell", "time", "The least time between two flips"),
    ("budgeted", "flag", "Whether its forces count against the agent budget"),
    ("spherical", "flag", "Whether height counts in distances"),
    ("freeze", "flag", "Whether motion and timers stop while dormant"),
    ("agents_per_force", "count", "The most agents that each force shows; 0 for all"),
    ("reacts_to", "ids", "Classes of observer that it reacts to, even if they are opt-in"),
    ("reacts_within", "bands", "Classes of observer that it reacts to, each with [spawn_m, despawn_m]"),
    ("ignores", "ids", "Classes of observer that it takes no notice of"),
];

const CLASS: Keys = &[
    ID,
    ("spawn_m", "amount", "Its spawn radius"),
    ("despawn_m", "amount", "Its despawn radius"),
    ("opt_in", "flag", "Only forces whose profile names it react to it"),
];

const GOOD: Keys = &[
    ID,
    ("price_empty", "count", "Its price where a store is empty"),
    ("price_full", "count", "Its price where a store is full"),
];

const RECIPE: Keys = &[
    ID,
    ("every", "time", "How long one run takes"),
    ("takes", "amounts", "What one run uses"),
    ("makes", "amounts", "What one run makes"),
    ("per_people", "count", "It runs once for every so many people"),
];

pub(super) const RECORDS: &[(&str, &str, &[Keys])] = &[
    ("force", "Garrisons, patrols, convoys, caravans, armies and ships", &[FORCE, ORDER, TRAITS]),
    ("scatter", "Many forces, placed by keyed chance", &[SCATTER, ORDER, TRAITS]),
    ("route", "Lines to follow, and ways between settlements", &[LINE]),
    ("settlement", "Places with people, stock and works", &[SETTLEMENT, DETAILS]),
    ("ff_road", "Roads besides the map's, which can be removed", &[ROAD]),
    ("ff_zone", "Ground that watches some forces, or keeps them out", &[ZONE, DETAILS]),
    ("ff_unit", "Types of people and vehicles that forces are made of", &[UNIT]),
    ("ff_meter", "Named numbers, such as fuel, alarm or support", &[METER]),
    ("kind", "Kinds of force", &[KIND]),
    (
        "ff_pool",
        "Caps of their own inside the agent budget",
        &[&[ID, ("agent_budget", "count", "The most agents of its kinds")]],
    ),
    ("profile", "Presence rules for some forces", &[PROFILE]),
    ("class", "Classes of observer, with bands of their own", &[CLASS]),
    ("good", "The prices of goods", &[GOOD]),
    ("recipe", "What works make and use", &[RECIPE]),
    ("location", "Locations outside the default world", &[&[ID, ("world", "id", "The world that it is in")]]),
    ("polity", "Those who hold settlements", &[&[ID], DETAILS]),
    ("relation", "How two polities stand", &[&[("between", "two-ids", "The two polities"), STANCE]]),
    (
        "person",
        "Named people",
        &[&[ID, PLACE, ("unit", "id", "The type of unit that the person is, or works")], DETAILS],
    ),
    ("cohort", "People with no names", &[&[ID, PLACE, ("count", "count", "How many")]]),
];

const MUSTER: Keys = &[SUBJECT, ("count", "count", "How many people in all"), WHO, UNITS];
const PIN: Keys = &[SUBJECT, ("owner", "id", "Who holds the pin")];
const TIMER: Keys = &[SUBJECT, ("name", "id", "The timer's name")];

const UPDATE: Keys = &[
    SUBJECT,
    IMPORTANCE,
    SPEED,
    DATA,
    ("profile", "id-or-false", "Its presence profile, or false for none"),
    ("fleet", "id-or-false", "Its fleet, or false for none"),
    ("home", "position", "Where return leads"),
    ("kind", "kind", "Its kind, whose speed and radio it takes unless it has its own"),
];

const REPORT: Keys = &[
    SUBJECT,
    TOKEN,
    AT,
    HEADING,
    ("next_point", "count", "The point of its route that it is making for"),
    ("arrived", "flag", "It has reached the end of its way"),
    ("in_combat", "flag", "It is in combat, and so stays physical"),
    ("has_player", "flag", "It holds a player, and so stays physical"),
];

const METER_CHANGE: Keys = &[
    SUBJECT,
    ("name", "id", "The meter"),
    ("set", "number", "Its new value"),
    ("add", "number", "What is added to it"),
    ("per_hour", "number", "How it changes with time from now on, for this record"),
    ("zone", "flag", "It is for the zone, even if a record has the same id"),
];

const TRANSFER: Keys = &[
    SUBJECT,
    ("to", "id", "The settlement or force that receives"),
    ("goods", "amounts", "The goods"),
    ("people", "count-or-ids", "A count, or persons and cohorts"),
    WHO,
];

pub(super) const COMMANDS: &[(&str, &str, &[Keys])] = &[
    ("define", "Adds records, all or none", &[]),
    (
        "ff_revise",
        "Adds records and replaces definitions, as a patch does",
        &[&[("settings", "settings", "New values for those that no `set` has changed")]],
    ),
    (
        "order",
        "Gives a force a duty or a plan",
        &[
            &[SUBJECT, ROUTE, ("append", "flag", "Do it after the present order, and not in its place")],
            ORDER,
        ],
    ),
    (
        "casualties",
        "Lowers a force's strength",
        &[MUSTER, &[("crews", "amounts", "Units whose people are lost, and whose vehicles are not")]],
    ),
    ("reinforce", "Raises a force's strength", &[MUSTER]),
    ("update", "Changes a force or a fleet, or any record's data", &[UPDATE]),
    ("place", "Moves a force or a fleet at once", &[&[SUBJECT, AT, LOCATION]]),
    ("report", "Says what a physical force's agents are doing", &[REPORT]),
    ("spawn_failed", "Sends a force dormant, to be tried again", &[&[SUBJECT, TOKEN]]),
    ("pin", "Has a force want to be physical wherever it is, until every owner lets go", &[PIN]),
    ("unpin", "Lets go of a pin", &[PIN]),
    (
        "pin_area",
        "Pins the forces in a circle",
        &[&[ID, AT, LOCATION, ("radius_m", "amount", "Every force this near is pinned")]],
    ),
    ("unpin_area", "Takes away a pinned area", &[&[ID]]),
    ("observe", "Adds or moves an observer", &[OBSERVER]),
    ("unobserve", "Takes away an observer", &[&[SUBJECT, LOCATION]]),
    ("set", "Changes settings", &[&[("settings", "settings", "The new values")]]),
    ("remove", "Takes away a record", &[&[SUBJECT]]),
    (
        "depart",
        "Sends a force to another settlement",
        &[&[SUBJECT, ROUTE, ("cargo", "amounts", "What it loads")]],
    ),
    ("transfer", "Moves goods and people", &[TRANSFER]),
    ("standby_clear", "Retrieves what is parked in standby", &[&[LOCATION]]),
    ("restage", "Says that the host's scene is gone", &[]),
    (
        "timer",
        "Sets a timer on a record",
        &[TIMER, &[("after", "time", "When it first goes off"), ("every", "time", "How often it goes off")]],
    ),
    ("cancel_timer", "Cancels a timer", &[TIMER]),
    ("relate", "Sets the stance of two polities", &[&[SUBJECT, ("with", "id", "The other polity"), STANCE]]),
    (
        "ff_board",
        "Has a force ride in another",
        &[&[SUBJECT, ("carrier", "id", "The force that it boards, within gate_m")]],
    ),
    (
        "ff_dismount",
        "Sets passengers down",
        &[&[("id", "id", "A passenger, or a carrier that sets down all it has")]],
    ),
    (
        "ff_split",
        "Makes a new force of part of one",
        &[MUSTER, &[("into", "id", "The new force"), ("cargo", "amounts", "The goods that go with it")]],
    ),
    (
        "ff_merge",
        "Makes a force part of another",
        &[&[SUBJECT, ("into", "id", "The force that it becomes part of, within gate_m")]],
    ),
    ("ff_meter", "Changes a meter of a record", &[METER_CHANGE]),
    (
        "ff_close_road",
        "Closes the roads in a circle",
        &[&[ID, AT, LOCATION, ("radius_m", "amount", "Nothing enters the roads this near")]],
    ),
    ("ff_open_road", "Takes away a closure", &[&[("id", "id", "The closure")]]),
    ("ff_remove_road", "Takes away a road", &[&[("id", "id", "The road")]]),
    ("ff_remove_zone", "Takes away a zone", &[&[("id", "id", "The zone")]]),
];
