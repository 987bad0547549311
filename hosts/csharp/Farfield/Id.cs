using System;
using System.Globalization;
using System.Text;

namespace Farfield;

/// <summary>A record's name, or its number. It is compared by number, and makes no garbage until it is printed.</summary>
public readonly struct Id : IEquatable<Id>
{
    /// <summary>Its name, or the world that knows it.</summary>
    readonly object? source;

    /// <summary>The id with this number.</summary>
    public Id(ulong number) : this(number, null) { }

    /// <summary>The id that a name stands for in every world. Digits with no leading zero are that number.</summary>
    public unsafe Id(string name)
    {
        int length = Encoding.UTF8.GetByteCount(Interop.Whole(name));
        if (length >= Native.NameSize) throw Interop.Invalid($"a name has at most {Native.NameSize - 1} bytes, not {length}");
        byte* text = stackalloc byte[length + 1];
        text[Encoding.UTF8.GetBytes(name, new Span<byte>(text, length))] = 0;
        Interop.Check(Native.farfield_id(text, out ulong number));
        (Number, source) = (number, name);
    }

    internal Id(ulong number, object? source) => (Number, this.source) = (number, source);

    /// <summary>What it is stored as.</summary>
    public ulong Number { get; }

    internal string? GivenName => source as string;

    /// <summary>The id of a name.</summary>
    public static implicit operator Id(string name) => new(name);

    /// <summary>The id with a number.</summary>
    public static implicit operator Id(long number) => new(Interop.Count(number, "an id"));

    /// <inheritdoc/>
    public static bool operator ==(Id a, Id b) => a.Number == b.Number;

    /// <inheritdoc/>
    public static bool operator !=(Id a, Id b) => a.Number != b.Number;

    /// <inheritdoc/>
    public bool Equals(Id other) => this == other;

    /// <inheritdoc/>
    public override bool Equals(object? other) => other is Id id && this == id;

    /// <inheritdoc/>
    public override int GetHashCode() => Number.GetHashCode();

    /// <summary>Its name, or else its digits.</summary>
    public override string ToString() =>
        GivenName ?? (source as World)?.NameOf(Number) ?? Number.ToString(CultureInfo.InvariantCulture);
}
