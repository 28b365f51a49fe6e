include_guard(GLOBAL)

# graphlift_transpile(TARGET...) compiles the targets' C++ sources through graphlift, so that their graph functions run
# as graphs. The sources, and their entries in compile_commands.json, stay as they are.
function(graphlift_transpile)
  get_property(program GLOBAL PROPERTY GRAPHLIFT_PROGRAM)
  if(NOT program)
    message(FATAL_ERROR "graphlift_transpile: this GraphLift was built without its transpiler (GRAPHLIFT_TOOL=OFF).")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "graphlift_transpile needs a Ninja or Makefile generator, not ${CMAKE_GENERATOR}.")
  elseif(ARGC EQUAL 0)
    message(FATAL_ERROR "graphlift_transpile needs the name of a target.")
  endif()

  foreach(target IN LISTS ARGV)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "graphlift_transpile: there is no target '${target}'. Call it after add_executable or add_library.")
    endif()
    get_target_property(aliased ${target} ALIASED_TARGET)
    if(aliased)
      set(target ${aliased})
    endif()
    get_target_property(type ${target} TYPE)
    get_target_property(imported ${target} IMPORTED)
    if(imported OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
      message(FATAL_ERROR "graphlift_transpile: '${target}' compiles nothing. Name the targets that compile its sources.")
    endif()
    # Last of all, so that a launcher set after this call joins ours and does not replace it.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _graphlift_launch ${target})")
  endforeach()
endfunction()

function(_graphlift_launch target)
  get_property(program GLOBAL PROPERTY GRAPHLIFT_PROGRAM)
  get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  list(FIND launcher "${program}" position)
  if(position EQUAL -1)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${program}" launch ${launcher} --)
  endif()
  # Only the file that is compiled is rewritten, and a unity build would merely include the sources.
  set_property(TARGET ${target} PROPERTY UNITY_BUILD OFF)

  # These are targets where GraphLift is built along with the project.
  foreach(part IN ITEMS graphlift graphlift_jit)
    if(TARGET ${part})
      add_dependencies(${target} ${part})
    endif()
  endforeach()
endfunction()
