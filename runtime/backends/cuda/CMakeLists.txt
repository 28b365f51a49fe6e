# The module holds the text that NVRTC compiles: these files, in an order that needs no includes.
function(graphlift_embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(REGEX REPLACE "\n#(include|pragma once)[^\n]*" "" part "${part}")
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"cuda(@text@)cuda\"\n" @ONLY)
endfunction()
graphlift_embed(library_text device/math.cuh ../../kernels/scalar.h device/shared.h device/base.cuh device/reduce.cuh
                device/sort.cuh device/scatter.cuh device/factor.cuh)
graphlift_embed(eager_text device/eager.cuh)
graphlift_embed(eager_arithmetic_text device/eager_arithmetic.cuh)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlift_cuda MODULE ${sources})
set_target_properties(graphlift_cuda PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/graphlift
  INSTALL_RPATH "$ORIGIN/.."
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(graphlift_cuda PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(graphlift_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(graphlift_cuda PRIVATE GRAPHLIFT_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
# It links no CUDA library, so that it can say which one is missing.
target_link_libraries(graphlift_cuda PRIVATE graphlift_runtime ${CMAKE_DL_LIBS})
target_link_options(graphlift_cuda PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_precompile_headers(graphlift_cuda PRIVATE <algorithm> <functional> <map> <memory> <mutex> <optional> <set> <span>
                                                 <sstream> <unordered_map> <variant> <vector>)

install(TARGETS graphlift_cuda LIBRARY DESTINATION lib/graphlift)
