#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "support/error.h"

namespace qpulab::board {

/// Passes on the result of a system call, or throws an InputError with its cause.
template <typename Result>
Result checked(Result result, const std::string& action) {
    if (result < 0) throw InputError("cannot " + action + ": " + std::generic_category().message(errno));
    return result;
}

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    [[nodiscard]] int number() const { return number_; }

private:
    int number_ = -1;
};

}  // namespace qpulab::board
