/* One dense line on the CPU, with no plan around its pass. For a short line, the planner costs more
 * than SciPy's whole first call. These are for library/bindings, and are no part of the API. */
#ifndef BFFT_API_LONE_LINE_H
#define BFFT_API_LONE_LINE_H

#include <brickfft/brickfft.h>

typedef struct bfft_lone_line bfft_lone_line;

/* The arguments are such as a plan accepts. *line is NULL where a plan would do anything else than
 * this one pass: if the line is long, or a complex cosine or sine, or the environment sets an
 * option. */
BFFT_API bfft_status bfft_internal_line_create(bfft_lone_line **line, bfft_kind kind,
                                               bfft_precision precision, bfft_axis axis,
                                               int64_t length, double scale);
/* Of what it holds, tables included, and of the scratch that it needs. */
BFFT_API bfft_status bfft_internal_line_get_bytes(const bfft_lone_line *line, int64_t *held,
                                                  int64_t *scratch);
/* `out` may be `in`. `scratch` is aligned to 64 bytes. */
BFFT_API void bfft_internal_line_run(const bfft_lone_line *line, void *in, void *out,
                                     void *scratch);
/* The caller has a cache of lines, so the tables that only this one has used are not kept. */
BFFT_API void bfft_internal_line_destroy(bfft_lone_line *line);

#endif
