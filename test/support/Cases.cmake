find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(graphlift_case_options INTERFACE)
# Some cases compare signed with unsigned numbers on purpose.
target_compile_options(graphlift_case_options INTERFACE -O0 -UNDEBUG -Wno-sign-compare)
target_link_libraries(graphlift_case_options INTERFACE GraphLift::runtime Threads::Threads Eigen3::Eigen)

# Owns the precompiled header that all cases share.
add_library(graphlift_case_pch OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/support/empty.cpp)
target_link_libraries(graphlift_case_pch PRIVATE graphlift_case_options)
target_precompile_headers(graphlift_case_pch PRIVATE <graph/staging.hpp>)

# Every change to the transpiler rebuilds every case, so they are built when tests run and not with `all`.
add_custom_target(cases)
add_test(NAME cases/build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --config $<CONFIG> --target cases)
set_tests_properties(cases/build PROPERTIES FIXTURES_SETUP cases RUN_SERIAL ON)

# graphlift_case_test(NAME run|fail|refuse CASE PROGRAM) holds one case to its comments.
function(graphlift_case_test name kind case program)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/test/support/run_case.py ${kind} ${case} ${program})
  if(NOT kind STREQUAL "refuse")
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED cases)
  endif()
endfunction()

# graphlift_cases(run|fail|refuse FOLDER [NAMED pattern]) makes each FOLDER/NAME.cpp a test called FOLDER/NAME.
# FOLDER/NAME.*.cc are further sources of a case.
function(graphlift_cases kind folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAMED "")
  if(NOT arg_NAMED)
    set(arg_NAMED *)
  endif()
  file(REAL_PATH ${folder} folder)
  cmake_path(GET folder FILENAME group)
  file(GLOB cases CONFIGURE_DEPENDS ${folder}/${arg_NAMED}.cpp)
  file(GLOB further_sources CONFIGURE_DEPENDS ${folder}/*.cc)
  foreach(case IN LISTS cases)
    cmake_path(GET case STEM name)
    set(program graphlift)
    if(NOT kind STREQUAL "refuse")
      set(program ${group}_${name})
      set(sources ${further_sources})
      list(FILTER sources INCLUDE REGEX "/${name}\\.[^/]*$")
      add_executable(${program} EXCLUDE_FROM_ALL ${case} ${sources})
      add_dependencies(cases ${program})
      set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
      target_link_libraries(${program} PRIVATE graphlift_case_options)
      target_precompile_headers(${program} REUSE_FROM graphlift_case_pch)
      graphlift_transpile(${program})
    endif()
    graphlift_case_test(${group}/${name} ${kind} ${case} $<TARGET_FILE:${program}>)
  endforeach()
endfunction()

# graphlift_python_tests([FIXTURE name] [PYTHON program]) makes each unittest class in the current folder's *_test.py a test.
function(graphlift_python_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "FIXTURE;PYTHON" "")
  if(NOT arg_PYTHON)
    set(arg_PYTHON Python3::Interpreter)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME group)
  file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    file(STRINGS ${script} classes REGEX "^class [A-Za-z0-9]+\\(")
    list(TRANSFORM classes REPLACE "^class ([A-Za-z0-9]+).*" "\\1")
    foreach(class IN LISTS classes)
      add_test(NAME ${group}/${class} COMMAND ${arg_PYTHON} -B -m unittest ${module}.${class}
               WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
      set_tests_properties(${group}/${class} PROPERTIES FIXTURES_REQUIRED "${arg_FIXTURE}" ENVIRONMENT
        "PYTHONPATH=${PROJECT_SOURCE_DIR}/test/support;GRAPHLIFT_BUILD=${PROJECT_BINARY_DIR};GRAPHLIFT_LLVM=${LLVM_VERSION_MAJOR}")
    endforeach()
  endforeach()
endfunction()
