# Tests that need the packages of requirements.txt, a browser or a download: ./dev test --full.
graphlift_python_tests(PYTHON ${GRAPHLIFT_FULL_PYTHON} FIXTURE installed)
get_directory_property(tests TESTS)
# Verdicts come from times, which other tests would disturb.
set_tests_properties(${tests} PROPERTIES RUN_SERIAL ON
                     ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/test/packaging)
