#pragma once

#include <QGraphicsView>
#include <QSvgRenderer>

#include <map>

namespace fuelscope::gui {

/// Shows a laid-out graph, with zoom, pan and a marked block.
class GraphView : public QGraphicsView {
    Q_OBJECT
public:
    GraphView();

    /// An empty picture clears it.
    void setGraph(const std::string& svg, const std::vector<std::uint32_t>& blocks);
    void mark(std::uint32_t block);
    /// Where each block is in the scene.
    const std::map<std::uint32_t, QRectF>& boxes() const { return m_boxes; }
    void zoomBy(double factor);
    /// Shows all of it, unless that would take a scale below `smallest`.
    void fit(double smallest = 0);

Q_SIGNALS:
    void picked(std::uint32_t block);
    void activated();

protected:
    void drawBackground(QPainter* painter, const QRectF& area) override;
    void drawForeground(QPainter* painter, const QRectF& area) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QGraphicsScene m_scene;
    QSvgRenderer m_picture;
    std::map<std::uint32_t, QRectF> m_boxes;
    std::uint32_t m_marked = 0;
};

} // namespace fuelscope::gui
