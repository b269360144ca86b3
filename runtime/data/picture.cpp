#include "runtime/data/picture.h"

#include <fmt/core.h>

#include "support/byte_order_mark.h"
#include "support/error.h"
#include "support/file_names.h"

namespace qpulab::runtime {
namespace {

bool is_png(std::string_view file) { return file.starts_with("\x89PNG"); }

bool is_netpbm(std::string_view file) {
    return file.size() > 2 && file[0] == 'P' && file.find_first_of("2356") == 1 && file.find_first_of(" \t\r\n#") == 2;
}

}  // namespace

void check_picture_size(std::uint64_t width, std::uint64_t height, const std::string& path) {
    if (width == 0 || height == 0) throw InputError({path}, "the picture is empty");
    if (width <= max_picture_pixels / height) return;
    throw InputError({path}, fmt::format("the picture is {} x {}; the limit is {} pixels in all", width, height,
                                         max_picture_pixels));
}

bool is_picture_name(const std::string& path) { return has_extension(path, {".png", ".pgm", ".ppm", ".pnm"}); }

bool is_picture(std::string_view file) { return is_png(file) || is_netpbm(without_byte_order_mark(file)); }

Picture decode_picture(std::string_view file, const std::string& path) {
    if (is_png(file)) return decode_png(file, path);
    file = without_byte_order_mark(file);
    if (is_netpbm(file)) return decode_netpbm(file, path);
    throw InputError({path}, "this is not a PNG, PGM or PPM picture, though it is named as one");
}

}  // namespace qpulab::runtime
