#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <random>
#include <system_error>
#include <tuple>

#include "support/error.h"
#include "support/files.h"

namespace qpulab {
namespace {

namespace fs = std::filesystem;

/// For a system call that gives -1 when it fails.
template <typename Result>
Result checked(Result result) {
    if (result == -1) throw std::system_error(errno, std::generic_category());
    return result;
}

void write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty())
        bytes.remove_prefix(checked(TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()))));
}

/// Closes the descriptor whatever happens. Some file systems report a full disk only then.
void use_and_close(int descriptor, const auto& use) {
    try {
        use(descriptor);
    } catch (...) {
        close(descriptor);
        throw;
    }
    checked(close(descriptor));
}

/// 1 for /dev/fd/1.
std::optional<int> descriptor_named(const fs::path& path) {
    std::error_code ignored;
    if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
    const std::string name = path.filename();
    int descriptor = -1;
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
    return descriptor;
}

/// What a link points to need not exist yet.
fs::path follow_links(fs::path path) {
    constexpr int most_links = 40;
    for (int links = 0; fs::is_symlink(path) && !descriptor_named(path); ++links) {
        if (links == most_links) throw std::system_error(ELOOP, std::generic_category());
        path = path.parent_path() / fs::read_symlink(path);
    }
    return path;
}

void replace(const fs::path& target, std::string_view bytes) {
    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    // A rename asks only the folder's permission.
    if (exists) checked(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));

    const fs::path draft = target.parent_path() / fmt::format(".qpulab-{:08x}.tmp", std::random_device()());
    const mode_t mode = exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
    const int opened = checked(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    try {
        use_and_close(opened, [&](int descriptor) {
            write_all(descriptor, bytes);
            if (!exists) return;
            // Only root may give a file away, and some file systems have no permissions.
            std::ignore = fchown(descriptor, old.st_uid, old.st_gid);
            std::ignore = fchmod(descriptor, mode);
            checked(fsync(descriptor));  // or a power cut could lose both the old and the new
        });
        fs::rename(draft, target);
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

}  // namespace

void write_file(const fs::path& path, std::string_view bytes) {
    try {
        const fs::path target = follow_links(path);
        if (const auto descriptor = descriptor_named(target)) {
            write_all(*descriptor, bytes);  // the shell may have opened a file there, to append to it
        } else if (fs::exists(target) && !fs::is_regular_file(target)) {
            use_and_close(checked(open(target.c_str(), O_WRONLY | O_CLOEXEC)),
                          [&](int device) { write_all(device, bytes); });
        } else {
            replace(target, bytes);
        }
    } catch (const std::system_error& error) {
        throw InputError({path.string()}, "cannot write: " + error.code().message());
    }
}

void create_folder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) throw InputError({path.string()}, "cannot make this folder: " + error.message());
}

}  // namespace qpulab
