/** @file
 * BrickFFT: the public API.
 *
 * A field is an N-dimensional index space. A brick is a box of it, stored on one device of one
 * process. A plan reads an input field, transforms it, and writes an output field.
 * Axes are in C order: for Fortran's a(nx,ny,nz), pass {nz, ny, nx}. Boxes are half-open. Strides
 * and offsets count elements of that side's type, a real or an interleaved complex number.
 * Forward uses exp(-i...), and nothing is normalised unless asked: the conventions are FFTW's.
 *
 * Distinct objects may be used from different threads at once. Executions that share a plan are
 * ordered by the library, across threads and streams. With the option "concurrent" at "on", those
 * of a plan on the CPU of one process run side by side instead, and a thread's first execution may
 * allocate. MPI is called only from the calling thread. Every destroy function accepts NULL.
 */
#ifndef BRICKFFT_H
#define BRICKFFT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Marks what the libraries export. */
#if defined(__GNUC__)
#define BFFT_API __attribute__((visibility("default")))
#else
#define BFFT_API
#endif

/** The most axes that a field can have. */
#define BFFT_MAX_DIMS 8

/** @defgroup errors Errors and versions
 * The library never exits, or prints unasked. It aborts only in a build with assertions.
 * @{ */

/** What a call that can fail returns. After a failure, bfft_last_error() has the details. */
typedef enum bfft_status {
    BFFT_OK = 0,
    BFFT_ERR_ARGUMENT,    /**< a value that is wrong in itself, or ranks that disagree */
    BFFT_ERR_LAYOUT,      /**< bricks that overlap, leave a gap or leave the field; bad strides */
    BFFT_ERR_UNSUPPORTED, /**< valid, but past a stated limit or not in this build */
    BFFT_ERR_MEMORY,      /**< of the host or of a GPU */
    BFFT_ERR_DEVICE,      /**< a GPU or its driver is missing, or failed */
    BFFT_ERR_COMPILE,     /**< a kernel or a callback did not compile */
    BFFT_ERR_COMM,        /**< MPI, NCCL or UCC failed, or a rank did not come in time */
    BFFT_ERR_IO           /**< the tuning file */
} bfft_status;

/** The rank, brick, axis and values at fault in this thread's last failed call; valid until the
 * next. */
BFFT_API const char *bfft_last_error(void);
/** Such as "BFFT_ERR_LAYOUT". */
BFFT_API const char *bfft_status_name(bfft_status status);
/** The release, such as "0.1.0". */
BFFT_API const char *bfft_version(void);
/** Writes what a bug report needs, as lines for people to read: the instruction set, threads, back
 * ends and devices, and why any is missing. It opens every GPU. The text is cut to fit `bytes`,
 * with its final 0; 16 KiB is ample. */
BFFT_API bfft_status bfft_describe_system(char *text, int64_t bytes);

/** @} */

/** @defgroup describing Describing a transform
 * All of it is local, and arguments are copied.
 * @{ */

/** In R2C and C2R the highest-numbered DFT axis is by default the halved one, whatever the strides:
 * on the complex side it has n/2 + 1 entries. C2R transforms it last, and there drops the imaginary
 * parts at 0 and (n even) n/2, so that input which is not Hermitian gives what NumPy gives. */
typedef enum bfft_kind {
    BFFT_C2C_FORWARD,
    BFFT_C2C_BACKWARD,
    BFFT_R2C, /**< forward */
    BFFT_C2R, /**< backward */
    BFFT_R2R
} bfft_kind;

/** Of the arithmetic, and by default of the data: float or double. */
typedef enum bfft_precision { BFFT_F32, BFFT_F64 } bfft_precision;
/** The third is the field by which a round trip multiplies. The plan lays it out, so only the
 * functions that ask a plan about its bricks take it. */
typedef enum bfft_side { BFFT_INPUT, BFFT_OUTPUT, BFFT_MULTIPLIER } bfft_side;

/** Axes start as DFT, or in R2R, which allows no DFT, as BATCH. R2C and C2R need a DFT axis.
 * A batch axis is not transformed; a C2C or R2R plan with only such axes just moves the data.
 * DCT and DST are FFTW's REDFT and RODFT 00, 10, 01 and 11. They are applied as named in either
 * direction, to real and imaginary parts separately.
 * A coupled axis is not transformed either, but the multiply callback of a round trip gets all its
 * entries together: the components of a vector, or a whole line between two walls. A plan has at
 * most one. Its length is the room that the callback has, and each side may have a smaller extent.
 * The values start past any axis number, so that swapped arguments are refused. */
typedef enum bfft_axis {
    BFFT_AXIS_DFT = 16,
    BFFT_AXIS_BATCH,
    BFFT_AXIS_DCT1,
    BFFT_AXIS_DCT2,
    BFFT_AXIS_DCT3,
    BFFT_AXIS_DCT4,
    BFFT_AXIS_DST1,
    BFFT_AXIS_DST2,
    BFFT_AXIS_DST3,
    BFFT_AXIS_DST4,
    BFFT_AXIS_COUPLED
} bfft_axis;

/** A kind of device. */
typedef enum bfft_backend { BFFT_CPU, BFFT_CUDA, BFFT_HIP } bfft_backend;

/** Zero-initialised, it is the CPU, whose index is always 0. */
typedef struct bfft_device {
    bfft_backend backend; /**< the CPU, or a vendor of GPUs */
    int index;            /**< among those that this process sees */
} bfft_device;

/** The brick's buffer points at the element `lower`, or at its first ghost if it has any. A brick
 * may be empty, and its buffer then NULL. All-zero strides mean dense C order, never padded; the
 * real side of an in-place R2C or C2R must state its strides. Otherwise no stride is 0 (it is
 * ignored where the extent is 1). A negative one puts elements below the pointer. In a brick that
 * is written, each stride's size exceeds the largest offset that the smaller ones reach. Bytes that
 * belong to no element, such as halos, are never written. */
typedef struct bfft_brick {
    int64_t lower[BFFT_MAX_DIMS];  /**< the first index on each axis */
    int64_t upper[BFFT_MAX_DIMS];  /**< one past the last */
    int64_t stride[BFFT_MAX_DIMS]; /**< in elements */
    bfft_device device;            /**< that holds the buffer */
} bfft_brick;

/** The modes that one buffer holds of a spectrum, packed in the order of the list. It holds them
 * for all entries of the axes that are not transformed. To the plan it is a brick whose last
 * transformed axis counts the list from 0, and whose other transformed axes span [0, 1). */
typedef struct bfft_list {
    int64_t count; /**< of modes; may be 0 */
    int width;     /**< the indices of one mode: as many as the plan has transformed axes */
    /** `count` times `width`, mode after mode; they are copied. On a DFT axis of n points that is
     * not halved, an index is from
     * -(n/2) to n - 1, and i - n is the same mode as i. Any other is from 0 to the last entry. */
    const int64_t *indices;
    int64_t stride[BFFT_MAX_DIMS]; /**< of that brick; all 0 for dense C order */
    bfft_device device;            /**< that holds the buffer */
} bfft_list;

/** How the library lays out a side to which no process added a brick. Except under SAME, there is
 * one brick for each entry of each process's devices, possibly empty, in order of rank and entry.
 * Part i of p along an axis starts at floor(i * n / p). Except under the two FASTEST, the split
 * depends only on the extents, the axis kinds and the device count. Except under FASTEST, bricks
 * are dense in C order (in place, the real side of R2C or C2R is padded as in FFTW, unless the plan
 * is a round trip, or that side has ghosts or a smaller extent on the halved axis). A coupled axis,
 * and any of bfft_desc_set_whole_axis(), is left out where axes are counted below. It is never
 * split, except where SAME copies added bricks that split it. */
typedef enum bfft_layout {
    /** The default: the boxes and devices of the bricks added to the other side (in place, their
     * strides too), or slabs if there are none. Refused for R2C and C2R where those bricks split
     * the halved axis or are in place, and likewise for a split axis whose two extents differ. If
     * the other side has lists, a round trip takes the same lists, and any other plan slabs. */
    BFFT_LAYOUT_SAME,
    BFFT_LAYOUT_SLABS,   /**< axis 0 split */
    BFFT_LAYOUT_PENCILS, /**< axes 0 and 1 split; slabs if there is one axis */
    BFFT_LAYOUT_BLOCKS,  /**< the least surface; a trailing batch axis stays whole */
    /** The planner's own split and strides, which save the exchange back. They may differ between
     * plans and releases: ask the plan. A plan on one brick keeps dense C order. If both sides of
     * a round trip have it, and they differ only in their coupled extents, they are split alike. */
    BFFT_LAYOUT_FASTEST,
    /** For the output only: every brick is the whole field. Such a plan has no inverse. */
    BFFT_LAYOUT_REPLICATED,
    /** The split of FASTEST, with bricks that are dense in C order on any number of devices. */
    BFFT_LAYOUT_FASTEST_C_ORDER
} bfft_layout;

/** All ranks give the same flags. */
enum {
    /** Input brick i and output brick i share a buffer and a device; boxes and strides may differ.
     * Without it, input and output elements must not overlap. */
    BFFT_IN_PLACE = 1 << 0,
    /** The input's elements may serve as scratch. Without it, or BFFT_IN_PLACE, they are only read.
     */
    BFFT_DESTROY_INPUT = 1 << 1,
    /** Also divide by the logical size, so that a transform and its inverse give the identity. */
    BFFT_NORMALIZE = 1 << 2,
    /** Executions may bring load, or store, callbacks. */
    BFFT_LOAD_CALLBACKS = 1 << 3,
    BFFT_STORE_CALLBACKS = 1 << 4,
    /** The caller supplies work memory at execution, and may share it among plans. */
    BFFT_USER_WORK = 1 << 5
};

/** How each real, or each part of a complex number, is stored. Values are rounded to nearest, ties
 * to even; those too large become infinite. */
typedef enum bfft_format {
    BFFT_FORMAT_NATIVE = 32, /**< in the plan's precision */
    BFFT_FORMAT_F32,         /**< in a plan of either precision */
    BFFT_FORMAT_F16,         /**< IEEE binary16, in a single-precision plan */
    BFFT_FORMAT_BF16         /**< bfloat16, in a single-precision plan */
} bfft_format;

/** What a round trip's stored multiplier holds, in the plan's precision. */
typedef enum bfft_multiplier {
    BFFT_MULTIPLIER_NONE, /**< the plan is no round trip */
    BFFT_MULTIPLIER_REAL = 48,
    BFFT_MULTIPLIER_COMPLEX
} bfft_multiplier;

/** The settings from which plans are made. It may be changed or destroyed once they exist. */
typedef struct bfft_desc bfft_desc;
/** A transform that is ready to run. */
typedef struct bfft_plan bfft_plan;

/** For R2C and C2R, `lengths` are those of the real side. */
BFFT_API bfft_status bfft_desc_create(bfft_desc **desc, bfft_kind kind, bfft_precision precision,
                                      int ndim, const int64_t *lengths);
/** The opposite of `plan`: its bricks with the sides swapped, its communicator and options, and
 * each axis kind inverted. Extents, formats, ghosts and lists stay with their bricks. The scale is
 * 1 and no flag is set. A round trip has no opposite. */
BFFT_API bfft_status bfft_desc_create_inverse(bfft_desc **desc, const bfft_plan *plan);
/** Frees a description. Its plans live on. */
BFFT_API void bfft_desc_destroy(bfft_desc *desc);

/** Makes an axis a DFT, a batch, a cosine or a sine, or couples it. */
BFFT_API bfft_status bfft_desc_set_axis(bfft_desc *desc, int axis, bfft_axis kind);
/** Multiplies the output by a finite number, which is 1 by default. */
BFFT_API bfft_status bfft_desc_set_scale(bfft_desc *desc, double scale);
/** Replaces the flags with any combination of #BFFT_IN_PLACE and those beside it. */
BFFT_API bfft_status bfft_desc_set_flags(bfft_desc *desc, unsigned flags);

/** For R2C and C2R: which DFT axis is the halved one. */
BFFT_API bfft_status bfft_desc_set_halved_axis(bfft_desc *desc, int axis);
/** The side has only `extent` entries along an axis that is no batch; its bricks tile those. The
 * rest counts as 0 in the input, and is left out of the output. In real space, and on the halved
 * axis and cosine, sine and coupled axes, these are the first entries. On any other axis of a
 * spectrum they are the lowest modes: entry i is mode bfft_wavenumber(i, extent). */
BFFT_API bfft_status bfft_desc_set_extent(bfft_desc *desc, bfft_side side, int axis,
                                          int64_t extent);

/** Strides and offsets count elements of this format. Callbacks still see the plan's precision. */
BFFT_API bfft_status bfft_desc_set_format(bfft_desc *desc, bfft_side side, bfft_format format);
/** If `planar` is not 0, a complex side's buffers hold only the real parts. The imaginary parts lie
 * likewise in those of bfft_exec_set_imaginary. */
BFFT_API bfft_status bfft_desc_set_planar(bfft_desc *desc, bfft_side side, int planar);
/** The format in which data travels between devices. */
BFFT_API bfft_status bfft_desc_set_exchange_format(bfft_desc *desc, bfft_format format);

/** Makes the plan a round trip: it transforms, multiplies, and transforms back. That of
 * C2C_FORWARD, R2C or R2R is a convolution, with both sides in real space. That of C2C_BACKWARD or
 * C2R has a spectrum on both sides, and multiplies in real space. BFFT_NORMALIZE divides by the
 * logical size once. The multiplier of R2R and of C2R is real. With only batch axes, the plan just
 * multiplies. */
BFFT_API bfft_status bfft_desc_set_convolution(bfft_desc *desc, bfft_multiplier multiplier);
/** If `shared` is not 0, all entries of this batch axis have one multiplier, whose bricks then have
 * the stride 0 there. Along a coupled axis they always do. */
BFFT_API bfft_status bfft_desc_set_shared_axis(bfft_desc *desc, int axis, int shared);

/** Each brick of the side that is not empty also holds ghosts: `before` entries below its box along
 * the axis, and `after` above it, corners included. Neither may exceed the side's extent. The
 * input's ghosts are added to the elements that they stand for, and the output's get those
 * elements' values. If `wraps` is 1, ghosts past one end stand for entries at the other;
 * if it is 0, they are never touched. Boxes leave the ghosts out. Dense strides and buffer sizes
 * count them, and a buffer points at the first ghost, `lower - before`. Callbacks see ghosts too,
 * with indices that do not wrap. */
BFFT_API bfft_status bfft_desc_set_ghosts(bfft_desc *desc, bfft_side side, int axis, int64_t before,
                                          int64_t after, int wraps);

/** Each process adds its own bricks, any number. Over all processes they tile the side's extent
 * exactly. A side has added bricks or a set layout, not both. */
BFFT_API bfft_status bfft_desc_add_brick(bfft_desc *desc, bfft_side side, const bfft_brick *brick);
/** In place of bricks, for a side that is a complex spectrum. A process adds any number of lists,
 * and no mode is in two. All ranks together list at least one. Modes in none count as 0 in the
 * input, and are left out of the output. In the input of C2R, a mode whose halved index is 0 or n/2
 * also stands for its conjugate, unless that is listed too. Such a side has no ghosts, and no
 * smaller extent along a transformed axis. */
BFFT_API bfft_status bfft_desc_add_list(bfft_desc *desc, bfft_side side, const bfft_list *list);
/** Removes the bricks and lists that this process added to a side. */
BFFT_API bfft_status bfft_desc_clear_bricks(bfft_desc *desc, bfft_side side);
/** Lets the library lay out a side. */
BFFT_API bfft_status bfft_desc_set_layout(bfft_desc *desc, bfft_side side, bfft_layout layout);
/** If `whole` is not 0, no layout of this side splits the axis. Added bricks and grids still may,
 * and so may SAME, which copies such bricks. */
BFFT_API bfft_status bfft_desc_set_whole_axis(bfft_desc *desc, bfft_side side, int axis, int whole);
/** In place of a layout: `parts` has a count for each axis, and their product is the number of
 * device entries of all processes. Entries take the boxes in C order. The last layout or grid set
 * wins. */
BFFT_API bfft_status bfft_desc_set_grid(bfft_desc *desc, bfft_side side, const int *parts);
/** This process's devices for the sides that the library lays out; one may repeat. The default is
 * the devices of its added bricks, in order of first appearance, or else the CPU. */
BFFT_API bfft_status bfft_desc_set_devices(bfft_desc *desc, int count, const bfft_device *devices);
/** The ncclComm_t, of NCCL or RCCL, with which the transport "nccl" serves one GPU, in place of the
 * library's own; NULL removes it. Give one for every GPU of every process, all from the same
 * communicator, in any order of ranks. It must outlive the plans, and those that share it are
 * executed one at a time. The library never aborts it. */
BFFT_API bfft_status bfft_desc_set_nccl_comm(bfft_desc *desc, bfft_device device, void *comm);

/** Tuning: "threads", "effort", "exchange", ... An unknown name or value is refused. */
BFFT_API bfft_status bfft_desc_set_option(bfft_desc *desc, const char *name, const char *value);

/** @} */

/** @defgroup plans Plans
 * With a communicator, create, execute and destroy are collective.
 * @{ */

/** Compiles, connects and allocates all that execution needs, and never touches the user's arrays.
 * Every rank gets the same status. The plans of one communicator, inverses included, are made one
 * at a time, in the same order on all ranks. */
BFFT_API bfft_status bfft_plan_create(bfft_plan **plan, const bfft_desc *desc);
/** Waits for pending work. After MPI_Finalize it frees what is local. */
BFFT_API void bfft_plan_destroy(bfft_plan *plan);

/** How many bricks this process has on a side. */
BFFT_API int bfft_plan_brick_count(const bfft_plan *plan, bfft_side side);
/** This process's bricks, in the order that execution expects, with strides filled in. */
BFFT_API bfft_status bfft_plan_get_brick(const bfft_plan *plan, bfft_side side, int index,
                                         bfft_brick *brick);
/** Bytes from the brick's lowest address to the end of its highest element; in place, enough for
 * both sides. Ghosts count. Of a planar side, those of each of its two buffers. */
BFFT_API bfft_status bfft_plan_get_buffer_bytes(const bfft_plan *plan, bfft_side side, int index,
                                                int64_t *bytes);
/** Work memory on one device. What a transport must own (windows, pinned staging) is not counted.
 */
BFFT_API bfft_status bfft_plan_get_work_bytes(const bfft_plan *plan, bfft_device device,
                                              int64_t *bytes);
/** All that the plan holds on one device of this process: work memory that the caller does not
 * supply, and tables, even those that other plans share. The CPU's total also has the kernels'
 * scratch, pinned staging and the plan's own records. Compiled GPU code, the buffers of MPI, NCCL
 * and UCC, and the memory of a concurrent plan's further threads are not counted. */
BFFT_API bfft_status bfft_plan_get_total_bytes(const bfft_plan *plan, bfft_device device,
                                               int64_t *bytes);
/** The nodes, which of them load and store user data, the memory, and each choice with its reason.
 * The text belongs to the plan. */
BFFT_API const char *bfft_plan_describe(const bfft_plan *plan);

/** @} */

/** @defgroup callbacks Callbacks
 * A load callback replaces the reads of an input brick, a store callback the writes of an output
 * brick (after scaling). Each sees every element of its brick exactly once, on the brick's device,
 * in any order and possibly from several threads at once. The library makes no access of its own
 * for that side, so the buffer may hold another type, or be NULL. In place, all loads from a brick
 * come before any store to it. A callback does not call the library.
 * @{ */

/** `count` elements that follow one another along `axis`, which may differ from call to call.
 * On a GPU, count is 1. */
typedef struct bfft_span {
    void *buffer;                 /**< the brick's pointer, as given to execute */
    int64_t offset;               /**< of the first element, by the brick's strides */
    int64_t stride;               /**< from one element to the next */
    int64_t count;                /**< of elements */
    int axis;                     /**< along which they lie */
    int64_t index[BFFT_MAX_DIMS]; /**< of the first element, in the whole field */
} bfft_span;

/** Fills `values`, a dense array of span->count real or interleaved complex numbers, in the plan's
 * precision. */
typedef void (*bfft_load_fn)(const bfft_span *span, void *values, void *user);
/** Takes `values`, which are laid out as those of a load. */
typedef void (*bfft_store_fn)(const bfft_span *span, const void *values, void *user);

/** It gets `values` in the middle of a round trip, and changes them in place. They are real in R2R
 * and C2R, and otherwise complex. The span is in a brick of the multiplier; its buffer is that of
 * bfft_exec_set_multiplier, or NULL. With a coupled axis, the span has index 0 there, and entry e
 * of element i is values[e * span->count + i], for every e below that axis's length. Those past the
 * input's extent come as 0, and those past the output's are dropped. */
typedef void (*bfft_multiply_fn)(const bfft_span *span, void *values, void *user);

/** @} */

/** @defgroup execution Execution
 * @{ */

/** Callbacks, streams and work buffers for executions of one plan; any other plan refuses it.
 * It may be changed or destroyed once execute returns, and destroyed after its plan. */
typedef struct bfft_exec bfft_exec;

/** Makes one with no callback, stream or buffer. */
BFFT_API bfft_status bfft_exec_create(bfft_exec **exec, bfft_plan *plan);
/** Frees it. This is local, and waits for nothing. */
BFFT_API void bfft_exec_destroy(bfft_exec *exec);

/** Each brick has its own callback and data. The last setting wins, and NULL removes it. A callback
 * without its flag, or of the wrong form for a brick's device, is refused. */
#define BFFT_ALL_BRICKS (-1)

/** The load callback of a brick on the CPU, or of #BFFT_ALL_BRICKS. */
BFFT_API bfft_status bfft_exec_set_load(bfft_exec *exec, int brick, bfft_load_fn load, void *user);
/** Likewise for stores. */
BFFT_API bfft_status bfft_exec_set_store(bfft_exec *exec, int brick, bfft_store_fn store,
                                         void *user);
/** For bricks on a GPU: the text of a function with the same signature, named bfft_load or
 * bfft_store, in the common subset of C and C++, with no includes. bfft_span, int64_t, bfft_real
 * and bfft_complex (members re and im) are predefined, and no device qualifier is needed. This call
 * compiles it into the kernel, or finds that in the cache. `user` is a device pointer. */
BFFT_API bfft_status bfft_exec_set_load_source(bfft_exec *exec, int brick, const char *source,
                                               void *user);
/** Likewise for stores. */
BFFT_API bfft_status bfft_exec_set_store_source(bfft_exec *exec, int brick, const char *source,
                                                void *user);

/** For bricks on a CUDA GPU: the same function, declared extern "C" __device__ and built by nvcc as
 * LTO-IR, alone or in a fatbin. The bytes are copied. */
BFFT_API bfft_status bfft_exec_set_load_ltoir(bfft_exec *exec, int brick, const void *ltoir,
                                              int64_t bytes, void *user);
/** Likewise for stores. */
BFFT_API bfft_status bfft_exec_set_store_ltoir(bfft_exec *exec, int brick, const void *ltoir,
                                               int64_t bytes, void *user);

/** Each brick of a round trip's multiplier needs stored values on its device, or a callback, which
 * replaces the library's use of them. With a coupled axis it needs the callback. A GPU's function
 * is named bfft_multiply. Stored values take BFFT_ALL_BRICKS only where a process has at most one.
 */
BFFT_API bfft_status bfft_exec_set_multiplier(bfft_exec *exec, int brick, const void *values);
/** The callback for a brick of the multiplier on the CPU. */
BFFT_API bfft_status bfft_exec_set_multiply(bfft_exec *exec, int brick, bfft_multiply_fn multiply,
                                            void *user);
/** The same on a GPU, as in bfft_exec_set_load_source(). */
BFFT_API bfft_status bfft_exec_set_multiply_source(bfft_exec *exec, int brick, const char *source,
                                                   void *user);
/** The same on a CUDA GPU, as in bfft_exec_set_load_ltoir(). */
BFFT_API bfft_status bfft_exec_set_multiply_ltoir(bfft_exec *exec, int brick, const void *ltoir,
                                                  int64_t bytes, void *user);

/** The imaginary parts of one brick of a planar side. */
BFFT_API bfft_status bfft_exec_set_imaginary(bfft_exec *exec, bfft_side side, int brick,
                                             void *parts);

/** Work is ordered on each device's stream: by default, and for NULL, the legacy default stream.
 * Execute may return early only if every local brick is on a GPU whose stream was set. A stream's
 * completion covers all accesses to that device's buffers, those of peers too. */
BFFT_API bfft_status bfft_exec_set_stream(bfft_exec *exec, bfft_device device, void *stream);
/** For plans with BFFT_USER_WORK. The buffer is aligned to 256 bytes. Under the option
 * "concurrent", executions that share `exec` take turns on it, and each other bfft_exec that is in
 * use at the same time needs its own. */
BFFT_API bfft_status bfft_exec_set_work_buffer(bfft_exec *exec, bfft_device device, void *buffer,
                                               int64_t bytes);

/** For a process with at most one brick on each side. In place, `out` equals `in`. `exec` may be
 * NULL. CPU pointers are aligned to the real type, GPU pointers to the element (in place, the
 * larger one). Buffers and callback data live until the work is complete. Ranks agree on argument
 * errors before any user data is written, unless the option "check" is "local". A device or
 * communication error may be local; after one, only destroy is valid. */
BFFT_API bfft_status bfft_execute(bfft_plan *plan, const void *in, void *out,
                                  const bfft_exec *exec);
/** The same, with a pointer for each local brick. */
BFFT_API bfft_status bfft_execute_bricks(bfft_plan *plan, int in_count, void *const *in,
                                         int out_count, void *const *out, const bfft_exec *exec);
/** Waits for this process's pending executions, and reports what failed after execute returned. */
BFFT_API bfft_status bfft_plan_wait(bfft_plan *plan);

/** @} */

/** @defgroup helpers Helpers
 * @{ */

/** Sets the strides of a brick whose box is set, for an array in C order that has `before[axis]`
 * more elements before the box and `after[axis]` after it. The array has *count elements, and the
 * brick's buffer starts at element *offset. Either of those may be NULL. */
BFFT_API bfft_status bfft_brick_set_halo(bfft_brick *brick, int ndim, const int64_t *before,
                                         const int64_t *after, int64_t *offset, int64_t *count);
/** The mode at an index of a DFT axis: 0, 1, ..., then the negative ones up to -1. With an even
 * extent, the middle one is negative. It is not for the halved axis, where the mode is the index.
 */
BFFT_API int64_t bfft_wavenumber(int64_t index, int64_t extent);
/** The least length from `length` on that is even, or 1, and has no prime factor above 7. It is 0
 * if that would pass the limit on lengths, or `length` is below 1. */
BFFT_API int64_t bfft_next_fast_length(int64_t length);

/** @} */

/** @defgroup inspection Looking inside a plan
 * The lists are local, and their texts belong to the plan.
 * @{ */

/** A phase is a run of nodes that do one job, such as an exchange. */
BFFT_API int bfft_plan_phase_count(const bfft_plan *plan);
/** `seconds` is the phase's time in the last execution if the option "timing" is "on", and
 * otherwise 0. In a concurrent plan, this and the trace are the calling thread's. */
BFFT_API bfft_status bfft_plan_get_phase(const bfft_plan *plan, int index, const char **name,
                                         double *seconds);

/** With the option "timing" at "trace", one entry for each node of the last execution, in the order
 * in which they began; otherwise none. Tracing adds no waits, so exchanges overlap as they always
 * do. Times are seconds on CLOCK_MONOTONIC. Of work on a GPU they cover only the launch. */
typedef struct bfft_node_times {
    int node;        /**< its number in bfft_plan_describe */
    int phase;       /**< its index for bfft_plan_get_phase */
    double begin;    /**< of the calling thread's work on it */
    double end;      /**< of the same */
    double complete; /**< when its messages were seen to be through; with none, `end` */
} bfft_node_times;

/** The entries of the last execution's trace. */
BFFT_API int bfft_plan_trace_count(const bfft_plan *plan);
/** One of those entries. */
BFFT_API bfft_status bfft_plan_get_trace(const bfft_plan *plan, int index, bfft_node_times *times);

/** One entry for each GPU kernel launch of an execution without callbacks. */
typedef struct bfft_kernel_info {
    const char *name;     /**< as profilers show it */
    int64_t threads;      /**< in a block */
    int64_t registers;    /**< of a thread */
    int64_t spill_bytes;  /**< of a thread: spills and arrays that did not stay in registers */
    int64_t shared_bytes; /**< of a block */
} bfft_kernel_info;

/** The GPU kernel launches of an execution. */
BFFT_API int bfft_plan_kernel_count(const bfft_plan *plan);
/** One of those launches. */
BFFT_API bfft_status bfft_plan_get_kernel(const bfft_plan *plan, int index, bfft_kernel_info *info);

/** What a launch asks of its GPU, counted from the kernel's schedule for aligned buffers. None of
 * it is measured, and none of it is a speed. */
typedef struct bfft_kernel_counts {
    int64_t blocks;          /**< of the launch */
    int64_t resident_blocks; /**< that fit on one multiprocessor at once */
    int64_t loaded_bytes;    /**< from global memory: the field, and tables as large as it */
    int64_t stored_bytes;    /**< to global memory */
    double load_sector_use;  /**< the share of the bytes in the touched sectors that is asked for */
    double store_sector_use; /**< likewise */
    double bank_conflicts;   /**< the cycles of shared memory, over those with no conflict */
} bfft_kernel_counts;

/** The counts of one of those launches. */
BFFT_API bfft_status bfft_plan_get_kernel_counts(const bfft_plan *plan, int index,
                                                 bfft_kernel_counts *counts);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
