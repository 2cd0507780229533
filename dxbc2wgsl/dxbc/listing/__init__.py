"""Disassembly as text, which is how people without source edit a shader.

assembler.py turns a listing back into a blob, so that everything after it reads only bytes. It
takes the code through instructions.py and operands.py, and the names and signatures from the
comments that header.py describes. container.py writes the chunks.
"""
