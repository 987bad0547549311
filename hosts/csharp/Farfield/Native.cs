using System;
using System.Runtime.InteropServices;

namespace Farfield;

/// <summary>The C API, as farfield.h declares it.</summary>
internal static unsafe class Native
{
    internal const uint ApiVersion = 2;
    internal const int NameSize = 257;
    const string Library = "farfield_c";
    const CallingConvention Cdecl = CallingConvention.Cdecl;

    [StructLayout(LayoutKind.Sequential)]
    internal struct Buffer { internal byte* Data; internal nint Length; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Options { internal ulong Seed; internal byte* Settings; internal uint Flags, Reserved; internal IntPtr ReadFile, ReadContext; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Observer { internal ulong Id; internal Point At, Velocity; internal ulong Location, Class; internal uint Flags, Reserved; internal byte* Name; internal nint Padding; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Report { internal ulong Id; internal Point At; internal double Heading; internal uint Token, NextPoint, Flags, Reserved; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Force { internal ulong Id, Location; internal Point At; internal double Heading, Speed; internal uint Strength, Agents, Token, Duty, Flags, Reserved; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Node { internal double Number; internal long Whole; internal ValueKind Kind; internal int Count, Start, Key; }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Fact
    {
        internal ulong Tick, Subject, Number, Cause, Tag, Other;
        internal Point At;
        internal double Heading;
        internal uint Kind, Flags, Strength, Reserve, Count, Token, Duty, Reason;
        internal byte* Name;
        internal nint Points, PointCount, Data, DataLength, Padding;
    }

    [UnmanagedFunctionPointer(Cdecl)]
    internal delegate void Handler(IntPtr world, Fact* fact, IntPtr context);

    [UnmanagedFunctionPointer(Cdecl)]
    internal delegate int ReadFile(byte* path, IntPtr context, byte** data, nint* length);

    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_check_version(uint version);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern byte* farfield_last_error();
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern void farfield_buffer_free(Buffer* buffer);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_write_file(byte[] path, byte* data, nint length);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_json_tree(byte* json, Buffer* tree);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_id(byte* name, out ulong id);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_new(Options* options, nint size, out WorldHandle world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_open(byte[] path, Options* options, nint size, out WorldHandle world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_parse(byte[] name, byte[] text, nint length, Options* options, nint size, out WorldHandle world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_load(byte* data, nint length, Options* options, nint size, out WorldHandle world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_clone(WorldHandle world, out WorldHandle copy);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_warnings(WorldHandle world, Buffer* text);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_save(WorldHandle world, Buffer* save);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_keep_last(WorldHandle world, ulong ticks, ulong bytes);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern void farfield_world_free(IntPtr world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_revise(WorldHandle world, byte[] path, uint flags, Buffer* changes);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_frame(WorldHandle world, Observer* observers, nint observerCount, nint observerSize, Report* reports, nint reportCount, nint reportSize);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_casualties(WorldHandle world, ulong force, uint count);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_spawn_failed(WorldHandle world, ulong force, uint token);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_submit(WorldHandle world, byte[] json, out long tick);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_advance(WorldHandle world, ulong now, ulong budget, Progress* progress, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_advance_by(WorldHandle world, ulong ticks, ulong budget, Progress* progress, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_advance_within(WorldHandle world, ulong now, uint microseconds, Progress* progress, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_run_commands(WorldHandle world, ulong budget, Progress* progress, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_skip_until(WorldHandle world, byte[] fact, ulong limit, ulong budget, Progress* progress, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_clock(WorldHandle world, Clock* clock, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_next_fact(WorldHandle world, Fact* fact, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_fact_json(WorldHandle world, ulong number, Buffer* json);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_on(WorldHandle world, byte[] fact, IntPtr handler, IntPtr context);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_name(WorldHandle world, ulong id, byte* name, nint capacity);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_force(WorldHandle world, ulong id, Force* force, nint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_forces(WorldHandle world, uint selection, Force* forces, nint capacity, nint size, out nint count);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_checksum(WorldHandle world, byte* hex, nint capacity);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_world_checksum(WorldHandle world, byte* hex, nint capacity);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_ask(WorldHandle world, byte[] topic, byte[] keys, Buffer* json);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_open(byte[] path, out StoreHandle store);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_close(IntPtr store);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_commit(StoreHandle store, byte[] slot, WorldHandle world);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_autosave(StoreHandle store, byte[] slot, WorldHandle world, out uint began);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_wait(StoreHandle store);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_submit(StoreHandle store, byte[] slot, WorldHandle world, byte[] json);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_load(StoreHandle store, byte[] slot, Options* options, nint size, out WorldHandle world, Buffer* warning);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_export(StoreHandle store, byte[] slot, Buffer* save);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_slots(StoreHandle store, Buffer* json);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_history(StoreHandle store, byte[] slot, WorldHandle world, ulong first, ulong last, Buffer* json);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_keep(StoreHandle store, uint generations);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_prune_history(StoreHandle store, byte[] slot, ulong before);
    [DllImport(Library, CallingConvention = Cdecl)]
    internal static extern int farfield_store_remove(StoreHandle store, byte[] slot);
}
