if(CMAKE_VERSION VERSION_LESS 3.19)
  set(GraphLift_FOUND FALSE)
  set(GraphLift_NOT_FOUND_MESSAGE "GraphLift needs CMake 3.19 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/GraphLiftTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GraphLiftTranspile.cmake")

if(TARGET GraphLift::graphlift)
  get_target_property(_graphlift_program GraphLift::graphlift LOCATION)
  set_property(GLOBAL PROPERTY GRAPHLIFT_PROGRAM "${_graphlift_program}")
  unset(_graphlift_program)
endif()
