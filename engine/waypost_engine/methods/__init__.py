"""The published algorithms, on arrays and without I/O."""
