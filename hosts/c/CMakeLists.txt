# Builds the libraries with cargo, and defines or installs farfield::shared and farfield::static.
cmake_minimum_required(VERSION 3.19)
project(farfield VERSION 0.2.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_program(FARFIELD_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(FARFIELD_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FARFIELD_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(FARFIELD_RUST_TARGET "" CACHE STRING "Rust's name for the platform; by default it follows from CMake's")

string(REGEX REPLACE "^dev$" debug profile_dir "${FARFIELD_PROFILE}")
include(cmake/farfield-platform.cmake)
execute_process(COMMAND "${FARFIELD_CARGO}" -vV OUTPUT_VARIABLE about_cargo)
# Where the C library is musl, this machine's own target is still the right one.
string(REPLACE -musl -gnu about_cargo "${about_cargo}")
if(farfield_rust_target AND NOT about_cargo MATCHES "host: ${farfield_rust_target}\n")
    set(profile_dir "${farfield_rust_target}/${profile_dir}")
    set(cargo_target --target "${farfield_rust_target}")
    if(NOT MSVC AND NOT APPLE)
        string(REPLACE - _ key "${farfield_rust_target}")
        string(TOUPPER "${key}" upper_key)
        set(cargo_tools "CC_${key}=${CMAKE_C_COMPILER}" "CARGO_TARGET_${upper_key}_LINKER=${CMAKE_C_COMPILER}")
    endif()
endif()
set(farfield_libdir "${FARFIELD_TARGET_DIR}/${profile_dir}")
set(farfield_bindir "${farfield_libdir}")
set(farfield_includedir "${PROJECT_SOURCE_DIR}/include")
include(cmake/farfield-targets.cmake)

add_custom_target(farfield_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${cargo_tools}
            "${FARFIELD_CARGO}" build --locked --package farfield-c --profile "${FARFIELD_PROFILE}" ${cargo_target}
            --target-dir "${FARFIELD_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS ${farfield_shared} ${farfield_import} ${farfield_static}
    USES_TERMINAL VERBATIM)
foreach(kind shared static)
    set_target_properties(farfield::${kind} PROPERTIES IMPORTED_GLOBAL TRUE)
    add_dependencies(farfield::${kind} farfield_cargo)
endforeach()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/farfield")
configure_package_config_file(cmake/farfield-config.cmake.in farfield-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(farfield-config-version.cmake COMPATIBILITY SameMajorVersion)

# The paths in farfield.pc start from the file itself, so that the installed tree can move.
set(pc_dir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH pc_includedir "${pc_dir}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM farfield_system_libraries PREPEND -l OUTPUT_VARIABLE pc_libraries)
list(JOIN pc_libraries " " pc_libraries)
configure_file(cmake/farfield.pc.in farfield.pc @ONLY)

if(WIN32)
    install(FILES "${farfield_shared}" TYPE BIN)
else()
    install(FILES "${farfield_shared}" TYPE LIB)
endif()
install(FILES ${farfield_import} ${farfield_static} TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/farfield.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/farfield-targets.cmake "${PROJECT_BINARY_DIR}/farfield-config.cmake"
    "${PROJECT_BINARY_DIR}/farfield-config-version.cmake" DESTINATION "${package_dir}")
