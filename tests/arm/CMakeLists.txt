# scripts/test-arm runs these, and CTest does not.
add_library(arm-kill MODULE EXCLUDE_FROM_ALL kill_at_printf.c)
target_compile_options(arm-kill PRIVATE -U_FORTIFY_SOURCE)
