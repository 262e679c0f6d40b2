// Runs all ranks' graphs in host memory, so that values can be checked for more ranks, and for
// other devices' limits, than the machine has.
#include "harness/elements.h"
#include "harness/handles.h"
#include "harness/probe.h"
#include "harness/reference.h"
#include "internal/job.h"

extern "C" {
#include "kernels/cpu/cpu.h"
}

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <stdexcept>

namespace
{

struct alignas(BFFT_REGION_ALIGNMENT) Block {
    unsigned char bytes[BFFT_REGION_ALIGNMENT];
};

class Interpreter
{
public:
    explicit Interpreter(const Job &job) : job_(job), problem_(job.problem)
    {
        for (size_t rank = 0; rank < job.graphs.size(); rank++)
            allocate(static_cast<int>(rank));
        job.walk(
            false, [](int /*rank*/, const bfft_tree_node & /*node*/) {},
            [&](const bfft_transfer &sent, const bfft_transfer &got) { map_peer(sent, got); });
    }

    // Returns the relative L2 error.
    long double run()
    {
        for_each_value(BFFT_INPUT,
                       [&](void *buffer, int64_t at, const HeldElement &element, int part) {
                           const bfft_format format = problem_.format(BFFT_INPUT);
                           write_real(buffer, at, problem_.precision,
                                      input_value(element.key, part, format), format);
                       });
        for_each_value(
            BFFT_MULTIPLIER, [&](void *buffer, int64_t at, const HeldElement &element, int part) {
                write_real(buffer, at, problem_.precision,
                           multiplier_value(element.position, part, problem_.multiplier));
            });
        for (const bool setup : {true, false})
            job_.walk(
                setup, [&](int rank, const bfft_tree_node &node) { run_pass(rank, node); },
                [&](const bfft_transfer &sent, const bfft_transfer &got) { move(sent, got); });
        for (const auto &entry : probes_)
            entry.second->verify(nullptr);
        return output_error();
    }

private:
    // Ghosts and replicas count as often as they occur.
    long double output_error() const
    {
        Tiling inputs;
        for (int rank = 0; rank < static_cast<int>(job_.graphs.size()); rank++)
            for (int i = 0; i < job_.graphs[rank].operands[BFFT_INPUT].brick_count; i++)
                inputs.push_back({rank, job_.brick_of(rank, BFFT_INPUT, i)});
        const std::shared_ptr<const Reference> reference = reference_for(problem_, inputs);
        const long double scale = problem_.total_scale();
        long double total = 0;
        int64_t elements = 0;
        for_each_value(BFFT_OUTPUT, [&](void *buffer, int64_t at, const HeldElement &element,
                                        int part) {
            const Exact expected = reference->output[element.position];
            const long double error =
                read_real(buffer, at, problem_.precision, problem_.format(BFFT_OUTPUT)) / scale -
                (part == 0 ? expected.real() : expected.imag());
            total += error * error;
            elements += part == 0 ? 1 : 0;
        });
        return total == 0 ? 0 : std::sqrt(total / elements * reference->count / reference->energy);
    }

    // All its bits are set, which is NaN.
    unsigned char *new_memory(int64_t bytes)
    {
        std::vector<Block> &blocks = memory_.emplace_back(bytes / sizeof(Block) + 1);
        std::memset(blocks.data(), 0xff, blocks.size() * sizeof(Block));
        return reinterpret_cast<unsigned char *>(blocks.data());
    }

    void *user_memory(int rank, int buffer)
    {
        const bfft_graph &graph = job_.graphs[rank];
        const auto [side, index] = job_.owner_of(rank, buffer);
        const bool in_place = (problem_.flags & BFFT_IN_PLACE) != 0 && side != BFFT_MULTIPLIER;
        if (in_place && side == BFFT_OUTPUT && !graph.buffers[buffer].imaginary)
            return pointers_[rank][index];
        if (in_place && side == BFFT_OUTPUT && problem_.is_planar(BFFT_INPUT))
            return pointers_[rank][graph.operands[BFFT_INPUT].first_imaginary + index];
        const bfft_side other = in_place ? both_sides[1 - side] : side;
        const Room room = problem_.room(side, job_.brick_of(rank, side, index)) |
                          problem_.room(other, job_.brick_of(rank, other, index));
        return new_memory(room.below + room.above) + room.below;
    }

    void allocate(int rank)
    {
        const bfft_graph &graph = job_.graphs[rank];
        std::vector<unsigned char *> arenas;
        for (int place = 0; place < graph.place_count; place++)
            for (const int64_t bytes : graph.arenas[place].bytes)
                arenas.push_back(new_memory(bytes));
        std::vector<void *> &pointers = pointers_.emplace_back();
        for (int i = 0; i < graph.buffer_count; i++) {
            const bfft_buffer &buffer = graph.buffers[i];
            if (buffer.kind < BFFT_ARENA_COUNT)
                pointers.push_back(
                    arenas[(buffer.place - graph.first_place) * BFFT_ARENA_COUNT + buffer.kind] +
                    buffer.offset);
            else if (buffer.kind == BFFT_BUFFER_PEER)
                pointers.push_back(nullptr);
            else
                pointers.push_back(user_memory(rank, i));
        }
        for (int i = 0; i < graph.fill_count; i++)
            fill_chirp(graph.fills[i], pointers[graph.fills[i].buffer]);
        for (const bfft_upload *table = graph.uploads; table < graph.uploads + graph.upload_count;
             table++)
            std::memcpy(pointers[table->buffer], table->bytes, graph.buffers[table->buffer].bytes);
        if (problem_.coupled_axis() >= 0)
            add_probes(rank);
    }

    // A meeting needs a callback, which runs on the CPU whatever the brick's device.
    void add_probes(int rank)
    {
        const bfft_graph &graph = job_.graphs[rank];
        for (int i = 0; i < graph.operands[BFFT_MULTIPLIER].brick_count; i++) {
            bfft_brick brick = job_.brick_of(rank, BFFT_MULTIPLIER, i);
            brick.device = {BFFT_CPU, 0};
            void *stored = pointers_[rank][bfft_graph_brick_buffer(&graph, BFFT_MULTIPLIER, i)];
            auto probe = std::make_unique<Probe>(problem_, BFFT_MULTIPLIER, brick,
                                                 Callbacks::stored, stored, i);
            probe->send(nullptr);
            probes_[{rank, i}] = std::move(probe);
        }
    }

    // The signal that follows a store into another rank tells where the blocks lie.
    void map_peer(const bfft_transfer &sent, const bfft_transfer &got)
    {
        if (&sent != &got && sent.to_buffer >= 0)
            pointers_[job_.rank_of(sent.from_place)][sent.to_buffer] =
                static_cast<char *>(pointers_[job_.rank_of(got.to_place)].at(got.to_buffer)) +
                got.to_offset;
    }

    void fill_chirp(const bfft_chirp_fill &fill, void *table) const
    {
        const Shape extents(fill.extent, fill.extent + fill.ndim);
        for (int64_t i = 0; i < product(extents); i++) {
            int64_t x = fill.origin;
            for (int64_t d = fill.ndim - 1, rest = i; d >= 0; rest /= extents[d--])
                x += fill.weight[d] * (rest % extents[d]);
            const long double angle =
                std::acos(-1.0L) * ((fill.linear ? x : x * x) % (2 * fill.length)) / fill.length;
            const Exact value = std::polar(1.0L, fill.conjugate ? angle : -angle);
            write_real(table, 2 * i, problem_.precision, static_cast<double>(value.real()));
            write_real(table, 2 * i + 1, problem_.precision, static_cast<double>(value.imag()));
        }
    }

    template <class Visit> void for_each_value(bfft_side side, const Visit &visit) const
    {
        const int reals = problem_.is_real(side) ? 1 : 2;
        for (int rank = 0; rank < static_cast<int>(job_.graphs.size()); rank++)
            for (int i = 0; i < job_.graphs[rank].operands[side].brick_count; i++) {
                const bfft_graph &graph = job_.graphs[rank];
                void *buffer = pointers_[rank][bfft_graph_brick_buffer(&graph, side, i)];
                for_each_held(
                    problem_, side, job_.brick_of(rank, side, i), problem_.list_of(side, rank, i),
                    [&](const HeldElement &element) {
                        for (int part = 0; part < reals; part++) {
                            if (!problem_.is_planar(side))
                                visit(buffer, element.offset * reals + part, element, part);
                            else
                                visit(
                                    part == 0
                                        ? buffer
                                        : pointers_[rank][graph.operands[side].first_imaginary + i],
                                    element.offset, element, part);
                        }
                    });
            }
    }

    void run_pass(int rank, const bfft_tree_node &node)
    {
        bfft_cpu_pass *prepared = nullptr;
        require(bfft_cpu_pass_create(&prepared, &node.pass, nullptr, bfft_cpu_best_isa(), 1),
                "cpu_pass_create");
        scratch_.resize(bfft_cpu_pass_scratch_bytes(prepared) / sizeof(Block) + 1);
        bfft_cpu_callbacks callbacks{};
        const bfft_brick_use middle = node.uses[BFFT_MULTIPLIER];
        if (middle.present && problem_.coupled_axis() >= 0) {
            const auto [multiply, user] = probes_.at({rank, middle.brick})->multiply_on_host();
            callbacks.views[BFFT_MULTIPLIER] = {multiply, nullptr, user};
        }
        bfft_cpu_pass_run(prepared, pointers_[rank].data(), &callbacks, scratch_.data());
        bfft_cpu_pass_destroy(prepared);
    }

    void move(const bfft_transfer &sent, const bfft_transfer &got) const
    {
        if (sent.bytes == 0)
            return;
        const auto *from =
            static_cast<char *>(pointers_[job_.rank_of(sent.from_place)].at(sent.from_buffer));
        auto *to = static_cast<char *>(pointers_[job_.rank_of(got.to_place)].at(got.to_buffer));
        std::memcpy(to + got.to_offset, from + sent.from_offset, sent.bytes);
    }

    const Job &job_;
    const Problem &problem_;
    std::vector<std::vector<Block>> memory_;
    std::vector<Block> scratch_;
    std::vector<std::vector<void *>> pointers_;                    // by rank and buffer
    std::map<std::pair<int, int>, std::unique_ptr<Probe>> probes_; // by rank and brick
};

} // namespace

void verify_values(const Job &job)
{
    const long double error = Interpreter(job).run();
    if (error <= job.problem.tolerance())
        return;
    std::ostringstream text;
    text << "the relative L2 error is " << error;
    throw std::runtime_error(text.str());
}
