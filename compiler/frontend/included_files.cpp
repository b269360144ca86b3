#include "compiler/frontend/included_files.h"

#include <fmt/core.h>

#include "compiler/builtins/embedded.h"
#include "support/files.h"

namespace qpulab::frontend {
namespace {

/// Clang prints the message after "cannot open file".
struct Refusals : std::error_category {
    static constexpr int not_regular = 1;
    static constexpr int too_large = 2;

    [[nodiscard]] const char* name() const noexcept override { return "include"; }
    [[nodiscard]] std::string message(int code) const override {
        return code == not_regular ? "it is not a regular file"
                                   : fmt::format("it has more than {} bytes", max_text_bytes);
    }
};

/// Opening a pipe would wait for a writer, perhaps for ever.
struct Disk : llvm::vfs::ProxyFileSystem {
    Disk() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        static const Refusals refusals;
        const auto found = status(path);
        if (found && found->isOther()) return std::error_code(Refusals::not_regular, refusals);
        if (found && found->getSize() > max_text_bytes) return std::error_code(Refusals::too_large, refusals);
        return ProxyFileSystem::openFileForRead(path);
    }
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> includable_files(std::span<const compiler::Source> headers) {
    auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(llvm::Twine(opencl_header_folder) + "/opencl-c-base.h", 0,
                    llvm::MemoryBuffer::getMemBuffer(builtins::opencl_header()));
    for (const compiler::Source& header : headers) {
        memory->addFile(llvm::Twine(given_header_folder) + "/" + header.path, 0,
                        llvm::MemoryBuffer::getMemBufferCopy(header.text));
    }
    auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<Disk>());
    overlay->pushOverlay(memory);
    return overlay;
}

}  // namespace qpulab::frontend
