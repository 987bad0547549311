using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Farfield;

/// <summary>How to make a world.</summary>
public sealed unsafe class WorldOptions
{
    internal delegate int Make(Native.Options* options, nint size, out WorldHandle world);

    static readonly Native.ReadFile Reader = Serve;
    [ThreadStatic] static Reading? reading;

    /// <summary>In place of the scenario's.</summary>
    public ulong? Seed { get; set; }

    /// <summary>In place of the scenario's, for the same keys.</summary>
    public Settings? Settings { get; set; }

    /// <summary>Keep every command, so that saves are recordings.</summary>
    public bool Record { get; set; }

    /// <summary>Gives a scenario, the files that it names and patches in place of the disk, or null if there is no such file.</summary>
    public Func<string, byte[]?>? ReadFile { get; set; }

    internal World World(Make make)
    {
        Interop.Check(Native.farfield_check_version(Native.ApiVersion));
        return WithFiles(ReadFile, () =>
        {
            fixed (byte* settings = Settings is null ? null : Interop.Utf8(Settings.ToString()))
            {
                Native.Options options = new()
                {
                    Seed = Seed.GetValueOrDefault(),
                    Settings = settings,
                    Flags = (Record ? 1u : 0) | (Seed.HasValue ? 2u : 0),
                    ReadFile = ReadFile is null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(Reader),
                };
                Interop.Check(make(&options, sizeof(Native.Options), out WorldHandle world));
                return new World(world, ReadFile);
            }
        });
    }

    /// <summary>No exception may pass through the library, so that of a reader is thrown once the call has failed.</summary>
    internal static T WithFiles<T>(Func<string, byte[]?>? read, Func<T> call)
    {
        Reading? outer = reading;
        Reading own = reading = new Reading { Read = read };
        try
        {
            return call();
        }
        catch (FarfieldException) when (own.Thrown is not null)
        {
            own.Thrown.Throw();
            throw;
        }
        finally
        {
            own.Pinned.ForEach(file => file.Free());
            reading = outer;
        }
    }

    [MonoPInvokeCallback(typeof(Native.ReadFile))]
    static int Serve(byte* path, IntPtr context, byte** data, nint* length)
    {
        Reading own = reading!;
        try
        {
            if (own.Read!(Interop.Text(path)) is not byte[] bytes) return (int)ErrorCode.NotFound;
            own.Pinned.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            *data = (byte*)own.Pinned[^1].AddrOfPinnedObject();
            *length = bytes.Length;
            return 0;
        }
        catch (Exception error)
        {
            own.Thrown ??= ExceptionDispatchInfo.Capture(error);
            return (int)ErrorCode.IO;
        }
    }

    sealed class Reading
    {
        internal readonly List<GCHandle> Pinned = new();
        internal Func<string, byte[]?>? Read;
        internal ExceptionDispatchInfo? Thrown;
    }
}
