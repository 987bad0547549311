class_name Squad
extends FarfieldForce
## The scene of every force: its soldiers, two abreast.

const SOLDIER: PackedScene = preload("res://soldier.tscn")


func _ready() -> void:
	for n: int in agents:
		var soldier: Node3D = SOLDIER.instantiate()
		soldier.position = Vector3(2.0 * (n % 2) - 1.0, 1.0, n - n % 2)
		add_child(soldier)


func lose(soldier: Node3D) -> void:
	soldier.remove_from_group("soldiers")
	soldier.queue_free()
	report_casualties(1)
