set(massif_files ${PROJECT_SOURCE_DIR}/../shared/massif)

add_library(load-test-support STATIC support.c)
target_link_libraries(load-test-support PUBLIC irmem-tools-tested PkgConfig::CMOCKA)

foreach(name input massif ms_print paste round_trip real_files infer)
  irmem_add_test(load-${name} SOURCES test_${name}.c LIBRARIES load-test-support)
endforeach()
target_link_libraries(load-input PRIVATE PkgConfig::LIBARCHIVE)
target_compile_definitions(load-real_files PRIVATE MASSIF_FILES="${massif_files}")
target_compile_definitions(load-infer PRIVATE
  INFER_RULES_PATH="${PROJECT_SOURCE_DIR}/irmem/reader/model/infer_rules.json")

include(../lib/script_tests.cmake)
irmem_add_script_tests(load reports.sh)

# The fuzzers are always compiled, so that they cannot rot, and linked in a build for libFuzzer:
#   CC=clang CFLAGS=-fsanitize=fuzzer-no-link,address,undefined cmake -B build-fuzz ...
foreach(reader irmem_profile massif ms_print)
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz-${reader} fuzz.c)
    target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${reader} OBJECT fuzz.c)
  endif()
  target_compile_definitions(fuzz-${reader} PRIVATE FUZZ_READER=${reader}_read)
  target_link_libraries(fuzz-${reader} PRIVATE irmem-tools)
endforeach()
