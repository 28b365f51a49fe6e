# `cpack` makes a .tar.gz that can be unpacked anywhere, and a .deb for /usr.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME graphlift)
set(CPACK_PACKAGE_CONTACT "The GraphLift maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Checks and rewrites C++ functions marked [[graph::function]], and runs them as compiled graphs.")
set(CPACK_PACKAGE_FILE_NAME graphlift-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libgcc-s1, libstdc++6 (>= 12)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++ | c++-compiler")
if(GRAPHLIFT_JIT OR GRAPHLIFT_TOOL)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libllvm${LLVM_VERSION_MAJOR}")
endif()
if(GRAPHLIFT_TOOL)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
         ", libclang-cpp${LLVM_VERSION_MAJOR}, libclang-common-${LLVM_VERSION_MAJOR}-dev")
endif()
include(CPack)
