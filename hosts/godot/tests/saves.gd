extends "suite.gd"
## Checksums, saves and recordings.


func test_the_golden_scenarios_reach_their_checksums_at_any_budget() -> void:
	for fixture: String in ["island", "scale", "standby", "trade", "war"]:
		var path: String = environment("FIXTURES").path_join("golden/" + fixture)
		var golden: PackedStringArray = (
			FileAccess.get_file_as_string(path + ".txt").replace("\n", " ").split(" ")
		)
		for budget: int in [1, 8, 0]:
			world = manual_world()
			world.rejected.connect(facts.append)
			world.scenario = environment("FIXTURES").path_join(fixture + ".toml")
			world.budget = budget
			for frame: int in 50:
				world.advance_by(golden[1].to_int() / 50_000.0)
			while world.has_backlog():
				world.advance_by(0)
			same([str(world.get_tick()), str(world.query("summary").jobs)], [golden[1], golden[3]])
			same([world.get_checksum(), world.get_world_checksum()], [golden[5], golden[7]])
			same(stage().size(), world.query("status").physical)
		same(world.load_from_buffer(FileAccess.get_file_as_bytes(path + ".farfield")), OK)
		same(world.get_checksum(), golden[5])


func test_a_load_swaps_the_scene_for_the_saved_one() -> void:
	valley(Vector3.ZERO)
	play(0.1)
	world.get_force_node("gate").report_casualties(2)
	play(0.4)
	var save: PackedByteArray = world.save_to_buffer()
	var checksum: String = world.get_checksum()
	player.position = ROAD
	play(2)
	same(world.load_from_buffer(save.slice(0, -9)), ERR_FILE_CORRUPT)
	complained("damaged")
	same(stage(), ["scouts 3 #1"])

	var old: FarfieldForce = world.get_force_node("scouts")
	same([world.load_from_buffer(save), world.get_checksum(), stage()], [OK, checksum, []])
	same(old.report_casualties(1), ERR_UNCONFIGURED)
	complained("no running world")
	player.position = Vector3.ZERO
	play(0.1)
	same([stage(), world.get_tick()], [["gate 4 #2"], 600])
	replays()


func test_a_handler_may_load() -> void:
	valley(Vector3.ZERO)
	play(1)
	var save: PackedByteArray = world.save_to_buffer()
	world.casualties.connect(func(_fact: Dictionary) -> void: world.load_from_buffer(save))
	world.get_force_node("gate").report_casualties(6)
	play(0.2)
	same([stage(), facts_of("eliminated")], [["gate 6 #2"], []])
