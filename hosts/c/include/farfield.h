// Farfield's C API. cbindgen writes this file from hosts/c/src; change that, and run FARFIELD_BLESS=1 .ci/c.
//
// Results   A call gives FARFIELD_OK or a negative error, which farfield_last_error puts in words.
// Pointers  None may be NULL unless its function says so, or it is an array whose count is 0. Each must
//           point to as much as its count and size say. The library keeps none of them after the call.
// Sizes     Pass the sizeof of each struct beside it, and zero it before filling it in. Later versions
//           only add fields at the end, where 0 means what it meant before.
// Owners    A FarfieldWorld and a FarfieldBuffer are yours to free. All else that the library hands
//           out is lent, for as long as its comment says.
// Threads   Worlds are independent, and may move between threads. Calls that take a const world may
//           run at once; any other call needs the world to itself.
// Units     Ticks are milliseconds. Positions are metres: x east, y up, z north. Headings are degrees
//           clockwise from north. Text is UTF-8.

#ifndef FARFIELD_H
#define FARFIELD_H

#include <stddef.h>
#include <stdint.h>

// The version of this API. It rises when something is added; nothing is ever changed or taken away.
#define FARFIELD_API_VERSION 2

// Keep every command, so that saves are recordings that `farfield replay` can run again.
#define FARFIELD_OPTION_RECORD 1

// Use `seed` in place of the scenario's, even if it is 0.
#define FARFIELD_OPTION_SEED 2

// For `farfield_revise`: only say what would change.
#define FARFIELD_REVISE_DRY_RUN 1

// `location` is given. Without it, the observer stays in the location that it was in.
#define FARFIELD_OBSERVER_LOCATION 1

// `class_id` is given. Without it, the observer keeps the class that it had.
#define FARFIELD_OBSERVER_CLASS 2

// `at` is given. The force is then where you say, until it goes dormant.
#define FARFIELD_REPORT_AT 1

// `heading` is given.
#define FARFIELD_REPORT_HEADING 2

// `next_point` is given.
#define FARFIELD_REPORT_NEXT_POINT 4

// It has reached the end of its way.
#define FARFIELD_REPORT_ARRIVED 8

// It is in combat, and stays on stage until `FARFIELD_REPORT_OUT_OF_COMBAT`.
#define FARFIELD_REPORT_IN_COMBAT 16

// It is in combat no longer.
#define FARFIELD_REPORT_OUT_OF_COMBAT 32

// It holds a player, and stays on stage until `FARFIELD_REPORT_NO_PLAYER`.
#define FARFIELD_REPORT_HAS_PLAYER 64

// It holds a player no longer.
#define FARFIELD_REPORT_NO_PLAYER 128

// `token` is given even if it is 0, as it is for a force that started in standby.
#define FARFIELD_REPORT_TOKEN 256

// In place of a token, for `farfield_spawn_failed`: whichever the force has now.
#define FARFIELD_CURRENT_TOKEN 4294967295

// As a budget: run all that is due.
#define FARFIELD_UNLIMITED 18446744073709551615ull

// As a tick: there is none.
#define FARFIELD_NEVER 18446744073709551615ull

// Work that is due was left for the next call.
#define FARFIELD_PROGRESS_BACKLOG 1

// It stopped because `max_undrained_facts` are waiting, and goes on once they are taken.
#define FARFIELD_PROGRESS_FACTS_FULL 2

// `farfield_skip_until` stopped at a fact, which is still there to be taken.
#define FARFIELD_PROGRESS_FOUND 4

// Any other fact. Go by `name`, and read it with `farfield_fact_json`. A later version may give such a
// fact a kind of its own, so treat a kind that you do not know as this one.
#define FARFIELD_FACT_OTHER 0

// Spawn `strength` agents. It sets `at`, `heading`, `reserve`, `token`, `duty`, `points` and `data`,
// and `other` to the id of the force's kind.
#define FARFIELD_FACT_MATERIALISED 1

// Remove its agents. It sets `at`, `strength` and `reason`.
#define FARFIELD_FACT_DEMATERIALISED 2

// The force is no more: remove any agents. It sets `reason`, and `count` to the people lost with it.
#define FARFIELD_FACT_ELIMINATED 3

// The record is gone: remove any agents.
#define FARFIELD_FACT_REMOVED 4

// Steer its agents. It sets `duty` and `points`.
#define FARFIELD_FACT_ORDERED 5

// Move its agents. It sets `at`, and `other` to the location.
#define FARFIELD_FACT_PLACED 6

// It has set out for the settlement `other`.
#define FARFIELD_FACT_DEPARTED 7

// It has reached the end of its way, which is `at`.
#define FARFIELD_FACT_ARRIVED 8

// It lost `count` people, and has `strength` left.
#define FARFIELD_FACT_CASUALTIES 9

// It gained `count` people, and has `strength` now.
#define FARFIELD_FACT_REINFORCED 10

// The budget has no room for the `count` agents that it needs.
#define FARFIELD_FACT_SPAWN_REFUSED 11

// The world refused a command. `farfield_fact_json` says why.
#define FARFIELD_FACT_REJECTED 12

// There are new records. A force among them that starts in standby is physical already, with token 0
// and no fact of its own: see `farfield_as_materialised`.
#define FARFIELD_FACT_DEFINED 13

// A physical force has `strength` people now, for a reason that no other fact gives. Bring its agents to `count`.
#define FARFIELD_FACT_RECOUNTED 14

// Steer its agents: it has begun step `count` of its plan, or has a new way to go in it. It sets `duty` and `points`.
#define FARFIELD_FACT_STEP_BEGAN 15

// It rides in the force `other` now: seat its agents there.
#define FARFIELD_FACT_BOARDED 16

// It has left the force `other`, and stands `at` this point.
#define FARFIELD_FACT_DISMOUNTED 17

// Its vehicles stand `at` this point with nobody in them. If they are a new force, `other` has left them behind.
#define FARFIELD_FACT_ABANDONED 18

// In a fact's `flags`: `tag` is set.
#define FARFIELD_FLAG_TAGGED 1

// In a fact's `flags`: the force appears in an observer's sight.
#define FARFIELD_FLAG_LATE 2

// In a fact's `flags`: the force starts on `points` again after the last.
#define FARFIELD_FLAG_LOOPED 4

// In a spawn's `flags`: the force has units or named members, which its JSON lists with its passengers.
#define FARFIELD_FLAG_DETAILED 8

// In a spawn's `flags`: the force rides in another, which its JSON names.
#define FARFIELD_FLAG_PASSENGER 16

// It stands still. A duty or a reason of 0 is none, or one that has no number here.
#define FARFIELD_DUTY_HOLD 1

// It follows a route.
#define FARFIELD_DUTY_PATROL_ROUTE 2

// It goes to a target.
#define FARFIELD_DUTY_MOVE_TO 3

// It goes to a target, walks about, and returns.
#define FARFIELD_DUTY_SEARCH 4

// It goes home.
#define FARFIELD_DUTY_RETURN 5

// Dematerialised: no observer is near.
#define FARFIELD_REASON_LEFT 1

// Dematerialised: the budget needed its agents.
#define FARFIELD_REASON_EVICTED 2

// Dematerialised: you could not spawn it.
#define FARFIELD_REASON_SPAWN_FAILED 3

// Dematerialised: you sent `restage`.
#define FARFIELD_REASON_RESTAGED 4

// Eliminated: casualties took its last member.
#define FARFIELD_REASON_DESTROYED 5

// Eliminated: an observer reached it while it was refused.
#define FARFIELD_REASON_REACHED 6

// Eliminated: its last member left.
#define FARFIELD_REASON_DISBANDED 7

// Eliminated: it has become part of another.
#define FARFIELD_REASON_MERGED 8

// Room for a checksum: 64 hex digits and a NUL.
#define FARFIELD_CHECKSUM_SIZE 65

// Room for any name and a NUL.
#define FARFIELD_NAME_SIZE 257

// Every force, live or eliminated.
#define FARFIELD_SELECT_ALL 0

// The forces that are on stage.
#define FARFIELD_SELECT_PHYSICAL 1

// It is on stage.
#define FARFIELD_FORCE_PHYSICAL 1

// It is no more, and stays on record until it is removed.
#define FARFIELD_FORCE_ELIMINATED 2

// It is where you last reported it, and the world is not moving it.
#define FARFIELD_FORCE_HOST_DRIVEN 4

// It has no value.
#define FARFIELD_NODE_NULL 0

// `whole` is 0 or 1.
#define FARFIELD_NODE_FLAG 1

// `number` is it, and `whole` is too if it is a whole number.
#define FARFIELD_NODE_NUMBER 2

// `count` bytes of text and a NUL are at `start`.
#define FARFIELD_NODE_TEXT 3

// `count` nodes are at `start`.
#define FARFIELD_NODE_LIST 4

// `count` nodes are at `start`, each with a `key`, in the order of those keys' bytes.
#define FARFIELD_NODE_TABLE 5

// An open store. Every call needs it to itself.
typedef struct FarfieldStore FarfieldStore;

// A world with the standard mechanics and the campaign's.
typedef struct FarfieldWorld FarfieldWorld;

// `FARFIELD_OK` or a negative error. Later versions may add errors.
typedef int32_t FarfieldResult;

// Bytes that you own. Give them back with `farfield_buffer_free`.
typedef struct FarfieldBuffer {
  // A NUL follows the last byte, so JSON can be read as a C string.
  uint8_t *data;
  // How many bytes, without that NUL.
  size_t length;
} FarfieldBuffer;

// Points `*data` and `*length` at the bytes of a file and gives `FARFIELD_OK`, or gives anything else if there is no such
// file. The bytes must last until it is called again, or the call that it serves returns. The path has `/` between its
// parts. It must not use the world.
typedef FarfieldResult (*FarfieldReadFile)(const char *path,
                                           void *context,
                                           const uint8_t **data,
                                           size_t *length);

// How to make a world. All zeros, or a NULL pointer to it, gives the defaults.
typedef struct FarfieldOptions {
  // The seed. For a scenario, 0 means its own.
  uint64_t seed;
  // A JSON object of settings, as in `{"agent_budget": 40}`, or NULL. They replace a scenario's.
  const char *settings;
  // Any of `FARFIELD_OPTION_*`.
  uint32_t flags;
  // 0.
  uint32_t reserved;
  // Gives a scenario, and the files that it names, in place of the disk. It may be NULL. The world and its copies keep
  // it for `farfield_revise`. Since version 2.
  FarfieldReadFile read_file;
  // What `read_file` is given back.
  void *read_context;
} FarfieldOptions;

// A record's id: a number below 2^62 that you chose, or what `farfield_id` gives for a name.
typedef uint64_t FarfieldId;

// Where a player or a camera is. An observer joins when it is first named.
typedef struct FarfieldObserver {
  // Observers have ids of their own, apart from those of records.
  FarfieldId id;
  // Its position.
  double at[3];
  // Metres a second. Reviews look ahead along it once `spawn_time` is set.
  double velocity[3];
  // The location that it is in.
  FarfieldId location;
  // Its class of observer.
  FarfieldId class_id;
  // Any of `FARFIELD_OBSERVER_*`.
  uint32_t flags;
  // 0.
  uint32_t reserved;
  // Its name, for tools to show, or NULL. With a name, `id` is what `farfield_id` gives for that, or else 0. Since
  // version 2.
  const char *name;
  // 0.
  size_t padding;
} FarfieldObserver;

// Your word on a physical force.
typedef struct FarfieldReport {
  // The force.
  FarfieldId id;
  // Where it is.
  double at[3];
  // Which way it faces.
  double heading;
  // The token that its agents were spawned with, or 0 for the current one.
  uint32_t token;
  // The point of its whole route, from 0, that it is making for.
  uint32_t next_point;
  // Any of `FARFIELD_REPORT_*`.
  uint32_t flags;
  // 0.
  uint32_t reserved;
} FarfieldReport;

// What a call that advances a world did.
typedef struct FarfieldProgress {
  // How many jobs ran, commands included.
  uint64_t jobs;
  // What is left of the budget.
  uint64_t unspent;
  // Any of `FARFIELD_PROGRESS_*`.
  uint32_t flags;
  // 0.
  uint32_t reserved;
} FarfieldProgress;

// A world's time, in ticks.
typedef struct FarfieldClock {
  // The tick that queries answer as of. It is behind `horizon` while there is a backlog.
  uint64_t now;
  // The highest tick that it has been asked to reach, or 0. After a load, go on from here.
  uint64_t horizon;
  // The tick that a command gets unless it names one.
  uint64_t next_tick;
  // When work is next due, or `FARFIELD_NEVER`.
  uint64_t next_due;
  // Its scenario's `until`, or `FARFIELD_NEVER`. Nothing stops there, and only a recording saves it.
  uint64_t until;
  // How many jobs have run since the world was made.
  uint64_t jobs;
} FarfieldClock;

// Something that happened. Fields that its kind does not set are 0. Its pointers are lent until the next
// `farfield_next_fact` on the same world.
typedef struct FarfieldFact {
  // When.
  uint64_t tick;
  // The record that it is about.
  FarfieldId subject;
  // Twice the number that JSON shows, plus 1 for a fact of presence: w17 is 34, and p17 is 35.
  uint64_t number;
  // The `number` of the fact that led to it, or 0.
  uint64_t cause;
  // The `tag` of the command that gave it.
  uint64_t tag;
  // A second id that it names.
  FarfieldId other;
  // Where. The height is the authored one; you find the ground.
  double at[3];
  // Which way the force faces.
  double heading;
  // One of `FARFIELD_FACT_*`.
  uint32_t kind;
  // Any of `FARFIELD_FLAG_*`.
  uint32_t flags;
  // How many agents or people it has.
  uint32_t strength;
  // How many more it has than `agents_per_force` lets it show.
  uint32_t reserve;
  // How many it lost, gained or needs.
  uint32_t count;
  // Keep it with the agents, for reports.
  uint32_t token;
  // One of `FARFIELD_DUTY_*`.
  uint32_t duty;
  // One of `FARFIELD_REASON_*`.
  uint32_t reason;
  // The stable name of its kind, as in "materialised".
  const char *name;
  // x, y and z of each point that the force will pass.
  const double *points;
  // How many points.
  size_t point_count;
  // Your own bytes from the force's definition. A NUL follows them.
  const uint8_t *data;
  // How many bytes.
  size_t data_length;
  // 0.
  size_t padding;
} FarfieldFact;

// A rule of the game's. It may query the world and submit to it, and must neither advance nor free it. The fact and its
// pointers are lent until it returns.
typedef void (*FarfieldHandler)(struct FarfieldWorld *world, const struct FarfieldFact *fact, void *context);

// A force as of now.
typedef struct FarfieldForce {
  // Its id.
  FarfieldId id;
  // The location that it is in.
  FarfieldId location;
  // Where it is.
  double at[3];
  // Which way it faces.
  double heading;
  // How fast the world is moving it, in metres a second.
  double speed;
  // How many people it has.
  uint32_t strength;
  // How many agents it should have while it is physical: its strength, up to `agents_per_force`.
  uint32_t agents;
  // How many times it has materialised.
  uint32_t token;
  // One of `FARFIELD_DUTY_*`.
  uint32_t duty;
  // Any of `FARFIELD_FORCE_*`.
  uint32_t flags;
  // 0.
  uint32_t reserved;
} FarfieldForce;

// One value of a tree. `start` and `key` are counts of bytes from the tree's first.
typedef struct FarfieldNode {
  // Its value as a number.
  double number;
  // Its value as a whole number.
  int64_t whole;
  // One of `FARFIELD_NODE_*`.
  uint32_t kind;
  // How many bytes or nodes it holds.
  uint32_t count;
  // Where they are.
  uint32_t start;
  // In a table, where its key is, which ends with a NUL.
  uint32_t key;
} FarfieldNode;

// The call did what it was asked.
#define FARFIELD_OK 0

// No error: `farfield_next_fact` has no more to give.
#define FARFIELD_NO_FACT 1

// A pointer is NULL.
#define FARFIELD_ERROR_NULL -1

// An array has too little room, or a struct's size is too small.
#define FARFIELD_ERROR_SHORT_BUFFER -2

// A scenario, a command, a setting or an argument is malformed, or a file cannot be read.
#define FARFIELD_ERROR_INVALID -3

// The world has no such record.
#define FARFIELD_ERROR_NOT_FOUND -4

// A command is for a tick that the world has been advanced to already.
#define FARFIELD_ERROR_LATE -5

// `max_commands` commands are waiting. Advance the world.
#define FARFIELD_ERROR_FULL -6

// The bytes are not a save, or were cut short or altered.
#define FARFIELD_ERROR_DAMAGED -7

// A save, a flag or a field needs another version of the library.
#define FARFIELD_ERROR_VERSION -8

// A bug in Farfield. A world that was being changed gives this from then on, and can only be freed.
#define FARFIELD_ERROR_PANIC -9

// A file or a store cannot be read or written, or another writer has taken its slot.
#define FARFIELD_ERROR_IO -10

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's release, as in "0.2.0". It is lent for as long as the library is loaded.
const char *farfield_version(void);

// Checks that the library has all that your header promises. Pass `FARFIELD_API_VERSION`.
FarfieldResult farfield_check_version(uint32_t api_version);

// This thread's last error in words, or "". It is lent until the next call that fails on this thread.
const char *farfield_last_error(void);

// Replaces a file, such as a save, and returns once the new one is on disk. Whatever happens, the path holds the old bytes
// or the new, whole. Since version 2.
FarfieldResult farfield_write_file(const char *path,
                                   const uint8_t *data,
                                   size_t length);

// Frees a buffer and empties it. NULL and an empty buffer are left alone.
void farfield_buffer_free(struct FarfieldBuffer *buffer);

// Makes an empty world. Like every function that makes one, it sets `*world` to NULL if it fails.
FarfieldResult farfield_world_new(const struct FarfieldOptions *options,
                                  size_t options_size,
                                  struct FarfieldWorld **world);

// Makes a world from a scenario file, with all its commands waiting.
FarfieldResult farfield_world_open(const char *path,
                                   const struct FarfieldOptions *options,
                                   size_t options_size,
                                   struct FarfieldWorld **world);

// The same from TOML or JSON in memory. Errors call it `name`, and its paths are relative to that.
FarfieldResult farfield_world_parse(const char *name,
                                    const char *text,
                                    size_t length,
                                    const struct FarfieldOptions *options,
                                    size_t options_size,
                                    struct FarfieldWorld **world);

// Gives what is probably a mistake in the scenario that a world was made from, as text that is empty if nothing is. Since
// version 2.
FarfieldResult farfield_world_warnings(const struct FarfieldWorld *world,
                                       struct FarfieldBuffer *text);

// Makes a world from a save, which has its own seed and settings. With `FARFIELD_OPTION_RECORD`, it goes
// on with the save's recording or starts one.
FarfieldResult farfield_world_load(const uint8_t *data,
                                   size_t length,
                                   const struct FarfieldOptions *options,
                                   size_t options_size,
                                   struct FarfieldWorld **world);

// Makes a cheap snapshot that is a world of its own: to save on another thread, or to roll back to.
FarfieldResult farfield_world_clone(const struct FarfieldWorld *world, struct FarfieldWorld **copy);

// Gives the world as one byte string: its recording if it has one, and else its state.
FarfieldResult farfield_world_save(const struct FarfieldWorld *world, struct FarfieldBuffer *save);

// Has a recorded world keep only the last `ticks` of its recording, or its last `bytes` of commands, whichever is less. 0 is
// no limit. A save does not hold the limit, so set it again after a load.
FarfieldResult farfield_world_keep_last(struct FarfieldWorld *world,
                                        uint64_t ticks,
                                        uint64_t bytes);

// Submits a `revise` to the content of a scenario file, unless the world would refuse it. `changes`, which may be NULL, gets
// a JSON list of what it adds and changes.
FarfieldResult farfield_revise(struct FarfieldWorld *world,
                               const char *path,
                               uint32_t flags,
                               struct FarfieldBuffer *changes);

// Frees a world, and all that it has lent. NULL is left alone.
void farfield_world_free(struct FarfieldWorld *world);

// Submits one frame's observers and reports, for the next tick. If one is malformed, none is taken. If
// the world refuses one when it runs, that is a `rejected` fact and the others stand.
FarfieldResult farfield_frame(struct FarfieldWorld *world,
                              const struct FarfieldObserver *observers,
                              size_t observer_count,
                              size_t observer_size,
                              const struct FarfieldReport *reports,
                              size_t report_count,
                              size_t report_size);

// Tells the world that some of a force's agents have died.
FarfieldResult farfield_casualties(struct FarfieldWorld *world, FarfieldId force, uint32_t count);

// Tells the world that you could not spawn a force. `token` is that spawn's, or `FARFIELD_CURRENT_TOKEN`.
FarfieldResult farfield_spawn_failed(struct FarfieldWorld *world, FarfieldId force, uint32_t token);

// Submits any command, as a JSON object with the keys of a scenario's `[[command]]`, or a list of them:
// all or none. `time` may be left out, or be a tick. `tick`, which may be NULL, gets that of the first.
FarfieldResult farfield_submit(struct FarfieldWorld *world, const char *json, uint64_t *tick);

// Runs what is due up to the tick `now`, for at most `budget` jobs. No budget changes a result.
// `progress` may be NULL, here and below.
FarfieldResult farfield_advance(struct FarfieldWorld *world,
                                uint64_t now,
                                uint64_t budget,
                                struct FarfieldProgress *progress,
                                size_t progress_size);

// Advances to so many ticks after the horizon.
FarfieldResult farfield_advance_by(struct FarfieldWorld *world,
                                   uint64_t ticks,
                                   uint64_t budget,
                                   struct FarfieldProgress *progress,
                                   size_t progress_size);

// Advances to the tick `now` for about so many microseconds of real time, in place of a count of jobs.
FarfieldResult farfield_advance_within(struct FarfieldWorld *world,
                                       uint64_t now,
                                       uint32_t microseconds,
                                       struct FarfieldProgress *progress,
                                       size_t progress_size);

// Runs waiting commands while the game is paused, at the cost of one tick.
FarfieldResult farfield_run_commands(struct FarfieldWorld *world,
                                     uint64_t budget,
                                     struct FarfieldProgress *progress,
                                     size_t progress_size);

// Skips time to the first new fact with this name, such as "arrived", or else to the tick `limit`.
FarfieldResult farfield_skip_until(struct FarfieldWorld *world,
                                   const char *fact_name,
                                   uint64_t limit,
                                   uint64_t budget,
                                   struct FarfieldProgress *progress,
                                   size_t progress_size);

// Reads the world's time.
FarfieldResult farfield_clock(const struct FarfieldWorld *world,
                              struct FarfieldClock *clock,
                              size_t clock_size);

// Takes the oldest fact that has not been taken, or gives `FARFIELD_NO_FACT`.
FarfieldResult farfield_next_fact(struct FarfieldWorld *world, struct FarfieldFact *fact, size_t fact_size);

// Describes a force as a `materialised` fact would now, for one that is physical and has no agents: it
// started in standby, or the world was loaded. `number` is 0. The pointers are lent until the next call
// of this function on the same world.
FarfieldResult farfield_as_materialised(struct FarfieldWorld *world,
                                        FarfieldId id,
                                        struct FarfieldFact *fact,
                                        size_t fact_size);

// Gives all of a fact as JSON, by its `number`: the last that was taken, or any that the history keeps.
FarfieldResult farfield_fact_json(const struct FarfieldWorld *world,
                                  uint64_t number,
                                  struct FarfieldBuffer *json);

// Has every call that advances call `handler` with each fact of this name, such as "arrived", at the end of the fact's
// tick. What it submits runs on the next tick, so the result is the same at any frame length and any budget. The fact is
// still there to be taken. A NULL handler takes away those of that name. Saves and copies have none.
FarfieldResult farfield_on(struct FarfieldWorld *world,
                           const char *fact_name,
                           FarfieldHandler handler,
                           void *context);

// Gives the id that a name stands for in every world. Digits with no leading zero are that number.
FarfieldResult farfield_id(const char *name, FarfieldId *id);

// Writes the name that a record was defined with, or else the digits of its id.
FarfieldResult farfield_name(const struct FarfieldWorld *world, FarfieldId id, char *name, size_t capacity);

// Writes x, y and z of each of `count` forces. `capacity` is in doubles, and must be 3 * `count` or more.
FarfieldResult farfield_positions(const struct FarfieldWorld *world,
                                  const FarfieldId *ids,
                                  size_t count,
                                  double *xyz,
                                  size_t capacity);

// Reads one force.
FarfieldResult farfield_force(const struct FarfieldWorld *world,
                              FarfieldId id,
                              struct FarfieldForce *force,
                              size_t force_size);

// Reads the forces that one of `FARFIELD_SELECT_*` picks, in order of id. `count` gets how many there
// are, even if that is more than `capacity`, which gives `FARFIELD_ERROR_SHORT_BUFFER`.
FarfieldResult farfield_forces(const struct FarfieldWorld *world,
                               uint32_t selection,
                               struct FarfieldForce *forces,
                               size_t capacity,
                               size_t force_size,
                               size_t *count);

// Writes the checksum of everything. It takes `FARFIELD_CHECKSUM_SIZE`.
FarfieldResult farfield_checksum(const struct FarfieldWorld *world, char *hex, size_t capacity);

// Writes the checksum of all but observers, pins and presence.
FarfieldResult farfield_world_checksum(const struct FarfieldWorld *world, char *hex, size_t capacity);

// Answers in JSON about the whole world, as for the topic "status" or "fights". The manual lists them all.
FarfieldResult farfield_query(const struct FarfieldWorld *world,
                              const char *topic,
                              struct FarfieldBuffer *json);

// Answers in JSON about one record, as for the topic "explain" or "members".
FarfieldResult farfield_query_id(const struct FarfieldWorld *world,
                                 const char *topic,
                                 FarfieldId id,
                                 struct FarfieldBuffer *json);

// Answers in JSON a question that has keys, which are a JSON object, as for "near" or "way". It takes the
// other topics too, whose one key is "id". Since version 2.
FarfieldResult farfield_ask(const struct FarfieldWorld *world,
                            const char *topic,
                            const char *keys,
                            struct FarfieldBuffer *json);

// Reads JSON, such as any answer of this library, into a tree whose first bytes are its root, a `FarfieldNode`. The tree
// holds no pointers, so it can be copied. Since version 2.
FarfieldResult farfield_json_tree(const char *json,
                                  struct FarfieldBuffer *tree);

// Opens a store, or makes one. Close it with `farfield_store_close`.
FarfieldResult farfield_store_open(const char *path, struct FarfieldStore **store);

// Waits for any autosave, gives its error if it has one, and closes the store either way. NULL is ignored.
FarfieldResult farfield_store_close(struct FarfieldStore *store);

// Adds a generation to a slot, and returns once it is on disk.
FarfieldResult farfield_store_commit(struct FarfieldStore *store,
                                     const char *slot,
                                     const struct FarfieldWorld *world);

// The same on another thread. `began`, which may be NULL, gets 0 if the last one is still being written, and then nothing
// is done. If that one has failed, this gives its error.
FarfieldResult farfield_store_autosave(struct FarfieldStore *store,
                                       const char *slot,
                                       const struct FarfieldWorld *world,
                                       uint32_t *began);

// Waits for any autosave, and gives its error if it has one.
FarfieldResult farfield_store_wait(struct FarfieldStore *store);

// Submits commands as `farfield_submit` does, once they are in the slot's journal on disk. The world must be the one that
// was last committed to the slot, or loaded from it.
FarfieldResult farfield_store_submit(struct FarfieldStore *store,
                                     const char *slot,
                                     struct FarfieldWorld *world,
                                     const char *json);

// Opens the latest whole generation of a slot, and runs it on through the journal. `options` are as for
// `farfield_world_load`. `warning`, which may be NULL, gets text that is empty unless damage was passed over.
FarfieldResult farfield_store_load(struct FarfieldStore *store,
                                   const char *slot,
                                   const struct FarfieldOptions *options,
                                   size_t options_size,
                                   struct FarfieldWorld **world,
                                   struct FarfieldBuffer *warning);

// Gives what `farfield_store_load` would open as one save, with its whole recording if it has one.
FarfieldResult farfield_store_export(struct FarfieldStore *store,
                                     const char *slot,
                                     struct FarfieldBuffer *save);

// Lists the slots and their generations as JSON, the latest first.
FarfieldResult farfield_store_slots(struct FarfieldStore *store, struct FarfieldBuffer *json);

// Gives a slot's facts from the tick `first` to `last` as JSON, archived ones included. `world` lends them their names.
FarfieldResult farfield_store_history(struct FarfieldStore *store,
                                      const char *slot,
                                      const struct FarfieldWorld *world,
                                      uint64_t first,
                                      uint64_t last,
                                      struct FarfieldBuffer *json);

// Sets how many generations of a slot each commit leaves: 20 in a new store, and all for 0.
FarfieldResult farfield_store_keep(struct FarfieldStore *store, uint32_t generations);

// Drops a slot's archived facts from before a tick. They go in whole segments, so some may stay.
FarfieldResult farfield_store_prune_history(struct FarfieldStore *store, const char *slot, uint64_t before);

// Removes a slot, with its generations, its journal and its archive.
FarfieldResult farfield_store_remove(struct FarfieldStore *store, const char *slot);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FARFIELD_H */
