"""Machines over text: bytes, characters and symbol tables, and the files that hold them."""
