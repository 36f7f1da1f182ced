pkg_check_modules(TALLOC REQUIRED IMPORTED_TARGET GLOBAL talloc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_library(irmem-model STATIC allocator_range.c finding.c index.c memory.c merge.c profile.c
  stack.c text.c translate.c)
target_include_directories(irmem-model PUBLIC ..)
target_link_libraries(irmem-model PUBLIC PkgConfig::TALLOC PkgConfig::JANSSON)

# Inference, with its rule file built in.
target_sources(irmem-model PRIVATE infer.c infer_rules.c)
set_source_files_properties(infer_rules.c PROPERTIES
  COMPILE_DEFINITIONS INFER_RULES_PATH="${CMAKE_CURRENT_SOURCE_DIR}/infer_rules.json"
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/infer_rules.json)
