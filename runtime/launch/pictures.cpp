#include "runtime/launch/pictures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::runtime {
namespace {

constexpr std::uint32_t widest_drawing = 1U << 20;

/// A buffer may be a bare list, which has no keys.
const Setting* key_of(const Setting* buffer, std::string_view key) {
    return buffer != nullptr && buffer->kind == Setting::Kind::table ? buffer->find(key) : nullptr;
}

PixelFormat pixel_format_of(const Setting* buffer, const isa::DataType& element) {
    const Setting* stated = key_of(buffer, "pixels");
    if (stated == nullptr) return usual_pixel_format(element);
    const std::vector<std::string> names{"grey", "rgb", "rgba", "packed"};
    const auto found = std::ranges::find(names, stated->as_text() == "gray" ? "grey" : stated->text);
    if (found == names.end()) stated->fail(unknown_name("kind of pixels", stated->text, names));
    const auto format = static_cast<PixelFormat>(found - names.begin());
    const auto is_word = [](const Component& part) { return size_of(part.type) == 4 && !is_float(part.type); };
    if (format == PixelFormat::packed && !std::ranges::all_of(components_of(element), is_word)) {
        stated->fail(fmt::format("packed pixels are for 32-bit integers, not {}", element.name));
    }
    return format;
}

/// Of a picture that a launch file names.
struct Shape {
    std::string buffer;
    std::size_t pixels = 0;
    std::uint32_t width = 0;
};

std::vector<Shape> shapes_in(const LaunchFile& launch) {
    std::vector<Shape> shapes;
    for (const char* table : {"args", "expect"}) {
        for (const Setting& buffer : launch.table(table).items) {
            const Setting* file = key_of(&buffer, "file");
            if (file == nullptr || !is_picture_name(file->text)) continue;
            const std::filesystem::path path = launch.folder / file->text;
            const Picture picture = decode_picture(read_file(path), path.string());
            shapes.push_back({buffer.key, picture.pixels(), picture.width});
        }
    }
    return shapes;
}

std::uint32_t guess_width(const LaunchFile& launch, const std::vector<Shape>& shapes, const Buffer& buffer,
                          std::size_t pixels) {
    auto shape = std::ranges::find(shapes, buffer.name, &Shape::buffer);
    if (shape == shapes.end()) shape = std::ranges::find(shapes, pixels, &Shape::pixels);
    if (shape != shapes.end()) return shape->width;

    const auto makes_rows = [&](Number width) { return width >= 1 && width < pixels && std::fmod(pixels, width) == 0; };
    const Setting* argument = launch.table("args").find("width");
    if (argument != nullptr && argument->kind == Setting::Kind::integer && makes_rows(argument->value)) {
        return static_cast<std::uint32_t>(argument->value);
    }
    if (launch.range && launch.range->dimensions > 1) {
        const std::uint32_t across = launch.range->global[0];
        if (buffer.count() == volume(launch.range->global) && pixels % buffer.count() == 0) {
            return across * (pixels / buffer.count());
        }
        if (makes_rows(across)) return across;
    }
    return static_cast<std::uint32_t>(std::ceil(std::sqrt(pixels)));
}

}  // namespace

void check_picture_keys(const Setting& table, const isa::DataType& element) {
    (void)pixel_format_of(&table, element);
    if (const Setting* width = table.find("width")) (void)width->as_count(1, widest_drawing);
}

Bytes read_picture(const Setting& table, const isa::DataType& element, const std::filesystem::path& path) {
    const Picture picture = decode_picture(read_file(path), path.string());
    const PixelFormat format = pixel_format_of(&table, element);
    if (format == PixelFormat::grey && table.find("pixels") == nullptr && has_colour(picture)) {
        table.fail(fmt::format(
            R"('{}' is in colour, so say what a buffer of {} takes: pixels = "grey", "rgb", "rgba" or "packed")",
            path.string(), element.name));
    }
    return to_elements(picture, element, format, path.string());
}

std::vector<Drawing> draw_buffers(const LaunchFile& launch, const std::vector<Buffer>& buffers) {
    const std::vector<Shape> shapes = shapes_in(launch);
    std::vector<Drawing> drawings;
    for (const Buffer& buffer : buffers) {
        const Setting* setting = launch.table("args").find(buffer.name);
        const PixelFormat format = pixel_format_of(setting, buffer.element);
        const Setting* width = key_of(setting, "width");
        drawings.push_back(draw(buffer, format,
                                width != nullptr ? width->as_count(1, widest_drawing)
                                                 : guess_width(launch, shapes, buffer, pixel_count(buffer, format))));
    }
    return drawings;
}

}  // namespace qpulab::runtime
