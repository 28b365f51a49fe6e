# Like its parent, a project of its own.
cmake_minimum_required(VERSION 3.21)
project(GraphLiftAheadOfTime LANGUAGES CXX)

find_package(GraphLift REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)

add_executable(save_filter ${root}/samples/kalman/save_filter.cpp)
graphlift_compile(native GENERATOR save_filter CPU native)
graphlift_compile(portable GENERATOR save_filter)

add_library(by_eigen STATIC by_eigen.cpp)
target_link_libraries(by_eigen PRIVATE Eigen3::Eigen)
target_compile_options(by_eigen PRIVATE -O3 -march=native -DNDEBUG)

add_executable(compare compare.cpp)
target_include_directories(compare PRIVATE ${root} ${root}/test)
target_compile_definitions(compare PRIVATE GRAPHLIFT="$<TARGET_FILE:GraphLift::graphlift>")
target_link_libraries(compare PRIVATE native portable by_eigen ${CMAKE_DL_LIBS})
foreach(program IN ITEMS save_filter compare)
  target_link_libraries(${program} PRIVATE GraphLift::runtime)
  graphlift_transpile(${program})
endforeach()
