"""What the WebGPU specification fixes."""
