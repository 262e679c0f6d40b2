/* SpFFT, for round trips that start from a sphere of modes. It takes a few bands at a time to real
 * space, where they are multiplied, and back. Each of its exchanges that keep full precision is
 * timed, with single and multiple transforms, and the fastest way races. */
#include "peers/peer.h"

#include "multiply.h"
#include "sphere.h"
#include "support/failure.h"
#include "support/loader.h"
#include "support/text.h"
#include "team.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifdef BENCH_WITH_MPI
#include <mpi.h>
#endif

/* Values from spfft/types.h. */
enum { HOST = 1, TRIPLETS = 0, NO_SCALING = 0 };
enum { MOST_AT_ONCE = 4, TRIALS = 3 };

typedef struct way {
    const char *name;
    int exchange, at_once;
} way;

static const way ways[] = {{"COMPACT_BUFFERED", 3, 1}, {"COMPACT_BUFFERED", 3, MOST_AT_ONCE},
                           {"BUFFERED", 1, 1},         {"BUFFERED", 1, MOST_AT_ONCE},
                           {"UNBUFFERED", 5, 1},       {"UNBUFFERED", 5, MOST_AT_ONCE}};

/* The C functions for multiple transforms crash in SpFFT 1.0.6, so the bench calls those of C++.
 * They take an array of the objects that C's handles point at, each of which is a shared pointer.
 */
typedef struct cpp_transform {
    void *object, *counts;
} cpp_transform;

static const char multi_backward_name[] =
    "_ZN5spfft24multi_transform_backwardEiPNS_9TransformEPKPKdPK23SpfftProcessingUnitType";
static const char multi_forward_name[] =
    "_ZN5spfft23multi_transform_forwardEiPNS_"
    "9TransformEPK23SpfftProcessingUnitTypePKPdPK16SpfftScalingType";

typedef struct spfft {
    void *library;
    int (*create)(void **transform, int threads, int unit, int type, int x, int y, int z, int count,
                  int format, const int *indices);
#ifdef BENCH_WITH_MPI
    int (*create_distributed)(void **transform, int threads, MPI_Comm comm, int exchange, int unit,
                              int type, int x, int y, int z, int planes, int count, int format,
                              const int *indices);
#endif
    int (*destroy)(void *transform);
    int (*get_space)(void *transform, int unit, double **data);
    int (*backward)(void *transform, const double *modes, int unit);
    int (*forward)(void *transform, int unit, double *modes, int scaling);
    void (*multi_backward)(int count, cpp_transform *transforms, double *const *modes,
                           const int *units);
    void (*multi_forward)(int count, cpp_transform *transforms, const int *units,
                          double *const *modes, const int *scalings);

    int count, planes; /* of this rank */
    int *triplets;
    int at_once;
    void *transforms[MOST_AT_ONCE];
    double *spaces[MOST_AT_ONCE];
} spfft;

static bool worked(int error)
{
    return error == 0 || FAIL("SpFFT failed with its error %d", error);
}

static bool open_library(spfft *self)
{
    if (!load_library(&self->library, (const char *const[]){"libspfft.so.1", NULL}, NULL))
        return false;
#ifdef BENCH_WITH_MPI
    if (team_size() > 1 && dlsym(self->library, "PMPI_Init") != dlsym(RTLD_DEFAULT, "PMPI_Init"))
        return FAIL("libspfft.so.1 was built for another MPI than this program");
    if (team_size() > 1 && !load_function(self->library, &self->create_distributed,
                                          "spfft_transform_create_independent_distributed"))
        return false;
#endif
    return load_function(self->library, &self->create, "spfft_transform_create_independent") &&
           load_function(self->library, &self->destroy, "spfft_transform_destroy") &&
           load_function(self->library, &self->get_space, "spfft_transform_get_space_domain") &&
           load_function(self->library, &self->backward, "spfft_transform_backward") &&
           load_function(self->library, &self->forward, "spfft_transform_forward") &&
           load_function(self->library, &self->multi_backward, "%s", multi_backward_name) &&
           load_function(self->library, &self->multi_forward, "%s", multi_forward_name);
}

/* SpFFT's x is the last axis and its z the first, which it splits in real space. */
static void lay_out(contender *c, spfft *self)
{
    const problem *p = c->problem;
    const bfft_list list = sphere_list(p, 0, 1);
    self->count = (int)list.count;
    self->triplets = allocate((size_t)(3 * list.count + 1), sizeof *self->triplets);
    for (int64_t i = 0; i < 3 * list.count; i++)
        self->triplets[i] = (int)list.indices[i + 2 - 2 * (i % 3)];
    sphere_free(&list);

    bfft_brick modes = {0}, potential = problem_dense_brick(p, BFFT_MULTIPLIER, false);
    for (int axis = 0; axis < p->ndim; axis++) {
        modes.upper[axis] = axis == p->ndim - 1 ? self->count : axis < p->first ? p->lengths[0] : 1;
        modes.stride[axis] = axis == p->ndim - 1 ? 1 : self->count;
    }
    if (p->first)
        potential.upper[0] = 1;
    potential.lower[p->first] = p->lengths[p->first] * team_rank() / team_size();
    potential.upper[p->first] = p->lengths[p->first] * (team_rank() + 1) / team_size();
    self->planes = (int)(potential.upper[p->first] - potential.lower[p->first]);
    for (bfft_side side = BFFT_INPUT; side <= BFFT_MULTIPLIER; side++) {
        c->count[side] = 1;
        c->arrays[side][0].brick = side == BFFT_MULTIPLIER ? potential : modes;
    }
}

static void drop_transforms(spfft *self)
{
    for (; self->at_once > 0; self->at_once--)
        self->destroy(self->transforms[self->at_once - 1]);
}

static int create_transform(void **transform, const contender *c, int exchange)
{
    const spfft *self = c->state;
    const int64_t *n = c->problem->lengths + c->problem->first;
    const int type = c->problem->kind == BFFT_C2R;
#ifdef BENCH_WITH_MPI
    if (team_size() > 1)
        return self->create_distributed(transform, c->threads, MPI_COMM_WORLD, exchange, HOST, type,
                                        (int)n[2], (int)n[1], (int)n[0], self->planes, self->count,
                                        TRIPLETS, self->triplets);
#endif
    (void)exchange;
    return self->create(transform, c->threads, HOST, type, (int)n[2], (int)n[1], (int)n[0],
                        self->count, TRIPLETS, self->triplets);
}

static bool take_way(contender *c, const way *w)
{
    spfft *self = c->state;
    drop_transforms(self);
    bool ok = true;
    for (int i = 0; ok && i < w->at_once; i++) {
        ok = worked(create_transform(&self->transforms[i], c, w->exchange));
        self->at_once += ok;
        ok = team_agree(ok && worked(self->get_space(self->transforms[i], HOST, &self->spaces[i])));
    }
    return ok;
}

static bool run_bands(contender *c, int64_t bands)
{
    static const int units[MOST_AT_ONCE] = {HOST, HOST, HOST, HOST};
    static const int scalings[MOST_AT_ONCE] = {NO_SCALING};
    spfft *self = c->state;
    const array *potential = c->arrays[BFFT_MULTIPLIER];
    cpp_transform objects[MOST_AT_ONCE];
    for (int i = 0; i < self->at_once; i++)
        objects[i] = *(const cpp_transform *)self->transforms[i];
    for (int64_t first = 0; first < bands; first += self->at_once) {
        const int count = (int)(bands - first < self->at_once ? bands - first : self->at_once);
        double *modes[2][MOST_AT_ONCE] = {{0}};
        for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
            for (int i = 0; i < count; i++)
                modes[side][i] = (double *)c->arrays[side][0].data + 2 * (first + i) * self->count;
        if (count > 1)
            self->multi_backward(count, objects, modes[BFFT_INPUT], units);
        else if (!worked(self->backward(self->transforms[0], modes[BFFT_INPUT][0], HOST)))
            return false;
        for (int i = 0; i < count; i++)
            multiply_array(c, BFFT_OUTPUT, self->spaces[i], potential->data,
                           brick_span(&potential->brick, c->problem->ndim));
        if (count > 1)
            self->multi_forward(count, objects, units, modes[BFFT_OUTPUT], scalings);
        else if (!worked(
                     self->forward(self->transforms[0], HOST, modes[BFFT_OUTPUT][0], NO_SCALING)))
            return false;
    }
    return true;
}

static bool run(contender *c)
{
    return run_bands(c, problem_batch(c->problem));
}

/* One rank makes no exchange, so it has no choice. */
static bool find_fastest(const way **fastest, contender *c)
{
    const int64_t batch = problem_batch(c->problem);
    double best = INFINITY;
    *fastest = ways;
    for (const way *w = ways; team_size() > 1 && w < ways + sizeof ways / sizeof *ways; w++) {
        if (!take_way(c, w))
            return false;
        for (int trial = 0; trial < TRIALS; trial++) {
            if (!team_agree(contender_refill(c)))
                return false;
            const double start = wall_seconds();
            if (!team_agree(run_bands(c, batch < MOST_AT_ONCE ? batch : MOST_AT_ONCE)))
                return false;
            const double seconds = team_max(wall_seconds() - start);
            *fastest = seconds < best ? w : *fastest;
            best = fmin(best, seconds);
        }
    }
    return true;
}

static void destroy(contender *c)
{
    spfft *self = c->state;
    drop_transforms(self);
    free(self->triplets);
    free(self);
}

static bool covers(const problem *p)
{
    return (p->solver.sphere && p->solver.convolve && problem_starts_from_modes(p) &&
            p->ndim - p->first == 3 && peer_has_usual_axes(p, 0) && p->precision == BFFT_F64 &&
            (p->solver.shared || !p->first) && !p->callbacks) ||
           FAIL("--compare spfft covers only 3-D round trips in f64 with --kind c2c-backward or "
                "c2r, --convolve real and --sphere, and --shared for a batch");
}

static bool create(contender *c)
{
    spfft *self = allocate(1, sizeof *self);
    c->state = self;
    c->run = run;
    c->destroy = destroy;
    c->overwrites_input = c->problem->in_place;
    lay_out(c, self);
    const bool opened = open_library(self) && contender_allocate(c);
    const way *fastest;
    if (!team_agree(opened) || !opened || !find_fastest(&fastest, c))
        return false;
    const double start = wall_seconds();
    if (!take_way(c, fastest))
        return false;
    c->plan_seconds = wall_seconds() - start;

    APPEND(c->name, "SpFFT");
    append_library_path(c->build, sizeof c->build, self->library, "spfft_transform_destroy");
    if (team_size() > 1)
        APPEND(c->build, ", %s, %d at a time", fastest->name, fastest->at_once);
    const char *version = dlsym(self->library, "fftw_version");
    if (version)
        APPEND(c->build, ", on %s", version);
    return true;
}

const peer spfft_peer = {"spfft", BFFT_CPU, false, covers, create};
