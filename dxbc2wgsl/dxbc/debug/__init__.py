"""The SPDB chunk, which FXC adds with /Zi: a PDB file that says where each variable is kept."""
