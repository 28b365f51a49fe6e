add_subdirectory(support)
include(support/Cases.cmake)

# bench/ is a project of its own, which is built against an install.
foreach(folder IN ITEMS backends cases differential ir jit ops packaging passes plan refusals tool)
  add_subdirectory(${folder})
endforeach()
