#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

namespace qpulab::debug {

/// A thread that runs jobs one at a time, in the order that they were posted. A job must not throw.
class Worker {
public:
    using Job = std::function<void(const std::stop_token&)>;

    Worker();
    /// Interrupts the job that is running, and drops the rest.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// With a tag, it takes the place of any job with that tag: one that waits is dropped, and one that runs is
    /// interrupted.
    void post(Job job, const std::string& tag = {});

    /// Raises the token of every job so far. They all still run, so each can report where it stands.
    void interrupt();

private:
    struct Entry {
        Job job;
        std::string tag;
        std::stop_source interruption;
    };

    void serve(const std::stop_token& closing);

    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::deque<Entry> waiting_;
    Entry running_;
    std::jthread thread_;
};

}  // namespace qpulab::debug
