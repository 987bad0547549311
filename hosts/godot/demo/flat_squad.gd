extends FarfieldForce2D
## The scene of every force in 2D: a dot for each soldier, two abreast.


func _ready() -> void:
	agents_changed.connect(queue_redraw)


func _draw() -> void:
	for n: int in agents:
		draw_circle(Vector2(n % 2 - n, 2.0 * (n % 2) - 1.0) * 5.0, 4.0, Color.FIREBRICK)
