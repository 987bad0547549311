extends Node2D
## The demo in 2D: a player walks among forces, and shoots at them.

const KEYS: String = "Arrows: walk    Space: shoot"
const WALK_M_PER_S: float = 20.0
const RANGE_M: float = 40.0

@onready var _world: FarfieldWorld = $World
@onready var _player: Node2D = $Player
@onready var _label: Label = $Screen/Label


func _physics_process(delta: float) -> void:
	var way: Vector2 = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	_player.position += way * WALK_M_PER_S * _world.pixels_per_metre * delta
	var counts: String = "{physical} of {forces} forces on stage, with {active_agents} agents"
	_label.text = "\n".join([KEYS, counts.format(_world.query("status"))])


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and (event as InputEventKey).keycode == KEY_SPACE:
		for id: String in _world.ask("near", {"at": _player.position, "radius_m": RANGE_M}):
			var force: FarfieldForce2D = _world.get_force_node_2d(id)
			if force:
				force.report_casualties(1)
				return
