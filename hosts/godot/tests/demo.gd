extends "suite.gd"
## The demo, played by its keys, and the example of the manual.

const DEMO: PackedScene = preload("res://main.tscn")


func press(key: Key) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.keycode = key
	event.pressed = true
	get_viewport().push_input(event)
	await frames(3)


func walk(action: String, seconds: int) -> void:
	Input.action_press(action)
	await frames(seconds * 60)
	Input.action_release(action)


func soldiers() -> int:
	return get_tree().get_node_count_in_group("soldiers")


func test_the_demo_walks_shoots_saves_and_loads() -> void:
	var demo: Node = DEMO.instantiate()
	demo.set("save_path", "res://demo.save")
	add_child(demo)
	world = demo.get_node("World")
	await press(KEY_F9)
	same([stage(), soldiers()], [["gate 6 #1"], 6])
	await press(KEY_SPACE)
	await press(KEY_SPACE)
	await walk("ui_up", 8)
	same([stage(), soldiers()], [["watch 3 #1"], 3])
	await press(KEY_F5)
	for shot: int in 3:
		await press(KEY_SPACE)
	same([stage(), world.query("force", "watch").eliminated], [[], true])
	await walk("ui_up", 18)
	same(soldiers() > 0 and soldiers() <= 24, true)
	replays()

	# A save that cannot be written leaves the last one.
	FileAccess.set_unix_permissions("res://demo.save", FileAccess.UNIX_READ_OWNER)
	await press(KEY_F5)
	complained("read-only")
	await press(KEY_F9)
	same([stage(), soldiers()], [["watch 3 #2"], 3])
	await walk("ui_down", 8)
	same([stage(), soldiers()], [["gate 4 #2"], 4])
	replays()


func test_the_demo_drives_a_convoy_and_hands_it_back_without_its_turning_round() -> void:
	var demo: Node = DEMO.instantiate()
	demo.get_node("Player").position = Vector3(150, 1, 0)
	add_child(demo)
	world = demo.get_node("World")
	await frames(60 * 9)
	# At its own speed it would not have reached the first corner yet.
	var driven: Vector3 = world.query("force", "supply").at
	same([stage(), driven.x > 175.0, roundi(driven.z)], [["supply 2 #1"], true, 40])
	await frames(60 * 11)
	# It has passed both corners, and is on the last stretch, which runs south along x = 190.
	var handed_back: Vector3 = world.query("force", "supply").at
	await frames(60 * 5)
	var gone: Vector3 = world.query("force", "supply").at - handed_back
	same([stage(), roundi(handed_back.x), gone.round()], [[], 190, Vector3(0, 0, 20)])
	replays()


func test_the_example_of_the_manual_runs() -> void:
	var example: Node = load("res://example.gd").new()
	add_child(example)
	world = example.get("world")
	world.fact_recorded.connect(facts.append)
	await frames(60 * 40)
	same([facts_of("materialised").size(), facts_of("dematerialised").size()], [1, 1])
	same(world.query("force", "guards").strength, 3)
	replays()
	var path: String = ProjectSettings.globalize_path("res://patrol.farfield")
	same(OS.execute(environment("FARFIELD"), ["replay", path]), 0)
