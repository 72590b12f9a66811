"""Overlays, plots and the synthetic dancer."""
