include_guard()

# irmem_add_script_tests(PREFIX SCRIPT): each test_NAME() function of a script that uses script.sh
# becomes the test PREFIX-NAME.
function(irmem_add_script_tests prefix script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} functions REGEX "^test_[a-z0-9_]+\\(\\)")
  set(environment IRMEM_BUILD=${PROJECT_BINARY_DIR} IRMEM_LIBDIR=${CMAKE_INSTALL_LIBDIR}
    IRMEM_WORD=${CMAKE_SIZEOF_VOID_P})
  set(prefix ${test_prefix}${prefix})
  foreach(function ${functions})
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name ${function})
    add_test(NAME ${prefix}-${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${name})
    set_tests_properties(${prefix}-${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
  endforeach()
endfunction()
