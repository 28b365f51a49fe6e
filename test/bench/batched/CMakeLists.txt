cmake_minimum_required(VERSION 3.21)
project(GraphLiftBatchedBenchmark LANGUAGES CXX)

find_package(GraphLift REQUIRED)

add_executable(batched product.cpp)
target_link_libraries(batched PRIVATE GraphLift::runtime)
graphlift_transpile(batched)
