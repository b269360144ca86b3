#pragma once

#include <ctime>

namespace qpulab::runtime {

/// Measures the CPU time of the thread that made it, so that runs in parallel do not count each other's.
class CpuTimer {
public:
    [[nodiscard]] double seconds() const { return now() - start_; }

private:
    static double now() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
    }

    double start_ = now();
};

}  // namespace qpulab::runtime
