# Defines graphlift_static_llvm, if it is wanted and can be linked into a module. The shared LLVM holds every target and
# needs Z3 and ICU, so loading it takes longer than compiling most graphs.
option(GRAPHLIFT_STATIC_LLVM "Link what the JIT needs of LLVM into it, where LLVM has static libraries" ON)

function(graphlift_find_static_llvm)
  # LLVM's own CMake targets would need the development packages of libraries that the JIT does not use.
  execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles orcjit native passes bitwriter
                  OUTPUT_VARIABLE archives RESULT_VARIABLE failed ERROR_QUIET)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  find_library(GRAPHLIFT_ZLIB NAMES libz.so.1 z)
  find_library(GRAPHLIFT_ZSTD NAMES libzstd.so.1 zstd)
  if(NOT failed AND GRAPHLIFT_ZLIB AND GRAPHLIFT_ZSTD)
    set(libraries ${archives} ${GRAPHLIFT_ZLIB} ${GRAPHLIFT_ZSTD} ${CMAKE_DL_LIBS})
    # The archives may hold bitcode, or code that is not position-independent.
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_INCLUDES ${LLVM_INCLUDE_DIRS})
    set(CMAKE_REQUIRED_FLAGS -fPIC)
    set(CMAKE_REQUIRED_LINK_OPTIONS -shared LINKER:-z,defs)
    set(CMAKE_REQUIRED_LIBRARIES ${libraries})
    check_cxx_source_compiles("#include <llvm-c/Core.h>\nint main() { LLVMContextDispose(LLVMContextCreate()); }"
                              GRAPHLIFT_LINKS_STATIC_LLVM_${LLVM_VERSION_MAJOR})
  endif()
  if(NOT libraries OR NOT GRAPHLIFT_LINKS_STATIC_LLVM_${LLVM_VERSION_MAJOR})
    message(STATUS "LLVM's static libraries cannot be used, so the JIT will load the shared one")
    return()
  endif()
  add_library(graphlift_static_llvm INTERFACE IMPORTED)
  target_include_directories(graphlift_static_llvm INTERFACE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(graphlift_static_llvm INTERFACE ${libraries})
  target_link_options(graphlift_static_llvm INTERFACE LINKER:--gc-sections LINKER:-z,defs)
  set(licence /usr/share/doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright)
  if(EXISTS ${licence})
    install(FILES ${licence} DESTINATION share/doc/graphlift RENAME llvm-copyright)
  endif()
endfunction()

# A sanitizer's copies of LLVM's inline functions would replace those that its other code expects.
if(GRAPHLIFT_STATIC_LLVM AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  graphlift_find_static_llvm()
endif()
