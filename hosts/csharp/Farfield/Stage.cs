using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Farfield;

/// <summary>The agents of one physical force, in whatever engine.</summary>
public interface IActor
{
    /// <summary>
    /// Says what there is to say of it: <c>At</c> and <c>Heading</c> if the game moves it, and its flags if they have changed. It
    /// is false once the game has destroyed it, which counts as a spawn that failed.
    /// </summary>
    bool Tell(ref Report report);

    /// <summary>Is given its force at the end of each frame, to go by its position and its count of agents.</summary>
    void Follow(in Force force);

    /// <summary>Is given each fact about its force.</summary>
    void Hear(in Fact fact);

    /// <summary>Removes its agents.</summary>
    void Despawn();
}

/// <summary>Keeps a scene in step with a world: the clock, the tokens, and who must be spawned. A loaded world needs a new one.</summary>
public sealed class Stage
{
    readonly Func<Id, Facts.Materialised, IActor?> spawn;
    readonly Dictionary<Id, (IActor Actor, long Token)> actors = new();
    readonly List<Id> gone = new();
    readonly HashSet<Id> unannounced = new();
    Dictionary<Id, Point> told = new(), telling = new();
    Report[] reports = Array.Empty<Report>();
    Force[] forces = Array.Empty<Force>();
    ExceptionDispatchInfo? thrown;
    double remainder;
    bool isOver;

    /// <summary>
    /// An empty scene for a world, which is restaged if it has run before. <paramref name="spawn"/> gives a force its agents, or
    /// null if it cannot.
    /// </summary>
    public Stage(World world, Func<Id, Facts.Materialised, IActor?> spawn)
    {
        (World, this.spawn) = (world, spawn);
        if (world.Clock.NextTick > 0) world.Submit(new Commands.Restage());
    }

    /// <summary>Each fact, once the scene has followed it.</summary>
    public event Action<Fact>? FactRecorded;

    /// <summary>Its world.</summary>
    public World World { get; }

    /// <summary>The agents of a physical force.</summary>
    public IActor? ActorOf(Id force) => actors.TryGetValue(force, out var entry) ? entry.Actor : null;

    /// <summary>
    /// Runs one frame. An observer that is no longer given leaves. A frame of 0 seconds is a paused game, whose waiting commands
    /// still run. A bad position or an exception of the game's holds up nobody else: the first is thrown when the frame is over.
    /// </summary>
    public Progress Update(double seconds, ReadOnlySpan<Observer> observers, long budget = 200)
    {
        thrown = null;
        bool isPaused = !(seconds > 0 && double.IsFinite(seconds));
        double ticks = isPaused ? 0 : Math.Round(remainder + seconds * 1000, 6);
        Progress progress = default;
        try
        {
            if (!isPaused) remainder = ticks % 1;
            // Each frame that a paused game submits would cost it a tick.
            if (!isPaused || HasMoved(observers)) Tell(observers);
        }
        catch (FarfieldException error)
        {
            Note(error);
        }
        try
        {
            progress = isPaused ? World.RunCommands(budget) : World.AdvanceBy((long)ticks, budget);
        }
        catch (Exception error)
        {
            Note(error);
        }
        while (!isOver && World.NextFact(out Fact fact)) Act(fact);
        if (!isOver) Follow();
        thrown?.Throw();
        return progress;
    }

    /// <summary>Despawns every force, as when the world is put away. A frame that is under way ends there.</summary>
    public void Clear()
    {
        var all = new List<(IActor Actor, long Token)>(actors.Values);
        actors.Clear();
        isOver = true;
        all.ForEach(entry => entry.Actor.Despawn());
    }

    void Note(Exception error) => thrown ??= ExceptionDispatchInfo.Capture(error);

    bool HasMoved(ReadOnlySpan<Observer> observers)
    {
        foreach (ref readonly Observer observer in observers.Plain())
        {
            if (!told.TryGetValue(observer.Id, out Point at) || !at.Equals(observer.At)) return true;
        }
        return told.Count != observers.Length;
    }

    void Tell(ReadOnlySpan<Observer> observers)
    {
        telling.Clear();
        foreach (ref readonly Observer observer in observers.Plain())
        {
            if (!telling.TryAdd(observer.Id, observer.At)) Note(Interop.Invalid($"two observers have the id \"{observer.Id}\""));
        }
        foreach (var (id, _) in told)
        {
            if (!telling.ContainsKey(id)) World.Submit(new Commands.Unobserve { Id = id });
        }
        (told, telling) = (telling, told);

        int count = 0;
        World.Grow(ref reports, actors.Count);
        gone.Clear();
        foreach (var (id, (actor, token)) in actors)
        {
            ref Report it = ref reports[count];
            it = new Report { Id = id, Token = token };
            if (!actor.Tell(ref it)) gone.Add(id);
            else if (it.At.HasValue || it.InCombat.HasValue || it.HasPlayer.HasValue || it.Arrived) count++;
        }
        foreach (Id id in gone)
        {
            World.SpawnFailed(id, actors[id].Token);
            actors.Remove(id);
        }
        if (observers.Length + count == 0 || TryFrame(observers, reports.AsSpan(0, count))) return;
        for (int index = 0; index < observers.Length; index++) TryFrame(observers.Slice(index, 1), default);
        for (int index = 0; index < count; index++)
        {
            if (TryFrame(default, reports.AsSpan(index, 1))) continue;
            // Its flags are said only once.
            (reports[index].At, reports[index].Heading) = (null, null);
            TryFrame(default, reports.AsSpan(index, 1));
        }
    }

    bool TryFrame(ReadOnlySpan<Observer> observers, ReadOnlySpan<Report> news)
    {
        try
        {
            World.Frame(observers, news);
            return true;
        }
        catch (FarfieldException error) when (error.Code == ErrorCode.Invalid)
        {
            Note(error);
            return false;
        }
    }

    void Act(in Fact fact)
    {
        if (fact.Is(out Facts.Materialised spawned)) Spawn(fact.Subject, spawned);
        IActor? actor = ActorOf(fact.Subject);
        bool leaves = (fact.Is<Facts.Dematerialised>() || fact.Is<Facts.Eliminated>() || fact.Is<Facts.Removed>()) && actors.Remove(fact.Subject);
        Guard(fact, actor, static (it, hearer) => hearer?.Hear(it));
        if (leaves) Guard(fact, actor, static (_, leaver) => leaver!.Despawn());
        Guard(fact, FactRecorded, static (it, listeners) => listeners?.Invoke(it));
    }

    void Guard<T>(in Fact fact, T target, Action<Fact, T> call)
    {
        try
        {
            call(fact, target);
        }
        catch (Exception error)
        {
            Note(error);
        }
    }

    void Spawn(Id id, Facts.Materialised spawned)
    {
        // A handler may have removed it in the same frame.
        if (!World.HasForce(id)) return;
        (IActor? actor, long token) = (null, spawned.Token);
        try
        {
            actor = spawn(id, spawned);
        }
        catch (Exception error)
        {
            Note(error);
        }
        if (isOver) actor?.Despawn();
        else if (actor is null) World.SpawnFailed(id, token);
        else actors[id] = (actor, token);
    }

    void Follow()
    {
        // A copy, since an actor may ask the world for its forces too.
        ReadOnlySpan<Force> physical = World.PhysicalForces();
        World.Grow(ref forces, physical.Length);
        physical.CopyTo(forces);
        foreach (ref readonly Force force in forces.AsSpan(0, physical.Length))
        {
            // One that starts in standby has no fact to announce it.
            if (!isOver && force.Token == 0 && !actors.ContainsKey(force.Id) && unannounced.Add(force.Id)) Spawn(force.Id, World.AsMaterialised(force.Id));
            try
            {
                ActorOf(force.Id)?.Follow(force);
            }
            catch (Exception error)
            {
                Note(error);
            }
        }
    }
}
