#include "harness/execution.h"

#include "harness/driver.h"
#include "harness/elements.h"
#include "harness/settings.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>
#include <stdexcept>

namespace
{

// No element may be further off than this many times the bound on the mean error.
constexpr double outlier_factor = 8;

uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool has_function(Callbacks mode)
{
    return mode != Callbacks::none && mode != Callbacks::flag_only;
}

bool keeps_values_apart(Callbacks mode)
{
    return mode == Callbacks::detached || mode == Callbacks::narrow;
}

Callbacks mode_of_brick(const Problem &problem, bfft_side side, size_t turn)
{
    static const Callbacks modes[] = {Callbacks::mirrored, Callbacks::detached,
                                      Callbacks::flag_only, Callbacks::narrow};
    Callbacks mode =
        problem.callbacks(side) == Callbacks::assorted ? modes[turn % 4] : problem.callbacks(side);
    if (mode == Callbacks::narrow && (problem.flags & BFFT_IN_PLACE) != 0 &&
        side != BFFT_MULTIPLIER)
        mode = Callbacks::mirrored;
    if (side == BFFT_MULTIPLIER && problem.coupled_axis() >= 0 && mode == Callbacks::flag_only)
        mode = Callbacks::stored;
    // Only then has the buffer room for a callback's values.
    const bool native = side != BFFT_MULTIPLIER && problem.format(side) == BFFT_FORMAT_NATIVE &&
                        !problem.is_planar(side);
    return mode == Callbacks::mirrored && !native ? Callbacks::detached : mode;
}

[[noreturn]] void report_element(const HeldElement &element, const Shape &field, Exact got,
                                 Exact expected)
{
    std::ostringstream text;
    text.precision(17);
    if (element.is_ghost)
        text << "the ghost at offset " << element.offset << " of ";
    text << "element (" << join(index_at(element.position, field), ",") << ") is " << got
         << ", not " << expected;
    throw std::runtime_error(text.str());
}

std::string brick_name(bfft_side side, size_t index)
{
    static const char *const names[] = {"input", "output", "multiplier"};
    return std::string(names[side]) + " brick " + std::to_string(index);
}

} // namespace

Execution::Execution(const Problem &problem, const Plan &plan, int rank, int number)
    : problem_(problem), plan_(plan), number_(number),
      factor_(std::ldexp(number % 2 == 0 ? 1 : -1, number % 5))
{
    for (const bfft_side side : all_sides)
        add_slots(side, rank);
    for (const bfft_side side : all_sides)
        for (size_t index = 0; index < slots_[side].size(); index++) {
            allocate(side, index);
            Slot &slot = slots_[side][index];
            if (has_function(slot.mode))
                slot.probe =
                    std::make_unique<Probe>(problem, side, slot.brick, slot.mode,
                                            pointers(side)[index], static_cast<int>(index) + rank);
        }
    for (const bfft_side side : {BFFT_INPUT, BFFT_MULTIPLIER})
        for (Slot &slot : slots_[side])
            fill(side, slot);
    if (!problem.devices.empty())
        for (const bfft_device device : problem.devices[rank])
            add_device(device);
    add_device({BFFT_CPU, 0});
}

Execution::~Execution()
{
    for (const auto &[gpu, stream] : streams_)
        driver().destroy_stream(gpu, stream);
}

void Execution::add_slots(bfft_side side, int rank)
{
    for (const bfft_brick &brick : local_bricks(plan_, side)) {
        const size_t turn = slots_[side].size() + rank + side;
        const bfft_brick held = problem_.held_box(side, brick);
        slots_[side].push_back({brick,
                                problem_.list_of(side, rank, slots_[side].size()),
                                reach(held, problem_.ndim()),
                                reach_below(held, problem_.ndim()),
                                mode_of_brick(problem_, side, turn),
                                {},
                                {},
                                {}});
        add_device(brick.device);
    }
}

void Execution::allocate(bfft_side side, size_t index)
{
    Slot &slot = slots_[side][index];
    const bool in_place = (problem_.flags & BFFT_IN_PLACE) != 0 && side != BFFT_MULTIPLIER;
    const bfft_side other = in_place ? both_sides[1 - side] : side;
    const Slot &partner = slots_[other].at(index);
    int64_t bytes = 0;
    require(bfft_plan_get_buffer_bytes(plan_.get(), side, static_cast<int>(index), &bytes),
            "get_buffer_bytes");
    if (bytes == 0 || (slot.mode == Callbacks::detached && partner.mode == Callbacks::detached))
        return;
    const auto alignment = [&](bfft_side of) {
        const bool parts = slot.brick.device.backend == BFFT_CPU && !problem_.is_real(of) &&
                           !problem_.is_planar(of);
        return problem_.element_bytes(of) / (parts ? 2 : 1);
    };
    int64_t unit = std::max(alignment(side), alignment(other));
    int64_t below = (problem_.room(side, slot.brick) | problem_.room(other, partner.brick)).below;
    if (slot.mode == Callbacks::narrow) {
        unit = sizeof(int16_t);
        below = slot.below * unit;
        bytes = slot.reach * unit;
    }
    const auto make = [&](int turn) {
        return std::make_shared<Buffer>(slot.brick.device, bytes, static_cast<Placement>(turn % 3),
                                        unit, below);
    };
    slot.buffer = partner.buffer ? partner.buffer : make(number_);
    if (problem_.is_planar(side) && !has_function(slot.mode))
        slot.imaginary = partner.imaginary && number_ != 1 ? partner.imaginary : make(2 * number_);
}

void Execution::add_device(bfft_device device)
{
    if (std::find(devices_.begin(), devices_.end(), device) != devices_.end())
        return;
    devices_.push_back(device);
    int64_t bytes = 0;
    // The plan may not know a device that holds no brick.
    if (bfft_plan_get_work_bytes(plan_.get(), device, &bytes) != BFFT_OK)
        return;
    if (problem_.streams && device.backend != BFFT_CPU)
        streams_[device.index] = driver().create_stream(device.index);
    if ((problem_.flags & BFFT_USER_WORK) != 0 && bytes > 0)
        work_.emplace_back(std::make_unique<Buffer>(device, bytes), bytes);
}

void *Execution::stream_of(bfft_device device) const
{
    const auto found = streams_.find(device.index);
    return device.backend == BFFT_CPU || found == streams_.end() ? nullptr : found->second;
}

int64_t Execution::offset_of(const Slot &slot, const Element &element)
{
    return slot.mode == Callbacks::mirrored ? slot.reach - 1 - 2 * slot.below - element.offset
                                            : element.offset;
}

Execution::Place Execution::place_of(bfft_side side, Slot &slot, const Element &element,
                                     int part) const
{
    if (keeps_values_apart(slot.mode))
        return {slot.probe->values(), element.ordinal * problem_.reals(side) + part,
                BFFT_FORMAT_NATIVE};
    const int64_t offset = offset_of(slot, element);
    if (slot.imaginary)
        return {part == 0 ? *slot.buffer : *slot.imaginary, offset, problem_.format(side)};
    return {*slot.buffer, problem_.is_real(side) ? offset : 2 * offset + part,
            problem_.format(side)};
}

void Execution::fill(bfft_side side, Slot &slot) const
{
    const int reals = keeps_values_apart(slot.mode) ? problem_.reals(side)
                      : problem_.is_real(side)      ? 1
                                                    : 2;
    for_each_held(problem_, side, slot.brick, slot.list, [&](const HeldElement &element) {
        for (int part = 0; part < reals; part++) {
            const Place place = place_of(side, slot, element, part);
            const double value =
                side == BFFT_INPUT ? factor_ * input_value(element.key, part, problem_.format(side))
                                   : multiplier_value(element.position, part, problem_.multiplier);
            write_real(place.buffer.before(), place.at, problem_.precision, value, place.format);
        }
        if (slot.mode == Callbacks::narrow)
            reinterpret_cast<int16_t *>(slot.buffer->before())[element.offset] =
                static_cast<int16_t>(element.offset & 32767);
    });
}

std::vector<Buffer *> Execution::buffers() const
{
    std::vector<Buffer *> all;
    for (const std::vector<Slot> &slots : slots_)
        for (const Slot &slot : slots)
            for (Buffer *buffer : {slot.buffer.get(), slot.imaginary.get()})
                if (buffer != nullptr && std::find(all.begin(), all.end(), buffer) == all.end())
                    all.push_back(buffer);
    for (const auto &work : work_)
        all.push_back(work.first.get());
    return all;
}

Exec Execution::prepare()
{
    for (Buffer *buffer : buffers())
        buffer->send(stream_of(buffer->device()));
    const bool given_up = (problem_.flags & (BFFT_IN_PLACE | BFFT_DESTROY_INPUT)) != 0;
    for (const bfft_side side : {BFFT_INPUT, BFFT_MULTIPLIER})
        for (const Slot &slot : slots_[side])
            for (Buffer *buffer : {slot.buffer.get(), slot.imaginary.get()})
                if (buffer != nullptr && (side == BFFT_MULTIPLIER || !given_up))
                    buffer->make_read_only();
    const unsigned needing_exec = BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS | BFFT_USER_WORK;
    if ((problem_.all_flags() & needing_exec) == 0 && streams_.empty() && number_ % 2 == 0 &&
        slots_[BFFT_MULTIPLIER].empty() && !problem_.is_planar(BFFT_INPUT) &&
        !problem_.is_planar(BFFT_OUTPUT))
        return nullptr;

    Exec exec = make_exec(plan_);
    for (const bfft_side side : all_sides) {
        int index = 0;
        for (const Slot &slot : slots_[side]) {
            if (slot.probe) {
                slot.probe->send(stream_of(slot.brick.device));
                slot.probe->install(exec.get(), index);
            }
            if (slot.imaginary)
                require(bfft_exec_set_imaginary(exec.get(), side, index, slot.imaginary->pointer()),
                        "set_imaginary");
            if (side == BFFT_MULTIPLIER && slot.buffer)
                require(bfft_exec_set_multiplier(exec.get(), index, slot.buffer->pointer()),
                        "set_multiplier");
            index++;
        }
    }
    for (const auto &[gpu, stream] : streams_)
        require(bfft_exec_set_stream(exec.get(), {settings().backend, gpu}, stream), "set_stream");
    for (const auto &[buffer, bytes] : work_)
        require(bfft_exec_set_work_buffer(exec.get(), buffer->device(), buffer->pointer(), bytes),
                "set_work_buffer");
    return exec;
}

std::vector<void *> Execution::pointers(bfft_side side) const
{
    std::vector<void *> result;
    for (const Slot &slot : slots_[side])
        result.push_back(slot.buffer ? slot.buffer->pointer() : nullptr);
    return result;
}

bfft_status Execution::execute(const bfft_exec *exec) const
{
    const std::vector<void *> in = pointers(BFFT_INPUT);
    const std::vector<void *> out = pointers(BFFT_OUTPUT);
    if (in.size() <= 1 && out.size() <= 1 && number_ % 2 == 0)
        return bfft_execute(plan_.get(), in.empty() ? nullptr : in[0],
                            out.empty() ? nullptr : out[0], exec);
    return bfft_execute_bricks(plan_.get(), static_cast<int>(in.size()), in.data(),
                               static_cast<int>(out.size()), out.data(), exec);
}

void Execution::fetch()
{
    for (Buffer *buffer : buffers())
        buffer->fetch(stream_of(buffer->device()));
}

double Execution::compare(Slot &slot, const Reference &reference)
{
    const Shape field = problem_.extents(BFFT_OUTPUT);
    const int reals = problem_.reals(BFFT_OUTPUT);
    const long double scale = factor_ * problem_.total_scale();
    const long double energy = reference.energy * scale * scale;
    const long double limit = std::pow(outlier_factor * problem_.tolerance(), 2) * energy /
                              std::max<int64_t>(reference.count, 1);
    long double total = 0;
    for_each_held(problem_, BFFT_OUTPUT, slot.brick, slot.list, [&](const HeldElement &element) {
        const auto read = [&](int part) {
            const Place place = place_of(BFFT_OUTPUT, slot, element, part);
            const double value =
                read_real(place.buffer.after(), place.at, problem_.precision, place.format);
            digest_ += scramble(bits_of(value / factor_ + 0.0) + element.position);
            return value;
        };
        const Exact got(read(0), reals == 2 ? read(1) : 0);
        const Exact expected = reference.output[element.position] * scale;
        const Exact error = got - expected;
        const long double square = error.real() * error.real() + error.imag() * error.imag();
        if (std::isnan(square) || square > limit)
            report_element(element, field, got, expected);
        total += element.is_ghost ? 0 : square;
    });
    return total == 0 ? 0 : static_cast<double>(total / energy);
}

// Outputs may change, and so may inputs that are given up, unless a callback stands for them.
void Execution::excuse(bfft_side side, Slot &slot) const
{
    const bool given_up = (problem_.flags & (BFFT_IN_PLACE | BFFT_DESTROY_INPUT)) != 0;
    if (slot.mode == Callbacks::detached || side == BFFT_MULTIPLIER ||
        (side == BFFT_INPUT && (!given_up || has_function(slot.mode))))
        return;
    const int64_t bytes = slot.mode == Callbacks::narrow ? 2 : problem_.element_bytes(side);
    const int64_t count = element_count(slot.brick, problem_.ndim());
    for (Buffer *buffer : {slot.buffer.get(), slot.imaginary.get()}) {
        if (buffer == nullptr)
            continue;
        if (count == slot.reach && !problem_.has_ghosts(side))
            buffer->excuse(-slot.below * bytes, count * bytes);
        else
            for_each_held(problem_, side, slot.brick, slot.list, [&](const Element &element) {
                buffer->excuse(offset_of(slot, element) * bytes, bytes);
            });
    }
}

void Execution::refuse_stray_writes() const
{
    for (const bfft_side side : all_sides)
        for (size_t index = 0; index < slots_[side].size(); index++) {
            const Slot &slot = slots_[side][index];
            for (const Buffer *buffer : {slot.buffer.get(), slot.imaginary.get()})
                if (const auto offset = buffer != nullptr ? buffer->stray_write() : std::nullopt)
                    throw std::runtime_error("byte " + std::to_string(*offset) + " of " +
                                             brick_name(side, index) + " must not be written");
        }
    for (const auto &[buffer, bytes] : work_) {
        buffer->excuse(0, bytes);
        if (buffer->stray_write())
            throw std::runtime_error("bytes outside a work buffer were written");
    }
}

double Execution::verify(const Reference &reference)
{
    fetch();
    double error = 0;
    for (const bfft_side side : all_sides)
        for (size_t index = 0; index < slots_[side].size(); index++) {
            Slot &slot = slots_[side][index];
            try {
                if (slot.probe)
                    slot.probe->verify(stream_of(slot.brick.device));
                const double share = side == BFFT_OUTPUT ? compare(slot, reference) : 0;
                error = problem_.is_replicated() ? std::max(error, share) : error + share;
            } catch (const std::runtime_error &fault) {
                throw std::runtime_error(brick_name(side, index) + ": " + fault.what());
            }
            excuse(side, slot);
        }
    refuse_stray_writes();
    return error;
}

uint64_t Execution::digest() const
{
    return digest_;
}

void Execution::verify_untouched()
{
    fetch();
    refuse_stray_writes();
}
