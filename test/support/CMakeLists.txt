find_package(Catch2 REQUIRED)

# What every unit test is compiled with. Optimising tests costs more time than it saves.
add_library(graphlift_test_options INTERFACE)
target_compile_options(graphlift_test_options INTERFACE -O0)
target_include_directories(graphlift_test_options INTERFACE ${PROJECT_SOURCE_DIR}/test ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(graphlift_test_options INTERFACE Catch2::Catch2)

add_library(graphlift_test_main OBJECT main.cpp)
target_link_libraries(graphlift_test_main PUBLIC graphlift_test_options)

# Owns the precompiled header that all unit tests share.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(graphlift_test_pch OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(graphlift_test_pch PRIVATE graphlift_test_options)
target_precompile_headers(graphlift_test_pch PRIVATE catch.h <filesystem> <fstream> <functional> <map> <optional>
                          <span> <sstream> <unordered_map> <variant>)

# graphlift_unit_test(NAME [NO_TEST] [LINK libraries...]) makes the current folder's *.cpp one Catch2 program and,
# without NO_TEST, one CTest test.
function(graphlift_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_TEST "" LINK)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE graphlift_test_main GraphLift::runtime ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM graphlift_test_pch)
  if(NOT arg_NO_TEST)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endfunction()
