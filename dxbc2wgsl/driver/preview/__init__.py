"""`dxbc2wgsl preview`: a bundle, with a page that shows its shaders."""
