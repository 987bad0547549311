using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;

/// <summary>Runs each public static method of each class whose name ends in Tests. FIXTURES names their folder.</summary>
static class Runner
{
    public static string Fixture(string path) => Path.Combine(Environment.GetEnvironmentVariable("FIXTURES")!, path);

    public static void Same<T>(T found, T expected)
    {
        if (!Equals(found, expected)) throw new Exception($"found {found}, expected {expected}");
    }

    public static void Fails<T>(Action call, string words) where T : Exception
    {
        try
        {
            call();
        }
        catch (T error) when (error.Message.Contains(words))
        {
            return;
        }
        throw new Exception($"no {typeof(T).Name} with \"{words}\"");
    }

    static int Main()
    {
        // A player's machine may write 1,5.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = culture;
        var suites = typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"));
        int failed = 0;
        foreach (MethodInfo test in suites.SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)))
        {
            try
            {
                test.Invoke(null, null);
                Console.WriteLine($"ok {test.Name}");
            }
            catch (TargetInvocationException thrown)
            {
                Console.WriteLine($"error: {test.Name}: {thrown.InnerException}");
                failed++;
            }
        }
        return failed;
    }
}
