include_guard(GLOBAL)

# graphlift_compile(NAME GRAPH file | GENERATOR target [TARGET triple] [CPU name]) makes the static library NAME of a
# saved graph, with the header NAME.h. A generator is a program that saves a graph to the path in its first argument.
function(graphlift_compile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "GRAPH;GENERATOR;TARGET;CPU" "")
  get_property(program GLOBAL PROPERTY GRAPHLIFT_PROGRAM)
  get_filename_component(compiler "${program}/../../lib/graphlift/graphlift-compile" ABSOLUTE)
  if(TARGET graphlift-compile)
    set(compiler graphlift-compile)
  elseif(NOT program OR NOT EXISTS "${compiler}")
    message(FATAL_ERROR "graphlift_compile needs a GraphLift that was built with GRAPHLIFT_TOOL and GRAPHLIFT_JIT.")
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "graphlift_compile: '${name}' is no C identifier, and so cannot start the functions' names.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES OR (arg_GRAPH AND arg_GENERATOR)
         OR NOT (arg_GRAPH OR arg_GENERATOR))
    message(FATAL_ERROR "graphlift_compile takes NAME, then GRAPH file or GENERATOR target, then [TARGET triple] [CPU name].")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.graphlift")
  file(MAKE_DIRECTORY "${folder}")
  if(arg_GENERATOR)
    set(graph "${folder}/${name}.graph")
    add_custom_command(OUTPUT "${graph}" COMMAND ${arg_GENERATOR} "${graph}" DEPENDS ${arg_GENERATOR}
                       COMMENT "Saving the graph of ${name}" VERBATIM)
  else()
    get_filename_component(graph "${arg_GRAPH}" ABSOLUTE)
  endif()

  set(options "")
  if(arg_TARGET)
    list(APPEND options --target "${arg_TARGET}")
  elseif(CMAKE_CROSSCOMPILING)
    list(APPEND options --target "${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
  endif()
  if(arg_CPU)
    list(APPEND options --cpu "${arg_CPU}")
  endif()
  add_custom_command(OUTPUT "${folder}/${name}.o" "${folder}/${name}.h"
                     COMMAND "${compiler}" compile "${graph}" -o "${folder}/${name}" ${options}
                     DEPENDS "${graph}" "${compiler}" COMMENT "Compiling the graph of ${name}" VERBATIM)

  add_library(${name} STATIC "${folder}/${name}.o" "${folder}/${name}.h")
  # The archiver is known by a language, and a project may have enabled only C++.
  if(CMAKE_C_COMPILER_LOADED)
    set_property(TARGET ${name} PROPERTY LINKER_LANGUAGE C)
  else()
    set_property(TARGET ${name} PROPERTY LINKER_LANGUAGE CXX)
  endif()
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} INTERFACE m)
endfunction()
