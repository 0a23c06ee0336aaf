#pragma once

#include "support/Error.h"

#include <future>
#include <memory>
#include <string>

class QSaveFile;

namespace fuelscope {

/// Writes a file piece by piece on another thread, while the caller makes the next piece.
/// The file is replaced in one step by `commit`. Without that, or after a failure, it stays as it was.
class FileWriter {
public:
    explicit FileWriter(const std::string& path);
    ~FileWriter();

    /// Takes the piece, and leaves an empty string whose memory can be used again.
    void append(std::string& piece);
    Result<void> commit();

private:
    std::unique_ptr<QSaveFile> m_file;
    std::string m_piece;
    std::future<void> m_writing;
};

} // namespace fuelscope
