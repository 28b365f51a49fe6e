graphlift_unit_test(trace_test LINK Threads::Threads)
graphlift_transpile(trace_test)

# A sanitizer keeps freed memory, and looks for leaks itself.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(backend IN ITEMS interpreter jit)
    add_test(NAME trace_test_memory_${backend} COMMAND trace_test "[memory]~[long]")
    set_tests_properties(trace_test_memory_${backend} PROPERTIES ENVIRONMENT GRAPH_BACKEND=${backend})
  endforeach()
endif()

add_executable(calls_at_exit programs/calls_at_exit.cpp)
set_target_properties(calls_at_exit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calls_at_exit PRIVATE graphlift_case_options)
graphlift_transpile(calls_at_exit)
foreach(first_call IN ITEMS in_main at_exit)
  add_test(NAME trace/first_call_${first_call} COMMAND calls_at_exit ${first_call})
endforeach()
