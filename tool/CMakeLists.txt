find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp launcher/*.cpp)
add_executable(graphlift ${sources})
add_executable(GraphLift::graphlift ALIAS graphlift)
target_include_directories(graphlift PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(graphlift PRIVATE graphlift_rewrite CLI11::CLI11 ${CMAKE_DL_LIBS})
set_target_properties(graphlift PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
                            GRAPHLIFT_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS
                            "GRAPHLIFT_VERSION=\"${PROJECT_VERSION}\";GRAPHLIFT_CLANG_VERSION=\"${LLVM_PACKAGE_VERSION}\"")

# The flags must match the rewriter's for its precompiled header to serve here.
target_compile_options(graphlift PRIVATE $<TARGET_PROPERTY:graphlift_rewrite,COMPILE_OPTIONS>)
target_precompile_headers(graphlift REUSE_FROM graphlift_rewrite)

set_property(GLOBAL PROPERTY GRAPHLIFT_PROGRAM ${PROJECT_BINARY_DIR}/bin/graphlift)
install(TARGETS graphlift EXPORT GraphLiftTargets DESTINATION bin)
