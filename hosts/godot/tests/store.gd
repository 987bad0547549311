extends "suite.gd"
## The store, patches and short recordings.


func test_a_slot_gives_back_its_autosave_and_its_journal() -> void:
	var store: FarfieldStore = FarfieldStore.new()
	valley(Vector3.ZERO)
	same(store.commit("auto", world), ERR_UNCONFIGURED)
	complained("not open")
	same([store.open("user://game.store"), store.keep(2)], [OK, OK])
	play(1)
	same([store.commit("auto", world), store.commit("auto", world)], [OK, OK])
	play(1)
	same(store.autosave("auto", world), OK)
	same(store.submit("auto", world, {"do": "casualties", "id": "gate", "count": 2}), OK)
	player.position = ROAD
	play(2)

	store = FarfieldStore.new()
	store.open("user://game.store")
	var generations: Array = store.get_slots()[0].generations
	same(generations.map(func(it: Dictionary) -> int: return it.tick), [2000, 1000])
	same([store.load("auto", world), world.get_tick(), stage()], [OK, 2000, []])
	player.position = Vector3.ZERO
	play(0.1)
	same(stage(), ["gate 4 #2"])
	same(store.get_history("auto", world, 0, 2000)[0].fact, "defined")
	same(world.load_from_buffer(store.export_to_buffer("auto")), OK)
	replays()
	same([store.prune_history("auto", 1), store.prune_history("none", 1)], [OK, ERR_DOES_NOT_EXIST])
	complained("no slot")
	same([store.remove("auto"), store.load("auto", world)], [OK, ERR_DOES_NOT_EXIST])
	complained("no slot")


func test_a_patch_reaches_a_played_world_once() -> void:
	valley(NOWHERE)
	world.keep_last(1, 0)
	play(5)
	var file: FileAccess = FileAccess.open("user://patch.toml", FileAccess.WRITE)
	file.store_string("force = [{ id = 'new', kind = 'garrison', strength = 2, at = [0, 0] }]")
	file.close()
	var changes: Array = [{"kind": "force", "id": "new", "added": true}]
	same(
		[world.revise("user://patch.toml", true), world.revise("user://patch.toml")],
		[changes, changes]
	)
	same(world.revise("user://patch.toml"), [])
	play(0.1)
	same(world.query("force", "new").strength, 2)
	replays()
	same(world.revise("user://nothing.toml"), null)
	complained("cannot read")
