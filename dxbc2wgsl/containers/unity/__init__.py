"""Reads Unity's Shader and ComputeShader objects. Only opening.py and type_trees.py use UnityPy."""
