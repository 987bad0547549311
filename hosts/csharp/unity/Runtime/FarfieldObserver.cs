#nullable enable
using System.Collections.Generic;

namespace Farfield.Unity
{
    /// <summary>Forces near this become physical. Put it on a player or a camera. It is an observer while it is enabled.</summary>
    public class FarfieldObserver : FarfieldBehaviour
    {
        internal static readonly List<FarfieldObserver> All = new List<FarfieldObserver>();

        /// <summary>Its id, which no other observer may have. If it is empty when it is enabled, it gets one.</summary>
        public string Id = "";
        /// <summary>Its class of observer, or nothing.</summary>
        public string Class = "";
        /// <summary>The location that it is in, or nothing for the default one.</summary>
        public string Location = "";
        /// <summary>The world that it looks at, or none for every world.</summary>
        public FarfieldWorld? World;

        /// <summary>Metres a second, for looking ahead.</summary>
        public Point Velocity { get; set; }

        /// <summary>Joins.</summary>
        protected virtual void OnEnable()
        {
            if (Id.Length == 0) Id = UniqueName;
            All.Add(this);
        }

        /// <summary>Leaves.</summary>
        protected virtual void OnDisable() => All.Remove(this);

        internal Observer Now() => new Observer(Id, Position)
        {
            Velocity = Velocity,
            Location = new Id(Location.Length > 0 ? Location : "default"),
            Class = Class.Length > 0 ? new Id(Class) : (Id?)null,
        };
    }
}
