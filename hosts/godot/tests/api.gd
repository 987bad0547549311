extends "suite.gd"
## What the add-on promises is in api/godot.txt. FARFIELD_BLESS=1 writes that anew.


func typed(info: Dictionary) -> String:
	if info.class_name:
		return info.class_name
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	return type_string(info.type)


func signature(method: Dictionary) -> String:
	var arguments: Array = method.args.map(
		func(argument: Dictionary) -> String: return "%s: %s" % [argument.name, typed(argument)]
	)
	for back: int in range(-method.default_args.size(), 0):
		arguments[back] += " = " + var_to_str(method.default_args[back])
	return "%s(%s)" % [method.name, ", ".join(arguments)]


## Properties come from an instance, since settings and the keys of a record are not the class's.
func members(type: String) -> Array[String]:
	var lines: Array[String] = []
	var made: Object = ClassDB.instantiate(type)
	var inherited: Array = ClassDB.class_get_property_list(ClassDB.get_parent_class(type)).map(
		func(info: Dictionary) -> String: return info.name
	)
	for info: Dictionary in made.get_property_list():
		if info.type != TYPE_NIL and info.name != "script" and info.name not in inherited:
			var value: String = JSON.stringify(made.get(info.name))
			lines.append("var %s: %s = %s" % [info.name, typed(info), value])
	for constant: String in ClassDB.class_get_integer_constant_list(type, true):
		var number: int = ClassDB.class_get_integer_constant(type, constant)
		lines.append("const %s = %d" % [constant, number])
	for method: Dictionary in ClassDB.class_get_method_list(type, true):
		lines.append("func %s -> %s" % [signature(method), typed(method["return"])])
	for method: Dictionary in ClassDB.class_get_signal_list(type, true):
		lines.append("signal " + signature(method))
	if made is Node:
		made.free()
	lines.sort()
	return lines


func test_the_classes_are_as_promised() -> void:
	var types: PackedStringArray = ClassDB.get_class_list()
	types.sort()
	var text: String = ""
	for type: String in types:
		if type.begins_with("Farfield"):
			text += "class %s extends %s\n" % [type, ClassDB.get_parent_class(type)]
			text += "    %s\n" % "\n    ".join(members(type))
	var path: String = environment("FIXTURES").path_join("../api/godot.txt")
	if OS.has_environment("FARFIELD_BLESS"):
		var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
		file.store_string(text)
		file.close()
	var promised: String = FileAccess.get_file_as_string(path)
	for line: String in promised.split("\n"):
		if line not in text.split("\n"):
			push_error("promised, and gone: " + line)
	if text != promised:
		push_error("the classes differ from api/godot.txt; FARFIELD_BLESS=1 writes it anew")
