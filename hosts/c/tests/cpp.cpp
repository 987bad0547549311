// The C++ header. Its one argument is the folder of fixtures.

// Macros that Windows and Unreal define before a game includes anything of ours.
#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <vector>
#define check(condition) no
#define verify(condition) no
#define min(a, b) no
#define max(a, b) no
#define near
#define far
#include <farfield.hpp>

using namespace farfield;
using namespace std::chrono_literals;

static int failed = 0;
static std::string fixtures;
#define EXPECT(...) ((__VA_ARGS__) ? void() : void((failed++, std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__))))

static std::string contents(const std::string &path) {
    std::stringstream all;
    all << std::ifstream(path, std::ios::binary).rdbuf();
    return all.str();
}

template <class T> static bool says(const Result<T> &result, FarfieldResult code, const char *words) {
    return !result && result.error().code == code && result.error().message.find(words) != std::string::npos;
}

static void the_game_of_every_host() {
    World opened = World::open(fixtures + "/living-island.toml").value();
    opened.on<fact::RoadClosed>([](World &world, const Fact &, const fact::RoadClosed &closed) {
        EXPECT(closed.radius_m == 30 && says(world.advance(1), FARFIELD_ERROR_INVALID, "handler"));
        world.submit(command::Order().id("west-supply-1").to("quarry")).value();
    }).value();
    World world = std::move(opened);
    EXPECT(says(opened.advance(0), FARFIELD_ERROR_NULL, "world"));
    std::optional<std::pair<Id, std::int64_t>> driven;
    const Id player = "player";
    for (int step = 0; step < 600; step++) {
        double x = 2000 + 10 * step;
        std::vector<FarfieldReport> reports;
        if (driven) reports.push_back(report(driven->first, driven->second, {x, 0, 5020}));
        world.frame({observer(player, {x, 0, 5000})}, reports).value();
        if (step == 300) world.submit(command::Casualties().id(driven->first).count(1)).value();
        world.advance(500 * step).value();
        while (auto news = world.next_fact()) {
            bool is_gone = news->is<fact::Dematerialised>() || news->is<fact::Eliminated>();
            if (auto spawn = news->get<fact::Materialised>()) driven.emplace(news->subject(), spawn->token);
            else if (is_gone && driven && driven->first == news->subject()) driven.reset();
        }
    }
    std::string golden = contents(fixtures + "/hosts/game.farfield");
    EXPECT(world.save().value() == golden);
    World loaded = World::load(golden).value();
    EXPECT(loaded.checksum().value() + '\n' + loaded.world_checksum().value() + '\n' == contents(fixtures + "/hosts/game.txt"));
}

static World camp() {
    World world = World::create().value();
    auto steps = std::vector<Step>{Step().to({140, 0}), Step().wait(90s), Step().return_(true)};
    auto scouts = spec::Force().id("sc\"outs é").kind("patrol").at({0, 0}).steps(steps).repeat(2).label("tour");
    scouts.units({{"rifleman", 3}}).members({"ann", "bo"}).data("a\tb");
    world.submit(command::Define().unit({spec::Unit().id("rifleman")}).force({scouts})).value();
    return world;
}

static void commands_and_facts_are_typed() {
    World world = camp();
    world.submit(command::Pin().id("sc\"outs é").owner("quest").tag(UINT64_MAX)).value();
    EXPECT(world.skip_until<fact::PlanDone>(3600000).value().flags & FARFIELD_PROGRESS_FOUND);
    // Twice 100 s out, 90 s of waiting and 100 s back.
    EXPECT(world.clock().value().now == 580000);
    int seen = 0;
    while (auto news = world.next_fact()) {
        if (auto spawn = news->get<fact::Materialised>()) {
            EXPECT(spawn->units == std::map<std::string, std::int64_t>{{"rifleman", 3}} && spawn->members.size() == 2);
            EXPECT(spawn->data == "a\tb" && !spawn->carrier && spawn->duty == Duty::MoveTo);
            EXPECT(spawn->remaining_route.back().x == 140 && news->subject().name() == "sc\"outs é");
            seen++;
        }
        if (news->is<fact::Pinned>()) seen += news->fields()["tag"].text() == "18446744073709551615";
        if (auto done = news->get<fact::PlanDone>()) seen += done->label == "tour";
    }
    EXPECT(seen == 3);

    std::vector<FarfieldForce> forces;
    world.forces(forces).value();
    EXPECT(forces.size() == 1 && world.id(forces[0].id).name() == "sc\"outs é");
    EXPECT(world.as_materialised(forces[0].id).value().strength == 3);
    const auto found = world.ask(topic::near_, Table().put("at", Point{}).put("radius_m", 5));
    EXPECT(found->as<std::vector<Id>>() == std::vector<Id>{"sc\"outs é"});
    for (Value force : world.query(topic::forces).value()) seen += force["strength"].whole();
    EXPECT(seen == 6);
    EXPECT(world.query(topic::members, forces[0].id).value()["unnamed"].whole() == 1);
    EXPECT(world.query(topic::status).value()["no such key"].at(3).is_null());
}

static void mistakes_are_named() {
    World world = camp();
    EXPECT(says(world.submit(command::Place().id("x").at({0.0 / 0.0, 0})), FARFIELD_ERROR_INVALID, "nan"));
    EXPECT(says(world.submit(command::Casualties().id("x").count(-1)), FARFIELD_ERROR_INVALID, "count"));
    EXPECT(says(world.query(topic::force, "nobody"), FARFIELD_ERROR_NOT_FOUND, "nobody"));
    EXPECT(says(World::load("not a save"), FARFIELD_ERROR_DAMAGED, ""));
    EXPECT(says(world.save("no/such/folder/file"), FARFIELD_ERROR_IO, "no/such"));
}

static void files_come_from_the_game() {
    Options options;
    options.read_file = [](const std::string &path) -> std::optional<std::string> {
        if (path == "pak/mod/camp.toml") return "packs = ['../base.toml']";
        if (path == "pak/base.toml") return "force = [{ id = 'gate', kind = 'garrison', strength = 6, at = [0, 0] }]";
        if (path == "pak/patch.toml") return "kind = [{ id = 'ox', speed = 1 }]";
        return std::nullopt;
    };
    World copy = World::open("pak/mod/camp.toml", options).value().clone().value();
    copy.advance(0).value();
    EXPECT(copy.force("gate").value().strength == 6 && copy.revise("pak/patch.toml").value().size() == 1);
    EXPECT(says(copy.revise("pak/other.toml"), FARFIELD_ERROR_INVALID, "no such file"));
}

static void the_store_keeps_a_journal() {
    World world = camp();
    world.advance(0).value();
    {
        Store store = Store::open("cpp.store").value();
        EXPECT(store.autosave("one", world).value() && store.wait());
        store.submit("one", world, {command::Reinforce().id("sc\"outs é").units({{"rifleman", 2}})}).value();
    }
    Store store = Store::open("cpp.store").value();
    std::string damage = "?";
    World loaded = store.load("one", damage).value();
    loaded.run_commands().value();
    EXPECT(damage.empty() && loaded.force("sc\"outs é").value().strength == 5);
    EXPECT(Fact(store.history("one", loaded, 0, 0).value().at(0)).is<fact::Defined>());
    EXPECT(store.prune_history("one", 1) && !store.prune_history("none", 1));
    EXPECT(store.keep(1) && store.commit("two", loaded) && store.export_save("two") && store.remove("one"));
    EXPECT(store.list().value().at(0)["slot"].text() == "two");
}

int main(int, char **arguments) {
    fixtures = arguments[1];
    the_game_of_every_host();
    commands_and_facts_are_typed();
    mistakes_are_named();
    files_come_from_the_game();
    the_store_keeps_a_journal();
    std::printf("%d failed\n", failed);
    return failed;
}
