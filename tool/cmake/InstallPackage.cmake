# The layout is fixed and holds no absolute path: the parts find each other by it, wherever the install is moved.
include(CMakePackageConfigHelpers)

install(TARGETS graphlift_runtime EXPORT GraphLiftTargets DESTINATION lib)
install(FILES tool/gdb/libgraphlift.so-gdb.py DESTINATION lib)
install(DIRECTORY runtime/include/graph DESTINATION include)
install(DIRECTORY docs samples DESTINATION share/doc/graphlift PATTERN build EXCLUDE)
install(FILES README.md DESTINATION share/doc/graphlift)

write_basic_package_version_file(GraphLiftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT GraphLiftTargets NAMESPACE GraphLift:: DESTINATION lib/cmake/GraphLift)
install(FILES tool/cmake/GraphLiftConfig.cmake tool/cmake/GraphLiftTranspile.cmake tool/cmake/GraphLiftWatch.cmake
              tool/cmake/GraphLiftCompile.cmake ${PROJECT_BINARY_DIR}/GraphLiftConfigVersion.cmake
        DESTINATION lib/cmake/GraphLift)

configure_file(tool/cmake/graphlift.pc.in graphlift.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/graphlift.pc DESTINATION lib/pkgconfig)
