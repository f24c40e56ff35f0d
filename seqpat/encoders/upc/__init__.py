"""UPC-A and EAN-13 barcodes: read from photos, spelled as bits, and drawn."""

from seqpat.encoders.upc.drawing import BarcodeDrawing, draw_upc, make_upc, upc_svg
from seqpat.encoders.upc.reader import Barcode, Barcodes, read_upc, read_upcs
from seqpat.encoders.upc.symbology import decode_upc, upc_bits

__all__ = [
    "Barcode",
    "BarcodeDrawing",
    "Barcodes",
    "decode_upc",
    "draw_upc",
    "make_upc",
    "read_upc",
    "read_upcs",
    "upc_bits",
    "upc_svg",
]
