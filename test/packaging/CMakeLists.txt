add_test(NAME packaging/install
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG> -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(packaging/install PROPERTIES FIXTURES_SETUP installed)

graphlift_python_tests(FIXTURE installed)
