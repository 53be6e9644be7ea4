"""Markers to angles: calibration, Kalman and RTS, geometry, gap filling."""
