cmake_minimum_required(VERSION 3.20)
project(demo CXX)

find_package(GraphLift REQUIRED)

set(sample ${PROJECT_SOURCE_DIR}/../../../samples/conjugate_gradient)
add_executable(demo timing.cpp ${sample}/solver.cpp)
target_link_libraries(demo PRIVATE GraphLift::runtime)
graphlift_transpile(demo)
