"""From a result to a network drawing or a chart, and from those to the screen or a file.

`network.py` and `chart.py` describe figures; the renderers know those descriptions and no particular figure.
"""
