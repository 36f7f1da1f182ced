include(../lib/script_tests.cmake)
irmem_add_script_tests(layout layout.sh)
