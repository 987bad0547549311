using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Farfield;

/// <summary>Text, buffers and errors on their way to and from the library.</summary>
internal static unsafe class Interop
{
    internal delegate int Fill(Native.Buffer* buffer);

    internal static int Check(int result) =>
        result >= 0 ? result : throw new FarfieldException((ErrorCode)result, Text(Native.farfield_last_error()));

    internal static FarfieldException Invalid(string message) => new(ErrorCode.Invalid, message);

    internal static ulong Count(long number, string name) =>
        number >= 0 ? (ulong)number : throw Invalid($"{name} cannot be {number}");

    internal static uint Small(long number, string name) =>
        number is >= 0 and <= uint.MaxValue ? (uint)number : throw Invalid($"{name} cannot be {number}");

    /// <summary>With a NUL at its end.</summary>
    internal static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(Whole(text) + '\0');

    /// <summary>Text that the library would not cut short.</summary>
    internal static string Whole(string text) =>
        (text ?? throw new ArgumentNullException(nameof(text))).IndexOf('\0') < 0 ? text : throw Invalid($"\"{text}\" holds a NUL");

    internal static string Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

    /// <summary>Mono 6 cannot index or pin a read-only span in code that was built for .NET Standard.</summary>
    internal static Span<T> Plain<T>(this ReadOnlySpan<T> span) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(span), span.Length);

    internal static ReadOnlySpan<byte> Span(in Native.Buffer buffer) => new(buffer.Data, checked((int)buffer.Length));

    internal static byte[] Bytes(Fill fill)
    {
        Native.Buffer buffer = default;
        try
        {
            Check(fill(&buffer));
            return Span(buffer).ToArray();
        }
        finally
        {
            Native.farfield_buffer_free(&buffer);
        }
    }

    internal static Value Answer(Fill fill)
    {
        Native.Buffer json = default;
        Check(fill(&json));
        return new Tape(null).Take(&json);
    }

    /// <summary>Whether bytes that end with a NUL are this ASCII word.</summary>
    internal static bool Spells(byte* text, string word)
    {
        foreach (char letter in word)
        {
            if (*text++ != letter) return false;
        }
        return *text == 0;
    }
}

internal sealed class WorldHandle : SafeHandle
{
    public WorldHandle() : base(IntPtr.Zero, true) { }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        Native.farfield_world_free(handle);
        return true;
    }
}

internal sealed class StoreHandle : SafeHandle
{
    public StoreHandle() : base(IntPtr.Zero, true) { }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle() => Native.farfield_store_close(handle) == 0;
}

/// <summary>Unity's IL2CPP knows this by its name, and lets native code call the method that has it.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute : Attribute
{
    public MonoPInvokeCallbackAttribute(Type signature) { }
}
