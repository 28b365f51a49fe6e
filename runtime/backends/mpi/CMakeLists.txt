file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlift_mpi MODULE ${sources})
set_target_properties(graphlift_mpi PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/graphlift
  INSTALL_RPATH "$ORIGIN/.."
  INSTALL_RPATH_USE_LINK_PATH ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(graphlift_mpi PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(graphlift_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(graphlift_mpi PRIVATE graphlift_runtime MPI::MPI_C)
target_link_options(graphlift_mpi PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

install(TARGETS graphlift_mpi LIBRARY DESTINATION lib/graphlift)
