#pragma once

#include "qpulab/emulator.h"
#include "support/error.h"

namespace qpulab::api {

/// Every public function works through this, since InputError is internal.
template <typename Work>
auto with_public_errors(const Work& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw Error(error.what());
    }
}

}  // namespace qpulab::api
