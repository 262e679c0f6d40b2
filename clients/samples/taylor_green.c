/* The Taylor-Green vortex at a Reynolds number of 1600, on N^3 points up to the time T.
 *
 *     mpirun -np 4 brickfft-taylor-green 128 10
 *
 * It prints the time and the mean kinetic energy. The method is pseudo-spectral, with RK4. Spectra
 * hold only the modes that the 2/3 rule keeps. The nonlinear term is one round trip: velocity and
 * vorticity go to real space as six components of a coupled axis, and their cross product comes
 * back as three. No field is ever stored in real space.
 */
#define _POSIX_C_SOURCE 200809L
#include <brickfft/brickfft_mpi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const double viscosity = 1.0 / 1600;

typedef struct flow {
    bfft_plan *plan;
    bfft_exec *exec;
    int64_t extents[3]; /* of this rank's slab */
    int64_t modes;      /* in it */
    double *k[3];       /* the wavenumbers along each axis of the slab */
    /* Each has three components, one after the other, and `stage` three more for its curl. */
    double complex *now, *next, *stage; /* the velocity, in the steps of RK4 */
    double complex *product;            /* velocity x vorticity */
} flow;

static void check(bfft_status status)
{
    if (status != BFFT_OK) {
        fprintf(stderr, "brickfft-taylor-green: %s\n", bfft_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fputs("brickfft-taylor-green: out of memory\n", stderr);
        exit(MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE));
    }
    return memory;
}

static void cross(const bfft_span *span, void *values, void *user)
{
    (void)user;
    const int64_t count = span->count;
    double *u = values, *v = u + count, *w = v + count;
    const double *curl_x = w + count, *curl_y = curl_x + count, *curl_z = curl_y + count;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const double x = u[i], y = v[i], z = w[i];
        u[i] = y * curl_z[i] - z * curl_y[i];
        v[i] = z * curl_x[i] - x * curl_z[i];
        w[i] = x * curl_y[i] - y * curl_x[i];
    }
}

static void create_plan(flow *f, int64_t n, const int64_t kept[3])
{
    bfft_desc *desc;
    check(bfft_desc_create(&desc, BFFT_C2R, BFFT_F64, 4, (int64_t[]){6, n, n, n}));
    check(bfft_desc_set_comm(desc, MPI_COMM_WORLD));
    check(bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL));
    check(bfft_desc_set_axis(desc, 0, BFFT_AXIS_COUPLED));
    check(bfft_desc_set_extent(desc, BFFT_OUTPUT, 0, 3));
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        check(bfft_desc_set_layout(desc, side, BFFT_LAYOUT_SLABS));
        /* Slabs cut y, so that the middle has whole planes of y and z, which lie in one piece. */
        check(bfft_desc_set_whole_axis(desc, side, 1, 1));
        for (int axis = 0; axis < 3; axis++)
            check(bfft_desc_set_extent(desc, side, 1 + axis, kept[axis]));
    }
    check(bfft_desc_set_flags(desc, BFFT_NORMALIZE));
    check(bfft_plan_create(&f->plan, desc));
    bfft_desc_destroy(desc);

    check(bfft_exec_create(&f->exec, f->plan));
    check(bfft_exec_set_multiply(f->exec, BFFT_ALL_BRICKS, cross, NULL));
}

/* Sets the vorticity, i k x u, on one row of modes. */
static void take_curl(const flow *f, int64_t row)
{
    const double kx = f->k[0][row / f->extents[1]], ky = f->k[1][row % f->extents[1]];
    const int64_t modes = f->modes, count = f->extents[2];
    for (int64_t z = 0; z < count; z++) {
        double complex *u = f->stage + row * count + z;
        const double kz = (double)z;
        const double complex turn[3] = {ky * u[2 * modes] - kz * u[modes],
                                        kz * u[0] - kx * u[2 * modes], kx * u[modes] - ky * u[0]};
        for (int64_t c = 0; c < 3; c++) {
            double *parts = (double *)&u[(3 + c) * modes];
            parts[0] = -cimag(turn[c]);
            parts[1] = creal(turn[c]);
        }
    }
}

/* u = sin x cos y cos z and v = -cos x sin y cos z have only the modes (+-1, +-1, +-1). */
static void start(flow *f, const int64_t kept[3])
{
    bfft_brick slab;
    check(bfft_plan_get_brick(f->plan, BFFT_OUTPUT, 0, &slab));
    for (int axis = 0; axis < 3; axis++) {
        f->extents[axis] = slab.upper[1 + axis] - slab.lower[1 + axis];
        f->k[axis] = allocate(f->extents[axis], sizeof(double));
        for (int64_t i = 0, index = slab.lower[1 + axis]; i < f->extents[axis]; i++, index++)
            f->k[axis][i] = (double)(axis < 2 ? bfft_wavenumber(index, kept[axis]) : index);
    }
    f->modes = f->extents[0] * f->extents[1] * f->extents[2];
    f->now = allocate(15 * f->modes, sizeof *f->now);
    f->next = f->now + 3 * f->modes;
    f->stage = f->next + 3 * f->modes;
    f->product = f->stage + 6 * f->modes;

    for (int64_t row = 0; row < f->extents[0] * f->extents[1]; row++) {
        const double k[2] = {f->k[0][row / f->extents[1]], f->k[1][row % f->extents[1]]};
        for (int c = 0; c < 2 && fabs(k[0] * k[1]) == 1; c++) {
            const int64_t at = c * f->modes + row * kept[2] + 1;
            f->now[at] = f->stage[at] = (c ? I : -I) * k[c] / 8;
        }
        take_curl(f, row);
    }
}

/* Stage s of RK4 on one row of modes. The pressure takes the part along k out of the product. */
static void advance_row(const flow *f, int64_t row, int s, double dt)
{
    static const double weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
                        leads[] = {0.5, 0.5, 1, 0};
    const double kx = f->k[0][row / f->extents[1]], ky = f->k[1][row % f->extents[1]];
    const double weight = weights[s] * dt, lead = leads[s] * dt;
    const int64_t modes = f->modes, count = f->extents[2];
    double complex *now = f->now, *next = f->next, *stage = f->stage;
    const double complex *product = f->product, *sum = s == 0 ? now : next;
    for (int64_t z = 0, mode = row * count; z < count; z++, mode++) {
        const double k[3] = {kx, ky, (double)z}, k2 = kx * kx + ky * ky + k[2] * k[2];
        const double complex pressure =
            (kx * product[mode] + ky * product[modes + mode] + k[2] * product[2 * modes + mode]) *
            (k2 > 0 ? 1 / k2 : 0);
        for (int64_t c = 0, at = mode; c < 3; c++, at += modes) {
            const double complex rate = product[at] - k[c] * pressure - viscosity * k2 * stage[at];
            if (s < 3) {
                next[at] = sum[at] + weight * rate;
                stage[at] = now[at] + lead * rate;
            } else {
                stage[at] = now[at] = sum[at] + weight * rate;
            }
        }
    }
}

static void step(const flow *f, double dt)
{
    for (int s = 0; s < 4; s++) {
        check(bfft_execute(f->plan, f->stage, f->product, f->exec));
        for (int64_t row = 0; row < f->extents[0] * f->extents[1]; row++) {
            advance_row(f, row, s, dt);
            take_curl(f, row);
        }
    }
}

/* A mode with kz > 0 stands for its conjugate too. */
static double energy(const flow *f)
{
    double sum = 0;
    for (int64_t at = 0; at < 3 * f->modes; at++)
        sum += (at % f->extents[2] ? 1 : 0.5) * creal(f->now[at] * conj(f->now[at]));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void run(int64_t n, double end, int rank)
{
    flow f;
    const int64_t highest = (n - 1) / 3, kept[3] = {2 * highest + 1, 2 * highest + 1, highest + 1};
    create_plan(&f, n, kept);
    start(&f, kept);
    const int64_t steps = (int64_t)ceil(end / fmin(0.01, 2.56 / (double)n) * (1 - 1e-12));
    const int shows_progress = rank == 0 && isatty(STDERR_FILENO);
    for (int64_t done = 0; done <= steps; done++) {
        if (done % 5 == 0 || done == steps) {
            const double e = energy(&f);
            if (rank == 0)
                printf("%g %.12f\n", done ? end * (double)done / (double)steps : 0, e);
            fflush(stdout);
        }
        if (done == steps)
            break;
        if (shows_progress)
            fprintf(stderr, "step %lld of %lld", (long long)done + 1, (long long)steps);
        step(&f, end / (double)steps);
        if (shows_progress)
            fputs("\r\033[K", stderr);
    }

    bfft_exec_destroy(f.exec);
    bfft_plan_destroy(f.plan);
    for (int axis = 0; axis < 3; axis++)
        free(f.k[axis]);
    free(f.now);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *after_n = NULL, *after_end = NULL;
    const int64_t n = argc == 3 ? strtoll(argv[1], &after_n, 10) : 0;
    const double end = argc == 3 ? strtod(argv[2], &after_end) : 0;
    const int valid = n >= 4 && n <= 65536 && !*after_n && after_end != argv[2] && !*after_end &&
                      end >= 0 && end <= 1e6;
    if (valid)
        run(n, end, rank);
    else if (rank == 0)
        fputs("Usage: brickfft-taylor-green N T\n"
              "N, from 4 to 65536, is the points along each axis; T, from 0 to 1e6, is the end "
              "time.\n",
              stderr);
    MPI_Finalize();
    return valid ? EXIT_SUCCESS : 2;
}
