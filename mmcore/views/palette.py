"""Okabe and Ito's colours, which colour-blind readers can tell apart, and the shapes that go with them."""

BLUE, AMBER, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
GREY = "#9aa5b1"
COLOURS = (BLUE, AMBER, GREEN, PINK, SKY, RED, "#8c7ae6", "#8a6d3b", "#2a9d9d", "#b5a900")
SYMBOLS = (
    *("circle", "square", "diamond", "triangle-up", "cross"),
    *("triangle-down", "star", "x", "pentagon", "hourglass"),
)
