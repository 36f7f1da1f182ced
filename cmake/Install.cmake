# What `cmake --install` puts where. Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

# The same names serve find_package(irmem) and FetchContent.
set(public_libraries irmem ralloc ralloc-static)
foreach(library ${public_libraries})
  add_library(irmem::${library} ALIAS ${library})
endforeach()

set_target_properties(irmem-preload ralloc PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS ${public_libraries} irmem-headers EXPORT irmem-targets)
install(TARGETS irmem-preload)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/irmem/vulkan
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/irmem OPTIONAL)

install(FILES irmem/include/irmem/irmem.h irmem/include/irmem/assert.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/irmem)
install(FILES ralloc/include/ralloc.h TYPE INCLUDE)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/irmem)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/irmem PATTERN man EXCLUDE)

if(irmem_has_tools)
  install(TARGETS irmem-run irmem-report irmem-live)
  install(DIRECTORY docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(DIRECTORY tools/completion/
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/irmem)
install(EXPORT irmem-targets NAMESPACE irmem:: FILE irmem-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(irmem-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/irmem-config-version.cmake DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE lib_to_include)
foreach(name irmem irmem-ralloc)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
