#include "runtime/printf.h"

#include <algorithm>
#include <map>
#include <utility>

#include "isa/printf_buffer.h"
#include "runtime/data/printf_format.h"

namespace qpulab::runtime {
namespace {

using emulator::Address;
using isa::PrintfKind;

/// A short record can stand for much text.
constexpr std::size_t most_text_bytes = 64U << 20;

/// A kernel can overwrite the buffer, or stop halfway through a record, so nothing in it is trusted.
class RecordReader {
public:
    RecordReader(const emulator::Memory& memory, Address start, std::uint32_t words)
        : memory_(memory), next_(start), words_left_(words) {}

    /// The text of the next record, if there is a whole one.
    std::optional<std::string> next() {
        const std::optional<Address> header = take(isa::printf_header_words);
        if (!header) return std::nullopt;
        const std::optional<std::string>& format = string_at(memory_.read_word(*header));
        const std::optional<std::string>& signature = string_at(memory_.read_word(*header + 4));
        if (!format || !signature) return std::nullopt;
        std::vector<PrintfArgument> arguments;
        for (std::size_t i = 0; i + 1 < signature->size(); i += 2) {
            const auto kind = static_cast<PrintfKind>((*signature)[i]);
            const auto components = static_cast<std::uint8_t>((*signature)[i + 1]);
            const std::optional<Address> start = take(isa::words_of(kind, components));
            if (!start) return std::nullopt;
            arguments.push_back(argument_at(*start, kind, components));
        }
        return format_printf(*format, arguments);
    }

private:
    std::optional<Address> take(std::uint32_t words) {
        if (words > words_left_) return std::nullopt;
        words_left_ -= words;
        return std::exchange(next_, next_ + 4 * words);
    }

    PrintfArgument argument_at(Address start, PrintfKind kind, std::uint32_t components) {
        PrintfArgument argument{.kind = kind};
        const std::uint32_t size = isa::bytes_of(kind);
        for (std::uint32_t i = 0; i < components; ++i) {
            std::uint64_t& bits = argument.components.emplace_back();
            memory_.read(start + i * size, std::as_writable_bytes(std::span(&bits, 1)).first(size));
        }
        if (kind == PrintfKind::bus_address)
            argument.read_string = [this, start] { return string_at(memory_.read_word(start)); };
        return argument;
    }

    /// Up to a zero byte or the end of its region.
    const std::optional<std::string>& string_at(Address address) {
        const auto [entry, is_new] = strings_.try_emplace(address);
        const emulator::Region* region = is_new && address != 0 ? memory_.region_at(address) : nullptr;
        if (region == nullptr) return entry->second;
        std::string& text = entry->second.emplace();
        for (Address at = emulator::physical(address); at - region->start < region->size; ++at) {
            const auto letter = static_cast<char>(memory_.line(at)[at % emulator::line_bytes]);
            if (letter == 0) break;
            text += letter;
        }
        return entry->second;
    }

    const emulator::Memory& memory_;
    Address next_;
    std::uint32_t words_left_;
    std::map<Address, std::optional<std::string>> strings_;
};

}  // namespace

Printed read_printed(const emulator::Memory& memory, const Dispatch& dispatch) {
    if (!dispatch.printf_buffer) return {};
    const std::uint32_t asked = memory.read_word(*dispatch.printf_buffer);
    Printed printed{.is_cut_short = asked > isa::printf_capacity_words};
    RecordReader records(memory, *dispatch.printf_buffer + 4, std::min(asked, isa::printf_capacity_words));
    while (const std::optional<std::string> text = records.next()) {
        if (printed.text.size() + text->size() > most_text_bytes) {
            printed.is_cut_short = true;
            break;
        }
        printed.text += *text;
    }
    return printed;
}

}  // namespace qpulab::runtime
