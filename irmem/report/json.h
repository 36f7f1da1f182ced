/* --format json, which docs/json.md describes. */
#ifndef IRMEM_REPORT_JSON_H
#define IRMEM_REPORT_JSON_H

#include <jansson.h>

#include "report/report.h"

/* A new reference. */
json_t *report_json(const struct report *report);

#endif
