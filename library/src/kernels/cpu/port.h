/* What the parts of a running sweep share: a tile, and one thread's state for each port. */
#ifndef BFFT_KERNELS_CPU_PORT_H
#define BFFT_KERNELS_CPU_PORT_H

#include "kernels/cpu/sweep.h"

typedef int64_t bfft_cpu_coordinates[BFFT_PASS_MAX_DIMS];

/* Coordinates along the line are 0. */
typedef struct bfft_cpu_tile {
    bool loose;
    int64_t lines;
    int64_t blocks;
    bfft_cpu_coordinates *at; /* of every line if loose, else of the first */
} bfft_cpu_tile;

/* One thread's use of a port during a run. */
typedef struct bfft_cpu_transfer {
    const bfft_cpu_sweep *sweep;
    const bfft_cpu_port *port;
    const bfft_cpu_memory *memory;
    char *scratch;
    bool callback;
    bool stream;              /* stores should bypass the cache */
    bool carry_in, carry_out; /* the tiles before and after this one continue its rows */
    bool offsets_valid;       /* the table of rows suits this strip */
    bool has_looked_up_rows;  /* it has this tile's rows, which a lookup gave */
    int64_t listed_line;      /* at which that lookup was made */
    bfft_cpu_prefetch *prefetch;
} bfft_cpu_transfer;

/* Whether the view is reached only through the staging array: by the callback, by conversions or
 * by a lookup. */
static inline bool bfft_cpu_is_indirect(const bfft_cpu_transfer *transfer, bool loose)
{
    const bfft_cpu_port *port = transfer->port;
    return transfer->callback || port->converts || (port->narrow && loose) ||
           (port->listed && (loose || !transfer->has_looked_up_rows));
}

static inline bool bfft_cpu_streams_pieces(const bfft_cpu_transfer *transfer,
                                           const bfft_cpu_tile *tile)
{
    return transfer->stream && transfer->port->carries && !tile->loose;
}

/* If a round can access the tile's rows itself, finds them and returns true. */
bool bfft_cpu_find_rows(bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                        bfft_cpu_rows *rows);
/* With `by_round`, these do only what must precede or follow the round's own accesses. */
void bfft_cpu_load_tile(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                        bool by_round);
void bfft_cpu_store_tile(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                         bool by_round);
/* Runs the last round, and streams its rows. */
void bfft_cpu_stream_last_round(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                const bfft_cpu_blocks *blocks, const bfft_cpu_rows *to);
/* Runs the first line of a round trip and the op in its middle, which gives the inputs of the
 * second line. Returns true if it has also run all but the last round of that. */
bool bfft_cpu_run_to_second_line(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                 const bfft_cpu_rows *from);
/* Does the whole of a tile of a dense sweep. */
void bfft_cpu_run_dense_tile(const bfft_cpu_transfer *load, const bfft_cpu_transfer *store,
                             const bfft_cpu_tile *tile);
/* Lists the memory of a tile that is not loose, for prefetching. Returns the end of the list. */
const char **bfft_cpu_list_memory(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                  const char **list);

#endif
