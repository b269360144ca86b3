#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/byte_order_mark.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/files.h"

namespace qpulab {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void fail(const fs::path& path, const std::string& cause) {
    throw InputError({path.string()}, "cannot read: " + cause);
}

std::string read_pipe(const fs::path& path, std::uintmax_t limit) {
    std::ifstream pipe(path, std::ios::binary);
    std::string bytes;
    for (std::array<char, 4096> piece{}; pipe && bytes.size() <= limit; bytes.append(piece.data(), pipe.gcount())) {
        pipe.read(piece.data(), piece.size());
    }
    if (bytes.size() > limit)
        throw InputError({path.string()}, fmt::format("the pipe has more than the limit of {} bytes", limit));
    if (!pipe.eof()) fail(path, last_error());
    return bytes;
}

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t limit) {
    std::error_code error;
    if (fs::is_fifo(path, error)) return read_pipe(path, limit);
    if (fs::is_other(path, error)) fail(path, "it is a device or a socket, not a file");
    const std::uintmax_t size = fs::file_size(path, error);
    if (error)
        fail(path, error.message() + (error == std::errc::no_such_file_or_directory ? hint_for_missing(path) : ""));
    if (size > limit) {
        throw InputError({path.string()}, fmt::format("the file has {} bytes; the limit is {}", size, limit));
    }
    std::string bytes(size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) fail(path, last_error());
    return bytes;
}

std::string read_text(const fs::path& path) {
    std::string text = read_file(path, max_text_bytes);
    if (text.find('\0') != std::string::npos) {
        throw InputError({path.string()}, "the file is not UTF-8 text: it is binary, or was saved as UTF-16");
    }
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    return text;
}

}  // namespace qpulab
