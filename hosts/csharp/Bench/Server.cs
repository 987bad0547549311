// A server's frame, which fixtures/hosts/README.md describes. Its one argument is the scenario.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using Farfield;

using var world = World.Open(args[0], new() { Record = true });
var (players, reports) = (new Observer[20], new Report[2000]);
var (driven, best) = (new List<(Id Id, long Token, Point At)>(), double.MaxValue);
for (int turn = 0; turn < 11; turn++)
{
    var watch = Stopwatch.StartNew();
    for (int frame = turn * 2000; frame < (turn + 1) * 2000; frame++)
    {
        double moved = Math.Abs(frame % 2000 - 1000) / 25.0;
        for (int id = 0; id < 20; id++) players[id] = new Observer(id, (1000 * (id % 5) + 1000 + moved, 1200 * (id / 5) + 1200));
        int count = 0;
        foreach (var (id, token, at) in driven) reports[count++] = new Report(id, token, (at.X + moved, at.Y, at.Z), moved);
        world.Frame(players, reports.AsSpan(0, count));
        world.Advance(frame * 1000L / 30);
        while (world.NextFact(out Fact fact))
        {
            Id id = fact.Subject;
            if (fact.Is(out Facts.Materialised spawn)) driven.Add((id, spawn.Token, spawn.At));
            else if (fact.Is<Facts.Dematerialised>()) driven.RemoveAll(it => it.Id == id);
        }
    }
    if (turn > 0) best = Math.Min(best, watch.Elapsed.TotalMilliseconds / 2);
}
Console.WriteLine(FormattableString.Invariant($"{best:F1} {driven.Count} {world.Checksum()}"));
