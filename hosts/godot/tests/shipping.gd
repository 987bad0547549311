extends "suite.gd"
## A game as it is shipped: beside other hosts, from a pack, and on a server.

var driven: Dictionary = {}


func follow(fact: Dictionary) -> void:
	if fact.fact == "materialised":
		driven = {"id": fact.id, "token": fact.token}
	elif fact.fact in ["dematerialised", "eliminated"] and fact.id == driven.get("id"):
		driven = {}


func test_the_game_of_every_host_gives_its_golden_save_from_a_pack() -> void:
	var fixtures: String = environment("FIXTURES")
	var packer: PCKPacker = PCKPacker.new()
	packer.pck_start("user://island.pck")
	for file: String in [".toml", "/roads.geojson", "/places.csv"]:
		packer.add_file("res://living-island" + file, fixtures.path_join("living-island" + file))
	packer.flush()
	same(ProjectSettings.load_resource_pack("user://island.pck"), true)

	world = manual_world()
	world.scenario = "res://living-island.toml"
	world.budget = 0
	world.fact_recorded.connect(follow)
	var detour: Dictionary = {"do": "order", "id": "west-supply-1", "to": "quarry"}
	world.on("road_closed", func(_fact: Dictionary) -> void: world.submit(detour))
	for step: int in 600:
		var x: int = 2000 + 10 * step
		var reports: Array = [driven.merged({"at": [x, 5020]})] if driven else []
		var observers: Array = [{"id": "player", "at": [x, 5000]}]
		world.submit({"do": "frame", "observers": observers, "reports": reports})
		if step == 300:
			world.submit({"do": "casualties", "id": driven.id, "count": 1})
		world.advance_to(500 * step)
	var golden: PackedByteArray = FileAccess.get_file_as_bytes(fixtures + "/hosts/game.farfield")
	same(world.save_to_buffer() == golden, true)
	same([world.restart(), world.load_from_buffer(golden)], [OK, OK])
	var checksums: String = FileAccess.get_file_as_string(fixtures + "/hosts/game.txt")
	same(world.get_world_checksum(), checksums.split("\n")[1])


## One peer's game, with a spawner that follows the children of its world.
func peer(label: String, link: ENetMultiplayerPeer) -> FarfieldWorld:
	var game: Node = Node.new()
	game.name = label
	add_child(game)
	get_tree().set_multiplayer(SceneMultiplayer.new(), game.get_path())
	game.multiplayer.multiplayer_peer = link
	var node: FarfieldWorld = FarfieldWorld.new()
	node.name = "World"
	node.default_force_scene = load("res://flat_squad.tscn")
	if not game.multiplayer.is_server():
		node.process_callback = FarfieldWorld.PROCESS_CALLBACK_MANUAL
	game.add_child(node)
	var spawner: MultiplayerSpawner = MultiplayerSpawner.new()
	spawner.name = "Spawner"
	spawner.spawn_path = "../World"
	spawner.add_spawnable_scene("res://flat_squad.tscn")
	game.add_child(spawner)
	return node


func until(condition: Callable) -> void:
	for attempt: int in 2000:
		if not condition.call():
			OS.delay_msec(1)
			await frames(1)
	same(condition.call(), true)


func test_a_multiplayer_spawner_shows_a_client_the_forces_of_the_server() -> void:
	var host: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	host.set_bind_ip("127.0.0.1")
	same(host.create_server(0), OK)
	var guest: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	same(guest.create_client("127.0.0.1", host.host.get_local_port()), OK)
	world = peer("Server", host)
	var client: FarfieldWorld = peer("Client", guest)
	world.define({"force": [{"id": "gate", "kind": "garrison", "strength": 6, "at": [0, 0]}]})
	add_child(FarfieldObserver2D.new())
	await until(client.has_node.bind("gate"))
	world.get_force_node_2d("gate").report_casualties(6)
	await until(func() -> bool: return client.get_child_count() == 0)
	for node: FarfieldWorld in [world, client]:
		get_tree().set_multiplayer(null, node.get_parent().get_path())
