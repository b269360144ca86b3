// PGM and PPM: a magic number, then the width, the height and white as text, then samples as text or as bytes.
//
// Neither of Debian's libraries will do. libnetpbm has GPL code, and fails by exit() or one jump buffer for all
// threads. stb_image refuses text samples, swaps the bytes of wide ones, and accepts a file that is cut short.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/data/picture.h"
#include "support/error.h"

namespace qpulab::runtime {
namespace {

struct NetpbmReader {
    std::string_view rest;
    const std::string& path;

    [[noreturn]] void fail(std::string_view message) const { throw InputError({path}, message); }

    void skip_to(std::size_t offset) { rest.remove_prefix(std::min(offset, rest.size())); }

    std::uint32_t number(std::string_view what, std::uint32_t greatest) {
        constexpr std::string_view spaces = " \t\r\n\v\f";
        for (skip_to(rest.find_first_not_of(spaces)); rest.starts_with('#'); skip_to(rest.find_first_not_of(spaces))) {
            skip_to(rest.find_first_of("\r\n"));
        }
        if (rest.empty()) fail("the picture is cut short");
        std::uint32_t value = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
        if (error != std::errc{} || value > greatest) {
            fail(fmt::format("{} must be a whole number of at most {}", what, greatest));
        }
        skip_to(end - rest.data());
        return value;
    }

    void read_text_samples(Picture& picture) {
        const std::size_t count = picture.pixels() * picture.channels;
        if (count > rest.size()) fail("the picture is cut short");
        picture.samples.resize(count * picture.sample_size());
        for (std::size_t i = 0; i < count; ++i) picture.set_sample(i, number("each sample", picture.white));
    }

    /// One space ends the header, or CRLF where the other lines end so and there is a byte to spare.
    void read_binary_samples(Picture& picture, bool has_crlf) {
        const std::size_t size = picture.row_size() * picture.height;
        skip_to(rest.starts_with("\r\n") && (has_crlf || rest.size() == size + 2) ? 2 : 1);
        if (rest.size() < size) fail("the picture is cut short");
        if (has_crlf && rest.size() > size && rest.substr(size) != "\r\n") {
            fail("the picture has bytes to spare; was it written as text, so that each byte 10 became CRLF?");
        }
        picture.samples.assign(rest.begin(), rest.begin() + size);
        for (std::size_t i = 0; i < picture.pixels() * picture.channels; ++i) {
            if (picture.sample(i) > picture.white) fail(fmt::format("each sample must be at most {}", picture.white));
        }
    }
};

}  // namespace

Picture decode_netpbm(std::string_view file, const std::string& path) {
    NetpbmReader reader{file.substr(2), path};
    Picture picture{.width = reader.number("the width", UINT32_MAX),
                    .height = reader.number("the height", UINT32_MAX),
                    .channels = file[1] == '3' || file[1] == '6' ? 3U : 1U,
                    .white = reader.number("the greatest sample", UINT16_MAX)};
    check_picture_size(picture.width, picture.height, path);
    if (picture.white == 0) reader.fail("the greatest sample must not be 0");
    if (file[1] == '2' || file[1] == '3') {
        reader.read_text_samples(picture);
    } else {
        reader.read_binary_samples(picture, file.substr(2).starts_with("\r\n"));
    }
    return picture;
}

std::string encode_netpbm(const Picture& picture) {
    const bool is_colour = picture.channels >= 3;
    std::string file = fmt::format("P{}\n{} {}\n{}\n", is_colour ? 6 : 5, picture.width, picture.height, picture.white);
    const std::size_t kept = (is_colour ? 3 : 1) * picture.sample_size();
    for (std::size_t i = 0; i < picture.pixels(); ++i) {
        const std::uint8_t* pixel = &picture.samples[i * picture.channels * picture.sample_size()];
        file.append(pixel, pixel + kept);
    }
    return file;
}

}  // namespace qpulab::runtime
