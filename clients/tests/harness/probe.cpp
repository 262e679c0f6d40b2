#include "harness/probe.h"

#include "harness/elements.h"
#include "harness/handles.h"
#include "probe_text.h"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace
{

#include "harness/probe_data.inc"

constexpr int function_count = 4;

template <class bfft_real, int side, int function_number, class Values>
void callback(const bfft_span *span, Values *values, void *user)
{
#include "harness/probe_body.inc"
}

template <int side, class Values> auto host_function(bfft_precision precision, int number)
{
    using Function = void (*)(const bfft_span *, Values *, void *);
    static const Function functions[2][function_count] = {
        {callback<float, side, 0>, callback<float, side, 1>, callback<float, side, 2>,
         callback<float, side, 3>},
        {callback<double, side, 0>, callback<double, side, 1>, callback<double, side, 2>,
         callback<double, side, 3>}};
    return functions[precision][number];
}

std::string source(bfft_side side, int number)
{
    static const char *const heads[] = {
        "void bfft_load(const bfft_span *span, void *values, void *user)",
        "void bfft_store(const bfft_span *span, const void *values, void *user)",
        "void bfft_multiply(const bfft_span *span, void *values, void *user)"};
    return std::string(heads[side]) + "\n{\nconst int side = " + std::to_string(side) +
           ";\nconst int function_number = " + std::to_string(number) + ";\n" + probe_text + "}\n";
}

void refuse(int64_t fault, const char *what)
{
    if (fault != 0)
        throw std::runtime_error(std::string("the callback got ") + what);
}

} // namespace

Probe::Probe(const Problem &problem, bfft_side side, const bfft_brick &brick, Callbacks mode,
             void *buffer, int number)
    : side_(side), precision_(problem.precision), function_number_(number % function_count),
      count_(element_count(problem.held_box(side, brick), problem.ndim())),
      is_expected_(count_, !problem.has_ghosts(side)), data_(brick.device, sizeof(probe_data)),
      values_(brick.device, mode == Callbacks::mirrored || mode == Callbacks::stored
                                ? 0
                                : count_ * problem.reals(side) * problem.real_bytes()),
      visits_(brick.device, count_ * static_cast<int64_t>(sizeof(int)))
{
    if (problem.has_ghosts(side))
        for_each_held(problem, side, brick, nullptr,
                      [&](const Element &element) { is_expected_[element.ordinal] = true; });
    const bfft_brick held = problem.held_box(side, brick);
    probe_data data{};
    for (int axis = 0; axis < problem.ndim(); axis++) {
        data.lower[axis] = held.lower[axis];
        data.extent[axis] = held.upper[axis] - held.lower[axis];
        data.stride[axis] = brick.stride[axis];
    }
    data.ndim = problem.ndim();
    data.last_offset = reach(held, problem.ndim()) - 1 - 2 * reach_below(held, problem.ndim());
    data.reals = problem.reals(side);
    data.function_number = function_number_;
    data.mirrored = mode == Callbacks::mirrored ? 1 : 0;
    data.narrow = mode == Callbacks::narrow ? 1 : 0;
    if (mode == Callbacks::stored)
        data.stored_reals = problem.is_real(side) ? 1 : 2;
    const int coupled = problem.coupled_axis();
    data.entries = coupled < 0 ? 1 : problem.lengths[coupled];
    data.entries_in = coupled < 0 ? 1 : problem.extents(BFFT_INPUT)[coupled];
    data.entries_out = coupled < 0 ? 1 : problem.extents(BFFT_OUTPUT)[coupled];
    data.poison = NAN;
    data.buffer = buffer;
    data.values = values_.pointer();
    data.visits = static_cast<int *>(visits_.pointer());
    std::memcpy(data_.before(), &data, sizeof data);
    std::memset(visits_.before(), 0, count_ * sizeof(int));
}

Buffer &Probe::values()
{
    return values_;
}

void Probe::send(void *stream)
{
    for (Buffer *buffer : {&data_, &values_, &visits_})
        buffer->send(stream);
}

void Probe::install(bfft_exec *exec, int brick_index) const
{
    void *user = data_.pointer();
    if (data_.device().backend != BFFT_CPU) {
        const std::array setters = {bfft_exec_set_load_source, bfft_exec_set_store_source,
                                    bfft_exec_set_multiply_source};
        require(setters[side_](exec, brick_index, source(side_, function_number_).c_str(), user),
                "set a source callback");
    } else if (side_ == BFFT_INPUT) {
        const bfft_load_fn load = host_function<BFFT_INPUT, void>(precision_, function_number_);
        require(bfft_exec_set_load(exec, brick_index, load, user), "set_load");
    } else if (side_ == BFFT_MULTIPLIER) {
        require(bfft_exec_set_multiply(exec, brick_index, multiply_on_host().first, user),
                "set_multiply");
    } else {
        const bfft_store_fn store =
            host_function<BFFT_OUTPUT, const void>(precision_, function_number_);
        require(bfft_exec_set_store(exec, brick_index, store, user), "set_store");
    }
}

std::pair<bfft_multiply_fn, void *> Probe::multiply_on_host() const
{
    return {host_function<BFFT_MULTIPLIER, void>(precision_, function_number_), data_.pointer()};
}

void Probe::verify(void *stream)
{
    for (Buffer *buffer : {&data_, &values_, &visits_})
        buffer->fetch(stream);
    probe_data data{};
    std::memcpy(&data, data_.after(), sizeof data);
    refuse(data.wrong_function, "another brick's data");
    refuse(data.wrong_buffer, "a pointer that is not the brick's");
    refuse(data.wrong_axis, "an axis or a count out of range");
    refuse(data.wrong_index, "an index outside its brick");
    refuse(data.wrong_offset, "an offset or a stride that does not match the index");
    refuse(data.wrong_tag, "a buffer that had been changed");
    refuse(data.wrong_padding, "an entry past the input's extent that is not 0");
    const int *visits = reinterpret_cast<const int *>(visits_.after());
    for (int64_t ordinal = 0; ordinal < count_; ordinal++)
        if (visits[ordinal] != (is_expected_[ordinal] ? 1 : 0))
            throw std::runtime_error("the callback saw element " + std::to_string(ordinal) + " " +
                                     std::to_string(visits[ordinal]) + " times");
}
