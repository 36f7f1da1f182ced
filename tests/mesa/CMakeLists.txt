# Real Mesa is the judge.
include(../lib/script_tests.cmake)
irmem_add_script_tests(mesa peak.sh)
irmem_add_script_tests(mesa checker.sh)
irmem_add_script_tests(mesa releases.sh)
irmem_add_script_tests(mesa types.sh)
irmem_add_script_tests(mesa suites.sh)
irmem_add_script_tests(mesa poison.sh)
