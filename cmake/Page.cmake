# Sets page_bundle to the one file that --format html embeds. npm installs the pinned chart libraries
# into the build tree, and bundle.js joins them with the page's sources.
find_program(IRMEM_NPM npm DOC "npm, which the HTML report needs; OFF leaves the report out")
find_program(IRMEM_NODE NAMES node nodejs DOC "Node.js, which the HTML report needs")

set(page_source ${PROJECT_SOURCE_DIR}/irmem/reader/page)
set(page_build ${PROJECT_BINARY_DIR}/page)

# Sets `problem` to why the libraries are not there, or to "".
function(irmem_install_page_libraries problem)
  set(${problem} "" PARENT_SCOPE)
  if(NOT IRMEM_NPM OR NOT IRMEM_NODE)
    set(${problem} "it needs npm and Node.js" PARENT_SCOPE)
    return()
  endif()

  # The page's tests and linters are development dependencies.
  if(IRMEM_BUILD_TESTS)
    set(selection --include=dev)
  else()
    set(selection --omit=dev)
  endif()
  configure_file(${page_source}/package.json ${page_build}/package.json COPYONLY)
  configure_file(${page_source}/package-lock.json ${page_build}/package-lock.json COPYONLY)
  file(SHA256 ${page_source}/package-lock.json lock_hash)
  set(stamp ${page_build}/node_modules/.installed${selection}-${lock_hash})
  if(EXISTS ${stamp})
    return()
  endif()

  message(STATUS "Installing the HTML report's libraries with npm")
  execute_process(
    COMMAND ${IRMEM_NPM} ci ${selection} --ignore-scripts --no-audit --no-fund --prefer-offline
      --no-update-notifier --fetch-retries=1 --fetch-retry-mintimeout=1000
    WORKING_DIRECTORY ${page_build}
    OUTPUT_FILE ${page_build}/npm.log ERROR_FILE ${page_build}/npm.log
    TIMEOUT 300 RESULT_VARIABLE status)
  if(status EQUAL 0 AND EXISTS ${page_build}/node_modules)
    file(TOUCH ${stamp})
  else()
    set(${problem} "npm failed; see ${page_build}/npm.log" PARENT_SCOPE)
  endif()
endfunction()

irmem_install_page_libraries(page_problem)
if(page_problem)
  message(NOTICE "irmem-report is built without --format html: ${page_problem}")
  set(page_bundle ${page_build}/empty.html)
  file(CONFIGURE OUTPUT ${page_bundle} CONTENT "")
else()
  set(page_bundle ${page_build}/bundle.html)
  # Node finds packages only above a script's own folder, so the sources go to the build tree.
  file(GLOB page_files CONFIGURE_DEPENDS ${page_source}/*.js
    ${page_source}/*.css ${page_source}/page.html)
  add_custom_command(OUTPUT ${page_bundle}
    COMMAND ${CMAKE_COMMAND} -E copy ${page_files} ${page_build}
    COMMAND ${IRMEM_NODE} bundle.js ${page_bundle}
    WORKING_DIRECTORY ${page_build}
    DEPENDS ${page_files} ${page_source}/package-lock.json
    COMMENT "Bundling the HTML report" VERBATIM)
endif()
