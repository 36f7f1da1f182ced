/* The former names of what has moved. */
#include "recorder/rules/retained_ir.h"
#define retention_after_frame retained_ir_after_frame
