graphlift_unit_test(saved_test)
graphlift_transpile(saved_test)

add_executable(profiled programs/profiled.cpp)
set_target_properties(profiled PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(profiled PRIVATE graphlift_case_options)
graphlift_transpile(profiled)
graphlift_python_tests()
