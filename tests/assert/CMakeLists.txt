include(../lib/script_tests.cmake)
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

irmem_add_test(assert-cmocka SOURCES assertions_test.c LIBRARIES example-compiler Threads::Threads)

add_executable(assert-gtest gtest_test.cpp)
target_link_libraries(assert-gtest PRIVATE example-compiler GTest::gtest_main)
add_test(NAME assert-gtest COMMAND assert-gtest)

add_executable(assert-cmocka-failing cmocka_failing.c)
target_link_libraries(assert-cmocka-failing PRIVATE example-compiler PkgConfig::CMOCKA)

irmem_add_script_tests(assert failures.sh)
