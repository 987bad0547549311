class_name Squad
extends FarfieldForce
## The scene of every force: its soldiers, two abreast.

const SOLDIER: PackedScene = preload("res://soldier.tscn")

var _soldiers: Array[Node3D] = []


func _ready() -> void:
	agents_changed.connect(_muster)
	_muster()


func _muster() -> void:
	while _soldiers.size() > agents:
		_soldiers.pop_back().queue_free()
	for n: int in range(_soldiers.size(), agents):
		var soldier: Node3D = SOLDIER.instantiate()
		soldier.position = Vector3(2.0 * (n % 2) - 1.0, 1.0, n - n % 2)
		_soldiers.append(soldier)
		add_child(soldier)


func lose(soldier: Node3D) -> void:
	_soldiers.erase(soldier)
	soldier.remove_from_group("soldiers")
	soldier.queue_free()
	report_casualties(1)
