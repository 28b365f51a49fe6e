cmake_minimum_required(VERSION 3.21)
project(GraphLiftModelsBenchmark LANGUAGES CXX)

find_package(GraphLift REQUIRED)

add_executable(models product.cpp ../../../samples/resnet/model.cpp)
target_link_libraries(models PRIVATE GraphLift::runtime)
graphlift_transpile(models)
