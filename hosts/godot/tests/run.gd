extends SceneTree
## Runs each `test_` method of each suite in a node of its own. `.ci/godot` starts it.

const SUITES: Array[String] = [
	"api", "scene", "content", "input", "saves", "store", "handlers", "demo", "flat", "shipping"
]


## Catches what Godot only prints: a script's error, a panic, or a warning that no test expects.
class Listener:
	extends Logger

	var heard: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		heard.append(code + rationale)


func _initialize() -> void:
	var listener: Listener = Listener.new()
	OS.add_logger(listener)
	var failed: int = 0
	for name: String in SUITES:
		var script: GDScript = load("res://tests/%s.gd" % name)
		if not script.can_instantiate():
			failed += 1
			continue
		for method: Dictionary in script.get_script_method_list():
			if method.name.begins_with("test_"):
				await process_frame
				var suite: Node = script.new()
				suite.set("errors", listener.heard)
				root.add_child(suite)
				await suite.call(method.name)
				suite.queue_free()
				await suite.tree_exited
				var verdict: String = "ok" if listener.heard.is_empty() else "FAILED"
				print("%s %s.%s" % [verdict, name, method.name])
				failed += mini(listener.heard.size(), 1)
				listener.heard.clear()
	print("%d failed" % failed)
	OS.remove_logger(listener)
	quit(mini(failed, 1))
