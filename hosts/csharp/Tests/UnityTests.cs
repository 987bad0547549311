using System;
using System.Linq;
using Farfield;
using Farfield.Unity;
using UnityEngine;
using static Runner;

static class UnityTests
{
    static FarfieldWorld world = null!;
    static FarfieldObserver player = null!;

    /// <summary>The player stands at the start of a road, along which three scouts walk east at 2 m/s.</summary>
    static void Valley()
    {
        GameObject.Scene.ToList().ForEach(MonoBehaviour.Destroy);
        Debug.Warnings.Clear();
        world = new GameObject().AddComponent<FarfieldWorld>();
        world.gameObject.AddComponent<FarfieldSpawner>().Default = new GameObject().AddComponent<FarfieldForce>();
        player = new GameObject().AddComponent<FarfieldObserver>();
        var scouts = new Specs.Force { Id = "scouts", Kind = "patrol", Strength = 3, At = (0, 0), To = (5000, 0), Speed = 2 };
        world.World.Submit(new Commands.Set { Settings = new() { Dwell = "1s", ReviewEvery = "500ms" } }, new Commands.Define { Force = new[] { scouts } });
    }

    static void Play(double seconds)
    {
        for (int frame = 0; frame < seconds * 8; frame++) GameObject.Send(world, "Update");
    }

    static string Stage() => string.Join(" ", GameObject.Scene.SelectMany(it => it.components).OfType<FarfieldForce>()
        .Where(it => it.Agents > 0).Select(it => $"{it.name}:{it.Agents}"));

    public static void TheWorldMovesAForceUntilTheGameDoes()
    {
        Valley();
        Play(10);
        FarfieldForce scouts = world.ForceOf("scouts")!;
        Same((Stage(), scouts.Kind, scouts.transform.position.x, scouts.transform.eulerAngles.y), ("scouts:3", "patrol", 20f, 90f));
        (scouts.HostDriven, scouts.transform.position) = (true, new Vector3(40, 0, 7));
        int changes = 0;
        scouts.AgentsChanged += () => changes++;
        scouts.RouteChanged += () => changes += 10;
        scouts.ReportCasualties(1);
        world.World.Submit(new Commands.Order { Id = "scouts", To = (0, 900) });
        Play(5);
        Same((Stage(), world.World.Force("scouts").At, changes, scouts.Route.Last()), ("scouts:2", new Point(40, 0, 7), 11, new Point(0, 0, 900)));
    }

    public static void AForceStaysWhileItFightsAndGoesWithItsObserver()
    {
        Valley();
        Play(2);
        world.ForceOf("scouts")!.InCombat = true;
        MonoBehaviour.Destroy(player.gameObject);
        Play(5);
        Same((Stage(), world.World.Query(Topics.Observers).Count), ("scouts:3", 0));
        world.ForceOf("scouts")!.InCombat = false;
        Play(2);
        Same(Stage(), "");
    }

    public static void ADestroyedForceAndALoadedWorldAreSpawnedAfresh()
    {
        Valley();
        Play(2);
        MonoBehaviour.Destroy(world.ForceOf("scouts")!.gameObject);
        Play(3);
        Same((Stage(), world.World.Force("scouts").Token), ("scouts:3", 2L));
        byte[] save = world.World.Save();
        world.FactRecorded += fact =>
        {
            if (fact.Is<Facts.Casualties>()) world.Load(save);
        };
        world.ForceOf("scouts")!.ReportCasualties(2);
        Play(3);
        Same((Stage(), world.World.Force("scouts").Token, Debug.Warnings.Count), ("scouts:3", 3L, 0));
    }

    public static void AnObserverThatIsNowhereHoldsUpNobodyElse()
    {
        Valley();
        new GameObject().AddComponent<FarfieldObserver>().transform.position.y = float.NaN;
        Fails<FarfieldException>(() => Play(1), "");
        Same((Stage(), world.World.Clock.Now), ("scouts:3", 125L));
    }

    public static void ALoadInAPausedGameSpawnsAfreshAndADestroyedWorldCannotBeSaved()
    {
        Valley();
        Play(2);
        world.TimeScale = 0;
        world.Load(world.World.Save());
        Play(10);
        Same((Stage(), world.World.Clock.Now < 2010), ("scouts:3", true));
        MonoBehaviour.Destroy(world.gameObject);
        Fails<ObjectDisposedException>(() => world.World.Save(), "");
    }

    public static void AListenerThatThrowsLeavesOneSpawnAndAMisspeltClassIsToldOnce()
    {
        Valley();
        world.gameObject.components.OfType<FarfieldSpawner>().Single().Spawned += _ => throw new InvalidOperationException("oops");
        Fails<InvalidOperationException>(() => Play(1), "oops");
        new GameObject().AddComponent<FarfieldObserver>().Class = "snipr";
        Play(10);
        Same((Stage(), Debug.Warnings.Count), ("scouts:3", 1));
    }

    public static void AFlagOutlivesABadPositionAndAForceThatIsGoneIsNotSpawned()
    {
        Valley();
        Play(2);
        FarfieldForce scouts = world.ForceOf("scouts")!;
        (scouts.HostDriven, scouts.InCombat, scouts.transform.position.y) = (true, true, float.NaN);
        Fails<FarfieldException>(() => Play(1), "");
        (scouts.transform.position.y, player.transform.position.x) = (0, -9000);
        world.World.On<Facts.Materialised>((fact, _) => world.World.Submit(new Commands.Remove { Id = fact.Subject }));
        world.World.Submit(new Commands.Define { Force = new[] { new Specs.Force { Id = "a", Kind = "garrison", Strength = 1, At = (-9000, 0) } } });
        world.TimeScale = 9;
        Play(2);
        Same(Stage(), "scouts:3");
    }

    public static void AScenarioStartsItAndForcesInStandbyAreSpawned()
    {
        Valley();
        MonoBehaviour.Destroy(player.gameObject);
        world.Use(World.Open(Fixture("standby.toml")));
        Play(0.125);
        Same(world.World.PhysicalForces().ToArray().Any(it => it.Token == 0 && world.ForceOf(it.Id) != null), true);
        Same(Stage().Split(' ').Length, world.World.PhysicalForces().Length);

        world = new GameObject().AddComponent<FarfieldWorld>();
        world.Scenario = "living-island.toml";
        Play(1);
        Same(world.World.Forces().Length, 190);
    }
}
