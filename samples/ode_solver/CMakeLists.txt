cmake_minimum_required(VERSION 3.20)
project(ode_solver CXX)

find_package(GraphLift REQUIRED)

add_executable(ode_solver main.cpp)
target_link_libraries(ode_solver PRIVATE GraphLift::runtime)
graphlift_transpile(ode_solver)
