"""Data sets, augmentation and drawn scenes."""
