// The plans of all ranks of a job, made in one process.
#ifndef BFFT_TESTS_JOB_H
#define BFFT_TESTS_JOB_H

#include "harness/problem.h"

extern "C" {
#include "plan/build.h"
}

#include <climits>
#include <functional>

// What the planner is told of the devices.
struct Machine {
    bfft_abilities cpu, gpu;
    bool direct;  // the GPUs of a rank can store into each other's memory
    bool pencils; // as tuning may choose
    bfft_passes passes;
};

Machine cpu_machine();
// The least that a device may offer, so that short lines already need factors of factors.
Machine smallest_machine();

// An execution has only two exchanges between ranks in flight. The planner counts on far less: a
// node need not wait for an exchange that so many of those have followed.
constexpr int exchanges_until_done = 64;

// Failures throw.
class Job
{
public:
    // It heeds the options chunks, memory, share_ranks and exchange=shared. Only the first
    // `planned` ranks get a graph.
    Job(const Problem &stated, int ranks, const Machine &machine = cpu_machine(),
        int planned = INT_MAX);
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;
    ~Job();

    using PassVisitor = std::function<void(int rank, const bfft_tree_node &)>;
    using TransferVisitor =
        std::function<void(const bfft_transfer &sent, const bfft_transfer &got)>;
    // Goes through the set-up nodes, or the others, promising no more than MPI does: a message ends
    // only once it has met its partner, and moves only when a node waits for it. walk.cpp
    void walk(bool setup, const PassVisitor &pass, const TransferVisitor &transfer) const;

    int rank_of(int place) const;
    const bfft_brick &brick_of(int rank, bfft_side side, int index) const;
    // The side and the brick behind one of the user's buffers.
    std::pair<bfft_side, int> owner_of(int rank, int buffer) const;
    bool is_between_ranks(const bfft_tree_node &node) const;
    // The most exchanges between ranks that any rank takes part in.
    int exchange_count() const;
    // What all ranks send to others in one execution.
    int64_t bytes_sent() const;
    // The most that any device has, in all arenas together.
    int64_t library_bytes() const;
    // The same, without what is freed once the plan is made.
    int64_t held_bytes() const;
    // The manual's bound on that.
    int64_t memory_bound() const;

    const Problem problem;
    std::vector<bfft_graph> graphs; // by rank

private:
    void gather(int ranks, const Machine &machine);
    bfft_status complete();
    int place_of(int rank, bfft_device device, const Machine &machine);

    bfft_pool pool_{};
    bfft_problem whole_{};
    bfft_request request_{};
    std::vector<bfft_place> places_;
    std::vector<bfft_abilities> abilities_;
    std::vector<int> entries_;
    std::array<std::vector<bfft_placed_brick>, 2> bricks_;
    std::array<std::vector<bfft_list>, 2> lists_; // they point into `problem`
};

// The rules of the design, which need no data. graph_rules.cpp
void verify_structure(const Job &job);
// Runs the graphs with the CPU's kernels, against the reference. interpreter.cpp
void verify_values(const Job &job);

#endif
