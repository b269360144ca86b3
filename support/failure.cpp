#include "support/failure.h"

#include <new>

#include "support/error.h"

namespace qpulab {

Failure failure_of(const std::exception& error) {
    if (dynamic_cast<const InputError*>(&error) != nullptr) return {false, error.what()};
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
        return {false, "error: this needs more memory than the host has"};
    return {true, std::string("internal error in qpulab: ") + error.what()};
}

}  // namespace qpulab
