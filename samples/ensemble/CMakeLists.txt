cmake_minimum_required(VERSION 3.20)
project(ensemble CXX)

find_package(GraphLift REQUIRED)

add_executable(ensemble main.cpp)
target_link_libraries(ensemble PRIVATE GraphLift::runtime)
graphlift_transpile(ensemble)
