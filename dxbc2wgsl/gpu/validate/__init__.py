"""Makes a real pipeline of a translated shader, without running it."""
