graphlift_python_tests()
