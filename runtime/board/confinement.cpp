#include "runtime/board/confinement.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "runtime/board/posix.h"
#include "runtime/board/protocol.h"

namespace qpulab::board {
namespace {

namespace fs = std::filesystem;

constexpr Identity nobody{65534, 65534};

#if defined(__x86_64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#else
#error "name this architecture for seccomp"
#endif

std::uint32_t id_from_environment(const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoul(text, nullptr, 10) : 0;
}

void give_up_privileges(const Identity& identity) {
    if (geteuid() == 0) checked(setgroups(0, nullptr), "leave root's groups");
    checked(setresgid(identity.group, identity.group, identity.group), "give up root's group");
    checked(setresuid(identity.user, identity.user, identity.user), "give up root");
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
    checked(syscall(SYS_capset, &header, none.data()), "drop capabilities");
    checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbid new privileges");
    if (getuid() == 0 || geteuid() == 0) throw InputError("cannot give up root");
}

/// Without root, /dev/mem cannot be opened. But on a real Pi any member of `video` can open the mailbox, under any
/// name.
void refuse_pi_ioctls() {
    constexpr std::uint32_t refuse = SECCOMP_RET_ERRNO | EPERM;
    constexpr std::uint32_t first_x32_call = 0x40000000;
    constexpr std::uint32_t first_vcsm_request = _IO(BOARD_VCSM_IOCTL_TYPE, 0x5a);
    constexpr std::uint32_t last_vcsm_request = _IO(BOARD_VCSM_IOCTL_TYPE, 0x71);
    std::vector<sock_filter> filter;
    const auto load = [&](std::uint32_t offset) { filter.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); };
    const auto finish_if = [&](bool holds, std::uint16_t test, std::uint32_t operand, std::uint32_t verdict) {
        const std::uint8_t skip_when_true = holds ? 0 : 1;
        const std::uint8_t skip_when_false = holds ? 1 : 0;
        filter.push_back(
            {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), skip_when_true, skip_when_false, operand});
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, verdict));
    };

    load(offsetof(seccomp_data, arch));
    finish_if(false, BPF_JEQ, own_architecture, SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, nr));
    finish_if(true, BPF_JGE, first_x32_call, refuse);
    finish_if(false, BPF_JEQ, SYS_ioctl, SECCOMP_RET_ALLOW);
    load(offsetof(seccomp_data, args) + sizeof(std::uint64_t));
    finish_if(true, BPF_JEQ, _IOWR(BOARD_MAILBOX_IOCTL_TYPE, 0, std::uint32_t), refuse);
    finish_if(true, BPF_JEQ, _IOWR(BOARD_MAILBOX_IOCTL_TYPE, 0, std::uint64_t), refuse);
    filter.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0xffff));
    finish_if(false, BPF_JGE, first_vcsm_request, SECCOMP_RET_ALLOW);
    finish_if(true, BPF_JGT, last_vcsm_request, SECCOMP_RET_ALLOW);
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, refuse));

    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
    checked(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "filter the program's system calls");
}

/// Landlock only allows, so this allows everything in / and /dev but the devices.
void refuse_to_open_pi_devices() {
    constexpr std::uint64_t file_access = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
    // The first version of Landlock would stop the program from moving files between folders.
    if (syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 2) return;
    const landlock_ruleset_attr handled{file_access | LANDLOCK_ACCESS_FS_REFER};
    const Descriptor rules(
        checked(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), "make Landlock rules"));

    const auto allow = [&](const fs::directory_entry& entry) {
        std::error_code ignored;
        const Descriptor file(open(entry.path().c_str(), O_PATH | O_CLOEXEC));
        if (file.number() < 0 || entry.is_symlink(ignored)) return;
        const landlock_path_beneath_attr rule{entry.is_directory(ignored) ? handled.handled_access_fs : file_access,
                                              file.number()};
        checked(syscall(SYS_landlock_add_rule, rules.number(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
                "add a Landlock rule");
    };
    for (const fs::directory_entry& entry : fs::directory_iterator("/")) {
        if (entry.path() != "/dev") allow(entry);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator("/dev")) {
        if (std::ranges::find(board_devices, entry.path().filename().string()) == std::end(board_devices)) allow(entry);
    }
    checked(syscall(SYS_landlock_restrict_self, rules.number(), 0), "apply Landlock rules");
}

}  // namespace

Identity unprivileged_identity() {
    if (getuid() != 0) return {getuid(), getgid()};
    const Identity caller{id_from_environment("SUDO_UID"), id_from_environment("SUDO_GID")};
    return caller.user != 0 && caller.group != 0 ? caller : nobody;
}

void confine(const Identity& identity) {
    give_up_privileges(identity);
    refuse_pi_ioctls();
    refuse_to_open_pi_devices();
}

}  // namespace qpulab::board
