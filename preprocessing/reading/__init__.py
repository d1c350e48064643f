"""Review exports, as people save them, to one clean table."""
