// The files that buffers are loaded from: NumPy arrays, PNG and Netpbm.

#include <zlib.h>

#include "runtime/data/npy.h"
#include "runtime/data/picture.h"
#include "support/error.h"
#include "tests/fuzz/harness.h"

namespace qpulab::fuzz {
namespace {

std::string npy_file(const std::string& header) {
    return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size() + 1) + '\0' + header + '\n' +
           std::string(48, '\0');
}

Inputs data_seeds() {
    Inputs seeds{
        npy_file("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 2, 3), }"),
        npy_file("{'descr': '<c8', 'fortran_order': False, 'shape': (6,), }"),
        npy_file("{'descr': '|u1', 'fortran_order': False, 'shape': (48,), }"),
        npy_file("{'descr': [('a', '<i2', (2,)), ('', '|V4'), ('b', [('c', '<f8')])], 'fortran_order': False, "
                 "'shape': (3,), }"),
        "P2\n# grey\n2 2\n300\n0 1\n299 300\n",
        "P3 1 1 7 1 2 3",
    };
    for (const std::uint32_t channels : {1, 3}) {
        const runtime::Picture picture{2, 3, channels, channels == 1 ? 255U : 65535U,
                                       runtime::Bytes(channels == 1 ? 6 : 36, 7)};
        seeds.insert(seeds.end(), {runtime::encode_png(picture), runtime::encode_netpbm(picture)});
    }
    return seeds;
}

/// Gives each chunk the checksum that lets libpng go on.
std::string with_png_checksums(std::string file) {
    constexpr std::size_t frame = 12;
    auto* const bytes = reinterpret_cast<Bytef*>(file.data());
    for (std::size_t at = 8; file.starts_with("\x89PNG") && at + frame <= file.size();) {
        const std::size_t length = bytes[at + 2] << 8 | bytes[at + 3];
        if (at + frame + length > file.size()) break;
        const std::uint32_t checksum = crc32_z(0, bytes + at + 4, 4 + length);
        at += frame + length;
        for (unsigned byte = 0; byte < 4; ++byte) bytes[at - 1 - byte] = checksum >> 8 * byte;
    }
    return file;
}

void try_array(std::string_view file) {
    using isa::DataType;
    DataType field = *runtime::builtin_type("float");
    field.offset = 4;
    const DataType record{
        .kind = DataType::Kind::structure, .size = 8, .members = {*runtime::builtin_type("short2"), field}};
    for (const DataType& element :
         {*runtime::builtin_type("half"), *runtime::builtin_type("long3"), *runtime::builtin_type("uchar"), record}) {
        try {
            const runtime::Buffer buffer{"", element, runtime::decode_npy(file, element, "fuzz.npy")};
            require(buffer.bytes.size() % element.size == 0, "an array gives whole elements");
        } catch (const InputError&) {
            continue;  // It may suit the next type.
        }
    }
}

void try_data(std::string_view file) {
    if (runtime::is_npy(file)) return try_array(file);
    const runtime::Picture picture = runtime::decode_picture(with_png_checksums(std::string(file)), "fuzz.png");
    require(picture.samples.size() == picture.row_size() * picture.height, "a picture has all its samples");
}

const Registration data_harness("data", {data_seeds, try_data, true});

}  // namespace
}  // namespace qpulab::fuzz
