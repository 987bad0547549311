#nullable enable
using System;

namespace Farfield.Unity
{
    /// <summary>Makes a copy of a prefab for each physical force of the <see cref="FarfieldWorld"/> beside it.</summary>
    public class FarfieldSpawner : FarfieldBehaviour
    {
        /// <summary>The prefab for each kind of force.</summary>
        public Entry[] Kinds = Array.Empty<Entry>();
        /// <summary>The prefab for every other kind.</summary>
        public FarfieldForce? Default;

        /// <summary>A force has been given its prefab.</summary>
        public event Action<FarfieldForce>? Spawned;

        /// <summary>The prefab for a force. Without one the spawn fails, and is tried again after its dwell.</summary>
        protected virtual FarfieldForce? Choose(string kind, Id id, Facts.Materialised spawn)
        {
            FarfieldForce? own = Array.Find(Kinds, entry => entry.Kind == kind)?.Prefab;
            return Exists(own) ? own : Default;
        }

        internal FarfieldForce? Spawn(World world, Id id, Facts.Materialised spawn)
        {
            string kind = world.Query(Topics.Force, id)["kind"].Text;
            FarfieldForce? prefab = Choose(kind, id, spawn);
            if (!Exists(prefab))
            {
                Warn($"the spawner has no prefab for the kind \"{kind}\"");
                return null;
            }
            FarfieldForce force = Copy(prefab!, id.ToString(), spawn.At, spawn.Heading);
            force.Begin(world, id, kind, spawn, Spawned);
            return force;
        }

        /// <summary>One kind and its prefab.</summary>
        [Serializable]
        public sealed class Entry
        {
            /// <summary>As in "patrol".</summary>
            public string Kind = "";
            /// <summary>What its forces are spawned as.</summary>
            public FarfieldForce? Prefab;
        }
    }
}
