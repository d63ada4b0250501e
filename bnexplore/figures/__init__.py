"""From a result to a figure, and from that to the screen or a file.

`results/` describes each figure as a `NetworkFigure` or a `Chart`. `network/` and `chart/` draw any such description.
"""
