#include <png.h>

#include <array>
#include <csetjmp>
#include <cstring>
#include <stdexcept>

#include "runtime/data/picture.h"
#include "support/error.h"

namespace qpulab::runtime {
namespace {

/// libpng's state for one file.
class Png {
public:
    enum class Use : std::uint8_t { reading, writing };

    explicit Png(Use use)
        : png((use == Use::reading ? png_create_read_struct : png_create_write_struct)(
              PNG_LIBPNG_VER_STRING, &fault, on_error, [](png_structp, png_const_charp) {})),
          info(png_create_info_struct(png)),
          use_(use) {
        if (info == nullptr) throw std::bad_alloc();
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }
    Png(const Png&) = delete;
    Png& operator=(const Png&) = delete;
    ~Png() {
        use_ == Use::reading ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
    }

    /// libpng leaves `calls` by longjmp when it fails, so they must own nothing that has a destructor.
    template <typename Calls>
    [[nodiscard]] bool attempt(const Calls& calls) {
        if (setjmp(png_jmpbuf(png)) != 0) return false;
        calls();
        return true;
    }

    std::string fault;
    png_structp png;
    png_infop info;

private:
    static void on_error(png_structp failed, png_const_charp message) {
        *static_cast<std::string*>(png_get_error_ptr(failed)) = message;
        png_longjmp(failed, 1);
    }

    Use use_;
};

void take_bytes(png_structp png, png_bytep to, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (size > rest.size()) png_error(png, "it is cut short");
    std::memcpy(to, rest.data(), size);
    rest.remove_prefix(size);
}

void give_bytes(png_structp png, png_bytep from, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(from, from + size);
}

}  // namespace

Picture decode_png(std::string_view file, const std::string& path) {
    Png reader(Png::Use::reading);
    png_structp png = reader.png;
    png_infop info = reader.info;
    const auto read = [&](const auto& calls) {
        if (!reader.attempt(calls)) throw InputError({path}, "the PNG file is damaged: " + reader.fault);
    };
    read([&] {
        png_set_read_fn(png, &file, take_bytes);
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // text and profiles can be huge
        png_read_info(png, info);
    });
    Picture picture{.width = png_get_image_width(png, info), .height = png_get_image_height(png, info)};
    check_picture_size(picture.width, picture.height, path);
    read([&] {
        png_set_expand(png);
        const int passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        picture.channels = png_get_channels(png, info);
        picture.white = (1U << png_get_bit_depth(png, info)) - 1;
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t row = 0; row < picture.height; ++row) {
                // Row by row, so that a header alone claims no memory.
                if (pass == 0) picture.samples.resize((row + 1) * picture.row_size());
                png_read_row(png, &picture.samples[row * picture.row_size()], nullptr);
            }
        }
    });
    return picture;
}

std::string encode_png(const Picture& picture) {
    constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                      PNG_COLOR_TYPE_RGB_ALPHA};
    Png writer(Png::Use::writing);
    std::string file;
    const bool is_written = writer.attempt([&] {
        png_set_write_fn(writer.png, &file, give_bytes, [](png_structp) {});
        png_set_IHDR(writer.png, writer.info, picture.width, picture.height, 8 * picture.sample_size(),
                     colour_types.at(picture.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_write_info(writer.png, writer.info);
        for (std::size_t row = 0; row < picture.height; ++row) {
            png_write_row(writer.png, &picture.samples[row * picture.row_size()]);
        }
        png_write_end(writer.png, nullptr);
    });
    if (!is_written) throw std::logic_error("libpng cannot write a picture: " + writer.fault);
    return file;
}

}  // namespace qpulab::runtime
