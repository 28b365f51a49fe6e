function(graphlift_plugin name source)
  add_library(${name} MODULE ${source})
  graphlift_use_rewriter(${name})
  set_target_properties(${name} PROPERTIES PREFIX "" DEFINE_SYMBOL ""
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphlift$<0:>)
  install(TARGETS ${name} DESTINATION lib/graphlift)
endfunction()

graphlift_plugin(graphlift-clang compiler_plugin.cpp)

if(NOT EXISTS ${GRAPHLIFT_CLANG_INCLUDE_DIR}/clang-tidy OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libclangdMain.a)
  message(WARNING "graphlift-clangd and the clang-tidy plugin are not built: ${LLVM_INSTALL_PREFIX} lacks clangd's "
                  "libraries or clang-tidy's headers (Debian: libclang-${LLVM_VERSION_MAJOR}-dev).")
  return()
endif()

graphlift_plugin(graphlift-tidy tidy_plugin.cpp)

add_executable(graphlift-clangd clangd_main.cpp half_typed.cpp live_checks.cpp preamble.cpp presentation.cpp)
graphlift_use_rewriter(graphlift-clangd)
file(GLOB parts ${LLVM_LIBRARY_DIR}/libclangTidy*Module.a ${LLVM_LIBRARY_DIR}/libclangPseudo*.a
                ${LLVM_LIBRARY_DIR}/libclangQuery.a)
foreach(name IN ITEMS clangdMain clangDaemon clangdSupport clangIncludeCleaner clangTidy clangTidyUtils)
  list(APPEND parts ${LLVM_LIBRARY_DIR}/lib${name}.a)
endforeach()
# Nothing names the refactorings, which register themselves.
target_link_libraries(graphlift-clangd PRIVATE
  -Wl,--whole-archive ${LLVM_LIBRARY_DIR}/libclangDaemonTweaks.a -Wl,--no-whole-archive
  -Wl,--start-group ${parts} -Wl,--end-group graphlift_installation)
target_link_options(graphlift-clangd PRIVATE LINKER:--gc-sections LINKER:--strip-debug)
set_target_properties(graphlift-clangd PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graphlift-clangd DESTINATION bin)
