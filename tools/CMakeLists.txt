add_subdirectory(irmem-run)
add_subdirectory(irmem-report)
