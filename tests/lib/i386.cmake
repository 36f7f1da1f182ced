# The tests of the 32-bit build that cmake/Widths.cmake starts. Their names begin with "i386-".
set(test_prefix i386-)
set(suites checked ralloc record safety decode census mapped)
list(TRANSFORM suites REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/\\1/CMakeLists.txt")

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/workload test-libraries-i386
  OUTPUT_VARIABLE unpacked OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  add_test(NAME i386 COMMAND sh -c "echo 'skipped: there is no cmocka for i386'; exit 77")
  set_tests_properties(i386 PROPERTIES SKIP_RETURN_CODE 77)
  set(suites ${CMAKE_CURRENT_SOURCE_DIR}/checked/CMakeLists.txt)
endif()

set(unpacked ${unpacked}/usr/lib/i386-linux-gnu)
foreach(name_and_file "CMOCKA;libcmocka.so.0" "TALLOC;libtalloc.so.2")
  list(POP_FRONT name_and_file name file)
  add_library(PkgConfig::${name} SHARED IMPORTED)
  set_target_properties(PkgConfig::${name} PROPERTIES IMPORTED_LOCATION ${unpacked}/${file})
endforeach()

# Scripts find this first, and so compile for the width that they test.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/bin/cc
  CONTENT "#!/bin/sh\nexec '${CMAKE_C_COMPILER}' -m32 '-B${unpacked}' \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
