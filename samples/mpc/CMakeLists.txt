cmake_minimum_required(VERSION 3.20)
project(mpc CXX)

find_package(GraphLift REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_executable(mpc main.cpp)
target_link_libraries(mpc PRIVATE GraphLift::runtime Eigen3::Eigen)
graphlift_transpile(mpc)
