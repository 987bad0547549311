-- walk.c in LuaJIT, as LÖVE would call the library. Usage: luajit walk.lua PATH/farfield.h
local ffi = require("ffi")

-- LuaJIT has no preprocessor, so the header's small constants become an enum and its other directives go.
local file = assert(io.open(arg[1]))
local header = file:read("*a"):gsub("#ifdef __cplusplus.-#endif[^\n]*", "")
file:close()
header = header:gsub("#define (%S+) (%-?%d+)\r?\n", "enum { %1 = %2 };\n"):gsub("\n#[^\n]*", "")
ffi.cdef(header)
local C = ffi.load("farfield_c")

local function check(result)
    if result < C.FARFIELD_OK then error(ffi.string(C.farfield_last_error()), 2) end
    return result
end

check(C.farfield_check_version(C.FARFIELD_API_VERSION))
local options = ffi.new("FarfieldOptions", { seed = 42, flags = C.FARFIELD_OPTION_RECORD })
local made = ffi.new("FarfieldWorld *[1]")
check(C.farfield_world_new(options, ffi.sizeof(options), made))
local world = ffi.gc(made[0], C.farfield_world_free)
check(C.farfield_submit(world, [=[{"do": "define",
    "route": [{"id": "beat", "points": [[0, 0], [400, 0], [400, 300]], "loop": true}],
    "force": [{"id": "guards", "kind": "patrol", "strength": 4, "route": "beat"}]}]=], nil))

local player, fact = ffi.new("FarfieldObserver", { id = 1 }), ffi.new("FarfieldFact")
local on_stage, count = ffi.new("FarfieldForce[60]"), ffi.new("size_t[1]")
for frame = 0, 3999 do
    player.at[0] = frame - 1500
    check(C.farfield_frame(world, player, 1, ffi.sizeof(player), nil, 0, 0))
    check(C.farfield_advance(world, frame * 100, 200, nil, 0))
    while check(C.farfield_next_fact(world, fact, ffi.sizeof(fact))) == C.FARFIELD_OK do
        if fact.kind == C.FARFIELD_FACT_MATERIALISED then
            print(("spawn %d at %.1f, %.1f"):format(fact.strength, fact.at[0], fact.at[2]))
            -- An id stays a 64-bit cdata: tonumber would lose its low bits.
            check(C.farfield_casualties(world, fact.subject, 1))
        elseif fact.kind == C.FARFIELD_FACT_DEMATERIALISED then
            print(("despawn %d"):format(fact.strength))
        end
    end
    check(C.farfield_forces(world, C.FARFIELD_SELECT_PHYSICAL, on_stage, 60, ffi.sizeof("FarfieldForce"), count))
    if frame == 1500 then print(("%d on stage, heading %.0f"):format(tonumber(count[0]), on_stage[0].heading)) end
end

local save = ffi.new("FarfieldBuffer")
check(C.farfield_world_save(world, save))
file = assert(io.open("walk.farfield", "wb"))
assert(file:write(ffi.string(save.data, save.length)))
assert(file:close())
C.farfield_buffer_free(save)

local checksum = ffi.new("char[?]", C.FARFIELD_CHECKSUM_SIZE)
check(C.farfield_checksum(world, checksum, C.FARFIELD_CHECKSUM_SIZE))
print(ffi.string(checksum))
