cmake_minimum_required(VERSION 3.21)
project(GraphLift VERSION 0.1.0 DESCRIPTION "Graph functions for C++" LANGUAGES C CXX)

include(CMakeDependentOption)
option(GRAPHLIFT_JIT "Build the JIT back end (needs LLVM)" ON)
option(GRAPHLIFT_TOOL "Build the graphlift program (needs Clang's libraries)" ON)
cmake_dependent_option(GRAPHLIFT_EDITOR "Build graphlift-clangd and the plugins" ${PROJECT_IS_TOP_LEVEL} GRAPHLIFT_TOOL OFF)
cmake_dependent_option(GRAPHLIFT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       "GRAPHLIFT_JIT;GRAPHLIFT_TOOL OR GRAPHLIFT_TEST_TRANSPILER" OFF)
option(GRAPHLIFT_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Source files here reuse the names of their private helpers, whatever a project that adds this one does with its own.
set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${GRAPHLIFT_WERROR}>:-Werror>)

# The build tree is laid out like an install, so that programs find their modules and headers in both.
# The empty generator expression keeps multi-configuration generators from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin$<0:>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib$<0:>)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include/graph ${PROJECT_BINARY_DIR}/include/graph SYMBOLIC)

if(GRAPHLIFT_JIT OR GRAPHLIFT_TOOL)
  include(tool/cmake/FindLLVMAndClang.cmake)
endif()

add_subdirectory(runtime)
if(GRAPHLIFT_JIT)
  add_subdirectory(runtime/backends/jit)
endif()
if(GRAPHLIFT_TOOL)
  add_subdirectory(rewrite_rules)
  add_subdirectory(tool)
endif()
include(tool/cmake/GraphLiftTranspile.cmake)
include(tool/cmake/InstallPackage.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(tool/cmake/Packages.cmake)
endif()

if(GRAPHLIFT_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
