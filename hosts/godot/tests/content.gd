extends "suite.gd"
## Resources and settings, as the inspector shows them and a file keeps them.


func record(table: String, keys: Dictionary) -> FarfieldRecord:
	var made: FarfieldRecord = FarfieldRecord.new()
	made.table = table
	for key: String in keys:
		made.set(key, keys[key])
	return made


func property(object: Object, key: String) -> Dictionary:
	for info: Dictionary in object.get_property_list():
		if info.name == key:
			return info
	return {}


func test_a_record_has_the_properties_of_its_table() -> void:
	var force: FarfieldRecord = record("force", {"id": "gate", "strength": 2})
	var types: Array = ["id", "strength", "speed", "at", "radio", "cargo", "members"].map(
		func(key: String) -> String: return type_string(property(force, key).type)
	)
	same(types, ["String", "int", "float", "Vector3", "bool", "Dictionary", "PackedStringArray"])
	same("garrison" in property(force, "kind").hint_string, true)
	same("settlement" in property(force, "table").hint_string, true)
	same(property(force, "strength").usage & PROPERTY_USAGE_CHECKED != 0, true)
	same([property(force, "speed").usage & PROPERTY_USAGE_CHECKED, force.get("speed")], [0, null])
	force.table = "route"
	same(force.to_dictionary(), {"id": "gate"})
	same(property(force, "points").type, TYPE_PACKED_VECTOR3_ARRAY)


func test_content_survives_a_file_and_defines_records() -> void:
	var content: FarfieldContent = FarfieldContent.new()
	var rider: Dictionary = {"id": "rider", "kind": "horse", "strength": 1, "at": "mill"}
	content.records = [
		record("force", rider.merged({"to": Vector3(30, 0, -900), "radio": false})),
		null,
		record("kind", {"id": "horse", "speed": 8}),
		record("settlement", {"id": "mill", "at": Vector3(30, 0, -40), "stock": {"grain": 5}}),
	]
	same(ResourceSaver.save(content, "res://saved.tres"), OK)
	var loaded: FarfieldContent = ResourceLoader.load(
		"res://saved.tres", "", ResourceLoader.CACHE_MODE_IGNORE
	)
	same(loaded.to_dictionary(), content.to_dictionary())
	world = manual_world()
	world.content = [loaded]
	play(10)
	same(world.query("force", "rider").at, Vector3(30, 0, -120))
	same(world.query("settlement", "mill").stock, {"grain": 5})
	same(world.ask("near", {"at": Vector3(30, 0, -121), "radius_m": 2}), ["rider"])
	var way: Dictionary = world.ask(
		"way", {"kind": "patrol", "from": Vector3(0, 0, 0), "to": Vector3(0, 0, -14)}
	)
	same([way.points[1], way.time], [Vector3(0, 0, -14), 10000])


func test_content_loads_on_another_thread() -> void:
	var afresh: ResourceLoader.CacheMode = ResourceLoader.CACHE_MODE_IGNORE
	same(ResourceLoader.load_threaded_request("res://valley.tres", "", true, afresh), OK)
	var loading: ResourceLoader.ThreadLoadStatus = ResourceLoader.THREAD_LOAD_IN_PROGRESS
	while ResourceLoader.load_threaded_get_status("res://valley.tres") == loading:
		await frames(1)
	var loaded: FarfieldContent = ResourceLoader.load_threaded_get("res://valley.tres")
	same(loaded.to_dictionary().route[0].id, "beat")


func test_a_misspelt_key_stops_the_start_once() -> void:
	world = manual_world()
	var content: FarfieldContent = FarfieldContent.new()
	content.records = [record("kind", {"id": "horse", "sped": 8})]
	world.content = [content]
	play(1)
	complained('did you mean "speed"')
	same(world.submit({"do": "restage"}), ERR_UNCONFIGURED)
	content.records[0].set("sped", null)
	same([world.restart(), world.submit({"do": "restage"})], [OK, OK])


func test_a_scene_keeps_only_the_settings_that_were_chosen() -> void:
	var node: FarfieldWorld = FarfieldWorld.new()
	same([node.get("settings/spawn_m"), node.get("caps/max_forces")], [600.0, 128])
	node.set("settings/dwell", 1.5)
	node.set("caps/max_forces", 500)
	var scene: PackedScene = PackedScene.new()
	scene.pack(node)
	node.free()
	world = scene.instantiate()
	add_child(world)
	world.scenario = environment("FIXTURES").path_join("island.toml")
	world.world_seed = 9
	var settings: Dictionary = world.query("settings")
	same([settings.dwell, settings.max_forces, settings.agent_budget], ["1s500ms", "500", "18"])
	same(world.query("summary").seed, "9")


func test_a_setting_changes_a_running_world() -> void:
	valley(ROAD / 2)
	play(1)
	world.set("settings/despawn_m", 4000)
	world.set("settings/spawn_m", 3000)
	play(1)
	same(stage().size(), 2)
	world.set("settings/review_every", 0)
	complained("review_every takes")
	same(world.get("settings/review_every"), 0.5)
