file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
graphlift_add_backend(graphlift_jit ${sources})
set_target_properties(graphlift_jit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(graphlift_jit PRIVATE
                      $<IF:$<TARGET_EXISTS:graphlift_static_llvm>,graphlift_static_llvm,graphlift_llvm>)
target_precompile_headers(graphlift_jit PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <algorithm> <span> <vector>
                                                ${PROJECT_SOURCE_DIR}/runtime/plan/expression.h)

install(TARGETS graphlift_jit LIBRARY DESTINATION lib/graphlift)
