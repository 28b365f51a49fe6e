cmake_minimum_required(VERSION 3.20)
project(llama CXX)

find_package(GraphLift REQUIRED)
# For the tokenizer. On Debian: nlohmann-json3-dev, libpcre2-dev and pkgconf.
find_package(nlohmann_json 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

add_executable(llama main.cpp generate.cpp model.cpp tokenizer.cpp)
target_link_libraries(llama PRIVATE GraphLift::runtime nlohmann_json::nlohmann_json PkgConfig::PCRE2)
graphlift_transpile(llama)
