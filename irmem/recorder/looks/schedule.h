/* The former names of what has moved. */
#include "recorder/looks/policy.h"
#define schedule_note_allocation policy_note_allocation
#define schedule_note_free policy_note_free
#define schedule_before_decline policy_before_decline
