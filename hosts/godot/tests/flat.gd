extends "suite.gd"
## A 2D game, and physics interpolation.


class Watcher:
	extends Node2D

	var resets: int = 0

	func _notification(what: int) -> void:
		resets += int(what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION)


## At 16 pixels a metre, `scouts` walk up the screen at 2 m/s from 10 m right of the origin.
func field() -> FarfieldForce2D:
	world = manual_world()
	world.pixels_per_metre = 16
	world.record = true
	var spawned: Array[FarfieldForce2D] = []
	world.force_spawned_2d.connect(spawned.append)
	var scouts: Dictionary = {"id": "scouts", "kind": "patrol", "strength": 3, "speed": 2}
	world.define({"force": [scouts.merged({"at": Vector2(160, 0), "to": Vector2(160, -16000)})]})
	var eye: FarfieldObserver2D = FarfieldObserver2D.new()
	eye.position = Vector2(-32, 48)
	add_child(eye)
	play(10)
	return spawned[0]


func test_pixels_and_rotations_go_both_ways() -> void:
	var scouts: FarfieldForce2D = field()
	same([scouts.position, roundi(scouts.rotation_degrees)], [Vector2(160, -320), -90])
	same(scouts.remaining_route, PackedVector2Array([Vector2(160, -16000)]))
	same(world.get_force_node_2d("scouts") == scouts and not world.get_force_node("scouts"), true)
	same(world.query("observers")[0].at, Vector2(-32, 48))
	same(world.ask("near", {"at": [10, 20], "radius_m": 1}), ["scouts"])
	scouts.host_driven = true
	scouts.position = Vector2(0, 80)
	scouts.look_at(Vector2(-100, 80))
	play(1)
	same([world.ask("near", {"at": [0, -5], "radius_m": 0.1})], [["scouts"]])
	same(world.query("force", "scouts").heading, 270.0)
	scouts.report_casualties(3)
	play(1)
	same(scouts.is_queued_for_deletion(), true)
	replays()


func test_a_new_scale_moves_the_nodes_and_a_misspelt_class_is_told_once() -> void:
	var scouts: FarfieldForce2D = field()
	world.pixels_per_metre = 32
	var eye: FarfieldObserver2D = FarfieldObserver2D.new()
	eye.observer_class = "snipr"
	add_child(eye)
	play(5)
	complained("class")
	same(scouts.position, Vector2(320, -960))


func test_with_interpolation_forces_move_in_physics_frames_and_a_jump_is_not_smeared() -> void:
	var watcher: Watcher = Watcher.new()
	var scouts: FarfieldForce2D = field()
	scouts.add_child(watcher)
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	world.process_callback = FarfieldWorld.PROCESS_CALLBACK_IDLE
	var ticks: Dictionary = {}
	for frame: int in 60:
		await frames(1)
		ticks[world.get_tick() % 100] = true
	same([ticks.keys(), absi(world.get_tick() - 11000) <= 200], [[0], true])
	var before: int = watcher.resets
	world.submit({"do": "place", "id": "scouts", "at": Vector2(800, 0)})
	await frames(12)
	same([watcher.resets - before, roundi(scouts.position.x)], [1, 800])
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_the_2d_demo_walks_and_shoots() -> void:
	var demo: Node = load("res://flat.tscn").instantiate()
	add_child(demo)
	world = demo.get_node("World")
	await frames(3)
	var event: InputEventKey = InputEventKey.new()
	event.keycode = KEY_SPACE
	event.pressed = true
	get_viewport().push_input(event)
	await frames(3)
	var gate: FarfieldForce2D = world.get_force_node_2d("gate")
	same([gate.position, gate.agents], [Vector2(48, -120), 5])
	Input.action_press("ui_up")
	await frames(8 * 60)
	Input.action_release("ui_up")
	same([not world.get_force_node_2d("gate"), world.get_force_node_2d("watch").agents], [true, 3])
	replays()
