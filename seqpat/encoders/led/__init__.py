"""Digits on a matrix of 7 x 5 LEDs, as 35 bits row by row, in which 1 is lit."""

from seqpat.encoders.led.digits import Digits, draw_led, generate_led
from seqpat.encoders.led.reader import Display, read_led

__all__ = ["Digits", "Display", "draw_led", "generate_led", "read_led"]
