using System.Globalization;

namespace Farfield;

/// <summary>What one kind of fact says. Each of <see cref="Facts"/> is one.</summary>
public interface IFact<T> where T : struct, IFact<T>
{
    /// <summary>Its name, as in "materialised".</summary>
    string Kind { get; }

    /// <summary>The fact that has these fields.</summary>
    T Of(Value fields);
}

/// <summary>Something that happened. It can be read until its world next advances, unless you <see cref="Keep"/> it.</summary>
public readonly struct Fact
{
    internal Fact(Value fields)
    {
        int known = fields["fact"].Among(Words.Facts);
        (Fields, Kind, Subject, Tick) = (fields, known < 0 ? fields["fact"].Text : Words.Facts[known], fields["id"].Id, fields["tick"].Whole);
    }

    /// <summary>Its name, as in "materialised".</summary>
    public string Kind { get; }

    /// <summary>The record that it is about.</summary>
    public Id Subject { get; }

    /// <summary>When it happened, in milliseconds.</summary>
    public long Tick { get; }

    /// <summary>All its keys, with its number <c>n</c> and that of its <c>cause</c>.</summary>
    public Value Fields { get; }

    /// <summary>The tag of the command that gave it.</summary>
    public ulong? Tag => Fields["tag"].IsNull ? null : ulong.Parse(Fields["tag"].Text, CultureInfo.InvariantCulture);

    /// <summary>Whether it is of a kind.</summary>
    public bool Is<T>() where T : struct, IFact<T> => Kind == default(T).Kind;

    /// <summary>The same, with what it says: <c>fact.Is(out Facts.Materialised spawn)</c>.</summary>
    public bool Is<T>(out T said) where T : struct, IFact<T>
    {
        said = Is<T>() ? default(T).Of(Fields) : default;
        return Is<T>();
    }

    /// <summary>A copy that lasts.</summary>
    public Fact Keep() => new(Fields.Copy());

    /// <summary>As JSON.</summary>
    public override string ToString() => Fields.ToString();
}
