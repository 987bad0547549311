"""The dicts that commands, records and facts are.

Written by `FARFIELD_BLESS=1 cargo test --workspace --test generated`. Do not edit.
"""

# ruff: noqa: E501, UP013
# fmt: off

import sys
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, TypeAlias

if sys.version_info >= (3, 11):
    from typing import NotRequired, TypedDict
else:
    from typing_extensions import NotRequired, TypedDict

Id: TypeAlias = str | int
Time: TypeAlias = str | timedelta
Position: TypeAlias = Sequence[float] | Mapping[str, float] | Id
DormancyReason: TypeAlias = Literal["left", "evicted", "spawn_failed", "restaged"]
Duty: TypeAlias = Literal["hold", "patrol_route", "move_to", "search", "return"]
EliminationReason: TypeAlias = Literal["destroyed", "reached", "disbanded", "merged"]
Interruption: TypeAlias = Literal["fight", "rout", "help", "ride"]
Law: TypeAlias = Literal["square", "linear"]
Moves: TypeAlias = Literal["land", "water", "air"]
Obstacle: TypeAlias = Literal["closed", "no_road", "no_way"]
Over: TypeAlias = Literal["roads", "places", "area"]
Stance: TypeAlias = Literal["neutral", "war", "truce", "alliance"]
Terms: TypeAlias = Literal["war", "alliance", "neutrality", "access", "no_access"]
Topic: TypeAlias = Literal["summary", "status", "settings", "time_of_day", "totals", "forces", "physical_forces", "observers", "routes", "places", "settlements", "zones", "closures", "persons", "cohorts", "units", "polities", "relations", "fights", "force", "plan", "remaining_route", "as_materialised", "fight", "rallies", "army", "fleet", "members", "route", "settlement", "town", "why_held", "zone", "person", "cohort", "polity", "unit", "timers", "record", "explain", "history"]
Question: TypeAlias = Literal["near", "in_zone", "settlements_near", "way", "nearest_road", "position_at", "stance", "holder", "built", "causes", "effects", "during"]

Line = TypedDict("Line", {
    "heirs": NotRequired[Sequence[Id]],  # Who is in line, in order
    "holder": NotRequired[Id],  # Who holds it
})

Refill = TypedDict("Refill", {
    "count": NotRequired[int],  # The most people that it takes at a time
    "every": NotRequired[Time],  # How often it takes them
    "from": NotRequired[Id],  # The settlement, which it must be within camp_m of
    "to": NotRequired[int],  # The strength that it refills to
})

Step = TypedDict("Step", {
    "board": NotRequired[Id],  # Go to this force, and ride in it until it is set down
    "by_road": NotRequired[bool],  # Go there by the map's roads
    "chase": NotRequired[Id],  # Head for where this force can be met
    "dismount": NotRequired[Literal[True]],  # Set down all its passengers
    "follow": NotRequired[Id],  # Take the way that this force takes
    "for": NotRequired[Time],  # End a route, a search or a following after so long; a chase or a boarding then fails
    "gap_m": NotRequired[float],  # How far behind it follows. Default: 30
    "laps": NotRequired[int],  # End a route that is a loop after so many laps
    "load": NotRequired[Mapping[str, int] | Literal["all"]],  # Take these goods, or all, from the settlement that it is at
    "return": NotRequired[Literal[True]],  # Go home
    "route": NotRequired[Id],  # Follow this route
    "search": NotRequired[Position],  # Go there and walk about
    "speed": NotRequired[float],  # Metres a second for this step, with to or return
    "to": NotRequired[Position],  # Go there
    "unload": NotRequired[Mapping[str, int] | Literal["all"]],  # Leave these goods, or all, at the settlement that it is at
    "wait": NotRequired[Time],  # Stand for so long
    "wait_until": NotRequired[str],  # Stand until the clock next shows this
    "within_m": NotRequired[float],  # How near a chase must come. Default: 50
})
"""One step of a plan, for `Order::steps`. It begins on the tick on which the one before it ends."""

Stretch = TypedDict("Stretch", {
    "duration": NotRequired[Time],  # How long it takes
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "points": NotRequired[Sequence[Position]],  # Its line
})

Capture = TypedDict("Capture", {
    "radius_m": NotRequired[float],  # How near armed enemies must be, with no armed defender
    "time": NotRequired[Time],  # For how long
})

Weapon = TypedDict("Weapon", {
    "against": NotRequired[Id],  # The target that it harms
    "kill_time": NotRequired[Time],  # The mean time that it takes to put one such unit out
    "range_m": NotRequired[float],  # The ground distance within which it fires
})
"""What one unit can do to one class of target."""

Settings = TypedDict("Settings", {
    "agent_budget": NotRequired[int],  # Agents that may be physical at once. Default: 60
    "agent_reserve": NotRequired[int],  # Agents that only a force which is pinned or in sight may take. Default: 0
    "agents_per_force": NotRequired[int],  # Agents that one force shows at most; 0 for all. Default: 0
    "agents_per_observer": NotRequired[int],  # Agents for the forces nearest to one observer, unless pinned or in sight; 0 for any number. Default: 0
    "camp_m": NotRequired[float],  # How near a settlement an army besieges, draws food or disbands. Default: 500
    "clock_starts": NotRequired[str],  # What the clock shows at tick 0. Default: 00:00
    "day_length": NotRequired[Time],  # How long the clock takes to go round. Default: 1d
    "despawn_m": NotRequired[float],  # A physical force this near an observer stays so. Default: 900
    "dwell": NotRequired[Time],  # The least time between two flips of a force. Default: 30s
    "fight_round": NotRequired[Time],  # The time between two rounds of a fight. Default: 10s
    "gate_m": NotRequired[float],  # How near a force must be to depart, load, unload, board or merge. Default: 100
    "history_kb": NotRequired[int],  # KiB of drained history that each layer keeps in memory. Default: 65536
    "hold_reviews": NotRequired[bool],  # Runs no review, as while time is skipped. Default: false
    "loot_percent": NotRequired[int],  # The share of its cargo that a force leaves when it breaks. Default: 50
    "max_areas": NotRequired[int],  # Pinned areas at once. Default: 64
    "max_classes": NotRequired[int],  # Classes of observer. Default: 16
    "max_commands": NotRequired[int],  # Commands submitted and not yet run. Default: 2097152
    "max_data_bytes": NotRequired[int],  # Bytes of host data on one record. Default: 4096
    "max_fleet": NotRequired[int],  # Forces in one fleet, or in one carrier. Default: 1024
    "max_forces": NotRequired[int],  # Live forces in the ledger. Default: 128
    "max_helpers": NotRequired[int],  # Forces that answer one call for help. Default: 2
    "max_jobs": NotRequired[int],  # Pending world jobs, past which timers and custom jobs are refused. Default: 33554432
    "max_jobs_per_record": NotRequired[int],  # Timers on one record, and its jobs of each custom mechanic. Default: 256
    "max_jobs_per_tick": NotRequired[int],  # Jobs that one tick's jobs may add to that same tick. Default: 2097152
    "max_observers": NotRequired[int],  # Observers at once. Default: 16384
    "max_person_pins": NotRequired[int],  # Owners that pin one person. Default: 64
    "max_pins": NotRequired[int],  # Owners that may pin one force. Default: 64
    "max_presence_jobs": NotRequired[int],  # Pending jobs of presence, past which custom ones are refused. Default: 4194304
    "max_profiles": NotRequired[int],  # Presence profiles. Default: 32
    "max_records": NotRequired[int],  # Records in any one family of the world. Default: 33554432
    "max_undrained_facts": NotRequired[int],  # Facts not yet drained, at which advancing waits. Default: 8388608
    "radio_m": NotRequired[float],  # How far a call for help is heard. Default: 2000
    "reach_m": NotRequired[float],  # A refused force this near an observer has been reached. Default: 50
    "retreat_m": NotRequired[float],  # How far a broken force runs if it cannot go home. Default: 1000
    "review_every": NotRequired[Time],  # The time between reviews. Default: 2s
    "road_reach_m": NotRequired[float],  # How far from a road a journey by road may start or end. Default: 1000
    "rout_time": NotRequired[Time],  # How long a force that has broken meets no enemy. Default: 30m
    "search_m": NotRequired[float],  # How far from its target a search walks. Default: 150
    "search_time": NotRequired[Time],  # How long a search stays at its target. Default: 5m
    "season": NotRequired[Time],  # How often a settlement eats and grows. Default: 30d
    "sight_m": NotRequired[float],  # A force that appears this near an observer is late. Default: 300
    "spawn_m": NotRequired[float],  # A dormant force this near an observer wants to be physical. Default: 600
    "spawn_time": NotRequired[Time],  # How long the host takes to spawn a force; reviews look that far ahead. Default: 0s
    "spawns_per_review": NotRequired[int],  # Forces that one review may materialise; 0 for any number. Default: 0
    "trader_rest": NotRequired[Time],  # How long a trader stays at a settlement. Default: 1h
})

AllegianceSpec = TypedDict("AllegianceSpec", {
    "id": Id,  # The force
    "polity": NotRequired[Id],  # The polity that it serves
})
"""The polity that a force serves. `Enlist` changes it."""

ArmsSpec = TypedDict("ArmsSpec", {
    "id": Id,  # A kind of force
    "breaks_at": NotRequired[int],  # The percentage of losses at which it breaks: at 0 after one round, at 100 never. Default: 50
    "kill_time": NotRequired[Time],  # The mean time that one of its people takes to put one enemy out. Default: 10m
    "law": NotRequired[Law],  # With `square`, the default, everyone fires. With `linear` a side brings only as many to bear as it has enemies
    "range_m": NotRequired[float],  # The ground distance at which it meets an enemy, up to 1,000 km. Default: 200
    "unarmed": NotRequired[bool],  # It causes no losses, and starts no fight
})
"""How the forces of one kind fight. A kind needs no definition to fight with the defaults."""

CaptureSpec = TypedDict("CaptureSpec", {
    "id": Id,  # The settlement
    "radius_m": NotRequired[float],  # How near armed enemies must be, with no armed defender
    "time": NotRequired[Time],  # For how long
})
"""Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time."""

ClassSpec = TypedDict("ClassSpec", {
    "id": Id,  # A name, or a whole number
    "despawn_m": NotRequired[float],  # Its despawn radius
    "opt_in": NotRequired[bool],  # Only forces whose profile names it react to it
    "spawn_m": NotRequired[float],  # Its spawn radius
})
"""Classes of observer, with bands of their own."""

CohortSpec = TypedDict("CohortSpec", {
    "id": Id,  # A name, or a whole number
    "count": NotRequired[int],  # How many
    "place": NotRequired[Id],  # The settlement or force that it is in
})
"""People with no names."""

CourtSpec = TypedDict("CourtSpec", {
    "id": Id,  # The polity or the settlement
    "offices": NotRequired[Mapping[str, Line]],  # Each office, with its `holder` and its `heirs`
})
"""The offices of one polity or settlement, and who is in them. One without a holder is filled at once."""

ForceSpec = TypedDict("ForceSpec", {
    "id": Id,  # A name, or a whole number
    "abandoned": NotRequired[bool],  # Its units are vehicles with nobody in them
    "announce": NotRequired[bool],  # Record waypoint_reached at each point
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "by_road": NotRequired[bool],  # Go there by the map's roads
    "capacity": NotRequired[int],  # The most units that it can carry
    "cargo": NotRequired[Mapping[str, int]],  # What it carries
    "data": NotRequired[str],  # Text for the host, returned when it materialises
    "duty": NotRequired[Duty],  # What it does
    "eliminate_when_reached": NotRequired[bool],  # Eliminated if an observer reaches it while it is refused
    "fleet": NotRequired[Id],  # The fleet that it flips with
    "heading": NotRequired[float],  # Degrees clockwise from north
    "home": NotRequired[Position],  # Where return leads; by default where it starts
    "importance": NotRequired[int],  # Higher becomes physical first
    "kind": NotRequired[Id],  # A standard kind, or one that is defined
    "label": NotRequired[Id],  # A word for the order, which the facts of its end repeat
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "members": NotRequired[Id | Sequence[Id]],  # New named persons; "carter-{1..12}" stands for twelve
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
    "offset_m": NotRequired[float],  # How far along its route it starts
    "polity": NotRequired[Id],  # The polity that it serves, and so whom it fights
    "profile": NotRequired[Id],  # Its presence profile
    "radio": NotRequired[bool],  # Whether it has a radio
    "refill": NotRequired[Refill],  # The settlement that makes up its strength
    "repeat": NotRequired[bool | int],  # Go through the steps for ever, or so many times in all
    "route": NotRequired[Id],  # The route to follow
    "speed": NotRequired[float],  # Metres a second
    "steps": NotRequired[Sequence[Step]],  # A plan, in place of a duty
    "strength": NotRequired[int],  # Heads, unless it has units
    "to": NotRequired[Position],  # The target of move_to or search
    "trader": NotRequired[bool],  # It chooses its own trades
    "units": NotRequired[Mapping[str, int]],  # How many of each type of unit, in place of a strength
})
"""Garrisons, patrols, convoys, caravans, armies and ships."""

GoodSpec = TypedDict("GoodSpec", {
    "id": Id,  # A name, or a whole number
    "price_empty": NotRequired[int],  # Its price where a store is empty
    "price_full": NotRequired[int],  # Its price where a store is full
})
"""The prices of goods."""

KindSpec = TypedDict("KindSpec", {
    "id": Id,  # A name, or a whole number
    "by_road": NotRequired[bool],  # All its journeys go by road where one serves
    "eliminate_when_reached": NotRequired[bool],  # Eliminated if an observer reaches it while it is refused
    "moves": NotRequired[Moves],  # What it moves through, for zones that block. Default: land
    "patrols": NotRequired[bool],  # Whether it follows its route without an order
    "pool": NotRequired[Id],  # The pool that its agents count toward
    "radio": NotRequired[bool],  # Whether it has a radio
    "rank": NotRequired[int],  # Lower becomes physical first
    "road_speeds": NotRequired[Mapping[str, float]],  # Metres a second on each class of road; at 0 it does not use that class
    "speed": NotRequired[float],  # Metres a second
})
"""Kinds of force."""

LevySpec = TypedDict("LevySpec", {
    "id": Id,  # Its name
    "by_road": NotRequired[bool],  # Whether it marches by road
    "every": NotRequired[Time],  # The time between meals. Default: 1d
    "food": NotRequired[Id],  # The good that it eats
    "kind": NotRequired[Id],  # The kind of force, which gives its speed and arms
    "provisions": NotRequired[int],  # The meals that it takes from a settlement of its polity or an ally, which keeps at least half its stock. Default: 30
    "ration": NotRequired[int],  # The units for a thousand people at a meal
    "starvation": NotRequired[int],  # Losses in a thousand among the unfed at each meal. Default: 50
})
"""What an army is raised as, and what it eats."""

LocationSpec = TypedDict("LocationSpec", {
    "id": Id,  # A name, or a whole number
    "world": NotRequired[Id],  # The world that it is in
})
"""Locations outside the default world."""

MeterSpec = TypedDict("MeterSpec", {
    "id": Id,  # A name, or a whole number
    "marks": NotRequired[float | Sequence[float]],  # The values at which it gives meter_crossed
    "max": NotRequired[float],  # Its highest value. Default: 1000000000
    "min": NotRequired[float],  # Its lowest value. Default: 0
    "per_hour": NotRequired[float],  # How it changes with time
    "per_km": NotRequired[float],  # How it changes with the distance that a force covers
})
"""Named numbers, such as fuel, alarm or support."""

OfficeSpec = TypedDict("OfficeSpec", {
    "id": Id,  # Its name
    "for_life": NotRequired[bool],  # Whether a term ends with the holder's death
    "term": NotRequired[list[Time | Time]],  # The shortest and the longest term. Default: none
    "vacancy": NotRequired[Time],  # How long it stands empty between two holders. Default: 0s
})
"""An office, which any number of polities and settlements may have."""

PersonSpec = TypedDict("PersonSpec", {
    "id": Id,  # A name, or a whole number
    "data": NotRequired[str],  # Text for the host
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
    "place": NotRequired[Id],  # The settlement or force that it is in
    "unit": NotRequired[Id],  # The type of unit that the person is, or works
})
"""Named people."""

PlaceSpec = TypedDict("PlaceSpec", {
    "id": Id,  # Its name
    "at": NotRequired[Position],  # Where it is
    "location": NotRequired[Id],  # Its location
})
"""A point with a name. Places have names of their own, and a settlement wins if both have one."""

PolicySpec = TypedDict("PolicySpec", {
    "id": Id,  # The polity
    "aggression": NotRequired[int],  # The chance in a thousand at each sitting that, at peace, it declares war on a neighbour
    "armies": NotRequired[int],  # How many it keeps. Default: 1
    "call_up": NotRequired[int],  # How many in a thousand of a settlement's cohorts go into one army. Default: 100
    "every": NotRequired[Time],  # The time between sittings. Default: 10d
    "friendliness": NotRequired[int],  # The chance that it gives access, or in war makes an alliance
    "levy": NotRequired[Id],  # What it raises
    "reach_m": NotRequired[float],  # How far from its settlements it looks for neighbours and targets. Default: 100000
    "truce": NotRequired[Time],  # How long a truce lasts. Default: 2y
    "weariness": NotRequired[int],  # The chance that it makes a truce, or at peace ends an alliance
})
"""Has the engine govern a polity. Chances are in a thousand, at each sitting of its council."""

PolitySpec = TypedDict("PolitySpec", {
    "id": Id,  # A name, or a whole number
    "data": NotRequired[str],  # Text for the host
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
})
"""Those who hold settlements."""

PoolSpec = TypedDict("PoolSpec", {
    "id": Id,  # A name, or a whole number
    "agent_budget": NotRequired[int],  # The most agents of its kinds
})
"""Caps of their own inside the agent budget."""

ProfileSpec = TypedDict("ProfileSpec", {
    "id": Id,  # A name, or a whole number
    "agents_per_force": NotRequired[int],  # The most agents that each force shows; 0 for all
    "budgeted": NotRequired[bool],  # Whether its forces count against the agent budget
    "despawn_m": NotRequired[float],  # Its despawn radius
    "dwell": NotRequired[Time],  # The least time between two flips
    "freeze": NotRequired[bool],  # Whether motion and timers stop while dormant
    "ignores": NotRequired[Id | Sequence[Id]],  # Classes of observer that it takes no notice of
    "reacts_to": NotRequired[Id | Sequence[Id]],  # Classes of observer that it reacts to, even if they are opt-in
    "reacts_within": NotRequired[Mapping[str, Sequence[float]]],  # Classes of observer that it reacts to, each with [spawn_m, despawn_m]
    "spawn_m": NotRequired[float],  # Its spawn radius
    "spherical": NotRequired[bool],  # Whether height counts in distances
    "standby_m": NotRequired[float],  # Standby with this radius
})
"""Presence rules for some forces."""

ProjectSpec = TypedDict("ProjectSpec", {
    "id": Id,  # Its name
    "limit": NotRequired[int],  # How many times one settlement may build it. Default: 1
    "storage": NotRequired[Mapping[str, int]],  # The storage that the settlement gains
    "takes": NotRequired[Mapping[str, int]],  # The goods that it uses up when it begins
    "time": NotRequired[Time],  # How long it takes
    "walls": NotRequired[int],  # In an assault, defenders take 100 / (100 + `walls`) of the losses that they would
    "works": NotRequired[Mapping[str, int]],  # The works that the settlement gains
})
"""Something that a settlement builds with goods and time."""

RecipeSpec = TypedDict("RecipeSpec", {
    "id": Id,  # A name, or a whole number
    "every": NotRequired[Time],  # How long one run takes
    "makes": NotRequired[Mapping[str, int]],  # What one run makes
    "per_people": NotRequired[int],  # It runs once for every so many people
    "takes": NotRequired[Mapping[str, int]],  # What one run uses
})
"""What works make and use."""

RefillSpec = TypedDict("RefillSpec", {
    "id": Id,  # The force
    "count": NotRequired[int],  # The most people that it takes at a time
    "every": NotRequired[Time],  # How often it takes them
    "from": NotRequired[Id],  # The settlement, which it must be within `camp_m` of
    "to": NotRequired[int],  # The strength that it refills to
})
"""Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder."""

RelationSpec = TypedDict("RelationSpec", {
    "between": NotRequired[Sequence[Id]],  # The two polities
    "stance": NotRequired[Stance],  # How they stand to each other
})
"""How two polities stand."""

RoadSpec = TypedDict("RoadSpec", {
    "id": Id,  # A name, or a whole number
    "class": NotRequired[Id],  # Its class. A zone does not block a bridge or a ferry
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "oneway": NotRequired[bool],  # It runs only from its first point to its last
    "points": NotRequired[Sequence[Position]],  # Its line. It joins other roads where they share a point
})
"""Roads besides the map's, which can be removed."""

RouteSpec = TypedDict("RouteSpec", {
    "id": Id,  # A name, or a whole number
    "duration": NotRequired[Time],  # How long a journey on it takes
    "from": NotRequired[Id],  # The settlement at one end
    "gpx": NotRequired[str],  # A GPX file
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "loop": NotRequired[bool],  # It closes from its last point to its first
    "points": NotRequired[Sequence[Position]],  # Its line
    "stretches": NotRequired[Sequence[Stretch]],  # Its parts, if it crosses locations
    "to": NotRequired[Id],  # The settlement at the other
    "track": NotRequired[Id],  # Which of the file's tracks, by name or by number from 1
    "via": NotRequired[Sequence[Position]],  # Stops, joined by the shortest roads
})
"""Lines to follow, and ways between settlements."""

ScatterSpec = TypedDict("ScatterSpec", {
    "id": Id,  # The forces are named ID-1, ID-2 and so on
    "abandoned": NotRequired[bool],  # Its units are vehicles with nobody in them
    "announce": NotRequired[bool],  # Record waypoint_reached at each point
    "beat_m": NotRequired[float],  # Each patrols up to this length of road, there and back
    "by_road": NotRequired[bool],  # Go there by the map's roads
    "capacity": NotRequired[int],  # The most units that it can carry
    "cargo": NotRequired[Mapping[str, int]],  # What it carries
    "count": NotRequired[int],  # How many forces
    "data": NotRequired[str],  # Text for the host, returned when it materialises
    "duty": NotRequired[Duty],  # What it does
    "eliminate_when_reached": NotRequired[bool],  # Eliminated if an observer reaches it while it is refused
    "fleet": NotRequired[Id],  # The fleet that it flips with
    "heading": NotRequired[float],  # Degrees clockwise from north
    "home": NotRequired[Position],  # Where return leads; by default where it starts
    "importance": NotRequired[int],  # Higher becomes physical first
    "kind": NotRequired[Id],  # A standard kind, or one that is defined
    "label": NotRequired[Id],  # A word for the order, which the facts of its end repeat
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
    "near": NotRequired[Position],  # The middle of the area that they start in
    "over": NotRequired[Over],  # Where they start
    "polity": NotRequired[Id],  # The polity that it serves, and so whom it fights
    "profile": NotRequired[Id],  # Its presence profile
    "radio": NotRequired[bool],  # Whether it has a radio
    "refill": NotRequired[Refill],  # The settlement that makes up its strength
    "repeat": NotRequired[bool | int],  # Go through the steps for ever, or so many times in all
    "speed": NotRequired[float],  # Metres a second
    "steps": NotRequired[Sequence[Step]],  # A plan, in place of a duty
    "strength": NotRequired[int | Sequence[int]],  # Heads, or [least, most]
    "to": NotRequired[Position],  # The target of move_to or search
    "trader": NotRequired[bool],  # It chooses its own trades
    "units": NotRequired[Mapping[str, int]],  # How many of each type of unit, in place of a strength
    "within_m": NotRequired[float],  # The radius of that area
})
"""Many forces, placed by keyed chance."""

SettlementSpec = TypedDict("SettlementSpec", {
    "id": Id,  # A name, or a whole number
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "capture": NotRequired[Capture],  # How armed enemies take it by standing in it
    "data": NotRequired[str],  # Text for the host
    "founded_by": NotRequired[Id],  # The record that founded it
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "members": NotRequired[Id | Sequence[Id]],  # New named persons; "carter-{1..12}" stands for twelve
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
    "polity": NotRequired[Id],  # The polity that holds it
    "population": NotRequired[int],  # Heads, named or not
    "stock": NotRequired[Mapping[str, int]],  # What it has
    "storage": NotRequired[Mapping[str, int]],  # The size of each store; only a stored good has a price
    "tier": NotRequired[Id],  # Its tier
    "works": NotRequired[Mapping[str, int]],  # How many works of each recipe
})
"""Places with people, stock and works."""

TierSpec = TypedDict("TierSpec", {
    "id": Id,  # Its name
    "food": NotRequired[Id],  # The good that it eats
    "growth": NotRequired[int],  # Births in a thousand in a fed season
    "holds_out": NotRequired[Time],  # How long a siege lasts before the assault. Default: 30d
    "least_people": NotRequired[int],  # The population that a settlement needs to rise to this tier
    "militia": NotRequired[int],  # How many in a thousand defend against an assault. Default: 100
    "most_people": NotRequired[int],  # The population at which births stop
    "needs": NotRequired[Sequence[Id]],  # The projects that a settlement needs to rise to this tier
    "next": NotRequired[Id],  # The tier above
    "offices": NotRequired[Sequence[Id]],  # The offices that each of its settlements has
    "projects": NotRequired[Sequence[Id]],  # What its settlements may build, in the order in which a council tries them
    "ration": NotRequired[int],  # The units for a thousand people in a season
    "starvation": NotRequired[int],  # Deaths in a thousand among the unfed in a season of famine
})
"""How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that."""

UnitSpec = TypedDict("UnitSpec", {
    "id": Id,  # A name, or a whole number
    "agents": NotRequired[int],  # What one takes of the agent budget; by default its crew
    "capacity": NotRequired[int],  # Its room for goods
    "crew": NotRequired[int],  # The people who make up or work one. Default: 1
    "moves": NotRequired[Moves],  # What it moves through; by default the kind's
    "seats": NotRequired[int],  # Its room for other people
    "speed": NotRequired[float],  # Metres a second; by default the kind's
    "target": NotRequired[Id],  # What it counts as under fire: any word. Default: soft
    "vehicle": NotRequired[bool],  # It is a thing apart from its crew, and outlasts them
    "weapons": NotRequired[Sequence[Weapon]],  # By default the kind's arms, against soft. An empty list is unarmed
})
"""Types of people and vehicles that forces are made of."""

ZoneSpec = TypedDict("ZoneSpec", {
    "id": Id,  # A name, or a whole number
    "at": NotRequired[Position],  # The middle of a circle
    "blocks": NotRequired[Id | Sequence[Id]],  # Kinds that never enter it, and land, water or air for all that move so
    "data": NotRequired[str],  # Text for the host
    "file": NotRequired[str],  # A GeoJSON file of polygons, in the map's coordinates
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "meters": NotRequired[Mapping[str, float]],  # Its meters, each with its value
    "points": NotRequired[Sequence[Position]],  # The corners of a polygon
    "radius_m": NotRequired[float],  # The radius of that circle
    "watch": NotRequired[bool | Id | Sequence[Id]],  # Every force, or these kinds and polities, give zone_entered and zone_left
})
"""Ground that watches some forces, or keeps them out."""

DefineCommand = TypedDict("DefineCommand", {
    "do": Literal["define"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "allegiance": NotRequired[Sequence[AllegianceSpec]],  # The polity that a force serves. `Enlist` changes it
    "arms": NotRequired[Sequence[ArmsSpec]],  # How the forces of one kind fight. A kind needs no definition to fight with the defaults
    "capture": NotRequired[Sequence[CaptureSpec]],  # Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time
    "class": NotRequired[Sequence[ClassSpec]],  # Classes of observer, with bands of their own
    "cohort": NotRequired[Sequence[CohortSpec]],  # People with no names
    "court": NotRequired[Sequence[CourtSpec]],  # The offices of one polity or settlement, and who is in them. One without a holder is filled at once
    "force": NotRequired[Sequence[ForceSpec]],  # Garrisons, patrols, convoys, caravans, armies and ships
    "good": NotRequired[Sequence[GoodSpec]],  # The prices of goods
    "kind": NotRequired[Sequence[KindSpec]],  # Kinds of force
    "levy": NotRequired[Sequence[LevySpec]],  # What an army is raised as, and what it eats
    "location": NotRequired[Sequence[LocationSpec]],  # Locations outside the default world
    "meter": NotRequired[Sequence[MeterSpec]],  # Named numbers, such as fuel, alarm or support
    "office": NotRequired[Sequence[OfficeSpec]],  # An office, which any number of polities and settlements may have
    "person": NotRequired[Sequence[PersonSpec]],  # Named people
    "place": NotRequired[Sequence[PlaceSpec]],  # A point with a name. Places have names of their own, and a settlement wins if both have one
    "policy": NotRequired[Sequence[PolicySpec]],  # Has the engine govern a polity. Chances are in a thousand, at each sitting of its council
    "polity": NotRequired[Sequence[PolitySpec]],  # Those who hold settlements
    "pool": NotRequired[Sequence[PoolSpec]],  # Caps of their own inside the agent budget
    "profile": NotRequired[Sequence[ProfileSpec]],  # Presence rules for some forces
    "project": NotRequired[Sequence[ProjectSpec]],  # Something that a settlement builds with goods and time
    "recipe": NotRequired[Sequence[RecipeSpec]],  # What works make and use
    "refill": NotRequired[Sequence[RefillSpec]],  # Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder
    "relation": NotRequired[Sequence[RelationSpec]],  # How two polities stand
    "road": NotRequired[Sequence[RoadSpec]],  # Roads besides the map's, which can be removed
    "route": NotRequired[Sequence[RouteSpec]],  # Lines to follow, and ways between settlements
    "scatter": NotRequired[Sequence[ScatterSpec]],  # Many forces, placed by keyed chance
    "settlement": NotRequired[Sequence[SettlementSpec]],  # Places with people, stock and works
    "tier": NotRequired[Sequence[TierSpec]],  # How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that
    "unit": NotRequired[Sequence[UnitSpec]],  # Types of people and vehicles that forces are made of
    "zone": NotRequired[Sequence[ZoneSpec]],  # Ground that watches some forces, or keeps them out
})
"""Adds records, all or none."""

ReviseCommand = TypedDict("ReviseCommand", {
    "do": Literal["revise"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "allegiance": NotRequired[Sequence[AllegianceSpec]],  # The polity that a force serves. `Enlist` changes it
    "arms": NotRequired[Sequence[ArmsSpec]],  # How the forces of one kind fight. A kind needs no definition to fight with the defaults
    "capture": NotRequired[Sequence[CaptureSpec]],  # Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time
    "class": NotRequired[Sequence[ClassSpec]],  # Classes of observer, with bands of their own
    "cohort": NotRequired[Sequence[CohortSpec]],  # People with no names
    "court": NotRequired[Sequence[CourtSpec]],  # The offices of one polity or settlement, and who is in them. One without a holder is filled at once
    "force": NotRequired[Sequence[ForceSpec]],  # Garrisons, patrols, convoys, caravans, armies and ships
    "good": NotRequired[Sequence[GoodSpec]],  # The prices of goods
    "kind": NotRequired[Sequence[KindSpec]],  # Kinds of force
    "levy": NotRequired[Sequence[LevySpec]],  # What an army is raised as, and what it eats
    "location": NotRequired[Sequence[LocationSpec]],  # Locations outside the default world
    "meter": NotRequired[Sequence[MeterSpec]],  # Named numbers, such as fuel, alarm or support
    "office": NotRequired[Sequence[OfficeSpec]],  # An office, which any number of polities and settlements may have
    "person": NotRequired[Sequence[PersonSpec]],  # Named people
    "place": NotRequired[Sequence[PlaceSpec]],  # A point with a name. Places have names of their own, and a settlement wins if both have one
    "policy": NotRequired[Sequence[PolicySpec]],  # Has the engine govern a polity. Chances are in a thousand, at each sitting of its council
    "polity": NotRequired[Sequence[PolitySpec]],  # Those who hold settlements
    "pool": NotRequired[Sequence[PoolSpec]],  # Caps of their own inside the agent budget
    "profile": NotRequired[Sequence[ProfileSpec]],  # Presence rules for some forces
    "project": NotRequired[Sequence[ProjectSpec]],  # Something that a settlement builds with goods and time
    "recipe": NotRequired[Sequence[RecipeSpec]],  # What works make and use
    "refill": NotRequired[Sequence[RefillSpec]],  # Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder
    "relation": NotRequired[Sequence[RelationSpec]],  # How two polities stand
    "road": NotRequired[Sequence[RoadSpec]],  # Roads besides the map's, which can be removed
    "route": NotRequired[Sequence[RouteSpec]],  # Lines to follow, and ways between settlements
    "scatter": NotRequired[Sequence[ScatterSpec]],  # Many forces, placed by keyed chance
    "settings": NotRequired[Settings],  # New values for those that no `set` has changed
    "settlement": NotRequired[Sequence[SettlementSpec]],  # Places with people, stock and works
    "tier": NotRequired[Sequence[TierSpec]],  # How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that
    "unit": NotRequired[Sequence[UnitSpec]],  # Types of people and vehicles that forces are made of
    "zone": NotRequired[Sequence[ZoneSpec]],  # Ground that watches some forces, or keeps them out
})
"""Adds records and replaces definitions, as a patch does."""

OrderCommand = TypedDict("OrderCommand", {
    "do": Literal["order"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "append": NotRequired[bool],  # Do it after the present order, and not in its place
    "by_road": NotRequired[bool],  # Go there by the map's roads
    "duty": NotRequired[Duty],  # What it does
    "label": NotRequired[Id],  # A word for the order, which the facts of its end repeat
    "repeat": NotRequired[bool | int],  # Go through the steps for ever, or so many times in all
    "route": NotRequired[Id],  # The route to follow
    "steps": NotRequired[Sequence[Step]],  # A plan, in place of a duty
    "to": NotRequired[Position],  # The target of move_to or search
})
"""Gives a force a duty or a plan."""

CasualtiesCommand = TypedDict("CasualtiesCommand", {
    "do": Literal["casualties"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "count": NotRequired[int],  # How many people in all
    "crews": NotRequired[Mapping[str, int]],  # Units whose people are lost, and whose vehicles are not
    "units": NotRequired[Mapping[str, int]],  # How many of each type of unit, with their people
    "who": NotRequired[Id | Sequence[Id]],  # Named persons among them
})
"""Lowers a force's strength."""

ReinforceCommand = TypedDict("ReinforceCommand", {
    "do": Literal["reinforce"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "count": NotRequired[int],  # How many people in all
    "units": NotRequired[Mapping[str, int]],  # How many of each type of unit, with their people
    "who": NotRequired[Id | Sequence[Id]],  # Named persons among them
})
"""Raises a force's strength."""

UpdateCommand = TypedDict("UpdateCommand", {
    "do": Literal["update"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "data": NotRequired[str],  # Text for the host
    "fleet": NotRequired[Id | Literal[False]],  # Its fleet, or false for none
    "home": NotRequired[Position],  # Where return leads
    "importance": NotRequired[int],  # Higher becomes physical first
    "kind": NotRequired[Id],  # Its kind, whose speed and radio it takes unless it has its own
    "profile": NotRequired[Id | Literal[False]],  # Its presence profile, or false for none
    "speed": NotRequired[float],  # Metres a second
})
"""Changes a force or a fleet, or any record's data."""

PlaceCommand = TypedDict("PlaceCommand", {
    "do": Literal["place"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
})
"""Moves a force or a fleet at once."""

ReportCommand = TypedDict("ReportCommand", {
    "do": Literal["report"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "arrived": NotRequired[bool],  # It has reached the end of its way
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "has_player": NotRequired[bool],  # It holds a player, and so stays physical
    "heading": NotRequired[float],  # Degrees clockwise from north
    "in_combat": NotRequired[bool],  # It is in combat, and so stays physical
    "next_point": NotRequired[int],  # The point of its route that it is making for
    "token": NotRequired[int],  # By default the force's current one
})
"""Says what a physical force's agents are doing."""

SpawnFailedCommand = TypedDict("SpawnFailedCommand", {
    "do": Literal["spawn_failed"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "token": NotRequired[int],  # By default the force's current one
})
"""Sends a force dormant, to be tried again."""

PinCommand = TypedDict("PinCommand", {
    "do": Literal["pin"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "owner": NotRequired[Id],  # Who holds the pin
})
"""Has a force want to be physical wherever it is, until every owner lets go."""

UnpinCommand = TypedDict("UnpinCommand", {
    "do": Literal["unpin"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "owner": NotRequired[Id],  # Who holds the pin
})
"""Lets go of a pin."""

PinAreaCommand = TypedDict("PinAreaCommand", {
    "do": Literal["pin_area"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # A name, or a whole number
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "radius_m": NotRequired[float],  # Every force this near is pinned
})
"""Pins the forces in a circle."""

UnpinAreaCommand = TypedDict("UnpinAreaCommand", {
    "do": Literal["unpin_area"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # A name, or a whole number
})
"""Takes away a pinned area."""

ObserveCommand = TypedDict("ObserveCommand", {
    "do": Literal["observe"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # A name, or a whole number
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "class": NotRequired[Id],  # Its class of observer
    "every": NotRequired[Time],  # The time between positions along a recorded track
    "gpx": NotRequired[str],  # A GPX file
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "route": NotRequired[Id],  # The route to follow
    "speed": NotRequired[float],  # Metres a second
    "track": NotRequired[Id],  # Which of the file's tracks, by name or by number from 1
    "velocity": NotRequired[Position],  # Metres a second along each axis, for look-ahead
})
"""Adds or moves an observer."""

UnobserveCommand = TypedDict("UnobserveCommand", {
    "do": Literal["unobserve"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
})
"""Takes away an observer."""

SetCommand = TypedDict("SetCommand", {
    "do": Literal["set"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "settings": NotRequired[Settings],  # The new values
})
"""Changes settings."""

RemoveCommand = TypedDict("RemoveCommand", {
    "do": Literal["remove"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
})
"""Takes away a record."""

DepartCommand = TypedDict("DepartCommand", {
    "do": Literal["depart"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "cargo": NotRequired[Mapping[str, int]],  # What it loads
    "route": NotRequired[Id],  # The route to follow
})
"""Sends a force to another settlement."""

TransferCommand = TypedDict("TransferCommand", {
    "do": Literal["transfer"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "goods": NotRequired[Mapping[str, int]],  # The goods
    "people": NotRequired[int | Sequence[Id] | str],  # A count, or persons and cohorts
    "to": NotRequired[Id],  # The settlement or force that receives
    "who": NotRequired[Id | Sequence[Id]],  # Named persons among them
})
"""Moves goods and people."""

StandbyClearCommand = TypedDict("StandbyClearCommand", {
    "do": Literal["standby_clear"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
})
"""Retrieves what is parked in standby."""

RestageCommand = TypedDict("RestageCommand", {
    "do": Literal["restage"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
})
"""Says that the host's scene is gone."""

TimerCommand = TypedDict("TimerCommand", {
    "do": Literal["timer"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "after": NotRequired[Time],  # When it first goes off
    "every": NotRequired[Time],  # How often it goes off
    "name": NotRequired[Id],  # The timer's name
})
"""Sets a timer on a record."""

CancelTimerCommand = TypedDict("CancelTimerCommand", {
    "do": Literal["cancel_timer"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "name": NotRequired[Id],  # The timer's name
})
"""Cancels a timer."""

RelateCommand = TypedDict("RelateCommand", {
    "do": Literal["relate"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "stance": NotRequired[Stance],  # How they stand to each other
    "with": NotRequired[Id],  # The other polity
})
"""Sets the stance of two polities."""

BoardCommand = TypedDict("BoardCommand", {
    "do": Literal["board"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "carrier": NotRequired[Id],  # The force that it boards, within gate_m
})
"""Has a force ride in another."""

DismountCommand = TypedDict("DismountCommand", {
    "do": Literal["dismount"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # A passenger, or a carrier that sets down all it has
})
"""Sets passengers down."""

SplitCommand = TypedDict("SplitCommand", {
    "do": Literal["split"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "cargo": NotRequired[Mapping[str, int]],  # The goods that go with it
    "count": NotRequired[int],  # How many people in all
    "into": NotRequired[Id],  # The new force
    "units": NotRequired[Mapping[str, int]],  # How many of each type of unit, with their people
    "who": NotRequired[Id | Sequence[Id]],  # Named persons among them
})
"""Makes a new force of part of one."""

MergeCommand = TypedDict("MergeCommand", {
    "do": Literal["merge"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "into": NotRequired[Id],  # The force that it becomes part of, within gate_m
})
"""Makes a force part of another."""

MeterCommand = TypedDict("MeterCommand", {
    "do": Literal["meter"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The record that it is for
    "add": NotRequired[float],  # What is added to it
    "name": NotRequired[Id],  # The meter
    "per_hour": NotRequired[float],  # How it changes with time from now on, for this record
    "set": NotRequired[float],  # Its new value
    "zone": NotRequired[bool],  # It is for the zone, even if a record has the same id
})
"""Changes a meter of a record."""

CloseRoadCommand = TypedDict("CloseRoadCommand", {
    "do": Literal["close_road"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # A name, or a whole number
    "at": NotRequired[Position],  # [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement
    "location": NotRequired[Id],  # The location; by default that of its route or settlement
    "radius_m": NotRequired[float],  # Nothing enters the roads this near
})
"""Closes the roads in a circle."""

OpenRoadCommand = TypedDict("OpenRoadCommand", {
    "do": Literal["open_road"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The closure
})
"""Takes away a closure."""

RemoveRoadCommand = TypedDict("RemoveRoadCommand", {
    "do": Literal["remove_road"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The road
})
"""Takes away a road."""

RemoveZoneCommand = TypedDict("RemoveZoneCommand", {
    "do": Literal["remove_zone"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The zone
})
"""Takes away a zone."""

EnlistCommand = TypedDict("EnlistCommand", {
    "do": Literal["enlist"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The force
    "polity": NotRequired[Id],  # The polity that it is to serve; without one, it serves none
})
"""Has a force serve another polity, or none."""

RetreatCommand = TypedDict("RetreatCommand", {
    "do": Literal["retreat"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The force
})
"""Has a force break off its fight now, as if it had lost too many. Other orders wait for the fight to end."""

PromoteCommand = TypedDict("PromoteCommand", {
    "do": Literal["promote"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The cohort, settlement or force that the person comes from
    "person": NotRequired[Id],  # The new person's name
})
"""Makes a named person of one member of a cohort."""

DemoteCommand = TypedDict("DemoteCommand", {
    "do": Literal["demote"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The person
})
"""Returns a promoted person to their cohort, or to the largest where they are now."""

PinPersonCommand = TypedDict("PinPersonCommand", {
    "do": Literal["pin_person"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The person
    "owner": NotRequired[Id],  # Who holds the pin
    "release": NotRequired[bool],  # Let go of it
})
"""Keeps a person from being demoted while any owner holds them. Unlike a pin on a force it is world state, since demotion is."""

AppointCommand = TypedDict("AppointCommand", {
    "do": Literal["appoint"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The polity or the settlement
    "heir": NotRequired[bool],  # Put the person in line, and not in office
    "office": NotRequired[Id],  # The office
    "who": NotRequired[Id],  # The person
})
"""Puts a person in an office of a polity or a settlement, or in line for it."""

TreatCommand = TypedDict("TreatCommand", {
    "do": Literal["treat"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The polity that declares
    "terms": NotRequired[Terms | dict[Literal["truce"], Time]],  # What it declares
    "with": NotRequired[Id],  # The other polity
})
"""One polity's declaration to another. Whether the other would agree is for whoever sends it to judge."""

BuildCommand = TypedDict("BuildCommand", {
    "do": Literal["build"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The settlement
    "project": NotRequired[Id],  # What it builds
})
"""Has a settlement begin one of its tier's projects. It builds one at a time."""

RaiseCommand = TypedDict("RaiseCommand", {
    "do": Literal["raise"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The settlement
    "army": NotRequired[Id],  # The new army's name
    "count": NotRequired[int],  # How many people
    "levy": NotRequired[Id],  # The levy that it is raised as
})
"""Raises an army from a settlement's cohorts, each giving by its size. It serves the settlement's polity, takes its provisions there, and promotes one of its people to command it."""

MarchCommand = TypedDict("MarchCommand", {
    "do": Literal["march"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The army
    "to": NotRequired[Id],  # The settlement that it goes to, and besieges if that is an enemy's
})
"""Sends an army to a settlement. If that is an enemy's when it arrives, it besieges it."""

DisbandCommand = TypedDict("DisbandCommand", {
    "do": Literal["disband"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The army
})
"""Sends an army's people back into the cohorts that they came from, and its goods into the stock."""

CedeCommand = TypedDict("CedeCommand", {
    "do": Literal["cede"],
    "time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],
    "id": Id,  # The settlement
    "to": NotRequired[Id],  # The polity that gets it
})
"""Gives a settlement to a polity, as a treaty or the game's own story may."""

AbandonedFact = TypedDict("AbandonedFact", {
    "fact": Literal["abandoned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where
    "from": str | None,  # The force that has left them behind, if they are a new one
    "units": dict[str, int],  # The vehicles
})
"""Vehicles have nobody left to work them, and stand as a force of strength 0."""

AreaPinnedFact = TypedDict("AreaPinnedFact", {
    "fact": Literal["area_pinned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "area": str,  # Its name
    "at": list[float],  # Its centre
    "radius": float,  # Its radius
})
"""An area was pinned, or moved."""

AreaUnpinnedFact = TypedDict("AreaUnpinnedFact", {
    "fact": Literal["area_unpinned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "area": str,  # Its name
})
"""An area was let go."""

ArrivedFact = TypedDict("ArrivedFact", {
    "fact": Literal["arrived"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where
    "label": NotRequired[str | None],  # The label of the order that sent it
})
"""A force reached the end of its way."""

BlockedFact = TypedDict("BlockedFact", {
    "fact": Literal["blocked"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "reason": Obstacle,  # Why
})
"""A force has no way to where it is going. It stands, keeps its order, and sets off when one opens."""

BoardedFact = TypedDict("BoardedFact", {
    "fact": Literal["boarded"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "carrier": str,  # The other
})
"""A force rides in another now. If it is physical, the host seats its agents."""

BornFact = TypedDict("BornFact", {
    "fact": Literal["born"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many
    "population": int,  # How many it has now
})
"""A settlement gained people by birth."""

BrokeFact = TypedDict("BrokeFact", {
    "fact": Literal["broke"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "fight": str,  # The fight
    "rallies": int,  # When it can next be brought to fight
    "strength": int,  # Its strength
})
"""A force has had enough, and retreats."""

CaptureBeganFact = TypedDict("CaptureBeganFact", {
    "fact": Literal["capture_began"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "due": int,  # When it will change hands, if that stays so
    "polity": str,  # Their polity
})
"""Armed enemies are within a settlement's radius, and no armed defender is."""

CaptureStoppedFact = TypedDict("CaptureStoppedFact", {
    "fact": Literal["capture_stopped"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "polity": str,  # The polity that was capturing it
})
"""A capture has stopped, since the enemies have gone or a defender has come."""

CargoDepositedFact = TypedDict("CargoDepositedFact", {
    "fact": Literal["cargo_deposited"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cargo": dict[str, int],  # The goods
    "to": str,  # The settlement
})
"""Goods went into a settlement's stock from a force that has ended its journey there, or that unloads."""

CargoLoadedFact = TypedDict("CargoLoadedFact", {
    "fact": Literal["cargo_loaded"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cargo": dict[str, int],  # The goods
    "from": str,  # The settlement
})
"""Goods went from a settlement's stock into a force that departs or loads."""

CasualtiesFact = TypedDict("CasualtiesFact", {
    "fact": Literal["casualties"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many it lost
    "strength": int,  # How many are left
    "units": NotRequired[dict[str, int]],  # The units that are no more
})
"""A force lost people or units."""

CededFact = TypedDict("CededFact", {
    "fact": Literal["ceded"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "to": str,  # The polity that gets it
})
"""A settlement was given away by command."""

ChangedHandsFact = TypedDict("ChangedHandsFact", {
    "fact": Literal["changed_hands"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "from": str | None,  # The polity that held it, if any did
    "to": str | None,  # The polity that holds it now, if any does
})
"""A settlement passed to another polity."""

ConsumedFact = TypedDict("ConsumedFact", {
    "fact": Literal["consumed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "goods": dict[str, int],  # The whole units since the stock was last booked
})
"""A settlement's works or people used goods."""

DeclaredFact = TypedDict("DeclaredFact", {
    "fact": Literal["declared"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "terms": Terms | dict[Literal["truce"], int],  # The terms
    "with": str,  # The other polity
})
"""A polity declared terms to another. A `related` fact follows if their stance changes."""

DeferredFact = TypedDict("DeferredFact", {
    "fact": Literal["deferred"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "by": Interruption,  # What it waits for the end of
    "duty": Duty,  # The duty that it will have
})
"""A force has a new order, which waits. It is `ordered` when it takes that up."""

DefinedFact = TypedDict("DefinedFact", {
    "fact": Literal["defined"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "goods": dict[str, int],  # The goods that came with them
    "people": int,  # The people who came with them
    "records": int,  # How many records with ids of their own
    "units": NotRequired[dict[str, int]],  # The units that came with them
})
"""A batch of records entered the world."""

DematerialisedFact = TypedDict("DematerialisedFact", {
    "fact": Literal["dematerialised"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where it is
    "reason": DormancyReason,  # Why
    "strength": int,  # How many it has
})
"""A force is only a record again, and the host removes its agents."""

DemotedFact = TypedDict("DemotedFact", {
    "fact": Literal["demoted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cohort": str | None,  # The cohort that took the person in, if the place has one
    "place": str,  # The settlement or force that the person is in
})
"""A person is one of the nameless again, and their record is gone. No headcount has changed."""

DepartedFact = TypedDict("DepartedFact", {
    "fact": Literal["departed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "arrives": int,  # When it will arrive, unless it is stopped or given a speed on the way
    "route": str,  # The route
    "to": str,  # The settlement
})
"""A force set out for a settlement."""

DiedFact = TypedDict("DiedFact", {
    "fact": Literal["died"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "place": str,  # The force or the settlement
})
"""A named person was among the losses of a force or a settlement."""

DisbandedFact = TypedDict("DisbandedFact", {
    "fact": Literal["disbanded"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "into": str,  # The settlement
    "people": int,  # How many there are
})
"""An army's people and goods go back into a settlement."""

DisengagedFact = TypedDict("DisengagedFact", {
    "fact": Literal["disengaged"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "fight": str,  # The fight
    "strength": int,  # Its strength
})
"""A force has no enemy left in its fight, and goes on with its order."""

DismountedFact = TypedDict("DismountedFact", {
    "fact": Literal["dismounted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where
    "carrier": str,  # The force that it rode in
})
"""A passenger has been set down."""

EliminatedFact = TypedDict("EliminatedFact", {
    "fact": Literal["eliminated"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "people": int,  # The people whom it still had, and who are lost with it
    "reason": EliminationReason,  # Why
    "units": NotRequired[dict[str, int]],  # The units that it still had
})
"""A force is no more. If it was physical, this is the host's cue: no `dematerialised` follows."""

EnlistedFact = TypedDict("EnlistedFact", {
    "fact": Literal["enlisted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "polity": str | None,  # The polity, unless it serves none now
})
"""A force serves another polity."""

FamineFact = TypedDict("FamineFact", {
    "fact": Literal["famine"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "good": str,  # The food
    "had": int,  # The units that they had
    "needed": int,  # The units that its people needed
})
"""A settlement went hungry for a season. It cites the siege, or else the season of famine before."""

FamineEndedFact = TypedDict("FamineEndedFact", {
    "fact": Literal["famine_ended"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
})
"""A settlement's people are fed again."""

FightEndedFact = TypedDict("FightEndedFact", {
    "fact": Literal["fight_ended"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "rounds": int,  # How many rounds the ledger fought
})
"""The last force has left a fight."""

FightHandedOverFact = TypedDict("FightHandedOverFact", {
    "fact": Literal["fight_handed_over"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "forces": list[list[str | int]],  # Every force in it, with its strength now
})
"""The host is driving every force of a fight, and the ledger leaves it to the host."""

FightStagedFact = TypedDict("FightStagedFact", {
    "fact": Literal["fight_staged"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "fight": str,  # The fight
    "forces": list[list[str | int]],  # Every force in it, with its strength now
})
"""A force that has just materialised is in a fight. The ledger goes on fighting for it until the host drives it and its enemies."""

FightTakenBackFact = TypedDict("FightTakenBackFact", {
    "fact": Literal["fight_taken_back"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "forces": list[list[str | int]],  # Every force in it, with its strength now
})
"""The ledger goes on with a fight that the host has left."""

HeirNamedFact = TypedDict("HeirNamedFact", {
    "fact": Literal["heir_named"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "heir": str,  # The person
    "office": str,  # The office
})
"""A person joined the end of the line for an office of the subject."""

HelpCalledFact = TypedDict("HelpCalledFact", {
    "fact": Literal["help_called"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "helpers": list[str],  # Those that answer, nearest first
})
"""A force in a fight called others by radio, and each goes to search there."""

InterruptedFact = TypedDict("InterruptedFact", {
    "fact": Literal["interrupted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "by": Interruption,  # What did
})
"""Something took a force from its steps."""

JobFailedFact = TypedDict("JobFailedFact", {
    "fact": Literal["job_failed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "message": str,  # What was wrong, in words that may change. No checksum covers them
    "reason": str,  # A stable code
})
"""A job failed and was rolled back."""

JourneyAbandonedFact = TypedDict("JourneyAbandonedFact", {
    "fact": Literal["journey_abandoned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "reason": str,  # A stable code
})
"""A travelling force gave up its journey, and holds where it is with its cargo."""

LedgerFullFact = TypedDict("LedgerFullFact", {
    "fact": Literal["ledger_full"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
})
"""A definition was refused for want of room under `max_forces`. It is recorded once until there is room."""

MarchedFact = TypedDict("MarchedFact", {
    "fact": Literal["marched"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "to": str,  # The settlement
})
"""An army set out for a settlement. If that is an enemy's, this cites the fact that began the war."""

MaterialisedFact = TypedDict("MaterialisedFact", {
    "fact": Literal["materialised"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where. The height is the authored one; the host finds the ground
    "carrier": NotRequired[str | None],  # The force that it rides in
    "data": str | list[int],  # The host's own bytes
    "duty": Duty,  # What they are doing
    "heading": float,  # Which way they face
    "late": bool,  # Whether it is within `sight_m` of an observer, who may see it appear
    "looped": bool,  # Whether they start on those points again after the last
    "members": NotRequired[list[str]],  # The named persons among those that it shows, in order of id
    "more": NotRequired[int | None],  # How many points of its way are left out, if any are
    "passengers": NotRequired[list[str]],  # The forces that ride in it. Each has a `materialised` of its own
    "remaining_route": list[list[float]],  # The points that they will pass, in order, up to the next 128. An `ordered` gives more in good time
    "reserve": int,  # How many more people it has than `agents_per_force` lets it show. They stay in its record
    "strength": int,  # How many people it shows
    "token": int,  # How many times the force has materialised. Reports carry it, so that stale ones are rejected
    "units": NotRequired[dict[str, int]],  # All its units
})
"""A force must have agents now. The host spawns them once for each id and token."""

MergedFact = TypedDict("MergedFact", {
    "fact": Literal["merged"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cargo": dict[str, int],  # Its cargo
    "count": int,  # Its people
    "into": str,  # The other
    "units": dict[str, int],  # Its units
})
"""A force has become part of another, with its people, units, cargo and passengers. It is then `eliminated`."""

MetFact = TypedDict("MetFact", {
    "fact": Literal["met"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where the force is
    "enemy": str,  # The enemy
    "fight": str,  # The fight, which is the subject of the facts about the whole of it
    "strength": int,  # Its strength
})
"""A force came within range of an enemy, and is in a fight. If it is the first of the two, this cites the fact that began their war."""

MeterCrossedFact = TypedDict("MeterCrossedFact", {
    "fact": Literal["meter_crossed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "meter": str,  # The meter
    "rising": bool,  # Whether it came from below
    "value": float,  # The mark
})
"""A meter of a record or a zone has reached one of its marks."""

MusteredFact = TypedDict("MusteredFact", {
    "fact": Literal["mustered"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "from": str,  # The settlement
    "people": int,  # How many left it
})
"""A new force was made of a settlement's people."""

OrderedFact = TypedDict("OrderedFact", {
    "fact": Literal["ordered"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "duty": Duty,  # Its duty now
    "looped": bool,  # Whether it starts on them again after the last
    "more": NotRequired[int | None],  # How many points are left out, if any are. `Force::remaining_route` has them all
    "remaining_route": list[list[float]],  # The points that it will pass, in order. Of over 24, a fact of the world layer has only the last; if the force is physical, one of the presence layer follows with the next 128, and others as it goes along
})
"""A force has a new duty or a new way to go. If it is physical, the host steers its agents by this."""

PerishedFact = TypedDict("PerishedFact", {
    "fact": Literal["perished"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many
    "population": int,  # How many are left
})
"""People of a settlement died."""

PersonPinnedFact = TypedDict("PersonPinnedFact", {
    "fact": Literal["person_pinned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "owner": str,  # The owner
    "pinned": bool,  # Whether it holds the person now
})
"""An owner pinned a person against demotion, or let go."""

PinnedFact = TypedDict("PinnedFact", {
    "fact": Literal["pinned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "owner": str,  # The owner
})
"""An owner pinned a force."""

PlacedFact = TypedDict("PlacedFact", {
    "fact": Literal["placed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # Where it is now
    "location": str,  # The location that it is in now
})
"""A force was moved at once."""

PlanDoneFact = TypedDict("PlanDoneFact", {
    "fact": Literal["plan_done"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "label": str | None,  # The plan's label
})
"""The last step of a plan's last repeat ended."""

PlanFailedFact = TypedDict("PlanFailedFact", {
    "fact": Literal["plan_failed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "index": int,  # The step, from 0
    "label": str | None,  # The plan's label
    "reason": str,  # A stable code, such as `target_gone`, `other_location`, `no_road`, `not_there`, `ring`, `out_of_time` or `no_time`
})
"""A step cannot be done. The force holds, and drops whatever was appended."""

ProducedFact = TypedDict("ProducedFact", {
    "fact": Literal["produced"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "goods": dict[str, int],  # The whole units since the stock was last booked
})
"""A settlement's works made goods."""

ProjectBeganFact = TypedDict("ProjectBeganFact", {
    "fact": Literal["project_began"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "project": str,  # The project
    "ready": int,  # When it will be finished, unless a siege holds it up
})
"""A settlement began a project. The `consumed` fact for its goods follows."""

ProjectFinishedFact = TypedDict("ProjectFinishedFact", {
    "fact": Literal["project_finished"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many times it has built it
    "project": str,  # The project
})
"""A settlement finished a project, and has what that gives."""

PromotedFact = TypedDict("PromotedFact", {
    "fact": Literal["promoted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cohort": str | None,  # The cohort that the person was of, if any
    "place": str,  # The settlement or force that the person is in
})
"""One of the nameless is a person from now on. No headcount has changed."""

RaisedFact = TypedDict("RaisedFact", {
    "fact": Literal["raised"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many
    "levy": str,  # The levy
})
"""A settlement called up an army. The army's `mustered` fact cites this."""

ReassignedFact = TypedDict("ReassignedFact", {
    "fact": Literal["reassigned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "from": dict[str, int],  # The units that they no longer make
    "to": dict[str, int],  # The units that they now make
})
"""People of a force have left a type of unit or taken one up, as those do who take the wheel or come from a town."""

RecalledFact = TypedDict("RecalledFact", {
    "fact": Literal["recalled"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "to": str,  # The settlement
})
"""An army is on its way to a settlement, to disband there."""

RecountedFact = TypedDict("RecountedFact", {
    "fact": Literal["recounted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "agents": int,  # How many of them it shows
    "strength": int,  # How many people it has now
    "units": NotRequired[dict[str, int]],  # The units that it has now
})
"""A physical force has more people or fewer, or shows another number of them, with no `casualties` or `reinforced` to say so. The host brings its agents to `agents`."""

ReinforcedFact = TypedDict("ReinforcedFact", {
    "fact": Literal["reinforced"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many it gained
    "strength": int,  # How many it has now
    "units": NotRequired[dict[str, int]],  # The units that it gained
})
"""A force gained people from outside the world."""

RejectedFact = TypedDict("RejectedFact", {
    "fact": Literal["rejected"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "message": str,  # What was wrong, in words that may change. No checksum covers them
    "name": str | None,  # The subject's name, if the world has no record of it
    "reason": str,  # A stable code
})
"""The state refused a command, which changed nothing."""

RelatedFact = TypedDict("RelatedFact", {
    "fact": Literal["related"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "stance": Stance,  # Their stance now
    "with": str,  # The other polity
})
"""Two polities took a new stance. The subject is the one with the lower id."""

RemovedFact = TypedDict("RemovedFact", {
    "fact": Literal["removed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "goods": dict[str, int],  # The goods that went with it
    "people": int,  # The people who went with it
    "units": NotRequired[dict[str, int]],  # The units that went with it
})
"""A record was taken out of the world, with what it held."""

ReroutedFact = TypedDict("ReroutedFact", {
    "fact": Literal["rerouted"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
})
"""A force takes another way to where it was going, since its own was cut, or sets off again after it was blocked."""

ResumedFact = TypedDict("ResumedFact", {
    "fact": Literal["resumed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "by": Interruption,  # What had taken it away
})
"""A force has taken up its step again, from where it is."""

RevisedFact = TypedDict("RevisedFact", {
    "fact": Literal["revised"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "added": int,  # How many records and definitions are new
    "changed": int,  # How many have a new form
})
"""A `revise` has added or changed something other than a setting."""

RoadClosedFact = TypedDict("RoadClosedFact", {
    "fact": Literal["road_closed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "at": list[float],  # The middle of the circle
    "radius_m": float,  # Its radius
})
"""The roads inside a circle were closed. Its subject is the closure."""

RoadOpenedFact = TypedDict("RoadOpenedFact", {
    "fact": Literal["road_opened"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
})
"""A closure was taken away."""

SiegeBeganFact = TypedDict("SiegeBeganFact", {
    "fact": Literal["siege_began"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "army": str,  # The army
    "assault": int,  # When the assault is due
    "polity": str,  # The army's polity
})
"""A settlement is besieged: its works make nothing, and no caravan sets out for it."""

SiegeEndedFact = TypedDict("SiegeEndedFact", {
    "fact": Literal["siege_ended"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "reason": str,  # `taken`, `repulsed`, `left`, `peace` or `changed_hands`
})
"""A siege is over."""

SpawnRefusedFact = TypedDict("SpawnRefusedFact", {
    "fact": Literal["spawn_refused"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "free": int,  # The agents that were free when its turn came
    "needed": int,  # The agents that it needs
})
"""The budget has no room for a force. It is recorded once for each wait."""

SplitFact = TypedDict("SplitFact", {
    "fact": Literal["split"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "cargo": dict[str, int],  # Its cargo
    "count": int,  # Its people
    "into": str,  # The new force
    "units": dict[str, int],  # Its units
    "who": list[str],  # The persons and cohorts among its people
})
"""Part of a force has become a new one."""

StepBeganFact = TypedDict("StepBeganFact", {
    "fact": Literal["step_began"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "duty": Duty,  # Its duty now
    "index": int,  # The step, from 0
    "looped": bool,  # Whether it starts on them again after the last
    "more": NotRequired[int | None],  # How many points are left out, if any are
    "remaining_route": list[list[float]],  # The points that it will pass, in order, up to the next 128. An `ordered` gives more in good time
})
"""A physical force has begun a step of its plan, or has a new way to go in one. The host steers its agents by this."""

StepDoneFact = TypedDict("StepDoneFact", {
    "fact": Literal["step_done"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "index": int,  # The step, from 0
    "label": str | None,  # The plan's label
})
"""A step ended, and its force has `announce`."""

StockEmptyFact = TypedDict("StockEmptyFact", {
    "fact": Literal["stock_empty"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "good": str,  # The good
})
"""A settlement has run out of a good, and what needs it slows down."""

StockFullFact = TypedDict("StockFullFact", {
    "fact": Literal["stock_full"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "good": str,  # The good
})
"""A settlement has no room for more of a good, and what makes it slows down."""

StormedFact = TypedDict("StormedFact", {
    "fact": Literal["stormed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "attackers": int,  # How many attacked
    "defenders": int,  # How many defended
    "taken": bool,  # Whether it fell
})
"""A besieged settlement was assaulted."""

SucceededFact = TypedDict("SucceededFact", {
    "fact": Literal["succeeded"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "holder": str,  # Who holds it now
    "office": str,  # The office
    "predecessor": str | None,  # Who held it before, if anyone did
})
"""An office of the subject has a new holder."""

SurrenderedFact = TypedDict("SurrenderedFact", {
    "fact": Literal["surrendered"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "to": str,  # The polity of the besiegers
})
"""A besieged settlement gave up. It cites the famine."""

TierChangedFact = TypedDict("TierChangedFact", {
    "fact": Literal["tier_changed"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "from": str | None,  # Its tier before, if it had one
    "to": str,  # Its tier now
})
"""A settlement is of another tier."""

TimerFiredFact = TypedDict("TimerFiredFact", {
    "fact": Literal["timer_fired"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "count": int,  # How many times it has gone off, this one included
    "name": str,  # Its name
})
"""A timer went off."""

TransferredFact = TypedDict("TransferredFact", {
    "fact": Literal["transferred"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "goods": dict[str, int],  # The goods
    "people": int,  # Every head, named or not
    "to": str,  # Where they went
    "who": list[str],  # The persons and cohorts among them
})
"""Goods and people went from the subject to another settlement or force."""

TurnedBackFact = TypedDict("TurnedBackFact", {
    "fact": Literal["turned_back"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "arrives": int,  # When it will arrive, unless it is stopped or given a speed on the way
    "reason": str,  # A stable code
    "to": str,  # The settlement that it is bound for now
})
"""A travelling force is on its way back to the other end of its route, with its cargo."""

UnpinnedFact = TypedDict("UnpinnedFact", {
    "fact": Literal["unpinned"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "owner": str,  # The owner
})
"""An owner let go of a force."""

VacatedFact = TypedDict("VacatedFact", {
    "fact": Literal["vacated"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "holder": str,  # Who held it
    "office": str,  # The office
    "reason": str,  # `died`, `term_ended`, `deposed`, `replaced` or `removed`
})
"""An office of the subject has lost its holder."""

WaypointReachedFact = TypedDict("WaypointReachedFact", {
    "fact": Literal["waypoint_reached"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "index": int,  # The point of its route, from 0
})
"""A force that announces its waypoints passed one."""

WentHungryFact = TypedDict("WentHungryFact", {
    "fact": Literal["went_hungry"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "had": int,  # The units that it had
    "needed": int,  # The units that it needed
})
"""An army had too little for a meal. Its `casualties` cite this."""

ZoneEnteredFact = TypedDict("ZoneEnteredFact", {
    "fact": Literal["zone_entered"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "zone": str,  # The zone
})
"""A force has come into a zone that watches it."""

ZoneLeftFact = TypedDict("ZoneLeftFact", {
    "fact": Literal["zone_left"],
    "tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],
    "zone": str,  # The zone
})
"""A force that had entered a zone is outside it, or is no longer watched by it."""

Command: TypeAlias = (
    DefineCommand
    | ReviseCommand
    | OrderCommand
    | CasualtiesCommand
    | ReinforceCommand
    | UpdateCommand
    | PlaceCommand
    | ReportCommand
    | SpawnFailedCommand
    | PinCommand
    | UnpinCommand
    | PinAreaCommand
    | UnpinAreaCommand
    | ObserveCommand
    | UnobserveCommand
    | SetCommand
    | RemoveCommand
    | DepartCommand
    | TransferCommand
    | StandbyClearCommand
    | RestageCommand
    | TimerCommand
    | CancelTimerCommand
    | RelateCommand
    | BoardCommand
    | DismountCommand
    | SplitCommand
    | MergeCommand
    | MeterCommand
    | CloseRoadCommand
    | OpenRoadCommand
    | RemoveRoadCommand
    | RemoveZoneCommand
    | EnlistCommand
    | RetreatCommand
    | PromoteCommand
    | DemoteCommand
    | PinPersonCommand
    | AppointCommand
    | TreatCommand
    | BuildCommand
    | RaiseCommand
    | MarchCommand
    | DisbandCommand
    | CedeCommand
)

Fact: TypeAlias = (
    AbandonedFact
    | AreaPinnedFact
    | AreaUnpinnedFact
    | ArrivedFact
    | BlockedFact
    | BoardedFact
    | BornFact
    | BrokeFact
    | CaptureBeganFact
    | CaptureStoppedFact
    | CargoDepositedFact
    | CargoLoadedFact
    | CasualtiesFact
    | CededFact
    | ChangedHandsFact
    | ConsumedFact
    | DeclaredFact
    | DeferredFact
    | DefinedFact
    | DematerialisedFact
    | DemotedFact
    | DepartedFact
    | DiedFact
    | DisbandedFact
    | DisengagedFact
    | DismountedFact
    | EliminatedFact
    | EnlistedFact
    | FamineFact
    | FamineEndedFact
    | FightEndedFact
    | FightHandedOverFact
    | FightStagedFact
    | FightTakenBackFact
    | HeirNamedFact
    | HelpCalledFact
    | InterruptedFact
    | JobFailedFact
    | JourneyAbandonedFact
    | LedgerFullFact
    | MarchedFact
    | MaterialisedFact
    | MergedFact
    | MetFact
    | MeterCrossedFact
    | MusteredFact
    | OrderedFact
    | PerishedFact
    | PersonPinnedFact
    | PinnedFact
    | PlacedFact
    | PlanDoneFact
    | PlanFailedFact
    | ProducedFact
    | ProjectBeganFact
    | ProjectFinishedFact
    | PromotedFact
    | RaisedFact
    | ReassignedFact
    | RecalledFact
    | RecountedFact
    | ReinforcedFact
    | RejectedFact
    | RelatedFact
    | RemovedFact
    | ReroutedFact
    | ResumedFact
    | RevisedFact
    | RoadClosedFact
    | RoadOpenedFact
    | SiegeBeganFact
    | SiegeEndedFact
    | SpawnRefusedFact
    | SplitFact
    | StepBeganFact
    | StepDoneFact
    | StockEmptyFact
    | StockFullFact
    | StormedFact
    | SucceededFact
    | SurrenderedFact
    | TierChangedFact
    | TimerFiredFact
    | TransferredFact
    | TurnedBackFact
    | UnpinnedFact
    | VacatedFact
    | WaypointReachedFact
    | WentHungryFact
    | ZoneEnteredFact
    | ZoneLeftFact
)
