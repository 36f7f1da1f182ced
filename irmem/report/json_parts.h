/* What the parts of the JSON report share. */
#ifndef IRMEM_REPORT_JSON_PARTS_H
#define IRMEM_REPORT_JSON_PARTS_H

#include <jansson.h>

#include "report/report.h"

void put_number(json_t *object, const char *key, uint64_t number);

/* These leave the key out for 0, NULL, "" or false. */
void put_nonzero(json_t *object, const char *key, uint64_t number);
void put_text(json_t *object, const char *key, const char *text);
void put_flag(json_t *object, const char *key, bool flag);

/* Each gives the new value, which belongs to its holder. */
json_t *put_object(json_t *object, const char *key);
json_t *put_array(json_t *object, const char *key);
json_t *append_object(json_t *array);

/* json_findings.c */
void put_findings(const void *scratch, json_t *root, const struct report *report);

/* json_tables.c: shaders, owners, functions, passes, regions, counters and the tree. */
void put_tables(const void *scratch, json_t *root, const struct report *report);

#endif
