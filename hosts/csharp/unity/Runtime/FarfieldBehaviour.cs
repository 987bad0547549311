#nullable enable
using UnityEngine;

namespace Farfield.Unity
{
    /// <summary>Every call that the components make to Unity.</summary>
    public abstract class FarfieldBehaviour : MonoBehaviour
    {
        /// <summary>A point of the world, as Unity has it.</summary>
        public static Vector3 ToVector(Point at) => new Vector3((float)at.X, (float)at.Y, (float)at.Z);

        /// <summary>A position in Unity, as the world has it.</summary>
        public static Point ToPoint(Vector3 at) => new Point(at.x, at.y, at.z);

        private protected static double FrameSeconds => Time.deltaTime;

        private protected static string AssetsFolder => Application.streamingAssetsPath;

        private protected Point Position => ToPoint(transform.position);

        private protected double Heading => transform.eulerAngles.y;

        private protected string UniqueName => $"{name}-{GetInstanceID()}";

        /// <summary>Unity has what it has destroyed equal null.</summary>
        private protected static bool Exists(FarfieldBehaviour? it) => it != null;

        private protected T? Sibling<T>() where T : FarfieldBehaviour => TryGetComponent(out T it) ? it : null;

        private protected void MoveTo(Point at, double heading) => transform.SetPositionAndRotation(ToVector(at), Facing(heading));

        private protected T Copy<T>(T prefab, string label, Point at, double heading) where T : FarfieldBehaviour
        {
            T copy = Instantiate(prefab, ToVector(at), Facing(heading));
            copy.name = label;
            return copy;
        }

        private protected void Remove() => Destroy(gameObject);

        private protected void Warn(string message) => Debug.LogWarning("Farfield: " + message, this);

        static Quaternion Facing(double heading) => Quaternion.Euler(0, (float)heading, 0);
    }
}
