#include "support/FileWriter.h"

#include "support/QtText.h"

#include <QSaveFile>

#include <fcntl.h>

namespace fuelscope {

FileWriter::FileWriter(const std::string& path) : m_file(std::make_unique<QSaveFile>(toQt(path))) {
    // A failure stays in the file's error state, and commit reports it.
    std::ignore = m_file->open(QIODevice::WriteOnly | QIODevice::Unbuffered);
}

FileWriter::~FileWriter() = default;

void FileWriter::append(std::string& piece) {
    if (m_writing.valid())
        m_writing.get();
    std::swap(m_piece, piece);
    piece.clear();
    if (!m_file->isOpen())
        return;
    m_writing = std::async(std::launch::async, [this] {
        const qint64 start = m_file->pos();
        m_file->write(m_piece.data(), std::ssize(m_piece));
        // Starts the disk on it now, so that commit has little left to wait for.
        sync_file_range(m_file->handle(), start, std::ssize(m_piece), SYNC_FILE_RANGE_WRITE);
    });
}

Result<void> FileWriter::commit() {
    if (m_writing.valid())
        m_writing.get();
    if (!m_file->isOpen() || !m_file->commit())
        return badInput("cannot write the file: " + m_file->errorString().toStdString(),
                        {m_file->fileName().toStdString()});
    return {};
}

} // namespace fuelscope
