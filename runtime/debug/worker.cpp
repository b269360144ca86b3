#include "runtime/debug/worker.h"

#include <utility>

namespace qpulab::debug {

Worker::Worker() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Worker::~Worker() {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
    running_.interruption.request_stop();
}

void Worker::post(Job job, const std::string& tag) {
    const std::scoped_lock lock(mutex_);
    if (!tag.empty()) {
        std::erase_if(waiting_, [&](const Entry& entry) { return entry.tag == tag; });
        if (running_.tag == tag) running_.interruption.request_stop();
    }
    waiting_.push_back({std::move(job), tag});
    posted_.notify_one();
}

void Worker::interrupt() {
    const std::scoped_lock lock(mutex_);
    running_.interruption.request_stop();
    for (Entry& entry : waiting_) entry.interruption.request_stop();
}

void Worker::serve(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, closing, [&] { return !waiting_.empty(); })) {
        running_ = std::move(waiting_.front());
        waiting_.pop_front();
        Job job = std::exchange(running_.job, {});
        const std::stop_token token = running_.interruption.get_token();
        lock.unlock();
        std::exchange(job, {})(token);  // what it holds is freed outside the lock
        lock.lock();
    }
}

}  // namespace qpulab::debug
