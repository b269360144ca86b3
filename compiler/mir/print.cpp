#include "compiler/mir/print.h"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <span>
#include <sstream>

#include "compiler/mir/machine.h"
#include "compiler/mir/ports.h"
#include "compiler/mir/syntax.h"
#include "isa/names.h"
#include "isa/operations.h"

namespace qpulab::mir {
namespace {

template <typename Names, typename Enum>
std::string_view name_in(const Names& names, Enum value) {
    return names[static_cast<std::size_t>(value)];
}

std::string quote(const std::string& text) {
    std::ostringstream stream;
    stream << std::quoted(text);
    return stream.str();
}

std::string print_uniform(const isa::Uniform& uniform) {
    std::string text(name_in(isa::uniform_kind_names, uniform.kind));
    if (uniform.index != 0 || uniform.offset != 0) text += fmt::format(" {}", uniform.index);
    if (uniform.offset != 0) text += fmt::format(" {}", uniform.offset);
    return text;
}

std::string print_type(const isa::DataType& type) {
    const std::string_view scalar = name_in(isa::scalar_type_names, type.scalar);
    switch (type.kind) {
        case isa::DataType::Kind::scalar:
            return std::string(scalar);
        case isa::DataType::Kind::vector:
            return fmt::format("vector {} {}", type.count, scalar);
        case isa::DataType::Kind::array:
            return fmt::format("array {} {}", type.count, print_type(type.members.at(0)));
        case isa::DataType::Kind::structure:
            break;
    }
    std::string text = fmt::format("struct {}", type.size);
    for (const isa::DataType& member : type.members) {
        text += fmt::format(" field {} {} {},", quote(member.field), member.offset, print_type(member));
    }
    return text + " end";
}

std::string print_header(const Function& function) {
    const isa::Variant& variant = function.variant;
    std::string text = fmt::format("kernel {}\n", quote(function.kernel.name));
    const auto line = [&](std::string_view key, const auto& value) { text += fmt::format("    {} {}\n", key, value); };
    const auto extent = [&](std::string_view key, const std::optional<isa::Extent>& size) {
        if (size) line(key, fmt::format("{} {} {}", (*size)[0], (*size)[1], (*size)[2]));
    };
    line("stage", name_in(syntax::stages, function.stage));
    line("tiling", name_in(isa::tiling_names, variant.tiling));
    for (const auto& [name, kind, type] : function.kernel.parameters) {
        line("parameter",
             fmt::format("{} {} {}", quote(name), name_in(isa::parameter_kind_names, kind), print_type(type)));
    }
    extent("required_local_size", function.kernel.required_local_size);
    extent("assumes_local_size", variant.guard.local_size);
    if (variant.guard.distinct_buffers) text += "    assumes_distinct_buffers\n";
    if (variant.guard.local_in_vpm) text += "    assumes_local_in_vpm\n";
    if (const isa::RangeGuard& range = variant.guard.range; range != isa::RangeGuard{}) {
        extent("assumes_range_least", range.least);
        extent("assumes_range_most", range.most);
        extent("assumes_range_multiple", range.multiple);
    }
    if (variant.takes_turns) text += "    takes_turns\n";
    if (variant.local_bytes != 0) line("local_bytes", variant.local_bytes);
    if (function.array_bytes != 0) line("array_bytes", function.array_bytes);
    if (variant.private_bytes != 0) line("private_bytes", variant.private_bytes);
    if (function.vpm_rows != 1) line("vpm_rows", function.vpm_rows);
    if (variant.vpm_rows != isa::vpm_rows_per_program || function.vpm_rows >= variant.vpm_rows)
        line("own_vpm_rows", variant.vpm_rows);
    if (variant.shared_vpm_rows != 0) line("shared_vpm_rows", variant.shared_vpm_rows);
    constexpr std::size_t bytes_in_a_line = 32;
    for (std::size_t start = 0; start < variant.constants.size(); start += bytes_in_a_line) {
        const auto rest = std::span(variant.constants).subspan(start);
        line("constants", fmt::format("{:02x}", fmt::join(rest.first(std::min(bytes_in_a_line, rest.size())), "")));
    }
    for (const std::uint32_t offset : variant.relocations) line("relocation", offset);
    for (const isa::Uniform& uniform : variant.uniforms) line("reads", print_uniform(uniform));
    for (const std::vector<ValueId>& web : function.webs) line("web", fmt::to_string(fmt::join(web, " ")));
    std::map<Location, std::string> wishers;
    for (ValueId value = 0; value < function.wishes.size(); ++value) {
        if (function.wishes[value] != Location{}) wishers[function.wishes[value]] += fmt::format(" {}", value);
    }
    for (const auto& [wish, values] : wishers)
        line("wish", std::string(name_in(syntax::wishes, std::ranges::find(wishes, wish) - wishes.begin())) + values);
    for (const std::string& file : variant.debug.files) line("file", quote(file));
    return text;
}

std::string print_position(const isa::SourceLine& line) {
    if (line.line == 0) return "";
    return fmt::format(" @{}:{}{}", line.line, line.column, line.file == 0 ? "" : fmt::format(":{}", line.file));
}

std::string print_block(const Block& block) {
    std::string text;
    for (const Phi& phi : block.phis) text += "\n    " + to_string(phi);
    for (const Instruction& instruction : block.instructions) {
        text += (instruction.is_paired ? "; " : "\n    ") + to_string(instruction);
        if (&instruction == &block.terminator() && !block.successors.empty()) {
            text += fmt::format(" to b{}", block.successors[0]);
            if (block.successors.size() > 1) text += fmt::format(", b{}", block.successors[1]);
        }
        text += print_position(instruction.origin.line);
    }
    return text;
}

}  // namespace

std::string to_string(Location location) {
    if (location.is_port()) return std::string(info(location.port()).name);
    return fmt::format("{}{}", name_in(syntax::location_prefixes, location.kind), location.index);
}

std::string to_string(const Operand& operand) {
    if (operand.is_value()) {
        return fmt::format("{}{}{}", name_in(syntax::value_sigils, operand.kind), operand.number,
                           operand.location == Location{} ? "" : ":" + to_string(operand.location));
    }
    if (!operand.is_constant()) return operand.kind == Operand::Kind::fixed ? to_string(operand.location) : "undef";
    constexpr std::int32_t largest_in_decimal = 4096;
    const auto number = static_cast<std::int32_t>(operand.number);
    return number >= -largest_in_decimal && number <= largest_in_decimal ? std::to_string(number)
                                                                         : fmt::format("{:#x}", operand.number);
}

std::string to_string(const Instruction& instruction) {
    std::string text = instruction.result.exists() ? to_string(instruction.result) + " = " : "";
    text += info(instruction.opcode).name;
    if (instruction.is_conditional()) text += fmt::format(".{}", isa::name(instruction.condition));
    if (instruction.sets_flags) text += ".setf";
    if (instruction.opcode == Opcode::uniform) text += " " + print_uniform(instruction.uniform);
    const auto append = [&](std::string_view before, const Operand& operand) {
        if (operand.exists()) text += fmt::format("{} {}", before, to_string(operand));
    };
    append("", instruction.operands[0]);
    append(",", instruction.operands[1]);
    append(" by", instruction.flags);
    append(instruction.is_masked ? " keep" : " else", instruction.kept);
    append(" slot", instruction.slot);
    if (instruction.immediate != 0) {
        text += fmt::format(" {} {}", syntax::immediate_keyword(instruction.opcode), instruction.immediate);
    }
    return text;
}

std::string to_string(const Phi& phi) {
    std::string text = to_string(phi.result) + " = phi";
    for (const Phi::Input& input : phi.inputs)
        text += fmt::format("{} b{} {}", &input == phi.inputs.data() ? "" : ",", input.block, to_string(input.value));
    return text;
}

std::string print_blocks(const Function& function) {
    std::string text;
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        text += fmt::format("b{}:{}{}\n", block, function.blocks[block].is_cold ? " cold" : "",
                            print_block(function.blocks[block]));
    }
    return text;
}

std::string print(const Function& function) { return print_header(function) + print_blocks(function); }

}  // namespace qpulab::mir
