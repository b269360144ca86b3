#include "runtime/data/npy_types.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace qpulab::runtime {
namespace {

using isa::ScalarType;

/// NumPy's codes, in the order of ScalarType.
constexpr std::array<std::string_view, 10> type_codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4"};

class RecordReader {
public:
    RecordReader(std::string_view description, std::size_t most) : rest_(description), most_(most) {}

    std::optional<ItemLayout> read(int depth = 0) {
        constexpr int deepest = 32;
        if (!take('[')) return plain_type();
        ItemLayout record;
        while (depth < deepest && take('(')) {
            (void)quoted();
            const std::optional<ItemLayout> field = read(depth + 1);
            const std::size_t count = repeats();
            if (!field || field->size > UINT32_MAX || !take(')') || count > most_ ||
                record.numbers.size() + count * field->numbers.size() > most_) {
                return std::nullopt;
            }
            for (std::size_t i = 0; i < count; ++i) record.append(*field);
        }
        return take(']') ? std::optional(record) : std::nullopt;
    }

private:
    void skip_separators() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" ,L"), rest_.size())); }

    bool take(char mark) {
        skip_separators();
        if (!rest_.starts_with(mark)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    std::string_view quoted() {
        skip_separators();
        const std::string_view text = rest_.substr(0, rest_.find(rest_.substr(0, 1), 1) + 1);
        rest_.remove_prefix(text.size());
        return text;
    }

    std::optional<ItemLayout> plain_type() {
        const std::string_view text = quoted();
        if (std::uint16_t padding = 0; text.find('V') == 2) {
            std::from_chars(text.data() + 3, text.data() + text.size(), padding);
            return ItemLayout{padding};
        }
        const std::optional<NumberFormat> format = number_format(text);
        if (!format) return std::nullopt;
        ItemLayout item;
        for (std::size_t i = 0; i < format->numbers_per_item; ++i) item.append({format->size, {{0, *format}}});
        return item;
    }

    std::size_t repeats() {
        std::size_t count = 1;
        if (!take('(')) return count;
        while (!take(')')) {
            std::uint32_t length = 0;
            const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
            if (error != std::errc{} || count > most_) return SIZE_MAX;
            count *= length;
            rest_.remove_prefix(end - rest_.data());
        }
        return count;
    }

    std::string_view rest_;
    std::size_t most_;
};

}  // namespace

Number NumberFormat::load(const std::uint8_t* bytes) const {
    std::array<std::uint8_t, sizeof(double)> little{};
    std::copy_n(bytes, size, little.begin());
    if (big_endian) std::reverse(little.begin(), little.begin() + size);
    return type ? load_scalar(little.data(), *type) : std::bit_cast<double>(little);
}

void ItemLayout::append(const ItemLayout& field) {
    for (const auto& [offset, format] : field.numbers) numbers.emplace_back(size + offset, format);
    size += field.size;
}

std::string_view npy_code(ScalarType type) { return type_codes.at(static_cast<std::size_t>(type)); }

std::optional<NumberFormat> number_format(std::string_view text) {
    std::string_view code = text.size() > 3 ? text.substr(2, text.size() - 3) : text;
    NumberFormat format{.big_endian = text.find('>') == 1};
    if (code == "c8" || code == "c16") {
        format.numbers_per_item = 2;
        code = code == "c8" ? "f4" : "f8";
    }
    if (code == "f8") return format;
    const auto* found = std::ranges::find(type_codes, code == "b1" ? "u1" : code);
    if (found == type_codes.end()) return std::nullopt;
    format.type = static_cast<ScalarType>(found - type_codes.begin());
    format.size = size_of(*format.type);
    return format;
}

std::optional<ItemLayout> record_layout(std::string_view description, std::size_t most) {
    return RecordReader(description, most).read();
}

}  // namespace qpulab::runtime
