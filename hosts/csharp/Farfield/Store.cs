using System;
using System.Linq;
using System.Text;
using static Farfield.Interop;

namespace Farfield;

/// <summary>Slots in one file, with autosave, a journal of commands and archived history. It takes calls from one thread at a time.</summary>
public sealed unsafe class Store : IDisposable
{
    readonly StoreHandle handle;

    /// <summary>Opens a store, or makes one.</summary>
    public Store(string path) => Check(Native.farfield_store_open(Utf8(path), out handle));

    /// <summary>Waits for any autosave and closes the file. If that autosave has failed, it then throws.</summary>
    public void Dispose()
    {
        using (handle)
        {
            if (!handle.IsClosed) Wait();
        }
    }

    /// <summary>Adds a generation to a slot, and returns once it is on disk.</summary>
    public void Commit(string slot, World world) => Check(Native.farfield_store_commit(handle, Utf8(slot), world.Handle));

    /// <summary>The same on another thread. While the last is being written it does nothing, and is false. If that has failed, it throws.</summary>
    public bool Autosave(string slot, World world)
    {
        Check(Native.farfield_store_autosave(handle, Utf8(slot), world.Handle, out uint began));
        return began != 0;
    }

    /// <summary>Waits for any autosave, and throws if it has failed.</summary>
    public void Wait() => Check(Native.farfield_store_wait(handle));

    /// <summary>Queues commands once they are in the slot's journal. The world must be the one last committed to the slot, or loaded from it.</summary>
    public void Submit(string slot, World world, params Command[] commands) =>
        Check(Native.farfield_store_submit(handle, Utf8(slot), world.Handle, Utf8(Table.Json(commands))));

    /// <summary>The latest whole generation, run on through the journal. <paramref name="damage"/> says what was passed over, if anything was.</summary>
    public World Load(string slot, out string? damage, WorldOptions? options = null)
    {
        byte[] warning = Array.Empty<byte>();
        World loaded = (options ?? new()).World((Native.Options* given, nint size, out WorldHandle world) =>
        {
            WorldHandle? made = null;
            warning = Bytes(text => Native.farfield_store_load(handle, Utf8(slot), given, size, out made, text));
            world = made!;
            return 0;
        });
        damage = warning.Length > 0 ? Encoding.UTF8.GetString(warning) : null;
        return loaded;
    }

    /// <summary>The same as one save, with its whole recording if it has one.</summary>
    public byte[] Export(string slot) => Bytes(save => Native.farfield_store_export(handle, Utf8(slot), save));

    /// <summary>Each <c>slot</c> with its <c>generations</c>, the latest first.</summary>
    public Value Slots() => Answer(json => Native.farfield_store_slots(handle, json));

    /// <summary>A slot's facts between two ticks, archived ones included. The world names their ids.</summary>
    public Fact[] History(string slot, World world, long first, long last) =>
        Answer(json => Native.farfield_store_history(handle, Utf8(slot), world.Handle, Count(first, "a tick"), Count(last, "a tick"), json))
            .Select(fields => new Fact(fields)).ToArray();

    /// <summary>Sets how many generations of a slot each commit leaves: 20 in a new store, and all for 0.</summary>
    public void Keep(int generations) => Check(Native.farfield_store_keep(handle, Small(generations, "generations")));

    /// <summary>Drops a slot's archived facts from before a tick. They go in whole segments, so some may stay.</summary>
    public void PruneHistory(string slot, long before) =>
        Check(Native.farfield_store_prune_history(handle, Utf8(slot), Count(before, "a tick")));

    /// <summary>Removes a slot, with its generations, its journal and its archive.</summary>
    public void Remove(string slot) => Check(Native.farfield_store_remove(handle, Utf8(slot)));
}
