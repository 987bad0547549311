extends "suite.gd"
## What a script gets wrong is named, and changes nothing.


func test_a_bad_command_is_an_error() -> void:
	valley(Vector3.ZERO)
	var endless: Array = []
	endless.append(endless)
	var good: Dictionary = {"do": "casualties", "id": "gate", "count": 1}
	var cases: Dictionary = {
		'"casualties"': {"do": "casualtys", "id": "gate"},
		'"count"': [good, {"do": "casualties", "id": "gate", "count": -1}],
		"type Color": {"do": "place", "id": "gate", "at": Color.RED},
		"type Object": self,
		"at: (nan": {"do": "place", "id": "gate", "at": Vector3(NAN, 0, 0)},
		"not a finite": {"do": "update", "id": "gate", "speed": INF},
		"16 deep": endless,
	}
	for words: String in cases:
		same(world.submit(cases[words]), ERR_INVALID_PARAMETER)
		complained(words)
		same([words in world.get_last_error(), ".json" in world.get_last_error()], [true, false])
	endless.clear()
	play(1)
	same(world.get_force_node("gate").report_casualties(-1), ERR_INVALID_PARAMETER)
	complained("-1 is not")
	same(world.query("force", "gate").strength, 6)


func test_a_command_that_went_through_json_is_taken() -> void:
	valley(Vector3.ZERO)
	same(world.submit(JSON.parse_string('{"do": "casualties", "id": "gate", "count": 2}')), OK)
	play(0.1)
	same(facts_of("casualties")[0].strength, 4)


func test_a_rejection_warns_unless_it_is_heard() -> void:
	valley(Vector3.ZERO)
	world.submit({"do": "remove", "id": "nobody"})
	play(0.1)
	complained("nobody")
	var tags: Array = []
	world.rejected.connect(func(fact: Dictionary) -> void: tags.append(fact.tag))
	world.submit({"do": "remove", "id": "nobody", "tag": 7})
	play(0.1)
	same(tags, ["7"])


func test_a_bad_question_is_an_error_but_a_missing_record_is_not() -> void:
	valley(Vector3.ZERO)
	same(world.query("force", "nobody"), null)
	same(world.query("stats"), null)
	complained('"status"')
	same([world.skip_until("arived", 9000), world.get_tick()], [false, 0])
	complained("arived")


func test_an_observer_out_of_range_is_named_once() -> void:
	valley(Vector3(1e12, 0, 0))
	player.observer_id = "lost"
	play(1)
	complained('"lost"')
	player.enabled = false
	play(1)


func test_a_missing_scenario_is_named() -> void:
	world = manual_world()
	world.scenario = "res://nowhere.toml"
	same(world.save_to_buffer(), PackedByteArray())
	complained("nowhere.toml")
