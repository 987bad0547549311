cmake_minimum_required(VERSION 3.19)
project(walk C CXX)

# Or, to build it with the game: add_subdirectory(PATH/hosts/c farfield)
find_package(farfield 0.2 REQUIRED)

add_executable(walk walk.c)
target_link_libraries(walk PRIVATE farfield::shared)

add_executable(walk_static walk.c)
target_link_libraries(walk_static PRIVATE farfield::static)

add_executable(walk_cpp walk.cpp)
target_compile_features(walk_cpp PRIVATE cxx_std_17)
target_link_libraries(walk_cpp PRIVATE farfield::shared)
