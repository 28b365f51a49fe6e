# A project of its own, so that the benchmark measures what a user of the installed package gets.
cmake_minimum_required(VERSION 3.21)
project(GraphLiftBenchmark LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

find_package(GraphLift REQUIRED)

add_executable(kernels_suite EXCLUDE_FROM_ALL kernels/suite/product.cpp)
add_executable(kernels_further EXCLUDE_FROM_ALL kernels/further/product.cpp)
add_executable(cliffs EXCLUDE_FROM_ALL cliffs.cpp)
# Some of its references are plain C++.
target_compile_options(cliffs PRIVATE -march=native)
foreach(program IN ITEMS kernels_suite kernels_further cliffs)
  target_link_libraries(${program} PRIVATE GraphLift::runtime)
  graphlift_transpile(${program})
endforeach()

foreach(program IN ITEMS product more scaling)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE GraphLift::runtime)
  graphlift_transpile(${program})
endforeach()

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(collective collective.cpp)
  target_compile_definitions(collective PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(collective PRIVATE GraphLift::runtime MPI::MPI_CXX)
  graphlift_transpile(collective)
endif()
