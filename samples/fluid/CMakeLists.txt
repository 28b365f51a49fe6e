cmake_minimum_required(VERSION 3.20)
project(fluid CXX)

find_package(GraphLift REQUIRED)
# On Debian: libpng-dev.
find_package(PNG REQUIRED)

add_executable(fluid main.cpp solver.cpp)
target_link_libraries(fluid PRIVATE GraphLift::runtime PNG::PNG)
graphlift_transpile(fluid)
