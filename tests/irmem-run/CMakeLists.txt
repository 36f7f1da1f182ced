include(../lib/script_tests.cmake)
irmem_add_script_tests(run irmem-run.sh)
