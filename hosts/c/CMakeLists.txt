# Builds the libraries with cargo, and defines or installs farfield::shared and farfield::static.
cmake_minimum_required(VERSION 3.19)
project(farfield VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_program(FARFIELD_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(FARFIELD_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FARFIELD_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

string(REGEX REPLACE "^dev$" debug profile_dir "${FARFIELD_PROFILE}")
set(farfield_libdir "${FARFIELD_TARGET_DIR}/${profile_dir}")
set(farfield_bindir "${farfield_libdir}")
set(farfield_includedir "${PROJECT_SOURCE_DIR}/include")
include(cmake/farfield-targets.cmake)

add_custom_target(farfield_cargo ALL
    COMMAND "${FARFIELD_CARGO}" build --locked --package farfield-c --profile "${FARFIELD_PROFILE}"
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
install(FILES include/farfield.h TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/farfield.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/farfield-targets.cmake "${PROJECT_BINARY_DIR}/farfield-config.cmake"
    "${PROJECT_BINARY_DIR}/farfield-config-version.cmake" DESTINATION "${package_dir}")
