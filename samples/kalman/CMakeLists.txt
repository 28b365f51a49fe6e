cmake_minimum_required(VERSION 3.20)
project(kalman C CXX)

find_package(GraphLift REQUIRED)

# This runs during the build, and is not shipped.
add_executable(save_filter save_filter.cpp)
target_link_libraries(save_filter PRIVATE GraphLift::runtime)
graphlift_transpile(save_filter)

# With `CPU native` it is faster, but runs only on CPUs like this one.
graphlift_compile(filter GENERATOR save_filter)

add_executable(kalman main.c)
target_link_libraries(kalman PRIVATE filter)
