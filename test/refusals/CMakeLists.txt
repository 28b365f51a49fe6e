graphlift_cases(refuse ${CMAKE_CURRENT_SOURCE_DIR})
graphlift_python_tests()
