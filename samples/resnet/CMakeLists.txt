cmake_minimum_required(VERSION 3.20)
project(resnet CXX)

find_package(GraphLift REQUIRED)
# On Debian: libjpeg-dev, libpng-dev and nlohmann-json3-dev.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

add_executable(resnet main.cpp model.cpp picture.cpp)
target_link_libraries(resnet PRIVATE GraphLift::runtime JPEG::JPEG PNG::PNG nlohmann_json::nlohmann_json)
graphlift_transpile(resnet)
