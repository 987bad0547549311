extends "suite.gd"
## Rules of the game's own, and plans.

const DAY: int = 86_400_000


func turn(fact: Dictionary) -> void:
	same(world.get_tick(), fact.tick)
	same(world.submit({"do": "order", "id": "it", "to": -2 * fact.at}), OK)


func runner() -> void:
	world = manual_world()
	same(world.on("arrived", turn), OK)
	var force: Dictionary = {"id": "it", "kind": "patrol", "strength": 1, "speed": 1}
	same(world.define({"force": [force.merged({"at": [0, 0], "to": [5, 0]})]}), OK)


func test_a_handler_gives_one_result_at_any_frame_length_and_any_budget() -> void:
	var checksums: Dictionary = {}
	for frame: int in [16, 33, 1000, DAY]:
		for budget: int in [1, 0]:
			facts.clear()
			runner()
			world.budget = budget
			for tick: int in range(0, 30_000, frame) + [DAY]:
				world.advance_to(tick)
			while world.has_backlog():
				world.advance_to(DAY)
			checksums[world.get_checksum()] = true
	same(checksums.size(), 1)
	same(facts[-2].tick, 15_000 * 4096 - 10_000 + 12)


func test_handlers_stay_through_a_load_until_they_are_taken_away() -> void:
	runner()
	same(world.load_from_buffer(world.save_to_buffer()), OK)
	world.advance_by(6)
	world.off("arrived")
	world.advance_by(999)
	same(world.query("force", "it").at, Vector3(-10, 0, 0))
	same(world.on("arived", turn), ERR_INVALID_PARAMETER)
	complained("arived")


func test_each_step_of_a_plan_steers_the_node() -> void:
	valley(Vector3.ZERO)
	var steps: Array = [{"wait": "2s"}, {"to": Vector3(70, 0, 0)}]
	same(world.submit({"do": "order", "id": "gate", "steps": steps}), OK)
	play(1)
	same(world.get_force_node("gate").duty, "hold")
	play(2)
	same([world.get_force_node("gate").duty, world.query("force", "gate").step], ["move_to", 1])
