cmake_minimum_required(VERSION 3.20)
project(greedy_decoder CXX)

find_package(GraphLift REQUIRED)

add_executable(greedy_decoder main.cpp)
target_link_libraries(greedy_decoder PRIVATE GraphLift::runtime)
graphlift_transpile(greedy_decoder)
