"""The C header of `build --header`: a manifest and its modules as data for webgpu.h."""
