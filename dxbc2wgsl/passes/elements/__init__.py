"""Finds the elements of arrays and of structured buffers behind reads of rows and words."""
