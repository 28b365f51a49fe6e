add_subdirectory(stand_in)
add_subdirectory(bundle)

set(stand_in ${CMAKE_CURRENT_BINARY_DIR}/stand_in/lib)
set(with_gpu Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.py ${stand_in})
set(cache ${CMAKE_CURRENT_BINARY_DIR}/cache)

# cuda_test(NAME [IN folder] [WITH VARIABLE=VALUE...] COMMAND ...) runs on the GPU, or without one on the stand-in.
function(cuda_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" IN "WITH;COMMAND")
  add_test(NAME cuda/${name} COMMAND ${with_gpu} ${arg_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/test/${arg_IN})
  set_tests_properties(cuda/${name} PROPERTIES ENVIRONMENT "GRAPH_CACHE_DIR=${cache};${arg_WITH}")
endfunction()

graphlift_unit_test(cuda_test NO_TEST LINK Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(cuda_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
graphlift_transpile(cuda_test)
add_dependencies(cuda_test graphlift_cuda cuda_stand_in)

add_test(NAME cuda/stand_in COMMAND cuda_test "[stand-in]")
set_tests_properties(cuda/stand_in PROPERTIES ENVIRONMENT "GRAPH_CACHE_DIR=${cache};LD_LIBRARY_PATH=${stand_in}")
add_test(NAME cuda/workloads COMMAND cuda_test "[workloads]")
set_tests_properties(cuda/workloads PROPERTIES ENVIRONMENT "GRAPH_CACHE_DIR=${cache};LD_LIBRARY_PATH=${stand_in};GRAPH_DEVICE=cuda")
add_test(NAME cuda/launches COMMAND cuda_test "[launches]")
set_tests_properties(cuda/launches PROPERTIES ENVIRONMENT "GRAPH_CACHE_DIR=${cache};LD_LIBRARY_PATH=${stand_in};GRAPH_DEVICE=cuda;GRAPH_CUDA_DUMP=1")
cuda_test(devices COMMAND $<TARGET_FILE:cuda_test> "~[stand-in]~[workloads]~[launches]")
set(first_seed 0)
foreach(way IN ITEMS kernel grid graph host)
  cuda_test(control_flow_${way} WITH GRAPH_CUDA_ROUTE=${way} COMMAND $<TARGET_FILE:cuda_test> "[ways]")
  cuda_test(random_graphs_${way} WITH GRAPH_DEVICE=cuda GRAPH_CUDA_ROUTE=${way} GRAPHLIFT_SEEDS=${first_seed}:20
            COMMAND $<TARGET_FILE:differential_test> "[jit]")
  math(EXPR first_seed "${first_seed} + 20")
endforeach()
cuda_test(ops IN ops WITH GRAPH_DEVICE=cuda COMMAND $<TARGET_FILE:ops_test> "~[cpu]~[array-api]")
# The stand-in takes several minutes to compile its kernels.
if(GRAPHLIFT_FULL_PYTHON)
  cuda_test(array_api IN ops WITH GRAPH_DEVICE=cuda COMMAND $<TARGET_FILE:ops_test> "[array-api]")
endif()
cuda_test(dtypes IN dtypes WITH GRAPH_DEVICE=cuda COMMAND $<TARGET_FILE:dtypes_test> "~[cpu]")
cuda_test(plans WITH GRAPH_DEVICE=cuda COMMAND $<TARGET_FILE:jit_test> "~[cpu]~[large]")

foreach(program IN ITEMS routes lifetime)
  add_executable(${program} programs/${program}.cpp)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${program} PRIVATE graphlift_case_options ${CMAKE_DL_LIBS})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  graphlift_transpile(${program})
endforeach()
graphlift_python_tests()

# A graph on CUDA refuses to index a pointer from outside.
set(cpu_cases cpp_pointers cpp_library_corners cpp_low_level cpp_recursion)
# It takes the caller's arrays element by element, so each new size is another trace.
list(APPEND cpu_cases cpp_sequences)
foreach(kind IN ITEMS run fail)
  file(GLOB cases CONFIGURE_DEPENDS ../cases/${kind}/*.cpp)
  foreach(case IN LISTS cases)
    cmake_path(GET case STEM name)
    if(name IN_LIST cpu_cases)
      continue()
    endif()
    cuda_test(${kind}/${name} COMMAND ${Python3_EXECUTABLE} -B support/run_case.py --cuda ${cache} ${kind} ${case}
              $<TARGET_FILE:${kind}_${name}>)
    set_tests_properties(cuda/${kind}/${name} PROPERTIES FIXTURES_REQUIRED cases)
  endforeach()
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS cuda)
