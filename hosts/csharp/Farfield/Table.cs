using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

namespace Farfield;

/// <summary>Keys and their values, as a table of a scenario has them.</summary>
public class Table
{
    const int Deepest = 32;
    readonly Dictionary<string, object> keys = new();

    /// <summary>Any key: one of a question, a pool's budget, or one that has a property too. Null leaves it out.</summary>
    public object? this[string key]
    {
        get => keys.TryGetValue(key, out object? value) ? value : null;
        set
        {
            if (value is null) keys.Remove(key);
            else keys[key] = value;
        }
    }

    /// <summary>As JSON.</summary>
    public override string ToString() => Json(this);

    internal static string Json(object? value) => Write(new StringBuilder(), value, 0).ToString();

    static StringBuilder Write(StringBuilder json, object? value, int depth) => value switch
    {
        _ when depth > Deepest => throw Interop.Invalid("a value is nested too deeply, or holds itself"),
        null => json.Append("null"),
        bool flag => json.Append(flag ? "true" : "false"),
        string text => json.Append('"').Append(Regex.Replace(text, @"[""\\\x00-\x1f]", it => $"\\u{(int)it.Value[0]:x4}")).Append('"'),
        Id id => Write(json, id.ToString(), depth),
        Enum word => Write(json, Regex.Replace(word.ToString(), "(?<=.)[A-Z]", "_$0").ToLowerInvariant(), depth),
        Duration time => Write(json, time.Written ?? "", depth),
        TimeSpan time => Write(json, (Duration)time, depth),
        Position at => Write(json, at.Written ?? "", depth),
        Point at => Write(json, new[] { at.X, at.Y, at.Z }, depth),
        System.Runtime.CompilerServices.ITuple tuple => List(json, '[', tuple.Length, at => Write(json, tuple[at], depth + 1)),
        double number when !double.IsFinite(number) => throw Interop.Invalid($"a number cannot be {number}"),
        double number => json.Append(number.ToString("G17", CultureInfo.InvariantCulture)),
        float or decimal => Write(json, Convert.ToDouble(value, CultureInfo.InvariantCulture), depth),
        int or long or uint or ulong or short or ushort or byte or sbyte => json.Append(Convert.ToString(value, CultureInfo.InvariantCulture)),
        Table table => Write(json, table.keys, depth),
        IDictionary table => Each(json, '{', table.Keys, key => Write(Write(json, key.ToString(), depth).Append(':'), table[key], depth + 1)),
        IEnumerable items => Each(json, '[', items, item => Write(json, item, depth + 1)),
        _ => throw Interop.Invalid($"a {value.GetType().Name} has no meaning to Farfield"),
    };

    static StringBuilder List(StringBuilder json, char open, int count, Action<int> write) =>
        Each(json, open, System.Linq.Enumerable.Range(0, count), at => write((int)at));

    static StringBuilder Each(StringBuilder json, char open, IEnumerable items, Action<object> write)
    {
        int start = json.Append(open).Length;
        foreach (object item in items)
        {
            if (json.Length > start) json.Append(',');
            write(item);
        }
        return json.Append(open == '[' ? ']' : '}');
    }
}

/// <summary>Any command. Each has a class of its own in <see cref="Commands"/>.</summary>
public class Command : Table
{
    /// <summary>The command with this word, and no keys yet.</summary>
    public Command(string verb) => this["do"] = verb;

    /// <summary>The tick at which it runs. By default the next.</summary>
    public long? Time { get => (long?)this["time"]; set => this["time"] = value; }

    /// <summary>A number that its facts repeat.</summary>
    public ulong? Tag
    {
        get => this["tag"] is string digits ? ulong.Parse(digits, CultureInfo.InvariantCulture) : null;
        set => this["tag"] = value?.ToString(CultureInfo.InvariantCulture);
    }

    /// <summary>The peer's number in lockstep. Within a tick, lower sources run first.</summary>
    public long? Source { get => (long?)this["source"]; set => this["source"] = value; }
}
