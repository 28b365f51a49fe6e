# Finds one major version of LLVM, and the Clang beside it, whatever other versions are installed. Defines
# graphlift_llvm and graphlift_clang, which carry the headers and the shared libraries, and graphlift_clang_headers.
set(GRAPHLIFT_LLVM_MAJOR 19 CACHE STRING "The version of LLVM and Clang to build against: 19 or 22")
if(NOT GRAPHLIFT_LLVM_MAJOR MATCHES "^(19|22)$")
  message(FATAL_ERROR "GraphLift builds against LLVM and Clang 19 or 22, not '${GRAPHLIFT_LLVM_MAJOR}'.")
endif()

find_package(LLVM ${GRAPHLIFT_LLVM_MAJOR}.1 QUIET CONFIG HINTS /usr/lib/llvm-${GRAPHLIFT_LLVM_MAJOR})
if(NOT LLVM_FOUND OR NOT TARGET LLVM)
  message(FATAL_ERROR
    "GraphLift needs LLVM ${GRAPHLIFT_LLVM_MAJOR} as a shared library (Debian: llvm-${GRAPHLIFT_LLVM_MAJOR}-dev). "
    "Install it or set LLVM_DIR. To build the runtime alone, pass -DGRAPHLIFT_JIT=OFF -DGRAPHLIFT_TOOL=OFF.")
endif()
add_library(graphlift_llvm INTERFACE IMPORTED)
target_include_directories(graphlift_llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(graphlift_llvm INTERFACE LLVM)

if(GRAPHLIFT_TOOL)
  # Clang's own package file fails to load unless every Clang tool is installed, and one library is all we need.
  find_library(GRAPHLIFT_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
               PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
  find_path(GRAPHLIFT_CLANG_INCLUDE_DIR clang/Tooling/Tooling.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(NOT GRAPHLIFT_CLANG_LIBRARY OR NOT GRAPHLIFT_CLANG_INCLUDE_DIR)
    message(FATAL_ERROR
      "GraphLift needs Clang's headers and libclang-cpp in ${LLVM_INSTALL_PREFIX} (Debian: "
      "libclang-${GRAPHLIFT_LLVM_MAJOR}-dev, libclang-cpp${GRAPHLIFT_LLVM_MAJOR}-dev). "
      "To build without the transpiler, pass -DGRAPHLIFT_TOOL=OFF.")
  endif()
  add_library(graphlift_clang_headers INTERFACE IMPORTED)
  target_include_directories(graphlift_clang_headers INTERFACE ${LLVM_INCLUDE_DIRS})
  add_library(graphlift_clang INTERFACE IMPORTED)
  target_link_libraries(graphlift_clang INTERFACE ${GRAPHLIFT_CLANG_LIBRARY} graphlift_llvm)
endif()
