#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "runtime/board/confinement.h"
#include "runtime/board/posix.h"
#include "runtime/board/protocol.h"

namespace qpulab::board {

/// A temporary folder with the libraries to preload and the socket that they call.
///
/// The libraries are copied because the program's user may have no way into the folder where they were built.
class Channel {
public:
    Channel(const std::filesystem::path& libraries, const Identity& caller);

    /// The value of LD_PRELOAD.
    [[nodiscard]] const std::string& preload_list() const { return preload_list_; }
    /// Readable when a call is waiting.
    [[nodiscard]] int listener() const { return listener_.number(); }

    /// Takes one call. `answer` replaces the message, and returns a descriptor to send with it or -1.
    void serve(const std::function<int(BoardMessage&)>& answer) const;

private:
    struct Folder {
        Folder();
        Folder(const Folder&) = delete;
        Folder& operator=(const Folder&) = delete;
        ~Folder();

        std::filesystem::path path;
    };

    void copy_libraries(const std::filesystem::path& libraries);

    Folder folder_;
    std::string preload_list_;
    Descriptor listener_;
};

}  // namespace qpulab::board
