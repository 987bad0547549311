cmake_minimum_required(VERSION 3.19)
project(walk C)

# Or, to build it with the game: add_subdirectory(PATH/hosts/c farfield)
find_package(farfield 0.1 REQUIRED)

add_executable(walk walk.c)
target_link_libraries(walk PRIVATE farfield::shared)

add_executable(walk_static walk.c)
target_link_libraries(walk_static PRIVATE farfield::static)
