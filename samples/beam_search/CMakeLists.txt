cmake_minimum_required(VERSION 3.20)
project(beam_search CXX)

find_package(GraphLift REQUIRED)

add_executable(beam_search main.cpp)
target_link_libraries(beam_search PRIVATE GraphLift::runtime)
graphlift_transpile(beam_search)
