#include "peers/fftw.h"

#include "support/failure.h"

#ifdef BENCH_WITH_MPI

#include "support/loader.h"
#include "support/numbers.h"
#include "support/text.h"
#include "team.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

/* Values from fftw3-mpi.h. */
enum { TRANSPOSED_IN = 1 << 29, TRANSPOSED_OUT = 1 << 30 };

typedef struct fftw_mpi {
    void (*init)(void);
    ptrdiff_t (*size_1d)(ptrdiff_t n, MPI_Comm comm, int sign, unsigned flags, ptrdiff_t *in_count,
                         ptrdiff_t *in_start, ptrdiff_t *out_count, ptrdiff_t *out_start);
    ptrdiff_t (*size)(int rank, const ptrdiff_t *n, MPI_Comm comm, ptrdiff_t *count0,
                      ptrdiff_t *start0, ptrdiff_t *count1, ptrdiff_t *start1);
    union {
        void *(*c2c)(int rank, const ptrdiff_t *n, void *in, void *out, MPI_Comm comm, int sign,
                     unsigned flags);
        void *(*real)(int rank, const ptrdiff_t *n, void *in, void *out, MPI_Comm comm,
                      unsigned flags);
        void *(*r2r)(int rank, const ptrdiff_t *n, void *in, void *out, MPI_Comm comm,
                     const int *kinds, unsigned flags);
    } plan;
} fftw_mpi;

static bool open_library(fftw_mpi *api, const char *letter, bfft_kind kind)
{
    char name[32];
    snprintf(name, sizeof name, "libfftw3%s_mpi.so.3", letter);
    void *library;
    if (!load_library(&library, (const char *const[]){name, NULL}, NULL))
        return false;
    if (dlsym(library, "PMPI_Init") != dlsym(RTLD_DEFAULT, "PMPI_Init"))
        return FAIL("%s was built for another MPI than this program", name);
    return load_function(library, &api->init, "fftw%s_mpi_init", letter) &&
           load_function(library, &api->size_1d, "fftw%s_mpi_local_size_1d", letter) &&
           load_function(library, &api->size, "fftw%s_mpi_local_size_transposed", letter) &&
           load_function(library, &api->plan, "fftw%s_mpi_plan_%s", letter,
                         fftw_planner_name(kind));
}

/* FFTW's counterpart of BFFT_LAYOUT_FASTEST, which it does not offer on the real side of a DFT. */
static bool is_transposed(const problem *p, bfft_side side)
{
    return p->ndim > 1 && p->layouts[side] == BFFT_LAYOUT_FASTEST &&
           (p->kind == BFFT_R2R || reals_per_element(p->kind, side) == 2);
}

static int sign_of(const problem *p)
{
    return p->kind == BFFT_C2C_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
}

static void lay_out(contender *c, const fftw_mpi *api)
{
    const problem *p = c->problem;
    ptrdiff_t spectrum[BFFT_MAX_DIMS] = {0}, count[2], start[2];
    for (int axis = 0; axis < p->ndim; axis++)
        spectrum[axis] = problem_extent(p, p->kind == BFFT_C2R ? BFFT_INPUT : BFFT_OUTPUT, axis);
    const ptrdiff_t capacity =
        p->ndim == 1 ? api->size_1d(spectrum[0], MPI_COMM_WORLD, sign_of(p), FFTW_MEASURE,
                                    &count[0], &start[0], &count[1], &start[1])
                     : api->size(p->ndim, spectrum, MPI_COMM_WORLD, &count[0], &start[0], &count[1],
                                 &start[1]);

    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        array *a = &c->arrays[side][0];
        a->capacity = capacity * 2 * real_bytes(p->precision);
        a->brick = problem_dense_brick(p, side, true);
        const int axis = is_transposed(p, side) ? 1 : 0;
        const int share = p->ndim == 1 ? (int)side : axis;
        a->brick.lower[axis] = start[share];
        a->brick.upper[axis] = start[share] + count[share];
        if (axis == 1) {
            a->brick.stride[0] = a->brick.stride[1];
            a->brick.stride[1] *= p->lengths[0];
        }
    }
}

bool fftw_plan_distributed(contender *c, fftw *self)
{
    const problem *p = c->problem;
    const bool real = p->kind == BFFT_R2C || p->kind == BFFT_C2R;
    if ((real || p->kind == BFFT_R2R) && p->ndim == 1)
        return FAIL("FFTW-MPI has no 1-D real transform");
    fftw_mpi api;
    const bool opened = open_library(&api, self->letter, p->kind);
    if (!team_agree(opened) || !opened)
        return false;
    api.init();
    lay_out(c, &api);
    if (!team_agree(contender_allocate(c) && fftw_recall_wisdom(c, self)))
        return false;

    const unsigned flags = (is_transposed(p, BFFT_INPUT) ? TRANSPOSED_IN : 0) |
                           (is_transposed(p, BFFT_OUTPUT) ? TRANSPOSED_OUT : 0) | FFTW_MEASURE;
    APPEND(c->name, "%s%s", flags & TRANSPOSED_IN ? ", TRANSPOSED_IN" : "",
           flags & TRANSPOSED_OUT ? ", TRANSPOSED_OUT" : "");
    ptrdiff_t n[BFFT_MAX_DIMS];
    for (int axis = 0; axis < p->ndim; axis++)
        n[axis] = p->lengths[axis];
    void *in = c->arrays[BFFT_INPUT][0].data, *out = c->arrays[BFFT_OUTPUT][0].data;
    const double start = wall_seconds();
    if (p->kind == BFFT_R2R) {
        int kinds[BFFT_MAX_DIMS];
        fftw_list_kinds(p, kinds);
        self->plan = api.plan.r2r(p->ndim, n, in, out, MPI_COMM_WORLD, kinds, flags);
    } else {
        self->plan = real ? api.plan.real(p->ndim, n, in, out, MPI_COMM_WORLD, flags)
                          : api.plan.c2c(p->ndim, n, in, out, MPI_COMM_WORLD, sign_of(p), flags);
    }
    c->plan_seconds = wall_seconds() - start;
    return true;
}

#else

bool fftw_plan_distributed(contender *c, fftw *self)
{
    (void)c;
    (void)self;
    return FAIL("this program was built without MPI");
}

#endif
