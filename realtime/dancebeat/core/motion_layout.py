"""A motion vector: (x, y, speed) in each cell, then speed by direction for the upper and the lower half.

All are in heights of the movers' box a second.
"""

ROWS, COLUMNS, DIRECTIONS = 6, 4, 8
MOTION_SIZE = ROWS * COLUMNS * 3 + 2 * DIRECTIONS
