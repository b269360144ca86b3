#include "compiler/mir/parse_header.h"

#include <fmt/core.h>

#include <bit>

#include "compiler/mir/machine.h"
#include "compiler/mir/syntax.h"
#include "isa/names.h"
#include "isa/scalar_types.h"

namespace qpulab::mir {
namespace {

using isa::DataType;

constexpr std::uint32_t max_bytes = 1U << 26;
constexpr int max_type_depth = 64;

DataType parse_scalar(Tokens& tokens) {
    const std::string name(tokens.peek());
    const auto scalar = tokens.take_name<isa::ScalarType>("type", isa::scalar_type_names);
    return {.name = name, .size = isa::scalar_bytes(scalar), .scalar = scalar};
}

DataType parse_type(Tokens& tokens, int depth) {
    if (depth > max_type_depth) tokens.fail("the type is nested too deeply");
    if (tokens.take_if("vector")) {
        const std::uint32_t count = tokens.take_number("length", isa::lane_count);
        const DataType scalar = parse_scalar(tokens);
        return {DataType::Kind::vector, fmt::format("{}x{}", scalar.name, count), scalar.size * std::bit_ceil(count),
                scalar.scalar, count};
    }
    if (tokens.take_if("array")) {
        const std::uint32_t count = tokens.take_number("length", max_bytes);
        const DataType element = parse_type(tokens, depth + 1);
        if (std::uint64_t{count} * element.size > max_bytes) tokens.fail("the array is too large");
        return {.kind = DataType::Kind::array,
                .name = "array",
                .size = count * element.size,
                .count = count,
                .members = {element}};
    }
    if (!tokens.take_if("struct")) return parse_scalar(tokens);

    DataType structure{DataType::Kind::structure, "struct", tokens.take_number("size", max_bytes)};
    while (tokens.take_if("field")) {
        const std::string field = tokens.take("field name");
        const std::uint32_t offset = tokens.take_number("offset", structure.size);
        DataType& member = structure.members.emplace_back(parse_type(tokens, depth + 1));
        if (member.size > structure.size - offset) tokens.fail(fmt::format("field '{}' ends after its struct", field));
        member.field = field;
        member.offset = offset;
    }
    if (!tokens.take_if("end")) tokens.fail("a struct's fields must be followed by 'end'");
    return structure;
}

isa::Extent parse_extent(Tokens& tokens, std::uint32_t most = isa::max_group_size) {
    isa::Extent extent{};
    for (std::uint32_t& size : extent) {
        size = tokens.take_number("size", most);
        if (size == 0) tokens.fail("a size cannot be 0");
    }
    return extent;
}

void parse_constants(Tokens& tokens, std::vector<std::uint8_t>& constants) {
    const std::string digits = tokens.take("bytes");
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        const auto byte = parse_integer("0x" + digits.substr(at, 2));
        if (!byte || digits.size() % 2 != 0) tokens.fail("constants are pairs of hexadecimal digits");
        constants.push_back(*byte);
    }
}

enum class Key : std::uint8_t {
    stage,
    tiling,
    takes_turns,
    parameter,
    required_local_size,
    assumes_local_size,
    assumes_distinct_buffers,
    assumes_local_in_vpm,
    assumes_range_least,
    assumes_range_most,
    assumes_range_multiple,
    local_bytes,
    array_bytes,
    private_bytes,
    vpm_rows,
    own_vpm_rows,
    shared_vpm_rows,
    constants,
    relocation,
    reads,
    web,
    wish,
    file,
};

constexpr std::array<std::string_view, 23> keys{"stage",
                                                "tiling",
                                                "takes_turns",
                                                "parameter",
                                                "required_local_size",
                                                "assumes_local_size",
                                                "assumes_distinct_buffers",
                                                "assumes_local_in_vpm",
                                                "assumes_range_least",
                                                "assumes_range_most",
                                                "assumes_range_multiple",
                                                "local_bytes",
                                                "array_bytes",
                                                "private_bytes",
                                                "vpm_rows",
                                                "own_vpm_rows",
                                                "shared_vpm_rows",
                                                "constants",
                                                "relocation",
                                                "reads",
                                                "web",
                                                "wish",
                                                "file"};

}  // namespace

isa::Uniform parse_uniform(Tokens& tokens) {
    isa::Uniform uniform{tokens.take_name<isa::UniformKind>("uniform", isa::uniform_kind_names)};
    if (parse_integer(tokens.peek())) uniform.index = tokens.take_number("index");
    if (parse_integer(tokens.peek())) uniform.offset = tokens.take_number("offset");
    return uniform;
}

void parse_header_line(Tokens& tokens, Function& function) {
    isa::Variant& variant = function.variant;
    switch (tokens.take_name<Key>("key", keys)) {
        case Key::stage:
            function.stage = tokens.take_name<Stage>("stage", syntax::stages);
            break;
        case Key::tiling:
            variant.tiling = tokens.take_name<isa::Tiling>("tiling", isa::tiling_names);
            break;
        case Key::takes_turns:
            variant.takes_turns = true;
            break;
        case Key::parameter:
            function.kernel.parameters.push_back(
                {tokens.take("name"), tokens.take_name<isa::Parameter::Kind>("kind", isa::parameter_kind_names),
                 parse_type(tokens, 0)});
            break;
        case Key::required_local_size:
            function.kernel.required_local_size = parse_extent(tokens);
            break;
        case Key::assumes_local_size:
            variant.guard.local_size = parse_extent(tokens);
            break;
        case Key::assumes_distinct_buffers:
            variant.guard.distinct_buffers = true;
            break;
        case Key::assumes_local_in_vpm:
            variant.guard.local_in_vpm = true;
            break;
        case Key::assumes_range_least:
            variant.guard.range.least = parse_extent(tokens, UINT32_MAX);
            break;
        case Key::assumes_range_most:
            variant.guard.range.most = parse_extent(tokens, UINT32_MAX);
            break;
        case Key::assumes_range_multiple:
            variant.guard.range.multiple = parse_extent(tokens, UINT32_MAX);
            break;
        case Key::local_bytes:
            variant.local_bytes = tokens.take_number("size", max_bytes);
            break;
        case Key::array_bytes:
            function.array_bytes = tokens.take_number("size", max_bytes);
            break;
        case Key::private_bytes:
            variant.private_bytes = tokens.take_number("size", max_bytes);
            break;
        case Key::vpm_rows:
            function.vpm_rows = tokens.take_number("count", isa::vpm_rows - 1);
            variant.vpm_rows = std::max(variant.vpm_rows, function.vpm_rows + 1);
            break;
        case Key::own_vpm_rows:
            variant.vpm_rows = tokens.take_number("count", isa::vpm_rows);
            if (variant.vpm_rows < function.vpm_rows + (function.stage == Stage::lowered ? 0 : 1))
                tokens.fail("that leaves no row for spills to pass through");
            break;
        case Key::shared_vpm_rows:
            variant.shared_vpm_rows = tokens.take_number("count", isa::vpm_rows - variant.vpm_rows);
            break;
        case Key::constants:
            parse_constants(tokens, variant.constants);
            break;
        case Key::relocation:
            variant.relocations.push_back(tokens.take_number("offset", max_bytes));
            if (variant.relocations.back() + 4 > variant.constants.size())
                tokens.fail("that is not a word of the constants");
            break;
        case Key::reads:
            variant.uniforms.push_back(parse_uniform(tokens));
            break;
        case Key::web:
            for (function.webs.emplace_back(); !tokens.at_end();) {
                function.webs.back().push_back(tokens.take_number("value", max_value_number));
                function.value_count = std::max(function.value_count, function.webs.back().back() + 1);
            }
            break;
        case Key::wish:
            for (const Location wish = wishes[tokens.take_name<std::size_t>("place", syntax::wishes)];
                 !tokens.at_end();) {
                const ValueId value = tokens.take_number("value", max_value_number);
                function.wishes.resize(std::max<std::size_t>(function.wishes.size(), value + 1));
                function.wishes[value] = wish;
                function.value_count = std::max(function.value_count, value + 1);
            }
            break;
        case Key::file:
            variant.debug.files.push_back(tokens.take("path"));
            break;
    }
    tokens.expect_end();
}

}  // namespace qpulab::mir
