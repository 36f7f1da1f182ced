/* Finds the blocks that the program can no longer reach, as a conservative collector would. */
#ifndef IRMEM_RECORDER_CENSUS_REACH_H
#define IRMEM_RECORDER_CENSUS_REACH_H

#include "recorder/census/roots.h"

struct reach {
   bool is_known; /* false if the process's memory could not be listed or read */
   id_list lost;  /* the roots of trees; for the caller to free */
};

/* For a whole graph whose objects have owners. `roots` needs only its settings. */
struct reach reach_find_lost(const struct graph *graph, struct roots roots);

#endif
