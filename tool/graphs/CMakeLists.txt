# The commands on saved graphs and profiles. They need the runtime and not Clang, so `graphlift` hands them to this.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(graphlift-graphs ${sources})
target_include_directories(graphlift-graphs PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/tool)
target_link_libraries(graphlift-graphs PRIVATE graphlift_runtime CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(graphlift-graphs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphlift$<0:>
                                                  INSTALL_RPATH "$ORIGIN/..")
install(TARGETS graphlift-graphs DESTINATION lib/graphlift)
