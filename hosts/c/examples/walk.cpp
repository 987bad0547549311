// A player walks past a patrol, shoots one of its men, and saves.
#include <farfield.hpp>
#include <iostream>

using namespace farfield;

int main() {
    Options options;
    options.seed = 42;
    options.settings = Settings().agent_budget(60);
    options.record = true;
    World world = World::create(options).value();

    auto beat = spec::Route().id("beat").points({{0, 0}, {400, 0}, {400, 300}}).loop(true);
    auto guards = spec::Force().id("guards").kind("patrol").strength(4).route("beat");
    if (auto queued = world.submit(command::Define().route({beat}).force({guards})); !queued) {
        std::cerr << queued.error().message << '\n';
        return 1;
    }

    const Id player = "player";
    for (int frame = 0; frame < 4000; frame++) {
        world.frame({observer(player, {frame - 1500.0, 0, 0})}).value();
        world.advance(frame * 100, 200).value();
        while (auto news = world.next_fact()) {
            if (auto spawn = news->get<fact::Materialised>()) {
                std::cout << "spawn " << spawn->strength << " of " << news->subject().name() << '\n';
                world.submit(command::Casualties().id(news->subject()).count(1)).value();
            } else if (auto gone = news->get<fact::Dematerialised>()) {
                std::cout << "despawn " << gone->strength << '\n';
            }
        }
    }

    world.save("walk.farfield").value();
    std::cout << world.checksum().value() << '\n';
}
