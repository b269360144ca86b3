#include "runtime/opencl/scheduler.h"

#include <algorithm>
#include <cmath>
#include <exception>

namespace qpulab::opencl {
namespace {

/// A callback that waits cannot wait for callbacks to return.
thread_local unsigned callbacks_running = 0;

cl_ulong nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

void call(const Event::Callback& callback, Event& event, cl_int status) {
    ++callbacks_running;
    callback.function(event.handle(), status < 0 ? status : callback.status, callback.data);
    --callbacks_running;
}

Cost perform(const Work& work, const Context& context) {
    try {
        return work ? work() : Cost{};
    } catch (const std::exception& error) {
        context.report(error.what());
        return {.status = CL_OUT_OF_RESOURCES};
    }
}

}  // namespace

void Scheduler::follow(const std::shared_ptr<Event>& command, Event& earlier, bool needs_success) {
    if (earlier.has_ended()) {
        command->is_doomed_ |= needs_success && earlier.status_ < 0;
    } else {
        earlier.followers_.push_back({command, needs_success});
        ++command->awaited_;
    }
}

void Scheduler::follow_queue(const std::shared_ptr<Event>& command, bool has_wait_list) {
    Queue& queue = *command->queue;
    const bool is_in_order = (queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    const bool is_barrier = command->type == CL_COMMAND_BARRIER;
    if (!is_in_order && !has_wait_list && (is_barrier || command->type == CL_COMMAND_MARKER)) {
        for (const auto& [number, earlier] : queue.unsettled_) follow(command, *earlier, false);
    } else if (const auto barrier = queue.barrier_.lock()) {
        follow(command, *barrier, false);
    }
    if (is_in_order || is_barrier) queue.barrier_ = command;
    queue.unsettled_[command->number_] = command;
}

void Scheduler::submit(const std::shared_ptr<Event>& command, const Events& wait_list) {
    const Lock lock(mutex_);
    command->number_ = ++commands_;
    command->times_.queued = clock_;
    for (const auto& earlier : wait_list) follow(command, *earlier, true);
    follow_queue(command, !wait_list.empty());
    if (command->awaited_ == 0) make_ready(command);
}

void Scheduler::make_ready(std::shared_ptr<Event> command) {
    ready_.push_back(std::move(command));
    if (server_ != std::thread::id()) return;
    std::thread thread([this] { serve(); });
    server_ = thread.get_id();
    thread.detach();
}

void Scheduler::serve() {
    Lock lock(mutex_);
    while (!ready_.empty()) run_next(lock);
    server_ = {};
}

void Scheduler::run_next(Lock& lock) {
    std::shared_ptr<Event> command = std::move(ready_.front());
    ready_.pop_front();
    Work work = std::exchange(command->work_, {});
    Cost cost{.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    if (!command->is_doomed_) {
        command->status_ = CL_RUNNING;
        call_back(*command, lock);
    }
    lock.unlock();
    if (!command->is_doomed_) cost = perform(work, *command->context);
    work = nullptr;  // It may hold the last reference to a buffer, whose destructor calls the host.
    lock.lock();

    Timestamps& times = command->times_;
    times.submitted = clock_;
    times.started = clock_ += nanoseconds(cost.seconds_to_start);
    times.ended = clock_ += nanoseconds(cost.seconds);
    end(*command, cost.status, lock);
}

void Scheduler::call_back(Event& event, Lock& lock) {
    const cl_int status = event.status_;
    const auto is_due = [&](const Event::Callback& callback) { return status <= callback.status; };
    std::vector<Event::Callback> due;
    std::ranges::copy_if(event.callbacks_, std::back_inserter(due), is_due);
    if (due.empty()) return;
    std::erase_if(event.callbacks_, is_due);
    std::ranges::stable_sort(due, std::greater(), &Event::Callback::status);
    lock.unlock();
    for (const Event::Callback& callback : due) call(callback, event, status);
    lock.lock();
}

void Scheduler::end(Event& event, cl_int status, Lock& lock) {
    event.status_ = status;
    for (auto& [follower, needs_success] : std::exchange(event.followers_, {})) {
        follower->is_doomed_ |= needs_success && status < 0;
        if (--follower->awaited_ == 0) make_ready(std::move(follower));
    }
    changed_.notify_all();
    call_back(event, lock);
    event.is_settled_ = true;
    if (event.queue != nullptr) event.queue->unsettled_.erase(event.number_);
    changed_.notify_all();
}

void Scheduler::end_user_event(const std::shared_ptr<Event>& event, cl_int status) {
    Lock lock(mutex_);
    require(!event->has_ended(), CL_INVALID_OPERATION);
    end(*event, status, lock);
}

bool Scheduler::wait_for(const Events& events) {
    Lock lock(mutex_);
    for (const auto& event : events) {
        while (!(callbacks_running != 0 ? event->has_ended() : event->is_settled_)) {
            // A callback that waits is holding up the device's thread, so it does that thread's work.
            if (server_ == std::this_thread::get_id() && !ready_.empty()) {
                run_next(lock);
            } else {
                changed_.wait(lock);
            }
        }
    }
    return std::ranges::all_of(events, [](const auto& event) { return event->status_ == CL_COMPLETE; });
}

void Scheduler::finish(Queue& queue) {
    Events commands;
    {
        const Lock lock(mutex_);
        for (const auto& [number, command] : queue.unsettled_) commands.push_back(command);
    }
    wait_for(commands);
}

void Scheduler::add_callback(Event& event, const Event::Callback& callback) {
    Lock lock(mutex_);
    const cl_int status = event.status_;
    if (status > callback.status) {
        event.callbacks_.push_back(callback);
        return;
    }
    lock.unlock();
    call(callback, event, status);
}

cl_int Scheduler::status_of(const Event& event) const {
    const Lock lock(mutex_);
    return event.status_;
}

Timestamps Scheduler::times_of(const Event& event) const {
    const Lock lock(mutex_);
    return event.times_;
}

}  // namespace qpulab::opencl
