"""Many programs in one folder: shared modules, and a manifest that tells a host how to use them."""
