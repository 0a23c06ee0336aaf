#include "support/Parallel.h"

#include <QtConcurrentMap>

#include <numeric>
#include <vector>

namespace fuelscope {

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::vector<std::size_t> indices(count);
    std::ranges::iota(indices, 0);
    QtConcurrent::blockingMap(indices, work);
}

} // namespace fuelscope
