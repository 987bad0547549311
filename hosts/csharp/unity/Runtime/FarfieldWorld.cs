#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Farfield.Unity
{
    /// <summary>A simulated world, which advances in each frame. A <see cref="FarfieldSpawner"/> beside it gives forces their agents.</summary>
    public class FarfieldWorld : FarfieldBehaviour
    {
        /// <summary>A scenario file under StreamingAssets, or nothing for an empty world.</summary>
        public string Scenario = "";
        /// <summary>At 0, it is the scenario's.</summary>
        public ulong Seed;
        /// <summary>Keeps every command, so that saves are recordings.</summary>
        public bool Record;
        /// <summary>The most jobs in one frame, or 0 for any number. It decides when things run, never what happens.</summary>
        public int Budget = 200;
        /// <summary>Seconds of the world for each second of the game.</summary>
        public float TimeScale = 1;

        Stage? stage;
        bool hasTried, isDestroyed;
        readonly HashSet<string> warned = new HashSet<string>();
        Observer[] observers = new Observer[4];

        /// <summary>A world has been started or loaded. Add handlers here.</summary>
        public event Action<World>? Started;

        /// <summary>Any fact.</summary>
        public event Action<Fact>? FactRecorded;

        /// <summary>The world, which starts when it is first needed. Once this is destroyed it throws, so save in <c>OnApplicationQuit</c>.</summary>
        public World World => (stage ?? Begin()).World;

        /// <summary>The agents of a physical force, or null.</summary>
        public FarfieldForce? ForceOf(Id id) => stage?.ActorOf(id) as FarfieldForce;

        /// <summary>Goes on from a save. Forces are despawned, and the next frame spawns afresh. If it throws, nothing has changed.</summary>
        public void Load(byte[] save) => Use(World.Load(save, new WorldOptions { Record = Record }));

        /// <summary>Goes on with a world that you have made, as from a store, and disposes of the last.</summary>
        public void Use(World world)
        {
            if (isDestroyed) throw new ObjectDisposedException(nameof(FarfieldWorld));
            var next = new Stage(world, (id, spawn) => Spawn(world, id, spawn));
            next.FactRecorded += Pass;
            PutAway();
            stage = next;
            Started?.Invoke(world);
        }

        /// <summary>Runs one frame.</summary>
        protected virtual void Update()
        {
            // A start that has failed is not tried again in every frame.
            if (stage == null && hasTried) return;
            Stage running = stage ?? Begin();
            if (observers.Length < FarfieldObserver.All.Count) observers = new Observer[2 * FarfieldObserver.All.Count];
            int count = 0;
            foreach (FarfieldObserver observer in FarfieldObserver.All)
            {
                if (!Exists(observer.World) || ReferenceEquals(observer.World, this)) observers[count++] = observer.Now();
            }
            running.Update(FrameSeconds * TimeScale, observers.AsSpan(0, count), Budget > 0 ? Budget : World.Unlimited);
        }

        /// <summary>Despawns its forces, and frees the world.</summary>
        protected virtual void OnDestroy()
        {
            isDestroyed = true;
            PutAway();
        }

        void PutAway()
        {
            Stage? old = stage;
            (stage, hasTried) = (null, true);
            old?.Clear();
            old?.World.Dispose();
        }

        Stage Begin()
        {
            if (isDestroyed) throw new ObjectDisposedException(nameof(FarfieldWorld));
            hasTried = true;
            var options = new WorldOptions { Seed = Seed == 0 ? (ulong?)null : Seed, Record = Record };
            World world = Scenario.Length == 0 ? World.Create(options) : World.Open(Path.Combine(AssetsFolder, Scenario), options);
            if (world.Warnings.Length > 0) Warn(world.Warnings);
            Use(world);
            return stage!;
        }

        FarfieldForce? Spawn(World world, Id id, Facts.Materialised spawn)
        {
            FarfieldSpawner? spawner = Sibling<FarfieldSpawner>();
            if (spawner is null) WarnOnce("there is no FarfieldSpawner beside the world, so no force can be spawned");
            return spawner?.Spawn(world, id, spawn);
        }

        void WarnOnce(string message)
        {
            if (warned.Count > 1000) warned.Clear();
            if (warned.Add(message)) Warn(message);
        }

        void Pass(Fact fact)
        {
            if (fact.Is(out Facts.Rejected rejected))
            {
                // A report may cross with its force's release.
                bool isRoutine = fact.Fields["n"].Text[0] == 'p' && rejected.Reason is "stale_token" or "dormant" or "eliminated" or "aboard";
                if (!isRoutine) WarnOnce($"rejected a command for \"{fact.Fields["id"].Text}\": {rejected.Message}");
            }
            FactRecorded?.Invoke(fact);
        }
    }
}
