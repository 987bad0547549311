extends "suite.gd"
## Nodes follow facts, and the world hears of nodes.

const SQUAD: PackedScene = preload("res://squad.tscn")


func test_a_force_comes_and_goes_with_the_player() -> void:
	valley(Vector3.ZERO)
	var heard: Array = []
	world.force_spawned.connect(func(force: Node) -> void: heard.append("+" + force.name))
	world.force_despawning.connect(func(force: Node) -> void: heard.append("-" + force.name))
	world.dematerialised.connect(func(fact: Dictionary) -> void: heard.append(fact.reason))
	play(2)
	var gate: FarfieldForce = world.get_force_node("gate")
	same([stage(), gate.kind, gate.duty], [["gate 6 #1"], "garrison", "hold"])
	same([gate.position, gate.materialised.at], [Vector3(0, 0, -100), Vector3(0, 0, -100)])
	player.position = ROAD
	play(1)
	await frames(2)
	same([stage(), is_instance_valid(gate)], [["scouts 3 #1"], false])
	same(heard, ["+gate", "-gate", "left", "+scouts"])


func test_each_kind_has_its_scene_whatever_the_root() -> void:
	valley(Vector3.ZERO)
	world.force_scenes = {"garrison": SQUAD}
	world.default_force_scene = load("res://soldier.tscn")
	world.submit({"do": "pin", "id": "scouts", "owner": "quest"})
	play(0.1)
	same(world.get_force_node("gate").get_child_count(), 6)
	same(world.get_force_node("scouts").get_child(0).name, &"Soldier")


func test_the_ledger_moves_and_turns_a_node() -> void:
	valley(ROAD)
	play(5)
	var scouts: FarfieldForce = world.get_force_node("scouts")
	same(scouts.position, Vector3(5010, 0, 0))
	same((-scouts.basis.z).is_equal_approx(Vector3.RIGHT), true)
	same(scouts.remaining_route[-1], Vector3(6000, 0, -700))
	var routes: Array = []
	scouts.route_changed.connect(
		func() -> void: routes.append([scouts.duty, scouts.remaining_route])
	)
	world.submit({"do": "order", "id": "scouts", "to": Vector2(5010, -50)})
	play(1)
	same(routes, [["move_to", PackedVector3Array([Vector3(5010, 0, -50)])]])
	same((-scouts.basis.z).distance_to(Vector3.FORWARD) < 0.001, true)


func test_a_driven_force_is_where_its_node_is() -> void:
	valley(ROAD)
	play(0.1)
	var scouts: FarfieldForce = world.get_force_node("scouts")
	scouts.host_driven = true
	scouts.look_at_from_position(Vector3(5100, 2, -30), Vector3(0, 2, -30))
	play(1)
	var ledger: Dictionary = world.query("force", "scouts")
	same([ledger.at, ledger.heading], [Vector3(5100, 2, -30), 270.0])
	world.submit({"do": "place", "id": "scouts", "at": [4900, 10]})
	play(1)
	same(scouts.position, Vector3(4900, 0, -10))
	world.submit({"do": "order", "id": "scouts", "to": [4950, 10]})
	scouts.position.x = 4949
	same(scouts.report_arrived(), OK)
	play(0.1)
	same(facts_of("arrived")[0].at, Vector3(4949, 0, -10))


func test_combat_or_a_passenger_holds_a_force_on_stage() -> void:
	valley(NOWHERE)
	for flag: String in ["in_combat", "has_player"]:
		player.position = Vector3.ZERO
		play(2)
		world.get_force_node("gate").set(flag, true)
		player.position = NOWHERE
		play(5)
		same(stage().size(), 1)
		world.get_force_node("gate").set(flag, false)
		play(1)
		same(stage(), [])


func test_a_node_that_the_game_frees_is_a_failed_spawn() -> void:
	valley(Vector3.ZERO)
	world.force_spawned.connect(func(force: Node) -> void: force.free(), CONNECT_ONE_SHOT)
	play(2)
	same([facts_of("dematerialised")[0].reason, stage()], ["spawn_failed", ["gate 6 #2"]])


func test_an_observer_looks_at_its_own_world_while_it_is_enabled() -> void:
	valley(Vector3.ZERO)
	var other: FarfieldWorld = manual_world()
	player.world_path = player.get_path_to(world)
	player.observer_id = "pilot"
	player.observer_class = "air"
	player.location = "cave"
	world.define({"class": [{"id": "air"}]})
	play(0.1)
	other.advance_by(0.1)
	var pilot: Dictionary = {"id": "pilot", "class": "air", "location": "cave", "at": Vector3.ZERO}
	same([world.query("observers"), other.query("observers"), stage()], [[pilot], [], []])
	player.enabled = false
	play(0.1)
	same(world.query("observers"), [])


func test_handlers_may_call_back_and_facts_keep_their_order() -> void:
	valley(Vector3.ZERO)
	world.process_callback = FarfieldWorld.PROCESS_CALLBACK_IDLE
	world.force_spawned.connect(
		func(force: FarfieldForce) -> void:
			force.report_casualties(force.agents)
			world.advance_by(0.1)
	)
	await frames(3)
	var kinds: Array = facts.map(func(fact: Dictionary) -> String: return fact.fact)
	same([kinds.slice(-3), stage()], [["materialised", "casualties", "eliminated"], []])


func test_a_signal_that_a_script_declares_gets_its_facts() -> void:
	valley(NOWHERE)
	var owners: Array = []
	world.add_user_signal("pinned")
	world.connect("pinned", func(fact: Dictionary) -> void: owners.append(fact.owner))
	world.submit({"do": "pin", "id": "gate", "owner": "quest"})
	play(0.1)
	same(owners, ["quest"])


func test_the_world_keeps_the_time_of_the_tree() -> void:
	valley(Vector3.ZERO)
	world.time_scale = 3.0
	for mode: int in [FarfieldWorld.PROCESS_CALLBACK_IDLE, FarfieldWorld.PROCESS_CALLBACK_PHYSICS]:
		world.process_callback = mode
		await frames(2)
		var before: int = world.get_tick()
		await frames(60)
		same(absi(world.get_tick() - before - 3000) <= 1, true)
	var paused_at: int = world.get_tick()
	get_tree().paused = true
	await frames(10)
	get_tree().paused = false
	same(world.get_tick(), paused_at)


func test_time_is_skipped_to_a_fact() -> void:
	valley(NOWHERE)
	same([world.skip_until("arrived", 800_000), world.get_tick()], [false, 800_000])
	# The road is 1,700 m long.
	same([world.skip_until("arrived", 9_000_000), world.get_tick()], [true, 850_000])


func test_a_budget_in_time_leaves_a_backlog_and_a_skip_still_stops_at_its_fact() -> void:
	valley(NOWHERE)
	world.budget = 0
	world.time_budget_usec = 1
	world.submit({"do": "timer", "id": "gate", "name": "bell", "every": "1ms"})
	world.submit({"do": "casualties", "id": "gate", "count": 1, "time": 500})
	same([world.skip_until("casualties", 9000), world.has_backlog()], [false, true])
	world.time_budget_usec = 3_600_000_000
	for bell: int in 40:
		world.submit({"do": "pin", "id": "gate", "owner": bell, "time": 500})
	same([world.skip_until("casualties", 9000), world.has_backlog()], [true, false])
	same([world.get_tick(), facts_of("pinned").size()], [500, 40])


func test_a_force_that_starts_in_standby_has_one_node() -> void:
	valley(NOWHERE)
	var ship: Dictionary = {"kind": "convoy", "strength": 2, "at": NOWHERE, "profile": "standby"}
	world.define({"profile": [{"id": "standby", "standby_m": 500}]})
	for id: String in ["ark", "barge"]:
		world.define({"force": [ship.merged({"id": id})]})
		play(1)
	same(stage(), ["ark 2 #0", "barge 2 #0"])
	world.load_from_buffer(world.save_to_buffer())
	play(1)
	same(stage(), ["ark 2 #1", "barge 2 #1"])


func test_a_scene_hears_when_it_needs_more_agents_or_fewer() -> void:
	valley(Vector3.ZERO)
	world.default_force_scene = SQUAD
	world.set("settings/agents_per_force", 8)
	play(0.1)
	var gate: FarfieldForce = world.get_force_node("gate")
	world.submit({"do": "reinforce", "id": "gate", "count": 5})
	play(0.1)
	same([gate.get_child_count(), gate.reserve], [8, 3])
	world.submit({"do": "casualties", "id": "gate", "count": 9})
	play(0.1)
	await frames(2)
	same([gate.get_child_count(), gate.reserve], [2, 0])


func test_a_node_has_its_units_and_rides_with_its_carrier() -> void:
	valley(Vector3.ZERO)
	var bus: Dictionary = {"id": "bus", "vehicle": true, "seats": 6, "speed": 10}
	var buses: Dictionary = {"id": "buses", "kind": "convoy", "units": {"bus": 2}, "at": [0, 100]}
	world.submit({"do": "define", "unit": [bus], "force": [buses]})
	play(2)
	var carrier: FarfieldForce = world.get_force_node("buses")
	var gate: FarfieldForce = world.get_force_node("gate")
	var heard: Array = []
	carrier.units_changed.connect(func() -> void: heard.append(carrier.units))
	gate.host_driven = true
	same([carrier.units, carrier.report_units_lost("bus", 1)], [{"bus": 2}, OK])
	world.submit({"do": "board", "id": "gate", "carrier": "buses"})
	world.submit({"do": "order", "id": "buses", "to": [10, 100]})
	play(2)
	same([heard, gate.carrier, gate.position], [[{"bus": 1}], "buses", Vector3(10, 0, -100)])
