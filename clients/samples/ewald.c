/* Smooth particle-mesh Ewald for point charges in a periodic unit cube, on a mesh of N^3 points.
 *
 *     mpirun -np 4 brickfft-ewald
 *
 * Each rank spreads its ions on its own brick and that brick's ghosts. One plan then does the whole
 * mesh part: it adds the ghosts to their owners, turns one charge density into the potential and
 * the three components of the field, and fills their ghosts. The program checks the forces in a
 * disordered system against a direct Ewald sum, and prints the Madelung constant of rock salt.
 */
#include <brickfft/brickfft_mpi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 4, IONS = SIDE * SIDE * SIDE, ORDER = 8, MOST_POINTS = 1024 };

static const double pi = 3.14159265358979323846;
static const double splitting = 4.5; /* the alpha of erfc(alpha r) / r */

typedef struct ion {
    double position[3], charge;
} ion;

/* The potential at an ion, and then the field. */
typedef double effect[4];

typedef struct mesh {
    int64_t n;
    bfft_plan *plan;
    bfft_exec *exec;
    bfft_brick brick;           /* of the output; the input is like one of its components */
    double weight[MOST_POINTS]; /* the factor of the influence function that one index gives */
} mesh;

static void check(bfft_status status)
{
    if (status != BFFT_OK) {
        fprintf(stderr, "brickfft-ewald: %s\n", bfft_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fputs("brickfft-ewald: out of memory\n", stderr);
        exit(MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE));
    }
    return memory;
}

/* The B-spline weights of ORDER points in a row, for an ion a fraction of a cell past the first. */
static void spline(double weights[ORDER], double fraction)
{
    weights[0] = 1;
    for (int degree = 1; degree < ORDER; degree++)
        for (int j = degree; j >= 0; j--)
            weights[j] = ((j > 0 ? (fraction + degree - j) * weights[j - 1] : 0) +
                          (j < degree ? (j + 1 - fraction) * weights[j] : 0)) /
                         degree;
}

/* Entry 0 comes as the density's mode, and leaves as the potential's. */
static void solve_modes(const bfft_span *span, void *values, void *user)
{
    const mesh *m = user;
    double complex *entries = values;
    int64_t at[4] = {0, span->index[1], span->index[2], span->index[3]};
    for (int64_t i = 0; i < span->count; i++, at[span->axis]++) {
        const double k[3] = {(double)bfft_wavenumber(at[1], m->n),
                             (double)bfft_wavenumber(at[2], m->n), (double)at[3]};
        const double k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
        entries[i] *=
            k2 > 0 ? m->weight[at[1]] * m->weight[at[2]] * m->weight[at[3]] / (pi * k2) : 0;
        for (int axis = 0; axis < 3; axis++)
            entries[(1 + axis) * span->count + i] = -2 * pi * k[axis] * I * entries[i];
    }
}

static void create_mesh(mesh *m, int64_t n)
{
    bfft_desc *desc;
    check(bfft_desc_create(&desc, BFFT_R2C, BFFT_F64, 4, (int64_t[]){4, n, n, n}));
    check(bfft_desc_set_comm(desc, MPI_COMM_WORLD));
    check(bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_COMPLEX));
    check(bfft_desc_set_axis(desc, 0, BFFT_AXIS_COUPLED));
    check(bfft_desc_set_extent(desc, BFFT_INPUT, 0, 1));
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        check(bfft_desc_set_layout(desc, side, BFFT_LAYOUT_SLABS));
        for (int axis = 1; axis <= 3; axis++)
            check(bfft_desc_set_ghosts(desc, side, axis, 0, ORDER - 1, 1));
    }
    check(bfft_plan_create(&m->plan, desc));
    bfft_desc_destroy(desc);
    check(bfft_exec_create(&m->exec, m->plan));
    check(bfft_exec_set_multiply(m->exec, BFFT_ALL_BRICKS, solve_modes, m));
    check(bfft_plan_get_brick(m->plan, BFFT_OUTPUT, 0, &m->brick));

    /* A Gaussian, over the square of the splines' own spectrum. The highest mode is dropped. */
    double weights[ORDER];
    spline(weights, 0);
    m->n = n;
    for (int64_t i = 0; i < n; i++) {
        const double k = (double)bfft_wavenumber(i, n);
        double complex spectrum = 0;
        for (int j = 0; j < ORDER; j++)
            spectrum += weights[j] * cexp(2 * pi * k * j / (double)n * I);
        m->weight[i] = 2 * i == n ? 0 : exp(-pow(pi * k / splitting, 2)) / pow(cabs(spectrum), 2);
    }
}

/* An ion belongs to the rank that has the first of its ORDER^3 points. The others may be ghosts.
 * Returns whether that is this rank, and if so each point's offset and weight. */
static int find_points(const mesh *m, const ion *a, int64_t *offsets, double *weights)
{
    double along[3][ORDER];
    const int64_t *stride = m->brick.stride + 1;
    int64_t first = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double place = a->position[axis] * (double)m->n;
        const int64_t cell = (int64_t)place;
        if (cell < m->brick.lower[1 + axis] || cell >= m->brick.upper[1 + axis])
            return 0;
        first += (cell - m->brick.lower[1 + axis]) * stride[axis];
        spline(along[axis], place - (double)cell);
    }
    for (int point = 0; point < ORDER * ORDER * ORDER; point++) {
        const int x = point / ORDER / ORDER, y = point / ORDER % ORDER, z = point % ORDER;
        offsets[point] = first + x * stride[0] + y * stride[1] + z * stride[2];
        weights[point] = along[0][x] * along[1][y] * along[2][z];
    }
    return 1;
}

/* The short-range part at one ion, from the nearest 125 images of the cube. */
static void add_neighbours(effect sum, const ion *ions, const ion *a, double alpha)
{
    sum[0] -= 2 * alpha / sqrt(pi) * a->charge;
    for (const ion *b = ions; b < ions + IONS; b++)
        for (int image = 0; image < 125; image++) {
            const int shift[3] = {image / 25 - 2, image / 5 % 5 - 2, image % 5 - 2};
            double d[3];
            for (int axis = 0; axis < 3; axis++)
                d[axis] = a->position[axis] - b->position[axis] + shift[axis];
            const double r = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
            if (r == 0 || alpha * r > 6)
                continue;
            const double screened = b->charge * erfc(alpha * r) / r;
            const double edge = b->charge * 2 * alpha / sqrt(pi) * exp(-alpha * alpha * r * r);
            sum[0] += screened;
            for (int axis = 0; axis < 3; axis++)
                sum[1 + axis] += (screened + edge) * d[axis] / (r * r);
        }
}

static void sum_on_mesh(effect *sums, const mesh *m, const ion *ions)
{
    enum { POINTS = ORDER * ORDER * ORDER };
    int64_t bytes, offsets[POINTS];
    double weights[POINTS];
    check(bfft_plan_get_buffer_bytes(m->plan, BFFT_INPUT, 0, &bytes));
    double *density = allocate(bytes, 1), *fields = allocate(bytes, 4);
    for (int i = 0; i < IONS; i++)
        if (find_points(m, &ions[i], offsets, weights))
            for (int point = 0; point < POINTS; point++)
                density[offsets[point]] += ions[i].charge * weights[point];

    check(bfft_execute(m->plan, density, fields, m->exec));

    for (int i = 0; i < IONS; i++) {
        if (!find_points(m, &ions[i], offsets, weights))
            continue;
        for (int c = 0; c < 4; c++)
            for (int point = 0; point < POINTS; point++)
                sums[i][c] += fields[c * m->brick.stride[0] + offsets[point]] * weights[point];
        add_neighbours(sums[i], ions, &ions[i], splitting);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 4 * IONS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(density);
    free(fields);
}

/* The reference has no mesh, and another alpha, on which the result must not depend. */
static void sum_directly(effect *sums, const ion *ions)
{
    enum { HIGHEST = 6, WIDTH = 2 * HIGHEST + 1 };
    const double alpha = 3.5;
    for (int mode = 0; mode < WIDTH * WIDTH * WIDTH; mode++) {
        const int k[3] = {mode / WIDTH / WIDTH - HIGHEST, mode / WIDTH % WIDTH - HIGHEST,
                          mode % WIDTH - HIGHEST};
        const double k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
        double complex waves[IONS], structure = 0;
        for (int i = 0; i < IONS; i++) {
            const double *r = ions[i].position;
            waves[i] = cexp(2 * pi * (k[0] * r[0] + k[1] * r[1] + k[2] * r[2]) * I);
            structure += ions[i].charge * conj(waves[i]);
        }
        structure *= k2 > 0 ? exp(-pi * pi * k2 / (alpha * alpha)) / (pi * k2) : 0;
        for (int i = 0; i < IONS; i++)
            for (int axis = 0; axis < 3; axis++)
                sums[i][1 + axis] += 2 * pi * k[axis] * cimag(structure * waves[i]);
    }
    for (int i = 0; i < IONS; i++)
        add_neighbours(sums[i], ions, &ions[i], alpha);
}

/* Rock salt, with each ion moved by up to `disorder` times the spacing along each axis. */
static void place_ions(ion *ions, double disorder)
{
    for (int i = 0; i < IONS; i++) {
        const int site[3] = {i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE};
        ions[i].charge = (site[0] + site[1] + site[2]) % 2 ? -1 : 1;
        for (int axis = 0; axis < 3; axis++)
            ions[i].position[axis] =
                (site[axis] + 0.5 + disorder * sin(pow(3 * i + axis, 2))) / SIDE;
    }
}

static int run(int64_t n, int rank)
{
    static mesh m;
    ion ions[IONS];
    effect meshed[IONS] = {{0}}, direct[IONS] = {{0}}, crystal[IONS] = {{0}};
    create_mesh(&m, n);

    place_ions(ions, 0.4);
    sum_on_mesh(meshed, &m, ions);
    sum_directly(direct, ions);
    double error = 0, size = 0;
    for (int i = 0; i < IONS; i++)
        for (int c = 1; c < 4; c++) {
            error += pow(ions[i].charge * (meshed[i][c] - direct[i][c]), 2);
            size += pow(ions[i].charge * direct[i][c], 2);
        }

    place_ions(ions, 0);
    sum_on_mesh(crystal, &m, ions);
    double madelung = 0;
    for (int i = 0; i < IONS; i++)
        madelung -= ions[i].charge * crystal[i][0] / (SIDE * IONS);

    if (rank == 0)
        printf("forces against a direct sum: relative error %.1e\nMadelung constant %.7f\n",
               sqrt(error / size), madelung);
    bfft_exec_destroy(m.exec);
    bfft_plan_destroy(m.plan);
    /* The splines give three digits on 8 points, and their error falls as N to the power -ORDER. */
    const double limit = 1e-11 + 1e-3 * pow(8 / (double)n, ORDER);
    return sqrt(error / size) < limit ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *rest = "";
    const int64_t n = argc > 1 ? strtoll(argv[1], &rest, 10) : 48;
    int status = 2;
    if (argc <= 2 && !*rest && n >= 8 && n <= MOST_POINTS)
        status = run(n, rank);
    else if (rank == 0)
        fputs("Usage: brickfft-ewald [N]\n"
              "N, from 8 to 1024, is the points of the mesh along each axis. The default is 48.\n",
              stderr);
    MPI_Finalize();
    return status;
}
