// One execution of a plan on this rank: its buffers, callbacks and streams, and their checking.
#ifndef BFFT_TESTS_EXECUTION_H
#define BFFT_TESTS_EXECUTION_H

#include "harness/handles.h"
#include "harness/probe.h"
#include "harness/reference.h"

#include <map>

// Failed checks throw.
class Execution
{
public:
    // The number picks the data and the placement of the buffers.
    Execution(const Problem &problem, const Plan &plan, int rank, int number);
    Execution(const Execution &) = delete;
    Execution &operator=(const Execution &) = delete;
    ~Execution();

    // Puts the data on the devices, and returns the callbacks, streams and work buffers, if any.
    Exec prepare();
    std::vector<void *> pointers(bfft_side side) const;
    bfft_status execute(const bfft_exec *exec) const;
    // Checks each element, every other byte and the callbacks. Returns this rank's share of the
    // squared relative L2 error; of a replicated output, that of the worst copy.
    double verify(const Reference &reference);
    // Of the bits of this rank's output, as `verify` found them, over the input's factor.
    uint64_t digest() const;
    // For an execution that was refused.
    void verify_untouched();

private:
    struct Slot {
        bfft_brick brick{};
        const Shape *list = nullptr;
        int64_t reach = 0, below = 0;
        Callbacks mode = Callbacks::none;
        std::shared_ptr<Buffer> buffer;    // NULL where the library gets NULL
        std::shared_ptr<Buffer> imaginary; // of a planar side, unless there is a callback
        std::unique_ptr<Probe> probe;
    };

    // Where one real of an element is kept.
    struct Place {
        Buffer &buffer;
        int64_t at;
        bfft_format format;
    };

    void add_slots(bfft_side side, int rank);
    void allocate(bfft_side side, size_t index);
    void add_device(bfft_device device);
    void *stream_of(bfft_device device) const;
    static int64_t offset_of(const Slot &slot, const Element &element);
    Place place_of(bfft_side side, Slot &slot, const Element &element, int part) const;
    void fill(bfft_side side, Slot &slot) const;
    std::vector<Buffer *> buffers() const;
    void fetch();
    double compare(Slot &slot, const Reference &reference);
    void excuse(bfft_side side, Slot &slot) const;
    void refuse_stray_writes() const;

    const Problem &problem_;
    const Plan &plan_;
    int number_;
    double factor_; // of the input: a power of two, so that one reference serves all
    uint64_t digest_ = 0;
    std::array<std::vector<Slot>, 3> slots_;
    std::vector<bfft_device> devices_;
    std::map<int, void *> streams_; // by GPU
    std::vector<std::pair<std::unique_ptr<Buffer>, int64_t>> work_;
};

#endif
