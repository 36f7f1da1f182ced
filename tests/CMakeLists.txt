# One folder for each part of the source, each with a CMakeLists.txt of its own.
if(IRMEM_IS_I386_PART)
  include(lib/i386.cmake)
else()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  set(IRMEM_TEST_FOLDERS * CACHE STRING "The folders of tests/ to build")
  list(TRANSFORM IRMEM_TEST_FOLDERS APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB suites CONFIGURE_DEPENDS ${patterns})
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

# irmem_add_test(NAME SOURCES file... [LIBRARIES target...]): a cmocka program, run by CTest.
# Exit status 77 reports a skip.
function(irmem_add_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA ${arg_LIBRARIES})
  add_test(NAME ${test_prefix}${name} COMMAND ${name})
  set_tests_properties(${test_prefix}${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/checked/${CMAKE_INSTALL_LIBDIR})
endfunction()

foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
