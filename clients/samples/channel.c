/* Poisson's equation in a channel: periodic in x and y, and zero on the walls z = -1 and z = 1,
 * towards which the grid is stretched.
 *
 *     mpirun -np 4 brickfft-channel
 *
 * One plan is the whole solver. It transforms x and y, and z is a coupled axis, so the callback in
 * the middle gets whole lines from wall to wall, and solves a tridiagonal system on each. The
 * program prints the error on three grids, which falls at second order, and counts the exchanges.
 */
#include <brickfft/brickfft_mpi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NX = 32, NY = 24, MOST_POINTS = 4096 };

/* The second derivative at point j is below[j] (u[j - 1] - u[j]) + above[j] (u[j + 1] - u[j]). */
typedef struct grid {
    int64_t points; /* between the walls */
    double z[MOST_POINTS], below[MOST_POINTS], above[MOST_POINTS];
} grid;

static void check(bfft_status status)
{
    if (status != BFFT_OK) {
        fprintf(stderr, "brickfft-channel: %s\n", bfft_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fputs("brickfft-channel: out of memory\n", stderr);
        exit(MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE));
    }
    return memory;
}

/* The walls are the points -1 and `points`. */
static double height(int64_t j, int64_t points)
{
    const double stretching = 1.5;
    return tanh(stretching * (2 * (double)(j + 1) / (double)(points + 1) - 1)) / tanh(stretching);
}

static void make_grid(grid *g, int64_t points)
{
    g->points = points;
    for (int64_t j = 0; j < points; j++) {
        g->z[j] = height(j, points);
        const double down = g->z[j] - height(j - 1, points), up = height(j + 1, points) - g->z[j];
        g->below[j] = 2 / (down * (down + up));
        g->above[j] = 2 / (up * (down + up));
    }
}

/* Solves u'' - k^2 u = f for each mode of the span, by elimination and back substitution. The
 * halved axis, y, has no negative modes. */
static void solve_lines(const bfft_span *span, void *values, void *user)
{
    const grid *g = user;
    const int64_t step = span->count;
    double ratios[MOST_POINTS];
    for (int64_t i = 0; i < span->count; i++) {
        const int64_t kx = bfft_wavenumber(span->index[1] + (span->axis == 1 ? i : 0), NX);
        const int64_t ky = span->index[2] + (span->axis == 2 ? i : 0);
        const double k2 = (double)(kx * kx + ky * ky);
        double complex *u = (double complex *)values + i, last = 0;
        double ratio = 0;
        for (int64_t j = 0; j < g->points; j++) {
            const double scale = -1 / (k2 + g->above[j] + g->below[j] * (1 + ratio));
            ratios[j] = ratio = g->above[j] * scale;
            u[j * step] = last = (u[j * step] - g->below[j] * last) * scale;
        }
        for (int64_t j = g->points - 2; j >= 0; j--)
            u[j * step] -= ratios[j] * u[(j + 1) * step];
    }
}

/* The exact solution at a point, given by its place in C order, and its Laplacian. */
static double solution(const grid *g, int64_t point, double *laplacian)
{
    const double pi = acos(-1), z = g->z[point / NY / NX];
    const int64_t i = point / NY % NX, j = point % NY;
    const double x = 2 * pi * (double)i / NX, y = 2 * pi * (double)j / NY;
    const double envelope = exp(sin(x) + cos(y) + z), u = envelope * cos(pi * z / 2);
    *laplacian = u * (cos(x) * cos(x) - sin(x) + sin(y) * sin(y) - cos(y) + 1 - pi * pi / 4) -
                 pi * envelope * sin(pi * z / 2);
    return u;
}

/* The axes are z, x and y. With slabs along z, both periodic axes are transformed where the data
 * lies, and one exchange each way gives the middle its whole lines. */
static bfft_plan *create_plan(int64_t points, bfft_axis across)
{
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bfft_brick slab = {.lower = {points * rank / ranks},
                             .upper = {points * (rank + 1) / ranks, NX, NY}};
    bfft_desc *desc;
    bfft_plan *plan;
    check(bfft_desc_create(&desc, BFFT_R2C, BFFT_F64, 3, (int64_t[]){points, NX, NY}));
    check(bfft_desc_set_comm(desc, MPI_COMM_WORLD));
    check(bfft_desc_set_axis(desc, 0, across));
    check(bfft_desc_add_brick(desc, BFFT_INPUT, &slab));
    check(bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL));
    check(bfft_desc_set_flags(desc, BFFT_IN_PLACE | BFFT_NORMALIZE));
    check(bfft_plan_create(&plan, desc));
    bfft_desc_destroy(desc);
    return plan;
}

/* The root mean square of the error, on a grid with this many points between the walls. */
static double solve(int64_t points)
{
    static grid g;
    make_grid(&g, points);
    bfft_plan *plan = create_plan(points, BFFT_AXIS_COUPLED);
    bfft_exec *exec;
    check(bfft_exec_create(&exec, plan));
    check(bfft_exec_set_multiply(exec, BFFT_ALL_BRICKS, solve_lines, &g));

    bfft_brick slab;
    check(bfft_plan_get_brick(plan, BFFT_INPUT, 0, &slab));
    const int64_t first = slab.lower[0] * NX * NY, count = slab.upper[0] * NX * NY - first;
    double *field = allocate(count, sizeof *field);
    for (int64_t i = 0; i < count; i++)
        solution(&g, first + i, &field[i]);

    check(bfft_execute(plan, field, field, exec));

    double error = 0, unused;
    for (int64_t i = 0; i < count; i++)
        error += pow(field[i] - solution(&g, first + i, &unused), 2);
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(field);
    bfft_exec_destroy(exec);
    bfft_plan_destroy(plan);
    return sqrt(error / (double)(points * NX * NY));
}

static int count_exchanges(int64_t points, bfft_axis across)
{
    bfft_plan *plan = create_plan(points, across);
    int count = 0;
    for (int i = 0; i < bfft_plan_phase_count(plan); i++) {
        const char *name;
        double seconds;
        check(bfft_plan_get_phase(plan, i, &name, &seconds));
        count += strncmp(name, "exchange", strlen("exchange")) == 0;
    }
    bfft_plan_destroy(plan);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return count;
}

static int run(int64_t n, int rank)
{
    double coarser = 0, order = 0;
    for (int64_t cells = n; cells <= 4 * n; cells *= 2) {
        const double error = solve(cells - 1);
        order = cells > n ? log2(coarser / error) : 0;
        coarser = error;
        if (rank == 0)
            printf("%lld cells: rms error %.3e\n", (long long)cells, error);
    }
    const int own = count_exchanges(4 * n - 1, BFFT_AXIS_COUPLED);
    const int plain = count_exchanges(4 * n - 1, BFFT_AXIS_DFT);
    if (rank == 0)
        printf("order of convergence %.2f\n%d exchanges, and a plain convolution has %d\n", order,
               own, plain);
    return fabs(order - 2) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *rest = "";
    const int64_t n = argc > 1 ? strtoll(argv[1], &rest, 10) : 16;
    int status = 2;
    if (argc <= 2 && !*rest && n >= 4 && n <= MOST_POINTS / 4)
        status = run(n, rank);
    else if (rank == 0)
        fputs("Usage: brickfft-channel [N]\n"
              "N, from 4 to 1024, is the cells between the walls on the coarsest grid. The default "
              "is 16.\n",
              stderr);
    MPI_Finalize();
    return status;
}
