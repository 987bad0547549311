using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Farfield;
using static Runner;

static class WorldTests
{
    const string Scouts = "sc\"öuts";

    /// <summary>Three riflemen, who go 140 m in 100 s.</summary>
    static World Camp(WorldOptions? options = null)
    {
        var steps = new[] { new Step { To = (140, 0.0) }, new Step { Wait = TimeSpan.FromSeconds(90) }, new Step { Return = true } };
        var scouts = new Specs.Force { Id = Scouts, Kind = "patrol", At = (0, 0), Steps = steps, Repeat = 2, Label = "tour", Speed = 1.4 };
        (scouts.Units, scouts.Members, scouts.Data) = (new() { ["rifleman"] = 3 }, new Id[] { "ann", "bo" }, "a\tb");
        var world = World.Create(options);
        world.Submit(new Commands.Define { Unit = new[] { new Specs.Unit { Id = "rifleman" } }, Force = new[] { scouts } });
        return world;
    }

    static List<Fact> Drain(World world)
    {
        var facts = new List<Fact>();
        while (world.NextFact(out Fact fact)) facts.Add(fact);
        return facts;
    }

    public static void TheGameOfEveryHostGivesItsGoldenSaveAndThatOpens()
    {
        using var world = World.Open(Fixture("living-island.toml"));
        world.On<Facts.RoadClosed>((_, _) => world.Submit(new Commands.Order { Id = "west-supply-1", To = "quarry" }));
        (Id Id, long Token)? driven = null;
        for (int step = 0; step < 600; step++)
        {
            int x = 2000 + 10 * step;
            var reports = driven is var (id, token) ? new[] { new Report(id, token, (x, 5020)) } : null;
            world.Frame(new[] { new Observer("player", (x, 0, 5000)) }, reports);
            if (step == 300) world.Submit(new Commands.Casualties { Id = driven!.Value.Id, Count = 1 });
            world.Advance(500 * step);
            foreach (Fact fact in Drain(world))
            {
                if (fact.Is(out Facts.Materialised spawn)) driven = (fact.Subject, spawn.Token);
                else if ((fact.Is<Facts.Dematerialised>() || fact.Is<Facts.Eliminated>()) && fact.Subject == driven?.Id) driven = null;
            }
        }
        byte[] golden = File.ReadAllBytes(Fixture("hosts/game.farfield"));
        Same(world.Save().SequenceEqual(golden), true);
        using var loaded = World.Load(golden);
        Same($"{loaded.Checksum()}\n{loaded.WorldChecksum()}\n", File.ReadAllText(Fixture("hosts/game.txt")));
    }

    public static void CommandsAndFactsAreTyped()
    {
        using var world = Camp();
        world.Submit(new Commands.Pin { Id = Scouts, Owner = "quest", Tag = ulong.MaxValue });
        // Twice 100 s out, 90 s of waiting and 100 s back.
        Same((world.SkipUntil<Facts.PlanDone>(3_600_000).Found, world.Clock.Now, world.Clock.Until), (true, 580_000L, (long?)null));
        List<Fact> facts = Drain(world);
        Fact first = facts.Single(it => it.Is<Facts.Materialised>());
        first.Is(out Facts.Materialised spawn);
        Same((first.Subject.ToString(), spawn.Duty, spawn.Data, spawn.Carrier), (Scouts, Duty.MoveTo, "a\tb", (Id?)null));
        Same((spawn.Units["rifleman"], spawn.Units["tank"], spawn.Units.Single().Key.ToString()), (3L, 0L, "rifleman"));
        Same((spawn.RemainingRoute[^1], spawn.Members.Contains("bo")), (new Point(140, 0, 0), true));
        Same(facts.Single(it => it.Is<Facts.Pinned>()).Tag, ulong.MaxValue);
        Same(facts.Select(it => it.Is(out Facts.PlanDone done) ? done.Label : null).Single(it => it != null), "tour");

        Fact kept = first.Keep();
        world.Submit(new Commands.Order { Id = Scouts, Duty = Duty.Search, To = (1.5, 2.5) });
        world.AdvanceWithin(580_001, TimeSpan.FromSeconds(60));
        Fails<InvalidOperationException>(() => _ = spawn.Strength, "Keep");
        Same((kept.Is(out spawn), spawn.Strength, world.Force(Scouts).Duty), (true, 3L, Duty.Search));
    }

    public static void QuestionsAreAnswered()
    {
        using var world = Camp();
        world.Advance(50_000);
        Same((world.PhysicalForces().Length, world.Forces()[0].At, world.Forces()[0].Id.ToString()), (0, new Point(70, 0, 0), Scouts));
        Same((world.ForcesNear((70, 3), 5).Single(), world.ForcesNear((0, 0), 5).Length), ((Id)Scouts, 0));
        Same((world.Query(Topics.Members, Scouts)["unnamed"].Whole, world.AsMaterialised(Scouts).Strength), (1L, 3L));
        Same(world.Ask(Topics.PositionAt, new Table { ["id"] = Scouts, ["time"] = "100s" }).ToString(), "[140,0,0]");
        Same(world.Query(Topics.Status)["no such key"][3].IsNull, true);
    }

    public static void AFrameIsTheSameAsItsCommands()
    {
        using World framed = Camp(), written = Camp();
        var eye = new Observer("eye", (1, 2, 3)) { Velocity = (4, 0, 5), Class = "pilot", Location = "default" };
        var seen = new Table { ["id"] = "eye", ["at"] = (1, 2, 3), ["velocity"] = (4, 0, 5), ["class"] = "pilot", ["location"] = "default" };
        var reports = new (Report, Table)[]
        {
            (new Report { Id = Scouts }, new Table()),
            (new Report(Scouts, 1, (9, 8), 45) { InCombat = true, HasPlayer = false }, new Table { ["at"] = (9, 8), ["heading"] = 45, ["in_combat"] = true }),
            (new Report { Id = Scouts, Arrived = true, InCombat = false, HasPlayer = true }, new Table { ["arrived"] = true, ["in_combat"] = false, ["has_player"] = true }),
        };
        foreach (World world in new[] { framed, written }) world.Submit(new Commands.Define { Class = new[] { new Specs.Class { Id = "pilot" } } });
        foreach (var (report, keys) in reports)
        {
            keys["id"] = Scouts;
            framed.Frame(new[] { eye }, new[] { report });
            written.Submit(new Command("frame") { ["observers"] = new[] { seen }, ["reports"] = new[] { keys } });
            Same(framed.AdvanceBy(10_000).Jobs, written.AdvanceBy(10_000).Jobs);
            Same(framed.Checksum(), written.Checksum());
        }
        Same((framed.Force(Scouts).IsDriven, framed.Force(Scouts).Heading), (true, 45.0));
    }

    public static void AFrameMakesNoGarbageEvenWithFacts()
    {
        using var world = World.Open(Fixture("living-island.toml"), new() { Record = true });
        var (eyes, reports) = (new[] { new Observer("player", (0, 0)) }, new Report[100]);
        long before = 0, points = 0, heard = 0;
        world.On<Facts.Dematerialised>((_, gone) => heard += gone.Reason == DormancyReason.Left ? 1 : 0);
        for (int step = 0; step < 2400; step++)
        {
            if (step == 1200) (before, points, heard) = (GC.GetAllocatedBytesForCurrentThread(), 0, 0);
            eyes[0].At = (2000 + 10 * Math.Abs(step % 1200 - 600), 5000);
            int count = 0;
            foreach (Force force in world.PhysicalForces()) reports[count++] = new Report(force.Id, force.Token, force.At);
            world.Frame(eyes, reports.AsSpan(0, step == 0 ? reports.Length : count));
            world.AdvanceBy(500);
            if (step == 0) _ = world.Forces();
            while (world.NextFact(out Fact fact))
            {
                if (!fact.Is(out Facts.Materialised spawn)) continue;
                foreach (Point point in spawn.RemainingRoute) points += point.X > 0 ? 1 : 0;
                foreach (var (_, units) in spawn.Units) points += units;
                if (spawn.Strength > 3) world.Casualties(fact.Subject, 1);
            }
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Same((garbage, points > 0, heard > 0), (0L, true, true));
    }

    public static void AHandlersExceptionComesAfterTheAdvance()
    {
        using var world = Camp();
        world.On<Facts.PlanDone>((_, _) => world.AdvanceBy(1));
        world.On<Facts.PlanDone>((fact, _) => world.Casualties(fact.Subject, 1));
        Fails<FarfieldException>(() => world.Advance(600_000), "cannot advance");
        Same(world.Force(Scouts).Strength, 2);
        world.Off<Facts.PlanDone>();
        world.Submit(new Commands.Order { Id = Scouts, Steps = new[] { new Step { Wait = "1s" } } });
        world.Advance(700_000);
    }

    public static void MistakesAreNamedAndChangeNothing()
    {
        var world = Camp();
        string before = world.Checksum();
        Fails<FarfieldException>(() => world.Submit(new Commands.Place { Id = 1, At = (double.NaN, 0) }), "NaN");
        Fails<FarfieldException>(() => world.Submit(new Commands.Restage(), new Commands.Casualties { Id = 1, Count = -1 }), "count");
        Fails<FarfieldException>(() => world.Advance(-1), "-1");
        Fails<FarfieldException>(() => world.Force("nobody"), "nobody");
        Fails<FarfieldException>(() => world.Query("fihgts"), "fights");
        Fails<FarfieldException>(() => World.Load(world.Save().AsSpan(0, 99)), "");
        Fails<FarfieldException>(() => _ = new Id(new string('x', 1 << 22)), "256");
        Same(world.Checksum(), before);
        world.Dispose();
        Fails<ObjectDisposedException>(() => world.Advance(0), "");
    }

    public static void FilesComeFromTheGame()
    {
        var files = new Dictionary<string, string>
        {
            ["res://mod/camp.toml"] = "packs = ['../base.toml']\ncommand = [{ time = '1s', do = 'remove', id = 'x' }]",
            ["res://base.toml"] = "force = [{ id = 'gate', kind = 'garrison', strength = 6, at = [0, 0] }]",
            ["res://patch.toml"] = "kind = [{ id = 'ox', speed = 1 }]",
        };
        using var world = World.Open("res://mod/camp.toml", new() { ReadFile = path => Encoding.UTF8.GetBytes(files[path]) });
        using var copy = world.Clone();
        copy.Advance(0);
        Same((copy.Force("gate").Strength, copy.Revise("res://patch.toml").Count, world.Warnings.Contains("rejected")), (6L, 1, true));
        Fails<KeyNotFoundException>(() => copy.Revise("other.toml"), "");
    }

    public static void TheStoreKeepsAJournal()
    {
        string path = Path.Combine(Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), Path.GetRandomFileName())).FullName, "é.store");
        using var world = Camp(new() { Record = true });
        world.KeepLast(60_000);
        world.Advance(0);
        using (var first = new Store(path))
        {
            Same(first.Autosave("one", world), true);
            first.Submit("one", world, new Commands.Reinforce { Id = Scouts, Units = new() { ["rifleman"] = 2 } });
        }
        using (var store = new Store(path))
        {
            using var loaded = store.Load("one", out string? damage);
            loaded.RunCommands();
            Same((damage, loaded.Force(Scouts).Strength, store.History("one", loaded, 0, 0)[0].Keep().Kind), (null, 5L, "defined"));
            store.PruneHistory("one", 1);
            Fails<FarfieldException>(() => store.PruneHistory("none", 1), "none");
            store.Keep(1);
            store.Commit("two", loaded);
            store.Remove("one");
            Same((store.Slots().Single()["slot"].Text, World.Load(store.Export("two")).Checksum()), ("two", loaded.Checksum()));
            Fails<FarfieldException>(() => store.Load("one", out _), "one");
        }
        Directory.Delete(Path.GetDirectoryName(path)!, true);
    }
}
