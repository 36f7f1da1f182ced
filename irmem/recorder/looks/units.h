/* The former names of what has moved. */
#include "recorder/rules/units.h"
