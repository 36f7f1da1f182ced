/* The former names of what has moved. */
#include "recorder/looks/policy.h"
#define interim_after_frame policy_after_frame
