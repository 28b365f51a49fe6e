cmake_minimum_required(VERSION 3.20)
project(solvers CXX)

find_package(GraphLift REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

pybind11_add_module(solvers NO_EXTRAS solvers.cpp)
target_link_libraries(solvers PRIVATE GraphLift::runtime)
graphlift_transpile(solvers)

# The wheel holds the runtime and the JIT, so it works where GraphLift is not installed.
set_target_properties(solvers PROPERTIES INSTALL_RPATH "$ORIGIN/solvers.libs")
install(TARGETS solvers DESTINATION . COMPONENT python)
install(FILES $<TARGET_FILE:GraphLift::runtime> DESTINATION solvers.libs COMPONENT python)
install(FILES $<TARGET_FILE_DIR:GraphLift::runtime>/graphlift/libgraphlift_jit.so DESTINATION solvers.libs/graphlift
        COMPONENT python)
