/* This process's events, as text in the Chrome trace format. Each starts with the comma that joins it to the
 * one before, so the files of several processes can be laid end to end. */
#pragma once

#include <dla/counters.h>
#include <stdio.h>

/* Times are counted from `origin` on dla_seconds()'s clock. */
void dlai_timeline_start(FILE *file, int rank, double origin);
void dlai_timeline_stop(void);

/* Does nothing unless the timeline has started. The name needs no escaping; `cost` may be NULL. */
void dlai_timeline_add(const char *name, double start, double end, const dla_counters *cost);
