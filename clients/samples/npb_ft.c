/* The NAS Parallel Benchmarks' FT: diffusion in a periodic box, solved in Fourier space.
 *
 *     mpirun -np 4 brickfft-npb-ft A
 *
 * The spectrum stays in the layout that saves an exchange, and each step evolves it in a load
 * callback of the inverse transform, so there is no evolved copy and no sweep to make one.
 */
#include <brickfft/brickfft_mpi.h>

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 512 };

typedef struct problem_class {
    char name;
    int steps;
    int64_t lengths[3]; /* nz, ny, nx */
} problem_class;

static const problem_class classes[] = {{'S', 6, {64, 64, 64}},
                                        {'W', 6, {32, 128, 128}},
                                        {'A', 6, {128, 256, 256}},
                                        {'B', 20, {256, 256, 512}}};

typedef struct field {
    bfft_brick brick;
    double complex *values;
} field;

/* A mode decays by the product of one factor for each axis. */
typedef struct decay {
    double factors[3][LONGEST];
} decay;

static void stop(const char *why)
{
    fprintf(stderr, "brickfft-npb-ft: %s\n", why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(bfft_status status)
{
    if (status != BFFT_OK)
        stop(bfft_last_error());
}

static field allocate_field(const bfft_plan *plan, bfft_side side)
{
    field f;
    int64_t bytes;
    check(bfft_plan_get_brick(plan, side, 0, &f.brick));
    check(bfft_plan_get_buffer_bytes(plan, side, 0, &bytes));
    f.values = malloc((size_t)bytes + 1);
    if (!f.values)
        stop("out of memory");
    return f;
}

/* The benchmark's generator, `steps` numbers further on. */
static uint64_t advance(uint64_t state, int64_t steps)
{
    for (uint64_t multiplier = 1220703125; steps > 0; steps /= 2, multiplier *= multiplier)
        state *= steps % 2 ? multiplier : 1;
    return state % ((uint64_t)1 << 46);
}

/* The field is a dense slab, so it holds one stretch of the sequence. */
static void initialise(const field *u, const int64_t *n)
{
    const int64_t plane = n[1] * n[2], count = (u->brick.upper[0] - u->brick.lower[0]) * plane;
    uint64_t state = advance(314159265, 2 * u->brick.lower[0] * plane);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t real = advance(state, 1);
        state = advance(real, 1);
        u->values[i] = 0x1p-46 * ((double)real + I * (double)state);
    }
}

static void set_decay(decay *d, const int64_t *n, int step)
{
    const double pi = acos(-1);
    for (int axis = 0; axis < 3; axis++)
        for (int64_t i = 0; i < n[axis]; i++) {
            const double k = (double)(2 * i < n[axis] ? i : i - n[axis]);
            d->factors[axis][i] = exp(-4e-6 * pi * pi * step * k * k);
        }
}

static void evolve(const bfft_span *span, void *values, void *user)
{
    const decay *d = user;
    const double complex *from = (const double complex *)span->buffer + span->offset;
    const double *along = &d->factors[span->axis][span->index[span->axis]];
    double across = 1;
    for (int axis = 0; axis < 3; axis++)
        across *= axis == span->axis ? 1 : d->factors[axis][span->index[axis]];
    for (int64_t i = 0; i < span->count; i++)
        ((double complex *)values)[i] = from[i * span->stride] * (across * along[i]);
}

static double complex checksum(const field *v, const int64_t *n)
{
    double complex mine = 0, total = 0;
    for (int64_t q = 1; q <= 1024; q++) {
        const int64_t z = 5 * q % n[0], y = 3 * q % n[1], x = q % n[2];
        if (z >= v->brick.lower[0] && z < v->brick.upper[0])
            mine += v->values[((z - v->brick.lower[0]) * n[1] + y) * n[2] + x];
    }
    MPI_Reduce(&mine, &total, 1, MPI_C_DOUBLE_COMPLEX, MPI_SUM, 0, MPI_COMM_WORLD);
    return total;
}

static void create_plans(bfft_plan **forward, bfft_plan **inverse, const int64_t *lengths)
{
    bfft_desc *desc;
    check(bfft_desc_create(&desc, BFFT_C2C_FORWARD, BFFT_F64, 3, lengths));
    check(bfft_desc_set_comm(desc, MPI_COMM_WORLD));
    check(bfft_desc_set_layout(desc, BFFT_INPUT, BFFT_LAYOUT_SLABS));
    check(bfft_desc_set_layout(desc, BFFT_OUTPUT, BFFT_LAYOUT_FASTEST));
    check(bfft_plan_create(forward, desc));
    bfft_desc_destroy(desc);

    check(bfft_desc_create_inverse(&desc, *forward));
    check(bfft_desc_set_flags(desc, BFFT_LOAD_CALLBACKS | BFFT_NORMALIZE));
    check(bfft_plan_create(inverse, desc));
    bfft_desc_destroy(desc);
}

static void solve(const problem_class *c, int rank)
{
    bfft_plan *forward, *inverse;
    create_plans(&forward, &inverse, c->lengths);
    const field u = allocate_field(forward, BFFT_INPUT);
    const field spectrum = allocate_field(forward, BFFT_OUTPUT);
    decay d;
    bfft_exec *exec;
    check(bfft_exec_create(&exec, inverse));
    check(bfft_exec_set_load(exec, BFFT_ALL_BRICKS, evolve, &d));

    const double start = MPI_Wtime();
    initialise(&u, c->lengths);
    check(bfft_execute(forward, u.values, spectrum.values, NULL));
    for (int step = 1; step <= c->steps; step++) {
        set_decay(&d, c->lengths, step);
        check(bfft_execute(inverse, spectrum.values, u.values, exec));
        const double complex sum = checksum(&u, c->lengths);
        if (rank == 0)
            printf("step %2d  checksum %.10f %.10f\n", step, creal(sum), cimag(sum));
    }
    if (rank == 0)
        printf("class %c took %.3f s\n", c->name, MPI_Wtime() - start);

    bfft_exec_destroy(exec);
    bfft_plan_destroy(inverse);
    bfft_plan_destroy(forward);
    free(spectrum.values);
    free(u.values);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *name = argc == 1 ? "S" : argc == 2 ? argv[1] : "";
    const problem_class *chosen = NULL;
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (toupper((unsigned char)name[0]) == classes[i].name && !name[1])
            chosen = &classes[i];
    if (chosen)
        solve(chosen, rank);
    else if (rank == 0)
        fputs("Usage: brickfft-npb-ft [S|W|A|B]\n", stderr);
    MPI_Finalize();
    return chosen ? EXIT_SUCCESS : 2;
}
