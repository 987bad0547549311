using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Farfield.Interop;

namespace Farfield;

public sealed unsafe partial class World
{
    /// <summary>As a budget: run all that is due.</summary>
    public const long Unlimited = long.MaxValue;

    static readonly Native.Handler Callback = Hear;
    [ThreadStatic] static World? advancing;

    readonly Tape tape;
    readonly Dictionary<string, Action<Fact>[]> handlers = new();
    ExceptionDispatchInfo? thrown;
    bool isAdvancing;

    enum Way { To, By, Within, Commands, Skip }

    /// <summary>Its time.</summary>
    public Clock Clock
    {
        get
        {
            Clock clock;
            Check(Native.farfield_clock(Handle, &clock, sizeof(Clock)));
            return clock;
        }
    }

    /// <summary>Runs what is due up to a tick, for at most <paramref name="budget"/> jobs. No budget changes a result.</summary>
    public Progress Advance(long now, long budget = Unlimited) => Run(Way.To, now, budget);

    /// <summary>Advances to so many ticks after the horizon.</summary>
    public Progress AdvanceBy(long ticks, long budget = Unlimited) => Run(Way.By, ticks, budget);

    /// <summary>Advances to a tick for about so much real time.</summary>
    public Progress AdvanceWithin(long now, TimeSpan time) => Run(Way.Within, now, Math.Min(time.Ticks / 10, uint.MaxValue));

    /// <summary>Runs waiting commands while the game is paused, at the cost of one tick.</summary>
    public Progress RunCommands(long budget = Unlimited) => Run(Way.Commands, 0, budget);

    /// <summary>Skips time to the first new fact of a kind, which stays to be taken, or else to the tick <paramref name="limit"/>.</summary>
    public Progress SkipUntil<T>(long limit, long budget = Unlimited) where T : struct, IFact<T> =>
        Run(Way.Skip, limit, budget, Utf8(default(T).Kind));

    /// <summary>Takes the oldest fact that has not been taken, if there is one.</summary>
    public bool NextFact(out Fact fact)
    {
        Native.Fact next;
        bool isThere = Check(Native.farfield_next_fact(Handle, &next, sizeof(Native.Fact))) == 0;
        fact = isThere ? Read(next.Number) : default;
        return isThere;
    }

    /// <summary>
    /// Has advancing call a handler at the end of each such fact's tick. It may ask and submit, and its commands run on the
    /// next tick, so the result is the same at any frame rate. The first exception is thrown when the advance is over.
    /// </summary>
    public void On<T>(Action<Fact, T> handler) where T : struct, IFact<T>
    {
        string kind = default(T).Kind;
        if (!handlers.TryGetValue(kind, out Action<Fact>[]? earlier))
        {
            Check(Native.farfield_on(Handle, Utf8(kind), Marshal.GetFunctionPointerForDelegate(Callback), IntPtr.Zero));
        }
        handlers[kind] = (earlier ?? Array.Empty<Action<Fact>>()).Append(fact => handler(fact, default(T).Of(fact.Fields))).ToArray();
    }

    /// <summary>Takes away the handlers of a kind.</summary>
    public void Off<T>() where T : struct, IFact<T>
    {
        Check(Native.farfield_on(Handle, Utf8(default(T).Kind), IntPtr.Zero, IntPtr.Zero));
        handlers.Remove(default(T).Kind);
    }

    Fact Read(ulong number)
    {
        Native.Buffer json = default;
        Check(Native.farfield_fact_json(Handle, number, &json));
        return new Fact(tape.Take(&json));
    }

    Progress Run(Way way, long time, long budget, byte[]? fact = null)
    {
        if (isAdvancing) throw Invalid("a handler cannot advance its world");
        (ulong tick, ulong most, World? outer) = (Count(time, "a time"), Count(budget, "a budget"), advancing);
        (advancing, isAdvancing, thrown) = (this, true, null);
        tape.Clear();
        Progress progress;
        try
        {
            Check(way switch
            {
                Way.To => Native.farfield_advance(Handle, tick, most, &progress, sizeof(Progress)),
                Way.By => Native.farfield_advance_by(Handle, tick, most, &progress, sizeof(Progress)),
                Way.Within => Native.farfield_advance_within(Handle, tick, (uint)most, &progress, sizeof(Progress)),
                Way.Commands => Native.farfield_run_commands(Handle, most, &progress, sizeof(Progress)),
                _ => Native.farfield_skip_until(Handle, fact!, tick, most, &progress, sizeof(Progress)),
            });
        }
        finally
        {
            (advancing, isAdvancing) = (outer, false);
        }
        thrown?.Throw();
        return progress;
    }

    [MonoPInvokeCallback(typeof(Native.Handler))]
    static void Hear(IntPtr _, Native.Fact* heard, IntPtr context)
    {
        World world = advancing!;
        try
        {
            Fact fact = world.Read(heard->Number);
            if (!world.handlers.TryGetValue(fact.Kind, out Action<Fact>[]? all)) return;
            foreach (Action<Fact> handler in all) world.Call(handler, fact);
        }
        catch (Exception error)
        {
            world.thrown ??= ExceptionDispatchInfo.Capture(error);
        }
        finally
        {
            world.tape.Clear();
        }
    }

    void Call(Action<Fact> handler, Fact fact)
    {
        try
        {
            handler(fact);
        }
        catch (Exception error)
        {
            thrown ??= ExceptionDispatchInfo.Capture(error);
        }
    }
}
