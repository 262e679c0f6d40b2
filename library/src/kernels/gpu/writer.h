/* What the parts of the generator share while they write one kernel. */
#ifndef BFFT_KERNELS_GPU_WRITER_H
#define BFFT_KERNELS_GPU_WRITER_H

#include "kernels/gpu/kernel.h"
#include "kernels/gpu/schedule.h"
#include "kernels/roots.h"

/* It writes the text for one pass of a launch, and adds that pass's arguments. All passes of the
 * launch give the same text. */
typedef struct bfft_writer {
    bfft_gpu_kernel *kernel;
    const bfft_launch *launch;
    const bfft_pass *pass;
    bool wide; /* the numbers of units, or a copy's elements, need 64 bits */
    /* These are the dimensions other than the line's. Member x<i> of a bfft_coordinates is along
     * dims[i]. In a plane the last one is the other line's, which depends on the side. In a
     * meeting between transforms it is the coupled one. */
    int dim_count;
    int dims[BFFT_PASS_MAX_DIMS];
    int64_t table_bytes; /* so far; later passes find their tables filled by the first */

    bfft_text types, members, functions, body; /* parts of the text, in their order */
    bool failed;                               /* an allocation has failed */
} bfft_writer;

#define BFFT_BODY(writer, ...) bfft_text_add(&(writer)->body, __VA_ARGS__)
#define BFFT_FUNCTIONS(writer, ...) bfft_text_add(&(writer)->functions, __VA_ARGS__)

/* ---- writer.c ---- */

static inline int bfft_writer_dim(const bfft_writer *w, int side, int i)
{
    return bfft_pass_is_plane(w->pass) && i == w->dim_count - 1 ? w->pass->views[!side].dim
                                                                : w->dims[i];
}

bfft_writer bfft_writer_start(bfft_gpu_kernel *kernel, const bfft_launch *launch, int number,
                              bool wide);
/* Joins the parts into the kernel's source, if this is the first pass. */
bfft_status bfft_writer_finish(bfft_writer *w);
void bfft_writer_free(bfft_writer *w);

void bfft_writer_add_word(bfft_writer *w, bfft_word word);
/* Adds an argument `int64_t <name><number>`. Values that differ between ranks go here, not in the
 * text, so that a job shares its kernels. */
void bfft_writer_add_integer(bfft_writer *w, const char *name, int number, int64_t value);
/* Fills the words that hold a bfft_complex, and returns their number. */
int bfft_writer_pack_complex(const bfft_writer *w, double re, double im, bfft_word *words);
/* Adds an argument `const <type> *<name><number>`, and returns its bytes, or NULL if they need no
 * filling or memory has run out. Fill them before the next table is added, since that moves them.
 */
void *bfft_writer_add_table(bfft_writer *w, const char *type, const char *name, int number,
                            int64_t bytes);
/* Writes statements that take `variable` apart: its remainder by `extent` is assigned to `digit`,
 * and it becomes the quotient. `number` is distinct for each extent. */
void bfft_writer_add_division(bfft_writer *w, bfft_text *text, int number, int64_t extent,
                              const char *variable, const char *digit);

/* ---- access.c ---- */

/* Writes, for side 0 and side 1, with `c` a line's coordinates and `p` a position in it:
 *
 *     bfft_complex bfft_read(a, c, p)      void bfft_write(a, c, p, value)
 *
 * They follow bfft_enter<side>(a, c), once for each line, and apply lookups, segments, scales,
 * tables of modulation and callbacks. For a view with a twiddle it also writes bfft_turn<side>(a,
 * c, p), which is that twiddle, for the kernel to apply. A round trip also gets bfft_complex
 * bfft_product(a, c, p, value), and a meeting void bfft_meet(a, c, p, entries). */
bfft_status bfft_access_write(bfft_writer *w);
/* Tells whether two neighbouring reals can move as one complex number, if the buffer is aligned. If
 * so, bfft_access_write also writes bfft_aligned<side>(a), which tests the buffer. */
bool bfft_access_has_pairs(const bfft_launch *launch, int side);

/* ---- formats.c. A segment's "form" is its format, and whether it is planar. ---- */

static inline int bfft_form_of(const bfft_segment *segment)
{
    return 2 * (int)segment->format + (segment->imaginary != 0);
}

/* Writes the conversions that the pass needs. */
void bfft_forms_write_functions(bfft_writer *w);
/* Adds the argument that a planar view needs. */
void bfft_forms_add_arguments(bfft_writer *w, int side);
/* Writes statements that load the bfft_complex v from the bfft_place at, or store it there. */
void bfft_forms_write_move(bfft_writer *w, int side, bool stores);

/* ---- stockham.c ---- */

bfft_status bfft_stockham_write(bfft_writer *w, const bfft_schedule *s);
void bfft_stockham_name(const bfft_schedule *s, char *name, size_t room);

#endif
