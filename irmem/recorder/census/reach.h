/* Finds the blocks that the program can no longer reach, as a conservative collector would. */
#ifndef IRMEM_RECORDER_CENSUS_REACH_H
#define IRMEM_RECORDER_CENSUS_REACH_H

#include "recorder/census/pointers.h"

struct reach {
   bool is_known; /* false if memory that could not be read may point to what is lost */
   id_list lost;  /* the roots of trees; for the caller to free */
};

/* For a whole graph whose objects have owners. `scan` needs only its graph and the settings for
 * the roots. */
struct reach reach_find_lost(struct pointer_scan scan);

#endif
