#include "isa/code_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "isa/instruction.h"
#include "support/byte_order_mark.h"
#include "support/error.h"

namespace qpulab::isa {
namespace {

constexpr std::string_view separators = " \t\r\n,";
constexpr std::string_view word_ends = " \t\r\n,/#;";
constexpr std::size_t full_word_length = std::string_view("0x009e7000").size();

SourcePosition position_of(std::string_view text, std::size_t offset, const std::string& file) {
    const std::string_view before = text.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1;
    return {file, static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1),
            static_cast<std::uint32_t>(offset - line_start + 1)};
}

/// After a space, "if" and "else" are likelier to be English; but every conditional has its end.
bool starts_directive(std::string_view text) {
    const std::string_view word = text.substr(std::min(text.find_first_not_of(" \t", 1), text.size()));
    if (word.starts_with("endif") || word.starts_with("include \"") || word.starts_with("include <")) return true;
    return std::ranges::any_of(std::array{"#if", "#el", "#include", "#define"},
                               [&](const char* directive) { return text.starts_with(directive); });
}

/// The offset of the first thing from `at` that is neither a separator nor a comment, or npos.
std::size_t next_word(std::string_view text, std::size_t at, const std::string& file) {
    if (at == 0 && text.starts_with(byte_order_mark)) at = byte_order_mark.size();
    while ((at = text.find_first_not_of(separators, at)) != std::string_view::npos) {
        const bool is_hash_comment = text[at] == '#' && !starts_directive(text.substr(at));
        if (text.substr(at).starts_with("//") || is_hash_comment || text[at] == ';') {
            at = text.find_first_of("\r\n", at);
        } else if (text.substr(at).starts_with("/*")) {
            const std::size_t end = text.find("*/", at + 2);
            if (end == std::string_view::npos) throw InputError(position_of(text, at, file), "this comment never ends");
            at = end + 2;
        } else {
            break;
        }
    }
    return at;
}

bool parse_word(std::string_view text, std::uint32_t& value) {
    if (!text.starts_with("0x") && !text.starts_with("0X")) return false;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
    return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

std::vector<std::uint64_t> parse_hex(std::string_view text, const std::string& file) {
    std::vector<std::uint64_t> code;
    std::size_t words = 0;
    bool all_are_full = true;
    for (std::size_t at = next_word(text, 0, file); at != std::string_view::npos; ++words) {
        const std::size_t end = text.find_first_of(word_ends, at);
        std::uint32_t half = 0;
        if (!parse_word(text.substr(at, end - at), half)) {
            throw InputError(
                position_of(text, at, file),
                text[at] == '#'
                    ? "a directive could choose among the words; for a comment, use //"
                    : "expected a 32-bit word in hexadecimal, such as 0x009e7000, with no suffix and no C around it");
        }
        const std::size_t length = std::min(end, text.size()) - at;
        const bool ends_file = text.find_first_not_of(" \t\r\n", end) == std::string_view::npos;
        if (ends_file && length < full_word_length && words != 0 && all_are_full) {
            throw InputError(position_of(text, at, file),
                             "the file seems to be cut off in this word; if it is whole, put a comma after it");
        }
        all_are_full = all_are_full && length == full_word_length;
        if (words % 2 == 0) code.push_back(0);
        code.back() |= std::uint64_t{half} << (words % 2 * 32);
        at = next_word(text, end, file);
    }
    if (words == 0) throw InputError({file}, "the file has no instructions");
    if (words % 2 != 0) {
        throw InputError({file}, fmt::format("the file has {} words, but each instruction takes two", words));
    }
    return code;
}

std::optional<std::uint32_t> first_hex_word(std::string_view text) {
    try {
        text.remove_prefix(std::min(next_word(text, 0, {}), text.size()));
    } catch (const InputError&) {
        return std::nullopt;
    }
    std::uint32_t word = 0;
    if (!parse_word(text.substr(0, text.find_first_of(word_ends)), word)) return std::nullopt;
    return word;
}

std::string to_hex(std::span<const std::uint64_t> code) {
    std::string text;
    for (const std::uint64_t word : code) text += fmt::format("0x{:08x}, 0x{:08x},\n", word & 0xffffffff, word >> 32);
    return text;
}

std::vector<std::uint64_t> parse_bin(std::string_view bytes, const std::string& file) {
    if (bytes.empty()) throw InputError({file}, "the file has no instructions");
    if (bytes.size() % instruction_bytes != 0) {
        throw InputError({file}, fmt::format("the file has {} bytes, but each instruction takes eight", bytes.size()));
    }
    std::vector<std::uint64_t> code(bytes.size() / instruction_bytes);
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        code[at / instruction_bytes] |= std::uint64_t{static_cast<std::uint8_t>(bytes[at])}
                                        << (at % instruction_bytes * 8);
    }
    return code;
}

std::string to_bin(std::span<const std::uint64_t> code) {
    std::string bytes;
    for (const std::uint64_t word : code) {
        for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift);
    }
    return bytes;
}

Program program_of_code(std::string name, std::vector<std::uint64_t> code) {
    Program program;
    Kernel& kernel = program.kernels.emplace_back(Kernel{.name = std::move(name)});
    kernel.variants.emplace_back().code = std::move(code);
    return program;
}

}  // namespace qpulab::isa
