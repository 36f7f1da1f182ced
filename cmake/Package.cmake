# `cpack` in the build folder makes a .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The irmem project")
set(CPACK_PACKAGE_DESCRIPTION "\
irmem tells which IR types hold a shader compiler's memory, which shader keeps
them, which pass made them, and how much is dead. It attaches to Mesa as it is
shipped, or is linked into a compiler as its ralloc.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS apitrace)
# libdw loads it when it runs, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libdebuginfod1)
if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # dpkg knows only this machine's packages.
  find_file(IRMEM_LIBC_FEATURES features.h REQUIRED)
  file(STRINGS ${IRMEM_LIBC_FEATURES} libc_minor REGEX "define[ \t]+__GLIBC_MINOR__")
  string(REGEX MATCH "[0-9]+" libc_minor "${libc_minor}")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libc6 (>= 2.${libc_minor}), libarchive13, libdw1,"
    " libelf1, libjansson4, libprotobuf-c1, libtalloc2, zlib1g")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
# A source package would otherwise hold the build folder, and so itself.
set(CPACK_SOURCE_IGNORE_FILES "/[.]git" "^${PROJECT_BINARY_DIR}/")
include(CPack)
