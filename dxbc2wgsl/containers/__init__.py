"""Finds shaders in the files that hold them, and the chunks in a shader."""
