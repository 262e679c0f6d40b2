/* Captures the work on several GPUs' streams as one graph. The first device leads. */
#ifndef CHECK_GRAPH_H
#define CHECK_GRAPH_H

#include "support/device.h"

typedef struct graph {
    const device *devices;
    int count;
    void *captured, *executable;
} graph;

bool graph_begin(graph *g, const device *devices, int count);
bool graph_end(graph *g);
/* Ordered after what is on all the streams, and before what follows on them. */
bool graph_launch(const graph *g);
void graph_destroy(graph *g);

#endif
