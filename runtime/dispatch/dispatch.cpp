#include "runtime/dispatch/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <stdexcept>

#include "isa/printf_buffer.h"
#include "support/error.h"

namespace qpulab::runtime {
namespace {

using emulator::Address;
using isa::UniformKind;

constexpr std::uint32_t scratch_alignment = 128;
/// A QPU fetches this far past the last uniform that it reads.
constexpr std::size_t prefetched_uniforms = 2;

std::uint64_t local_rows_of(std::span<const Argument> arguments) {
    std::uint64_t rows = 0;
    for (const Argument& argument : arguments) {
        if (const auto* local = std::get_if<LocalArgument>(&argument)) rows += rows_for(local->size);
    }
    return rows;
}

/// Works out uniforms, and sets aside the memory that one points to when it is first asked for.
class UniformWriter {
public:
    UniformWriter(emulator::Memory& memory, const isa::Kernel& kernel, const Plan& plan,
                  std::span<const Argument> arguments)
        : memory_(memory),
          kernel_(kernel),
          variant_(kernel.variants[plan.variant]),
          plan_(plan),
          arguments_(arguments) {}

    std::uint32_t value(const isa::Uniform& uniform, std::uint32_t program, std::uint32_t turn) {
        const std::uint32_t team = program / plan_.team_size;
        const Range& range = plan_.range;
        switch (uniform.kind) {
            case UniformKind::argument:
                return argument(uniform, team);
            case UniformKind::argument_address:
                return argument_copy(uniform.index);
            case UniformKind::work_dimensions:
                return range.dimensions;
            case UniformKind::global_size:
                return range.global.at(uniform.index);
            case UniformKind::local_size:
                return range.local->at(uniform.index);
            case UniformKind::group_count:
                return range.global.at(uniform.index) / range.local->at(uniform.index);
            case UniformKind::global_offset:
                return range.offset.at(uniform.index);
            case UniformKind::tile_count:
                return plan_.tile_count.at(uniform.index);
            case UniformKind::first_tile:
                return plan_.tile_at(team).at(uniform.index);
            case UniformKind::tile_step:
                return plan_.tile_at(plan_.teams).at(uniform.index);
            case UniformKind::tiles_to_run:
                return plan_.tiles_to_run(team);
            case UniformKind::program_index:
                return program;
            case UniformKind::team_size:
                return plan_.team_size;
            case UniformKind::team_member:
                return plan_.member(program, turn);
            case UniformKind::constants_address:
                return constants();
            case UniformKind::local_address:
                if (variant_.guard.local_in_vpm) return local_vpm_address(team, 0);
                return scratch_region(fmt::format("local memory of team {}", team), variant_.local_bytes);
            case UniformKind::private_address:
                return scratch_region(
                    fmt::format("private memory of program {}{}", program, turn == 0 ? "" : "'s second turn"),
                    variant_.private_bytes);
            case UniformKind::vpm_row:
                return program * variant_.vpm_rows;
            case UniformKind::printf_address:
                return printf_address();
        }
        throw std::logic_error("a uniform of no known kind");
    }

    [[nodiscard]] const std::map<std::string, Address>& regions() const { return regions_; }

    [[nodiscard]] const std::set<Address>& scratch() const { return scratch_; }

    [[nodiscard]] std::optional<Address> printf_buffer() const { return printf_buffer_; }

private:
    [[nodiscard]] std::uint32_t local_vpm_address(std::uint32_t team, std::uint32_t row) const {
        return (plan_.programs() * variant_.vpm_rows + team * plan_.local_rows + row) * isa::vpm_row_bytes;
    }

    Address scratch_region(const std::string& name, std::size_t size) {
        return *scratch_.insert(region(name, size)).first;
    }

    Address region(const std::string& name, std::size_t size, const Bytes& contents = {}) {
        if (!regions_.contains(name)) {
            const Address address = set_aside(memory_, name, std::max<std::size_t>(size, 4), scratch_alignment);
            memory_.write(address, std::as_bytes(std::span(contents)));
            regions_[name] = address;
        }
        return regions_[name];
    }

    Address constants() {
        const Address address = region("constants", variant_.constants.size() + 4, variant_.constants);
        for (const std::uint32_t offset : variant_.relocations) {
            const std::uint32_t word = word_at(variant_.constants, offset) + address;
            memory_.write(address + offset, std::as_bytes(std::span(&word, 1)));
        }
        return address;
    }

    Address printf_address() {
        constexpr std::size_t size = isa::printf_buffer_words * sizeof(std::uint32_t);
        if (!printf_buffer_) printf_buffer_ = region("printf's buffer", size, Bytes(size));
        return *printf_buffer_;
    }

    std::uint32_t argument(const isa::Uniform& uniform, std::uint32_t team) {
        const std::string& name = kernel_.parameters.at(uniform.index).name;
        const Argument& given = arguments_[uniform.index];
        if (const auto* buffer = std::get_if<BufferArgument>(&given)) return buffer->address;
        if (const auto* local = std::get_if<LocalArgument>(&given)) {
            if (variant_.guard.local_in_vpm) {
                return local_vpm_address(
                    team, rows_for(variant_.local_bytes) + local_rows_of(arguments_.first(uniform.index)));
            }
            return scratch_region(fmt::format("{} of team {}", name, team), local->size);
        }
        return word_at(std::get<Bytes>(given), uniform.offset);
    }

    Address argument_copy(std::uint32_t index) {
        const std::string& name = kernel_.parameters.at(index).name;
        const auto& bytes = std::get<Bytes>(arguments_[index]);
        return region(fmt::format("argument {}", name), bytes.size(), bytes);
    }

    static std::uint32_t word_at(const Bytes& bytes, std::size_t offset) {
        std::uint32_t word = 0;
        if (offset < bytes.size()) std::memcpy(&word, &bytes[offset], std::min(sizeof word, bytes.size() - offset));
        return word;
    }

    emulator::Memory& memory_;
    const isa::Kernel& kernel_;
    const isa::Variant& variant_;
    const Plan& plan_;
    std::span<const Argument> arguments_;
    std::map<std::string, Address> regions_;
    std::set<Address> scratch_;
    std::optional<Address> printf_buffer_;
};

}  // namespace

bool are_distinct(std::span<const Argument> arguments) {
    std::vector<BufferArgument> buffers;
    for (const Argument& argument : arguments) {
        const auto* buffer = std::get_if<BufferArgument>(&argument);
        if (buffer != nullptr && buffer->size != 0)
            buffers.push_back({emulator::physical(buffer->address), buffer->size});
    }
    std::ranges::sort(buffers, {}, &BufferArgument::address);
    const auto overlap = [](BufferArgument low, BufferArgument high) { return high.address - low.address < low.size; };
    return std::ranges::adjacent_find(buffers, overlap) == buffers.end();
}

Address set_aside(emulator::Memory& memory, std::string name, std::uint64_t size, std::uint32_t alignment) {
    constexpr std::uint32_t clearance = (1U << 20) + emulator::line_bytes;
    return memory.allocate(std::move(name), size, alignment, clearance);
}

void Dispatch::start(emulator::Machine& machine, std::size_t round) const {
    if (round == 0) machine.clear_caches();
    const std::size_t count = programs_per_round.value_or(uniforms.size());
    for (const Address stream : std::span(uniforms).subspan(round * count, count)) machine.queue(code, stream);
}

void Dispatch::release(emulator::Memory& memory) const {
    for (const Address start : regions) memory.release(start);
}

Dispatch load_kernel(emulator::Memory& memory, const isa::Kernel& kernel, const Range& range,
                     std::span<const Argument> arguments, std::uint32_t qpus) {
    if (arguments.size() != kernel.parameters.size()) throw std::logic_error("not one argument for each parameter");
    const Plan plan = plan_launch(kernel, range, {are_distinct(arguments), local_rows_of(arguments)}, qpus);
    const isa::Variant& variant = kernel.variants[plan.variant];

    UniformWriter writer(memory, kernel, plan, arguments);
    std::vector<std::vector<std::uint32_t>> uniforms(plan.programs());
    decltype(Dispatch::private_memory) private_memory;
    for (std::uint32_t program = 0; program < plan.programs(); ++program) {
        for (std::uint32_t turn = 0; plan.member(program, turn) < plan.members; ++turn) {
            for (const isa::Uniform& uniform : variant.uniforms) {
                const std::uint32_t word = uniforms[program].emplace_back(writer.value(uniform, program, turn));
                if (uniform.kind == UniformKind::private_address) private_memory[{program, turn}] = word;
            }
        }
    }
    Dispatch dispatch = load_code(memory, variant.code, uniforms);
    dispatch.plan = plan;
    dispatch.private_memory = std::move(private_memory);
    dispatch.printf_buffer = writer.printf_buffer();
    dispatch.scratch.assign(writer.scratch().begin(), writer.scratch().end());
    for (const auto& [name, start] : writer.regions()) dispatch.regions.push_back(start);
    return dispatch;
}

Dispatch load_code(emulator::Memory& memory, std::span<const std::uint64_t> code,
                   const std::vector<std::vector<std::uint32_t>>& uniforms) {
    if (code.empty()) throw InputError("the program has no instructions");
    std::vector<std::uint32_t> words;
    std::vector<Address> streams;
    for (const auto& stream : uniforms) {
        streams.push_back(words.size() * sizeof(std::uint32_t));
        words.insert(words.end(), stream.begin(), stream.end());
    }
    words.resize(words.size() + prefetched_uniforms);

    const Address code_address = set_aside(memory, "code", code.size_bytes());
    const Address uniforms_address = set_aside(memory, "uniforms", std::span(words).size_bytes(), scratch_alignment);
    memory.write(code_address, std::as_bytes(code));
    memory.write(uniforms_address, std::as_bytes(std::span(words)));
    for (Address& stream : streams) stream += uniforms_address;
    return {.code = code_address, .uniforms = streams, .regions = {code_address, uniforms_address}};
}

}  // namespace qpulab::runtime
