extends Node3D
## What every suite has. A test fails by leaving anything in `errors`.

const ROAD: Vector3 = Vector3(5000, 0, 0)
const NOWHERE: Vector3 = Vector3(-9000, 0, 0)

var errors: Array[String]
var world: FarfieldWorld
var player: FarfieldObserver
var facts: Array[Dictionary] = []


func same(found: Variant, expected: Variant) -> void:
	if typeof(found) != typeof(expected) or found != expected:
		push_error("found %s, expected %s" % [var_to_str(found), var_to_str(expected)])


## Takes the one error or warning that has been pushed, which must have these words.
func complained(words: String) -> void:
	if errors.size() == 1 and words in errors[0]:
		errors.clear()
	else:
		push_error("expected one error with '%s', found %s" % [words, errors])


func manual_world() -> FarfieldWorld:
	var node: FarfieldWorld = FarfieldWorld.new()
	node.process_callback = FarfieldWorld.PROCESS_CALLBACK_MANUAL
	node.fact_recorded.connect(facts.append)
	add_child(node)
	return node


## `gate` stands 100 m north of the origin, and `scouts` walk east at 2 m/s from `ROAD`.
func valley(start: Vector3) -> void:
	world = manual_world()
	world.record = true
	world.set("settings/dwell", 1)
	world.set("settings/review_every", 0.5)
	var gate: Dictionary = {"id": "gate", "kind": "garrison", "strength": 6, "at": [0, 100]}
	var scouts: Dictionary = {
		"id": "scouts", "kind": "patrol", "strength": 3, "route": "road", "speed": 2
	}
	var points: PackedVector3Array = [ROAD, Vector3(6000, 0, 0), Vector3(6000, 0, -700)]
	same(world.define({"force": [gate, scouts], "route": [{"id": "road", "points": points}]}), OK)
	player = FarfieldObserver.new()
	player.position = start
	add_child(player)


func play(seconds: float) -> void:
	for frame: int in roundi(seconds * 10):
		world.advance_by(0.1)


func frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame


## Each force's id, agents and token.
func stage() -> Array:
	var all: Array = []
	for force: FarfieldForce in world.get_children():
		if not force.is_queued_for_deletion():
			all.append("%s %d #%d" % [force.force_id, force.agents, force.materialised.token])
	all.sort()
	return all


func facts_of(kind: String) -> Array:
	return facts.filter(func(fact: Dictionary) -> bool: return fact.fact == kind)


func environment(variable: String) -> String:
	if not OS.has_environment(variable):
		push_error("%s is not set" % variable)
	return OS.get_environment(variable)


## Runs the world's recording through the command line.
func replays() -> void:
	var path: String = ProjectSettings.globalize_path("res://played.farfield")
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	file.store_buffer(world.save_to_buffer())
	file.close()
	var output: Array = []
	var arguments: PackedStringArray = ["replay", path, "--budget", "1", "--json"]
	same(OS.execute(environment("FARFIELD"), arguments, output), 0)
	same(JSON.parse_string(output[0]).checksum, world.get_checksum())
