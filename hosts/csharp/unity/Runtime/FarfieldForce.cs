#nullable enable
using System;
using System.Collections.Generic;

namespace Farfield.Unity
{
    /// <summary>
    /// The root of a force's prefab. Its properties are set before <c>Start</c>. To destroy it yourself is to say that the spawn
    /// failed.
    /// </summary>
    public class FarfieldForce : FarfieldBehaviour, IActor
    {
        /// <summary>The game moves it, and its place and heading are reported. Until then the world moves it.</summary>
        public bool HostDriven;
        /// <summary>It is fighting, so it stays on stage.</summary>
        public bool InCombat;
        /// <summary>It holds a player, so it stays on stage.</summary>
        public bool HasPlayer;

        readonly List<Point> route = new List<Point>();
        (bool InCombat, bool HasPlayer) told;
        bool isPassenger;
        Action<FarfieldForce>? announce;

        /// <summary>It should have more <see cref="Agents"/> or fewer.</summary>
        public event Action? AgentsChanged;

        /// <summary>It has a new <see cref="Duty"/> or <see cref="Route"/>.</summary>
        public event Action? RouteChanged;

        /// <summary>There is a new fact about it.</summary>
        public event Action<Fact>? FactRecorded;

        /// <summary>The world that spawned it.</summary>
        public World World { get; private set; } = null!;
        /// <summary>Its force.</summary>
        public Id Id { get; private set; }
        /// <summary>The name of its kind.</summary>
        public string Kind { get; private set; } = "";
        /// <summary>The game's own text from its definition.</summary>
        public string Data { get; private set; } = "";
        /// <summary>How many agents it should have now.</summary>
        public int Agents { get; private set; }
        /// <summary>What it is doing.</summary>
        public Duty Duty { get; private set; }
        /// <summary>The points that it had still to pass when it was spawned or last ordered.</summary>
        public IReadOnlyList<Point> Route => route;
        /// <summary>Whether it starts on those again after the last.</summary>
        public bool Looped { get; private set; }

        /// <summary>Says that so many of its agents have died. With the last of them, it is destroyed.</summary>
        public void ReportCasualties(int count) => World.Casualties(Id, count);

        bool IActor.Tell(ref Report report)
        {
            if (!Exists(this)) return false;
            if (HostDriven && !isPassenger) (report.At, report.Heading) = (Position, Heading);
            if (InCombat != told.InCombat) report.InCombat = InCombat;
            if (HasPlayer != told.HasPlayer) report.HasPlayer = HasPlayer;
            told = (InCombat, HasPlayer);
            return true;
        }

        void IActor.Follow(in Force force)
        {
            if (!Exists(this)) return;
            if (!HostDriven || isPassenger) MoveTo(force.At, force.Heading);
            (Action<FarfieldForce>? spawned, bool isOther) = (announce, Agents != force.Agents);
            (announce, Agents) = (null, (int)force.Agents);
            spawned?.Invoke(this);
            if (isOther) AgentsChanged?.Invoke();
        }

        void IActor.Hear(in Fact fact)
        {
            if (!Exists(this)) return;
            if (fact.Is(out Facts.Ordered order)) Steer(order.Duty, order.RemainingRoute, order.Looped);
            else if (fact.Is(out Facts.StepBegan step)) Steer(step.Duty, step.RemainingRoute, step.Looped);
            else if (fact.Is(out Facts.Placed placed)) MoveTo(placed.At, Heading);
            else if (fact.Is(out Facts.Dismounted down)) MoveTo(down.At, Heading);
            else if (fact.Is<Facts.Departed>() || fact.Is<Facts.TurnedBack>() || fact.Is<Facts.JourneyAbandoned>() || fact.Is<Facts.Boarded>())
            {
                Facts.Materialised now = World.AsMaterialised(Id);
                Steer(now.Duty, now.RemainingRoute, now.Looped);
            }
            isPassenger = fact.Is<Facts.Boarded>() || (isPassenger && !fact.Is<Facts.Dismounted>());
            FactRecorded?.Invoke(fact);
        }

        void IActor.Despawn()
        {
            if (Exists(this)) Remove();
        }

        internal void Begin(World world, Id id, string kind, Facts.Materialised spawn, Action<FarfieldForce>? spawned)
        {
            announce = spawned;
            (World, Id, Kind, Data) = (world, id, kind, spawn.Data);
            (Agents, isPassenger) = ((int)world.Force(id).Agents, spawn.Carrier.HasValue);
            Steer(spawn.Duty, spawn.RemainingRoute, spawn.Looped);
        }

        void Steer(Duty duty, Items<Point> points, bool looped)
        {
            (Duty, Looped) = (duty, looped);
            route.Clear();
            foreach (Point point in points) route.Add(point);
            RouteChanged?.Invoke();
        }
    }
}
