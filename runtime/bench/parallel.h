#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace qpulab::bench {

/// A cluster's scheduler gives a job fewer than the machine has.
[[nodiscard]] inline unsigned processors_allowed() {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

/// Calls `work` with each number below `count`, on at most `jobs` threads, and throws what any call throws.
inline void in_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    const auto worker = [&] {
        for (std::size_t index = next++; index < count; index = next++) work(index);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(jobs, count)) {
        helpers.push_back(std::async(std::launch::async, worker));
    }
    worker();
    for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace qpulab::bench
