add_executable(nans programs/nans.cpp)
set_target_properties(nans PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(nans PRIVATE graphlift_case_options)
# Eager code finds its line in the debug information.
target_compile_options(nans PRIVATE -g1)
graphlift_transpile(nans)
graphlift_python_tests()
