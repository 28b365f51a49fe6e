graphlift_cases(run run)
graphlift_cases(fail fail)
graphlift_cases(refuse refuse)

# A few again as a GCC user builds them: optimised, and without a precompiled header.
find_program(GRAPHLIFT_GCC g++ REQUIRED)
foreach(name IN ITEMS core_app_lu_solve core_exits_in_mixed_loops core_item_through_helper lang_annotated_templates
                      lang_small_constructs promise_evaluation_order promise_expressions promise_insertions
                      promise_odd_corners state_host_calls)
  set(case ${CMAKE_CURRENT_SOURCE_DIR}/run/${name}.cpp)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/gcc_${name})
  add_custom_command(
    OUTPUT ${program}
    COMMAND graphlift launch -- ${GRAPHLIFT_GCC} -std=c++20 -O1 -Wall -Wextra -Werror
            -I${PROJECT_SOURCE_DIR}/runtime/include -MD -MF ${program}.d -o ${program} ${case}
            $<TARGET_FILE:graphlift_runtime> -Wl,-rpath,$<TARGET_FILE_DIR:graphlift_runtime>
    DEPENDS ${case} graphlift graphlift_runtime
    DEPFILE ${program}.d
    COMMENT "Building ${name} with GCC"
    VERBATIM)
  list(APPEND gcc_programs ${program})
  graphlift_case_test(gcc/${name} run ${case} ${program})
endforeach()
add_custom_target(gcc_cases DEPENDS ${gcc_programs})
add_dependencies(cases gcc_cases)
