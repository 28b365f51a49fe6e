# A back end that the runtime loads on demand. It exports only what the exports.map of the caller's folder lists.
function(graphlift_add_backend target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/graphlift
    INSTALL_RPATH "$ORIGIN/.."
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(${target} PRIVATE graphlift_runtime)
  # Hidden visibility alone would still export the standard library's templates.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endfunction()
