graphlift_unit_test(linalg_test)
target_sources(linalg_test PRIVATE ../ops/numpy_cases.cpp)
add_dependencies(linalg_test graphlift_jit)
