# Node finds packages only above a script's own folder, so the test runs beside the page's.
set(folder ${PROJECT_BINARY_DIR}/page/tests)
configure_file(test_page.js ${folder}/test_page.js COPYONLY)
configure_file(profiles.js ${folder}/profiles.js COPYONLY)

add_test(NAME page COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:irmem-report-tested>
  WORKING_DIRECTORY ${folder})
set_tests_properties(page PROPERTIES SKIP_RETURN_CODE 77)
