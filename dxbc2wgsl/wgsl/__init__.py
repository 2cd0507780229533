"""IR and layout -> WGSL text."""
