"""Pictures as sequences and feature rows, for the same matchers as any other input.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that one encoder
does not pay for another's libraries.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
