"""The statistics of a series of measurements: its cycles, its steps and its anomalies.

Neighbouring measurements are rarely independent, so each test takes its noise from the series.
"""
