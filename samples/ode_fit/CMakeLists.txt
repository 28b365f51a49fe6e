cmake_minimum_required(VERSION 3.20)
project(ode_fit CXX)

find_package(GraphLift REQUIRED)

add_executable(ode_fit main.cpp)
target_link_libraries(ode_fit PRIVATE GraphLift::runtime)
graphlift_transpile(ode_fit)
