// Farfield for C++17, over the C API. It throws nothing and needs no RTTI.
//
// Ticks are milliseconds. Positions are metres: x east, y up, z north. A world takes calls from one thread at a time.
#pragma once

#include <cstdlib>
#include <functional>

#include "farfield_types.hpp"

namespace farfield {

/// Why a call failed.
struct Error {
    /// One of FARFIELD_ERROR_*.
    FarfieldResult code = FARFIELD_OK;
    std::string message;
};

/// What a call that only acts gives.
struct Done {};

/// A value or an error. To read the value of one that has failed prints the error and aborts.
template <class T = Done> class [[nodiscard]] Result {
  public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const { return value_.has_value(); }
    const Error &error() const { return error_; }
    const T &value() const & {
        if (!value_) std::fprintf(stderr, "farfield: %s\n", error_.message.c_str()), std::abort();
        return *value_;
    }
    T &value() & { return const_cast<T &>(std::as_const(*this).value()); }
    T value() && { return std::move(value()); }
    const T *operator->() const { return &value(); }
    T *operator->() { return &value(); }

  private:
    std::optional<T> value_;
    Error error_;
};

namespace detail {

/// `value` is read after the call that fills it has been made.
template <class T> Result<std::decay_t<T>> outcome(FarfieldResult code, T &&value) {
    if (code < FARFIELD_OK) return Error{code, farfield_last_error()};
    return std::forward<T>(value);
}

template <class Call> Result<std::string> bytes(Call call) {
    FarfieldBuffer buffer{};
    FarfieldResult code = call(&buffer);
    std::string copy(buffer.data, buffer.data + buffer.length);
    farfield_buffer_free(&buffer);
    return outcome(code, std::move(copy));
}

template <class Call> Result<Value> answer(Call call) {
    Result<std::string> text = bytes(call);
    if (text) text = bytes([&](FarfieldBuffer *tree) { return farfield_json_tree(text->c_str(), tree); });
    return text ? Result<Value>(Value(std::move(text).value())) : text.error();
}

} // namespace detail

/// Something that happened. It owns all that it says.
class Fact {
  public:
    explicit Fact(Value fields) : fields_(std::move(fields)) {}

    /// Its kind, as in "materialised".
    std::string name() const { return fields_["fact"].text(); }
    /// The record that it is about.
    Id subject() const { return fields_["id"].text(); }
    std::int64_t tick() const { return fields_["tick"].whole(); }
    /// All its keys, with its number "n", its "cause" and its "tag".
    const Value &fields() const { return fields_; }

    template <class Kind> bool is() const { return name() == Kind::fact_name; }
    /// What it says, if it is of this kind from farfield::fact.
    template <class Kind> std::optional<Kind> get() const {
        std::optional<Kind> said;
        if (is<Kind>()) said.emplace().read(fields_);
        return said;
    }

  private:
    Value fields_;
};

/// How to make a world.
struct Options {
    /// In place of the scenario's.
    std::optional<std::uint64_t> seed;
    std::optional<Settings> settings;
    /// Keep every command, so that saves are recordings.
    bool record = false;
    /// Gives a scenario and the files that it names in place of the disk, or nothing if there is no such file.
    std::function<std::optional<std::string>(const std::string &path)> read_file;
};

/// Where a player is, for World::frame. `id` must outlive it.
inline FarfieldObserver observer(const Id &id, Point at) {
    FarfieldObserver it{};
    it.id = id.number(), it.name = id.name().c_str();
    it.at[0] = at.x, it.at[1] = at.y, it.at[2] = at.z;
    return it;
}
FarfieldObserver observer(Id &&id, Point at) = delete;

/// Where a physical force is, for World::frame. `token` is that of its spawn.
inline FarfieldReport report(const Id &id, std::int64_t token, Point at, std::optional<double> heading = {}) {
    FarfieldReport it{};
    it.id = id.number(), it.token = static_cast<std::uint32_t>(token), it.heading = heading.value_or(0);
    it.at[0] = at.x, it.at[1] = at.y, it.at[2] = at.z;
    it.flags = FARFIELD_REPORT_AT | FARFIELD_REPORT_TOKEN | (heading ? FARFIELD_REPORT_HEADING : 0);
    return it;
}

/// A world with the standard mechanics and the campaign's. It can be moved, but not while it advances.
class World {
  public:
    static Result<World> create(const Options &options = {}) { return make(options, farfield_world_new); }
    /// From a scenario file, with all its commands waiting.
    static Result<World> open(const std::string &path, const Options &options = {}) {
        return make(options, [&](auto... rest) { return farfield_world_open(path.c_str(), rest...); });
    }
    /// From TOML or JSON. Errors call it `name`, and its paths are relative to that.
    static Result<World> parse(std::string_view text, const Options &options = {}, const std::string &name = "scenario") {
        return make(options, [&](auto... rest) {
            return farfield_world_parse(name.c_str(), text.data(), text.size(), rest...);
        });
    }
    /// From a save, which has its own seed and settings.
    static Result<World> load(std::string_view save, const Options &options = {}) {
        auto *data = reinterpret_cast<const std::uint8_t *>(save.data());
        return make(options, [&](auto... rest) { return farfield_world_load(data, save.size(), rest...); });
    }
    /// A cheap snapshot that is a world of its own, with no handlers.
    Result<World> clone() const {
        FarfieldWorld *copy = nullptr;
        FarfieldResult code = farfield_world_clone(handle(), &copy);
        return detail::outcome(code, World(copy, files_));
    }

    /// For any call of the C API.
    FarfieldWorld *handle() const { return handle_.get(); }
    /// What is probably a mistake in its scenario.
    Result<std::string> warnings() const {
        return detail::bytes([&](auto *out) { return farfield_world_warnings(handle(), out); });
    }
    /// Its recording if it has one, and else its state.
    Result<std::string> save() const {
        return detail::bytes([&](auto *out) { return farfield_world_save(handle(), out); });
    }
    /// The same to a file, which is replaced whole or not at all.
    Result<> save(const std::string &path) const {
        Result<std::string> saved = save();
        if (!saved) return saved.error();
        return done(farfield_write_file(path.c_str(), reinterpret_cast<const std::uint8_t *>(saved->data()), saved->size()));
    }
    /// Keeps only so many ticks or bytes of its recording. 0 is no limit.
    Result<> keep_last(std::uint64_t ticks, std::uint64_t bytes = 0) {
        return done(farfield_world_keep_last(handle(), ticks, bytes));
    }
    /// Patches it from a scenario file, and gives what that adds and changes.
    Result<Value> revise(const std::string &path, bool dry_run = false) {
        std::uint32_t flags = dry_run ? FARFIELD_REVISE_DRY_RUN : 0;
        return detail::answer([&](auto *out) { return farfield_revise(handle(), path.c_str(), flags, out); });
    }

    /// Queues a command, and gives its tick. If the world refuses it then, that is a `rejected` fact.
    Result<std::uint64_t> submit(const Command &command) { return submit_all({command}); }
    /// Queues all of them or none.
    Result<std::uint64_t> submit_all(const std::vector<Command> &commands) {
        std::uint64_t tick = 0;
        return detail::outcome(farfield_submit(handle(), detail::json(commands).c_str(), &tick), tick);
    }
    /// Queues one frame's observers and reports.
    Result<> frame(const std::vector<FarfieldObserver> &observers, const std::vector<FarfieldReport> &reports = {}) {
        return done(farfield_frame(handle(), observers.data(), observers.size(), sizeof(FarfieldObserver), reports.data(),
                                   reports.size(), sizeof(FarfieldReport)));
    }

    /// Runs what is due up to a tick, for at most `budget` jobs. No budget changes a result.
    Result<FarfieldProgress> advance(std::uint64_t now, std::uint64_t budget = FARFIELD_UNLIMITED) {
        return run(farfield_advance, now, budget);
    }
    /// Advances to so many ticks after the horizon.
    Result<FarfieldProgress> advance_by(std::uint64_t ticks, std::uint64_t budget = FARFIELD_UNLIMITED) {
        return run(farfield_advance_by, ticks, budget);
    }
    /// Advances for about so many microseconds of real time.
    Result<FarfieldProgress> advance_within(std::uint64_t now, std::uint32_t microseconds) {
        return run(farfield_advance_within, now, microseconds);
    }
    /// Runs waiting commands while the game is paused.
    Result<FarfieldProgress> run_commands(std::uint64_t budget = FARFIELD_UNLIMITED) {
        return run(farfield_run_commands, budget);
    }
    /// Skips time to the first new fact of a kind, which sets FARFIELD_PROGRESS_FOUND, or else to `limit`.
    template <class Kind> Result<FarfieldProgress> skip_until(std::uint64_t limit, std::uint64_t budget = FARFIELD_UNLIMITED) {
        return run(farfield_skip_until, Kind::fact_name, limit, budget);
    }
    Result<FarfieldClock> clock() const {
        FarfieldClock time{};
        return detail::outcome(farfield_clock(handle(), &time, sizeof time), time);
    }

    /// Takes the oldest fact that has not been taken.
    std::optional<Fact> next_fact() {
        FarfieldFact fact;
        if (farfield_next_fact(handle(), &fact, sizeof fact) != FARFIELD_OK) return std::nullopt;
        return read(fact);
    }
    /// Has advancing call `handler(World &, const Fact &, const Kind &)` at the end of each such fact's tick. It may ask
    /// and submit, and must not throw.
    template <class Kind, class Handler> Result<> on(Handler handler) {
        if (!rules_) return done(farfield_on(nullptr, "", nullptr, nullptr));
        auto &handlers = rules_->handlers[Kind::fact_name];
        Result<> result = done(handlers.empty() ? farfield_on(handle(), Kind::fact_name, answer, rules_.get()) : FARFIELD_OK);
        auto kept = std::make_shared<Handler>(std::move(handler));
        if (result) handlers.push_back([kept](World &world, const Fact &fact) { (*kept)(world, fact, *fact.get<Kind>()); });
        return result;
    }
    /// Takes away the handlers of a kind.
    template <class Kind> Result<> off() {
        if (rules_) rules_->handlers.erase(Kind::fact_name);
        return done(farfield_on(handle(), Kind::fact_name, nullptr, nullptr));
    }

    /// Answers one of farfield::topic that has keys, or none.
    Result<Value> ask(const char *topic, const Table &keys = {}) const {
        return detail::answer([&](auto *out) { return farfield_ask(handle(), topic, keys.json().c_str(), out); });
    }
    /// Answers one about the whole world, or about a record.
    Result<Value> query(const char *topic) const { return ask(topic); }
    Result<Value> query(const char *topic, const Id &id) const { return ask(topic, Table().put("id", id)); }
    Result<FarfieldForce> force(const Id &id) const {
        FarfieldForce it{};
        return detail::outcome(farfield_force(handle(), id.number(), &it, sizeof it), it);
    }
    /// Fills a vector with the forces that one of FARFIELD_SELECT_* picks. It allocates only to grow.
    Result<> forces(std::vector<FarfieldForce> &into, std::uint32_t selection = FARFIELD_SELECT_PHYSICAL) const {
        FarfieldResult code = FARFIELD_ERROR_SHORT_BUFFER;
        for (std::size_t count = 0; code == FARFIELD_ERROR_SHORT_BUFFER; into.resize(count))
            code = farfield_forces(handle(), selection, into.data(), into.size(), sizeof(FarfieldForce), &count);
        return done(code);
    }
    /// The id that a number in a FarfieldForce stands for.
    Id id(FarfieldId number) const {
        char name[FARFIELD_NAME_SIZE];
        return farfield_name(handle(), number, name, sizeof name) == FARFIELD_OK ? Id(name) : Id(number);
    }
    /// What to spawn for a physical force that no fact has announced, as one that starts in standby.
    Result<fact::Materialised> as_materialised(const Id &id) const {
        Result<Value> fields = query(topic::as_materialised, id);
        if (!fields) return fields.error();
        fact::Materialised spawn;
        return spawn.read(fields.value()), spawn;
    }
    /// Of everything, in hex.
    Result<std::string> checksum() const { return hex(farfield_checksum); }
    /// Of all but observers, pins and presence.
    Result<std::string> world_checksum() const { return hex(farfield_world_checksum); }

  private:
    friend class Store;
    struct Free {
        void operator()(FarfieldWorld *world) const { farfield_world_free(world); }
    };
    struct Files {
        decltype(Options::read_file) read;
    };
    struct Rules {
        World *advancing = nullptr;
        std::map<std::string, std::vector<std::function<void(World &, const Fact &)>>> handlers;
    };

    World(FarfieldWorld *world, std::shared_ptr<Files> files) : files_(std::move(files)), handle_(world) {}

    static Result<> done(FarfieldResult code) { return detail::outcome(code, Done{}); }

    template <class Call> static Result<World> make(const Options &options, Call call) {
        std::string settings = options.settings ? options.settings->json() : "";
        auto files = std::make_shared<Files>(Files{options.read_file});
        FarfieldOptions plain{};
        plain.seed = options.seed.value_or(0), plain.settings = options.settings ? settings.c_str() : nullptr;
        plain.flags = (options.seed ? FARFIELD_OPTION_SEED : 0) | (options.record ? FARFIELD_OPTION_RECORD : 0);
        if (files->read) plain.read_file = serve, plain.read_context = files.get();
        FarfieldWorld *world = nullptr;
        FarfieldResult code = farfield_check_version(FARFIELD_API_VERSION);
        if (code == FARFIELD_OK) code = call(&plain, sizeof plain, &world);
        return detail::outcome(code, World(world, files));
    }

    static FarfieldResult serve(const char *path, void *files, const std::uint8_t **data, std::size_t *length) {
        thread_local std::optional<std::string> last;
        if (!(last = static_cast<Files *>(files)->read(path))) return FARFIELD_ERROR_NOT_FOUND;
        *data = reinterpret_cast<const std::uint8_t *>(last->data()), *length = last->size();
        return FARFIELD_OK;
    }

    static void answer(FarfieldWorld *, const FarfieldFact *heard, void *context) {
        Rules &rules = *static_cast<Rules *>(context);
        // A copy, since a handler may add or take away handlers.
        auto handlers = rules.handlers[heard->name];
        if (auto fact = rules.advancing->read(*heard))
            for (auto &handler : handlers) handler(*rules.advancing, *fact);
    }

    std::optional<Fact> read(const FarfieldFact &fact) const {
        Result<Value> fields = detail::answer([&](auto *out) { return farfield_fact_json(handle(), fact.number, out); });
        return fields ? std::optional<Fact>(fields.value()) : std::nullopt;
    }

    template <class Call, class... Arguments> Result<FarfieldProgress> run(Call call, Arguments... arguments) {
        FarfieldProgress progress{};
        if (rules_) rules_->advancing = this;
        return detail::outcome(call(handle(), arguments..., &progress, sizeof progress), progress);
    }

    template <class Call> Result<std::string> hex(Call call) const {
        char digits[FARFIELD_CHECKSUM_SIZE] = "";
        FarfieldResult code = call(handle(), digits, sizeof digits);
        return detail::outcome(code, std::string(digits));
    }

    std::shared_ptr<Files> files_;
    std::unique_ptr<Rules> rules_ = std::make_unique<Rules>();
    std::unique_ptr<FarfieldWorld, Free> handle_;
};

/// Slots in one file, with autosave, a journal of commands and archived history. Call `wait` before it is destroyed, to
/// hear of a last autosave that fails.
class Store {
  public:
    /// Opens one, or makes it.
    static Result<Store> open(const std::string &path) {
        FarfieldStore *store = nullptr;
        FarfieldResult code = farfield_store_open(path.c_str(), &store);
        return detail::outcome(code, Store(store));
    }

    FarfieldStore *handle() const { return handle_.get(); }
    /// Adds a generation to a slot, and returns once it is on disk.
    Result<> commit(const std::string &slot, const World &world) {
        return World::done(farfield_store_commit(handle(), slot.c_str(), world.handle()));
    }
    /// The same on another thread. Its value is false, and nothing is done, while the last is being written.
    Result<bool> autosave(const std::string &slot, const World &world) {
        std::uint32_t began = 0;
        FarfieldResult code = farfield_store_autosave(handle(), slot.c_str(), world.handle(), &began);
        return detail::outcome(code, began != 0);
    }
    Result<> wait() { return World::done(farfield_store_wait(handle())); }
    /// Queues commands once they are in the slot's journal on disk.
    Result<> submit(const std::string &slot, World &world, const std::vector<Command> &commands) {
        return World::done(farfield_store_submit(handle(), slot.c_str(), world.handle(), detail::json(commands).c_str()));
    }
    /// The latest whole generation, run on through the journal. `damage` gets what was passed over, if anything was.
    Result<World> load(const std::string &slot, std::string &damage, const Options &options = {}) {
        return World::make(options, [&](auto... rest) {
            FarfieldBuffer warning{};
            FarfieldResult code = farfield_store_load(handle(), slot.c_str(), rest..., &warning);
            damage.assign(warning.data, warning.data + warning.length);
            return farfield_buffer_free(&warning), code;
        });
    }
    /// The same as one save.
    Result<std::string> export_save(const std::string &slot) {
        return detail::bytes([&](auto *out) { return farfield_store_export(handle(), slot.c_str(), out); });
    }
    /// The slots and their generations.
    Result<Value> list() {
        return detail::answer([&](auto *out) { return farfield_store_slots(handle(), out); });
    }
    /// A slot's facts between two ticks, archived ones included. Each item makes a Fact.
    Result<Value> history(const std::string &slot, const World &world, std::uint64_t first, std::uint64_t last) {
        return detail::answer([&](auto *out) {
            return farfield_store_history(handle(), slot.c_str(), world.handle(), first, last, out);
        });
    }
    /// Sets how many generations of a slot each commit leaves. 0 is all.
    Result<> keep(std::uint32_t generations) { return World::done(farfield_store_keep(handle(), generations)); }
    /// Drops a slot's archived facts from before a tick.
    Result<> prune_history(const std::string &slot, std::uint64_t before) {
        return World::done(farfield_store_prune_history(handle(), slot.c_str(), before));
    }
    Result<> remove(const std::string &slot) { return World::done(farfield_store_remove(handle(), slot.c_str())); }

  private:
    struct Close {
        void operator()(FarfieldStore *store) const { (void)farfield_store_close(store); }
    };
    explicit Store(FarfieldStore *store) : handle_(store) {}
    std::unique_ptr<FarfieldStore, Close> handle_;
};

} // namespace farfield
