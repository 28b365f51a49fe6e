cmake_minimum_required(VERSION 3.20)
project(conjugate_gradient CXX)

find_package(GraphLift REQUIRED)

add_executable(conjugate_gradient main.cpp solver.cpp)
target_link_libraries(conjugate_gradient PRIVATE GraphLift::runtime)
graphlift_transpile(conjugate_gradient)
