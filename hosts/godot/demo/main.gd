extends Node3D
## A player walks among forces, shoots at them, saves and loads.

const KEYS: String = "Arrows: walk    Space: shoot    F5: save    F9: load"
const WALK_M_PER_S: float = 20.0
const RANGE_M: float = 40.0

@export var save_path: String = "user://demo.save"

var _news: String = ""

@onready var _world: FarfieldWorld = $World
@onready var _player: Node3D = $Player
@onready var _label: Label = $Label


func _process(delta: float) -> void:
	var way: Vector2 = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	_player.position += Vector3(way.x, 0.0, way.y) * WALK_M_PER_S * delta
	var status: Dictionary = _world.query("status")
	var counts: String = "{physical} of {forces} forces on stage, with {active_agents} agents"
	_label.text = "\n".join([KEYS, counts.format(status), _news])


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		match (event as InputEventKey).keycode:
			KEY_SPACE:
				_shoot()
			KEY_F5:
				_save()
			KEY_F9:
				_load()


func _shoot() -> void:
	for soldier: Node3D in get_tree().get_nodes_in_group("soldiers"):
		if soldier.global_position.distance_to(_player.position) <= RANGE_M:
			(soldier.get_parent() as Squad).lose(soldier)
			return


func _save() -> void:
	var game: Dictionary = {"player": _player.position, "world": _world.save_to_buffer()}
	var is_saved: bool = game.world and _world.write_file(save_path, var_to_bytes(game)) == OK
	_news = "Saved" if is_saved else _world.get_last_error()


func _load() -> void:
	var saved: PackedByteArray = FileAccess.get_file_as_bytes(save_path)
	var game: Variant = bytes_to_var(saved) if saved else null
	if game is not Dictionary:
		_news = "There is no save"
	elif _world.load_from_buffer(game.world) == OK:
		_player.position = game.player
	else:
		_news = _world.get_last_error()


func _on_world_fact_recorded(fact: Dictionary) -> void:
	_news = "{id}: {fact}".format(fact)
