graphlift_unit_test(backends_test)

# One source makes a sound module, and one broken in each way that the loader reports.
foreach(kind IN ITEMS sound without_entry unsupported)
  add_library(module_${kind} MODULE modules/module.cpp)
  string(TOUPPER ${kind} macro)
  target_compile_definitions(module_${kind} PRIVATE ${macro})
  target_include_directories(module_${kind} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(module_${kind} PRIVATE GraphLift::runtime)
  set_target_properties(module_${kind} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(backends_test PRIVATE ${macro}_MODULE="$<TARGET_FILE:module_${kind}>")
  add_dependencies(backends_test module_${kind})
endforeach()

add_executable(backend_probe modules/probe.cpp)
target_include_directories(backend_probe PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(backend_probe PRIVATE GraphLift::runtime)
# A RUNPATH, unlike an RPATH, yields to LD_LIBRARY_PATH, by which the tests choose a copy of the runtime.
target_link_options(backend_probe PRIVATE LINKER:--enable-new-dtags)
set_target_properties(backend_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(backends_test PRIVATE PROBE="$<TARGET_FILE:backend_probe>"
                                                 RUNTIME="$<TARGET_SONAME_FILE:GraphLift::runtime>")
add_dependencies(backends_test backend_probe)
