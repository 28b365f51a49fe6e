add_subdirectory(support)
include(support/Cases.cmake)

file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM lists REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM lists support bench)
foreach(folder IN LISTS lists)
  add_subdirectory(${folder})
endforeach()
