using System;
using System.Collections.Generic;
using System.Text;
using static Farfield.Interop;

namespace Farfield;

/// <summary>
/// A simulated world, with the standard mechanics and the campaign's. Ticks are milliseconds. It takes calls from one thread
/// at a time.
/// </summary>
public sealed unsafe partial class World : IDisposable
{
    readonly Func<string, byte[]?>? readFile;
    Native.Observer[] observerRoom = Array.Empty<Native.Observer>();
    Native.Report[] reportRoom = Array.Empty<Native.Report>();
    byte[] nameRoom = Array.Empty<byte>();

    internal World(WorldHandle handle, Func<string, byte[]?>? readFile) =>
        (Handle, this.readFile, tape) = (handle, readFile, new Tape(this));

    internal WorldHandle Handle { get; }

    /// <summary>What is probably a mistake in its scenario, or nothing.</summary>
    public string Warnings => Encoding.UTF8.GetString(Bytes(text => Native.farfield_world_warnings(Handle, text)));

    /// <summary>An empty world.</summary>
    public static World Create(WorldOptions? options = null) => (options ?? new()).World(Native.farfield_world_new);

    /// <summary>From a scenario file, with all its commands waiting.</summary>
    public static World Open(string path, WorldOptions? options = null) =>
        (options ?? new()).World((Native.Options* given, nint size, out WorldHandle world) =>
            Native.farfield_world_open(Utf8(path), given, size, out world));

    /// <summary>From TOML or JSON. Errors call it <paramref name="name"/>, and its paths are relative to that.</summary>
    public static World Parse(string scenario, WorldOptions? options = null, string name = "scenario")
    {
        byte[] text = Encoding.UTF8.GetBytes(scenario);
        return (options ?? new()).World((Native.Options* given, nint size, out WorldHandle world) =>
            Native.farfield_world_parse(Utf8(name), text, text.Length, given, size, out world));
    }

    /// <summary>From a save, which has its own seed and settings.</summary>
    public static World Load(ReadOnlySpan<byte> save, WorldOptions? options = null)
    {
        fixed (byte* start = save.Plain())
        {
            (IntPtr data, int length) = ((IntPtr)start, save.Length);
            return (options ?? new()).World((Native.Options* given, nint size, out WorldHandle world) =>
                Native.farfield_world_load((byte*)data, length, given, size, out world));
        }
    }

    /// <summary>Replaces a file, such as a save, whole or not at all, and returns once it is on disk.</summary>
    public static void WriteFile(string path, ReadOnlySpan<byte> bytes)
    {
        fixed (byte* data = bytes.Plain()) Check(Native.farfield_write_file(Utf8(path), data, bytes.Length));
    }

    /// <summary>A cheap snapshot that is a world of its own, with no handlers.</summary>
    public World Clone()
    {
        Check(Native.farfield_world_clone(Handle, out WorldHandle copy));
        return new World(copy, readFile);
    }

    /// <inheritdoc/>
    public void Dispose() => Handle.Dispose();

    /// <summary>Its recording if it has one, and else its state.</summary>
    public byte[] Save() => Bytes(save => Native.farfield_world_save(Handle, save));

    /// <summary>The same to a file, by <see cref="WriteFile"/>.</summary>
    public void Save(string path) => WriteFile(path, Save());

    /// <summary>Keeps only so many ticks or bytes of its recording. 0 is no limit. Call it again after a load.</summary>
    public void KeepLast(long ticks, long bytes = 0) =>
        Check(Native.farfield_world_keep_last(Handle, Count(ticks, "ticks"), Count(bytes, "bytes")));

    /// <summary>Patches it from a scenario file, and gives what that adds and changes.</summary>
    public Value Revise(string path, bool dryRun = false) =>
        WorldOptions.WithFiles(readFile, () => Answer(changes => Native.farfield_revise(Handle, Utf8(path), dryRun ? 1u : 0, changes)));

    /// <summary>Queues commands, all or none, and gives the tick of the first.</summary>
    public long Submit(params Command[] commands) => Submit((IEnumerable<Command>)commands);

    /// <summary>Queues commands, all or none, and gives the tick of the first.</summary>
    public long Submit(IEnumerable<Command> commands)
    {
        Check(Native.farfield_submit(Handle, Utf8(Table.Json(commands)), out long tick));
        return tick;
    }

    /// <summary>Says that some of a force's agents have died, and makes no garbage.</summary>
    public void Casualties(Id force, long count) => Check(Native.farfield_casualties(Handle, force.Number, Small(count, "a count")));

    /// <summary>Says that you could not spawn a force, and makes no garbage. The token is by default the current one.</summary>
    public void SpawnFailed(Id force, long? token = null) =>
        Check(Native.farfield_spawn_failed(Handle, force.Number, Small(token ?? uint.MaxValue, "a token")));

    /// <summary>Queues one frame's observers and reports. If one is malformed, none is taken.</summary>
    public void Frame(ReadOnlySpan<Observer> observers, ReadOnlySpan<Report> reports = default)
    {
        Grow(ref observerRoom, observers.Length);
        Grow(ref reportRoom, reports.Length);
        Grow(ref nameRoom, checked(observers.Length * Native.NameSize));
        fixed (Native.Observer* eyes = observerRoom)
        fixed (Native.Report* words = reportRoom)
        fixed (byte* names = nameRoom)
        {
            for (int index = 0; index < observers.Length; index++)
            {
                eyes[index] = observers.Plain()[index].ToNative();
                if (observers.Plain()[index].Id.GivenName is not string name) continue;
                byte* text = eyes[index].Name = names + index * Native.NameSize;
                text[Encoding.UTF8.GetBytes(name, new Span<byte>(text, Native.NameSize - 1))] = 0;
            }
            for (int index = 0; index < reports.Length; index++) words[index] = reports.Plain()[index].ToNative();
            Check(Native.farfield_frame(Handle, eyes, observers.Length, sizeof(Native.Observer), words, reports.Length, sizeof(Native.Report)));
        }
    }

    internal static void Grow<T>(ref T[] room, int count)
    {
        if (room.Length < count) Array.Resize(ref room, Math.Max(count, 2 * room.Length));
    }
}
