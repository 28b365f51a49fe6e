cmake_minimum_required(VERSION 3.20)
project(translator CXX)

find_package(GraphLift REQUIRED)

add_executable(translator main.cpp corpus.cpp translator.cpp)
target_link_libraries(translator PRIVATE GraphLift::runtime)
graphlift_transpile(translator)
