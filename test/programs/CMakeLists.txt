add_test(NAME programs/agree
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --seed 0 --functions 60 --transforms 20 --jobs 1
                 --prefix ${PROJECT_BINARY_DIR} --failures ${CMAKE_CURRENT_BINARY_DIR}/failures)
graphlift_python_tests()
