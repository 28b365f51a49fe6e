# CPack runs this before it packs. Unless it is told otherwise, gdb loads scripts only from its own folder. It would
# find one beside the library first, and decline it.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
  file(MAKE_DIRECTORY "${usr}/share/gdb/auto-load/usr/lib")
  file(CHMOD_RECURSE "${usr}/share/gdb" DIRECTORY_PERMISSIONS ${CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
  file(RENAME "${usr}/lib/libgraphlift.so-gdb.py" "${usr}/share/gdb/auto-load/usr/lib/libgraphlift.so-gdb.py")
endif()
