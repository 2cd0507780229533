"""wgpu in a process of its own, and the plans of work that it carries out."""
