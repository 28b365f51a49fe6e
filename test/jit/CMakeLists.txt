if(TARGET graphlift_jit)
  find_package(Threads REQUIRED)
  graphlift_unit_test(jit_test LINK Threads::Threads)
  add_dependencies(jit_test graphlift_jit)

  # The oldest CPU of the family has narrower vectors, and no fused multiply-add or rounding instruction.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_test(NAME jit_test_oldest_cpu COMMAND jit_test "~[large]")
    set_tests_properties(jit_test_oldest_cpu PROPERTIES ENVIRONMENT GRAPH_JIT_CPU=x86-64)
  endif()
endif()
