find_package(Eigen3 3.4 REQUIRED NO_MODULE)

graphlift_unit_test(io_test LINK Eigen3::Eigen)
