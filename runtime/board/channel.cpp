#include "runtime/board/channel.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "support/files.h"

namespace qpulab::board {

namespace fs = std::filesystem;

Channel::Folder::Folder() {
    // Not TMPDIR, which may be private to root, too long for a socket, or hold the separators of LD_PRELOAD.
    std::string name = "/tmp/qpulab-XXXXXX";
    checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "make a folder in /tmp");
    path = name;
}

Channel::Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

Channel::Channel(const fs::path& libraries, const Identity& caller)
    : listener_(checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "make a socket")) {
    copy_libraries(libraries);
    sockaddr_un address{.sun_family = AF_UNIX};
    const std::string name = folder_.path / BOARD_SOCKET_NAME;
    name.copy(address.sun_path, sizeof address.sun_path - 1);
    checked(bind(listener(), reinterpret_cast<sockaddr*>(&address), sizeof address), "name a socket");
    checked(chmod(name.c_str(), S_IRUSR | S_IWUSR), "keep a socket private");
    checked(chown(name.c_str(), caller.user, caller.group), "hand a socket to the program's user");
    checked(listen(listener(), SOMAXCONN), "listen on a socket");
    checked(chmod(folder_.path.c_str(), S_IRWXU | S_IXGRP | S_IXOTH), "open a folder to the program's user");
}

void Channel::copy_libraries(const fs::path& libraries) {
    for (const char* name : {"libqpulab_preload.so", "libbcm_host.so", "libbcm_host_0.so", "libbcm_host_opt.so"}) {
        const std::string copy = folder_.path / name;
        write_file(copy, read_file(libraries / name));
        checked(chmod(copy.c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH), "share a library");
        // The loader would only warn, and start the program without it.
        checked(access(copy.c_str(), X_OK), "load libraries from /tmp");
        preload_list_ += (preload_list_.empty() ? "" : ":") + copy;
    }
}

void Channel::serve(const std::function<int(BoardMessage&)>& answer) const {
    const Descriptor connection(accept4(listener(), nullptr, nullptr, SOCK_CLOEXEC));
    BoardMessage message{};
    if (recv(connection.number(), &message, sizeof message, 0) <= 0) return;
    const int descriptor = answer(message);

    iovec buffer{&message, offsetof(BoardMessage, payload) + message.payload_size};
    msghdr reply{.msg_iov = &buffer, .msg_iovlen = 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptor)> control{};
    if (descriptor >= 0) {
        reply.msg_control = control.data();
        reply.msg_controllen = control.size();
        cmsghdr* header = CMSG_FIRSTHDR(&reply);
        *header = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    }
    sendmsg(connection.number(), &reply, MSG_NOSIGNAL);
}

}  // namespace qpulab::board
