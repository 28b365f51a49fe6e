# The benchmark's functions as test programs: saved and run again, on any number of threads, and from the disk cache.
add_executable(workloads driver.cpp allocations.cpp)
set_target_properties(workloads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(workloads PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_compile_options(workloads PRIVATE -O0)
target_link_libraries(workloads PRIVATE GraphLift::runtime)
graphlift_transpile(workloads)

add_executable(steady steady.cpp allocations.cpp)
set_target_properties(steady PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(steady PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(steady PRIVATE graphlift_case_options)
graphlift_transpile(steady)
graphlift_python_tests()
