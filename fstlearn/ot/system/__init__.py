"""An OT system: its segments, GEN and constraints, and the file that declares them."""
