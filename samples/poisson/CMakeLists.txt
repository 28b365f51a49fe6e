cmake_minimum_required(VERSION 3.20)
project(poisson CXX)

find_package(GraphLift REQUIRED)

add_executable(poisson main.cpp)
target_link_libraries(poisson PRIVATE GraphLift::runtime)
graphlift_transpile(poisson)
