add_library(irmem-model STATIC allocator_range.c finding.c index.c infer.c infer_rules.c memory.c
  merge.c profile.c stack.c text.c translate.c)
target_include_directories(irmem-model PUBLIC ..)
target_link_libraries(irmem-model PUBLIC PkgConfig::TALLOC PkgConfig::JANSSON)

# The rule file is built in.
set_source_files_properties(infer_rules.c PROPERTIES
  COMPILE_DEFINITIONS INFER_RULES_PATH="${CMAKE_CURRENT_SOURCE_DIR}/infer_rules.json"
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/infer_rules.json)
