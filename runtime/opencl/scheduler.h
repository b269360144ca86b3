#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>

#include "runtime/opencl/event.h"

namespace qpulab::opencl {

/// Runs the commands of all queues, one at a time, each once the events that it follows have ended. They run on a
/// thread that lasts only while some command is ready, so an idle device leaves nothing behind for fork() or exit().
///
/// Work and callbacks run without the lock, and may call the API.
class Scheduler {
public:
    /// The command follows its wait list, and what its queue's order demands.
    void submit(const std::shared_ptr<Event>& command, const Events& wait_list);

    /// Returns whether all of them succeeded.
    bool wait_for(const Events& events);
    /// Waits for what is in the queue now.
    void finish(Queue& queue);

    /// Throws CL_INVALID_OPERATION if it has ended already.
    void end_user_event(const std::shared_ptr<Event>& event, cl_int status);

    /// Calls it at once if it is due.
    void add_callback(Event& event, const Event::Callback& callback);

    [[nodiscard]] cl_int status_of(const Event& event) const;
    [[nodiscard]] Timestamps times_of(const Event& event) const;

private:
    using Lock = std::unique_lock<std::mutex>;

    static void follow(const std::shared_ptr<Event>& command, Event& earlier, bool needs_success);
    static void follow_queue(const std::shared_ptr<Event>& command, bool has_wait_list);
    static void call_back(Event& event, Lock& lock);

    void make_ready(std::shared_ptr<Event> command);
    void serve();
    void run_next(Lock& lock);
    void end(Event& event, cl_int status, Lock& lock);

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::shared_ptr<Event>> ready_;
    std::thread::id server_;  ///< Of no thread, while the device is idle.
    std::uint64_t commands_ = 0;
    /// Some programs take a timestamp of zero for a missing one.
    cl_ulong clock_ = 1;
};

}  // namespace qpulab::opencl
