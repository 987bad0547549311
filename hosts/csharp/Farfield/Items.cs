using System;
using System.Collections;
using System.Collections.Generic;

namespace Farfield;

/// <summary>A list in a fact. <c>foreach</c> over it makes no garbage.</summary>
public readonly struct Items<T> : IReadOnlyList<T>
{
    readonly Value list;
    readonly Func<Value, T> read;

    internal Items(Value list, Func<Value, T> read) => (this.list, this.read) = (list, read);

    /// <inheritdoc/>
    public int Count => list.Count;

    /// <inheritdoc/>
    public T this[int index] => (uint)index < (uint)Count ? read(list[index]) : throw new ArgumentOutOfRangeException(nameof(index));

    /// <summary>Its items in order.</summary>
    public Enumerator GetEnumerator() => new(list, read);

    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>What <c>foreach</c> uses.</summary>
    public struct Enumerator : IEnumerator<T>
    {
        readonly Value list;
        readonly Func<Value, T> read;
        int next;

        internal Enumerator(Value list, Func<Value, T> read) => (this.list, this.read, next) = (list, read, 0);

        /// <inheritdoc/>
        public T Current => read(list[next - 1]);

        object? IEnumerator.Current => Current;

        /// <inheritdoc/>
        public bool MoveNext() => next++ < list.Count;

        /// <inheritdoc/>
        public void Reset() => next = 0;

        /// <inheritdoc/>
        public void Dispose() { }
    }
}

/// <summary>Amounts in a fact, such as of goods or of units, by id.</summary>
public readonly struct Entries<T> : IReadOnlyCollection<KeyValuePair<Id, T>>
{
    readonly Value table;
    readonly Func<Value, T> read;

    internal Entries(Value table, Func<Value, T> read) => (this.table, this.read) = (table, read);

    /// <inheritdoc/>
    public int Count => table.Count;

    /// <summary>The amount for a name, which is 0 if it is not listed.</summary>
    public T this[string name] => read(table[name]);

    /// <summary>Each id with its amount.</summary>
    public Enumerator GetEnumerator() => new(this);

    IEnumerator<KeyValuePair<Id, T>> IEnumerable<KeyValuePair<Id, T>>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>What <c>foreach</c> uses.</summary>
    public struct Enumerator : IEnumerator<KeyValuePair<Id, T>>
    {
        readonly Entries<T> all;
        int next;

        internal Enumerator(Entries<T> all) => (this.all, next) = (all, 0);

        /// <inheritdoc/>
        public KeyValuePair<Id, T> Current => new(all.table[next - 1].KeyId, all.read(all.table[next - 1]));

        object IEnumerator.Current => Current;

        /// <inheritdoc/>
        public bool MoveNext() => next++ < all.Count;

        /// <inheritdoc/>
        public void Reset() => next = 0;

        /// <inheritdoc/>
        public void Dispose() { }
    }
}
