# `graphlift compile`. It has the JIT's own objects, with the shared LLVM, which knows every target.
set(freestanding "")
foreach(part IN ITEMS base run complex factorisations spectra lines windows)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS freestanding/${part}.h)
  file(READ freestanding/${part}.h text)
  string(REGEX REPLACE "\n#(pragma once|include)[^\n]*" "" text "${text}")
  string(APPEND freestanding "${text}")
endforeach()
configure_file(freestanding.cpp.in freestanding.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(graphlift-compile ${sources} ${CMAKE_CURRENT_BINARY_DIR}/freestanding.cpp $<TARGET_OBJECTS:graphlift_jit>)
target_include_directories(graphlift-compile PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/tool)
target_link_libraries(graphlift-compile PRIVATE graphlift_runtime graphlift_clang CLI11::CLI11)
# LLVM takes nearly all of its time, but for the count of a long loop's trips.
file(GLOB unhurried CONFIGURE_DEPENDS *.cpp)
list(FILTER unhurried EXCLUDE REGEX "/(bounds|interval|masked_loop).cpp$")
set_source_files_properties(${unhurried} PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(graphlift-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphlift$<0:>
                                                   INSTALL_RPATH "$ORIGIN/.." INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graphlift-compile DESTINATION lib/graphlift)
