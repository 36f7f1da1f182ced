# Node finds packages only above a script's own folder, so the tests run beside the page's. Each has
# a folder of its own for the files that it writes.
foreach(test use-chromium use-firefox figures-chromium)
  set(folder ${PROJECT_BINARY_DIR}/page/tests/${test})
  string(REPLACE "-" ";" arguments ${test})
  list(GET arguments 0 script)
  file(MAKE_DIRECTORY ${folder})
  foreach(file test_${script}.js browser.js profiles.js ../../irmem/reader/page/words.js)
    configure_file(${file} ${folder}/ COPYONLY)
  endforeach()
  # The figures' tests ask for many reports of a real run, which the sanitizers would slow down.
  set(reporter $<IF:$<STREQUAL:${script},use>,irmem-report-tested,irmem-report>)
  add_test(NAME page-${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${arguments}
    $<TARGET_FILE:${reporter}> $<TARGET_FILE:irmem-run> WORKING_DIRECTORY ${folder})
  set_tests_properties(page-${test} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
