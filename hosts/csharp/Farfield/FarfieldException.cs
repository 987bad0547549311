using System;

namespace Farfield;

/// <summary>Why a call failed.</summary>
public enum ErrorCode
{
    /// <summary>A scenario, a command, a setting or an argument is malformed, or a file cannot be read.</summary>
    Invalid = -3,
    /// <summary>There is no such record or slot.</summary>
    NotFound = -4,
    /// <summary>A command is for a tick that has passed.</summary>
    Late = -5,
    /// <summary><c>max_commands</c> commands are waiting. Advance the world.</summary>
    Full = -6,
    /// <summary>The bytes are not a save, or were cut short or altered.</summary>
    Damaged = -7,
    /// <summary>A save or this package needs another version of the native library.</summary>
    Version = -8,
    /// <summary>A bug in Farfield. A world that was being changed can only be disposed of.</summary>
    Panic = -9,
    /// <summary>A file or a store cannot be written, or another writer has taken its slot.</summary>
    IO = -10,
}

/// <summary>A call that failed. A command that the world refuses when it runs is a <c>rejected</c> fact instead.</summary>
public sealed class FarfieldException : Exception
{
    internal FarfieldException(ErrorCode code, string message) : base(message) => Code = code;

    /// <summary>Its kind.</summary>
    public ErrorCode Code { get; }
}
