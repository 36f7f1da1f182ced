pkg_check_modules(TALLOC REQUIRED IMPORTED_TARGET GLOBAL talloc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_library(irmem-model STATIC finding.c index.c memory.c profile.c stack.c text.c)
target_include_directories(irmem-model PUBLIC ..)
target_link_libraries(irmem-model PUBLIC PkgConfig::TALLOC PkgConfig::JANSSON)
