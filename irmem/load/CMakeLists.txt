pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)

add_library(irmem-load STATIC input.c)
target_link_libraries(irmem-load PUBLIC irmem-model PRIVATE PkgConfig::LIBARCHIVE)
