# This runs beside every compilation, so it is optimised in any build, and links neither Clang nor LLVM.
add_library(graphlift_screen STATIC attribute_scan.cpp file_screen.cpp make_syntax.cpp)
target_include_directories(graphlift_screen PUBLIC ${PROJECT_SOURCE_DIR}/tool)
target_compile_options(graphlift_screen PRIVATE -O2 -fPIC)

add_executable(graphlift-launch main.cpp)
target_link_libraries(graphlift-launch PRIVATE graphlift_screen)
set_target_properties(graphlift-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphlift$<0:>)
install(TARGETS graphlift-launch DESTINATION lib/graphlift)
