/* The former names of what has moved. */
#include "recorder/looks/policy.h"
#define teardown_delete policy_delete
#define teardown_close_display policy_close_display
