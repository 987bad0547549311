#nullable disable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

// A stand-in for as much of Unity as the components call.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public Vector3 eulerAngles;

        public static Quaternion Euler(float x, float y, float z) => new() { eulerAngles = new Vector3(x, y, z) };
    }

    public class Transform
    {
        public Vector3 position, eulerAngles;

        public void SetPositionAndRotation(Vector3 at, Quaternion facing) => (position, eulerAngles) = (at, facing.eulerAngles);
    }

    public class GameObject
    {
        public static readonly List<GameObject> Scene = new();
        public readonly Transform transform = new();
        public readonly List<MonoBehaviour> components = new();

        public GameObject() => Scene.Add(this);

        public static void Send(MonoBehaviour to, string message)
        {
            MethodInfo method = to.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic);
            ((Action)method?.CreateDelegate(typeof(Action), to))?.Invoke();
        }

        public T AddComponent<T>() where T : MonoBehaviour, new()
        {
            var component = new T { gameObject = this };
            components.Add(component);
            Send(component, "OnEnable");
            return component;
        }
    }

    public class MonoBehaviour
    {
        public GameObject gameObject;
        public string name = "GameObject";

        public Transform transform => this == null ? throw new InvalidOperationException("it has been destroyed") : gameObject.transform;

        public static bool operator ==(MonoBehaviour a, MonoBehaviour b) => ReferenceEquals(Living(a), Living(b));

        public static bool operator !=(MonoBehaviour a, MonoBehaviour b) => !(a == b);

        public static T Instantiate<T>(T prefab, Vector3 at, Quaternion facing) where T : MonoBehaviour
        {
            var copy = (T)Activator.CreateInstance(prefab.GetType());
            foreach (FieldInfo field in prefab.GetType().GetFields()) field.SetValue(copy, field.GetValue(prefab));
            (copy.gameObject = new GameObject()).components.Add(copy);
            copy.transform.SetPositionAndRotation(at, facing);
            return copy;
        }

        public static void Destroy(GameObject it)
        {
            it.components.ForEach(component => Array.ForEach(new[] { "OnDisable", "OnDestroy" }, word => GameObject.Send(component, word)));
            GameObject.Scene.Remove(it);
        }

        public override bool Equals(object other) => this == other as MonoBehaviour;

        public override int GetHashCode() => base.GetHashCode();

        public int GetInstanceID() => GetHashCode();

        public bool TryGetComponent<T>(out T component) => (component = gameObject.components.OfType<T>().FirstOrDefault()) != null;

        static MonoBehaviour Living(MonoBehaviour it) => it is not null && GameObject.Scene.Contains(it.gameObject) ? it : null;
    }

    public static class Time
    {
        public static float deltaTime = 0.125f;
    }

    public static class Application
    {
        public static string streamingAssetsPath => Runner.Fixture("");
    }

    public static class Debug
    {
        public static readonly List<string> Warnings = new();

        public static void LogWarning(object message, MonoBehaviour context) => Warnings.Add((string)message);
    }
}
