"""Plots that explain a wrong answer or a false claim.

The page draws them as inline SVG, which follows the colour scheme; Matplotlib would add 200 ms to a check.
"""
