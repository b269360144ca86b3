#include "runtime/debug/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace qpulab::debug {
namespace {

using isa::Storage;
using isa::UniformKind;
using isa::Variable;

constexpr std::uint32_t word_bytes = 4;

bool covers(const Variable::Piece& piece, std::uint32_t instruction, std::optional<std::uint32_t> offset) {
    return instruction >= piece.residence.begin && instruction < piece.residence.end &&
           (!offset || *offset - piece.offset < piece.size);
}

}  // namespace

bool is_readable(const Variable& variable, std::uint32_t instruction, std::optional<std::uint32_t> offset) {
    return variable.home || std::ranges::any_of(variable.pieces, [&](const Variable::Piece& piece) {
               return covers(piece, instruction, offset);
           });
}

std::string format_item(const Build& build, const isa::Extent& item) {
    const std::uint32_t dimensions = build.launch->dispatch.plan->range.dimensions;
    if (dimensions == 1) return std::to_string(item[0]);
    return fmt::format("({})", fmt::join(item.begin(), item.begin() + dimensions, ", "));
}

Frame::Frame(const Build& build, const emulator::Machine& machine, unsigned qpu)
    : build_(build),
      machine_(machine),
      qpu_(machine.qpu(qpu)),
      instruction_(qpu_.running ? build.instruction_at(qpu_.pc) : std::nullopt) {
    if (!instruction_ || !build.launch || !build.launch->dispatch.plan) return;
    const auto items = state().items();
    const auto mask = state().read(build.variant.debug.active_lanes);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (items) lanes_[lane].item = (*items)[lane];
        lanes_[lane].is_active = (!items || lanes_[lane].item) && (!mask || (*mask)[lane] != 0);
    }
}

std::optional<std::uint32_t> Frame::turn() const {
    return build_.variant.takes_turns && lanes_.front().item ? std::optional(state().turn()) : std::nullopt;
}

std::vector<const Variable*> Frame::variables() const {
    std::vector<const Variable*> shown;
    if (!instruction_ || !build_.launch) return shown;
    for (const Variable& variable : build_.variant.debug.variables) {
        if (variable.name.empty()) continue;  // a string
        if (is_readable(variable, *instruction_) || variable.function == build_.name) shown.push_back(&variable);
    }
    const std::vector<isa::Parameter>& parameters = build_.launch->kernel.parameters;
    std::ranges::stable_sort(shown, {}, [&](const Variable* variable) {
        const bool is_own = variable->function == build_.name;
        const bool is_parameter = is_own && std::ranges::count(parameters, variable->name, &isa::Parameter::name) != 0;
        return std::tuple(is_parameter, !is_own, variable->declared.file, variable->declared.line);
    });
    return shown;
}

std::map<Storage, std::string> Frame::variables_by_storage() const {
    std::map<Storage, std::string> names;
    for (const Variable* variable : variables()) {
        for (const Variable::Piece& piece : variable->pieces) {
            if (covers(piece, *instruction_, std::nullopt)) names[piece.residence.storage] = variable->name;
        }
    }
    return names;
}

const Variable::Piece* Frame::piece_with(const Variable& variable, std::uint32_t offset) const {
    const auto found = std::ranges::find_if(variable.pieces, [&](const Variable::Piece& piece) {
        return instruction_ && covers(piece, *instruction_, offset);
    });
    return found == variable.pieces.end() ? nullptr : &*found;
}

std::optional<Storage> Frame::storage_of(const Variable& variable, const runtime::Component& component) const {
    const Variable::Piece* piece = piece_with(variable, component.offset);
    return piece == nullptr ? std::nullopt : std::optional(piece->residence.storage);
}

std::optional<std::uint32_t> Frame::uniform(UniformKind kind) const {
    const std::vector<isa::Uniform>& stream = build_.variant.uniforms;
    const auto found = std::ranges::find(stream, kind, &isa::Uniform::kind);
    if (found == stream.end()) return std::nullopt;
    const Address start = build_.launch->dispatch.uniforms.at(qpu_.program);
    return machine_.memory().read_word(start + (found - stream.begin()) * word_bytes);
}

runtime::DebugState Frame::state() const { return {qpu_, build_.variant.debug, build_.launch->dispatch, &machine_}; }

std::optional<std::uint32_t> Frame::word_in(const Storage& storage, unsigned lane) const {
    const auto lanes = state().read(storage);
    return lanes ? std::optional((*lanes)[lane]) : std::nullopt;
}

/// `offset` is a multiple of four, and counts from the start of the home's space.
std::optional<std::uint32_t> Frame::word_at_home(const Variable::Home& home, std::uint32_t offset,
                                                 unsigned lane) const {
    using Space = Variable::Home::Space;
    if (home.space == Space::private_memory) return word_in({Storage::Kind::private_memory, offset * lane_count}, lane);
    const auto base =
        uniform(home.space == Space::constants ? UniformKind::constants_address : UniformKind::local_address);
    if (!base) return std::nullopt;
    if (home.space == Space::constants || !build_.variant.guard.local_in_vpm) {
        return machine_.memory().read_word(*base + offset);
    }
    const std::uint32_t word = (*base + offset) / word_bytes;
    return machine_.vpm()[word / lane_count % isa::vpm_rows][word % lane_count];
}

std::optional<std::uint8_t> Frame::byte_of(const Variable& variable, std::uint32_t offset, unsigned lane) const {
    std::optional<std::uint32_t> word;
    if (const Variable::Piece* piece = piece_with(variable, offset)) {
        word = word_in(piece->residence.storage, lane);
        offset -= piece->offset;
    } else if (variable.home) {
        offset += variable.home->offset;
        word = word_at_home(*variable.home, offset - offset % word_bytes, lane);
    }
    return word ? std::optional<std::uint8_t>(*word >> offset % word_bytes * 8) : std::nullopt;
}

LaneValues Frame::read(const Variable& variable, const runtime::Component& component) const {
    LaneValues values;
    for (unsigned lane = 0; instruction_ && lane < lane_count; ++lane) {
        std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
        for (std::uint32_t index = 0; index < runtime::size_of(component.type); ++index) {
            const auto byte = byte_of(variable, component.offset + index, lane);
            if (!byte) return {};
            bytes.at(index) = *byte;
        }
        values[lane] = runtime::load_scalar(bytes.data(), component.type);
    }
    return values;
}

}  // namespace qpulab::debug
