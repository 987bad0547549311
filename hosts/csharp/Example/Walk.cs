// A player walks past a patrol, shoots one of its men, and saves.
using System;
using Farfield;

using var world = World.Create(new() { Seed = 42, Settings = new() { AgentBudget = 60 }, Record = true });
var beat = new Specs.Route { Id = "beat", Points = new Position[] { (0, 0), (400, 0), (400, 300) }, Loop = true };
var guards = new Specs.Force { Id = "guards", Kind = "patrol", Strength = 4, Route = "beat" };
world.Submit(new Commands.Define { Route = new[] { beat }, Force = new[] { guards } });

var players = new[] { new Observer("player", (0, 0)) };
for (int frame = 0; frame < 4000; frame++)
{
    players[0].At = (frame - 1500, 0);
    world.Frame(players);
    world.Advance(frame * 100, budget: 200);
    while (world.NextFact(out Fact fact))
    {
        if (fact.Is(out Facts.Materialised spawn))
        {
            Console.WriteLine($"spawn {spawn.Strength} of {fact.Subject}");
            world.Casualties(fact.Subject, 1);
        }
        else if (fact.Is(out Facts.Dematerialised gone))
        {
            Console.WriteLine($"despawn {gone.Strength}");
        }
    }
}

world.Save("walk.farfield");
Console.WriteLine(world.Checksum());
