find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(GRAPHLIFT_MINIZIP minizip REQUIRED)
find_library(GRAPHLIFT_XXHASH xxhash REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# Those are modules, which this library loads on demand.
list(FILTER sources EXCLUDE REGEX "/runtime/backends/(jit|cuda|mpi)/")
add_library(graphlift_runtime SHARED ${sources})
add_library(GraphLift::runtime ALIAS graphlift_runtime)
set_target_properties(graphlift_runtime PROPERTIES OUTPUT_NAME graphlift EXPORT_NAME runtime
                                                   VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(graphlift_runtime PUBLIC cxx_std_20)
target_compile_options(graphlift_runtime PRIVATE -fno-semantic-interposition)
# The first two let loops of floats vectorise. Only products may skip a rounding.
target_compile_options(graphlift_runtime PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=off)
set_source_files_properties(kernels/product.cpp kernels/direct_convolution.cpp kernels/winograd.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=fast SKIP_PRECOMPILE_HEADERS ON)
# Complex products need not look for infinities behind their NaNs.
set_source_files_properties(kernels/fourier.cpp PROPERTIES COMPILE_OPTIONS -fcx-limited-range SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(api/debug_types.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-g;$<$<CXX_COMPILER_ID:Clang>:-fstandalone-debug>")
target_include_directories(graphlift_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_precompile_headers(graphlift_runtime PRIVATE <algorithm> <deque> <functional> <list> <map> <memory> <mutex> <optional>
                          <span> <sstream> <unordered_map> <unordered_set> <variant> <vector> operands/splits.h)
target_link_libraries(graphlift_runtime PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB
                                                ${GRAPHLIFT_MINIZIP} ${GRAPHLIFT_XXHASH} ${CMAKE_DL_LIBS})
set_source_files_properties(backends/disk_cache.cpp PROPERTIES COMPILE_DEFINITIONS GRAPHLIFT_VERSION="${PROJECT_VERSION}")
# The pool's threads outlive a `dlclose`.
target_link_options(graphlift_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# The names of local symbols would be a tenth of the file.
target_link_options(graphlift_runtime PRIVATE $<$<CONFIG:Release>:LINKER:--discard-all>)
