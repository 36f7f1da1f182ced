add_library(irmem-report-lib STATIC
  breakdown.c budget.c check.c counters.c diff.c document.c focus.c names.c notes.c report.c
  sentences.c shaders.c suppress.c tree.c tree_labels.c usage.c verdict.c words.c
  folded.c json.c json_findings.c json_parts.c json_tables.c massif.c
  text/changes.c text/code.c text/findings.c text/holdings.c text/page.c text/summary.c
  text/table.c text/text.c text/timeline.c text/tree.c)
target_link_libraries(irmem-report-lib PUBLIC irmem-model)
include(page/page.cmake)
