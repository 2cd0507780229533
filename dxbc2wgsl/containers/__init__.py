"""Finds shaders in the files that hold them, and the chunks in a shader.

A path goes through folders.py and extraction.py, and then either to searching.py or, by way of
readers.py, to an engine's reader, whose programs catalog.py names. container.py opens one blob.
"""
