# `gpu-bundle` gathers what tests and measures the CUDA back end on a machine that has no compiler.
add_executable(gpu_benchmark EXCLUDE_FROM_ALL benchmark.cpp)
set_target_properties(gpu_benchmark PROPERTIES OUTPUT_NAME benchmark RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(gpu_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(gpu_benchmark PRIVATE GraphLift::runtime)
graphlift_transpile(gpu_benchmark)

set(bundle ${PROJECT_BINARY_DIR}/gpu-bundle)
set(copy ${CMAKE_COMMAND} -E copy)
set(tests ${PROJECT_SOURCE_DIR}/test)
set(programs cuda_test ops_test differential_test gpu_benchmark)
set(stripping "")
foreach(program IN LISTS programs)
  list(APPEND stripping COMMAND ${CMAKE_STRIP} $<TARGET_FILE:${program}> -o ${bundle}/$<TARGET_FILE_NAME:${program}>)
endforeach()
add_custom_target(gpu-bundle
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${bundle}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${bundle}/lib/graphlift ${bundle}/bench
  ${stripping}
  COMMAND ${copy} $<TARGET_FILE:graphlift_runtime> ${bundle}/lib
  COMMAND ${copy} $<TARGET_FILE:graphlift_cuda> ${bundle}/lib/graphlift
  COMMAND ${copy} ${CMAKE_CURRENT_SOURCE_DIR}/run ${bundle}
  COMMAND ${copy} ${tests}/bench/peer_jax.py ${tests}/bench/peer_torch.py ${tests}/bench/protocol.py
          ${tests}/bench/workloads.py ${bundle}/bench
  # The tests read these.
  COMMAND ${copy}_directory ${tests}/saved/examples ${bundle}/saved/examples
  COMMAND ${copy}_directory ${tests}/ops/npy ${bundle}/test/ops/npy
  COMMAND ${copy} ${tests}/ops/numpy_values.txt ${tests}/ops/array_api_values.txt ${bundle}/test/ops
  COMMAND ${copy}_directory ${PROJECT_SOURCE_DIR}/runtime/include ${bundle}/runtime/include
  DEPENDS ${programs} graphlift_cuda
  VERBATIM)
