// Written by `FARFIELD_BLESS=1 cargo test --workspace --test generated`. Do not edit.
#pragma once

#include "farfield_values.hpp"

namespace farfield {

enum class DormancyReason { Left, Evicted, SpawnFailed, Restaged };
template <> struct Words<DormancyReason> {
    static constexpr const char *all[] = {"left", "evicted", "spawn_failed", "restaged"};
};

enum class Duty { Hold, PatrolRoute, MoveTo, Search, Return };
template <> struct Words<Duty> {
    static constexpr const char *all[] = {"hold", "patrol_route", "move_to", "search", "return"};
};

enum class EliminationReason { Destroyed, Reached, Disbanded, Merged };
template <> struct Words<EliminationReason> {
    static constexpr const char *all[] = {"destroyed", "reached", "disbanded", "merged"};
};

enum class Interruption { Fight, Rout, Help, Ride };
template <> struct Words<Interruption> {
    static constexpr const char *all[] = {"fight", "rout", "help", "ride"};
};

enum class Law { Square, Linear };
template <> struct Words<Law> {
    static constexpr const char *all[] = {"square", "linear"};
};

enum class Moves { Land, Water, Air };
template <> struct Words<Moves> {
    static constexpr const char *all[] = {"land", "water", "air"};
};

enum class Obstacle { Closed, NoRoad, NoWay };
template <> struct Words<Obstacle> {
    static constexpr const char *all[] = {"closed", "no_road", "no_way"};
};

enum class Over { Roads, Places, Area };
template <> struct Words<Over> {
    static constexpr const char *all[] = {"roads", "places", "area"};
};

enum class Stance { Neutral, War, Truce, Alliance };
template <> struct Words<Stance> {
    static constexpr const char *all[] = {"neutral", "war", "truce", "alliance"};
};

enum class Terms { War, Alliance, Neutrality, Access, NoAccess };
template <> struct Words<Terms> {
    static constexpr const char *all[] = {"war", "alliance", "neutrality", "access", "no_access"};
};

struct Line : Table {
    /// Who is in line, in order.
    Line &heirs(const std::vector<Id> &value) { return put("heirs", value), *this; }
    /// Who holds it.
    Line &holder(const Id &value) { return put("holder", value), *this; }
};

struct Refill : Table {
    /// The most people that it takes at a time.
    Refill &count(const Whole &value) { return put("count", value), *this; }
    /// How often it takes them.
    Refill &every(const Duration &value) { return put("every", value), *this; }
    /// The settlement, which it must be within camp_m of.
    Refill &from(const Id &value) { return put("from", value), *this; }
    /// The strength that it refills to.
    Refill &to(const Whole &value) { return put("to", value), *this; }
};

/// One step of a plan, for `Order::steps`. It begins on the tick on which the one before it ends.
struct Step : Table {
    /// Go to this force, and ride in it until it is set down.
    Step &board(const Id &value) { return put("board", value), *this; }
    /// Go there by the map's roads.
    Step &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// Head for where this force can be met.
    Step &chase(const Id &value) { return put("chase", value), *this; }
    /// Set down all its passengers.
    Step &dismount(const Flag &value) { return put("dismount", value), *this; }
    /// Take the way that this force takes.
    Step &follow(const Id &value) { return put("follow", value), *this; }
    /// End a route, a search or a following after so long; a chase or a boarding then fails.
    Step &for_(const Duration &value) { return put("for", value), *this; }
    /// How far behind it follows. Default: 30.
    Step &gap_m(const double &value) { return put("gap_m", value), *this; }
    /// End a route that is a loop after so many laps.
    Step &laps(const Whole &value) { return put("laps", value), *this; }
    /// Take these goods, or all, from the settlement that it is at.
    Step &load(const std::map<std::string, Whole> &value) { return put("load", value), *this; }
    Step &load(const Word &value) { return put("load", value), *this; }
    /// Go home.
    Step &return_(const Flag &value) { return put("return", value), *this; }
    /// Follow this route.
    Step &route(const Id &value) { return put("route", value), *this; }
    /// Go there and walk about.
    Step &search(const Position &value) { return put("search", value), *this; }
    /// Metres a second for this step, with to or return.
    Step &speed(const double &value) { return put("speed", value), *this; }
    /// Go there.
    Step &to(const Position &value) { return put("to", value), *this; }
    /// Leave these goods, or all, at the settlement that it is at.
    Step &unload(const std::map<std::string, Whole> &value) { return put("unload", value), *this; }
    Step &unload(const Word &value) { return put("unload", value), *this; }
    /// Stand for so long.
    Step &wait(const Duration &value) { return put("wait", value), *this; }
    /// Stand until the clock next shows this.
    Step &wait_until(const std::string &value) { return put("wait_until", value), *this; }
    /// How near a chase must come. Default: 50.
    Step &within_m(const double &value) { return put("within_m", value), *this; }
};

struct Stretch : Table {
    /// How long it takes.
    Stretch &duration(const Duration &value) { return put("duration", value), *this; }
    /// The location; by default that of its route or settlement.
    Stretch &location(const Id &value) { return put("location", value), *this; }
    /// Its line.
    Stretch &points(const std::vector<Position> &value) { return put("points", value), *this; }
};

struct Capture : Table {
    /// How near armed enemies must be, with no armed defender.
    Capture &radius_m(const double &value) { return put("radius_m", value), *this; }
    /// For how long.
    Capture &time(const Duration &value) { return put("time", value), *this; }
};

/// What one unit can do to one class of target.
struct Weapon : Table {
    /// The target that it harms.
    Weapon &against(const Id &value) { return put("against", value), *this; }
    /// The mean time that it takes to put one such unit out.
    Weapon &kill_time(const Duration &value) { return put("kill_time", value), *this; }
    /// The ground distance within which it fires.
    Weapon &range_m(const double &value) { return put("range_m", value), *this; }
};

struct Settings : Table {
    /// Agents that may be physical at once. Default: 60.
    Settings &agent_budget(const Whole &value) { return put("agent_budget", value), *this; }
    /// Agents that only a force which is pinned or in sight may take. Default: 0.
    Settings &agent_reserve(const Whole &value) { return put("agent_reserve", value), *this; }
    /// Agents that one force shows at most; 0 for all. Default: 0.
    Settings &agents_per_force(const Whole &value) { return put("agents_per_force", value), *this; }
    /// Agents for the forces nearest to one observer, unless pinned or in sight; 0 for any number. Default: 0.
    Settings &agents_per_observer(const Whole &value) { return put("agents_per_observer", value), *this; }
    /// How near a settlement an army besieges, draws food or disbands. Default: 500.
    Settings &camp_m(const double &value) { return put("camp_m", value), *this; }
    /// What the clock shows at tick 0. Default: 00:00.
    Settings &clock_starts(const std::string &value) { return put("clock_starts", value), *this; }
    /// How long the clock takes to go round. Default: 1d.
    Settings &day_length(const Duration &value) { return put("day_length", value), *this; }
    /// A physical force this near an observer stays so. Default: 900.
    Settings &despawn_m(const double &value) { return put("despawn_m", value), *this; }
    /// The least time between two flips of a force. Default: 30s.
    Settings &dwell(const Duration &value) { return put("dwell", value), *this; }
    /// The time between two rounds of a fight. Default: 10s.
    Settings &fight_round(const Duration &value) { return put("fight_round", value), *this; }
    /// How near a force must be to depart, load, unload, board or merge. Default: 100.
    Settings &gate_m(const double &value) { return put("gate_m", value), *this; }
    /// KiB of drained history that each layer keeps in memory. Default: 65536.
    Settings &history_kb(const Whole &value) { return put("history_kb", value), *this; }
    /// Runs no review, as while time is skipped. Default: false.
    Settings &hold_reviews(const Flag &value) { return put("hold_reviews", value), *this; }
    /// The share of its cargo that a force leaves when it breaks. Default: 50.
    Settings &loot_percent(const Whole &value) { return put("loot_percent", value), *this; }
    /// Pinned areas at once. Default: 64.
    Settings &max_areas(const Whole &value) { return put("max_areas", value), *this; }
    /// Classes of observer. Default: 16.
    Settings &max_classes(const Whole &value) { return put("max_classes", value), *this; }
    /// Commands submitted and not yet run. Default: 2097152.
    Settings &max_commands(const Whole &value) { return put("max_commands", value), *this; }
    /// Bytes of host data on one record. Default: 4096.
    Settings &max_data_bytes(const Whole &value) { return put("max_data_bytes", value), *this; }
    /// Forces in one fleet, or in one carrier. Default: 1024.
    Settings &max_fleet(const Whole &value) { return put("max_fleet", value), *this; }
    /// Live forces in the ledger. Default: 128.
    Settings &max_forces(const Whole &value) { return put("max_forces", value), *this; }
    /// Forces that answer one call for help. Default: 2.
    Settings &max_helpers(const Whole &value) { return put("max_helpers", value), *this; }
    /// Pending world jobs, past which timers and custom jobs are refused. Default: 33554432.
    Settings &max_jobs(const Whole &value) { return put("max_jobs", value), *this; }
    /// Timers on one record, and its jobs of each custom mechanic. Default: 256.
    Settings &max_jobs_per_record(const Whole &value) { return put("max_jobs_per_record", value), *this; }
    /// Jobs that one tick's jobs may add to that same tick. Default: 2097152.
    Settings &max_jobs_per_tick(const Whole &value) { return put("max_jobs_per_tick", value), *this; }
    /// Observers at once. Default: 16384.
    Settings &max_observers(const Whole &value) { return put("max_observers", value), *this; }
    /// Owners that pin one person. Default: 64.
    Settings &max_person_pins(const Whole &value) { return put("max_person_pins", value), *this; }
    /// Owners that may pin one force. Default: 64.
    Settings &max_pins(const Whole &value) { return put("max_pins", value), *this; }
    /// Pending jobs of presence, past which custom ones are refused. Default: 4194304.
    Settings &max_presence_jobs(const Whole &value) { return put("max_presence_jobs", value), *this; }
    /// Presence profiles. Default: 32.
    Settings &max_profiles(const Whole &value) { return put("max_profiles", value), *this; }
    /// Records in any one family of the world. Default: 33554432.
    Settings &max_records(const Whole &value) { return put("max_records", value), *this; }
    /// Facts not yet drained, at which advancing waits. Default: 8388608.
    Settings &max_undrained_facts(const Whole &value) { return put("max_undrained_facts", value), *this; }
    /// How far a call for help is heard. Default: 2000.
    Settings &radio_m(const double &value) { return put("radio_m", value), *this; }
    /// A refused force this near an observer has been reached. Default: 50.
    Settings &reach_m(const double &value) { return put("reach_m", value), *this; }
    /// How far a broken force runs if it cannot go home. Default: 1000.
    Settings &retreat_m(const double &value) { return put("retreat_m", value), *this; }
    /// The time between reviews. Default: 2s.
    Settings &review_every(const Duration &value) { return put("review_every", value), *this; }
    /// How far from a road a journey by road may start or end. Default: 1000.
    Settings &road_reach_m(const double &value) { return put("road_reach_m", value), *this; }
    /// How long a force that has broken meets no enemy. Default: 30m.
    Settings &rout_time(const Duration &value) { return put("rout_time", value), *this; }
    /// How far from its target a search walks. Default: 150.
    Settings &search_m(const double &value) { return put("search_m", value), *this; }
    /// How long a search stays at its target. Default: 5m.
    Settings &search_time(const Duration &value) { return put("search_time", value), *this; }
    /// How often a settlement eats and grows. Default: 30d.
    Settings &season(const Duration &value) { return put("season", value), *this; }
    /// A force that appears this near an observer is late. Default: 300.
    Settings &sight_m(const double &value) { return put("sight_m", value), *this; }
    /// A dormant force this near an observer wants to be physical. Default: 600.
    Settings &spawn_m(const double &value) { return put("spawn_m", value), *this; }
    /// How long the host takes to spawn a force; reviews look that far ahead. Default: 0s.
    Settings &spawn_time(const Duration &value) { return put("spawn_time", value), *this; }
    /// Forces that one review may materialise; 0 for any number. Default: 0.
    Settings &spawns_per_review(const Whole &value) { return put("spawns_per_review", value), *this; }
    /// How long a trader stays at a settlement. Default: 1h.
    Settings &trader_rest(const Duration &value) { return put("trader_rest", value), *this; }
};

namespace spec {

/// The polity that a force serves. `Enlist` changes it.
struct Allegiance : Table {
    /// The force.
    Allegiance &id(const Id &value) { return put("id", value), *this; }
    /// The polity that it serves.
    Allegiance &polity(const Id &value) { return put("polity", value), *this; }
};

/// How the forces of one kind fight. A kind needs no definition to fight with the defaults.
struct Arms : Table {
    /// A kind of force.
    Arms &id(const Id &value) { return put("id", value), *this; }
    /// The percentage of losses at which it breaks: at 0 after one round, at 100 never. Default: 50.
    Arms &breaks_at(const Whole &value) { return put("breaks_at", value), *this; }
    /// The mean time that one of its people takes to put one enemy out. Default: 10m.
    Arms &kill_time(const Duration &value) { return put("kill_time", value), *this; }
    /// With `square`, the default, everyone fires. With `linear` a side brings only as many to bear as it has enemies.
    Arms &law(const ::farfield::Law &value) { return put("law", value), *this; }
    /// The ground distance at which it meets an enemy, up to 1,000 km. Default: 200.
    Arms &range_m(const double &value) { return put("range_m", value), *this; }
    /// It causes no losses, and starts no fight.
    Arms &unarmed(const Flag &value) { return put("unarmed", value), *this; }
};

/// Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time.
struct Capture : Table {
    /// The settlement.
    Capture &id(const Id &value) { return put("id", value), *this; }
    /// How near armed enemies must be, with no armed defender.
    Capture &radius_m(const double &value) { return put("radius_m", value), *this; }
    /// For how long.
    Capture &time(const Duration &value) { return put("time", value), *this; }
};

/// Classes of observer, with bands of their own.
struct Class : Table {
    /// A name, or a whole number.
    Class &id(const Id &value) { return put("id", value), *this; }
    /// Its despawn radius.
    Class &despawn_m(const double &value) { return put("despawn_m", value), *this; }
    /// Only forces whose profile names it react to it.
    Class &opt_in(const Flag &value) { return put("opt_in", value), *this; }
    /// Its spawn radius.
    Class &spawn_m(const double &value) { return put("spawn_m", value), *this; }
};

/// People with no names.
struct Cohort : Table {
    /// A name, or a whole number.
    Cohort &id(const Id &value) { return put("id", value), *this; }
    /// How many.
    Cohort &count(const Whole &value) { return put("count", value), *this; }
    /// The settlement or force that it is in.
    Cohort &place(const Id &value) { return put("place", value), *this; }
};

/// The offices of one polity or settlement, and who is in them. One without a holder is filled at once.
struct Court : Table {
    /// The polity or the settlement.
    Court &id(const Id &value) { return put("id", value), *this; }
    /// Each office, with its `holder` and its `heirs`.
    Court &offices(const std::map<std::string, ::farfield::Line> &value) { return put("offices", value), *this; }
};

/// Garrisons, patrols, convoys, caravans, armies and ships.
struct Force : Table {
    /// A name, or a whole number.
    Force &id(const Id &value) { return put("id", value), *this; }
    /// Its units are vehicles with nobody in them.
    Force &abandoned(const Flag &value) { return put("abandoned", value), *this; }
    /// Record waypoint_reached at each point.
    Force &announce(const Flag &value) { return put("announce", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    Force &at(const Position &value) { return put("at", value), *this; }
    /// Go there by the map's roads.
    Force &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// The most units that it can carry.
    Force &capacity(const Whole &value) { return put("capacity", value), *this; }
    /// What it carries.
    Force &cargo(const std::map<std::string, Whole> &value) { return put("cargo", value), *this; }
    /// Text for the host, returned when it materialises.
    Force &data(const std::string &value) { return put("data", value), *this; }
    /// What it does.
    Force &duty(const ::farfield::Duty &value) { return put("duty", value), *this; }
    /// Eliminated if an observer reaches it while it is refused.
    Force &eliminate_when_reached(const Flag &value) { return put("eliminate_when_reached", value), *this; }
    /// The fleet that it flips with.
    Force &fleet(const Id &value) { return put("fleet", value), *this; }
    /// Degrees clockwise from north.
    Force &heading(const double &value) { return put("heading", value), *this; }
    /// Where return leads; by default where it starts.
    Force &home(const Position &value) { return put("home", value), *this; }
    /// Higher becomes physical first.
    Force &importance(const Whole &value) { return put("importance", value), *this; }
    /// A standard kind, or one that is defined.
    Force &kind(const Id &value) { return put("kind", value), *this; }
    /// A word for the order, which the facts of its end repeat.
    Force &label(const Id &value) { return put("label", value), *this; }
    /// The location; by default that of its route or settlement.
    Force &location(const Id &value) { return put("location", value), *this; }
    /// New named persons; "carter-{1..12}" stands for twelve.
    Force &members(const std::vector<Id> &value) { return put("members", value), *this; }
    /// Its meters, each with its value.
    Force &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
    /// How far along its route it starts.
    Force &offset_m(const double &value) { return put("offset_m", value), *this; }
    /// The polity that it serves, and so whom it fights.
    Force &polity(const Id &value) { return put("polity", value), *this; }
    /// Its presence profile.
    Force &profile(const Id &value) { return put("profile", value), *this; }
    /// Whether it has a radio.
    Force &radio(const Flag &value) { return put("radio", value), *this; }
    /// The settlement that makes up its strength.
    Force &refill(const ::farfield::Refill &value) { return put("refill", value), *this; }
    /// Go through the steps for ever, or so many times in all.
    Force &repeat(const Flag &value) { return put("repeat", value), *this; }
    Force &repeat(const Whole &value) { return put("repeat", value), *this; }
    /// The route to follow.
    Force &route(const Id &value) { return put("route", value), *this; }
    /// Metres a second.
    Force &speed(const double &value) { return put("speed", value), *this; }
    /// A plan, in place of a duty.
    Force &steps(const std::vector<::farfield::Step> &value) { return put("steps", value), *this; }
    /// Heads, unless it has units.
    Force &strength(const Whole &value) { return put("strength", value), *this; }
    /// The target of move_to or search.
    Force &to(const Position &value) { return put("to", value), *this; }
    /// It chooses its own trades.
    Force &trader(const Flag &value) { return put("trader", value), *this; }
    /// How many of each type of unit, in place of a strength.
    Force &units(const std::map<std::string, Whole> &value) { return put("units", value), *this; }
};

/// The prices of goods.
struct Good : Table {
    /// A name, or a whole number.
    Good &id(const Id &value) { return put("id", value), *this; }
    /// Its price where a store is empty.
    Good &price_empty(const Whole &value) { return put("price_empty", value), *this; }
    /// Its price where a store is full.
    Good &price_full(const Whole &value) { return put("price_full", value), *this; }
};

/// Kinds of force.
struct Kind : Table {
    /// A name, or a whole number.
    Kind &id(const Id &value) { return put("id", value), *this; }
    /// All its journeys go by road where one serves.
    Kind &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// Eliminated if an observer reaches it while it is refused.
    Kind &eliminate_when_reached(const Flag &value) { return put("eliminate_when_reached", value), *this; }
    /// What it moves through, for zones that block. Default: land.
    Kind &moves(const ::farfield::Moves &value) { return put("moves", value), *this; }
    /// Whether it follows its route without an order.
    Kind &patrols(const Flag &value) { return put("patrols", value), *this; }
    /// The pool that its agents count toward.
    Kind &pool(const Id &value) { return put("pool", value), *this; }
    /// Whether it has a radio.
    Kind &radio(const Flag &value) { return put("radio", value), *this; }
    /// Lower becomes physical first.
    Kind &rank(const Whole &value) { return put("rank", value), *this; }
    /// Metres a second on each class of road; at 0 it does not use that class.
    Kind &road_speeds(const std::map<std::string, double> &value) { return put("road_speeds", value), *this; }
    /// Metres a second.
    Kind &speed(const double &value) { return put("speed", value), *this; }
};

/// What an army is raised as, and what it eats.
struct Levy : Table {
    /// Its name.
    Levy &id(const Id &value) { return put("id", value), *this; }
    /// Whether it marches by road.
    Levy &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// The time between meals. Default: 1d.
    Levy &every(const Duration &value) { return put("every", value), *this; }
    /// The good that it eats.
    Levy &food(const Id &value) { return put("food", value), *this; }
    /// The kind of force, which gives its speed and arms.
    Levy &kind(const Id &value) { return put("kind", value), *this; }
    /// The meals that it takes from a settlement of its polity or an ally, which keeps at least half its stock. Default: 30.
    Levy &provisions(const Whole &value) { return put("provisions", value), *this; }
    /// The units for a thousand people at a meal.
    Levy &ration(const Whole &value) { return put("ration", value), *this; }
    /// Losses in a thousand among the unfed at each meal. Default: 50.
    Levy &starvation(const Whole &value) { return put("starvation", value), *this; }
};

/// Locations outside the default world.
struct Location : Table {
    /// A name, or a whole number.
    Location &id(const Id &value) { return put("id", value), *this; }
    /// The world that it is in.
    Location &world(const Id &value) { return put("world", value), *this; }
};

/// Named numbers, such as fuel, alarm or support.
struct Meter : Table {
    /// A name, or a whole number.
    Meter &id(const Id &value) { return put("id", value), *this; }
    /// The values at which it gives meter_crossed.
    Meter &marks(const std::vector<double> &value) { return put("marks", value), *this; }
    /// Its highest value. Default: 1000000000.
    Meter &max_(const double &value) { return put("max", value), *this; }
    /// Its lowest value. Default: 0.
    Meter &min_(const double &value) { return put("min", value), *this; }
    /// How it changes with time.
    Meter &per_hour(const double &value) { return put("per_hour", value), *this; }
    /// How it changes with the distance that a force covers.
    Meter &per_km(const double &value) { return put("per_km", value), *this; }
};

/// An office, which any number of polities and settlements may have.
struct Office : Table {
    /// Its name.
    Office &id(const Id &value) { return put("id", value), *this; }
    /// Whether a term ends with the holder's death.
    Office &for_life(const Flag &value) { return put("for_life", value), *this; }
    /// The shortest and the longest term. Default: none.
    Office &term(const std::pair<Duration, Duration> &value) { return put("term", value), *this; }
    /// How long it stands empty between two holders. Default: 0s.
    Office &vacancy(const Duration &value) { return put("vacancy", value), *this; }
};

/// Named people.
struct Person : Table {
    /// A name, or a whole number.
    Person &id(const Id &value) { return put("id", value), *this; }
    /// Text for the host.
    Person &data(const std::string &value) { return put("data", value), *this; }
    /// Its meters, each with its value.
    Person &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
    /// The settlement or force that it is in.
    Person &place(const Id &value) { return put("place", value), *this; }
    /// The type of unit that the person is, or works.
    Person &unit(const Id &value) { return put("unit", value), *this; }
};

/// A point with a name. Places have names of their own, and a settlement wins if both have one.
struct Place : Table {
    /// Its name.
    Place &id(const Id &value) { return put("id", value), *this; }
    /// Where it is.
    Place &at(const Position &value) { return put("at", value), *this; }
    /// Its location.
    Place &location(const Id &value) { return put("location", value), *this; }
};

/// Has the engine govern a polity. Chances are in a thousand, at each sitting of its council.
struct Policy : Table {
    /// The polity.
    Policy &id(const Id &value) { return put("id", value), *this; }
    /// The chance in a thousand at each sitting that, at peace, it declares war on a neighbour.
    Policy &aggression(const Whole &value) { return put("aggression", value), *this; }
    /// How many it keeps. Default: 1.
    Policy &armies(const Whole &value) { return put("armies", value), *this; }
    /// How many in a thousand of a settlement's cohorts go into one army. Default: 100.
    Policy &call_up(const Whole &value) { return put("call_up", value), *this; }
    /// The time between sittings. Default: 10d.
    Policy &every(const Duration &value) { return put("every", value), *this; }
    /// The chance that it gives access, or in war makes an alliance.
    Policy &friendliness(const Whole &value) { return put("friendliness", value), *this; }
    /// What it raises.
    Policy &levy(const Id &value) { return put("levy", value), *this; }
    /// How far from its settlements it looks for neighbours and targets. Default: 100000.
    Policy &reach_m(const double &value) { return put("reach_m", value), *this; }
    /// How long a truce lasts. Default: 2y.
    Policy &truce(const Duration &value) { return put("truce", value), *this; }
    /// The chance that it makes a truce, or at peace ends an alliance.
    Policy &weariness(const Whole &value) { return put("weariness", value), *this; }
};

/// Those who hold settlements.
struct Polity : Table {
    /// A name, or a whole number.
    Polity &id(const Id &value) { return put("id", value), *this; }
    /// Text for the host.
    Polity &data(const std::string &value) { return put("data", value), *this; }
    /// Its meters, each with its value.
    Polity &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
};

/// Caps of their own inside the agent budget.
struct Pool : Table {
    /// A name, or a whole number.
    Pool &id(const Id &value) { return put("id", value), *this; }
    /// The most agents of its kinds.
    Pool &agent_budget(const Whole &value) { return put("agent_budget", value), *this; }
};

/// Presence rules for some forces.
struct Profile : Table {
    /// A name, or a whole number.
    Profile &id(const Id &value) { return put("id", value), *this; }
    /// The most agents that each force shows; 0 for all.
    Profile &agents_per_force(const Whole &value) { return put("agents_per_force", value), *this; }
    /// Whether its forces count against the agent budget.
    Profile &budgeted(const Flag &value) { return put("budgeted", value), *this; }
    /// Its despawn radius.
    Profile &despawn_m(const double &value) { return put("despawn_m", value), *this; }
    /// The least time between two flips.
    Profile &dwell(const Duration &value) { return put("dwell", value), *this; }
    /// Whether motion and timers stop while dormant.
    Profile &freeze(const Flag &value) { return put("freeze", value), *this; }
    /// Classes of observer that it takes no notice of.
    Profile &ignores(const std::vector<Id> &value) { return put("ignores", value), *this; }
    /// Classes of observer that it reacts to, even if they are opt-in.
    Profile &reacts_to(const std::vector<Id> &value) { return put("reacts_to", value), *this; }
    /// Classes of observer that it reacts to, each with [spawn_m, despawn_m].
    Profile &reacts_within(const std::map<std::string, std::vector<double>> &value) { return put("reacts_within", value), *this; }
    /// Its spawn radius.
    Profile &spawn_m(const double &value) { return put("spawn_m", value), *this; }
    /// Whether height counts in distances.
    Profile &spherical(const Flag &value) { return put("spherical", value), *this; }
    /// Standby with this radius.
    Profile &standby_m(const double &value) { return put("standby_m", value), *this; }
};

/// Something that a settlement builds with goods and time.
struct Project : Table {
    /// Its name.
    Project &id(const Id &value) { return put("id", value), *this; }
    /// How many times one settlement may build it. Default: 1.
    Project &limit(const Whole &value) { return put("limit", value), *this; }
    /// The storage that the settlement gains.
    Project &storage(const std::map<std::string, Whole> &value) { return put("storage", value), *this; }
    /// The goods that it uses up when it begins.
    Project &takes(const std::map<std::string, Whole> &value) { return put("takes", value), *this; }
    /// How long it takes.
    Project &time(const Duration &value) { return put("time", value), *this; }
    /// In an assault, defenders take 100 / (100 + `walls`) of the losses that they would.
    Project &walls(const Whole &value) { return put("walls", value), *this; }
    /// The works that the settlement gains.
    Project &works(const std::map<std::string, Whole> &value) { return put("works", value), *this; }
};

/// What works make and use.
struct Recipe : Table {
    /// A name, or a whole number.
    Recipe &id(const Id &value) { return put("id", value), *this; }
    /// How long one run takes.
    Recipe &every(const Duration &value) { return put("every", value), *this; }
    /// What one run makes.
    Recipe &makes(const std::map<std::string, Whole> &value) { return put("makes", value), *this; }
    /// It runs once for every so many people.
    Recipe &per_people(const Whole &value) { return put("per_people", value), *this; }
    /// What one run uses.
    Recipe &takes(const std::map<std::string, Whole> &value) { return put("takes", value), *this; }
};

/// Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder.
struct Refill : Table {
    /// The force.
    Refill &id(const Id &value) { return put("id", value), *this; }
    /// The most people that it takes at a time.
    Refill &count(const Whole &value) { return put("count", value), *this; }
    /// How often it takes them.
    Refill &every(const Duration &value) { return put("every", value), *this; }
    /// The settlement, which it must be within `camp_m` of.
    Refill &from(const Id &value) { return put("from", value), *this; }
    /// The strength that it refills to.
    Refill &to(const Whole &value) { return put("to", value), *this; }
};

/// How two polities stand.
struct Relation : Table {
    /// The two polities.
    Relation &between(const std::vector<Id> &value) { return put("between", value), *this; }
    /// How they stand to each other.
    Relation &stance(const ::farfield::Stance &value) { return put("stance", value), *this; }
};

/// Roads besides the map's, which can be removed.
struct Road : Table {
    /// A name, or a whole number.
    Road &id(const Id &value) { return put("id", value), *this; }
    /// Its class. A zone does not block a bridge or a ferry.
    Road &class_(const Id &value) { return put("class", value), *this; }
    /// The location; by default that of its route or settlement.
    Road &location(const Id &value) { return put("location", value), *this; }
    /// It runs only from its first point to its last.
    Road &oneway(const Flag &value) { return put("oneway", value), *this; }
    /// Its line. It joins other roads where they share a point.
    Road &points(const std::vector<Position> &value) { return put("points", value), *this; }
};

/// Lines to follow, and ways between settlements.
struct Route : Table {
    /// A name, or a whole number.
    Route &id(const Id &value) { return put("id", value), *this; }
    /// How long a journey on it takes.
    Route &duration(const Duration &value) { return put("duration", value), *this; }
    /// The settlement at one end.
    Route &from(const Id &value) { return put("from", value), *this; }
    /// A GPX file.
    Route &gpx(const std::string &value) { return put("gpx", value), *this; }
    /// The location; by default that of its route or settlement.
    Route &location(const Id &value) { return put("location", value), *this; }
    /// It closes from its last point to its first.
    Route &loop(const Flag &value) { return put("loop", value), *this; }
    /// Its line.
    Route &points(const std::vector<Position> &value) { return put("points", value), *this; }
    /// Its parts, if it crosses locations.
    Route &stretches(const std::vector<::farfield::Stretch> &value) { return put("stretches", value), *this; }
    /// The settlement at the other.
    Route &to(const Id &value) { return put("to", value), *this; }
    /// Which of the file's tracks, by name or by number from 1.
    Route &track(const Id &value) { return put("track", value), *this; }
    /// Stops, joined by the shortest roads.
    Route &via(const std::vector<Position> &value) { return put("via", value), *this; }
};

/// Many forces, placed by keyed chance.
struct Scatter : Table {
    /// The forces are named ID-1, ID-2 and so on.
    Scatter &id(const Id &value) { return put("id", value), *this; }
    /// Its units are vehicles with nobody in them.
    Scatter &abandoned(const Flag &value) { return put("abandoned", value), *this; }
    /// Record waypoint_reached at each point.
    Scatter &announce(const Flag &value) { return put("announce", value), *this; }
    /// Each patrols up to this length of road, there and back.
    Scatter &beat_m(const double &value) { return put("beat_m", value), *this; }
    /// Go there by the map's roads.
    Scatter &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// The most units that it can carry.
    Scatter &capacity(const Whole &value) { return put("capacity", value), *this; }
    /// What it carries.
    Scatter &cargo(const std::map<std::string, Whole> &value) { return put("cargo", value), *this; }
    /// How many forces.
    Scatter &count(const Whole &value) { return put("count", value), *this; }
    /// Text for the host, returned when it materialises.
    Scatter &data(const std::string &value) { return put("data", value), *this; }
    /// What it does.
    Scatter &duty(const ::farfield::Duty &value) { return put("duty", value), *this; }
    /// Eliminated if an observer reaches it while it is refused.
    Scatter &eliminate_when_reached(const Flag &value) { return put("eliminate_when_reached", value), *this; }
    /// The fleet that it flips with.
    Scatter &fleet(const Id &value) { return put("fleet", value), *this; }
    /// Degrees clockwise from north.
    Scatter &heading(const double &value) { return put("heading", value), *this; }
    /// Where return leads; by default where it starts.
    Scatter &home(const Position &value) { return put("home", value), *this; }
    /// Higher becomes physical first.
    Scatter &importance(const Whole &value) { return put("importance", value), *this; }
    /// A standard kind, or one that is defined.
    Scatter &kind(const Id &value) { return put("kind", value), *this; }
    /// A word for the order, which the facts of its end repeat.
    Scatter &label(const Id &value) { return put("label", value), *this; }
    /// The location; by default that of its route or settlement.
    Scatter &location(const Id &value) { return put("location", value), *this; }
    /// Its meters, each with its value.
    Scatter &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
    /// The middle of the area that they start in.
    Scatter &near_(const Position &value) { return put("near", value), *this; }
    /// Where they start.
    Scatter &over(const ::farfield::Over &value) { return put("over", value), *this; }
    /// The polity that it serves, and so whom it fights.
    Scatter &polity(const Id &value) { return put("polity", value), *this; }
    /// Its presence profile.
    Scatter &profile(const Id &value) { return put("profile", value), *this; }
    /// Whether it has a radio.
    Scatter &radio(const Flag &value) { return put("radio", value), *this; }
    /// The settlement that makes up its strength.
    Scatter &refill(const ::farfield::Refill &value) { return put("refill", value), *this; }
    /// Go through the steps for ever, or so many times in all.
    Scatter &repeat(const Flag &value) { return put("repeat", value), *this; }
    Scatter &repeat(const Whole &value) { return put("repeat", value), *this; }
    /// Metres a second.
    Scatter &speed(const double &value) { return put("speed", value), *this; }
    /// A plan, in place of a duty.
    Scatter &steps(const std::vector<::farfield::Step> &value) { return put("steps", value), *this; }
    /// Heads, or [least, most].
    Scatter &strength(const Whole &value) { return put("strength", value), *this; }
    Scatter &strength(const std::vector<Whole> &value) { return put("strength", value), *this; }
    /// The target of move_to or search.
    Scatter &to(const Position &value) { return put("to", value), *this; }
    /// It chooses its own trades.
    Scatter &trader(const Flag &value) { return put("trader", value), *this; }
    /// How many of each type of unit, in place of a strength.
    Scatter &units(const std::map<std::string, Whole> &value) { return put("units", value), *this; }
    /// The radius of that area.
    Scatter &within_m(const double &value) { return put("within_m", value), *this; }
};

/// Places with people, stock and works.
struct Settlement : Table {
    /// A name, or a whole number.
    Settlement &id(const Id &value) { return put("id", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    Settlement &at(const Position &value) { return put("at", value), *this; }
    /// How armed enemies take it by standing in it.
    Settlement &capture(const ::farfield::Capture &value) { return put("capture", value), *this; }
    /// Text for the host.
    Settlement &data(const std::string &value) { return put("data", value), *this; }
    /// The record that founded it.
    Settlement &founded_by(const Id &value) { return put("founded_by", value), *this; }
    /// The location; by default that of its route or settlement.
    Settlement &location(const Id &value) { return put("location", value), *this; }
    /// New named persons; "carter-{1..12}" stands for twelve.
    Settlement &members(const std::vector<Id> &value) { return put("members", value), *this; }
    /// Its meters, each with its value.
    Settlement &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
    /// The polity that holds it.
    Settlement &polity(const Id &value) { return put("polity", value), *this; }
    /// Heads, named or not.
    Settlement &population(const Whole &value) { return put("population", value), *this; }
    /// What it has.
    Settlement &stock(const std::map<std::string, Whole> &value) { return put("stock", value), *this; }
    /// The size of each store; only a stored good has a price.
    Settlement &storage(const std::map<std::string, Whole> &value) { return put("storage", value), *this; }
    /// Its tier.
    Settlement &tier(const Id &value) { return put("tier", value), *this; }
    /// How many works of each recipe.
    Settlement &works(const std::map<std::string, Whole> &value) { return put("works", value), *this; }
};

/// How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that.
struct Tier : Table {
    /// Its name.
    Tier &id(const Id &value) { return put("id", value), *this; }
    /// The good that it eats.
    Tier &food(const Id &value) { return put("food", value), *this; }
    /// Births in a thousand in a fed season.
    Tier &growth(const Whole &value) { return put("growth", value), *this; }
    /// How long a siege lasts before the assault. Default: 30d.
    Tier &holds_out(const Duration &value) { return put("holds_out", value), *this; }
    /// The population that a settlement needs to rise to this tier.
    Tier &least_people(const Whole &value) { return put("least_people", value), *this; }
    /// How many in a thousand defend against an assault. Default: 100.
    Tier &militia(const Whole &value) { return put("militia", value), *this; }
    /// The population at which births stop.
    Tier &most_people(const Whole &value) { return put("most_people", value), *this; }
    /// The projects that a settlement needs to rise to this tier.
    Tier &needs(const std::vector<Id> &value) { return put("needs", value), *this; }
    /// The tier above.
    Tier &next(const Id &value) { return put("next", value), *this; }
    /// The offices that each of its settlements has.
    Tier &offices(const std::vector<Id> &value) { return put("offices", value), *this; }
    /// What its settlements may build, in the order in which a council tries them.
    Tier &projects(const std::vector<Id> &value) { return put("projects", value), *this; }
    /// The units for a thousand people in a season.
    Tier &ration(const Whole &value) { return put("ration", value), *this; }
    /// Deaths in a thousand among the unfed in a season of famine.
    Tier &starvation(const Whole &value) { return put("starvation", value), *this; }
};

/// Types of people and vehicles that forces are made of.
struct Unit : Table {
    /// A name, or a whole number.
    Unit &id(const Id &value) { return put("id", value), *this; }
    /// What one takes of the agent budget; by default its crew.
    Unit &agents(const Whole &value) { return put("agents", value), *this; }
    /// Its room for goods.
    Unit &capacity(const Whole &value) { return put("capacity", value), *this; }
    /// The people who make up or work one. Default: 1.
    Unit &crew(const Whole &value) { return put("crew", value), *this; }
    /// What it moves through; by default the kind's.
    Unit &moves(const ::farfield::Moves &value) { return put("moves", value), *this; }
    /// Its room for other people.
    Unit &seats(const Whole &value) { return put("seats", value), *this; }
    /// Metres a second; by default the kind's.
    Unit &speed(const double &value) { return put("speed", value), *this; }
    /// What it counts as under fire: any word. Default: soft.
    Unit &target(const Id &value) { return put("target", value), *this; }
    /// It is a thing apart from its crew, and outlasts them.
    Unit &vehicle(const Flag &value) { return put("vehicle", value), *this; }
    /// By default the kind's arms, against soft. An empty list is unarmed.
    Unit &weapons(const std::vector<::farfield::Weapon> &value) { return put("weapons", value), *this; }
};

/// Ground that watches some forces, or keeps them out.
struct Zone : Table {
    /// A name, or a whole number.
    Zone &id(const Id &value) { return put("id", value), *this; }
    /// The middle of a circle.
    Zone &at(const Position &value) { return put("at", value), *this; }
    /// Kinds that never enter it, and land, water or air for all that move so.
    Zone &blocks(const std::vector<Id> &value) { return put("blocks", value), *this; }
    /// Text for the host.
    Zone &data(const std::string &value) { return put("data", value), *this; }
    /// A GeoJSON file of polygons, in the map's coordinates.
    Zone &file(const std::string &value) { return put("file", value), *this; }
    /// The location; by default that of its route or settlement.
    Zone &location(const Id &value) { return put("location", value), *this; }
    /// Its meters, each with its value.
    Zone &meters(const std::map<std::string, double> &value) { return put("meters", value), *this; }
    /// The corners of a polygon.
    Zone &points(const std::vector<Position> &value) { return put("points", value), *this; }
    /// The radius of that circle.
    Zone &radius_m(const double &value) { return put("radius_m", value), *this; }
    /// Every force, or these kinds and polities, give zone_entered and zone_left.
    Zone &watch(const Flag &value) { return put("watch", value), *this; }
    Zone &watch(const std::vector<Id> &value) { return put("watch", value), *this; }
};

} // namespace spec

namespace command {

/// Adds records, all or none.
struct Define : CommandOf<Define> {
    Define() : CommandOf("define") {}
    /// The polity that a force serves. `Enlist` changes it.
    Define &allegiance(const std::vector<spec::Allegiance> &value) { return put("allegiance", value), *this; }
    /// How the forces of one kind fight. A kind needs no definition to fight with the defaults.
    Define &arms(const std::vector<spec::Arms> &value) { return put("arms", value), *this; }
    /// Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time.
    Define &capture(const std::vector<spec::Capture> &value) { return put("capture", value), *this; }
    /// Classes of observer, with bands of their own.
    Define &class_(const std::vector<spec::Class> &value) { return put("class", value), *this; }
    /// People with no names.
    Define &cohort(const std::vector<spec::Cohort> &value) { return put("cohort", value), *this; }
    /// The offices of one polity or settlement, and who is in them. One without a holder is filled at once.
    Define &court(const std::vector<spec::Court> &value) { return put("court", value), *this; }
    /// Garrisons, patrols, convoys, caravans, armies and ships.
    Define &force(const std::vector<spec::Force> &value) { return put("force", value), *this; }
    /// The prices of goods.
    Define &good(const std::vector<spec::Good> &value) { return put("good", value), *this; }
    /// Kinds of force.
    Define &kind(const std::vector<spec::Kind> &value) { return put("kind", value), *this; }
    /// What an army is raised as, and what it eats.
    Define &levy(const std::vector<spec::Levy> &value) { return put("levy", value), *this; }
    /// Locations outside the default world.
    Define &location(const std::vector<spec::Location> &value) { return put("location", value), *this; }
    /// Named numbers, such as fuel, alarm or support.
    Define &meter(const std::vector<spec::Meter> &value) { return put("meter", value), *this; }
    /// An office, which any number of polities and settlements may have.
    Define &office(const std::vector<spec::Office> &value) { return put("office", value), *this; }
    /// Named people.
    Define &person(const std::vector<spec::Person> &value) { return put("person", value), *this; }
    /// A point with a name. Places have names of their own, and a settlement wins if both have one.
    Define &place(const std::vector<spec::Place> &value) { return put("place", value), *this; }
    /// Has the engine govern a polity. Chances are in a thousand, at each sitting of its council.
    Define &policy(const std::vector<spec::Policy> &value) { return put("policy", value), *this; }
    /// Those who hold settlements.
    Define &polity(const std::vector<spec::Polity> &value) { return put("polity", value), *this; }
    /// Caps of their own inside the agent budget.
    Define &pool(const std::vector<spec::Pool> &value) { return put("pool", value), *this; }
    /// Presence rules for some forces.
    Define &profile(const std::vector<spec::Profile> &value) { return put("profile", value), *this; }
    /// Something that a settlement builds with goods and time.
    Define &project(const std::vector<spec::Project> &value) { return put("project", value), *this; }
    /// What works make and use.
    Define &recipe(const std::vector<spec::Recipe> &value) { return put("recipe", value), *this; }
    /// Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder.
    Define &refill(const std::vector<spec::Refill> &value) { return put("refill", value), *this; }
    /// How two polities stand.
    Define &relation(const std::vector<spec::Relation> &value) { return put("relation", value), *this; }
    /// Roads besides the map's, which can be removed.
    Define &road(const std::vector<spec::Road> &value) { return put("road", value), *this; }
    /// Lines to follow, and ways between settlements.
    Define &route(const std::vector<spec::Route> &value) { return put("route", value), *this; }
    /// Many forces, placed by keyed chance.
    Define &scatter(const std::vector<spec::Scatter> &value) { return put("scatter", value), *this; }
    /// Places with people, stock and works.
    Define &settlement(const std::vector<spec::Settlement> &value) { return put("settlement", value), *this; }
    /// How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that.
    Define &tier(const std::vector<spec::Tier> &value) { return put("tier", value), *this; }
    /// Types of people and vehicles that forces are made of.
    Define &unit(const std::vector<spec::Unit> &value) { return put("unit", value), *this; }
    /// Ground that watches some forces, or keeps them out.
    Define &zone(const std::vector<spec::Zone> &value) { return put("zone", value), *this; }
};

/// Adds records and replaces definitions, as a patch does.
struct Revise : CommandOf<Revise> {
    Revise() : CommandOf("revise") {}
    /// The polity that a force serves. `Enlist` changes it.
    Revise &allegiance(const std::vector<spec::Allegiance> &value) { return put("allegiance", value), *this; }
    /// How the forces of one kind fight. A kind needs no definition to fight with the defaults.
    Revise &arms(const std::vector<spec::Arms> &value) { return put("arms", value), *this; }
    /// Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time.
    Revise &capture(const std::vector<spec::Capture> &value) { return put("capture", value), *this; }
    /// Classes of observer, with bands of their own.
    Revise &class_(const std::vector<spec::Class> &value) { return put("class", value), *this; }
    /// People with no names.
    Revise &cohort(const std::vector<spec::Cohort> &value) { return put("cohort", value), *this; }
    /// The offices of one polity or settlement, and who is in them. One without a holder is filled at once.
    Revise &court(const std::vector<spec::Court> &value) { return put("court", value), *this; }
    /// Garrisons, patrols, convoys, caravans, armies and ships.
    Revise &force(const std::vector<spec::Force> &value) { return put("force", value), *this; }
    /// The prices of goods.
    Revise &good(const std::vector<spec::Good> &value) { return put("good", value), *this; }
    /// Kinds of force.
    Revise &kind(const std::vector<spec::Kind> &value) { return put("kind", value), *this; }
    /// What an army is raised as, and what it eats.
    Revise &levy(const std::vector<spec::Levy> &value) { return put("levy", value), *this; }
    /// Locations outside the default world.
    Revise &location(const std::vector<spec::Location> &value) { return put("location", value), *this; }
    /// Named numbers, such as fuel, alarm or support.
    Revise &meter(const std::vector<spec::Meter> &value) { return put("meter", value), *this; }
    /// An office, which any number of polities and settlements may have.
    Revise &office(const std::vector<spec::Office> &value) { return put("office", value), *this; }
    /// Named people.
    Revise &person(const std::vector<spec::Person> &value) { return put("person", value), *this; }
    /// A point with a name. Places have names of their own, and a settlement wins if both have one.
    Revise &place(const std::vector<spec::Place> &value) { return put("place", value), *this; }
    /// Has the engine govern a polity. Chances are in a thousand, at each sitting of its council.
    Revise &policy(const std::vector<spec::Policy> &value) { return put("policy", value), *this; }
    /// Those who hold settlements.
    Revise &polity(const std::vector<spec::Polity> &value) { return put("polity", value), *this; }
    /// Caps of their own inside the agent budget.
    Revise &pool(const std::vector<spec::Pool> &value) { return put("pool", value), *this; }
    /// Presence rules for some forces.
    Revise &profile(const std::vector<spec::Profile> &value) { return put("profile", value), *this; }
    /// Something that a settlement builds with goods and time.
    Revise &project(const std::vector<spec::Project> &value) { return put("project", value), *this; }
    /// What works make and use.
    Revise &recipe(const std::vector<spec::Recipe> &value) { return put("recipe", value), *this; }
    /// Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder.
    Revise &refill(const std::vector<spec::Refill> &value) { return put("refill", value), *this; }
    /// How two polities stand.
    Revise &relation(const std::vector<spec::Relation> &value) { return put("relation", value), *this; }
    /// Roads besides the map's, which can be removed.
    Revise &road(const std::vector<spec::Road> &value) { return put("road", value), *this; }
    /// Lines to follow, and ways between settlements.
    Revise &route(const std::vector<spec::Route> &value) { return put("route", value), *this; }
    /// Many forces, placed by keyed chance.
    Revise &scatter(const std::vector<spec::Scatter> &value) { return put("scatter", value), *this; }
    /// New values for those that no `set` has changed.
    Revise &settings(const ::farfield::Settings &value) { return put("settings", value), *this; }
    /// Places with people, stock and works.
    Revise &settlement(const std::vector<spec::Settlement> &value) { return put("settlement", value), *this; }
    /// How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that.
    Revise &tier(const std::vector<spec::Tier> &value) { return put("tier", value), *this; }
    /// Types of people and vehicles that forces are made of.
    Revise &unit(const std::vector<spec::Unit> &value) { return put("unit", value), *this; }
    /// Ground that watches some forces, or keeps them out.
    Revise &zone(const std::vector<spec::Zone> &value) { return put("zone", value), *this; }
};

/// Gives a force a duty or a plan.
struct Order : CommandOf<Order> {
    Order() : CommandOf("order") {}
    /// The record that it is for.
    Order &id(const Id &value) { return put("id", value), *this; }
    /// Do it after the present order, and not in its place.
    Order &append(const Flag &value) { return put("append", value), *this; }
    /// Go there by the map's roads.
    Order &by_road(const Flag &value) { return put("by_road", value), *this; }
    /// What it does.
    Order &duty(const ::farfield::Duty &value) { return put("duty", value), *this; }
    /// A word for the order, which the facts of its end repeat.
    Order &label(const Id &value) { return put("label", value), *this; }
    /// Go through the steps for ever, or so many times in all.
    Order &repeat(const Flag &value) { return put("repeat", value), *this; }
    Order &repeat(const Whole &value) { return put("repeat", value), *this; }
    /// The route to follow.
    Order &route(const Id &value) { return put("route", value), *this; }
    /// A plan, in place of a duty.
    Order &steps(const std::vector<::farfield::Step> &value) { return put("steps", value), *this; }
    /// The target of move_to or search.
    Order &to(const Position &value) { return put("to", value), *this; }
};

/// Lowers a force's strength.
struct Casualties : CommandOf<Casualties> {
    Casualties() : CommandOf("casualties") {}
    /// The record that it is for.
    Casualties &id(const Id &value) { return put("id", value), *this; }
    /// How many people in all.
    Casualties &count(const Whole &value) { return put("count", value), *this; }
    /// Units whose people are lost, and whose vehicles are not.
    Casualties &crews(const std::map<std::string, Whole> &value) { return put("crews", value), *this; }
    /// How many of each type of unit, with their people.
    Casualties &units(const std::map<std::string, Whole> &value) { return put("units", value), *this; }
    /// Named persons among them.
    Casualties &who(const std::vector<Id> &value) { return put("who", value), *this; }
};

/// Raises a force's strength.
struct Reinforce : CommandOf<Reinforce> {
    Reinforce() : CommandOf("reinforce") {}
    /// The record that it is for.
    Reinforce &id(const Id &value) { return put("id", value), *this; }
    /// How many people in all.
    Reinforce &count(const Whole &value) { return put("count", value), *this; }
    /// How many of each type of unit, with their people.
    Reinforce &units(const std::map<std::string, Whole> &value) { return put("units", value), *this; }
    /// Named persons among them.
    Reinforce &who(const std::vector<Id> &value) { return put("who", value), *this; }
};

/// Changes a force or a fleet, or any record's data.
struct Update : CommandOf<Update> {
    Update() : CommandOf("update") {}
    /// The record that it is for.
    Update &id(const Id &value) { return put("id", value), *this; }
    /// Text for the host.
    Update &data(const std::string &value) { return put("data", value), *this; }
    /// Its fleet, or false for none.
    Update &fleet(const Id &value) { return put("fleet", value), *this; }
    Update &fleet(const Flag &value) { return put("fleet", value), *this; }
    /// Where return leads.
    Update &home(const Position &value) { return put("home", value), *this; }
    /// Higher becomes physical first.
    Update &importance(const Whole &value) { return put("importance", value), *this; }
    /// Its kind, whose speed and radio it takes unless it has its own.
    Update &kind(const Id &value) { return put("kind", value), *this; }
    /// Its presence profile, or false for none.
    Update &profile(const Id &value) { return put("profile", value), *this; }
    Update &profile(const Flag &value) { return put("profile", value), *this; }
    /// Metres a second.
    Update &speed(const double &value) { return put("speed", value), *this; }
};

/// Moves a force or a fleet at once.
struct Place : CommandOf<Place> {
    Place() : CommandOf("place") {}
    /// The record that it is for.
    Place &id(const Id &value) { return put("id", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    Place &at(const Position &value) { return put("at", value), *this; }
    /// The location; by default that of its route or settlement.
    Place &location(const Id &value) { return put("location", value), *this; }
};

/// Says what a physical force's agents are doing.
struct Report : CommandOf<Report> {
    Report() : CommandOf("report") {}
    /// The record that it is for.
    Report &id(const Id &value) { return put("id", value), *this; }
    /// It has reached the end of its way.
    Report &arrived(const Flag &value) { return put("arrived", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    Report &at(const Position &value) { return put("at", value), *this; }
    /// It holds a player, and so stays physical.
    Report &has_player(const Flag &value) { return put("has_player", value), *this; }
    /// Degrees clockwise from north.
    Report &heading(const double &value) { return put("heading", value), *this; }
    /// It is in combat, and so stays physical.
    Report &in_combat(const Flag &value) { return put("in_combat", value), *this; }
    /// The point of its route that it is making for.
    Report &next_point(const Whole &value) { return put("next_point", value), *this; }
    /// By default the force's current one.
    Report &token(const Whole &value) { return put("token", value), *this; }
};

/// Sends a force dormant, to be tried again.
struct SpawnFailed : CommandOf<SpawnFailed> {
    SpawnFailed() : CommandOf("spawn_failed") {}
    /// The record that it is for.
    SpawnFailed &id(const Id &value) { return put("id", value), *this; }
    /// By default the force's current one.
    SpawnFailed &token(const Whole &value) { return put("token", value), *this; }
};

/// Has a force want to be physical wherever it is, until every owner lets go.
struct Pin : CommandOf<Pin> {
    Pin() : CommandOf("pin") {}
    /// The record that it is for.
    Pin &id(const Id &value) { return put("id", value), *this; }
    /// Who holds the pin.
    Pin &owner(const Id &value) { return put("owner", value), *this; }
};

/// Lets go of a pin.
struct Unpin : CommandOf<Unpin> {
    Unpin() : CommandOf("unpin") {}
    /// The record that it is for.
    Unpin &id(const Id &value) { return put("id", value), *this; }
    /// Who holds the pin.
    Unpin &owner(const Id &value) { return put("owner", value), *this; }
};

/// Pins the forces in a circle.
struct PinArea : CommandOf<PinArea> {
    PinArea() : CommandOf("pin_area") {}
    /// A name, or a whole number.
    PinArea &id(const Id &value) { return put("id", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    PinArea &at(const Position &value) { return put("at", value), *this; }
    /// The location; by default that of its route or settlement.
    PinArea &location(const Id &value) { return put("location", value), *this; }
    /// Every force this near is pinned.
    PinArea &radius_m(const double &value) { return put("radius_m", value), *this; }
};

/// Takes away a pinned area.
struct UnpinArea : CommandOf<UnpinArea> {
    UnpinArea() : CommandOf("unpin_area") {}
    /// A name, or a whole number.
    UnpinArea &id(const Id &value) { return put("id", value), *this; }
};

/// Adds or moves an observer.
struct Observe : CommandOf<Observe> {
    Observe() : CommandOf("observe") {}
    /// A name, or a whole number.
    Observe &id(const Id &value) { return put("id", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    Observe &at(const Position &value) { return put("at", value), *this; }
    /// Its class of observer.
    Observe &class_(const Id &value) { return put("class", value), *this; }
    /// The time between positions along a recorded track.
    Observe &every(const Duration &value) { return put("every", value), *this; }
    /// A GPX file.
    Observe &gpx(const std::string &value) { return put("gpx", value), *this; }
    /// The location; by default that of its route or settlement.
    Observe &location(const Id &value) { return put("location", value), *this; }
    /// The route to follow.
    Observe &route(const Id &value) { return put("route", value), *this; }
    /// Metres a second.
    Observe &speed(const double &value) { return put("speed", value), *this; }
    /// Which of the file's tracks, by name or by number from 1.
    Observe &track(const Id &value) { return put("track", value), *this; }
    /// Metres a second along each axis, for look-ahead.
    Observe &velocity(const Position &value) { return put("velocity", value), *this; }
};

/// Takes away an observer.
struct Unobserve : CommandOf<Unobserve> {
    Unobserve() : CommandOf("unobserve") {}
    /// The record that it is for.
    Unobserve &id(const Id &value) { return put("id", value), *this; }
    /// The location; by default that of its route or settlement.
    Unobserve &location(const Id &value) { return put("location", value), *this; }
};

/// Changes settings.
struct Set : CommandOf<Set> {
    Set() : CommandOf("set") {}
    /// The new values.
    Set &settings(const ::farfield::Settings &value) { return put("settings", value), *this; }
};

/// Takes away a record.
struct Remove : CommandOf<Remove> {
    Remove() : CommandOf("remove") {}
    /// The record that it is for.
    Remove &id(const Id &value) { return put("id", value), *this; }
};

/// Sends a force to another settlement.
struct Depart : CommandOf<Depart> {
    Depart() : CommandOf("depart") {}
    /// The record that it is for.
    Depart &id(const Id &value) { return put("id", value), *this; }
    /// What it loads.
    Depart &cargo(const std::map<std::string, Whole> &value) { return put("cargo", value), *this; }
    /// The route to follow.
    Depart &route(const Id &value) { return put("route", value), *this; }
};

/// Moves goods and people.
struct Transfer : CommandOf<Transfer> {
    Transfer() : CommandOf("transfer") {}
    /// The record that it is for.
    Transfer &id(const Id &value) { return put("id", value), *this; }
    /// The goods.
    Transfer &goods(const std::map<std::string, Whole> &value) { return put("goods", value), *this; }
    /// A count, or persons and cohorts.
    Transfer &people(const Whole &value) { return put("people", value), *this; }
    Transfer &people(const std::vector<Id> &value) { return put("people", value), *this; }
    /// The settlement or force that receives.
    Transfer &to(const Id &value) { return put("to", value), *this; }
    /// Named persons among them.
    Transfer &who(const std::vector<Id> &value) { return put("who", value), *this; }
};

/// Retrieves what is parked in standby.
struct StandbyClear : CommandOf<StandbyClear> {
    StandbyClear() : CommandOf("standby_clear") {}
    /// The location; by default that of its route or settlement.
    StandbyClear &location(const Id &value) { return put("location", value), *this; }
};

/// Says that the host's scene is gone.
struct Restage : CommandOf<Restage> {
    Restage() : CommandOf("restage") {}
};

/// Sets a timer on a record.
struct Timer : CommandOf<Timer> {
    Timer() : CommandOf("timer") {}
    /// The record that it is for.
    Timer &id(const Id &value) { return put("id", value), *this; }
    /// When it first goes off.
    Timer &after(const Duration &value) { return put("after", value), *this; }
    /// How often it goes off.
    Timer &every(const Duration &value) { return put("every", value), *this; }
    /// The timer's name.
    Timer &name(const Id &value) { return put("name", value), *this; }
};

/// Cancels a timer.
struct CancelTimer : CommandOf<CancelTimer> {
    CancelTimer() : CommandOf("cancel_timer") {}
    /// The record that it is for.
    CancelTimer &id(const Id &value) { return put("id", value), *this; }
    /// The timer's name.
    CancelTimer &name(const Id &value) { return put("name", value), *this; }
};

/// Sets the stance of two polities.
struct Relate : CommandOf<Relate> {
    Relate() : CommandOf("relate") {}
    /// The record that it is for.
    Relate &id(const Id &value) { return put("id", value), *this; }
    /// How they stand to each other.
    Relate &stance(const ::farfield::Stance &value) { return put("stance", value), *this; }
    /// The other polity.
    Relate &with(const Id &value) { return put("with", value), *this; }
};

/// Has a force ride in another.
struct Board : CommandOf<Board> {
    Board() : CommandOf("board") {}
    /// The record that it is for.
    Board &id(const Id &value) { return put("id", value), *this; }
    /// The force that it boards, within gate_m.
    Board &carrier(const Id &value) { return put("carrier", value), *this; }
};

/// Sets passengers down.
struct Dismount : CommandOf<Dismount> {
    Dismount() : CommandOf("dismount") {}
    /// A passenger, or a carrier that sets down all it has.
    Dismount &id(const Id &value) { return put("id", value), *this; }
};

/// Makes a new force of part of one.
struct Split : CommandOf<Split> {
    Split() : CommandOf("split") {}
    /// The record that it is for.
    Split &id(const Id &value) { return put("id", value), *this; }
    /// The goods that go with it.
    Split &cargo(const std::map<std::string, Whole> &value) { return put("cargo", value), *this; }
    /// How many people in all.
    Split &count(const Whole &value) { return put("count", value), *this; }
    /// The new force.
    Split &into(const Id &value) { return put("into", value), *this; }
    /// How many of each type of unit, with their people.
    Split &units(const std::map<std::string, Whole> &value) { return put("units", value), *this; }
    /// Named persons among them.
    Split &who(const std::vector<Id> &value) { return put("who", value), *this; }
};

/// Makes a force part of another.
struct Merge : CommandOf<Merge> {
    Merge() : CommandOf("merge") {}
    /// The record that it is for.
    Merge &id(const Id &value) { return put("id", value), *this; }
    /// The force that it becomes part of, within gate_m.
    Merge &into(const Id &value) { return put("into", value), *this; }
};

/// Changes a meter of a record.
struct Meter : CommandOf<Meter> {
    Meter() : CommandOf("meter") {}
    /// The record that it is for.
    Meter &id(const Id &value) { return put("id", value), *this; }
    /// What is added to it.
    Meter &add(const double &value) { return put("add", value), *this; }
    /// The meter.
    Meter &name(const Id &value) { return put("name", value), *this; }
    /// How it changes with time from now on, for this record.
    Meter &per_hour(const double &value) { return put("per_hour", value), *this; }
    /// Its new value.
    Meter &set(const double &value) { return put("set", value), *this; }
    /// It is for the zone, even if a record has the same id.
    Meter &zone(const Flag &value) { return put("zone", value), *this; }
};

/// Closes the roads in a circle.
struct CloseRoad : CommandOf<CloseRoad> {
    CloseRoad() : CommandOf("close_road") {}
    /// A name, or a whole number.
    CloseRoad &id(const Id &value) { return put("id", value), *this; }
    /// [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement.
    CloseRoad &at(const Position &value) { return put("at", value), *this; }
    /// The location; by default that of its route or settlement.
    CloseRoad &location(const Id &value) { return put("location", value), *this; }
    /// Nothing enters the roads this near.
    CloseRoad &radius_m(const double &value) { return put("radius_m", value), *this; }
};

/// Takes away a closure.
struct OpenRoad : CommandOf<OpenRoad> {
    OpenRoad() : CommandOf("open_road") {}
    /// The closure.
    OpenRoad &id(const Id &value) { return put("id", value), *this; }
};

/// Takes away a road.
struct RemoveRoad : CommandOf<RemoveRoad> {
    RemoveRoad() : CommandOf("remove_road") {}
    /// The road.
    RemoveRoad &id(const Id &value) { return put("id", value), *this; }
};

/// Takes away a zone.
struct RemoveZone : CommandOf<RemoveZone> {
    RemoveZone() : CommandOf("remove_zone") {}
    /// The zone.
    RemoveZone &id(const Id &value) { return put("id", value), *this; }
};

/// Has a force serve another polity, or none.
struct Enlist : CommandOf<Enlist> {
    Enlist() : CommandOf("enlist") {}
    /// The force.
    Enlist &id(const Id &value) { return put("id", value), *this; }
    /// The polity that it is to serve; without one, it serves none.
    Enlist &polity(const Id &value) { return put("polity", value), *this; }
};

/// Has a force break off its fight now, as if it had lost too many. Other orders wait for the fight to end.
struct Retreat : CommandOf<Retreat> {
    Retreat() : CommandOf("retreat") {}
    /// The force.
    Retreat &id(const Id &value) { return put("id", value), *this; }
};

/// Makes a named person of one member of a cohort.
struct Promote : CommandOf<Promote> {
    Promote() : CommandOf("promote") {}
    /// The cohort, settlement or force that the person comes from.
    Promote &id(const Id &value) { return put("id", value), *this; }
    /// The new person's name.
    Promote &person(const Id &value) { return put("person", value), *this; }
};

/// Returns a promoted person to their cohort, or to the largest where they are now.
struct Demote : CommandOf<Demote> {
    Demote() : CommandOf("demote") {}
    /// The person.
    Demote &id(const Id &value) { return put("id", value), *this; }
};

/// Keeps a person from being demoted while any owner holds them. Unlike a pin on a force it is world state, since demotion is.
struct PinPerson : CommandOf<PinPerson> {
    PinPerson() : CommandOf("pin_person") {}
    /// The person.
    PinPerson &id(const Id &value) { return put("id", value), *this; }
    /// Who holds the pin.
    PinPerson &owner(const Id &value) { return put("owner", value), *this; }
    /// Let go of it.
    PinPerson &release(const Flag &value) { return put("release", value), *this; }
};

/// Puts a person in an office of a polity or a settlement, or in line for it.
struct Appoint : CommandOf<Appoint> {
    Appoint() : CommandOf("appoint") {}
    /// The polity or the settlement.
    Appoint &id(const Id &value) { return put("id", value), *this; }
    /// Put the person in line, and not in office.
    Appoint &heir(const Flag &value) { return put("heir", value), *this; }
    /// The office.
    Appoint &office(const Id &value) { return put("office", value), *this; }
    /// The person.
    Appoint &who(const Id &value) { return put("who", value), *this; }
};

/// One polity's declaration to another. Whether the other would agree is for whoever sends it to judge.
struct Treat : CommandOf<Treat> {
    Treat() : CommandOf("treat") {}
    /// The polity that declares.
    Treat &id(const Id &value) { return put("id", value), *this; }
    /// What it declares.
    Treat &terms(const ::farfield::Terms &value) { return put("terms", value), *this; }
    Treat &terms(const std::map<std::string, Duration> &value) { return put("terms", value), *this; }
    /// The other polity.
    Treat &with(const Id &value) { return put("with", value), *this; }
};

/// Has a settlement begin one of its tier's projects. It builds one at a time.
struct Build : CommandOf<Build> {
    Build() : CommandOf("build") {}
    /// The settlement.
    Build &id(const Id &value) { return put("id", value), *this; }
    /// What it builds.
    Build &project(const Id &value) { return put("project", value), *this; }
};

/// Raises an army from a settlement's cohorts, each giving by its size. It serves the settlement's polity, takes its provisions there, and promotes one of its people to command it.
struct Raise : CommandOf<Raise> {
    Raise() : CommandOf("raise") {}
    /// The settlement.
    Raise &id(const Id &value) { return put("id", value), *this; }
    /// The new army's name.
    Raise &army(const Id &value) { return put("army", value), *this; }
    /// How many people.
    Raise &count(const Whole &value) { return put("count", value), *this; }
    /// The levy that it is raised as.
    Raise &levy(const Id &value) { return put("levy", value), *this; }
};

/// Sends an army to a settlement. If that is an enemy's when it arrives, it besieges it.
struct March : CommandOf<March> {
    March() : CommandOf("march") {}
    /// The army.
    March &id(const Id &value) { return put("id", value), *this; }
    /// The settlement that it goes to, and besieges if that is an enemy's.
    March &to(const Id &value) { return put("to", value), *this; }
};

/// Sends an army's people back into the cohorts that they came from, and its goods into the stock.
struct Disband : CommandOf<Disband> {
    Disband() : CommandOf("disband") {}
    /// The army.
    Disband &id(const Id &value) { return put("id", value), *this; }
};

/// Gives a settlement to a polity, as a treaty or the game's own story may.
struct Cede : CommandOf<Cede> {
    Cede() : CommandOf("cede") {}
    /// The settlement.
    Cede &id(const Id &value) { return put("id", value), *this; }
    /// The polity that gets it.
    Cede &to(const Id &value) { return put("to", value), *this; }
};

} // namespace command

namespace fact {

/// Vehicles have nobody left to work them, and stand as a force of strength 0.
struct Abandoned {
    static constexpr const char *fact_name = "abandoned";
    /// Where.
    Point at{};
    /// The force that has left them behind, if they are a new one.
    std::optional<Id> from{};
    /// The vehicles.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["from"].read(from);
        fields["units"].read(units);
    }
};

/// An area was pinned, or moved.
struct AreaPinned {
    static constexpr const char *fact_name = "area_pinned";
    /// Its name.
    std::string area{};
    /// Its centre.
    Point at{};
    /// Its radius.
    double radius{};

    void read([[maybe_unused]] const Value &fields) {
        fields["area"].read(area);
        fields["at"].read(at);
        fields["radius"].read(radius);
    }
};

/// An area was let go.
struct AreaUnpinned {
    static constexpr const char *fact_name = "area_unpinned";
    /// Its name.
    std::string area{};

    void read([[maybe_unused]] const Value &fields) {
        fields["area"].read(area);
    }
};

/// A force reached the end of its way.
struct Arrived {
    static constexpr const char *fact_name = "arrived";
    /// Where.
    Point at{};
    /// The label of the order that sent it.
    std::optional<std::string> label{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["label"].read(label);
    }
};

/// A force has no way to where it is going. It stands, keeps its order, and sets off when one opens.
struct Blocked {
    static constexpr const char *fact_name = "blocked";
    /// Why.
    ::farfield::Obstacle reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["reason"].read(reason);
    }
};

/// A force rides in another now. If it is physical, the host seats its agents.
struct Boarded {
    static constexpr const char *fact_name = "boarded";
    /// The other.
    Id carrier{};

    void read([[maybe_unused]] const Value &fields) {
        fields["carrier"].read(carrier);
    }
};

/// A settlement gained people by birth.
struct Born {
    static constexpr const char *fact_name = "born";
    /// How many.
    std::int64_t count{};
    /// How many it has now.
    std::int64_t population{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["population"].read(population);
    }
};

/// A force has had enough, and retreats.
struct Broke {
    static constexpr const char *fact_name = "broke";
    /// The fight.
    Id fight{};
    /// When it can next be brought to fight.
    std::int64_t rallies{};
    /// Its strength.
    std::int64_t strength{};

    void read([[maybe_unused]] const Value &fields) {
        fields["fight"].read(fight);
        fields["rallies"].read(rallies);
        fields["strength"].read(strength);
    }
};

/// Armed enemies are within a settlement's radius, and no armed defender is.
struct CaptureBegan {
    static constexpr const char *fact_name = "capture_began";
    /// When it will change hands, if that stays so.
    std::int64_t due{};
    /// Their polity.
    Id polity{};

    void read([[maybe_unused]] const Value &fields) {
        fields["due"].read(due);
        fields["polity"].read(polity);
    }
};

/// A capture has stopped, since the enemies have gone or a defender has come.
struct CaptureStopped {
    static constexpr const char *fact_name = "capture_stopped";
    /// The polity that was capturing it.
    Id polity{};

    void read([[maybe_unused]] const Value &fields) {
        fields["polity"].read(polity);
    }
};

/// Goods went into a settlement's stock from a force that has ended its journey there, or that unloads.
struct CargoDeposited {
    static constexpr const char *fact_name = "cargo_deposited";
    /// The goods.
    std::map<std::string, std::int64_t> cargo{};
    /// The settlement.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cargo"].read(cargo);
        fields["to"].read(to);
    }
};

/// Goods went from a settlement's stock into a force that departs or loads.
struct CargoLoaded {
    static constexpr const char *fact_name = "cargo_loaded";
    /// The goods.
    std::map<std::string, std::int64_t> cargo{};
    /// The settlement.
    Id from{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cargo"].read(cargo);
        fields["from"].read(from);
    }
};

/// A force lost people or units.
struct Casualties {
    static constexpr const char *fact_name = "casualties";
    /// How many it lost.
    std::int64_t count{};
    /// How many are left.
    std::int64_t strength{};
    /// The units that are no more.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["strength"].read(strength);
        fields["units"].read(units);
    }
};

/// A settlement was given away by command.
struct Ceded {
    static constexpr const char *fact_name = "ceded";
    /// The polity that gets it.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["to"].read(to);
    }
};

/// A settlement passed to another polity.
struct ChangedHands {
    static constexpr const char *fact_name = "changed_hands";
    /// The polity that held it, if any did.
    std::optional<Id> from{};
    /// The polity that holds it now, if any does.
    std::optional<Id> to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["from"].read(from);
        fields["to"].read(to);
    }
};

/// A settlement's works or people used goods.
struct Consumed {
    static constexpr const char *fact_name = "consumed";
    /// The whole units since the stock was last booked.
    std::map<std::string, std::int64_t> goods{};

    void read([[maybe_unused]] const Value &fields) {
        fields["goods"].read(goods);
    }
};

/// A polity declared terms to another. A `related` fact follows if their stance changes.
struct Declared {
    static constexpr const char *fact_name = "declared";
    /// The terms.
    Value terms{};
    /// The other polity.
    Id with{};

    void read([[maybe_unused]] const Value &fields) {
        fields["terms"].read(terms);
        fields["with"].read(with);
    }
};

/// A force has a new order, which waits. It is `ordered` when it takes that up.
struct Deferred {
    static constexpr const char *fact_name = "deferred";
    /// What it waits for the end of.
    ::farfield::Interruption by{};
    /// The duty that it will have.
    ::farfield::Duty duty{};

    void read([[maybe_unused]] const Value &fields) {
        fields["by"].read(by);
        fields["duty"].read(duty);
    }
};

/// A batch of records entered the world.
struct Defined {
    static constexpr const char *fact_name = "defined";
    /// The goods that came with them.
    std::map<std::string, std::int64_t> goods{};
    /// The people who came with them.
    std::int64_t people{};
    /// How many records with ids of their own.
    std::int64_t records{};
    /// The units that came with them.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["goods"].read(goods);
        fields["people"].read(people);
        fields["records"].read(records);
        fields["units"].read(units);
    }
};

/// A force is only a record again, and the host removes its agents.
struct Dematerialised {
    static constexpr const char *fact_name = "dematerialised";
    /// Where it is.
    Point at{};
    /// Why.
    ::farfield::DormancyReason reason{};
    /// How many it has.
    std::int64_t strength{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["reason"].read(reason);
        fields["strength"].read(strength);
    }
};

/// A person is one of the nameless again, and their record is gone. No headcount has changed.
struct Demoted {
    static constexpr const char *fact_name = "demoted";
    /// The cohort that took the person in, if the place has one.
    std::optional<Id> cohort{};
    /// The settlement or force that the person is in.
    Id place{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cohort"].read(cohort);
        fields["place"].read(place);
    }
};

/// A force set out for a settlement.
struct Departed {
    static constexpr const char *fact_name = "departed";
    /// When it will arrive, unless it is stopped or given a speed on the way.
    std::int64_t arrives{};
    /// The route.
    Id route{};
    /// The settlement.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["arrives"].read(arrives);
        fields["route"].read(route);
        fields["to"].read(to);
    }
};

/// A named person was among the losses of a force or a settlement.
struct Died {
    static constexpr const char *fact_name = "died";
    /// The force or the settlement.
    Id place{};

    void read([[maybe_unused]] const Value &fields) {
        fields["place"].read(place);
    }
};

/// An army's people and goods go back into a settlement.
struct Disbanded {
    static constexpr const char *fact_name = "disbanded";
    /// The settlement.
    Id into{};
    /// How many there are.
    std::int64_t people{};

    void read([[maybe_unused]] const Value &fields) {
        fields["into"].read(into);
        fields["people"].read(people);
    }
};

/// A force has no enemy left in its fight, and goes on with its order.
struct Disengaged {
    static constexpr const char *fact_name = "disengaged";
    /// The fight.
    Id fight{};
    /// Its strength.
    std::int64_t strength{};

    void read([[maybe_unused]] const Value &fields) {
        fields["fight"].read(fight);
        fields["strength"].read(strength);
    }
};

/// A passenger has been set down.
struct Dismounted {
    static constexpr const char *fact_name = "dismounted";
    /// Where.
    Point at{};
    /// The force that it rode in.
    Id carrier{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["carrier"].read(carrier);
    }
};

/// A force is no more. If it was physical, this is the host's cue: no `dematerialised` follows.
struct Eliminated {
    static constexpr const char *fact_name = "eliminated";
    /// The people whom it still had, and who are lost with it.
    std::int64_t people{};
    /// Why.
    ::farfield::EliminationReason reason{};
    /// The units that it still had.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["people"].read(people);
        fields["reason"].read(reason);
        fields["units"].read(units);
    }
};

/// A force serves another polity.
struct Enlisted {
    static constexpr const char *fact_name = "enlisted";
    /// The polity, unless it serves none now.
    std::optional<Id> polity{};

    void read([[maybe_unused]] const Value &fields) {
        fields["polity"].read(polity);
    }
};

/// A settlement went hungry for a season. It cites the siege, or else the season of famine before.
struct Famine {
    static constexpr const char *fact_name = "famine";
    /// The food.
    Id good{};
    /// The units that they had.
    std::int64_t had{};
    /// The units that its people needed.
    std::int64_t needed{};

    void read([[maybe_unused]] const Value &fields) {
        fields["good"].read(good);
        fields["had"].read(had);
        fields["needed"].read(needed);
    }
};

/// A settlement's people are fed again.
struct FamineEnded {
    static constexpr const char *fact_name = "famine_ended";

    void read([[maybe_unused]] const Value &fields) {
    }
};

/// The last force has left a fight.
struct FightEnded {
    static constexpr const char *fact_name = "fight_ended";
    /// How many rounds the ledger fought.
    std::int64_t rounds{};

    void read([[maybe_unused]] const Value &fields) {
        fields["rounds"].read(rounds);
    }
};

/// The host is driving every force of a fight, and the ledger leaves it to the host.
struct FightHandedOver {
    static constexpr const char *fact_name = "fight_handed_over";
    /// Every force in it, with its strength now.
    std::vector<std::pair<Id, std::int64_t>> forces{};

    void read([[maybe_unused]] const Value &fields) {
        fields["forces"].read(forces);
    }
};

/// A force that has just materialised is in a fight. The ledger goes on fighting for it until the host drives it and its enemies.
struct FightStaged {
    static constexpr const char *fact_name = "fight_staged";
    /// The fight.
    Id fight{};
    /// Every force in it, with its strength now.
    std::vector<std::pair<Id, std::int64_t>> forces{};

    void read([[maybe_unused]] const Value &fields) {
        fields["fight"].read(fight);
        fields["forces"].read(forces);
    }
};

/// The ledger goes on with a fight that the host has left.
struct FightTakenBack {
    static constexpr const char *fact_name = "fight_taken_back";
    /// Every force in it, with its strength now.
    std::vector<std::pair<Id, std::int64_t>> forces{};

    void read([[maybe_unused]] const Value &fields) {
        fields["forces"].read(forces);
    }
};

/// A person joined the end of the line for an office of the subject.
struct HeirNamed {
    static constexpr const char *fact_name = "heir_named";
    /// The person.
    Id heir{};
    /// The office.
    Id office{};

    void read([[maybe_unused]] const Value &fields) {
        fields["heir"].read(heir);
        fields["office"].read(office);
    }
};

/// A force in a fight called others by radio, and each goes to search there.
struct HelpCalled {
    static constexpr const char *fact_name = "help_called";
    /// Those that answer, nearest first.
    std::vector<Id> helpers{};

    void read([[maybe_unused]] const Value &fields) {
        fields["helpers"].read(helpers);
    }
};

/// Something took a force from its steps.
struct Interrupted {
    static constexpr const char *fact_name = "interrupted";
    /// What did.
    ::farfield::Interruption by{};

    void read([[maybe_unused]] const Value &fields) {
        fields["by"].read(by);
    }
};

/// A job failed and was rolled back.
struct JobFailed {
    static constexpr const char *fact_name = "job_failed";
    /// What was wrong, in words that may change. No checksum covers them.
    std::string message{};
    /// A stable code.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["message"].read(message);
        fields["reason"].read(reason);
    }
};

/// A travelling force gave up its journey, and holds where it is with its cargo.
struct JourneyAbandoned {
    static constexpr const char *fact_name = "journey_abandoned";
    /// A stable code.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["reason"].read(reason);
    }
};

/// A definition was refused for want of room under `max_forces`. It is recorded once until there is room.
struct LedgerFull {
    static constexpr const char *fact_name = "ledger_full";

    void read([[maybe_unused]] const Value &fields) {
    }
};

/// An army set out for a settlement. If that is an enemy's, this cites the fact that began the war.
struct Marched {
    static constexpr const char *fact_name = "marched";
    /// The settlement.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["to"].read(to);
    }
};

/// A force must have agents now. The host spawns them once for each id and token.
struct Materialised {
    static constexpr const char *fact_name = "materialised";
    /// Where. The height is the authored one; the host finds the ground.
    Point at{};
    /// The force that it rides in.
    std::optional<Id> carrier{};
    /// The host's own bytes.
    std::string data{};
    /// What they are doing.
    ::farfield::Duty duty{};
    /// Which way they face.
    double heading{};
    /// Whether it is within `sight_m` of an observer, who may see it appear.
    bool late{};
    /// Whether they start on those points again after the last.
    bool looped{};
    /// The named persons among those that it shows, in order of id.
    std::vector<Id> members{};
    /// How many points of its way are left out, if any are.
    std::optional<std::int64_t> more{};
    /// The forces that ride in it. Each has a `materialised` of its own.
    std::vector<Id> passengers{};
    /// The points that they will pass, in order, up to the next 128. An `ordered` gives more in good time.
    std::vector<Point> remaining_route{};
    /// How many more people it has than `agents_per_force` lets it show. They stay in its record.
    std::int64_t reserve{};
    /// How many people it shows.
    std::int64_t strength{};
    /// How many times the force has materialised. Reports carry it, so that stale ones are rejected.
    std::int64_t token{};
    /// All its units.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["carrier"].read(carrier);
        fields["data"].read(data);
        fields["duty"].read(duty);
        fields["heading"].read(heading);
        fields["late"].read(late);
        fields["looped"].read(looped);
        fields["members"].read(members);
        fields["more"].read(more);
        fields["passengers"].read(passengers);
        fields["remaining_route"].read(remaining_route);
        fields["reserve"].read(reserve);
        fields["strength"].read(strength);
        fields["token"].read(token);
        fields["units"].read(units);
    }
};

/// A force has become part of another, with its people, units, cargo and passengers. It is then `eliminated`.
struct Merged {
    static constexpr const char *fact_name = "merged";
    /// Its cargo.
    std::map<std::string, std::int64_t> cargo{};
    /// Its people.
    std::int64_t count{};
    /// The other.
    Id into{};
    /// Its units.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cargo"].read(cargo);
        fields["count"].read(count);
        fields["into"].read(into);
        fields["units"].read(units);
    }
};

/// A force came within range of an enemy, and is in a fight. If it is the first of the two, this cites the fact that began their war.
struct Met {
    static constexpr const char *fact_name = "met";
    /// Where the force is.
    Point at{};
    /// The enemy.
    Id enemy{};
    /// The fight, which is the subject of the facts about the whole of it.
    Id fight{};
    /// Its strength.
    std::int64_t strength{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["enemy"].read(enemy);
        fields["fight"].read(fight);
        fields["strength"].read(strength);
    }
};

/// A meter of a record or a zone has reached one of its marks.
struct MeterCrossed {
    static constexpr const char *fact_name = "meter_crossed";
    /// The meter.
    Id meter{};
    /// Whether it came from below.
    bool rising{};
    /// The mark.
    double value{};

    void read([[maybe_unused]] const Value &fields) {
        fields["meter"].read(meter);
        fields["rising"].read(rising);
        fields["value"].read(value);
    }
};

/// A new force was made of a settlement's people.
struct Mustered {
    static constexpr const char *fact_name = "mustered";
    /// The settlement.
    Id from{};
    /// How many left it.
    std::int64_t people{};

    void read([[maybe_unused]] const Value &fields) {
        fields["from"].read(from);
        fields["people"].read(people);
    }
};

/// A force has a new duty or a new way to go. If it is physical, the host steers its agents by this.
struct Ordered {
    static constexpr const char *fact_name = "ordered";
    /// Its duty now.
    ::farfield::Duty duty{};
    /// Whether it starts on them again after the last.
    bool looped{};
    /// How many points are left out, if any are. `Force::remaining_route` has them all.
    std::optional<std::int64_t> more{};
    /// The points that it will pass, in order. Of over 24, a fact of the world layer has only the last; if the force is physical, one of the presence layer follows with the next 128, and others as it goes along.
    std::vector<Point> remaining_route{};

    void read([[maybe_unused]] const Value &fields) {
        fields["duty"].read(duty);
        fields["looped"].read(looped);
        fields["more"].read(more);
        fields["remaining_route"].read(remaining_route);
    }
};

/// People of a settlement died.
struct Perished {
    static constexpr const char *fact_name = "perished";
    /// How many.
    std::int64_t count{};
    /// How many are left.
    std::int64_t population{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["population"].read(population);
    }
};

/// An owner pinned a person against demotion, or let go.
struct PersonPinned {
    static constexpr const char *fact_name = "person_pinned";
    /// The owner.
    std::string owner{};
    /// Whether it holds the person now.
    bool pinned{};

    void read([[maybe_unused]] const Value &fields) {
        fields["owner"].read(owner);
        fields["pinned"].read(pinned);
    }
};

/// An owner pinned a force.
struct Pinned {
    static constexpr const char *fact_name = "pinned";
    /// The owner.
    std::string owner{};

    void read([[maybe_unused]] const Value &fields) {
        fields["owner"].read(owner);
    }
};

/// A force was moved at once.
struct Placed {
    static constexpr const char *fact_name = "placed";
    /// Where it is now.
    Point at{};
    /// The location that it is in now.
    Id location{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["location"].read(location);
    }
};

/// The last step of a plan's last repeat ended.
struct PlanDone {
    static constexpr const char *fact_name = "plan_done";
    /// The plan's label.
    std::optional<std::string> label{};

    void read([[maybe_unused]] const Value &fields) {
        fields["label"].read(label);
    }
};

/// A step cannot be done. The force holds, and drops whatever was appended.
struct PlanFailed {
    static constexpr const char *fact_name = "plan_failed";
    /// The step, from 0.
    std::int64_t index{};
    /// The plan's label.
    std::optional<std::string> label{};
    /// A stable code, such as `target_gone`, `other_location`, `no_road`, `not_there`, `ring`, `out_of_time` or `no_time`.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["index"].read(index);
        fields["label"].read(label);
        fields["reason"].read(reason);
    }
};

/// A settlement's works made goods.
struct Produced {
    static constexpr const char *fact_name = "produced";
    /// The whole units since the stock was last booked.
    std::map<std::string, std::int64_t> goods{};

    void read([[maybe_unused]] const Value &fields) {
        fields["goods"].read(goods);
    }
};

/// A settlement began a project. The `consumed` fact for its goods follows.
struct ProjectBegan {
    static constexpr const char *fact_name = "project_began";
    /// The project.
    Id project{};
    /// When it will be finished, unless a siege holds it up.
    std::int64_t ready{};

    void read([[maybe_unused]] const Value &fields) {
        fields["project"].read(project);
        fields["ready"].read(ready);
    }
};

/// A settlement finished a project, and has what that gives.
struct ProjectFinished {
    static constexpr const char *fact_name = "project_finished";
    /// How many times it has built it.
    std::int64_t count{};
    /// The project.
    Id project{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["project"].read(project);
    }
};

/// One of the nameless is a person from now on. No headcount has changed.
struct Promoted {
    static constexpr const char *fact_name = "promoted";
    /// The cohort that the person was of, if any.
    std::optional<Id> cohort{};
    /// The settlement or force that the person is in.
    Id place{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cohort"].read(cohort);
        fields["place"].read(place);
    }
};

/// A settlement called up an army. The army's `mustered` fact cites this.
struct Raised {
    static constexpr const char *fact_name = "raised";
    /// How many.
    std::int64_t count{};
    /// The levy.
    Id levy{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["levy"].read(levy);
    }
};

/// People of a force have left a type of unit or taken one up, as those do who take the wheel or come from a town.
struct Reassigned {
    static constexpr const char *fact_name = "reassigned";
    /// The units that they no longer make.
    std::map<std::string, std::int64_t> from{};
    /// The units that they now make.
    std::map<std::string, std::int64_t> to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["from"].read(from);
        fields["to"].read(to);
    }
};

/// An army is on its way to a settlement, to disband there.
struct Recalled {
    static constexpr const char *fact_name = "recalled";
    /// The settlement.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["to"].read(to);
    }
};

/// A physical force has more people or fewer, or shows another number of them, with no `casualties` or `reinforced` to say so. The host brings its agents to `agents`.
struct Recounted {
    static constexpr const char *fact_name = "recounted";
    /// How many of them it shows.
    std::int64_t agents{};
    /// How many people it has now.
    std::int64_t strength{};
    /// The units that it has now.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["agents"].read(agents);
        fields["strength"].read(strength);
        fields["units"].read(units);
    }
};

/// A force gained people from outside the world.
struct Reinforced {
    static constexpr const char *fact_name = "reinforced";
    /// How many it gained.
    std::int64_t count{};
    /// How many it has now.
    std::int64_t strength{};
    /// The units that it gained.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["strength"].read(strength);
        fields["units"].read(units);
    }
};

/// The state refused a command, which changed nothing.
struct Rejected {
    static constexpr const char *fact_name = "rejected";
    /// What was wrong, in words that may change. No checksum covers them.
    std::string message{};
    /// The subject's name, if the world has no record of it.
    std::optional<std::string> name{};
    /// A stable code.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["message"].read(message);
        fields["name"].read(name);
        fields["reason"].read(reason);
    }
};

/// Two polities took a new stance. The subject is the one with the lower id.
struct Related {
    static constexpr const char *fact_name = "related";
    /// Their stance now.
    ::farfield::Stance stance{};
    /// The other polity.
    Id with{};

    void read([[maybe_unused]] const Value &fields) {
        fields["stance"].read(stance);
        fields["with"].read(with);
    }
};

/// A record was taken out of the world, with what it held.
struct Removed {
    static constexpr const char *fact_name = "removed";
    /// The goods that went with it.
    std::map<std::string, std::int64_t> goods{};
    /// The people who went with it.
    std::int64_t people{};
    /// The units that went with it.
    std::map<std::string, std::int64_t> units{};

    void read([[maybe_unused]] const Value &fields) {
        fields["goods"].read(goods);
        fields["people"].read(people);
        fields["units"].read(units);
    }
};

/// A force takes another way to where it was going, since its own was cut, or sets off again after it was blocked.
struct Rerouted {
    static constexpr const char *fact_name = "rerouted";

    void read([[maybe_unused]] const Value &fields) {
    }
};

/// A force has taken up its step again, from where it is.
struct Resumed {
    static constexpr const char *fact_name = "resumed";
    /// What had taken it away.
    ::farfield::Interruption by{};

    void read([[maybe_unused]] const Value &fields) {
        fields["by"].read(by);
    }
};

/// A `revise` has added or changed something other than a setting.
struct Revised {
    static constexpr const char *fact_name = "revised";
    /// How many records and definitions are new.
    std::int64_t added{};
    /// How many have a new form.
    std::int64_t changed{};

    void read([[maybe_unused]] const Value &fields) {
        fields["added"].read(added);
        fields["changed"].read(changed);
    }
};

/// The roads inside a circle were closed. Its subject is the closure.
struct RoadClosed {
    static constexpr const char *fact_name = "road_closed";
    /// The middle of the circle.
    Point at{};
    /// Its radius.
    double radius_m{};

    void read([[maybe_unused]] const Value &fields) {
        fields["at"].read(at);
        fields["radius_m"].read(radius_m);
    }
};

/// A closure was taken away.
struct RoadOpened {
    static constexpr const char *fact_name = "road_opened";

    void read([[maybe_unused]] const Value &fields) {
    }
};

/// A settlement is besieged: its works make nothing, and no caravan sets out for it.
struct SiegeBegan {
    static constexpr const char *fact_name = "siege_began";
    /// The army.
    Id army{};
    /// When the assault is due.
    std::int64_t assault{};
    /// The army's polity.
    Id polity{};

    void read([[maybe_unused]] const Value &fields) {
        fields["army"].read(army);
        fields["assault"].read(assault);
        fields["polity"].read(polity);
    }
};

/// A siege is over.
struct SiegeEnded {
    static constexpr const char *fact_name = "siege_ended";
    /// `taken`, `repulsed`, `left`, `peace` or `changed_hands`.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["reason"].read(reason);
    }
};

/// The budget has no room for a force. It is recorded once for each wait.
struct SpawnRefused {
    static constexpr const char *fact_name = "spawn_refused";
    /// The agents that were free when its turn came.
    std::int64_t free{};
    /// The agents that it needs.
    std::int64_t needed{};

    void read([[maybe_unused]] const Value &fields) {
        fields["free"].read(free);
        fields["needed"].read(needed);
    }
};

/// Part of a force has become a new one.
struct Split {
    static constexpr const char *fact_name = "split";
    /// Its cargo.
    std::map<std::string, std::int64_t> cargo{};
    /// Its people.
    std::int64_t count{};
    /// The new force.
    Id into{};
    /// Its units.
    std::map<std::string, std::int64_t> units{};
    /// The persons and cohorts among its people.
    std::vector<Id> who{};

    void read([[maybe_unused]] const Value &fields) {
        fields["cargo"].read(cargo);
        fields["count"].read(count);
        fields["into"].read(into);
        fields["units"].read(units);
        fields["who"].read(who);
    }
};

/// A physical force has begun a step of its plan, or has a new way to go in one. The host steers its agents by this.
struct StepBegan {
    static constexpr const char *fact_name = "step_began";
    /// Its duty now.
    ::farfield::Duty duty{};
    /// The step, from 0.
    std::int64_t index{};
    /// Whether it starts on them again after the last.
    bool looped{};
    /// How many points are left out, if any are.
    std::optional<std::int64_t> more{};
    /// The points that it will pass, in order, up to the next 128. An `ordered` gives more in good time.
    std::vector<Point> remaining_route{};

    void read([[maybe_unused]] const Value &fields) {
        fields["duty"].read(duty);
        fields["index"].read(index);
        fields["looped"].read(looped);
        fields["more"].read(more);
        fields["remaining_route"].read(remaining_route);
    }
};

/// A step ended, and its force has `announce`.
struct StepDone {
    static constexpr const char *fact_name = "step_done";
    /// The step, from 0.
    std::int64_t index{};
    /// The plan's label.
    std::optional<std::string> label{};

    void read([[maybe_unused]] const Value &fields) {
        fields["index"].read(index);
        fields["label"].read(label);
    }
};

/// A settlement has run out of a good, and what needs it slows down.
struct StockEmpty {
    static constexpr const char *fact_name = "stock_empty";
    /// The good.
    Id good{};

    void read([[maybe_unused]] const Value &fields) {
        fields["good"].read(good);
    }
};

/// A settlement has no room for more of a good, and what makes it slows down.
struct StockFull {
    static constexpr const char *fact_name = "stock_full";
    /// The good.
    Id good{};

    void read([[maybe_unused]] const Value &fields) {
        fields["good"].read(good);
    }
};

/// A besieged settlement was assaulted.
struct Stormed {
    static constexpr const char *fact_name = "stormed";
    /// How many attacked.
    std::int64_t attackers{};
    /// How many defended.
    std::int64_t defenders{};
    /// Whether it fell.
    bool taken{};

    void read([[maybe_unused]] const Value &fields) {
        fields["attackers"].read(attackers);
        fields["defenders"].read(defenders);
        fields["taken"].read(taken);
    }
};

/// An office of the subject has a new holder.
struct Succeeded {
    static constexpr const char *fact_name = "succeeded";
    /// Who holds it now.
    Id holder{};
    /// The office.
    Id office{};
    /// Who held it before, if anyone did.
    std::optional<Id> predecessor{};

    void read([[maybe_unused]] const Value &fields) {
        fields["holder"].read(holder);
        fields["office"].read(office);
        fields["predecessor"].read(predecessor);
    }
};

/// A besieged settlement gave up. It cites the famine.
struct Surrendered {
    static constexpr const char *fact_name = "surrendered";
    /// The polity of the besiegers.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["to"].read(to);
    }
};

/// A settlement is of another tier.
struct TierChanged {
    static constexpr const char *fact_name = "tier_changed";
    /// Its tier before, if it had one.
    std::optional<Id> from{};
    /// Its tier now.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["from"].read(from);
        fields["to"].read(to);
    }
};

/// A timer went off.
struct TimerFired {
    static constexpr const char *fact_name = "timer_fired";
    /// How many times it has gone off, this one included.
    std::int64_t count{};
    /// Its name.
    std::string name{};

    void read([[maybe_unused]] const Value &fields) {
        fields["count"].read(count);
        fields["name"].read(name);
    }
};

/// Goods and people went from the subject to another settlement or force.
struct Transferred {
    static constexpr const char *fact_name = "transferred";
    /// The goods.
    std::map<std::string, std::int64_t> goods{};
    /// Every head, named or not.
    std::int64_t people{};
    /// Where they went.
    Id to{};
    /// The persons and cohorts among them.
    std::vector<Id> who{};

    void read([[maybe_unused]] const Value &fields) {
        fields["goods"].read(goods);
        fields["people"].read(people);
        fields["to"].read(to);
        fields["who"].read(who);
    }
};

/// A travelling force is on its way back to the other end of its route, with its cargo.
struct TurnedBack {
    static constexpr const char *fact_name = "turned_back";
    /// When it will arrive, unless it is stopped or given a speed on the way.
    std::int64_t arrives{};
    /// A stable code.
    std::string reason{};
    /// The settlement that it is bound for now.
    Id to{};

    void read([[maybe_unused]] const Value &fields) {
        fields["arrives"].read(arrives);
        fields["reason"].read(reason);
        fields["to"].read(to);
    }
};

/// An owner let go of a force.
struct Unpinned {
    static constexpr const char *fact_name = "unpinned";
    /// The owner.
    std::string owner{};

    void read([[maybe_unused]] const Value &fields) {
        fields["owner"].read(owner);
    }
};

/// An office of the subject has lost its holder.
struct Vacated {
    static constexpr const char *fact_name = "vacated";
    /// Who held it.
    Id holder{};
    /// The office.
    Id office{};
    /// `died`, `term_ended`, `deposed`, `replaced` or `removed`.
    std::string reason{};

    void read([[maybe_unused]] const Value &fields) {
        fields["holder"].read(holder);
        fields["office"].read(office);
        fields["reason"].read(reason);
    }
};

/// A force that announces its waypoints passed one.
struct WaypointReached {
    static constexpr const char *fact_name = "waypoint_reached";
    /// The point of its route, from 0.
    std::int64_t index{};

    void read([[maybe_unused]] const Value &fields) {
        fields["index"].read(index);
    }
};

/// An army had too little for a meal. Its `casualties` cite this.
struct WentHungry {
    static constexpr const char *fact_name = "went_hungry";
    /// The units that it had.
    std::int64_t had{};
    /// The units that it needed.
    std::int64_t needed{};

    void read([[maybe_unused]] const Value &fields) {
        fields["had"].read(had);
        fields["needed"].read(needed);
    }
};

/// A force has come into a zone that watches it.
struct ZoneEntered {
    static constexpr const char *fact_name = "zone_entered";
    /// The zone.
    Id zone{};

    void read([[maybe_unused]] const Value &fields) {
        fields["zone"].read(zone);
    }
};

/// A force that had entered a zone is outside it, or is no longer watched by it.
struct ZoneLeft {
    static constexpr const char *fact_name = "zone_left";
    /// The zone.
    Id zone{};

    void read([[maybe_unused]] const Value &fields) {
        fields["zone"].read(zone);
    }
};

} // namespace fact

namespace topic {

/// The tick, both checksums, the seed and `status`.
inline constexpr const char *summary = "summary";
/// Counts of forces, agents, waits and observers.
inline constexpr const char *status = "status";
/// Every setting, as text.
inline constexpr const char *settings = "settings";
/// The ticks since midnight.
inline constexpr const char *time_of_day = "time_of_day";
/// All the `people`, `goods` and `units` that there are.
inline constexpr const char *totals = "totals";
/// Every force, live or eliminated.
inline constexpr const char *forces = "forces";
/// The forces on stage.
inline constexpr const char *physical_forces = "physical_forces";
/// Every observer.
inline constexpr const char *observers = "observers";
/// Every route.
inline constexpr const char *routes = "routes";
/// Every named position of the map.
inline constexpr const char *places = "places";
/// Every settlement.
inline constexpr const char *settlements = "settlements";
/// Every zone.
inline constexpr const char *zones = "zones";
/// Every closure of a road.
inline constexpr const char *closures = "closures";
/// Every named person.
inline constexpr const char *persons = "persons";
/// Every cohort.
inline constexpr const char *cohorts = "cohorts";
/// Every type of unit.
inline constexpr const char *units = "units";
/// Every polity.
inline constexpr const char *polities = "polities";
/// Each pair of polities that has a stance.
inline constexpr const char *relations = "relations";
/// Every fight, with the strength of each force in it.
inline constexpr const char *fights = "fights";
/// Of a force: The force.
inline constexpr const char *force = "force";
/// Of a force: Its order, the steps ahead of it, and how far it has come.
inline constexpr const char *plan = "plan";
/// Of a force: The points that it has still to pass.
inline constexpr const char *remaining_route = "remaining_route";
/// Of a force: What a `materialised` fact would say of it now.
inline constexpr const char *as_materialised = "as_materialised";
/// Of a force: The fight that it is in, or null.
inline constexpr const char *fight = "fight";
/// Of a force: When it can fight again if it has broken, or null.
inline constexpr const char *rallies = "rallies";
/// Of a force: Its `levy`, `home`, `commander` and `goal`, or null if it is no army.
inline constexpr const char *army = "army";
/// Of a fleet: Its forces.
inline constexpr const char *fleet = "fleet";
/// Of a force or settlement: Its named `persons`, its `cohorts`, and how many are `unnamed`.
inline constexpr const char *members = "members";
/// Of a route: The route.
inline constexpr const char *route = "route";
/// Of a settlement: The settlement.
inline constexpr const char *settlement = "settlement";
/// Of a settlement: Its `works`, `storage`, `building`, `famine`, `siege`, `capture` and `inbound` caravans.
inline constexpr const char *town = "town";
/// Of a settlement: The fact by which it last changed hands, and its causes.
inline constexpr const char *why_held = "why_held";
/// Of a zone: The zone.
inline constexpr const char *zone = "zone";
/// Of a person: The person.
inline constexpr const char *person = "person";
/// Of a cohort: The cohort.
inline constexpr const char *cohort = "cohort";
/// Of a polity: Its `settlements`, its `armies`, and its `stances` to the others.
inline constexpr const char *polity = "polity";
/// Of a unit: The type of unit.
inline constexpr const char *unit = "unit";
/// Of a record: When each of its timers is next due.
inline constexpr const char *timers = "timers";
/// Of a record: Any mechanic's record as it is stored, by family.
inline constexpr const char *record = "record";
/// Of a record: Where it is, what it does next, and under `why` the reason that it is or is not on stage.
inline constexpr const char *explain = "explain";
/// Of a record: The kept facts about it, oldest first.
inline constexpr const char *history = "history";
/// With the keys at, radius_m; location, kind, polity: The ids of the live forces there, in order of id.
inline constexpr const char *near_ = "near";
/// With the keys zone; kind, polity: The ids of the live forces in a zone, in order of id.
inline constexpr const char *in_zone = "in_zone";
/// With the keys at, radius_m; location: The ids of the settlements there, in order of id.
inline constexpr const char *settlements_near = "settlements_near";
/// With the keys kind, from, to; by_road, location: `points`, `length_m`, `time` and `by_road`. With no way, `obstacle` says why.
inline constexpr const char *way = "way";
/// With the keys at; location: Its nearest point as `at`, with `distance_m` and `class`; null with no road.
inline constexpr const char *nearest_road = "nearest_road";
/// With the keys id, time: Where a force will be then, if it keeps its course.
inline constexpr const char *position_at = "position_at";
/// With the keys id, with: The `stance` of two polities, its `cause`, and whether the first's caravans have access.
inline constexpr const char *stance = "stance";
/// With the keys id, office: Who holds an office of a polity or a settlement, or null.
inline constexpr const char *holder = "holder";
/// With the keys id, project: How many times a settlement has finished a project.
inline constexpr const char *built = "built";
/// With the keys n: The fact with this number, its cause, and so on back as far as history is kept.
inline constexpr const char *causes = "causes";
/// With the keys n: The kept facts that it caused.
inline constexpr const char *effects = "effects";
/// With the keys from, to: The kept facts from one time to another, both included.
inline constexpr const char *during = "during";

} // namespace topic

} // namespace farfield
