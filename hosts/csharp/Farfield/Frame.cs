using System.Runtime.InteropServices;

namespace Farfield;

/// <summary>Where a player or a camera is. It joins when it is first named.</summary>
public struct Observer
{
    /// <summary>Observers have ids of their own, apart from those of records.</summary>
    public Id Id;
    /// <summary>Its position.</summary>
    public Point At;
    /// <summary>Metres a second, for looking ahead.</summary>
    public Point Velocity;
    /// <summary>By default, the one that it was in.</summary>
    public Id? Location;
    /// <summary>By default, the one that it had.</summary>
    public Id? Class;

    /// <summary>One that stands at a point.</summary>
    public Observer(Id id, Point at) : this() => (Id, At) = (id, at);

    internal readonly Native.Observer ToNative() => new()
    {
        Id = Id.Number,
        At = At,
        Velocity = Velocity,
        Location = Location.GetValueOrDefault().Number,
        Class = Class.GetValueOrDefault().Number,
        Flags = (Location.HasValue ? 1u : 0) | (Class.HasValue ? 2u : 0),
    };
}

/// <summary>Your word on a physical force. What is null stays as it was.</summary>
public struct Report
{
    /// <summary>The force.</summary>
    public Id Id;
    /// <summary>That of its spawn. By default, the current one.</summary>
    public long? Token;
    /// <summary>Where it is. It stays where you say until it goes dormant.</summary>
    public Point? At;
    /// <summary>Degrees clockwise from north.</summary>
    public double? Heading;
    /// <summary>The point of its whole route, from 0, that it is making for.</summary>
    public long? NextPoint;
    /// <summary>It has reached the end of its way.</summary>
    public bool Arrived;
    /// <summary>It is fighting, and so stays on stage.</summary>
    public bool? InCombat;
    /// <summary>It holds a player, and so stays on stage.</summary>
    public bool? HasPlayer;

    /// <summary>One that says where a spawn is.</summary>
    public Report(Id id, long token, Point at, double? heading = null) : this() => (Id, Token, At, Heading) = (id, token, at, heading);

    internal readonly Native.Report ToNative() => new()
    {
        Id = Id.Number,
        At = At.GetValueOrDefault(),
        Heading = Heading.GetValueOrDefault(),
        Token = Interop.Small(Token.GetValueOrDefault(), "a token"),
        NextPoint = Interop.Small(NextPoint.GetValueOrDefault(), "a point's number"),
        Flags = (At.HasValue ? 1u : 0) | (Heading.HasValue ? 2u : 0) | (NextPoint.HasValue ? 4u : 0) | (Arrived ? 8u : 0)
            | Either(InCombat, 16) | Either(HasPlayer, 64) | (Token.HasValue ? 256u : 0),
    };

    static uint Either(bool? flag, uint yes) => flag is null ? 0 : flag.Value ? yes : 2 * yes;
}

/// <summary>A force as of the call that read it.</summary>
public readonly struct Force
{
    readonly Native.Force it;
    readonly World world;

    internal Force(in Native.Force force, World world) => (it, this.world) = (force, world);

    /// <summary>Its id.</summary>
    public Id Id => new(it.Id, world);
    /// <summary>The location that it is in.</summary>
    public Id Location => new(it.Location, world);
    /// <summary>Where it is.</summary>
    public Point At => it.At;
    /// <summary>Degrees clockwise from north.</summary>
    public double Heading => it.Heading;
    /// <summary>How fast the world is moving it, in metres a second.</summary>
    public double Speed => it.Speed;
    /// <summary>How many people it has.</summary>
    public long Strength => it.Strength;
    /// <summary>How many agents it should have while it is physical.</summary>
    public long Agents => it.Agents;
    /// <summary>How many times it has materialised.</summary>
    public long Token => it.Token;
    /// <summary>What it is doing.</summary>
    public Duty Duty => (Duty)(it.Duty - 1);
    /// <summary>It is on stage.</summary>
    public bool IsPhysical => (it.Flags & 1) != 0;
    /// <summary>It is no more, and stays on record until it is removed.</summary>
    public bool IsEliminated => (it.Flags & 2) != 0;
    /// <summary>It is where you last reported it, and the world is not moving it.</summary>
    public bool IsDriven => (it.Flags & 4) != 0;
}

/// <summary>What a call that advances a world did.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct Progress
{
    readonly long jobs, unspent;
    readonly uint flags, reserved;

    /// <summary>How many jobs ran, commands included.</summary>
    public long Jobs => jobs;
    /// <summary>Work that is due was left for the next call.</summary>
    public bool Backlog => (flags & 1) != 0;
    /// <summary>It stopped because <c>max_undrained_facts</c> are waiting to be taken.</summary>
    public bool FactsFull => (flags & 2) != 0;
    /// <summary>A skip stopped at its fact.</summary>
    public bool Found => (flags & 4) != 0;
}

/// <summary>A world's time, in ticks.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct Clock
{
    readonly long now, horizon, nextTick, nextDue, until, jobs;

    /// <summary>The tick that questions are answered as of. It is behind the horizon while there is a backlog.</summary>
    public long Now => now;
    /// <summary>The highest tick that it has been asked to reach. After a load, go on from here.</summary>
    public long Horizon => horizon;
    /// <summary>The tick that a command gets unless it names one.</summary>
    public long NextTick => nextTick;
    /// <summary>When work is next due.</summary>
    public long? NextDue => nextDue < 0 ? null : nextDue;
    /// <summary>The end of its scenario. Nothing stops there.</summary>
    public long? Until => until < 0 ? null : until;
    /// <summary>How many jobs have run since the world was made.</summary>
    public long Jobs => jobs;
}
