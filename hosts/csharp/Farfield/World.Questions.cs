using System;
using System.Linq;
using static Farfield.Interop;

namespace Farfield;

public sealed unsafe partial class World
{
    const int ChecksumSize = 65, ShortBuffer = -2;

    Native.Force[] forceRoom = Array.Empty<Native.Force>();
    Force[] forces = Array.Empty<Force>();

    /// <summary>Answers one of <see cref="Topics"/> that is about the whole world.</summary>
    public Value Query(string topic) => Ask(topic, new Table());

    /// <summary>Answers one that is about a record.</summary>
    public Value Query(string topic, Id id) => Ask(topic, new Table { ["id"] = id });

    /// <summary>Answers one that has keys.</summary>
    public Value Ask(string topic, Table keys) => Answer(json => Native.farfield_ask(Handle, Utf8(topic), Utf8(keys.ToString()), json));

    /// <summary>The live forces within so many metres of a position, in order of id.</summary>
    public Id[] ForcesNear(Position at, double radius) =>
        Ask(Topics.Near, new Table { ["at"] = at, ["radius_m"] = radius }).Select(it => it.Id).ToArray();

    /// <summary>What to spawn for a physical force that no fact has announced, as one that starts in standby.</summary>
    public Facts.Materialised AsMaterialised(Id force) => As<Facts.Materialised>(Query(Topics.AsMaterialised, force));

    /// <summary>One force.</summary>
    public Force Force(Id id)
    {
        Native.Force force;
        int result = Native.farfield_force(Handle, id.Number, &force, sizeof(Native.Force));
        if (result == (int)ErrorCode.NotFound) throw new FarfieldException(ErrorCode.NotFound, $"there is no force \"{id}\"");
        Check(result);
        return new Force(force, this);
    }

    /// <summary>The forces on stage, in order of id. The span lasts until this or <see cref="Forces"/> is next called.</summary>
    public Span<Force> PhysicalForces() => Select(1);

    /// <summary>The same for every force, live or eliminated.</summary>
    public Span<Force> Forces() => Select(0);

    /// <summary>Of everything, in hex.</summary>
    public string Checksum()
    {
        byte* hex = stackalloc byte[ChecksumSize];
        Check(Native.farfield_checksum(Handle, hex, ChecksumSize));
        return Text(hex);
    }

    /// <summary>Of all but observers, pins and presence.</summary>
    public string WorldChecksum()
    {
        byte* hex = stackalloc byte[ChecksumSize];
        Check(Native.farfield_world_checksum(Handle, hex, ChecksumSize));
        return Text(hex);
    }

    internal bool HasForce(Id id)
    {
        Native.Force force;
        return Native.farfield_force(Handle, id.Number, &force, sizeof(Native.Force)) == 0;
    }

    internal string? NameOf(ulong id)
    {
        byte* name = stackalloc byte[Native.NameSize];
        return !Handle.IsClosed && Native.farfield_name(Handle, id, name, Native.NameSize) == 0 ? Text(name) : null;
    }

    static T As<T>(Value fields) where T : struct, IFact<T> => default(T).Of(fields);

    Span<Force> Select(uint selection)
    {
        int result;
        nint count = 0;
        do
        {
            Grow(ref forceRoom, (int)count);
            fixed (Native.Force* room = forceRoom)
            {
                result = Native.farfield_forces(Handle, selection, room, forceRoom.Length, sizeof(Native.Force), out count);
            }
        }
        while (result == ShortBuffer);
        Check(result);
        Grow(ref forces, (int)count);
        for (int index = 0; index < count; index++) forces[index] = new Force(forceRoom[index], this);
        return forces.AsSpan(0, (int)count);
    }
}
