"""Direct3D 9's effects (fx_2_0), as D3DX, XNA and FNA load them."""
