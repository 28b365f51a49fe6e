find_package(CLI11 2.1 REQUIRED)

# Links a target with the rewriter. Their flags must match for the rewriter's precompiled header to serve both.
function(graphlift_use_rewriter target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tool)
  target_link_libraries(${target} PRIVATE graphlift_rewrite)
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:graphlift_rewrite,COMPILE_OPTIONS>)
  target_precompile_headers(${target} REUSE_FROM graphlift_rewrite)
endfunction()

add_library(graphlift_installation STATIC support/installation.cpp)
target_include_directories(graphlift_installation PRIVATE ${PROJECT_SOURCE_DIR}/tool)
target_compile_definitions(graphlift_installation PRIVATE GRAPHLIFT_VERSION="${PROJECT_VERSION}"
                                                          GRAPHLIFT_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")
target_compile_options(graphlift_installation PRIVATE -fPIC)
target_link_libraries(graphlift_installation PUBLIC graphlift_clang ${CMAKE_DL_LIBS})

add_subdirectory(screen)
add_subdirectory(graphs)
if(GRAPHLIFT_JIT)
  add_subdirectory(aot)
endif()

set(page ${PROJECT_SOURCE_DIR}/docs/refusals.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} refusals_page)
configure_file(driver/refusals_page.cpp.in refusals_page.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp driver/*.cpp support/*.cpp formats/*.cpp launcher/*.cpp)
list(FILTER sources EXCLUDE REGEX "/installation.cpp$")
add_executable(graphlift ${sources} ${CMAKE_CURRENT_BINARY_DIR}/refusals_page.cpp)
add_executable(GraphLift::graphlift ALIAS graphlift)
graphlift_use_rewriter(graphlift)
target_link_libraries(graphlift PRIVATE graphlift_installation graphlift_screen CLI11::CLI11)
add_dependencies(graphlift graphlift-launch)
set_target_properties(graphlift PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(commands/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)

set_property(GLOBAL PROPERTY GRAPHLIFT_PROGRAM ${PROJECT_BINARY_DIR}/bin/graphlift)
install(TARGETS graphlift EXPORT GraphLiftTargets DESTINATION bin)

if(GRAPHLIFT_EDITOR)
  add_subdirectory(editor)
endif()
