// Written by `FARFIELD_BLESS=1 cargo test --workspace --test generated`. Do not edit.

/** A name, or a whole number. Ids come back as strings. */
export type Id = string | number;
/** A time with its unit, as in `"90s"` or `"1h30m"`. */
export type Time = string;
/** x east, y up and z north, in metres. */
export type Point = [x: number, y: number, z: number];
/** `[x, z]` or `[x, y, z]` in metres, degrees, or the name of a place or a settlement. */
export type Position = readonly number[] | { lon: number; lat: number; height?: number } | Id;

/** What any command may have. */
export interface CommandBase {
  /** When it runs, also as a tick. By default the next tick. */
  time?: Time | number;
  /** A number that its facts repeat. */
  tag?: number | string;
  /** The peer's number in lockstep. Within a tick, lower sources run first. */
  source?: number;
}

/** What every fact has. */
export interface FactBase {
  /** When it happened, in milliseconds. */
  tick: number;
  /** The record that it is about. */
  id: string;
  /** Its number, as in `"w17"`. */
  n: string;
  /** The number of the fact that led to it. */
  cause?: string;
  /** The tag of the command that gave it. */
  tag?: string;
}

export type DormancyReason = "left" | "evicted" | "spawn_failed" | "restaged";
export type Duty = "hold" | "patrol_route" | "move_to" | "search" | "return";
export type EliminationReason = "destroyed" | "reached" | "disbanded" | "merged";
export type Interruption = "fight" | "rout" | "help" | "ride";
export type Law = "square" | "linear";
export type Moves = "land" | "water" | "air";
export type Obstacle = "closed" | "no_road" | "no_way";
export type Over = "roads" | "places" | "area";
export type Stance = "neutral" | "war" | "truce" | "alliance";
export type Terms = "war" | "alliance" | "neutrality" | "access" | "no_access";

export interface Line {
  /** Who is in line, in order */
  heirs?: ReadonlyArray<Id>;
  /** Who holds it */
  holder?: Id;
}

export interface Refill {
  /** The most people that it takes at a time */
  count?: number;
  /** How often it takes them */
  every?: Time;
  /** The settlement, which it must be within camp_m of */
  from?: Id;
  /** The strength that it refills to */
  to?: number;
}

/** One step of a plan, for `Order::steps`. It begins on the tick on which the one before it ends */
export interface Step {
  /** Go to this force, and ride in it until it is set down */
  board?: Id;
  /** Go there by the map's roads */
  by_road?: boolean;
  /** Head for where this force can be met */
  chase?: Id;
  /** Set down all its passengers */
  dismount?: true;
  /** Take the way that this force takes */
  follow?: Id;
  /** End a route, a search or a following after so long; a chase or a boarding then fails */
  for?: Time;
  /** How far behind it follows. Default: 30 */
  gap_m?: number;
  /** End a route that is a loop after so many laps */
  laps?: number;
  /** Take these goods, or all, from the settlement that it is at */
  load?: Record<string, number> | "all";
  /** Go home */
  return?: true;
  /** Follow this route */
  route?: Id;
  /** Go there and walk about */
  search?: Position;
  /** Metres a second for this step, with to or return */
  speed?: number;
  /** Go there */
  to?: Position;
  /** Leave these goods, or all, at the settlement that it is at */
  unload?: Record<string, number> | "all";
  /** Stand for so long */
  wait?: Time;
  /** Stand until the clock next shows this */
  wait_until?: string;
  /** How near a chase must come. Default: 50 */
  within_m?: number;
}

export interface Stretch {
  /** How long it takes */
  duration?: Time;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** Its line */
  points?: ReadonlyArray<Position>;
}

export interface Capture {
  /** How near armed enemies must be, with no armed defender */
  radius_m?: number;
  /** For how long */
  time?: Time;
}

/** What one unit can do to one class of target */
export interface Weapon {
  /** The target that it harms */
  against?: Id;
  /** The mean time that it takes to put one such unit out */
  kill_time?: Time;
  /** The ground distance within which it fires */
  range_m?: number;
}

export interface Settings {
  /** Agents that may be physical at once. Default: 60 */
  agent_budget?: number;
  /** Agents that only a force which is pinned or in sight may take. Default: 0 */
  agent_reserve?: number;
  /** Agents that one force shows at most; 0 for all. Default: 0 */
  agents_per_force?: number;
  /** Agents for the forces nearest to one observer, unless pinned or in sight; 0 for any number. Default: 0 */
  agents_per_observer?: number;
  /** How near a settlement an army besieges, draws food or disbands. Default: 500 */
  camp_m?: number;
  /** What the clock shows at tick 0. Default: 00:00 */
  clock_starts?: string;
  /** How long the clock takes to go round. Default: 1d */
  day_length?: Time;
  /** A physical force this near an observer stays so. Default: 900 */
  despawn_m?: number;
  /** The least time between two flips of a force. Default: 30s */
  dwell?: Time;
  /** The time between two rounds of a fight. Default: 10s */
  fight_round?: Time;
  /** How near a force must be to depart, load, unload, board or merge. Default: 100 */
  gate_m?: number;
  /** KiB of drained history that each layer keeps in memory. Default: 65536 */
  history_kb?: number;
  /** Runs no review, as while time is skipped. Default: false */
  hold_reviews?: boolean;
  /** The share of its cargo that a force leaves when it breaks. Default: 50 */
  loot_percent?: number;
  /** Pinned areas at once. Default: 64 */
  max_areas?: number;
  /** Classes of observer. Default: 16 */
  max_classes?: number;
  /** Commands submitted and not yet run. Default: 2097152 */
  max_commands?: number;
  /** Bytes of host data on one record. Default: 4096 */
  max_data_bytes?: number;
  /** Forces in one fleet, or in one carrier. Default: 1024 */
  max_fleet?: number;
  /** Live forces in the ledger. Default: 128 */
  max_forces?: number;
  /** Forces that answer one call for help. Default: 2 */
  max_helpers?: number;
  /** Pending world jobs, past which timers and custom jobs are refused. Default: 33554432 */
  max_jobs?: number;
  /** Timers on one record, and its jobs of each custom mechanic. Default: 256 */
  max_jobs_per_record?: number;
  /** Jobs that one tick's jobs may add to that same tick. Default: 2097152 */
  max_jobs_per_tick?: number;
  /** Observers at once. Default: 16384 */
  max_observers?: number;
  /** Owners that pin one person. Default: 64 */
  max_person_pins?: number;
  /** Owners that may pin one force. Default: 64 */
  max_pins?: number;
  /** Pending jobs of presence, past which custom ones are refused. Default: 4194304 */
  max_presence_jobs?: number;
  /** Presence profiles. Default: 32 */
  max_profiles?: number;
  /** Records in any one family of the world. Default: 33554432 */
  max_records?: number;
  /** Facts not yet drained, at which advancing waits. Default: 8388608 */
  max_undrained_facts?: number;
  /** How far a call for help is heard. Default: 2000 */
  radio_m?: number;
  /** A refused force this near an observer has been reached. Default: 50 */
  reach_m?: number;
  /** How far a broken force runs if it cannot go home. Default: 1000 */
  retreat_m?: number;
  /** The time between reviews. Default: 2s */
  review_every?: Time;
  /** How far from a road a journey by road may start or end. Default: 1000 */
  road_reach_m?: number;
  /** How long a force that has broken meets no enemy. Default: 30m */
  rout_time?: Time;
  /** How far from its target a search walks. Default: 150 */
  search_m?: number;
  /** How long a search stays at its target. Default: 5m */
  search_time?: Time;
  /** How often a settlement eats and grows. Default: 30d */
  season?: Time;
  /** A force that appears this near an observer is late. Default: 300 */
  sight_m?: number;
  /** A dormant force this near an observer wants to be physical. Default: 600 */
  spawn_m?: number;
  /** How long the host takes to spawn a force; reviews look that far ahead. Default: 0s */
  spawn_time?: Time;
  /** Forces that one review may materialise; 0 for any number. Default: 0 */
  spawns_per_review?: number;
  /** How long a trader stays at a settlement. Default: 1h */
  trader_rest?: Time;
  /** The agent budget of a pool */
  [pool: `pool.${string}`]: number;
}

/** The polity that a force serves. `Enlist` changes it */
export interface AllegianceSpec {
  /** The force */
  id: Id;
  /** The polity that it serves */
  polity?: Id;
}

/** How the forces of one kind fight. A kind needs no definition to fight with the defaults */
export interface ArmsSpec {
  /** A kind of force */
  id: Id;
  /** The percentage of losses at which it breaks: at 0 after one round, at 100 never. Default: 50 */
  breaks_at?: number;
  /** The mean time that one of its people takes to put one enemy out. Default: 10m */
  kill_time?: Time;
  /** With `square`, the default, everyone fires. With `linear` a side brings only as many to bear as it has enemies */
  law?: Law;
  /** The ground distance at which it meets an enemy, up to 1,000 km. Default: 200 */
  range_m?: number;
  /** It causes no losses, and starts no fight */
  unarmed?: boolean;
}

/** Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time */
export interface CaptureSpec {
  /** The settlement */
  id: Id;
  /** How near armed enemies must be, with no armed defender */
  radius_m?: number;
  /** For how long */
  time?: Time;
}

/** Classes of observer, with bands of their own */
export interface ClassSpec {
  /** A name, or a whole number */
  id: Id;
  /** Its despawn radius */
  despawn_m?: number;
  /** Only forces whose profile names it react to it */
  opt_in?: boolean;
  /** Its spawn radius */
  spawn_m?: number;
}

/** People with no names */
export interface CohortSpec {
  /** A name, or a whole number */
  id: Id;
  /** How many */
  count?: number;
  /** The settlement or force that it is in */
  place?: Id;
}

/** The offices of one polity or settlement, and who is in them. One without a holder is filled at once */
export interface CourtSpec {
  /** The polity or the settlement */
  id: Id;
  /** Each office, with its `holder` and its `heirs` */
  offices?: Record<string, Line>;
}

/** Garrisons, patrols, convoys, caravans, armies and ships */
export interface ForceSpec {
  /** A name, or a whole number */
  id: Id;
  /** Its units are vehicles with nobody in them */
  abandoned?: boolean;
  /** Record waypoint_reached at each point */
  announce?: boolean;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** Go there by the map's roads */
  by_road?: boolean;
  /** The most units that it can carry */
  capacity?: number;
  /** What it carries */
  cargo?: Record<string, number>;
  /** Text for the host, returned when it materialises */
  data?: string;
  /** What it does */
  duty?: Duty;
  /** Eliminated if an observer reaches it while it is refused */
  eliminate_when_reached?: boolean;
  /** The fleet that it flips with */
  fleet?: Id;
  /** Degrees clockwise from north */
  heading?: number;
  /** Where return leads; by default where it starts */
  home?: Position;
  /** Higher becomes physical first */
  importance?: number;
  /** A standard kind, or one that is defined */
  kind?: Id;
  /** A word for the order, which the facts of its end repeat */
  label?: Id;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** New named persons; "carter-{1..12}" stands for twelve */
  members?: Id | ReadonlyArray<Id>;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
  /** How far along its route it starts */
  offset_m?: number;
  /** The polity that it serves, and so whom it fights */
  polity?: Id;
  /** Its presence profile */
  profile?: Id;
  /** Whether it has a radio */
  radio?: boolean;
  /** The settlement that makes up its strength */
  refill?: Refill;
  /** Go through the steps for ever, or so many times in all */
  repeat?: boolean | number;
  /** The route to follow */
  route?: Id;
  /** Metres a second */
  speed?: number;
  /** A plan, in place of a duty */
  steps?: ReadonlyArray<Step>;
  /** Heads, unless it has units */
  strength?: number;
  /** The target of move_to or search */
  to?: Position;
  /** It chooses its own trades */
  trader?: boolean;
  /** How many of each type of unit, in place of a strength */
  units?: Record<string, number>;
}

/** The prices of goods */
export interface GoodSpec {
  /** A name, or a whole number */
  id: Id;
  /** Its price where a store is empty */
  price_empty?: number;
  /** Its price where a store is full */
  price_full?: number;
}

/** Kinds of force */
export interface KindSpec {
  /** A name, or a whole number */
  id: Id;
  /** All its journeys go by road where one serves */
  by_road?: boolean;
  /** Eliminated if an observer reaches it while it is refused */
  eliminate_when_reached?: boolean;
  /** What it moves through, for zones that block. Default: land */
  moves?: Moves;
  /** Whether it follows its route without an order */
  patrols?: boolean;
  /** The pool that its agents count toward */
  pool?: Id;
  /** Whether it has a radio */
  radio?: boolean;
  /** Lower becomes physical first */
  rank?: number;
  /** Metres a second on each class of road; at 0 it does not use that class */
  road_speeds?: Record<string, number>;
  /** Metres a second */
  speed?: number;
}

/** What an army is raised as, and what it eats */
export interface LevySpec {
  /** Its name */
  id: Id;
  /** Whether it marches by road */
  by_road?: boolean;
  /** The time between meals. Default: 1d */
  every?: Time;
  /** The good that it eats */
  food?: Id;
  /** The kind of force, which gives its speed and arms */
  kind?: Id;
  /** The meals that it takes from a settlement of its polity or an ally, which keeps at least half its stock. Default: 30 */
  provisions?: number;
  /** The units for a thousand people at a meal */
  ration?: number;
  /** Losses in a thousand among the unfed at each meal. Default: 50 */
  starvation?: number;
}

/** Locations outside the default world */
export interface LocationSpec {
  /** A name, or a whole number */
  id: Id;
  /** The world that it is in */
  world?: Id;
}

/** Named numbers, such as fuel, alarm or support */
export interface MeterSpec {
  /** A name, or a whole number */
  id: Id;
  /** The values at which it gives meter_crossed */
  marks?: number | ReadonlyArray<number>;
  /** Its highest value. Default: 1000000000 */
  max?: number;
  /** Its lowest value. Default: 0 */
  min?: number;
  /** How it changes with time */
  per_hour?: number;
  /** How it changes with the distance that a force covers */
  per_km?: number;
}

/** An office, which any number of polities and settlements may have */
export interface OfficeSpec {
  /** Its name */
  id: Id;
  /** Whether a term ends with the holder's death */
  for_life?: boolean;
  /** The shortest and the longest term. Default: none */
  term?: [Time, Time];
  /** How long it stands empty between two holders. Default: 0s */
  vacancy?: Time;
}

/** Named people */
export interface PersonSpec {
  /** A name, or a whole number */
  id: Id;
  /** Text for the host */
  data?: string;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
  /** The settlement or force that it is in */
  place?: Id;
  /** The type of unit that the person is, or works */
  unit?: Id;
}

/** A point with a name. Places have names of their own, and a settlement wins if both have one */
export interface PlaceSpec {
  /** Its name */
  id: Id;
  /** Where it is */
  at?: Position;
  /** Its location */
  location?: Id;
}

/** Has the engine govern a polity. Chances are in a thousand, at each sitting of its council */
export interface PolicySpec {
  /** The polity */
  id: Id;
  /** The chance in a thousand at each sitting that, at peace, it declares war on a neighbour */
  aggression?: number;
  /** How many it keeps. Default: 1 */
  armies?: number;
  /** How many in a thousand of a settlement's cohorts go into one army. Default: 100 */
  call_up?: number;
  /** The time between sittings. Default: 10d */
  every?: Time;
  /** The chance that it gives access, or in war makes an alliance */
  friendliness?: number;
  /** What it raises */
  levy?: Id;
  /** How far from its settlements it looks for neighbours and targets. Default: 100000 */
  reach_m?: number;
  /** How long a truce lasts. Default: 2y */
  truce?: Time;
  /** The chance that it makes a truce, or at peace ends an alliance */
  weariness?: number;
}

/** Those who hold settlements */
export interface PolitySpec {
  /** A name, or a whole number */
  id: Id;
  /** Text for the host */
  data?: string;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
}

/** Caps of their own inside the agent budget */
export interface PoolSpec {
  /** A name, or a whole number */
  id: Id;
  /** The most agents of its kinds */
  agent_budget?: number;
}

/** Presence rules for some forces */
export interface ProfileSpec {
  /** A name, or a whole number */
  id: Id;
  /** The most agents that each force shows; 0 for all */
  agents_per_force?: number;
  /** Whether its forces count against the agent budget */
  budgeted?: boolean;
  /** Its despawn radius */
  despawn_m?: number;
  /** The least time between two flips */
  dwell?: Time;
  /** Whether motion and timers stop while dormant */
  freeze?: boolean;
  /** Classes of observer that it takes no notice of */
  ignores?: Id | ReadonlyArray<Id>;
  /** Classes of observer that it reacts to, even if they are opt-in */
  reacts_to?: Id | ReadonlyArray<Id>;
  /** Classes of observer that it reacts to, each with [spawn_m, despawn_m] */
  reacts_within?: Record<string, ReadonlyArray<number>>;
  /** Its spawn radius */
  spawn_m?: number;
  /** Whether height counts in distances */
  spherical?: boolean;
  /** Standby with this radius */
  standby_m?: number;
}

/** Something that a settlement builds with goods and time */
export interface ProjectSpec {
  /** Its name */
  id: Id;
  /** How many times one settlement may build it. Default: 1 */
  limit?: number;
  /** The storage that the settlement gains */
  storage?: Record<string, number>;
  /** The goods that it uses up when it begins */
  takes?: Record<string, number>;
  /** How long it takes */
  time?: Time;
  /** In an assault, defenders take 100 / (100 + `walls`) of the losses that they would */
  walls?: number;
  /** The works that the settlement gains */
  works?: Record<string, number>;
}

/** What works make and use */
export interface RecipeSpec {
  /** A name, or a whole number */
  id: Id;
  /** How long one run takes */
  every?: Time;
  /** What one run makes */
  makes?: Record<string, number>;
  /** It runs once for every so many people */
  per_people?: number;
  /** What one run uses */
  takes?: Record<string, number>;
}

/** Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder */
export interface RefillSpec {
  /** The force */
  id: Id;
  /** The most people that it takes at a time */
  count?: number;
  /** How often it takes them */
  every?: Time;
  /** The settlement, which it must be within `camp_m` of */
  from?: Id;
  /** The strength that it refills to */
  to?: number;
}

/** How two polities stand */
export interface RelationSpec {
  /** The two polities */
  between?: ReadonlyArray<Id>;
  /** How they stand to each other */
  stance?: Stance;
}

/** Roads besides the map's, which can be removed */
export interface RoadSpec {
  /** A name, or a whole number */
  id: Id;
  /** Its class. A zone does not block a bridge or a ferry */
  class?: Id;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** It runs only from its first point to its last */
  oneway?: boolean;
  /** Its line. It joins other roads where they share a point */
  points?: ReadonlyArray<Position>;
}

/** Lines to follow, and ways between settlements */
export interface RouteSpec {
  /** A name, or a whole number */
  id: Id;
  /** How long a journey on it takes */
  duration?: Time;
  /** The settlement at one end */
  from?: Id;
  /** A GPX file */
  gpx?: string;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** It closes from its last point to its first */
  loop?: boolean;
  /** Its line */
  points?: ReadonlyArray<Position>;
  /** Its parts, if it crosses locations */
  stretches?: ReadonlyArray<Stretch>;
  /** The settlement at the other */
  to?: Id;
  /** Which of the file's tracks, by name or by number from 1 */
  track?: Id;
  /** Stops, joined by the shortest roads */
  via?: ReadonlyArray<Position>;
}

/** Many forces, placed by keyed chance */
export interface ScatterSpec {
  /** The forces are named ID-1, ID-2 and so on */
  id: Id;
  /** Its units are vehicles with nobody in them */
  abandoned?: boolean;
  /** Record waypoint_reached at each point */
  announce?: boolean;
  /** Each patrols up to this length of road, there and back */
  beat_m?: number;
  /** Go there by the map's roads */
  by_road?: boolean;
  /** The most units that it can carry */
  capacity?: number;
  /** What it carries */
  cargo?: Record<string, number>;
  /** How many forces */
  count?: number;
  /** Text for the host, returned when it materialises */
  data?: string;
  /** What it does */
  duty?: Duty;
  /** Eliminated if an observer reaches it while it is refused */
  eliminate_when_reached?: boolean;
  /** The fleet that it flips with */
  fleet?: Id;
  /** Degrees clockwise from north */
  heading?: number;
  /** Where return leads; by default where it starts */
  home?: Position;
  /** Higher becomes physical first */
  importance?: number;
  /** A standard kind, or one that is defined */
  kind?: Id;
  /** A word for the order, which the facts of its end repeat */
  label?: Id;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
  /** The middle of the area that they start in */
  near?: Position;
  /** Where they start */
  over?: Over;
  /** The polity that it serves, and so whom it fights */
  polity?: Id;
  /** Its presence profile */
  profile?: Id;
  /** Whether it has a radio */
  radio?: boolean;
  /** The settlement that makes up its strength */
  refill?: Refill;
  /** Go through the steps for ever, or so many times in all */
  repeat?: boolean | number;
  /** Metres a second */
  speed?: number;
  /** A plan, in place of a duty */
  steps?: ReadonlyArray<Step>;
  /** Heads, or [least, most] */
  strength?: number | ReadonlyArray<number>;
  /** The target of move_to or search */
  to?: Position;
  /** It chooses its own trades */
  trader?: boolean;
  /** How many of each type of unit, in place of a strength */
  units?: Record<string, number>;
  /** The radius of that area */
  within_m?: number;
}

/** Places with people, stock and works */
export interface SettlementSpec {
  /** A name, or a whole number */
  id: Id;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** How armed enemies take it by standing in it */
  capture?: Capture;
  /** Text for the host */
  data?: string;
  /** The record that founded it */
  founded_by?: Id;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** New named persons; "carter-{1..12}" stands for twelve */
  members?: Id | ReadonlyArray<Id>;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
  /** The polity that holds it */
  polity?: Id;
  /** Heads, named or not */
  population?: number;
  /** What it has */
  stock?: Record<string, number>;
  /** The size of each store; only a stored good has a price */
  storage?: Record<string, number>;
  /** Its tier */
  tier?: Id;
  /** How many works of each recipe */
  works?: Record<string, number>;
}

/** How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that */
export interface TierSpec {
  /** Its name */
  id: Id;
  /** The good that it eats */
  food?: Id;
  /** Births in a thousand in a fed season */
  growth?: number;
  /** How long a siege lasts before the assault. Default: 30d */
  holds_out?: Time;
  /** The population that a settlement needs to rise to this tier */
  least_people?: number;
  /** How many in a thousand defend against an assault. Default: 100 */
  militia?: number;
  /** The population at which births stop */
  most_people?: number;
  /** The projects that a settlement needs to rise to this tier */
  needs?: ReadonlyArray<Id>;
  /** The tier above */
  next?: Id;
  /** The offices that each of its settlements has */
  offices?: ReadonlyArray<Id>;
  /** What its settlements may build, in the order in which a council tries them */
  projects?: ReadonlyArray<Id>;
  /** The units for a thousand people in a season */
  ration?: number;
  /** Deaths in a thousand among the unfed in a season of famine */
  starvation?: number;
}

/** Types of people and vehicles that forces are made of */
export interface UnitSpec {
  /** A name, or a whole number */
  id: Id;
  /** What one takes of the agent budget; by default its crew */
  agents?: number;
  /** Its room for goods */
  capacity?: number;
  /** The people who make up or work one. Default: 1 */
  crew?: number;
  /** What it moves through; by default the kind's */
  moves?: Moves;
  /** Its room for other people */
  seats?: number;
  /** Metres a second; by default the kind's */
  speed?: number;
  /** What it counts as under fire: any word. Default: soft */
  target?: Id;
  /** It is a thing apart from its crew, and outlasts them */
  vehicle?: boolean;
  /** By default the kind's arms, against soft. An empty list is unarmed */
  weapons?: ReadonlyArray<Weapon>;
}

/** Ground that watches some forces, or keeps them out */
export interface ZoneSpec {
  /** A name, or a whole number */
  id: Id;
  /** The middle of a circle */
  at?: Position;
  /** Kinds that never enter it, and land, water or air for all that move so */
  blocks?: Id | ReadonlyArray<Id>;
  /** Text for the host */
  data?: string;
  /** A GeoJSON file of polygons, in the map's coordinates */
  file?: string;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** Its meters, each with its value */
  meters?: Record<string, number>;
  /** The corners of a polygon */
  points?: ReadonlyArray<Position>;
  /** The radius of that circle */
  radius_m?: number;
  /** Every force, or these kinds and polities, give zone_entered and zone_left */
  watch?: boolean | Id | ReadonlyArray<Id>;
}

/** Adds records, all or none */
export interface DefineCommand extends CommandBase {
  do: "define";
  /** The polity that a force serves. `Enlist` changes it */
  allegiance?: ReadonlyArray<AllegianceSpec>;
  /** How the forces of one kind fight. A kind needs no definition to fight with the defaults */
  arms?: ReadonlyArray<ArmsSpec>;
  /** Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time */
  capture?: ReadonlyArray<CaptureSpec>;
  /** Classes of observer, with bands of their own */
  class?: ReadonlyArray<ClassSpec>;
  /** People with no names */
  cohort?: ReadonlyArray<CohortSpec>;
  /** The offices of one polity or settlement, and who is in them. One without a holder is filled at once */
  court?: ReadonlyArray<CourtSpec>;
  /** Garrisons, patrols, convoys, caravans, armies and ships */
  force?: ReadonlyArray<ForceSpec>;
  /** The prices of goods */
  good?: ReadonlyArray<GoodSpec>;
  /** Kinds of force */
  kind?: ReadonlyArray<KindSpec>;
  /** What an army is raised as, and what it eats */
  levy?: ReadonlyArray<LevySpec>;
  /** Locations outside the default world */
  location?: ReadonlyArray<LocationSpec>;
  /** Named numbers, such as fuel, alarm or support */
  meter?: ReadonlyArray<MeterSpec>;
  /** An office, which any number of polities and settlements may have */
  office?: ReadonlyArray<OfficeSpec>;
  /** Named people */
  person?: ReadonlyArray<PersonSpec>;
  /** A point with a name. Places have names of their own, and a settlement wins if both have one */
  place?: ReadonlyArray<PlaceSpec>;
  /** Has the engine govern a polity. Chances are in a thousand, at each sitting of its council */
  policy?: ReadonlyArray<PolicySpec>;
  /** Those who hold settlements */
  polity?: ReadonlyArray<PolitySpec>;
  /** Caps of their own inside the agent budget */
  pool?: ReadonlyArray<PoolSpec>;
  /** Presence rules for some forces */
  profile?: ReadonlyArray<ProfileSpec>;
  /** Something that a settlement builds with goods and time */
  project?: ReadonlyArray<ProjectSpec>;
  /** What works make and use */
  recipe?: ReadonlyArray<RecipeSpec>;
  /** Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder */
  refill?: ReadonlyArray<RefillSpec>;
  /** How two polities stand */
  relation?: ReadonlyArray<RelationSpec>;
  /** Roads besides the map's, which can be removed */
  road?: ReadonlyArray<RoadSpec>;
  /** Lines to follow, and ways between settlements */
  route?: ReadonlyArray<RouteSpec>;
  /** Many forces, placed by keyed chance */
  scatter?: ReadonlyArray<ScatterSpec>;
  /** Places with people, stock and works */
  settlement?: ReadonlyArray<SettlementSpec>;
  /** How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that */
  tier?: ReadonlyArray<TierSpec>;
  /** Types of people and vehicles that forces are made of */
  unit?: ReadonlyArray<UnitSpec>;
  /** Ground that watches some forces, or keeps them out */
  zone?: ReadonlyArray<ZoneSpec>;
}

/** Adds records and replaces definitions, as a patch does */
export interface ReviseCommand extends CommandBase {
  do: "revise";
  /** The polity that a force serves. `Enlist` changes it */
  allegiance?: ReadonlyArray<AllegianceSpec>;
  /** How the forces of one kind fight. A kind needs no definition to fight with the defaults */
  arms?: ReadonlyArray<ArmsSpec>;
  /** Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time */
  capture?: ReadonlyArray<CaptureSpec>;
  /** Classes of observer, with bands of their own */
  class?: ReadonlyArray<ClassSpec>;
  /** People with no names */
  cohort?: ReadonlyArray<CohortSpec>;
  /** The offices of one polity or settlement, and who is in them. One without a holder is filled at once */
  court?: ReadonlyArray<CourtSpec>;
  /** Garrisons, patrols, convoys, caravans, armies and ships */
  force?: ReadonlyArray<ForceSpec>;
  /** The prices of goods */
  good?: ReadonlyArray<GoodSpec>;
  /** Kinds of force */
  kind?: ReadonlyArray<KindSpec>;
  /** What an army is raised as, and what it eats */
  levy?: ReadonlyArray<LevySpec>;
  /** Locations outside the default world */
  location?: ReadonlyArray<LocationSpec>;
  /** Named numbers, such as fuel, alarm or support */
  meter?: ReadonlyArray<MeterSpec>;
  /** An office, which any number of polities and settlements may have */
  office?: ReadonlyArray<OfficeSpec>;
  /** Named people */
  person?: ReadonlyArray<PersonSpec>;
  /** A point with a name. Places have names of their own, and a settlement wins if both have one */
  place?: ReadonlyArray<PlaceSpec>;
  /** Has the engine govern a polity. Chances are in a thousand, at each sitting of its council */
  policy?: ReadonlyArray<PolicySpec>;
  /** Those who hold settlements */
  polity?: ReadonlyArray<PolitySpec>;
  /** Caps of their own inside the agent budget */
  pool?: ReadonlyArray<PoolSpec>;
  /** Presence rules for some forces */
  profile?: ReadonlyArray<ProfileSpec>;
  /** Something that a settlement builds with goods and time */
  project?: ReadonlyArray<ProjectSpec>;
  /** What works make and use */
  recipe?: ReadonlyArray<RecipeSpec>;
  /** Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder */
  refill?: ReadonlyArray<RefillSpec>;
  /** How two polities stand */
  relation?: ReadonlyArray<RelationSpec>;
  /** Roads besides the map's, which can be removed */
  road?: ReadonlyArray<RoadSpec>;
  /** Lines to follow, and ways between settlements */
  route?: ReadonlyArray<RouteSpec>;
  /** Many forces, placed by keyed chance */
  scatter?: ReadonlyArray<ScatterSpec>;
  /** New values for those that no `set` has changed */
  settings?: Settings;
  /** Places with people, stock and works */
  settlement?: ReadonlyArray<SettlementSpec>;
  /** How the settlements of one tier eat, grow, build and hold out. A settlement whose tier has no definition does none of that */
  tier?: ReadonlyArray<TierSpec>;
  /** Types of people and vehicles that forces are made of */
  unit?: ReadonlyArray<UnitSpec>;
  /** Ground that watches some forces, or keeps them out */
  zone?: ReadonlyArray<ZoneSpec>;
}

/** Gives a force a duty or a plan */
export interface OrderCommand extends CommandBase {
  do: "order";
  /** The record that it is for */
  id: Id;
  /** Do it after the present order, and not in its place */
  append?: boolean;
  /** Go there by the map's roads */
  by_road?: boolean;
  /** What it does */
  duty?: Duty;
  /** A word for the order, which the facts of its end repeat */
  label?: Id;
  /** Go through the steps for ever, or so many times in all */
  repeat?: boolean | number;
  /** The route to follow */
  route?: Id;
  /** A plan, in place of a duty */
  steps?: ReadonlyArray<Step>;
  /** The target of move_to or search */
  to?: Position;
}

/** Lowers a force's strength */
export interface CasualtiesCommand extends CommandBase {
  do: "casualties";
  /** The record that it is for */
  id: Id;
  /** How many people in all */
  count?: number;
  /** Units whose people are lost, and whose vehicles are not */
  crews?: Record<string, number>;
  /** How many of each type of unit, with their people */
  units?: Record<string, number>;
  /** Named persons among them */
  who?: Id | ReadonlyArray<Id>;
}

/** Raises a force's strength */
export interface ReinforceCommand extends CommandBase {
  do: "reinforce";
  /** The record that it is for */
  id: Id;
  /** How many people in all */
  count?: number;
  /** How many of each type of unit, with their people */
  units?: Record<string, number>;
  /** Named persons among them */
  who?: Id | ReadonlyArray<Id>;
}

/** Changes a force or a fleet, or any record's data */
export interface UpdateCommand extends CommandBase {
  do: "update";
  /** The record that it is for */
  id: Id;
  /** Text for the host */
  data?: string;
  /** Its fleet, or false for none */
  fleet?: Id | false;
  /** Where return leads */
  home?: Position;
  /** Higher becomes physical first */
  importance?: number;
  /** Its kind, whose speed and radio it takes unless it has its own */
  kind?: Id;
  /** Its presence profile, or false for none */
  profile?: Id | false;
  /** Metres a second */
  speed?: number;
}

/** Moves a force or a fleet at once */
export interface PlaceCommand extends CommandBase {
  do: "place";
  /** The record that it is for */
  id: Id;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** The location; by default that of its route or settlement */
  location?: Id;
}

/** Says what a physical force's agents are doing */
export interface ReportCommand extends CommandBase {
  do: "report";
  /** The record that it is for */
  id: Id;
  /** It has reached the end of its way */
  arrived?: boolean;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** It holds a player, and so stays physical */
  has_player?: boolean;
  /** Degrees clockwise from north */
  heading?: number;
  /** It is in combat, and so stays physical */
  in_combat?: boolean;
  /** The point of its route that it is making for */
  next_point?: number;
  /** By default the force's current one */
  token?: number;
}

/** Sends a force dormant, to be tried again */
export interface SpawnFailedCommand extends CommandBase {
  do: "spawn_failed";
  /** The record that it is for */
  id: Id;
  /** By default the force's current one */
  token?: number;
}

/** Has a force want to be physical wherever it is, until every owner lets go */
export interface PinCommand extends CommandBase {
  do: "pin";
  /** The record that it is for */
  id: Id;
  /** Who holds the pin */
  owner?: Id;
}

/** Lets go of a pin */
export interface UnpinCommand extends CommandBase {
  do: "unpin";
  /** The record that it is for */
  id: Id;
  /** Who holds the pin */
  owner?: Id;
}

/** Pins the forces in a circle */
export interface PinAreaCommand extends CommandBase {
  do: "pin_area";
  /** A name, or a whole number */
  id: Id;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** Every force this near is pinned */
  radius_m?: number;
}

/** Takes away a pinned area */
export interface UnpinAreaCommand extends CommandBase {
  do: "unpin_area";
  /** A name, or a whole number */
  id: Id;
}

/** Adds or moves an observer */
export interface ObserveCommand extends CommandBase {
  do: "observe";
  /** A name, or a whole number */
  id: Id;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** Its class of observer */
  class?: Id;
  /** The time between positions along a recorded track */
  every?: Time;
  /** A GPX file */
  gpx?: string;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** The route to follow */
  route?: Id;
  /** Metres a second */
  speed?: number;
  /** Which of the file's tracks, by name or by number from 1 */
  track?: Id;
  /** Metres a second along each axis, for look-ahead */
  velocity?: Position;
}

/** Takes away an observer */
export interface UnobserveCommand extends CommandBase {
  do: "unobserve";
  /** The record that it is for */
  id: Id;
  /** The location; by default that of its route or settlement */
  location?: Id;
}

/** Changes settings */
export interface SetCommand extends CommandBase {
  do: "set";
  /** The new values */
  settings?: Settings;
}

/** Takes away a record */
export interface RemoveCommand extends CommandBase {
  do: "remove";
  /** The record that it is for */
  id: Id;
}

/** Sends a force to another settlement */
export interface DepartCommand extends CommandBase {
  do: "depart";
  /** The record that it is for */
  id: Id;
  /** What it loads */
  cargo?: Record<string, number>;
  /** The route to follow */
  route?: Id;
}

/** Moves goods and people */
export interface TransferCommand extends CommandBase {
  do: "transfer";
  /** The record that it is for */
  id: Id;
  /** The goods */
  goods?: Record<string, number>;
  /** A count, or persons and cohorts */
  people?: number | ReadonlyArray<Id> | string;
  /** The settlement or force that receives */
  to?: Id;
  /** Named persons among them */
  who?: Id | ReadonlyArray<Id>;
}

/** Retrieves what is parked in standby */
export interface StandbyClearCommand extends CommandBase {
  do: "standby_clear";
  /** The location; by default that of its route or settlement */
  location?: Id;
}

/** Says that the host's scene is gone */
export interface RestageCommand extends CommandBase {
  do: "restage";
}

/** Sets a timer on a record */
export interface TimerCommand extends CommandBase {
  do: "timer";
  /** The record that it is for */
  id: Id;
  /** When it first goes off */
  after?: Time;
  /** How often it goes off */
  every?: Time;
  /** The timer's name */
  name?: Id;
}

/** Cancels a timer */
export interface CancelTimerCommand extends CommandBase {
  do: "cancel_timer";
  /** The record that it is for */
  id: Id;
  /** The timer's name */
  name?: Id;
}

/** Sets the stance of two polities */
export interface RelateCommand extends CommandBase {
  do: "relate";
  /** The record that it is for */
  id: Id;
  /** How they stand to each other */
  stance?: Stance;
  /** The other polity */
  with?: Id;
}

/** Has a force ride in another */
export interface BoardCommand extends CommandBase {
  do: "board";
  /** The record that it is for */
  id: Id;
  /** The force that it boards, within gate_m */
  carrier?: Id;
}

/** Sets passengers down */
export interface DismountCommand extends CommandBase {
  do: "dismount";
  /** A passenger, or a carrier that sets down all it has */
  id: Id;
}

/** Makes a new force of part of one */
export interface SplitCommand extends CommandBase {
  do: "split";
  /** The record that it is for */
  id: Id;
  /** The goods that go with it */
  cargo?: Record<string, number>;
  /** How many people in all */
  count?: number;
  /** The new force */
  into?: Id;
  /** How many of each type of unit, with their people */
  units?: Record<string, number>;
  /** Named persons among them */
  who?: Id | ReadonlyArray<Id>;
}

/** Makes a force part of another */
export interface MergeCommand extends CommandBase {
  do: "merge";
  /** The record that it is for */
  id: Id;
  /** The force that it becomes part of, within gate_m */
  into?: Id;
}

/** Changes a meter of a record */
export interface MeterCommand extends CommandBase {
  do: "meter";
  /** The record that it is for */
  id: Id;
  /** What is added to it */
  add?: number;
  /** The meter */
  name?: Id;
  /** How it changes with time from now on, for this record */
  per_hour?: number;
  /** Its new value */
  set?: number;
  /** It is for the zone, even if a record has the same id */
  zone?: boolean;
}

/** Closes the roads in a circle */
export interface CloseRoadCommand extends CommandBase {
  do: "close_road";
  /** A name, or a whole number */
  id: Id;
  /** [x, z] or [x, y, z] in metres, { lon, lat }, or a place or settlement */
  at?: Position;
  /** The location; by default that of its route or settlement */
  location?: Id;
  /** Nothing enters the roads this near */
  radius_m?: number;
}

/** Takes away a closure */
export interface OpenRoadCommand extends CommandBase {
  do: "open_road";
  /** The closure */
  id: Id;
}

/** Takes away a road */
export interface RemoveRoadCommand extends CommandBase {
  do: "remove_road";
  /** The road */
  id: Id;
}

/** Takes away a zone */
export interface RemoveZoneCommand extends CommandBase {
  do: "remove_zone";
  /** The zone */
  id: Id;
}

/** Has a force serve another polity, or none */
export interface EnlistCommand extends CommandBase {
  do: "enlist";
  /** The force */
  id: Id;
  /** The polity that it is to serve; without one, it serves none */
  polity?: Id;
}

/** Has a force break off its fight now, as if it had lost too many. Other orders wait for the fight to end */
export interface RetreatCommand extends CommandBase {
  do: "retreat";
  /** The force */
  id: Id;
}

/** Makes a named person of one member of a cohort */
export interface PromoteCommand extends CommandBase {
  do: "promote";
  /** The cohort, settlement or force that the person comes from */
  id: Id;
  /** The new person's name */
  person?: Id;
}

/** Returns a promoted person to their cohort, or to the largest where they are now */
export interface DemoteCommand extends CommandBase {
  do: "demote";
  /** The person */
  id: Id;
}

/** Keeps a person from being demoted while any owner holds them. Unlike a pin on a force it is world state, since demotion is */
export interface PinPersonCommand extends CommandBase {
  do: "pin_person";
  /** The person */
  id: Id;
  /** Who holds the pin */
  owner?: Id;
  /** Let go of it */
  release?: boolean;
}

/** Puts a person in an office of a polity or a settlement, or in line for it */
export interface AppointCommand extends CommandBase {
  do: "appoint";
  /** The polity or the settlement */
  id: Id;
  /** Put the person in line, and not in office */
  heir?: boolean;
  /** The office */
  office?: Id;
  /** The person */
  who?: Id;
}

/** One polity's declaration to another. Whether the other would agree is for whoever sends it to judge */
export interface TreatCommand extends CommandBase {
  do: "treat";
  /** The polity that declares */
  id: Id;
  /** What it declares */
  terms?: Terms | { truce: Time };
  /** The other polity */
  with?: Id;
}

/** Has a settlement begin one of its tier's projects. It builds one at a time */
export interface BuildCommand extends CommandBase {
  do: "build";
  /** The settlement */
  id: Id;
  /** What it builds */
  project?: Id;
}

/** Raises an army from a settlement's cohorts, each giving by its size. It serves the settlement's polity, takes its provisions there, and promotes one of its people to command it */
export interface RaiseCommand extends CommandBase {
  do: "raise";
  /** The settlement */
  id: Id;
  /** The new army's name */
  army?: Id;
  /** How many people */
  count?: number;
  /** The levy that it is raised as */
  levy?: Id;
}

/** Sends an army to a settlement. If that is an enemy's when it arrives, it besieges it */
export interface MarchCommand extends CommandBase {
  do: "march";
  /** The army */
  id: Id;
  /** The settlement that it goes to, and besieges if that is an enemy's */
  to?: Id;
}

/** Sends an army's people back into the cohorts that they came from, and its goods into the stock */
export interface DisbandCommand extends CommandBase {
  do: "disband";
  /** The army */
  id: Id;
}

/** Gives a settlement to a polity, as a treaty or the game's own story may */
export interface CedeCommand extends CommandBase {
  do: "cede";
  /** The settlement */
  id: Id;
  /** The polity that gets it */
  to?: Id;
}

/** Vehicles have nobody left to work them, and stand as a force of strength 0 */
export interface AbandonedFact extends FactBase {
  fact: "abandoned";
  /** Where */
  at: Point;
  /** The force that has left them behind, if they are a new one */
  from: string | null;
  /** The vehicles */
  units: Record<string, number>;
}

/** An area was pinned, or moved */
export interface AreaPinnedFact extends FactBase {
  fact: "area_pinned";
  /** Its name */
  area: string;
  /** Its centre */
  at: Point;
  /** Its radius */
  radius: number;
}

/** An area was let go */
export interface AreaUnpinnedFact extends FactBase {
  fact: "area_unpinned";
  /** Its name */
  area: string;
}

/** A force reached the end of its way */
export interface ArrivedFact extends FactBase {
  fact: "arrived";
  /** Where */
  at: Point;
  /** The label of the order that sent it */
  label?: string | null;
}

/** A force has no way to where it is going. It stands, keeps its order, and sets off when one opens */
export interface BlockedFact extends FactBase {
  fact: "blocked";
  /** Why */
  reason: Obstacle;
}

/** A force rides in another now. If it is physical, the host seats its agents */
export interface BoardedFact extends FactBase {
  fact: "boarded";
  /** The other */
  carrier: string;
}

/** A settlement gained people by birth */
export interface BornFact extends FactBase {
  fact: "born";
  /** How many */
  count: number;
  /** How many it has now */
  population: number;
}

/** A force has had enough, and retreats */
export interface BrokeFact extends FactBase {
  fact: "broke";
  /** The fight */
  fight: string;
  /** When it can next be brought to fight */
  rallies: number;
  /** Its strength */
  strength: number;
}

/** Armed enemies are within a settlement's radius, and no armed defender is */
export interface CaptureBeganFact extends FactBase {
  fact: "capture_began";
  /** When it will change hands, if that stays so */
  due: number;
  /** Their polity */
  polity: string;
}

/** A capture has stopped, since the enemies have gone or a defender has come */
export interface CaptureStoppedFact extends FactBase {
  fact: "capture_stopped";
  /** The polity that was capturing it */
  polity: string;
}

/** Goods went into a settlement's stock from a force that has ended its journey there, or that unloads */
export interface CargoDepositedFact extends FactBase {
  fact: "cargo_deposited";
  /** The goods */
  cargo: Record<string, number>;
  /** The settlement */
  to: string;
}

/** Goods went from a settlement's stock into a force that departs or loads */
export interface CargoLoadedFact extends FactBase {
  fact: "cargo_loaded";
  /** The goods */
  cargo: Record<string, number>;
  /** The settlement */
  from: string;
}

/** A force lost people or units */
export interface CasualtiesFact extends FactBase {
  fact: "casualties";
  /** How many it lost */
  count: number;
  /** How many are left */
  strength: number;
  /** The units that are no more */
  units?: Record<string, number>;
}

/** A settlement was given away by command */
export interface CededFact extends FactBase {
  fact: "ceded";
  /** The polity that gets it */
  to: string;
}

/** A settlement passed to another polity */
export interface ChangedHandsFact extends FactBase {
  fact: "changed_hands";
  /** The polity that held it, if any did */
  from: string | null;
  /** The polity that holds it now, if any does */
  to: string | null;
}

/** A settlement's works or people used goods */
export interface ConsumedFact extends FactBase {
  fact: "consumed";
  /** The whole units since the stock was last booked */
  goods: Record<string, number>;
}

/** A polity declared terms to another. A `related` fact follows if their stance changes */
export interface DeclaredFact extends FactBase {
  fact: "declared";
  /** The terms */
  terms: Terms | { truce: number };
  /** The other polity */
  with: string;
}

/** A force has a new order, which waits. It is `ordered` when it takes that up */
export interface DeferredFact extends FactBase {
  fact: "deferred";
  /** What it waits for the end of */
  by: Interruption;
  /** The duty that it will have */
  duty: Duty;
}

/** A batch of records entered the world */
export interface DefinedFact extends FactBase {
  fact: "defined";
  /** The goods that came with them */
  goods: Record<string, number>;
  /** The people who came with them */
  people: number;
  /** How many records with ids of their own */
  records: number;
  /** The units that came with them */
  units?: Record<string, number>;
}

/** A force is only a record again, and the host removes its agents */
export interface DematerialisedFact extends FactBase {
  fact: "dematerialised";
  /** Where it is */
  at: Point;
  /** Why */
  reason: DormancyReason;
  /** How many it has */
  strength: number;
}

/** A person is one of the nameless again, and their record is gone. No headcount has changed */
export interface DemotedFact extends FactBase {
  fact: "demoted";
  /** The cohort that took the person in, if the place has one */
  cohort: string | null;
  /** The settlement or force that the person is in */
  place: string;
}

/** A force set out for a settlement */
export interface DepartedFact extends FactBase {
  fact: "departed";
  /** When it will arrive, unless it is stopped or given a speed on the way */
  arrives: number;
  /** The route */
  route: string;
  /** The settlement */
  to: string;
}

/** A named person was among the losses of a force or a settlement */
export interface DiedFact extends FactBase {
  fact: "died";
  /** The force or the settlement */
  place: string;
}

/** An army's people and goods go back into a settlement */
export interface DisbandedFact extends FactBase {
  fact: "disbanded";
  /** The settlement */
  into: string;
  /** How many there are */
  people: number;
}

/** A force has no enemy left in its fight, and goes on with its order */
export interface DisengagedFact extends FactBase {
  fact: "disengaged";
  /** The fight */
  fight: string;
  /** Its strength */
  strength: number;
}

/** A passenger has been set down */
export interface DismountedFact extends FactBase {
  fact: "dismounted";
  /** Where */
  at: Point;
  /** The force that it rode in */
  carrier: string;
}

/** A force is no more. If it was physical, this is the host's cue: no `dematerialised` follows */
export interface EliminatedFact extends FactBase {
  fact: "eliminated";
  /** The people whom it still had, and who are lost with it */
  people: number;
  /** Why */
  reason: EliminationReason;
  /** The units that it still had */
  units?: Record<string, number>;
}

/** A force serves another polity */
export interface EnlistedFact extends FactBase {
  fact: "enlisted";
  /** The polity, unless it serves none now */
  polity: string | null;
}

/** A settlement went hungry for a season. It cites the siege, or else the season of famine before */
export interface FamineFact extends FactBase {
  fact: "famine";
  /** The food */
  good: string;
  /** The units that they had */
  had: number;
  /** The units that its people needed */
  needed: number;
}

/** A settlement's people are fed again */
export interface FamineEndedFact extends FactBase {
  fact: "famine_ended";
}

/** The last force has left a fight */
export interface FightEndedFact extends FactBase {
  fact: "fight_ended";
  /** How many rounds the ledger fought */
  rounds: number;
}

/** The host is driving every force of a fight, and the ledger leaves it to the host */
export interface FightHandedOverFact extends FactBase {
  fact: "fight_handed_over";
  /** Every force in it, with its strength now */
  forces: Array<[string, number]>;
}

/** A force that has just materialised is in a fight. The ledger goes on fighting for it until the host drives it and its enemies */
export interface FightStagedFact extends FactBase {
  fact: "fight_staged";
  /** The fight */
  fight: string;
  /** Every force in it, with its strength now */
  forces: Array<[string, number]>;
}

/** The ledger goes on with a fight that the host has left */
export interface FightTakenBackFact extends FactBase {
  fact: "fight_taken_back";
  /** Every force in it, with its strength now */
  forces: Array<[string, number]>;
}

/** A person joined the end of the line for an office of the subject */
export interface HeirNamedFact extends FactBase {
  fact: "heir_named";
  /** The person */
  heir: string;
  /** The office */
  office: string;
}

/** A force in a fight called others by radio, and each goes to search there */
export interface HelpCalledFact extends FactBase {
  fact: "help_called";
  /** Those that answer, nearest first */
  helpers: Array<string>;
}

/** Something took a force from its steps */
export interface InterruptedFact extends FactBase {
  fact: "interrupted";
  /** What did */
  by: Interruption;
}

/** A job failed and was rolled back */
export interface JobFailedFact extends FactBase {
  fact: "job_failed";
  /** What was wrong, in words that may change. No checksum covers them */
  message: string;
  /** A stable code */
  reason: string;
}

/** A travelling force gave up its journey, and holds where it is with its cargo */
export interface JourneyAbandonedFact extends FactBase {
  fact: "journey_abandoned";
  /** A stable code */
  reason: string;
}

/** A definition was refused for want of room under `max_forces`. It is recorded once until there is room */
export interface LedgerFullFact extends FactBase {
  fact: "ledger_full";
}

/** An army set out for a settlement. If that is an enemy's, this cites the fact that began the war */
export interface MarchedFact extends FactBase {
  fact: "marched";
  /** The settlement */
  to: string;
}

/** A force must have agents now. The host spawns them once for each id and token */
export interface MaterialisedFact extends FactBase {
  fact: "materialised";
  /** Where. The height is the authored one; the host finds the ground */
  at: Point;
  /** The force that it rides in */
  carrier?: string | null;
  /** The host's own bytes */
  data: string | number[];
  /** What they are doing */
  duty: Duty;
  /** Which way they face */
  heading: number;
  /** Whether it is within `sight_m` of an observer, who may see it appear */
  late: boolean;
  /** Whether they start on those points again after the last */
  looped: boolean;
  /** The named persons among those that it shows, in order of id */
  members?: Array<string>;
  /** How many points of its way are left out, if any are */
  more?: number | null;
  /** The forces that ride in it. Each has a `materialised` of its own */
  passengers?: Array<string>;
  /** The points that they will pass, in order, up to the next 128. An `ordered` gives more in good time */
  remaining_route: Array<Point>;
  /** How many more people it has than `agents_per_force` lets it show. They stay in its record */
  reserve: number;
  /** How many people it shows */
  strength: number;
  /** How many times the force has materialised. Reports carry it, so that stale ones are rejected */
  token: number;
  /** All its units */
  units?: Record<string, number>;
}

/** A force has become part of another, with its people, units, cargo and passengers. It is then `eliminated` */
export interface MergedFact extends FactBase {
  fact: "merged";
  /** Its cargo */
  cargo: Record<string, number>;
  /** Its people */
  count: number;
  /** The other */
  into: string;
  /** Its units */
  units: Record<string, number>;
}

/** A force came within range of an enemy, and is in a fight. If it is the first of the two, this cites the fact that began their war */
export interface MetFact extends FactBase {
  fact: "met";
  /** Where the force is */
  at: Point;
  /** The enemy */
  enemy: string;
  /** The fight, which is the subject of the facts about the whole of it */
  fight: string;
  /** Its strength */
  strength: number;
}

/** A meter of a record or a zone has reached one of its marks */
export interface MeterCrossedFact extends FactBase {
  fact: "meter_crossed";
  /** The meter */
  meter: string;
  /** Whether it came from below */
  rising: boolean;
  /** The mark */
  value: number;
}

/** A new force was made of a settlement's people */
export interface MusteredFact extends FactBase {
  fact: "mustered";
  /** The settlement */
  from: string;
  /** How many left it */
  people: number;
}

/** A force has a new duty or a new way to go. If it is physical, the host steers its agents by this */
export interface OrderedFact extends FactBase {
  fact: "ordered";
  /** Its duty now */
  duty: Duty;
  /** Whether it starts on them again after the last */
  looped: boolean;
  /** How many points are left out, if any are. `Force::remaining_route` has them all */
  more?: number | null;
  /** The points that it will pass, in order. Of over 24, a fact of the world layer has only the last; if the force is physical, one of the presence layer follows with the next 128, and others as it goes along */
  remaining_route: Array<Point>;
}

/** People of a settlement died */
export interface PerishedFact extends FactBase {
  fact: "perished";
  /** How many */
  count: number;
  /** How many are left */
  population: number;
}

/** An owner pinned a person against demotion, or let go */
export interface PersonPinnedFact extends FactBase {
  fact: "person_pinned";
  /** The owner */
  owner: string;
  /** Whether it holds the person now */
  pinned: boolean;
}

/** An owner pinned a force */
export interface PinnedFact extends FactBase {
  fact: "pinned";
  /** The owner */
  owner: string;
}

/** A force was moved at once */
export interface PlacedFact extends FactBase {
  fact: "placed";
  /** Where it is now */
  at: Point;
  /** The location that it is in now */
  location: string;
}

/** The last step of a plan's last repeat ended */
export interface PlanDoneFact extends FactBase {
  fact: "plan_done";
  /** The plan's label */
  label: string | null;
}

/** A step cannot be done. The force holds, and drops whatever was appended */
export interface PlanFailedFact extends FactBase {
  fact: "plan_failed";
  /** The step, from 0 */
  index: number;
  /** The plan's label */
  label: string | null;
  /** A stable code, such as `target_gone`, `other_location`, `no_road`, `not_there`, `ring`, `out_of_time` or `no_time` */
  reason: string;
}

/** A settlement's works made goods */
export interface ProducedFact extends FactBase {
  fact: "produced";
  /** The whole units since the stock was last booked */
  goods: Record<string, number>;
}

/** A settlement began a project. The `consumed` fact for its goods follows */
export interface ProjectBeganFact extends FactBase {
  fact: "project_began";
  /** The project */
  project: string;
  /** When it will be finished, unless a siege holds it up */
  ready: number;
}

/** A settlement finished a project, and has what that gives */
export interface ProjectFinishedFact extends FactBase {
  fact: "project_finished";
  /** How many times it has built it */
  count: number;
  /** The project */
  project: string;
}

/** One of the nameless is a person from now on. No headcount has changed */
export interface PromotedFact extends FactBase {
  fact: "promoted";
  /** The cohort that the person was of, if any */
  cohort: string | null;
  /** The settlement or force that the person is in */
  place: string;
}

/** A settlement called up an army. The army's `mustered` fact cites this */
export interface RaisedFact extends FactBase {
  fact: "raised";
  /** How many */
  count: number;
  /** The levy */
  levy: string;
}

/** People of a force have left a type of unit or taken one up, as those do who take the wheel or come from a town */
export interface ReassignedFact extends FactBase {
  fact: "reassigned";
  /** The units that they no longer make */
  from: Record<string, number>;
  /** The units that they now make */
  to: Record<string, number>;
}

/** An army is on its way to a settlement, to disband there */
export interface RecalledFact extends FactBase {
  fact: "recalled";
  /** The settlement */
  to: string;
}

/** A physical force has more people or fewer, or shows another number of them, with no `casualties` or `reinforced` to say so. The host brings its agents to `agents` */
export interface RecountedFact extends FactBase {
  fact: "recounted";
  /** How many of them it shows */
  agents: number;
  /** How many people it has now */
  strength: number;
  /** The units that it has now */
  units?: Record<string, number>;
}

/** A force gained people from outside the world */
export interface ReinforcedFact extends FactBase {
  fact: "reinforced";
  /** How many it gained */
  count: number;
  /** How many it has now */
  strength: number;
  /** The units that it gained */
  units?: Record<string, number>;
}

/** The state refused a command, which changed nothing */
export interface RejectedFact extends FactBase {
  fact: "rejected";
  /** What was wrong, in words that may change. No checksum covers them */
  message: string;
  /** The subject's name, if the world has no record of it */
  name: string | null;
  /** A stable code */
  reason: string;
}

/** Two polities took a new stance. The subject is the one with the lower id */
export interface RelatedFact extends FactBase {
  fact: "related";
  /** Their stance now */
  stance: Stance;
  /** The other polity */
  with: string;
}

/** A record was taken out of the world, with what it held */
export interface RemovedFact extends FactBase {
  fact: "removed";
  /** The goods that went with it */
  goods: Record<string, number>;
  /** The people who went with it */
  people: number;
  /** The units that went with it */
  units?: Record<string, number>;
}

/** A force takes another way to where it was going, since its own was cut, or sets off again after it was blocked */
export interface ReroutedFact extends FactBase {
  fact: "rerouted";
}

/** A force has taken up its step again, from where it is */
export interface ResumedFact extends FactBase {
  fact: "resumed";
  /** What had taken it away */
  by: Interruption;
}

/** A `revise` has added or changed something other than a setting */
export interface RevisedFact extends FactBase {
  fact: "revised";
  /** How many records and definitions are new */
  added: number;
  /** How many have a new form */
  changed: number;
}

/** The roads inside a circle were closed. Its subject is the closure */
export interface RoadClosedFact extends FactBase {
  fact: "road_closed";
  /** The middle of the circle */
  at: Point;
  /** Its radius */
  radius_m: number;
}

/** A closure was taken away */
export interface RoadOpenedFact extends FactBase {
  fact: "road_opened";
}

/** A settlement is besieged: its works make nothing, and no caravan sets out for it */
export interface SiegeBeganFact extends FactBase {
  fact: "siege_began";
  /** The army */
  army: string;
  /** When the assault is due */
  assault: number;
  /** The army's polity */
  polity: string;
}

/** A siege is over */
export interface SiegeEndedFact extends FactBase {
  fact: "siege_ended";
  /** `taken`, `repulsed`, `left`, `peace` or `changed_hands` */
  reason: string;
}

/** The budget has no room for a force. It is recorded once for each wait */
export interface SpawnRefusedFact extends FactBase {
  fact: "spawn_refused";
  /** The agents that were free when its turn came */
  free: number;
  /** The agents that it needs */
  needed: number;
}

/** Part of a force has become a new one */
export interface SplitFact extends FactBase {
  fact: "split";
  /** Its cargo */
  cargo: Record<string, number>;
  /** Its people */
  count: number;
  /** The new force */
  into: string;
  /** Its units */
  units: Record<string, number>;
  /** The persons and cohorts among its people */
  who: Array<string>;
}

/** A physical force has begun a step of its plan, or has a new way to go in one. The host steers its agents by this */
export interface StepBeganFact extends FactBase {
  fact: "step_began";
  /** Its duty now */
  duty: Duty;
  /** The step, from 0 */
  index: number;
  /** Whether it starts on them again after the last */
  looped: boolean;
  /** How many points are left out, if any are */
  more?: number | null;
  /** The points that it will pass, in order, up to the next 128. An `ordered` gives more in good time */
  remaining_route: Array<Point>;
}

/** A step ended, and its force has `announce` */
export interface StepDoneFact extends FactBase {
  fact: "step_done";
  /** The step, from 0 */
  index: number;
  /** The plan's label */
  label: string | null;
}

/** A settlement has run out of a good, and what needs it slows down */
export interface StockEmptyFact extends FactBase {
  fact: "stock_empty";
  /** The good */
  good: string;
}

/** A settlement has no room for more of a good, and what makes it slows down */
export interface StockFullFact extends FactBase {
  fact: "stock_full";
  /** The good */
  good: string;
}

/** A besieged settlement was assaulted */
export interface StormedFact extends FactBase {
  fact: "stormed";
  /** How many attacked */
  attackers: number;
  /** How many defended */
  defenders: number;
  /** Whether it fell */
  taken: boolean;
}

/** An office of the subject has a new holder */
export interface SucceededFact extends FactBase {
  fact: "succeeded";
  /** Who holds it now */
  holder: string;
  /** The office */
  office: string;
  /** Who held it before, if anyone did */
  predecessor: string | null;
}

/** A besieged settlement gave up. It cites the famine */
export interface SurrenderedFact extends FactBase {
  fact: "surrendered";
  /** The polity of the besiegers */
  to: string;
}

/** A settlement is of another tier */
export interface TierChangedFact extends FactBase {
  fact: "tier_changed";
  /** Its tier before, if it had one */
  from: string | null;
  /** Its tier now */
  to: string;
}

/** A timer went off */
export interface TimerFiredFact extends FactBase {
  fact: "timer_fired";
  /** How many times it has gone off, this one included */
  count: number;
  /** Its name */
  name: string;
}

/** Goods and people went from the subject to another settlement or force */
export interface TransferredFact extends FactBase {
  fact: "transferred";
  /** The goods */
  goods: Record<string, number>;
  /** Every head, named or not */
  people: number;
  /** Where they went */
  to: string;
  /** The persons and cohorts among them */
  who: Array<string>;
}

/** A travelling force is on its way back to the other end of its route, with its cargo */
export interface TurnedBackFact extends FactBase {
  fact: "turned_back";
  /** When it will arrive, unless it is stopped or given a speed on the way */
  arrives: number;
  /** A stable code */
  reason: string;
  /** The settlement that it is bound for now */
  to: string;
}

/** An owner let go of a force */
export interface UnpinnedFact extends FactBase {
  fact: "unpinned";
  /** The owner */
  owner: string;
}

/** An office of the subject has lost its holder */
export interface VacatedFact extends FactBase {
  fact: "vacated";
  /** Who held it */
  holder: string;
  /** The office */
  office: string;
  /** `died`, `term_ended`, `deposed`, `replaced` or `removed` */
  reason: string;
}

/** A force that announces its waypoints passed one */
export interface WaypointReachedFact extends FactBase {
  fact: "waypoint_reached";
  /** The point of its route, from 0 */
  index: number;
}

/** An army had too little for a meal. Its `casualties` cite this */
export interface WentHungryFact extends FactBase {
  fact: "went_hungry";
  /** The units that it had */
  had: number;
  /** The units that it needed */
  needed: number;
}

/** A force has come into a zone that watches it */
export interface ZoneEnteredFact extends FactBase {
  fact: "zone_entered";
  /** The zone */
  zone: string;
}

/** A force that had entered a zone is outside it, or is no longer watched by it */
export interface ZoneLeftFact extends FactBase {
  fact: "zone_left";
  /** The zone */
  zone: string;
}

/** Any command */
export type Command =
  | DefineCommand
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
  | CedeCommand;

/** Any fact */
export type Fact =
  | AbandonedFact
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
  | ZoneLeftFact;

/** A topic that is about the whole world */
export type WorldTopic =
  | "summary"
  | "status"
  | "settings"
  | "time_of_day"
  | "totals"
  | "forces"
  | "physical_forces"
  | "observers"
  | "routes"
  | "places"
  | "settlements"
  | "zones"
  | "closures"
  | "persons"
  | "cohorts"
  | "units"
  | "polities"
  | "relations"
  | "fights";

/** A topic that is about one record */
export type RecordTopic =
  | "force"
  | "plan"
  | "remaining_route"
  | "as_materialised"
  | "fight"
  | "rallies"
  | "army"
  | "fleet"
  | "members"
  | "route"
  | "settlement"
  | "town"
  | "why_held"
  | "zone"
  | "person"
  | "cohort"
  | "polity"
  | "unit"
  | "timers"
  | "record"
  | "explain"
  | "history";

/** A question that has keys */
export type Question =
  | "near"
  | "in_zone"
  | "settlements_near"
  | "way"
  | "nearest_road"
  | "position_at"
  | "stance"
  | "holder"
  | "built"
  | "causes"
  | "effects"
  | "during";
