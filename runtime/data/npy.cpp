#include "runtime/data/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "runtime/data/npy_types.h"
#include "support/error.h"

namespace qpulab::runtime {
namespace {

using isa::DataType;
using isa::ScalarType;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t header_alignment = 64;
constexpr std::size_t max_dimensions = 64;  // as in NumPy

struct Array {
    std::string path;
    std::string_view description;  ///< `'<f4'`, or a list of fields.
    bool fortran_order = false;
    std::vector<std::size_t> shape;
    std::size_t count = 1;
    std::string_view data;

    [[noreturn]] void fail(std::string_view message) const { throw InputError({path}, message); }
};

/// The text of a value in the header, which is a Python dictionary.
std::string_view header_value(const Array& array, std::string_view header, std::string_view key) {
    const std::size_t name = std::min(header.rfind(fmt::format("'{}'", key)), header.rfind(fmt::format("\"{}\"", key)));
    const std::size_t begin = header.find_first_not_of(" :", header.find(':', name));
    int depth = 0;
    for (std::size_t end = begin; end < header.size(); ++end) {
        if (depth == 0 && (header[end] == ',' || header[end] == '}' || header[end] == ' ')) {
            return header.substr(begin, end - begin);
        }
        if (header[end] == '(' || header[end] == '[') ++depth;
        if (header[end] == ')' || header[end] == ']') --depth;
    }
    array.fail(fmt::format("the .npy header gives no '{}'", key));
}

void read_shape(Array& array, std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    for (auto at = text.find_first_of(digits); at != std::string_view::npos; at = text.find_first_of(digits, at)) {
        std::uint32_t length = 0;
        const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), length);
        if (array.shape.size() == max_dimensions)
            array.fail(fmt::format("an array has at most {} dimensions", max_dimensions));
        array.shape.push_back(length);
        array.count *= length;
        if (error != std::errc{} || array.count > array.data.size()) array.fail("the .npy file is cut short");
        at = end - text.data();
    }
    if (array.count == 0) array.fail("the array is empty");
}

Array parse(std::string_view file, const std::string& path) {
    Array array{.path = path};
    const std::size_t length_at = magic.size() + 2;
    if (!is_npy(file)) array.fail("this is not a .npy file, though it is named as one");
    if (file.size() < length_at + 4) array.fail("the .npy file is cut short");
    const int version = static_cast<unsigned char>(file[magic.size()]);
    if (version < 1 || version > 3) array.fail(fmt::format("version {} of the .npy format is not known", version));

    const std::size_t header_at = length_at + (version == 1 ? 2 : 4);
    std::uint32_t header_size = 0;
    std::memcpy(&header_size, &file[length_at], header_at - length_at);
    if (header_at + header_size > file.size()) array.fail("the .npy file is cut short");
    const std::string_view header = file.substr(header_at, header_size);
    array.data = file.substr(header_at + header_size);
    array.description = header_value(array, header, "descr");
    const std::string_view order = header_value(array, header, "fortran_order");
    if (order != "True" && order != "False") array.fail("the .npy header's 'fortran_order' is neither True nor False");
    array.fortran_order = order == "True";
    read_shape(array, header_value(array, header, "shape"));
    return array;
}

/// The items in C order.
Bytes ordered_items(const Array& array, std::size_t item_size) {
    if (array.data.size() != array.count * item_size) {
        array.fail(fmt::format("the .npy file has {} bytes of data, but {} items of {} bytes need {}",
                               array.data.size(), array.count, item_size, array.count * item_size));
    }
    Bytes items(array.data.begin(), array.data.end());
    if (!array.fortran_order) return items;
    for (std::size_t from = 0; from < array.count; ++from) {
        std::size_t to = 0;
        std::size_t rest = from;
        for (const std::size_t length : array.shape) {
            to = to * length + rest % length;
            rest /= length;
        }
        std::memcpy(&items[to * item_size], &array.data[from * item_size], item_size);
    }
    return items;
}

/// Stores the numbers of `items` in turn as the `components` of one element after another.
Bytes convert(const Array& array, const Bytes& items, const ItemLayout& item, const DataType& element,
              const std::vector<Component>& components) {
    const std::size_t numbers = items.size() / item.size * item.numbers.size();
    const std::size_t size = numbers / components.size() * element.size;
    if (size > max_buffer_bytes) array.fail(fmt::format("a buffer may have at most {} bytes", max_buffer_bytes));
    Bytes bytes(size);
    for (std::size_t i = 0; i < numbers; ++i) {
        const Component& component = components[i % components.size()];
        const auto& [offset, format] = item.numbers[i % item.numbers.size()];
        const Number value = format.load(&items[i / item.numbers.size() * item.size + offset]);
        if (const auto reason = misfit(value, component.type)) array.fail(fmt::format("value {}: {}", i, *reason));
        store_scalar(&bytes[i / components.size() * element.size + component.offset], component.type, value);
    }
    return bytes;
}

bool is_aggregate(const DataType& type) {
    return type.kind == DataType::Kind::structure || type.kind == DataType::Kind::array;
}

Bytes decode_records(const Array& array, const DataType& element) {
    const std::vector<Component> components = components_of(element);
    const std::optional<ItemLayout> record = record_layout(array.description, components.size());
    const auto is_same = [](const auto& number, const Component& component) {
        return number.first == component.offset && number.second.type == component.type && !number.second.big_endian;
    };
    if (record && record->numbers.size() == components.size() &&
        (record->size != element.size || !std::ranges::equal(record->numbers, components, is_same))) {
        return convert(array, ordered_items(array, record->size), *record, element, components);
    }
    if (array.description.find("'>") != std::string_view::npos) array.fail("records must have little-endian fields");
    if (array.data.size() != array.count * element.size) {
        array.fail(fmt::format("the array's records have {} bytes, but {} has {}; is the dtype aligned?",
                               array.data.size() / array.count, element.name, element.size));
    }
    return ordered_items(array, element.size);
}

Bytes decode_numbers(const Array& array, const DataType& element) {
    const std::optional<NumberFormat> known = number_format(array.description);
    if (!known) array.fail(fmt::format("the array holds {}, and not numbers of up to 64 bits", array.description));
    const NumberFormat& format = *known;
    Bytes items = ordered_items(array, format.size * format.numbers_per_item);
    if (is_aggregate(element) && format.type == ScalarType::u8) {
        if (items.size() % element.size == 0) return items;
        array.fail(
            fmt::format("the array has {} bytes, but each {} takes {}", items.size(), element.name, element.size));
    }

    std::vector<Component> components = components_of(element);
    const bool rows_of_three = !array.shape.empty() && array.shape.back() == 3;
    if (element.kind == DataType::Kind::vector && element.count == 3 && !rows_of_three) {
        components.push_back({3 * size_of(element.scalar), element.scalar});
    }
    if (element.kind == DataType::Kind::vector && element.count == 4 && rows_of_three && array.shape.size() > 1) {
        array.fail(fmt::format(
            "the array's rows have 3 values, but each {} takes 4: add a fourth, or flatten the array", element.name));
    }
    const std::size_t numbers = items.size() / format.size;
    if (numbers % components.size() != 0) {
        array.fail(
            fmt::format("the array has {} values, but each {} takes {}", numbers, element.name, components.size()));
    }
    if (!is_aggregate(element) && !rows_of_three && format.type == element.scalar && !format.big_endian) return items;
    return convert(array, items, {format.size, {{0, format}}}, element, components);
}

}  // namespace

bool is_npy(std::string_view file) { return file.starts_with(magic); }

Bytes decode_npy(std::string_view file, const DataType& element, const std::string& path) {
    const Array array = parse(file, path);
    const bool records = array.description.starts_with('[') || array.description.find('V') == 2;
    return records ? decode_records(array, element) : decode_numbers(array, element);
}

std::string encode_npy(const Buffer& buffer) {
    const ScalarType type = is_aggregate(buffer.element) ? ScalarType::u8 : buffer.element.scalar;
    std::string header =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}", size_of(type) == 1 ? '|' : '<',
                    npy_code(type), buffer.bytes.size() / size_of(type));
    const std::size_t prefix_size = magic.size() + 4;
    header.append(header_alignment - 1 - (prefix_size + header.size()) % header_alignment, ' ');
    header += '\n';

    std::string file(magic);
    file += {1, 0, static_cast<char>(header.size()), 0};
    file += header;
    file.append(buffer.bytes.begin(), buffer.bytes.end());
    return file;
}

}  // namespace qpulab::runtime
