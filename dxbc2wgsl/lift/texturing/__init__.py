"""Texture instructions, and the emulations of what WebGPU samplers and textures lack."""
