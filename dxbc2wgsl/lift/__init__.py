"""The lifter, which turns a decoded `Program` into IR."""
