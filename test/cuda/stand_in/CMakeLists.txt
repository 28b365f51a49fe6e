# One library plays the driver, NVRTC and cuBLAS. A test finds it through LD_LIBRARY_PATH.
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_program(GRAPHLIFT_STAND_IN_COMPILER NAMES clang++-19 clang++ REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hooks.h prelude.cuh)
file(READ hooks.h hooks)
file(READ prelude.cuh prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"cuda(@hooks@@prelude@)cuda\"\n" @ONLY)

# Kernels get the math that a GPU has, from the toolkit's own bitcode.
find_file(GRAPHLIFT_LIBDEVICE libdevice.10.bc REQUIRED
          HINTS ${CUDAToolkit_BIN_DIR}/../nvvm/libdevice ${CUDAToolkit_LIBRARY_ROOT}/nvvm/libdevice)
add_custom_command(OUTPUT libdevice.o DEPENDS libdevice/retarget.py ${GRAPHLIFT_LIBDEVICE}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/libdevice/retarget.py ${GRAPHLIFT_STAND_IN_COMPILER}
          ${GRAPHLIFT_LIBDEVICE} libdevice.o)
add_library(host_libdevice SHARED libdevice/instructions.cpp libdevice.o)
set_target_properties(host_libdevice PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib$<0:>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cuda_stand_in MODULE ${sources})
set_target_properties(cuda_stand_in PROPERTIES PREFIX "" OUTPUT_NAME libcuda.so.1 SUFFIX ""
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib$<0:>)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/test ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(cuda_stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(cuda_stand_in PRIVATE HOST_COMPILER="${GRAPHLIFT_STAND_IN_COMPILER}"
                                                 HOST_LIBDEVICE="$<TARGET_FILE:host_libdevice>"
                                                 REAL_NVRTC="$<TARGET_FILE:CUDA::nvrtc>")
target_link_libraries(cuda_stand_in PRIVATE Boost::context ${CMAKE_DL_LIBS})
add_dependencies(cuda_stand_in host_libdevice)
target_link_options(cuda_stand_in PRIVATE LINKER:-Bsymbolic)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
foreach(name IN ITEMS libnvrtc.so.13 libcublas.so.13)
  file(CREATE_LINK libcuda.so.1 ${CMAKE_CURRENT_BINARY_DIR}/lib/${name} SYMBOLIC)
endforeach()
