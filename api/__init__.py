"""What online reviews talk about, how people feel about each topic, and how that changes."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps `topicmood --help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
