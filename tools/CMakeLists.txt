add_subdirectory(irmem-run)
add_subdirectory(irmem-report)
add_subdirectory(irmem-live)
