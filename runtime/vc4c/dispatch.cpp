#include "runtime/vc4c/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace qpulab::runtime::vc4c {
namespace {

using emulator::Address;
using isa::Extent;
using Passing = isa::Vc4cLaunch::Passing;
using Words = std::vector<std::uint32_t>;

/// Bits of Vc4cLaunch::implicit_uniforms. Those from here on follow the arguments.
constexpr unsigned own_address_bit = 13;
constexpr std::uint32_t group_loop_bits = 7U << 14;
/// Every work-item of a kernel that does not loop over its groups needs uniforms of its own.
constexpr std::uint64_t max_separate_work_items = 1U << 20;

const isa::Vc4cLaunch& launch_of(const isa::Kernel& kernel) { return *kernel.variants.front().vc4c; }
bool loops_over_groups(const isa::Kernel& kernel) {
    return (launch_of(kernel).implicit_uniforms & group_loop_bits) != 0;
}

Extent local_size(const isa::Kernel& kernel, const Range& range, std::uint32_t qpus) {
    if (range.local) return *range.local;
    if (kernel.required_local_size) return *kernel.required_local_size;
    std::uint32_t width = std::max(qpus, 1U);
    while (range.global[0] % width != 0) --width;
    return {width, 1, 1};
}

Extent position_of(std::uint32_t number, const Extent& size) {
    return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

std::uint32_t packed(const Extent& extent) { return extent[0] | extent[1] << 8 | extent[2] << 16; }

/// A word for each component, extended to 32 bits; two for one of 64 bits.
void append_value(Words& words, const isa::DataType& type, const Bytes& bytes) {
    for (const Component& component : components_of(type)) {
        const std::uint32_t size = size_of(component.type);
        std::uint64_t bits = 0;
        std::memcpy(&bits, &bytes.at(component.offset), size);
        if (size < 4 && is_signed(component.type) && !is_float(component.type) && bits >> (size * 8 - 1) != 0) {
            bits |= ~std::uint64_t{0} << size * 8;
        }
        words.push_back(static_cast<std::uint32_t>(bits));
        if (size == 8) words.push_back(static_cast<std::uint32_t>(bits >> 32));
    }
}

class Loader {
public:
    Loader(emulator::Memory& memory, const isa::Kernel& kernel, const Plan& plan)
        : memory_(memory), kernel_(kernel), plan_(plan) {}

    Dispatch load(std::span<const Argument> arguments) {
        const isa::Variant& variant = kernel_.variants.front();
        // VC4CL leaves this much room after the segment.
        data_ = region("the module's data", variant.constants.size() + max_qpus * launch_of(kernel_).stack_bytes,
                       variant.constants);
        for (std::size_t index = 0; index < arguments.size(); ++index) append_argument(index, arguments[index]);

        const auto groups = static_cast<std::uint32_t>(loops_over_groups(kernel_) ? 1 : volume(plan_.tile_count));
        const std::vector<Words> streams(groups * plan_.team_size, uniforms(0, 0));
        Dispatch dispatch = load_code(memory_, variant.code, streams);
        // A stream may hold its own address, so they are filled in once they have their places.
        for (std::uint32_t program = 0; program < streams.size(); ++program) {
            const Words words = uniforms(program, dispatch.uniforms[program]);
            memory_.write(dispatch.uniforms[program], std::as_bytes(std::span(words)));
        }
        dispatch.plan = plan_;
        dispatch.programs_per_round = plan_.team_size;
        dispatch.regions.insert(dispatch.regions.end(), regions_.begin(), regions_.end());
        return dispatch;
    }

private:
    Address region(const std::string& name, std::size_t size, const Bytes& contents = {}) {
        const Address address = regions_.emplace_back(set_aside(memory_, name, std::max<std::size_t>(size, 4)));
        memory_.write(address, std::as_bytes(std::span(contents)));
        return address;
    }

    void append_argument(std::size_t index, const Argument& argument) {
        const isa::Parameter& parameter = kernel_.parameters.at(index);
        const Passing passing = launch_of(kernel_).parameters.at(index);
        if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
            arguments_.push_back(buffer->address);
        } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
            arguments_.push_back(passing == Passing::in_vpm ? 0 : region(parameter.name, local->size));
        } else if (const auto& bytes = std::get<Bytes>(argument); passing == Passing::copy_in_memory) {
            arguments_.push_back(region(parameter.name, bytes.size(), bytes));
        } else {
            append_value(arguments_, parameter.type, bytes);
        }
    }

    [[nodiscard]] Words uniforms(std::uint32_t program, Address own_address) const {
        const Range& range = plan_.range;
        const Extent& groups = plan_.tile_count;
        const Extent group = position_of(program / plan_.team_size, groups);
        const std::array<std::uint32_t, isa::Vc4cLaunch::implicit_uniform_count> implicit{
            range.dimensions,
            packed(*range.local),
            packed(position_of(program % plan_.team_size, *range.local)),
            groups[0],
            groups[1],
            groups[2],
            group[0],
            group[1],
            group[2],
            range.offset[0],
            range.offset[1],
            range.offset[2],
            data_,
            own_address,
            groups[0],
            groups[1],
            groups[2]};
        Words words;
        for (unsigned bit = 0; bit < implicit.size(); ++bit) {
            if (bit == own_address_bit) words.insert(words.end(), arguments_.begin(), arguments_.end());
            if ((launch_of(kernel_).implicit_uniforms >> bit & 1) != 0) words.push_back(implicit[bit]);
        }
        return words;
    }

    emulator::Memory& memory_;
    const isa::Kernel& kernel_;
    const Plan& plan_;
    Address data_ = 0;
    Words arguments_;
    std::vector<Address> regions_;
};

}  // namespace

std::optional<std::string> launch_fault(const isa::Kernel& kernel, const Range& range, std::uint32_t qpus) {
    if (auto fault = range_fault(range)) return fault;
    const Extent local = local_size(kernel, range, qpus);
    if (local != kernel.required_local_size.value_or(local)) {
        return fmt::format("the kernel requires groups of {}", format_extent(*kernel.required_local_size, 3));
    }
    if (volume(local) > qpus) {
        return fmt::format("VC4C runs one work-item on each of {} QPUs, so a group cannot have {}", qpus,
                           volume(local));
    }
    for (std::size_t axis = 0; axis < local.size(); ++axis) {
        if (range.global[axis] % local[axis] == 0) continue;
        return fmt::format("groups of {} do not divide a range of {}", format_extent(local, 3),
                           format_extent(range.global, 3));
    }
    if (!loops_over_groups(kernel) && volume(range.global) > max_separate_work_items) {
        return fmt::format(
            "a kernel that VC4C compiled without its loop over work-groups can have at most {} work-items",
            max_separate_work_items);
    }
    return std::nullopt;
}

Dispatch load_kernel(emulator::Memory& memory, const isa::Kernel& kernel, const Range& range,
                     std::span<const Argument> arguments, std::uint32_t qpus) {
    if (const auto fault = vc4c::launch_fault(kernel, range, qpus)) throw InputError(*fault);
    const Extent local = local_size(kernel, range, qpus);
    Plan plan{.tiling = isa::Tiling::groups,
              .range = range,
              .teams = 1,
              .team_size = static_cast<std::uint32_t>(volume(local)),
              .members = static_cast<std::uint32_t>(volume(local))};
    plan.range.local = local;
    std::ranges::transform(range.global, local, plan.tile_count.begin(), std::divides());
    return Loader(memory, kernel, plan).load(arguments);
}

}  // namespace qpulab::runtime::vc4c
