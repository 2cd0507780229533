"""Lowers what Direct3D's textures and samplers can do and WebGPU's cannot."""
