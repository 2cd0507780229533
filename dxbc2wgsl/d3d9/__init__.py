"""Direct3D 9's shader models 1 to 3: tokens in, and a `Program` of DXBC's instructions out."""
