"""From rules to machines. compiler.py chooses among the constructions."""
