# Installs, then moves the install, so that every test of the package uses a moved one.
set(first ${BUILD}/test/packaging/installed)
set(moved ${BUILD}/test/packaging/moved)
file(REMOVE_RECURSE ${first} ${moved})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${first}
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${first} ${moved})
