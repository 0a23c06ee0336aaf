#include "worker/Server.h"

#include "compile/Frontends.h"
#include "run/gpu/Driver.h"
#include "run/gpu/GpuRun.h"
#include "worker/Messages.h"

#include <QFile>

#include <unistd.h>

namespace fuelscope::worker {
namespace {

struct Answer {
    QByteArray operator()(const CompileRequest& request) const {
        const bool isCuda = request.source.language == compile::Language::Cuda;
        return encode((isCuda ? compile::compileWithNvrtc : compile::compileWithNvvm)(request.source, request.options));
    }
    QByteArray operator()(DevicesRequest /*request*/) const { return encode(run::gpu::listDevices()); }
    QByteArray operator()(const run::RunJob& job) const { return encode(run::gpu::runOnGpu(job)); }
};

} // namespace

int serve() {
    // Compilers and kernels print to standard output, which must not mix with the replies.
    QFile requests;
    QFile replies;
    if (!requests.open(stdin, QIODevice::ReadOnly | QIODevice::Unbuffered) ||
        !replies.open(dup(STDOUT_FILENO), QIODevice::WriteOnly | QIODevice::Unbuffered))
        return 1;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (qint64 length = 0; requests.read(reinterpret_cast<char*>(&length), lengthBytes) == lengthBytes;) {
        const QByteArray body = requests.read(length);
        if (body.size() != length || replies.write(std::visit(Answer(), decode<Request>(body))) < 0)
            return 1;
    }
    return 0;
}

} // namespace fuelscope::worker
