# Tests that need the packages of requirements.txt, a browser or a download: ./dev test --full.
graphlift_python_tests(PYTHON ${GRAPHLIFT_FULL_PYTHON})
