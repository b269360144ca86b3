#include "isa/program_check.h"

#include <algorithm>

#include "isa/names.h"
#include "isa/registers.h"
#include "isa/scalar_types.h"
#include "isa/setup_words.h"

namespace qpulab::isa {
namespace {

void require(bool holds, const char* otherwise) {
    if (!holds) throw Damage(otherwise);
}

bool has_room(const DataType& type) {
    switch (type.kind) {
        case DataType::Kind::scalar:
            return scalar_bytes(type.scalar) <= type.size;
        case DataType::Kind::vector:
            return type.count != 0 && std::uint64_t{type.count} * scalar_bytes(type.scalar) <= type.size;
        case DataType::Kind::array:
            return type.members.size() == 1 && std::uint64_t{type.count} * type.members.front().size <= type.size;
        case DataType::Kind::structure:
            break;
    }
    return std::ranges::all_of(
        type.members, [&](const DataType& field) { return std::uint64_t{field.offset} + field.size <= type.size; });
}

void check_type(const DataType& type) {
    require(has_room(type), "a type is smaller than its parts");
    std::ranges::for_each(type.members, check_type);
}

void check_group(const std::optional<Extent>& size) {
    require(!size || std::ranges::count(*size, 0) == 0, "a group's size is zero");
}

void check_residence(const Residence& residence, const Variant& variant) {
    require(residence.begin <= residence.end && residence.end <= variant.code.size(),
            "a live range is outside the code");
    const auto [kind, index] = residence.storage;
    const bool exists = kind == Storage::Kind::accumulator ? index <= 5
                        : kind == Storage::Kind::vpm_row   ? index < vpm_rows
                        : kind < Storage::Kind::vpm_row    ? index < file_registers
                                                           : true;
    require(exists, "a value is kept in a register that does not exist");
}

void check_debug(const Variant& variant) {
    const DebugInfo& debug = variant.debug;
    const auto check_line = [&](const SourceLine& line) {
        require(line.line == 0 || line.file < debug.files.size(), "a source line is in no file");
    };
    require(debug.lines.empty() || debug.lines.size() == variant.code.size(), "the source lines do not match the code");
    std::ranges::for_each(debug.lines, check_line);
    for (const Symbol& symbol : debug.symbols)
        require(symbol.instruction <= variant.code.size(), "a label is outside the code");
    for (const std::uint32_t spill : debug.spills) require(spill < variant.code.size(), "a spill is outside the code");
    for (const Residence& residence : debug.tiles_left) check_residence(residence, variant);
    for (const Residence& residence : debug.active_lanes) check_residence(residence, variant);
    for (const Residence& residence : debug.tiles_after) check_residence(residence, variant);
    for (const Residence& residence : debug.barriers) check_residence(residence, variant);
    for (const Residence& residence : debug.turn) check_residence(residence, variant);
    for (const LiveRange& range : debug.live_ranges) {
        for (const LiveRange::Segment& segment : range.segments) check_residence(segment.residence, variant);
    }
    for (const Variable& variable : debug.variables) {
        check_line(variable.declared);
        check_type(variable.type);
        for (const Variable::Piece& piece : variable.pieces) check_residence(piece.residence, variant);
    }
}

void check_uniform(const Uniform& uniform, const Kernel& kernel) {
    require(!names_dimension(uniform.kind) || uniform.index < 3, "a uniform names a fourth dimension");
    if (!names_parameter(uniform.kind)) return;
    require(uniform.index < kernel.parameters.size(), "a uniform names a parameter that does not exist");
    const Parameter& parameter = kernel.parameters[uniform.index];
    const bool by_value = parameter.kind == Parameter::Kind::value;
    require(uniform.offset == 0 || (by_value && uniform.offset < parameter.type.size),
            "a uniform is outside its argument");
    require(by_value || uniform.kind == UniformKind::argument, "a uniform asks for a copy of a pointer");
}

void check_variant(const Variant& variant, const Kernel& kernel) {
    require(!variant.code.empty(), "a kernel has no code");
    check_group(variant.guard.local_size);
    require(!variant.takes_turns || variant.tiling == Tiling::groups, "a kernel takes turns, but has no groups");
    require(std::ranges::count(variant.guard.range.multiple, 0) == 0, "a range is to be a multiple of zero");
    require(variant.vpm_rows != 0 && std::uint64_t{variant.vpm_rows} + variant.shared_vpm_rows <= vpm_rows,
            "a kernel's rows do not fit the VPM");
    for (const Uniform& uniform : variant.uniforms) check_uniform(uniform, kernel);
    for (const std::uint64_t offset : variant.relocations) {
        require(offset + 4 <= variant.constants.size(), "a relocation is outside the constants");
    }
    check_debug(variant);
}

}  // namespace

void check_program(const Program& program) {
    require(!program.kernels.empty(), "it has no kernel");
    for (const Kernel& kernel : program.kernels) {
        require(!kernel.variants.empty(), "a kernel has no code");
        check_group(kernel.required_local_size);
        for (const Parameter& parameter : kernel.parameters) check_type(parameter.type);
        for (const Variant& variant : kernel.variants) check_variant(variant, kernel);
    }
}

}  // namespace qpulab::isa
