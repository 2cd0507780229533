"""Reads Unity's Shader and ComputeShader objects. Only files.py and opening.py know of UnityPy."""
