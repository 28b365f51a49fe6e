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
graphlift_add_backend(graphlift_cuda ${sources})
target_include_directories(graphlift_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(graphlift_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(graphlift_cuda PRIVATE GRAPHLIFT_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
# It links no CUDA library, so that it can say which one is missing.
target_link_libraries(graphlift_cuda PRIVATE ${CMAKE_DL_LIBS})
target_precompile_headers(graphlift_cuda PRIVATE <algorithm> <functional> <map> <memory> <mutex> <optional> <set> <span>
                                                 <sstream> <unordered_map> <variant> <vector>)

install(TARGETS graphlift_cuda LIBRARY DESTINATION lib/graphlift)
