/* The lowest levels of the harmonic well V = r^2 / 2 in a basis of plane waves, on N^3 points.
 *
 *     mpirun -np 4 brickfft-plane-waves
 *
 * A band has only the modes in a sphere whose diameter is half the grid, and each rank lists some
 * sticks of them. One plan gives V psi for all bands: to real space, times one shared potential,
 * and back. The program solves for complex bands, and then for real ones at the Gamma point, which
 * need half of the modes. The levels must be 1.5, three times 2.5, and six times 3.5.
 */
#include <brickfft/brickfft_mpi.h>

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The spare band shows where the unwanted levels begin. */
enum { LEVELS = 10, BANDS = LEVELS + 1, DEGREE = 12, MOST_SWEEPS = 200 };

static const double pi = 3.14159265358979323846;

typedef struct hamiltonian {
    bool is_real;
    int64_t count;       /* of this rank's modes */
    int64_t (*modes)[3]; /* with room for all of its sticks */
    double *kinetic;
    int brick_count; /* of the potential */
    double **potential;
    double ceiling; /* above every level */
    bfft_plan *plan;
    bfft_exec *exec;
} hamiltonian;

static void check(bfft_status status)
{
    if (status != BFFT_OK) {
        fprintf(stderr, "brickfft-plane-waves: %s\n", bfft_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fputs("brickfft-plane-waves: out of memory\n", stderr);
        exit(MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE));
    }
    return memory;
}

/* Sticks lie along x, and go to the ranks in turn. A real band has one of each conjugate pair. */
static void list_modes(hamiltonian *h, int64_t radius)
{
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t width = 2 * radius + 1;
    h->modes = allocate((width * width / ranks + 1) * width, sizeof *h->modes);
    for (int64_t stick = rank; stick < width * width; stick += ranks)
        for (int64_t x = -radius; x <= radius; x++) {
            const int64_t y = stick / width - radius, z = stick % width - radius;
            const int64_t leading = z ? z : y ? y : x;
            if (x * x + y * y + z * z <= radius * radius && (leading >= 0 || !h->is_real))
                memcpy(h->modes[h->count++], (int64_t[]){x, y, z}, sizeof *h->modes);
        }
}

static void create_plan(hamiltonian *h, int64_t n)
{
    const bfft_list list = {.count = h->count, .width = 3, .indices = h->modes[0]};
    bfft_desc *desc;
    check(bfft_desc_create(&desc, h->is_real ? BFFT_C2R : BFFT_C2C_BACKWARD, BFFT_F64, 4,
                           (int64_t[]){BANDS, n, n, n}));
    check(bfft_desc_set_comm(desc, MPI_COMM_WORLD));
    check(bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL));
    check(bfft_desc_set_axis(desc, 0, BFFT_AXIS_BATCH));
    check(bfft_desc_set_shared_axis(desc, 0, 1));
    check(bfft_desc_add_list(desc, BFFT_INPUT, &list));
    check(bfft_desc_set_flags(desc, BFFT_NORMALIZE));
    check(bfft_plan_create(&h->plan, desc));
    bfft_desc_destroy(desc);
    check(bfft_exec_create(&h->exec, h->plan));
}

static void set_potential(hamiltonian *h, int brick, int64_t n, double box)
{
    bfft_brick b;
    int64_t bytes;
    check(bfft_plan_get_brick(h->plan, BFFT_MULTIPLIER, brick, &b));
    check(bfft_plan_get_buffer_bytes(h->plan, BFFT_MULTIPLIER, brick, &bytes));
    h->potential[brick] = allocate(bytes, 1);
    for (int64_t x = b.lower[1]; x < b.upper[1] && bytes > 0; x++)
        for (int64_t y = b.lower[2]; y < b.upper[2]; y++)
            for (int64_t z = b.lower[3]; z < b.upper[3]; z++) {
                const int64_t index[3] = {x, y, z};
                int64_t at = 0;
                double value = 0;
                for (int axis = 0; axis < 3; axis++) {
                    at += (index[axis] - b.lower[1 + axis]) * b.stride[1 + axis];
                    value += pow(box * ((double)index[axis] / (double)n - 0.5), 2) / 2;
                }
                h->potential[brick][at] = value;
            }
    check(bfft_exec_set_multiplier(h->exec, brick, h->potential[brick]));
}

static void create_hamiltonian(hamiltonian *h, int64_t n, bool is_real)
{
    /* In this box a band fades as far towards the walls as its modes do towards the sphere. */
    const double box = sqrt(pi * (double)n), bloch[3] = {0.2, 0.1, -0.15};
    *h = (hamiltonian){.is_real = is_real, .ceiling = 3 * box * box / 8 + pow(box / 2 + 1, 2) / 2};
    list_modes(h, n / 4);
    h->kinetic = allocate(h->count, sizeof *h->kinetic);
    for (int64_t i = 0; i < h->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double mode = (double)h->modes[i][axis] + (is_real ? 0 : bloch[axis]);
            h->kinetic[i] += pow(2 * pi * mode / box, 2) / 2;
        }
    create_plan(h, n);
    /* The plan decides which bricks of the potential each rank holds, if any. */
    h->brick_count = bfft_plan_brick_count(h->plan, BFFT_MULTIPLIER);
    h->potential = (double **)allocate(h->brick_count, sizeof *h->potential);
    for (int brick = 0; brick < h->brick_count; brick++)
        set_potential(h, brick, n, box);
}

static void apply(const hamiltonian *h, const double complex *psi, double complex *h_psi)
{
    check(bfft_execute(h->plan, psi, h_psi, h->exec));
    for (int64_t band = 0, at = 0; band < BANDS; band++)
        for (int64_t i = 0; i < h->count; i++, at++)
            h_psi[at] += h->kinetic[i] * psi[at];
}

/* This rank's terms. In a real band, each mode but that with no energy stands for two. */
static double complex overlap(const hamiltonian *h, const double complex *a,
                              const double complex *b)
{
    double complex sum = 0;
    for (int64_t i = 0; i < h->count; i++)
        sum += (h->is_real && h->kinetic[i] > 0 ? 2 : 1) * conj(a[i]) * b[i];
    return h->is_real ? creal(sum) : sum;
}

/* Gram-Schmidt, twice for its rounding. Each band loses its parts along the lower ones. */
static void orthonormalize(const hamiltonian *h, double complex *psi)
{
    for (int turn = 0; turn < 2 * BANDS; turn++) {
        const int band = turn / 2;
        double complex *own = psi + band * h->count, parts[BANDS];
        for (int other = 0; other <= band; other++)
            parts[other] = overlap(h, psi + other * h->count, own);
        MPI_Allreduce(MPI_IN_PLACE, parts, 2 * (band + 1), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        const double scale = 1 / sqrt(creal(parts[band]));
        for (int64_t i = 0; i < h->count; i++) {
            for (int other = 0; other < band; other++)
                own[i] -= parts[other] * psi[other * h->count + i];
            own[i] = scale * (h->is_real && h->kinetic[i] == 0 ? creal(own[i]) : own[i]);
        }
    }
}

/* Applies a Chebyshev polynomial of H that is small from `edge` up, and grows fast below it. */
static void filter(const hamiltonian *h, double complex *psi, double complex *h_psi,
                   double complex *previous, double edge)
{
    const double centre = (h->ceiling + edge) / 2, radius = (h->ceiling - edge) / 2;
    for (int degree = 1; degree <= DEGREE; degree++) {
        apply(h, psi, h_psi);
        for (int64_t at = 0; at < BANDS * h->count; at++) {
            const double complex mapped = (h_psi[at] - centre * psi[at]) / radius;
            const double complex next = degree == 1 ? mapped : 2 * mapped - previous[at];
            previous[at] = psi[at];
            psi[at] = next;
        }
    }
}

static void find_levels(const hamiltonian *h, double levels[BANDS])
{
    const int64_t size = BANDS * h->count;
    double complex *psi = allocate(3 * size, sizeof *psi), *h_psi = psi + size;
    for (int64_t at = 0; at < size; at++) {
        const int64_t band = at / h->count, *k = h->modes[at % h->count];
        const double seed = (double)(k[0] + 17 * k[1] + 293 * k[2] + 5003 * band + 1);
        psi[at] = (sin(seed * seed) +
                   (h->is_real && !k[0] && !k[1] && !k[2] ? 0 : cos(seed * seed)) * I) *
                  exp(-h->kinetic[at % h->count] / 2);
    }
    double total = 0, change = 1;
    for (int sweep = 0; sweep < MOST_SWEEPS && change > 1e-8; sweep++) {
        if (sweep > 0)
            filter(h, psi, h_psi, h_psi + size, levels[BANDS - 1]);
        orthonormalize(h, psi);
        apply(h, psi, h_psi);
        for (int band = 0; band < BANDS; band++)
            levels[band] = creal(overlap(h, psi + band * h->count, h_psi + band * h->count));
        MPI_Allreduce(MPI_IN_PLACE, levels, BANDS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        const double before = total;
        total = 0;
        for (int band = 0; band < LEVELS; band++)
            total += levels[band];
        change = fabs(total - before);
    }
    free(psi);
}

static int run(int64_t n, int rank)
{
    bool good = true;
    for (int is_real = 0; is_real <= 1; is_real++) {
        hamiltonian h;
        double levels[BANDS] = {0}, error = 0;
        create_hamiltonian(&h, n, is_real);
        find_levels(&h, levels);
        if (rank == 0)
            printf("%-8s", is_real ? "Gamma:" : "complex:");
        for (int band = 0; band < LEVELS; band++) {
            error += pow(levels[band] - (band < 1 ? 1.5 : band < 4 ? 2.5 : 3.5), 2) / LEVELS;
            if (rank == 0)
                printf(" %.5f", levels[band]);
        }
        if (rank == 0)
            printf(", rms error %.1e\n", sqrt(error));
        good = good && sqrt(error) < 1e-3;
        bfft_exec_destroy(h.exec);
        bfft_plan_destroy(h.plan);
        free(h.modes);
        free(h.kinetic);
        for (int brick = 0; brick < h.brick_count; brick++)
            free(h.potential[brick]);
        free((void *)h.potential);
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *rest = "";
    const int64_t n = argc > 1 ? strtoll(argv[1], &rest, 10) : 32;
    int status = 2;
    if (argc <= 2 && !*rest && n >= 24 && n <= 512)
        status = run(n, rank);
    else if (rank == 0)
        fputs("Usage: brickfft-plane-waves [N]\n"
              "N, from 24 to 512, is the points of the grid along each axis. The default is 32.\n",
              stderr);
    MPI_Finalize();
    return status;
}
