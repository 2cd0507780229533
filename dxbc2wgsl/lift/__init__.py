"""Program -> IR."""
