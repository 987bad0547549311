using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Farfield;

/// <summary>What a <see cref="Value"/> is.</summary>
public enum ValueKind
{
    /// <summary>Nothing, or a key that is not there.</summary>
    Null,
    /// <summary>True or false.</summary>
    Flag,
    /// <summary>A number.</summary>
    Number,
    /// <summary>Text, or an id.</summary>
    Text,
    /// <summary>Items in order.</summary>
    List,
    /// <summary>Items with keys.</summary>
    Table,
}

/// <summary>Trees from the library, end to end. A world's own is used again by each advance.</summary>
internal sealed unsafe class Tape
{
    const int Usual = 1 << 20;
    byte[] bytes;
    int length;

    /// <summary>A world's tape leaves it to the world to name ids.</summary>
    internal Tape(World? world) => (World, bytes) = (world, new byte[world is null ? 0 : 1 << 16]);

    internal World? World { get; }

    internal int Version { get; private set; }

    internal void Clear()
    {
        (Version, length) = (Version + 1, 0);
        if (bytes.Length > 16 * Usual) bytes = new byte[Usual];
    }

    internal Span<byte> From(int offset, int version) => version == Version
        ? bytes.AsSpan(offset, length - offset)
        : throw new InvalidOperationException("the world has advanced since this fact was taken; use Fact.Keep to hold one for longer");

    /// <summary>Reads JSON, and frees it.</summary>
    internal Value Take(Native.Buffer* json)
    {
        Native.Buffer tree = default;
        try
        {
            Interop.Check(Native.farfield_json_tree(json->Data, &tree));
            return Add(Interop.Span(tree));
        }
        finally
        {
            Native.farfield_buffer_free(json);
            Native.farfield_buffer_free(&tree);
        }
    }

    internal Value Add(ReadOnlySpan<byte> tree)
    {
        int root = length;
        length = checked(root + tree.Length);
        if (length > bytes.Length) Array.Resize(ref bytes, Math.Max(length, 2 * root));
        tree.CopyTo(bytes.AsSpan(root));
        return new Value(this, root, tree.Length, 0);
    }
}

/// <summary>An answer, or any part of one, with the keys that it has in JSON. Null reads as 0 or as empty.</summary>
public readonly unsafe struct Value : IReadOnlyList<Value>
{
    readonly Tape? tape;
    readonly int version, root, size, offset;

    internal Value(Tape tape, int root, int size, int offset) =>
        (this.tape, version, this.root, this.size, this.offset) = (tape, tape.Version, root, size, offset);

    Span<byte> Tree => tape!.From(root, version);

    Native.Node Node => tape is null ? default : MemoryMarshal.Read<Native.Node>(Tree.Slice(offset));

    /// <summary>What it is.</summary>
    public ValueKind Kind => Node.Kind;

    /// <summary>Whether it is nothing.</summary>
    public bool IsNull => Kind == ValueKind.Null;

    /// <summary>As a flag.</summary>
    public bool Flag => Node.Whole != 0;

    /// <summary>As a count or a tick.</summary>
    public long Whole => Node.Whole;

    /// <summary>As a number.</summary>
    public double Number => Node.Number;

    /// <summary>As a new string.</summary>
    public string Text => Kind == ValueKind.Text ? Encoding.UTF8.GetString(Tree.Slice(Node.Start, Node.Count)) : "";

    /// <summary>As an id.</summary>
    public Id Id => Kind == ValueKind.Text ? IdAt(Node.Start) : default;

    /// <summary>As a point.</summary>
    public Point Point => new(this[0].Number, this[1].Number, this[2].Number);

    /// <summary>Its key in the table that holds it, as a new string.</summary>
    public string Key => Node.Key == 0 ? "" : TextAt(Node.Key);

    /// <summary>How many items a list or a table has.</summary>
    public int Count => Kind >= ValueKind.List ? Node.Count : 0;

    /// <summary>An item, or null.</summary>
    public Value this[int index] =>
        (uint)index < (uint)Count ? new Value(tape!, root, size, Node.Start + index * sizeof(Native.Node)) : default;

    /// <summary>The item with this key, or null.</summary>
    public Value this[string key]
    {
        get
        {
            if (Kind != ValueKind.Table || key.Length > 1024) return default;
            Span<byte> wanted = stackalloc byte[Encoding.UTF8.GetByteCount(key) + 1];
            wanted[Encoding.UTF8.GetBytes(key, wanted)] = 0;
            for (int index = 0, count = Count; index < count; index++)
            {
                if (Tree.Slice(this[index].Node.Key).StartsWith(wanted)) return this[index];
            }
            return default;
        }
    }

    internal Id KeyId => IdAt(Node.Key);

    internal Value Copy() => new Tape(null).Add(Tree.Slice(0, size)).At(offset);

    Value At(int place) => new(tape!, root, size, place);

    /// <summary>Which of these words it is, or -1.</summary>
    internal int Among(string[] words)
    {
        fixed (byte* tree = Tree)
        {
            for (int index = 0; index < words.Length; index++)
            {
                if (Interop.Spells(tree + Node.Start, words[index])) return index;
            }
        }
        return -1;
    }

    string TextAt(int start)
    {
        fixed (byte* tree = Tree) return Interop.Text(tree + start);
    }

    Id IdAt(int start)
    {
        fixed (byte* tree = Tree)
        {
            Interop.Check(Native.farfield_id(tree + start, out ulong number));
            return new Id(number, (object?)tape!.World ?? TextAt(start));
        }
    }

    /// <summary>Its items.</summary>
    public Items<Value>.Enumerator GetEnumerator() => new Items<Value>(this, item => item).GetEnumerator();

    IEnumerator<Value> IEnumerable<Value>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>Text as it is, and all else as JSON.</summary>
    public override string ToString() => Kind == ValueKind.Text ? Text : Table.Json(Plain());

    object? Plain() => Kind switch
    {
        ValueKind.Null => null,
        ValueKind.Flag => Flag,
        ValueKind.Number => Number == Whole ? Whole : (object)Number,
        ValueKind.Text => Text,
        ValueKind.List => System.Linq.Enumerable.Select(this, item => item.Plain()),
        _ => System.Linq.Enumerable.ToDictionary(this, item => item.Key, item => item.Plain()),
    };
}
