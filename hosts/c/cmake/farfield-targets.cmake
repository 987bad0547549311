# Defines farfield::shared and farfield::static from farfield_bindir, farfield_libdir and farfield_includedir.
if(MSVC)
    set(farfield_import "${farfield_libdir}/farfield_c.dll.lib")
    set(farfield_static "${farfield_libdir}/farfield_c.lib")
else()
    set(farfield_static "${farfield_libdir}/libfarfield_c.a")
    if(WIN32)
        set(farfield_import "${farfield_libdir}/libfarfield_c.dll.a")
    endif()
endif()

# The system's libraries are those that Rust's standard library needs.
if(WIN32)
    set(farfield_shared "${farfield_bindir}/farfield_c.dll")
    set(farfield_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
elseif(APPLE)
    set(farfield_shared "${farfield_libdir}/libfarfield_c.dylib")
    set(farfield_system_libraries m)
else()
    set(farfield_shared "${farfield_libdir}/libfarfield_c.so")
    set(farfield_system_libraries pthread dl m)
endif()

if(NOT TARGET farfield::shared)
    add_library(farfield::shared SHARED IMPORTED)
    set_target_properties(farfield::shared PROPERTIES
        IMPORTED_LOCATION "${farfield_shared}"
        IMPORTED_IMPLIB "${farfield_import}"
        INTERFACE_INCLUDE_DIRECTORIES "${farfield_includedir}")
    add_library(farfield::static STATIC IMPORTED)
    set_target_properties(farfield::static PROPERTIES
        IMPORTED_LOCATION "${farfield_static}"
        INTERFACE_INCLUDE_DIRECTORIES "${farfield_includedir}"
        INTERFACE_LINK_LIBRARIES "${farfield_system_libraries}")
endif()
