using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Farfield;

/// <summary>x east, y up and z north, in metres. These are Unity's axes too.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct Point : IEquatable<Point>
{
    /// <summary>In metres.</summary>
    public readonly double X, Y, Z;

    /// <summary>From its three axes.</summary>
    public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);

    /// <summary>At a height of 0.</summary>
    public static implicit operator Point((double X, double Z) at) => new(at.X, 0, at.Z);

    /// <summary>From its three axes.</summary>
    public static implicit operator Point((double X, double Y, double Z) at) => new(at.X, at.Y, at.Z);

    /// <summary>From a vector in the same axes.</summary>
    public static implicit operator Point(Vector3 at) => new(at.X, at.Y, at.Z);

    /// <inheritdoc/>
    public bool Equals(Point other) => X == other.X && Y == other.Y && Z == other.Z;

    /// <inheritdoc/>
    public override bool Equals(object? other) => other is Point point && Equals(point);

    /// <inheritdoc/>
    public override int GetHashCode() => HashCode.Combine(X, Y, Z);

    /// <inheritdoc/>
    public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}

/// <summary>Where a command means: a point, degrees, or the name of a place or a settlement.</summary>
public readonly struct Position
{
    Position(object written) => Written = written;

    internal object? Written { get; }

    /// <summary>On a map that is in degrees.</summary>
    public static Position Degrees(double longitude, double latitude) => new(new Table { ["lon"] = longitude, ["lat"] = latitude });

    /// <summary>A point.</summary>
    public static implicit operator Position(Point at) => new(at);

    /// <summary>A point at a height of 0.</summary>
    public static implicit operator Position((double X, double Z) at) => new((Point)at);

    /// <summary>A point.</summary>
    public static implicit operator Position((double X, double Y, double Z) at) => new((Point)at);

    /// <summary>A place or a settlement.</summary>
    public static implicit operator Position(string name) => new(name);

    /// <summary>A place or a settlement.</summary>
    public static implicit operator Position(Id id) => new(id);
}

/// <summary>A time in a command: a <see cref="TimeSpan"/>, or text with a unit, as in "1h30m".</summary>
public readonly struct Duration
{
    Duration(string written) => Written = written;

    internal string? Written { get; }

    /// <summary>From text with a unit.</summary>
    public static implicit operator Duration(string time) => new(time);

    /// <summary>To the nearest millisecond.</summary>
    public static implicit operator Duration(TimeSpan time) => new(FormattableString.Invariant($"{time.TotalMilliseconds:F0}ms"));
}
