file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlift_rewrite STATIC ${sources})
target_include_directories(graphlift_rewrite PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# A program links Clang itself, and a plugin uses that of the program which loads it.
target_link_libraries(graphlift_rewrite PUBLIC graphlift_clang_headers)

# Clang's parser takes nearly all of the run time, so more optimisation here would only slow the build.
target_compile_options(graphlift_rewrite PRIVATE -fPIC $<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-O1>)
set_target_properties(graphlift_rewrite PROPERTIES PCH_INSTANTIATE_TEMPLATES ON)
target_precompile_headers(graphlift_rewrite PRIVATE precompiled.h)
