file(GLOB sources CONFIGURE_DEPENDS *.cpp)
graphlift_add_backend(graphlift_mpi ${sources})
set_target_properties(graphlift_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(graphlift_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(graphlift_mpi PRIVATE MPI::MPI_C)

install(TARGETS graphlift_mpi LIBRARY DESTINATION lib/graphlift)
