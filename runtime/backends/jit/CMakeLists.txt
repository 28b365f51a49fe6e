file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlift_jit MODULE ${sources})
set_target_properties(graphlift_jit PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/graphlift
  INSTALL_RPATH "$ORIGIN/.."
  INSTALL_RPATH_USE_LINK_PATH ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(graphlift_jit PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(graphlift_jit PRIVATE graphlift_runtime
                      $<IF:$<TARGET_EXISTS:graphlift_static_llvm>,graphlift_static_llvm,graphlift_llvm>)
# Hidden visibility alone would still export the standard library's templates.
target_link_options(graphlift_jit PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_precompile_headers(graphlift_jit PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <algorithm> <span> <vector>
                                                ${PROJECT_SOURCE_DIR}/runtime/plan/expression.h)

install(TARGETS graphlift_jit LIBRARY DESTINATION lib/graphlift)
