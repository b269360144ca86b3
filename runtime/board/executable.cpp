#include "runtime/board/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <sstream>

namespace qpulab::board {
namespace {

namespace fs = std::filesystem;

/// Linux follows no more of them.
constexpr int most_interpreters = 4;
constexpr std::size_t longest_first_line = 256;

[[noreturn]] void refuse(const fs::path& path, std::string_view reason) {
    throw InputError({path.string()},
                     fmt::format("{}, so its use of the Pi's devices could not be intercepted", reason));
}

Descriptor open_to_read(const fs::path& path) {
    return Descriptor(
        checked(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), fmt::format("read '{}'", path.string())));
}

/// Zeros stand for whatever lies past the end of the file.
template <typename Plain>
Plain read_at(const Descriptor& file, std::uint64_t offset) {
    Plain value{};
    return pread(file.number(), &value, sizeof value, static_cast<off_t>(offset)) < 0 ? Plain{} : value;
}

std::string text_at(const Descriptor& file, std::uint64_t offset) {
    auto text = read_at<std::array<char, longest_first_line>>(file, offset);
    text.back() = '\0';
    return text.data();
}

std::optional<fs::path> loader_of(const Descriptor& file) {
    const auto header = read_at<ElfW(Ehdr)>(file, 0);
    for (std::size_t i = 0; i < header.e_phnum; ++i) {
        const auto segment = read_at<ElfW(Phdr)>(file, header.e_phoff + i * header.e_phentsize);
        if (segment.p_type == PT_INTERP) return text_at(file, segment.p_offset);
    }
    return std::nullopt;
}

void check_binary(const fs::path& path, const Descriptor& file) {
    const Descriptor own_file = open_to_read("/proc/self/exe");
    const auto own = read_at<ElfW(Ehdr)>(own_file, 0);
    const auto header = read_at<ElfW(Ehdr)>(file, 0);
    if (header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS] || header.e_machine != own.e_machine) {
        refuse(path, "the program was built for another kind of machine (build it for this one)");
    }
    const auto loader = loader_of(file);
    if (!loader) refuse(path, "the program is linked statically");
    if (loader->filename() != loader_of(own_file).value_or("").filename()) {
        refuse(path, fmt::format("the program is loaded by {}, and not by the GNU C library", loader->string()));
    }
}

fs::path search_path(const std::string& name) {
    if (name.find('/') != std::string::npos) return name;
    const char* variable = std::getenv("PATH");
    std::istringstream folders(variable != nullptr ? variable : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
        std::error_code ignored;
        if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    throw InputError(fmt::format("there is no program '{0}' on the PATH; write ./{0} for one in this folder", name));
}

Executable check(const fs::path& path, int interpreters_left) {
    Descriptor file = open_to_read(path);
    struct stat status{};
    checked(fstat(file.number(), &status), "examine the program");
    if ((status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
        fgetxattr(file.number(), "security.capability", nullptr, 0) >= 0) {
        refuse(path, "the program is set-user-ID, set-group-ID or has capabilities");
    }

    const std::string start = text_at(file, 0);
    if (start.starts_with(ELFMAG)) {
        check_binary(path, file);
        return {path, std::move(file)};
    }
    if (!start.starts_with("#!") || interpreters_left == 0)
        refuse(path, "this is neither a binary nor a script with #!");
    if (start.substr(0, start.find('\n')).ends_with('\r')) {
        refuse(path, "its #! line ends in CRLF, and Linux would take the CR for part of the interpreter's name");
    }
    std::istringstream line(start.substr(2, start.find('\n') - 2));
    std::string interpreter;
    std::string argument;
    line >> interpreter >> argument;
    check(interpreter, interpreters_left - 1);
    if (fs::path(interpreter).filename() == "env" && !argument.starts_with('-') &&
        argument.find('=') == std::string::npos) {
        check(search_path(argument), interpreters_left - 1);
    }
    return {path};
}

}  // namespace

Executable find_interceptable(const std::string& name) { return check(search_path(name), most_interpreters); }

}  // namespace qpulab::board
