#include "support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/byte_order_mark.h"
#include "support/error.h"
#include "support/file_names.h"

namespace qpulab {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail(const fs::path& path, std::string_view action, std::error_code cause) {
    throw InputError({path.string()}, fmt::format("cannot {}: {}", action, cause.message()));
}

std::error_code write_in_place(const fs::path& path, std::string_view bytes) {
    std::ofstream file(path, std::ios::binary);
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    file.close();
    return file ? std::error_code{} : last_error();
}

std::error_code replace(const fs::path& path, std::string_view bytes) {
    std::error_code error;
    const fs::path target = fs::weakly_canonical(path, error);  // a link keeps pointing at its file
    if (error) return error;
    const fs::path draft = fmt::format("{}.{}.tmp", target.string(), gettid());
    error = write_in_place(draft, bytes);
    if (!error) fs::rename(draft, target, error);
    if (error) {
        std::error_code ignored;
        fs::remove(draft, ignored);
    }
    return error;
}

std::string read_pipe(const fs::path& path, std::uintmax_t limit) {
    std::ifstream pipe(path, std::ios::binary);
    std::string bytes;
    for (std::array<char, 4096> piece{}; pipe && bytes.size() <= limit; bytes.append(piece.data(), pipe.gcount())) {
        pipe.read(piece.data(), piece.size());
    }
    if (bytes.size() > limit)
        throw InputError({path.string()}, fmt::format("the pipe has more than the limit of {} bytes", limit));
    if (!pipe.eof()) fail(path, "read", last_error());
    return bytes;
}

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t limit) {
    std::error_code error;
    if (fs::is_fifo(path, error)) return read_pipe(path, limit);
    const std::uintmax_t size = fs::file_size(path, error);
    if (error == std::errc::no_such_file_or_directory) {
        throw InputError({path.string()}, "cannot read: " + error.message() + hint_for_missing(path));
    }
    if (error) fail(path, "read", error);
    if (size > limit) {
        throw InputError({path.string()}, fmt::format("the file has {} bytes; the limit is {}", size, limit));
    }
    std::string bytes(size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) fail(path, "read", last_error());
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

void write_file(const fs::path& path, std::string_view bytes) {
    std::error_code error;
    const bool is_device_or_pipe = fs::is_other(path, error);
    error = is_device_or_pipe ? write_in_place(path, bytes) : replace(path, bytes);
    if (error) fail(path, "write", error);
}

void create_folder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) fail(path, "make this folder", error);
}

}  // namespace qpulab
