/* --format html: one page that works offline. Its sources are in report/page/. */
#ifndef IRMEM_REPORT_HTML_H
#define IRMEM_REPORT_HTML_H

#include <stdio.h>

#include "report/report.h"

/* False if the page was left out of this build for want of npm. */
bool html_is_built(void);

/* Only if html_is_built(). */
void html_write(const struct report *report, FILE *file);

#endif
