"""The notation as text: reading rule files, and printing them."""
