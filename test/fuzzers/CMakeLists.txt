# libFuzzer targets for the readers of files: ./dev fuzz --reader NAME.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

# graphlift_fuzzer(NAME PATTERN...) builds NAME.cpp as fuzz_NAME, whose first inputs are in seeds/NAME/. The sources
# that match the patterns are built again with coverage and sanitizers, and stand in for the library's own.
function(graphlift_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${sources})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/tool)
  target_compile_options(fuzz_${name} PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE GraphLift::runtime)
endfunction()

graphlift_fuzzer(npy runtime/formats/file.cpp runtime/formats/npy*.cpp runtime/core/shape*.cpp)
graphlift_fuzzer(safetensors runtime/formats/file.cpp runtime/formats/foreign.cpp runtime/formats/json.cpp
                 runtime/formats/safetensors*.cpp runtime/core/shape*.cpp)
graphlift_fuzzer(npz runtime/formats/file.cpp runtime/formats/np*.cpp runtime/core/shape*.cpp)
target_link_libraries(fuzz_npz PRIVATE ${GRAPHLIFT_MINIZIP})
graphlift_fuzzer(index runtime/formats/file.cpp runtime/formats/json.cpp runtime/formats/safetensors*.cpp)
graphlift_fuzzer(graph runtime/formats/saved/decode.cpp runtime/formats/saved/encode.cpp runtime/ir/verifier.cpp)
graphlift_fuzzer(profile runtime/formats/json.cpp runtime/profile/record.cpp runtime/formats/drawing/svg.cpp
                 tool/graphs/[aps]*.cpp)
