cmake_minimum_required(VERSION 3.20)
project(classifier CXX)

find_package(GraphLift REQUIRED)

add_executable(classifier main.cpp)
target_link_libraries(classifier PRIVATE GraphLift::runtime)
graphlift_transpile(classifier)
