irmem_add_test(runtime-json SOURCES json_test.c ${PROJECT_SOURCE_DIR}/irmem/shared/base/json.c
  ${PROJECT_SOURCE_DIR}/irmem/shared/base/utf8.c)
target_include_directories(runtime-json PRIVATE ${PROJECT_SOURCE_DIR}/irmem)
