add_subdirectory(support)
include(support/Cases.cmake)

set(folders backends differential grad ir jit ops passes plan trace)
if(GRAPHLIFT_TOOL)
  # bench/ is a project of its own, which is built against an install.
  list(APPEND folders cases debugging limits packaging programs refusals tool)
  if(TARGET graphlift-clangd)
    list(APPEND folders editor)
  endif()
else()
  # The sanitizers' builds test the runtime alone, and borrow the transpiler of another build.
  set_property(GLOBAL PROPERTY GRAPHLIFT_PROGRAM ${GRAPHLIFT_TEST_TRANSPILER})
  graphlift_cases(run cases/run NAMED *thread*)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
