#include "runtime/launch/contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <random>

#include "runtime/data/npy.h"
#include "runtime/data/picture.h"
#include "runtime/launch/pictures.h"
#include "support/byte_order_mark.h"
#include "support/file_names.h"
#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::runtime {
namespace {

using isa::DataType;

void store_value(const Setting& setting, const DataType& type, std::uint8_t* bytes);

void store_sequence(const Setting& setting, const DataType& type, std::uint8_t* bytes) {
    const DataType item = type.kind == DataType::Kind::array
                              ? type.members.at(0)
                              : DataType{.size = size_of(type.scalar), .scalar = type.scalar};
    if (setting.kind != Setting::Kind::list) setting.fail_expecting(fmt::format("a list of {} values", type.count));
    if (setting.items.size() != type.count) {
        setting.fail(fmt::format("'{}' needs {} values here, not {}", setting.key, type.count, setting.items.size()));
    }
    for (std::size_t i = 0; i < type.count; ++i) store_value(setting.items[i], item, bytes + i * item.size);
}

/// As in C, the fields of an anonymous struct or union count as fields of the one that it is in.
std::vector<std::string> field_names(const DataType& type) {
    std::vector<std::string> names;
    for (const DataType& member : type.members) {
        const std::vector<std::string> own = member.field.empty() ? field_names(member) : std::vector{member.field};
        names.insert(names.end(), own.begin(), own.end());
    }
    return names;
}

void store_fields(const Setting& table, const DataType& type, std::uint8_t* bytes) {
    const auto is_given = [&](const DataType& member) {
        return std::ranges::any_of(member.field.empty() ? field_names(member) : std::vector{member.field},
                                   [&](const std::string& name) { return table.find(name) != nullptr; });
    };
    if (is_union(type) && std::ranges::count_if(type.members, is_given) != 1) {
        table.fail(fmt::format("'{}' is a union, or has one: give exactly one of its fields", table.key));
    }
    for (const DataType& member : type.members) {
        if (is_union(type) && !is_given(member)) continue;
        if (member.field.empty()) {
            store_fields(table, member, bytes + member.offset);
        } else if (const Setting* field = table.find(member.field)) {
            store_value(*field, member, bytes + member.offset);
        } else {
            table.fail(fmt::format("'{}' has no value for the field '{}'", table.key, member.field));
        }
    }
}

void store_value(const Setting& setting, const DataType& type, std::uint8_t* bytes) {
    if (type.kind == DataType::Kind::scalar) {
        store_scalar(bytes, type.scalar, setting.as_scalar(type.scalar));
    } else if (type.kind == DataType::Kind::structure) {
        if (setting.kind != Setting::Kind::table)
            setting.fail_expecting(fmt::format("a table of the fields of {}", type.name));
        setting.allow_keys(field_names(type), "field");
        store_fields(setting, type, bytes);
    } else {
        store_sequence(setting, type, bytes);
    }
}

std::size_t checked_size(const Setting& setting, const DataType& element, std::size_t count) {
    if (count * element.size > max_buffer_bytes) {
        setting.fail(fmt::format("{} elements of {} take {} bytes; a buffer may have at most {}", count, element.name,
                                 count * element.size, max_buffer_bytes));
    }
    return count * element.size;
}

Bytes zeroed(const Setting& setting, const DataType& element, std::size_t count) {
    return Bytes(checked_size(setting, element, count));
}

/// Sets each scalar, in memory order, to `next(type)`.
template <typename Generator>
void generate(Bytes& bytes, const DataType& element, Generator next) {
    const std::vector<Component> components = components_of(element);
    for (std::size_t start = 0; start < bytes.size(); start += element.size) {
        for (const Component& part : components) store_scalar(&bytes[start + part.offset], part.type, next(part.type));
    }
}

/// One item for each element, or else one for each scalar.
Bytes from_values(const Setting& values, const DataType& element) {
    const std::vector<Setting>& items = values.as_list();
    if (items.empty()) values.fail("the list of values is empty");
    if (items[0].kind == Setting::Kind::list || items[0].kind == Setting::Kind::table) {
        Bytes bytes = zeroed(values, element, items.size());
        for (std::size_t i = 0; i < items.size(); ++i) store_value(items[i], element, &bytes[i * element.size]);
        return bytes;
    }
    const std::size_t scalars = components_of(element).size();
    if (items.size() % scalars != 0) {
        values.fail(fmt::format("there are {} values, but each {} takes {}", items.size(), element.name, scalars));
    }
    Bytes bytes = zeroed(values, element, items.size() / scalars);
    generate(bytes, element,
             [item = items.begin()](isa::ScalarType type) mutable { return (item++)->as_scalar(type); });
    return bytes;
}

bool is_text(std::string_view file) {
    const auto is_plain = [](unsigned char byte) { return std::isprint(byte) != 0 || std::isspace(byte) != 0; };
    return !file.empty() && std::ranges::all_of(without_byte_order_mark(file), is_plain);
}

/// Refuses the formats whose bytes, taken raw, would pass for data and be none.
Bytes read_array(const Setting& name, const DataType& element, const std::filesystem::path& path) {
    constexpr std::string_view advice_for_text = "give its numbers as 'values', or save them with numpy.save";
    const auto refuse = [&](std::string_view advice) {
        name.fail(fmt::format("a {} file is not read: {}; or, if its raw bytes are wanted, name it .bin",
                              extension_of(path), advice));
    };
    if (has_extension(path, {".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pbm"}))
        refuse("save it as PNG");
    if (has_extension(path, {".npz", ".mat"})) refuse("save one array with numpy.save");
    if (has_extension(path, {".csv", ".tsv"}) || (element.size > 1 && has_extension(path, {".txt", ".json", ".hex"}))) {
        refuse(advice_for_text);
    }
    const std::string file = read_file(path, has_extension(path, {".npy"}) ? max_file_bytes : max_buffer_bytes);
    if (is_npy(file) || has_extension(path, {".npy"})) return decode_npy(file, element, path.string());
    if (!has_extension(path, {".bin"})) {
        const auto refuse_as = [&](std::string_view kind, std::string_view advice) {
            name.fail(fmt::format("'{}' is {}: {}; or, if its raw bytes are wanted, name it .bin", path.string(), kind,
                                  advice));
        };
        if (is_picture(file)) refuse_as("a picture", "name it .png, .pgm or .ppm");
        if (element.size > 1 && is_text(file)) refuse_as("text", advice_for_text);
    }
    return {file.begin(), file.end()};
}

Bytes from_file(const Setting& table, const DataType& element, const std::filesystem::path& folder) {
    const Setting& name = *table.find("file");
    const std::filesystem::path path = folder / name.as_text();
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) name.fail(no_such_file(path));
    Bytes bytes = is_picture_name(path) ? read_picture(table, element, path) : read_array(name, element, path);
    if (bytes.empty() || bytes.size() > max_buffer_bytes || bytes.size() % element.size != 0) {
        name.fail(fmt::format("'{}' has {} bytes of data; a buffer of {} needs a multiple of {}, from {} to {}",
                              path.string(), bytes.size(), element.name, element.size, element.size, max_buffer_bytes));
    }
    return bytes;
}

void fill_randomly(Bytes& bytes, const Setting& table, const DataType& element, std::uint32_t seed) {
    const Setting* min = table.find("min");
    const Setting* max = table.find("max");
    const auto bounds = [&](isa::ScalarType type) {
        const Number least = min != nullptr ? min->as_scalar(type) : 0;
        const Number greatest = max != nullptr ? max->as_scalar(type) : is_float(type) ? 1 : greatest_value(type);
        if (!std::isfinite(greatest - least)) table.fail("'min' and 'max' must be finite");
        if (least > greatest)
            table.fail(fmt::format("'min' is {}, above the 'max' of {}", format_scalar(least, type),
                                   format_scalar(greatest, type)));
        return std::pair(least, greatest);
    };
    std::array<std::pair<Number, Number>, static_cast<std::size_t>(isa::ScalarType::f32) + 1> bounds_by_type;
    for (const Component& part : components_of(element)) {
        bounds_by_type.at(static_cast<std::size_t>(part.type)) = bounds(part.type);
    }

    constexpr double draws = 4294967296.0;
    std::mt19937 random(seed);
    generate(bytes, element, [&](isa::ScalarType type) -> Number {
        const auto [least, greatest] = bounds_by_type.at(static_cast<std::size_t>(type));
        const std::uint64_t draw = random();
        if (!is_float(type))
            return least + draw % static_cast<std::uint64_t>(std::min<Number>(greatest - least + 1, draws));
        const auto low = static_cast<double>(least);
        return low + (static_cast<double>(greatest) - low) * static_cast<double>(draw) / draws;
    });
}

void fill(Bytes& bytes, const Setting& table, const DataType& element, std::uint32_t seed) {
    const Setting* pattern = table.find("fill");
    if (pattern == nullptr || pattern->text == "zero") return;
    if (pattern->text == "random") {
        fill_randomly(bytes, table, element, seed);
    } else if (pattern->text == "iota") {
        generate(bytes, element, [next = Number{0}](isa::ScalarType) mutable { return next++; });
    } else {
        generate(bytes, element, [&](isa::ScalarType type) { return pattern->as_scalar(type); });
    }
}

void check_keys(const Setting& table, std::vector<std::string> keys) {
    keys.insert(keys.end(), {"count", "fill", "min", "max", "values", "file", "pixels", "width"});
    table.allow_keys(keys);
    const Setting* origin = nullptr;
    const Setting* pattern = table.find("fill");
    const std::vector<std::string> fills{"zero", "iota", "random"};
    if (pattern != nullptr && pattern->kind == Setting::Kind::text && !pattern->text.starts_with("0x") &&
        std::ranges::find(fills, pattern->text) == fills.end()) {
        pattern->fail(unknown_name("fill", pattern->text, fills));
    }
    for (const Setting& item : table.items) {
        if ((item.key == "min" || item.key == "max") && (pattern == nullptr || pattern->text != "random")) {
            item.fail(fmt::format("'{}' goes only with fill = \"random\"", item.key));
        }
        if (item.key != "fill" && item.key != "values" && item.key != "file") continue;
        if (origin != nullptr) item.fail(fmt::format("give either '{}' or '{}', not both", origin->key, item.key));
        origin = &item;
    }
}

}  // namespace

std::optional<std::string> element_fault(const DataType& type) {
    if (auto fault = size_fault(type)) return fault;
    if (components_of(type).empty()) return fmt::format("the type {} holds no data", type.name);
    return std::nullopt;
}

std::optional<std::string> size_fault(const DataType& type) {
    // Each of its scalars is listed, with its name.
    constexpr std::uint32_t max_type_bytes = 4U << 20;
    if (type.size <= max_type_bytes) return std::nullopt;
    return fmt::format("one {} takes {} bytes; a launch file can give types of at most {}", type.name, type.size,
                       max_type_bytes);
}

Bytes read_value(const Setting& setting, const DataType& type) {
    if (const auto fault = size_fault(type)) setting.fail(*fault);
    Bytes bytes(type.size);
    store_value(setting, type, bytes.data());
    return bytes;
}

std::size_t stated_size(const Setting& setting, const DataType& element) {
    const Setting* count = setting.kind == Setting::Kind::table ? setting.find("count") : nullptr;
    return count == nullptr ? 0 : checked_size(setting, element, count->as_count(1, max_buffer_bytes));
}

Bytes read_contents(const Setting& setting, const DataType& element, const ContentsContext& context) {
    if (const auto fault = element_fault(element)) setting.fail(*fault);
    if (setting.kind == Setting::Kind::list) return from_values(setting, element);
    if (setting.kind != Setting::Kind::table)
        setting.fail_expecting("a buffer, such as { count = 64, fill = \"zero\" }");
    check_keys(setting, context.other_keys);
    check_picture_keys(setting, element);

    const Setting* stated = setting.find("count");
    const std::optional<std::size_t> count = stated != nullptr ? stated->as_count(1, max_buffer_bytes) : context.count;
    const Setting* values = setting.find("values");
    const Setting* file = setting.find("file");
    if (values == nullptr && file == nullptr) {
        if (!count) setting.fail(fmt::format("'{}' needs a 'count', 'values' or a 'file'", setting.key));
        Bytes bytes = zeroed(setting, element, *count);
        fill(bytes, setting, element, context.seed);
        return bytes;
    }
    Bytes bytes = values != nullptr ? from_values(*values, element) : from_file(setting, element, context.folder);
    if (stated != nullptr && bytes.size() != *count * element.size) {
        stated->fail(fmt::format("'count' is {}, but {} elements of {} are given", *count, bytes.size() / element.size,
                                 element.name));
    }
    return bytes;
}

}  // namespace qpulab::runtime
