include(../lib/script_tests.cmake)
irmem_add_script_tests(widths widths.sh)
