include(script_tests.cmake)
irmem_add_script_tests(lib script_test.sh)
