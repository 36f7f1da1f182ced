include(../lib/script_tests.cmake)
irmem_add_script_tests(install install.sh)

# `cmake --install` and cpack both write their manifest into the build folder.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK install_manifest)
