#include "compiler/mir/parse.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <ranges>
#include <utility>

#include "compiler/mir/machine.h"
#include "compiler/mir/parse_header.h"
#include "compiler/mir/ports.h"
#include "compiler/mir/syntax.h"
#include "compiler/mir/verify.h"
#include "isa/operations.h"
#include "support/format_version.h"

namespace qpulab::mir {
namespace {

constexpr std::uint32_t format_version = 1;

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
    return parts;
}

std::optional<std::uint32_t> number_after(std::string_view prefix, std::string_view text, std::uint32_t limit) {
    const auto number = text.starts_with(prefix) ? parse_integer(text.substr(prefix.size())) : std::nullopt;
    return number && *number <= limit ? number : std::nullopt;
}

std::optional<Location> parse_location(std::string_view text) {
    if (const auto* port = std::ranges::find(ports, text, &PortInfo::name); port != ports.end()) {
        return Location::of(static_cast<Port>(port - ports.begin()));
    }
    for (const Location last : {r5, Location::file_a(31), Location::file_b(31), Location::slot(0xffff)}) {
        const std::string_view prefix = syntax::location_prefixes[static_cast<std::size_t>(last.kind)];
        if (const auto index = number_after(prefix, text, last.index)) return Location{last.kind, *index};
    }
    return std::nullopt;
}

std::optional<Operand> parse_value(std::string_view text) {
    const std::size_t colon = text.find(':');
    const auto location = colon == std::string_view::npos ? Location{} : parse_location(text.substr(colon + 1));
    for (const Operand::Kind kind : {Operand::Kind::word, Operand::Kind::spilled, Operand::Kind::flags}) {
        const std::string_view sigil = syntax::value_sigils[static_cast<std::size_t>(kind)];
        const auto number = number_after(sigil, text.substr(0, colon), max_value_number);
        if (number && location) return Operand{kind, *number, *location};
    }
    return std::nullopt;
}

std::optional<Operand> parse_operand(std::string_view text) {
    if (text == "undef") return Operand::undefined();
    if (const auto bits = parse_integer(text)) return Operand::constant(*bits);
    if (const auto location = parse_location(text)) return Operand::fixed(*location);
    float real = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
    if (error == std::errc{} && end == text.data() + text.size() && text.find('.') != std::string_view::npos) {
        return Operand::constant(std::bit_cast<std::uint32_t>(real));
    }
    return parse_value(text);
}

/// Text that states no version is of the first.
void check_version(Tokens& tokens) {
    if (const auto fault = version_fault("machine IR", tokens.take_number("version"), format_version))
        tokens.fail(*fault);
    tokens.expect_end();
}

/// Reads one function, from the line after its `kernel`.
class FunctionReader {
public:
    FunctionReader(std::string name, SourcePosition start) : start_(std::move(start)) {
        function_.kernel.name = std::move(name);
        function_.variant.tiling = isa::Tiling::rows;
    }

    void read_line(Tokens& tokens, std::uint32_t line) {
        if (tokens.peek().ends_with(':')) {
            if (tokens.take("label") != fmt::format("b{}:", function_.blocks.size())) {
                tokens.fail(fmt::format("blocks are numbered in order, so this must be b{}", function_.blocks.size()));
            }
            function_.blocks.push_back({.is_cold = tokens.take_if("cold")});
            lines_.push_back({line});
        } else if (function_.blocks.empty()) {
            parse_header_line(tokens, function_);
        } else if (tokens.peek(2) == "phi") {
            read_phi(tokens);
            lines_.back().push_back(line);
        } else {
            bool is_paired = false;
            do {
                read_instruction(tokens, std::exchange(is_paired, true));
                lines_.back().push_back(line);
            } while (tokens.take_if(";"));
        }
        tokens.expect_end();
    }

    Function finish() && {
        if (function_.blocks.empty()) throw InputError(start_, "the kernel has no blocks");
        if (function_.variant.tiling == isa::Tiling::none)
            throw InputError(start_, "a kernel needs a tiling other than 'none'");
        if (function_.variant.debug.files.empty()) function_.variant.debug.files.push_back(start_.file);
        if (const auto fault = verify(function_)) {
            throw InputError({start_.file, lines_[fault->block][fault->item]}, fault->message);
        }
        return std::move(function_);
    }

private:
    Operand take_operand(Tokens& tokens) {
        const std::string word = tokens.take("operand");
        const std::optional<Operand> operand = parse_operand(word);
        if (!operand) tokens.fail(fmt::format("'{}' is not a value, a number or a register", word));
        if (operand->is_value()) function_.value_count = std::max(function_.value_count, operand->number + 1);
        return *operand;
    }

    Operand take_result(Tokens& tokens) {
        if (tokens.peek(1) != "=") return {};
        const Operand result = take_operand(tokens);
        tokens.take_if("=");
        return result;
    }

    static BlockId take_block(Tokens& tokens) {
        const auto block = number_after("b", tokens.take("block"), INT32_MAX);
        if (!block) tokens.fail("expected a block, such as b1");
        return *block;
    }

    void read_phi(Tokens& tokens) {
        Block& block = function_.blocks.back();
        Phi phi{take_result(tokens)};
        tokens.take("phi");
        if (!block.instructions.empty()) tokens.fail("a phi must come before its block's instructions");
        while (!tokens.at_end()) phi.inputs.push_back({take_block(tokens), take_operand(tokens)});
        block.phis.push_back(phi);
    }

    static void read_mnemonic(Tokens& tokens, Instruction& instruction) {
        const std::string mnemonic = tokens.take("operation");
        const std::vector<std::string_view> parts = split(mnemonic, '.');
        const std::optional<Opcode> opcode = parts.empty() ? std::nullopt : find_opcode(parts[0]);
        if (!opcode) tokens.fail(fmt::format("unknown operation '{}'", mnemonic));
        instruction.opcode = *opcode;
        for (const std::string_view suffix : parts | std::views::drop(1)) {
            const auto* condition = std::ranges::find(isa::condition_names, suffix);
            if (suffix == "setf") {
                instruction.sets_flags = true;
            } else if (condition != isa::condition_names.end() && suffix.starts_with("if")) {
                instruction.condition = static_cast<Condition>(condition - isa::condition_names.begin());
            } else {
                tokens.fail(fmt::format("unknown suffix '.{}'", suffix));
            }
        }
    }

    isa::SourceLine take_position(Tokens& tokens) const {
        const std::string word = tokens.take("position");
        std::vector<std::uint32_t> numbers;
        for (const std::string_view part : split(std::string_view(word).substr(1), ':')) {
            const auto number = parse_integer(part);
            if (!number) tokens.fail("a position is @line:column, or @line:column:file");
            numbers.push_back(*number);
        }
        numbers.resize(3);
        if (numbers[2] != 0 && numbers[2] >= function_.variant.debug.files.size()) tokens.fail("there is no such file");
        return {numbers[2], numbers[0], numbers[1]};
    }

    void read_instruction(Tokens& tokens, bool is_paired) {
        Block& block = function_.blocks.back();
        Instruction instruction{.result = take_result(tokens), .is_paired = is_paired};
        read_mnemonic(tokens, instruction);
        if (instruction.opcode == Opcode::uniform) instruction.uniform = parse_uniform(tokens);
        for (std::size_t index = 0; index < info(instruction.opcode).operand_count; ++index) {
            instruction.operands[index] = take_operand(tokens);
        }
        if (tokens.take_if("by")) instruction.flags = take_operand(tokens);
        instruction.is_masked = tokens.take_if("keep");
        if (instruction.is_masked || tokens.take_if("else")) instruction.kept = take_operand(tokens);
        if (tokens.take_if("slot")) instruction.slot = take_operand(tokens);
        if (const std::string_view keyword = syntax::immediate_keyword(instruction.opcode); tokens.take_if(keyword)) {
            instruction.immediate = tokens.take_number(keyword, keyword == "unit" ? 1 : keyword == "row" ? 255 : 3);
        }
        if (is_terminator(instruction.opcode) && tokens.take_if("to")) {
            while (tokens.peek().starts_with('b')) block.successors.push_back(take_block(tokens));
        }
        if (tokens.peek().starts_with('@')) instruction.origin.line = take_position(tokens);
        block.instructions.push_back(instruction);
    }

    SourcePosition start_;
    Function function_;
    std::vector<std::vector<std::uint32_t>> lines_;  ///< Of each block's items, as Fault counts them.
};

}  // namespace

std::vector<Function> parse(std::string_view text, const std::string& path) {
    std::vector<Function> functions;
    std::optional<FunctionReader> reader;
    std::uint32_t line_number = 0;
    for (const auto line : std::views::split(text, '\n')) {
        const SourcePosition position{path, ++line_number};
        Tokens tokens({line.begin(), line.end()}, position);
        if (tokens.at_end()) continue;
        if (tokens.take_if("kernel")) {
            if (reader) functions.push_back(std::move(*reader).finish());
            reader.emplace(tokens.take("name"), position);
            tokens.expect_end();
        } else if (tokens.take_if("version")) {
            check_version(tokens);
        } else if (reader) {
            reader->read_line(tokens, line_number);
        } else {
            throw InputError(position, "machine IR must start with 'kernel NAME'");
        }
    }
    if (!reader) throw InputError({path}, "the file has no kernel");
    functions.push_back(std::move(*reader).finish());
    return functions;
}

}  // namespace qpulab::mir
