/* The old name of upkeep.h. */
#include "recorder/process/upkeep.h"

#define ticks_take_last upkeep_finish
